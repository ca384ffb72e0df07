import numpy as np
import pytest

import hushmm
from helpers import ROOT, hiss, speech
from hushmm.enhancement import stream
from hushmm.enhancement.band_gains import NUM_INPUTS, STRIDE, Enhancer
from hushmm.enhancement.bands import NUM_BANDS, WINDOW_POWER, framing_at
from hushmm.enhancement.hum import without_hum
from hushmm.io.loading import load_enhancer
from hushmm.io.models import save_model
from hushmm.network.layers import Layer, Network
from hushmm.signal.mixing import level_db
from hushmm.signal.stft import stft
from keeping import VOWELS, sung_note, tones_fall

ROUNDING_DB = -68  # the least change of the input moves some 8-bit values, and so the output by about -73 dBFS


def mixture(rate, words=5):
    clean = speech(rate, words)
    return clean, clean + hiss(len(clean), -31)


@pytest.mark.parametrize(
    ("rate", "estimator"),
    [
        (4000, "auto"),
        (8000, "auto"),
        (22050, "auto"),
        (96000, "auto"),
        (16000, "hybrid"),
        (16000, "linear"),
        (8000, "mmse"),
    ],
)
def test_the_output_is_closer_to_the_clean_speech_at_any_scale(rate, estimator):
    clean, noisy = mixture(rate)
    found = hushmm.enhance(noisy, rate, estimator=estimator)
    assert level_db(found - clean) < level_db(noisy - clean) - 4
    assert level_db(hushmm.enhance(noisy / 31.6, rate, estimator=estimator) * 31.6 - found) < ROUNDING_DB


@pytest.mark.parametrize("length", [0, 1, 2, 127, 128, 129, 16384, 16385, 16512, 600000])
def test_no_attenuation_returns_the_input_whatever_its_length(length):
    samples = np.tile(np.array([0.25, -0.25], "f"), length)[:length]
    np.testing.assert_allclose(
        hushmm.enhance(samples, 8000, max_attenuation=0), samples * (length > 1), atol=0.1 if length < 200 else 0.003
    )


def test_attenuation_is_limited():
    noise = hiss(40000, -30)
    assert level_db(hushmm.enhance(noise, 8000, max_attenuation=10)) == pytest.approx(-40, abs=0.5)


def test_blocks_leave_no_seams(monkeypatch):
    _, noisy = mixture(8000, 30)
    whole = hushmm.enhance(noisy, 8000)
    monkeypatch.setattr(stream, "_BLOCK_CHUNKS", 2)
    assert level_db(hushmm.enhance(noisy, 8000) - whole) < -75


def test_suppression_recovers_after_the_noise_jumps():
    noise = np.append(hiss(40000, -45), hiss(40000, -30))
    assert level_db(hushmm.enhance(noise, 8000)[48000:56000]) < -50


def test_digital_silence_and_an_offset_do_no_harm():
    clean, noisy = mixture(8000)
    assert not hushmm.enhance(np.zeros(9000), 8000).any()
    assert level_db(hushmm.enhance(noisy + 0.5, 8000) - hushmm.enhance(noisy, 8000)) < ROUNDING_DB
    padded = hushmm.enhance(np.pad(noisy, 5000), 8000)
    assert level_db(padded[5000:-5000] - clean) < level_db(noisy - clean) - 4
    assert not padded[:4500].any()


