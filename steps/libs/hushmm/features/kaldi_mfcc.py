"""MFCCs of audio with the rest of compute-mfcc-feats' options, so that one mfcc.conf serves both."""

import dataclasses
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hushmm.base import Array, InputError, option
from hushmm.features.mfcc import ENERGY_FLOOR, INT16_SCALE, MfccOptions, mel_energies, mel_to_mfcc
from hushmm.signal.mixing import seeded
from hushmm.signal.resampling import resample
from hushmm.signal.stft import split_frames

KALDI_RATE = 16000  # what a conf file with no --sample-frequency means to Kaldi


@dataclass(frozen=True)
class KaldiMfccOptions(MfccOptions):
    use_energy: bool = option(True, "Put log energy in place of C0; such features cannot be compensated.")
    energy_floor: float = option(0.0, "Floor on that energy.", 0)
    dither: float = option(1.0, "Deviation of the added noise, on the 16-bit scale.", 0)
    snip_edges: bool = option(True, "Keep only frames that fit wholly inside the audio.")
    allow_downsample: bool = option(False, "Resample audio whose rate is above --sample-frequency.")
    allow_upsample: bool = option(False, "Resample audio whose rate is below it.")
    # A conf file may restate these defaults of Kaldi's; other values are not implemented.
    DEFAULTS_ONLY: ClassVar[dict[str, object]] = {
        "window_type": "povey",
        "blackman_coeff": 0.42,
        "raw_energy": True,
        "remove_dc_offset": True,
        "round_to_power_of_two": True,
        "htk_compat": False,
        "subtract_mean": False,
        "debug_mel": False,
        "output_format": "kaldi",
        "channel": -1,
        "min_duration": 0.0,
        "max_feature_vectors": -1,
        "vtln_warp": 1.0,
        "vtln_low": 100.0,
        "vtln_high": -500.0,
        "vtln_map": "",
        "utt2spk": "",
        "write_utt2dur": "",
        "verbose": 0,
        "print_args": True,
    }

    def compensable(self) -> MfccOptions:
        """The options that a model needs in order to map its cepstra back to mel energies."""
        if self.use_energy:
            raise InputError("features with energy in place of C0 cannot be compensated; set --use-energy=false")
        return MfccOptions(**{field.name: getattr(self, field.name) for field in dataclasses.fields(MfccOptions)})


def kaldi_mfcc(samples: Array, rate: int, options: KaldiMfccOptions) -> Array:
    wanted = options.sample_frequency or KALDI_RATE
    if options.allow_downsample if rate > wanted else options.allow_upsample:
        samples = resample(samples, rate, wanted)
        rate = wanted
    framing = options.framing(rate)
    if options.dither:
        samples = samples + options.dither / INT16_SCALE * seeded(len(samples)).standard_normal(
            len(samples), np.float32
        )
    if not options.snip_edges and len(samples):
        count = (len(samples) + framing.shift // 2) // framing.shift
        padded = np.pad(samples, (framing.length // 2 - framing.shift // 2, framing.length), mode="symmetric")
        samples = padded[: (count - 1) * framing.shift + framing.length]
    mfcc = mel_to_mfcc(mel_energies(samples, options, framing), options)
    if options.use_energy and len(mfcc):
        energies = split_frames(samples, framing).var(axis=1) * (framing.length * INT16_SCALE**2)
        mfcc[:, 0] = np.log(np.maximum(energies, max(options.energy_floor, ENERGY_FLOOR)))
    return mfcc
