import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from hushmm.base import InputError
from hushmm.hmm import jit
from hushmm.hmm.forward_backward import forward_backward
from hushmm.hmm.graph import full_graph
from hushmm.hmm.viterbi import viterbi

problems = given(st.integers(0, 999), st.integers(1, 3), st.integers(1, 5), st.sampled_from([1, 30, 2000]))


@pytest.fixture(params=[0, np.inf], ids=["compiled", "interpreted"], autouse=True)
def both_ways(request, monkeypatch):
    monkeypatch.setattr(jit, "_INTERPRETED_STEPS", request.param)


def every_path(seed, states, frames, spread):
    rng = np.random.default_rng(seed)
    transitions = rng.random((states + 1, states)) * (rng.random((states + 1, states)) > 0.3)
    transitions[:, 0] += 0.1
    scores = (spread * rng.normal(size=(frames, states))).astype("f").astype(float)
    paths = np.array(list(itertools.product(range(states), repeat=frames)))
    with np.errstate(divide="ignore"):
        steps = np.log(transitions[np.pad(paths + 1, ((0, 0), (1, 0)))[:, :-1], paths])
    return full_graph(transitions), scores, paths, (steps + scores[np.arange(frames), paths]).sum(axis=1)


@problems
def test_forward_backward_equals_the_sum_over_all_paths(seed, states, frames, spread):
    graph, scores, paths, totals = every_path(seed, states, frames, spread)
    shares, found = np.exp(totals - logsumexp(totals)), forward_backward(graph, scores)
    crossings = np.zeros((states + 1, states))
    np.add.at(crossings, (np.pad(paths + 1, ((0, 0), (1, 0)))[:, :-1], paths), shares[:, None])
    assert found.log_likelihood == pytest.approx(logsumexp(totals))
    np.testing.assert_allclose(found.pdfs, np.tensordot(shares, np.eye(states)[paths], 1), atol=1e-9)
    np.testing.assert_allclose(found.arcs, crossings.ravel(), atol=1e-9)


@problems
def test_viterbi_finds_the_best_of_all_paths(seed, states, frames, spread):
    graph, scores, paths, totals = every_path(seed, states, frames, spread)
    trellis = viterbi(graph, scores)
    assert trellis.scores[trellis.best] == pytest.approx(totals.max())
    assert graph.pdfs[trellis.states[trellis.path()]].tolist() == paths[totals.argmax()].tolist()


def test_pruning_bounds_the_tokens(rng):
    graph, scores = full_graph(np.full((41, 40), 1 / 40)), rng.normal(size=(10, 40))
    assert len(viterbi(graph, scores).states) == 401
    assert len(viterbi(graph, scores, max_active=5).states) < 80
    assert len(viterbi(graph, scores, beam=0.5).states) < 80


def test_an_impossible_sequence_is_an_error():
    with pytest.raises(InputError, match="no path"):
        forward_backward(full_graph(np.array([[1.0], [0.0]])), np.zeros((2, 1)))
