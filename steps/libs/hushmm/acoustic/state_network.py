"""A network that scores a recogniser's states on noisy speech, and its training on fresh mixtures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, InputError, Options, added, option
from hushmm.features.mfcc import MfccOptions, band_warp, power_to_mel
from hushmm.graph.building import SILENCE_STATES
from hushmm.mixer.mixtures import Conditions, Mixer, talkers
from hushmm.network.layers import Network, log_softmax, random_network
from hushmm.network.trainer import Batch, Checkpoints, TrainingOptions, cross_entropy, train_network
from hushmm.signal.mixing import seeded
from hushmm.signal.resampling import at_speed
from hushmm.signal.stft import Framing, frame_spectra, inner_spectra, power_of, split_frames

_EXAMPLE_FRAMES = 600
_MIXED_FRAMES = 700  # the most that are mixed to make one; its pauses are then shortened


@dataclass(frozen=True)
class StateNetworkOptions(Options):
    num_bands: int = option(40, "Mel bands that the network sees.", 8, 128)
    width: int = option(192, "Units in each hidden layer.", 1, 4096)
    reaches: tuple[int, ...] = option((1, 1, 2, 4, 8, 3), "Each hidden layer's look back and ahead, in rows.", 0)
    row_frames: int = option(2, "Frames in each of the network's rows.", 1, 8)
    low_frame_rate: bool = option(False, "Score each row once, in place of each of its frames.")
    from_peaks: bool = option(False, "See each band against its peaks, in place of its noise floor.")
    batch_frames: int = option(1400, "Frames in each of the two batches of an update.", 100, 100_000)
    train_snrs: tuple[float, ...] = option((-10.0, 8.0), "Most mixtures have an SNR between these, in dB.")
    speed_range: float = option(0.15, "Speech is sped up or slowed down by up to this share.", 0, 0.4)
    tempos: tuple[float, ...] = option((0.8, 1.8), "Slowest and fastest tempo, with the formants kept.", 0.5, 3)
    channel_db: float = option(3.0, "Spread of the random channels; 0 also turns band limits off.", 0, 20)


@dataclass(frozen=True)
class StateNetwork:
    network: Network
    bands: MfccOptions
    log_priors: Array  # (pdfs,)
    from_peaks: bool = added(False)

    def log_posteriors(self, samples: Array, warps: Sequence[float]) -> Array:
        """(frames, pdfs), on the MFCCs' frames, averaged over voices whose formants are `warps` times too high."""
        spectra = inner_spectra(samples, self.bands.framing())
        stride = self.network.layers[0].weights.shape[-2] // self.bands.num_mel_bins - 2
        views = [self.network(network_inputs(spectra, self.bands, stride, self.from_peaks, warp)) for warp in warps]
        outputs = np.mean(views, axis=0)
        logs = log_softmax(outputs.reshape(-1, len(self.log_priors)))
        return np.repeat(logs, stride * len(outputs) // len(logs), axis=0)[: len(spectra)]


def network_inputs(spectra: Array, bands: MfccOptions, stride: int, from_peaks: bool, warp: float = 1.0) -> Array:
    """Log-mel frames against each band's noise floor or its peaks, with both of those. Level drops out."""
    energies = power_to_mel(power_of(spectra), bands, bands.framing())
    logs = np.log(energies + (1e-6 * energies.mean() + 1e-20)) @ band_warp(bands, 1 / warp).T
    floor, peaks = np.sort(logs, axis=0)[[len(logs) // 5, len(logs) * 9 // 10]]
    relative = (logs - peaks + 3) / 2.5 if from_peaks else np.arcsinh((logs - floor) / 2 - 0.3)
    rows = relative.take(np.arange(len(logs) + -len(logs) % stride), axis=0, mode="clip")
    rows = rows.reshape(-1, stride * len(floor))
    overall = np.tile(np.append(peaks - peaks.mean(), peaks - floor - 2), (len(rows), 1))
    return np.hstack([rows, overall / 4])


class _Examples:
    def __init__(
        self, audio: Mapping[str, Array], alignments: Mapping[str, Array], mixer: Mixer, options: StateNetworkOptions
    ) -> None:
        self._audio = audio
        self._alignments = alignments
        self._keys = sorted(alignments)
        self._mixer = mixer
        self._options = options

    def _frames(self, pdfs: Array, speed: float, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Frames and their labels at another tempo, with the pauses shortened, and now and then cut down."""
        slowest, fastest = np.log(self._options.tempos)
        tempo = np.exp(np.interp(rng.triangular(-1, 0, 3), [-1, 0, 3], [slowest, 0, fastest]))
        frames = np.arange(0, count, tempo).astype(int)
        labels = pdfs.take(np.rint((frames + 1) * speed - 1).astype(int), mode="clip")
        silent = labels < SILENCE_STATES
        pauses = np.cumsum(np.diff(silent, prepend=False) & silent)
        kept_share = rng.uniform(0, 1, pauses.max(initial=0) + 1) + rng.choice([-0.9, -0.4, 0, 0.5])
        kept = np.flatnonzero(~silent | (rng.random(len(labels)) < kept_share[pauses]))
        length = rng.integers(40, 200) if rng.random() < 0.15 else _EXAMPLE_FRAMES
        kept = kept[rng.integers(max(len(kept) - length, 0) + 1) :][:length]
        kept = kept[: len(kept) - len(kept) % self._options.row_frames]
        return frames[kept], labels[kept]

    def _example(self, framing: Framing, rng: np.random.Generator) -> tuple[Array, Array]:
        """The spectra and labels of an utterance at another speed, in noise."""
        key = self._keys[rng.integers(len(self._keys))]
        samples, pdfs = self._audio[key], self._alignments[key]
        if len(pdfs) > _MIXED_FRAMES:  # a window that may overhang, so that the ends are heard as often as the middle
            first = int(rng.integers(-_MIXED_FRAMES // 2, len(pdfs) - _MIXED_FRAMES // 2))
            first, end = max(first, 0), first + _MIXED_FRAMES
            samples, pdfs = samples[first * framing.shift : end * framing.shift + framing.length], pdfs[first:end]
        samples, speed = at_speed(samples, np.exp(self._options.speed_range * rng.triangular(-1, 0, 1)))
        mixture = self._mixer(samples, rng)
        framed = split_frames(mixture.noisy, framing)
        frames, labels = self._frames(pdfs, speed, len(framed), rng)
        return frame_spectra(framed[frames], framing.window(), framing.fft_size), labels * mixture.target.any()

    def draw(self, bands: MfccOptions, rng: np.random.Generator) -> Batch:
        inputs = []
        targets = []
        size = 0
        stride = self._options.row_frames
        rows = self._options.batch_frames // stride
        while size < rows * stride:
            spectra, labels = self._example(bands.framing(), rng)
            size += len(labels) or 1
            if len(labels):
                inputs.append(network_inputs(spectra, bands, stride, self._options.from_peaks))
                targets.append(labels)
        # One size for every batch keeps both threads busy.
        labels = np.hstack(targets)[: rows * stride]
        return np.vstack(inputs)[:rows], cross_entropy(
            labels.reshape(-1, stride if self._options.low_frame_rate else 1)
        )


def train_state_network(
    audio: Mapping[str, Array],
    alignments: Mapping[str, Array],
    noises: Sequence[Array],
    framing: Framing,
    num_pdfs: int,
    options: StateNetworkOptions,
    training: TrainingOptions,
    report: Callable[[str], None] = lambda line: None,
    checkpoints: Checkpoints | None = None,
) -> StateNetwork:
    """Train on clean utterances and their pdf alignments, mixed with the given noises and generated ones."""
    if len(options.train_snrs) != 2 or len(options.tempos) != 2 or not options.reaches:
        raise InputError("--train-snrs and --tempos need two values, and --reaches at least one")
    length, shift = (1000 * (size + 0.5) / framing.rate for size in (framing.length, framing.shift))
    bands = MfccOptions(framing.rate, length, shift, num_ceps=1, num_mel_bins=options.num_bands)
    conditions = Conditions(
        options.train_snrs,
        faint_share=0.2,
        speechless_share=0.08,
        telephone_share=0.2 if options.channel_db else 0,
        channel_db=options.channel_db,
        drift_db=4,
    )
    examples = _Examples(audio, alignments, Mixer(framing.rate, conditions, noises, talkers(audio)), options)
    outputs = num_pdfs * (1 if options.low_frame_rate else options.row_frames)
    sizes = ((options.row_frames + 2) * options.num_bands, options.width, options.reaches, outputs)
    network = random_network(*sizes, seeded(training.seed))
    train_network(network, lambda rng: examples.draw(bands, rng), training, report, checkpoints)
    counts = 1 + sum(np.bincount(pdfs, minlength=num_pdfs) for pdfs in alignments.values())
    return StateNetwork(network, bands, np.log(counts / np.sum(counts)).astype("f"), options.from_peaks)
