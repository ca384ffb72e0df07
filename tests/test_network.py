from dataclasses import replace

import numpy as np
import pytest

from hushmm.compensation.shared_mapping import gaussian_loss
from hushmm.io.checkpoints import CheckpointFile
from hushmm.network import trainer
from hushmm.network.layers import Network, random_network
from hushmm.network.trainer import TrainingOptions, cross_entropy, squared_error, train_network

CASES = {
    "time-delay": ((), (1, 2, 9), 6, lambda rng: cross_entropy(rng.integers(3, size=(16, 2)))),
    "stack": ((3,), (0, 0), 2, lambda rng: squared_error(rng.normal(size=(3, 8, 2)), rng.random((3, 8, 1)))),
    "gaussian": ((), (0,), 4, lambda rng: gaussian_loss(rng.normal(size=(8, 2)), rng.uniform(0.5, 2, (8, 2)))),
}


@pytest.mark.parametrize("case", CASES)
def test_gradients_match_finite_differences(rng, case):
    stack, reaches, outputs, make_loss = CASES[case]
    layers = random_network(4, 5, reaches, outputs, rng, stack).layers
    network = Network(
        [replace(one, weights=one.weights.astype(float), biases=rng.normal(0, 0.3, one.biases.shape)) for one in layers]
    )
    inputs, loss, trace = rng.normal(size=(*stack, 8, 4)), make_loss(rng), []
    gradients = network.gradients(trace, loss(network(inputs, trace))[1])
    for values, gradient in zip(
        [a for layer in network.layers for a in (layer.weights, layer.biases)], gradients, strict=True
    ):
        step, losses = 1e-6 * rng.normal(size=values.shape), []
        for sign in (1, -2, 1):
            values += sign * step
            losses.append(loss(network(inputs))[0])
        assert (losses[0] - losses[1]) / 2 == pytest.approx(np.vdot(gradient, step), rel=1e-4, abs=1e-14)


def test_training_learns_a_function_of_neighbouring_rows_and_repeats_exactly():
    def draw(rng):
        inputs = rng.normal(size=(200, 2)).astype("f")
        return inputs, squared_error(np.abs(np.pad(inputs[:-1, :1], ((1, 0), (0, 0))) - inputs[:, 1:]))

    networks = [random_network(2, 16, (1,), 1, np.random.default_rng(0)) for _ in range(2)]
    for network in networks:
        train_network(network, draw, TrainingOptions(steps=200, learning_rate=0.03))
    inputs, loss = draw(np.random.default_rng(1))
    assert loss(networks[0](inputs))[0] < 0.01
    np.testing.assert_array_equal(networks[0](inputs), networks[1](inputs))


def test_training_goes_on_after_a_kill_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_CHECKPOINT_SECONDS", 0)
    draws = []

    def train(options, fails_at=None):
        def draw(rng):
            draws.append(None)
            if len(draws) == fails_at:
                raise KeyboardInterrupt
            inputs = rng.normal(size=(20, 2)).astype("f")
            return inputs, squared_error(np.abs(inputs[:, :1]))

        draws.clear()
        network = random_network(2, 8, (1,), 1, np.random.default_rng(0))
        train_network(network, draw, options, checkpoints=CheckpointFile(tmp_path / "network", options, []))
        return network.layers[0].weights

    whole = train(TrainingOptions(steps=40))
    with pytest.raises(KeyboardInterrupt):
        train(TrainingOptions(steps=41), fails_at=5)  # other options, so it starts afresh
    with pytest.raises(KeyboardInterrupt):
        train(TrainingOptions(steps=40), fails_at=61)
    np.testing.assert_array_equal(train(TrainingOptions(steps=40)), whole)
    assert len(draws) == 20
