import numpy as np
import pytest

import hushmm
from helpers import hiss, speech
from hushmm.enhancement import stream
from hushmm.signal.mixing import level_db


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
    assert level_db(hushmm.enhance(noisy / 31.6, rate, estimator=estimator) * 31.6 - found) < -70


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
    assert level_db(hushmm.enhance(noisy + 0.5, 8000) - hushmm.enhance(noisy, 8000)) < -75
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


@pytest.mark.parametrize("estimator", ["hybrid", "linear"])
def test_a_noise_sample_is_used(estimator):
    clean, noisy = mixture(8000)
    right, wrong = (
        hushmm.enhance(noisy, 8000, noise=hiss(8000, level, 2), estimator=estimator) for level in (-31, -70)
    )
    assert level_db(right - clean) < level_db(wrong - clean) - 1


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