def test_the_band_above_the_models_is_kept():
    clean = speech(48000)
    treble = clean * np.cos(2 * np.pi * 14000 / 48000 * np.arange(len(clean))).astype("f")
    spectra = [
        np.fft.rfft(x)[len(clean) // 5 :] for x in (clean + 0.1 * treble, hushmm.enhance(clean + 0.1 * treble, 48000))
    ]
    assert level_db(np.abs(spectra[1])) == pytest.approx(level_db(np.abs(spectra[0])), abs=2)


def test_the_papers_estimator_uses_a_noise_sample():
    clean, noisy = mixture(8000)
    right, wrong = (hushmm.enhance(noisy, 8000, noise=hiss(8000, level, 2), estimator="linear") for level in (-31, -70))
    assert level_db(right - clean) < level_db(wrong - clean) - 1


def test_a_noise_sample_removes_a_drone_that_would_pass_for_a_voice():
    drone = sung_note(220, 0, VOWELS[0])
    assert level_db(hushmm.enhance(drone, 16000, noise=drone[8000:24000])) < level_db(drone) - 15


@pytest.mark.parametrize("model", ["fast", ROOT / "tests/stored/v1/Denoiser"])
def test_other_models_turn_the_noise_down(model):
    clean, noisy = mixture(16000)
    assert level_db(hushmm.enhance(noisy, 16000, model=model) - clean) < level_db(noisy - clean) - 2


def test_a_model_of_release_0_1_still_enhances(tmp_path):
    """Its one layer opens each band that stands above the noise floor."""
    speech_hmm, gains = load_enhancer("default").speech, STRIDE * NUM_BANDS
    weights = np.zeros((1, NUM_INPUTS, gains + len(speech_hmm.mixtures.weights)), "f")
    weights[0, :gains, :gains] = 3 * np.eye(gains)
    save_model(tmp_path, Enhancer(speech_hmm, Network((Layer(weights, np.zeros_like(weights[:, 0]), 0, False),))))
    clean, noisy = mixture(16000)
    assert level_db(hushmm.enhance(noisy, 16000, model=tmp_path) - clean) < level_db(noisy - clean) - 4


def test_for_recognition_half_of_the_input_is_mixed_back():
    _, noisy = mixture(16000)
    halfway = (noisy + hushmm.enhance(noisy, 16000)) / 2
    assert level_db(hushmm.enhance(noisy, 16000, for_="recognition") - halfway) < -65


@pytest.mark.parametrize(("pitch", "vibrato"), [(130, 0), (220, 0.02), (523, 0)])
def test_a_held_note_is_kept(pitch, vibrato):
    note = np.pad(sung_note(pitch, vibrato, VOWELS[0]), 8000)
    assert level_db(hushmm.enhance(note + hiss(len(note), -50), 16000)) > level_db(note) - 3


def test_a_first_syllable_is_kept():
    clean = speech(16000)[6400:]
    found = hushmm.enhance(clean + hiss(len(clean), -46), 16000)
    assert level_db(found[:4000]) > level_db(clean[:4000]) - 3


@pytest.mark.parametrize(("rate", "hertz"), [(16000, 49.97 * np.arange(1, 30)), (48000, np.array([11000]))])
def test_buzz_and_whine_fall_under_the_speech(rate, hertz):
    assert tones_fall(hushmm.enhance, speech(rate, 8), rate, hertz, 1 / hertz, 10) > 15


def test_speech_is_not_taken_for_hum():
    spectra = stft(mixture(16000, 20)[1], framing_at(16000), WINDOW_POWER)
    assert without_hum(spectra, framing_at(16000)) is spectra


def test_a_panned_talker_stays_in_place():
    clean = speech(16000, 8)
    stereo = np.column_stack([clean + hiss(len(clean), -46, 1), 0.316 * clean + hiss(len(clean), -46, 2)])
    count = len(clean) // 800
    blocks = hushmm.enhance(stereo, 16000)[: 800 * count].reshape(count, 800, 2)
    spoken = clean[: 800 * count].reshape(count, 800).std(axis=1) > 0.03
    differences = -np.diff(10 * np.log10(blocks[spoken].var(axis=1)))
    assert differences.mean() == pytest.approx(10, abs=1)
    assert differences.std() < 1


def test_two_talkers_on_two_channels_are_cleaned_apart():
    _, noisy = mixture(16000)
    sides = np.column_stack([np.pad(noisy, (0, len(noisy))), np.pad(noisy, (len(noisy), 0))])
    sides += np.column_stack([hiss(len(sides), -31, seed) * (side == 0) for seed, side in enumerate(sides.T)])
    assert level_db(hushmm.enhance(sides, 16000)[:, 0] - hushmm.enhance(sides[:, 0], 16000)) < -55


@pytest.mark.parametrize("dtype", [np.int16, np.int32, np.uint8, np.float64])
def test_arrays_keep_their_type_and_layout(dtype):
    _, noisy = mixture(8000)
    zero, full = {np.int16: (0, 2**15), np.int32: (0, 2**31), np.uint8: (128, 128), np.float64: (0, 1)}[dtype]
    stereo = (np.stack([noisy, noisy[::-1]]).astype(float) * full + zero).astype(dtype)
    found = hushmm.enhance(stereo, 8000)
    assert (found.dtype, found.shape) == (dtype, stereo.shape)
    np.testing.assert_array_equal(hushmm.enhance(stereo.T, 8000), found.T)
    assert level_db((found[0].astype(float) - zero) / full - hushmm.enhance(noisy, 8000)) < -44


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        ([0, np.nan], 8000, "NaN"),
        (np.zeros((99, 99)), 8000, "channels"),
        ([1j], 8000, "real"),
        ([0.0], 8, "sample rate"),
    ],
)
def test_bad_arguments_are_refused(samples, rate, cause):
    with pytest.raises(hushmm.InputError, match=cause):
        hushmm.enhance(samples, rate)
