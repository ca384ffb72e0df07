import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from hushmm.hmm import jit
from hushmm.hmm.forward_backward import forward_backward
from hushmm.hmm.graph import NONE, make_graph
from hushmm.hmm.viterbi import viterbi

problems = given(st.integers(0, 999), st.integers(1, 3), st.integers(1, 8), st.sampled_from([1, 30, 2000]))


@pytest.fixture(params=[0, np.inf], ids=["compiled", "interpreted"], autouse=True)
def both_ways(request, monkeypatch):
    monkeypatch.setattr(jit, "_INTERPRETED_STEPS", request.param)


def full_graph(transitions):
    size = transitions.shape[1]
    sources, columns = np.nonzero(transitions)
    logs = np.log(transitions[sources, columns])
    return make_graph(np.arange(-1, size), np.full(size + 1, NONE), np.zeros(size + 1), sources, columns + 1, logs)


def every_path(seed, states, frames, spread, forbidden):
    rng = np.random.default_rng(seed)
    transitions = rng.random((states + 1, states)) * (rng.random((states + 1, states)) > forbidden)
    transitions[:, 0] += 0.1
    transitions /= transitions.sum(axis=1, keepdims=True)
    scores = (spread * rng.normal(size=(frames, states))).astype("f").astype(float)
    paths = np.array(list(itertools.product(range(states), repeat=frames)))
    with np.errstate(divide="ignore"):
        steps = np.log(transitions[np.pad(paths + 1, ((0, 0), (1, 0)))[:, :-1], paths])
    return transitions, scores, paths, (steps + scores[np.arange(frames), paths]).sum(axis=1)


@problems
def test_forward_backward_equals_the_sum_over_all_paths(seed, states, frames, spread):
    transitions, scores, paths, totals = every_path(seed, states, frames, spread, forbidden=0.3 * (spread == 1))
    shares, found = np.exp(totals - logsumexp(totals)), forward_backward(transitions, scores)
    crossings = np.zeros((states + 1, states))
    np.add.at(crossings, (np.pad(paths + 1, ((0, 0), (1, 0)))[:, :-1], paths), shares[:, None])
    assert found.log_likelihood == pytest.approx(logsumexp(totals))
    np.testing.assert_allclose(found.states, np.tensordot(shares, np.eye(states)[paths], 1), atol=1e-9)
    np.testing.assert_allclose(found.crossings, crossings, atol=1e-9)


@problems
def test_viterbi_finds_the_best_of_all_paths(seed, states, frames, spread):
    transitions, scores, paths, totals = every_path(seed, states, frames, spread, forbidden=0.3)
    graph = full_graph(transitions)
    trellis = viterbi(graph, scores)
    assert trellis.scores[trellis.best] == pytest.approx(totals.max())
    assert graph.pdfs[trellis.path()].tolist() == paths[totals.argmax()].tolist()


def test_pruning_bounds_the_tokens(rng):
    graph, scores = full_graph(np.full((41, 40), 1 / 40)), rng.normal(size=(10, 40))
    assert len(viterbi(graph, scores).tokens) == 401
    assert len(viterbi(graph, scores, max_active=5).tokens) < 80
    assert len(viterbi(graph, scores, beam=0.5).tokens) < 80


@pytest.mark.parametrize("states", [3, 30])
def test_long_and_extreme_sequences_match_the_plain_recursion(rng, states):
    transitions, scores = rng.dirichlet(np.ones(states), states + 1), 500 * rng.normal(size=(700, states))
    alpha = np.log(transitions[0]) + scores[0]
    for frame in scores[1:]:
        alpha = logsumexp(alpha[:, None] + np.log(transitions[1:]), axis=0) + frame
    found = forward_backward(transitions, scores)
    assert found.log_likelihood == pytest.approx(logsumexp(alpha), abs=1e-6)
    np.testing.assert_allclose(found.states[-1], np.exp(alpha - logsumexp(alpha)), atol=1e-6)
    assert np.isfinite(forward_backward(np.eye(states)[[0, *range(states)]], scores).states).all()
