import numpy as np
import pytest

from helpers import hiss, speech
from hushmm.mixer import voices
from hushmm.mixer.acoustics import Acoustics
from hushmm.mixer.material import speech_pieces
from hushmm.mixer.mixtures import Conditions, Mixer
from hushmm.recognition.evidence import harmonicity
from hushmm.signal.mixing import active_level_db, level_db, seeded

SPEECH = speech(16000)


def mixtures(count, rate=16000, length=20000, **conditions):
    mixer = Mixer(rate, Conditions(**{"snrs": (6, 6), "faint_share": 0} | conditions), [hiss(9000, -20)], [SPEECH])
    return [mixer(SPEECH[6000:][:length], seeded(number)) for number in range(count)]


@pytest.mark.parametrize(("rate", "length"), [(16000, 20001), (8000, 300)])
def test_every_noise_comes_at_the_snr_that_was_asked_for(rate, length):
    for noisy, target, _ in mixtures(120, rate, length):
        assert (noisy.dtype, noisy.shape) == (np.float32, (length,))
        assert active_level_db(target, rate) == pytest.approx(0, abs=0.01)
        assert level_db(noisy - target) == pytest.approx(-6, abs=0.05)


def test_a_mixture_depends_on_its_seed_alone():
    first, again = (mixtures(5, room_share=0.5, channel_db=3, edit_share=0.5) for _ in range(2))
    for one, other in zip(first, again, strict=True):
        np.testing.assert_array_equal(one.noisy, other.noisy)


def test_nothing_lies_above_the_stated_bandwidth():
    for noisy, _, bandwidth in mixtures(20, telephone_share=0.5, narrow_share=0.5):
        power = np.abs(np.fft.rfft(noisy)) ** 2
        assert power[np.fft.rfftfreq(len(noisy), 1 / 16000) > bandwidth + 30].sum() < 1e-8 * power.sum()


def test_a_rooms_target_has_its_direct_sound_and_a_short_tail():
    for seed in range(20):
        scene = Acoustics(16000, 32000, seeded(seed))
        heard, target = map(scene.waveform, scene.room())
        assert (heard[0], target[0]) == pytest.approx((1, 1), abs=0.01)
        assert np.sum(target[4000:] ** 2) < 1e-4 * np.sum(target**2)
        assert np.sum(target[1:] ** 2) <= 1.001 * np.sum(heard[1:] ** 2)


@pytest.mark.parametrize("style", [voices.whisper, voices.shout, voices.song, voices.laugh])
def test_only_a_whisper_has_no_pitch(style):
    depths = [
        np.percentile(harmonicity(np.pad(style(SPEECH, seeded(seed)), 60000), 16000, 160), 98) for seed in range(5)
    ]
    assert (np.median(depths) > 0.16) == (style is not voices.whisper)


def test_long_pauses_are_cut_out_of_training_speech():
    samples = np.concatenate([SPEECH, hiss(320000, -70), SPEECH])
    assert sum(map(len, speech_pieces(samples, 16000))) == pytest.approx(2 * len(SPEECH), rel=0.1)
