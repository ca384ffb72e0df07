"""Training the model of `hushmm enhance` on clean speech, mixed afresh with noise for every batch."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hushmm.base import Array, InputError, option
from hushmm.enhancement.bands import CENTRES, GROUP, MODEL_RATE, NUM_BANDS, WINDOW_POWER, filterbank, floored_log
from hushmm.enhancement.gains import COMPRESSION, NUM_INPUTS, STRIDE, Enhancer, network_inputs, split_outputs
from hushmm.hmm.ergodic import SILENCE, Hmm, HmmOptions, train_hmm
from hushmm.network.layers import Network, random_network
from hushmm.network.trainer import Batch, Loss, TrainingOptions, cross_entropy, squared_error, train_network
from hushmm.signal.augmentation import Scenery, active_power, at_speed, gain_of, talkers, wander
from hushmm.signal.cepstrum import power_to_cepstra
from hushmm.signal.mixing import seeded

MIN_SECONDS = 5
_PIECE_SECONDS = 6
_BATCH_FRAMES = 1400
_MODEL_PIECES = 400  # the most that the HMM and the synthetic babble are made from
_PHASE_SHARE = 0.3  # of the loss; the rest ignores that the noisy phase is kept
_BAND_WEIGHTS = np.interp(CENTRES, [0, 100, 300, 1100, 3800, 4200], [0.2, 0.4, 0.8, 1, 1.6, 1.5]).astype("f")


@dataclass(frozen=True)
class EnhancerTrainingOptions(TrainingOptions):
    steps: int = option(400, "Updates of the network.", 1)
    learning_rate: float = option(0.0005, "Peak step size.", 0, 1)
    width: int = option(160, "Units in each hidden layer of a new network.", 1, 4096)
    reaches: tuple[int, ...] = option((0, 1, 2, 4, 8), "Each hidden layer's look back and ahead, in 2 frames.", 0, 8)
    state_weight: float = option(0.002, "Weight of the HMM's states in the network's loss.", 0, 10)


def pieces(recordings: Iterable[tuple[str, Array]]) -> Iterator[tuple[str, Array]]:
    """Recordings cut to a few seconds, without their offset. Digital silence and scraps teach nothing."""
    for key, samples in recordings:
        for number, piece in enumerate(np.array_split(samples, len(samples) // (_PIECE_SECONDS * MODEL_RATE) + 1)):
            if len(piece) >= MODEL_RATE // 8 and np.ptp(piece) > 0:
                yield f"{key} {number}", piece - piece.mean()


def _clean_cepstra(spectra: Array) -> Array:
    energies = filterbank(MODEL_RATE).energies(spectra)
    return power_to_cepstra(np.exp(floored_log(energies, active_power(spectra))))


def enhancement_loss(states: Array, heard: Array, wanted: Array, state_weight: float) -> Loss:
    """Squared error of the compressed amplitudes (frames, bands), plus cross-entropy of the rows' states."""

    def loss(outputs: Array) -> tuple[float, Array]:
        gains, logits = split_outputs(outputs)
        error, slope = squared_error(wanted, _BAND_WEIGHTS)(gains * heard)
        surprise, state_slope = cross_entropy(states)(logits)
        slope *= 2 * heard * gains * (1 - gains)
        return error + state_weight * surprise, np.hstack([slope.reshape(len(outputs), -1), state_weight * state_slope])

    return loss


