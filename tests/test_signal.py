import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter

from helpers import hiss, speech
from hushmm.enhancement.estimators import resynthesise
from hushmm.features.cepstrum import cepstra_to_power, cepstral_matrices, power_to_cepstra
from hushmm.features.lpc import lpc_cepstra, predictor, predictor_cepstra
from hushmm.signal.mixing import active_level_db, add_noise, level_db
from hushmm.signal.stft import FrameOptions, Framing, inner_spectra, power_of, stft


@given(st.integers(0, 3000), st.sampled_from([8000, 11025, 16000, 44100]))
def test_unit_gain_returns_the_input(length, rate):
    samples, framing = hiss(length, -20), FrameOptions().framing(rate)
    np.testing.assert_allclose(resynthesise(samples, power_of(stft(samples, framing)), framing), samples, atol=2e-6)


def test_the_cepstrum_is_equation_6_and_loses_nothing(rng):
    size, length = 9, 16
    printed = [
        [1 if j == 0 else (-1) ** i if j == size - 1 else 2 * np.cos(2 * i * j * np.pi / length) for j in range(size)]
        for i in range(size)
    ]
    np.testing.assert_allclose(cepstral_matrices(size)[0], np.array(printed) / length, atol=1e-12)
    power = rng.lognormal(size=(4, size))
    np.testing.assert_allclose(power_to_cepstra(power), np.fft.irfft(np.log(power))[:, :size], atol=1e-12)
    np.testing.assert_allclose(cepstra_to_power(power_to_cepstra(power)), power)


@pytest.mark.parametrize("noise_length", [100, 50000])
def test_noise_is_added_at_the_exact_level(rng, noise_length):
    clean = speech(8000)
    assert level_db(add_noise(clean, hiss(noise_length, -3), -32, rng) - clean) == pytest.approx(-32, abs=0.01)
    assert active_level_db(clean, 8000) == pytest.approx(-26, abs=1)


def test_lpc_cepstra_give_the_log_spectrum_of_the_all_pole_filter(rng):
    signal = lfilter([1], [1, -1.2, 0.8, -0.1], rng.normal(size=4000))
    lags = np.array([signal[k:] @ signal[: len(signal) - k] for k in range(9)])
    coefficients = predictor(lags[:, None])
    np.testing.assert_allclose(coefficients[:, 0], solve_toeplitz(lags[:-1], lags[1:]), atol=1e-9)
    angles = np.linspace(0, np.pi, 129)
    from_cepstra = 2 * np.cos(np.outer(angles, np.arange(1, 301))) @ predictor_cepstra(coefficients, 300)[:, 0]
    np.testing.assert_allclose(
        from_cepstra, -2 * np.log(np.abs(np.fft.rfft([1, *-coefficients[:, 0]], 256))), atol=1e-6
    )


def test_the_front_end_finds_a_known_filter(rng):
    framing, signal = Framing(8000, 256, 64), lfilter([1], [1, -0.6], hiss(40000, -30))
    cepstra = lpc_cepstra(power_of(inner_spectra(signal, framing)), framing, 4, 0)
    np.testing.assert_allclose(cepstra[:, 1:].mean(axis=0), 0.6 ** np.arange(1, 5) / np.arange(1, 5), atol=0.03)