class _Examples:
    def __init__(self, audio: Mapping[str, Array], scenery: Scenery, speech: Hmm, state_weight: float) -> None:
        self._audio, self._keys, self._scenery, self._state_weight = audio, list(audio), scenery, state_weight
        self._bank = filterbank(MODEL_RATE)
        self._states = {
            key: speech.occupancy(_clean_cepstra(scenery.spectra(samples)))[0].states.argmax(axis=1).astype(np.int16)
            for key, samples in audio.items()
        }

    def _speech(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """One or two pieces at another speed and through another channel, often with their pauses shortened."""
        parts, labels = [], []
        for key in (self._keys[index] for index in rng.integers(len(self._keys), size=2)):
            samples, speed = at_speed(self._audio[key], np.exp(rng.uniform(-0.2, 0.25)))
            spectra = self._scenery.spectra(samples)
            states = self._states[key].take((np.arange(len(spectra)) * speed + 0.5).astype(int), mode="clip")
            kept = (states != SILENCE) | (rng.random(len(states)) < rng.choice([0.2, 1]))
            kept[:GROUP] = True
            parts.append(spectra[kept] * (rng.lognormal(0, 0.3) * active_power(spectra) ** -0.5))
            labels.append(states[kept])
            if len(parts[0]) > 140 or rng.random() < 0.1:
                break
        count = min(sum(map(len, parts)), 320) // GROUP * GROUP
        speech = np.vstack(parts)[:count] * self._scenery.colour(rng.uniform(0, 6), rng)
        return speech * gain_of(rng.uniform(0, 4) * wander(count, count / 40, rng))[:, None], np.hstack(labels)[:count]

    def _example(self, rng: np.random.Generator) -> tuple[Array, ...]:
        """Inputs and states by row; then compressed noisy and target amplitudes by frame."""
        speech, states = self._speech(rng)
        noise, kind = self._scenery.noise(len(speech), rng), rng.random()
        if rng.random() < 0.35:
            response = self._scenery.band_limits(rng)
            speech *= response
            noise *= response if rng.random() < 0.7 else 1
        if rng.random() < 0.5:  # as at 8 kHz
            speech[:, speech.shape[1] // 2 + 1 :] = noise[:, speech.shape[1] // 2 + 1 :] = 0
        power, snr = (
            active_power(speech),
            rng.uniform(-7, 20) if kind < 0.8 else rng.uniform(15, 35) if kind < 0.9 else np.inf,
        )
        noise *= (power / 10 ** (snr / 10) / (np.vdot(noise, noise).real / noise.size + 1e-20)) ** 0.5
        if rng.random() < 0.1:
            noise[rng.integers(len(noise)) :] *= 10 ** rng.uniform(-0.9, 0.6)
        if kind < 0.03:
            speech, states = 0 * speech, np.full_like(states, SILENCE)
        noisy, clean, added = (self._bank.energies(spectra) / power for spectra in (speech + noise, speech, noise))
        coherence = ((noisy + clean - added) / (2 * np.sqrt(noisy * clean) + 1e-15)).clip(-1, 1)
        heard, wanted = (np.exp(COMPRESSION / 2 * np.log(energies + 1e-20)) for energies in (noisy, clean))
        return network_inputs(noisy), states[::STRIDE], heard, wanted * (1 + _PHASE_SHARE * (coherence - 1))

    def draw(self, rng: np.random.Generator) -> Batch:
        examples: list[tuple[Array, ...]] = []
        while sum(len(example[2]) for example in examples) < _BATCH_FRAMES:
            examples.append(self._example(rng))
        sizes = [_BATCH_FRAMES // STRIDE] * 2 + [_BATCH_FRAMES] * 2
        inputs, states, heard, wanted = (
            np.concatenate(part)[:size] for *part, size in zip(*examples, sizes, strict=True)
        )
        return inputs, enhancement_loss(states, heard, wanted, self._state_weight)


def train_enhancer(
    audio: Mapping[str, Array],
    noises: Sequence[Array],
    options: EnhancerTrainingOptions,
    start: Network | None = None,
    report: Callable[[str], None] = lambda line: None,
) -> Enhancer:
    """Train on `pieces` of clean speech at 16 kHz. The network goes on from `start` if that is given."""
    if (seconds := sum(map(len, audio.values())) / MODEL_RATE) < MIN_SECONDS:
        raise InputError(f"training needs at least {MIN_SECONDS} s of sound, and there are {seconds:.1f}")
    sample = talkers(audio, _MODEL_PIECES)
    scenery = Scenery(filterbank(MODEL_RATE).framing, WINDOW_POWER, noises, sample)
    speech = train_hmm([_clean_cepstra(scenery.spectra(samples)) for samples in sample], HmmOptions(), report)
    outputs = STRIDE * NUM_BANDS + len(speech.mixtures.weights)
    if start is None:
        network = random_network(NUM_INPUTS, options.width, options.reaches or (0,), outputs, seeded(options.seed))
    else:
        network = Network(
            [replace(layer, weights=layer.weights.copy(), biases=layer.biases.copy()) for layer in start.layers]
        )
        network.layers[-1].weights[..., STRIDE * NUM_BANDS :] = 0  # the new HMM's states are not the old one's
    train_network(network, _Examples(audio, scenery, speech, options.state_weight).draw, options, report)
    return Enhancer(speech, network)
