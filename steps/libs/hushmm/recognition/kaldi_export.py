"""A recogniser and its graph in Kaldi's terms. Each tied state is a phone of one state, and the graph joins them."""

import struct

import numpy as np

from hushmm.base import Array
from hushmm.hmm.graph import NONE, START, Graph

_FST_MAGIC = 2125659606
_CONST_FST_VERSION = 2  # the one with no padding
_EXPANDED = 1  # the only property that the header claims
_STATE = np.dtype([("final", "<f4"), *((name, "<u4") for name in ("first", "arcs", "no_input", "no_output"))])
_ARC = np.dtype([("input", "<i4"), ("output", "<i4"), ("cost", "<f4"), ("target", "<i4")])


def transition_model(stays: Array) -> str:
    """The text of Kaldi's TransitionModel. Pdf p has the transition-ids 2 p + 1, its self-loop, and 2 p + 2."""
    phones = range(1, len(stays) + 1)
    states = "<State> 0 <PdfClass> 0 <Transition> 0 0.5 <Transition> 1 0.5 </State>\n<State> 1 </State>\n"
    entry = f"<TopologyEntry>\n<ForPhones> {' '.join(map(str, phones))} </ForPhones>\n{states}</TopologyEntry>\n"
    triples = "".join(f"{phone} 0 {phone - 1}\n" for phone in phones)
    log_probs = " ".join(f"{value:.7g}" for value in np.log(np.column_stack([stays, 1 - stays])).ravel())
    return (
        f"<TransitionModel>\n<Topology>\n{entry}</Topology>\n<Triples> {len(stays)}\n{triples}</Triples>\n"
        f"<LogProbs> [ 0 {log_probs} ]\n</LogProbs>\n</TransitionModel>"
    )


def context_tree(num_pdfs: int) -> str:
    """The text of a Kaldi tree with no context, which maps each phone to its pdf."""
    leaves = "".join(f"CE {pdf} " for pdf in range(num_pdfs))
    return f"ContextDependency 1 0 ToPdf TE 0 {num_pdfs + 1} ( NULL {leaves})\nEndContextDependency\n"


def hclg(graph: Graph) -> bytes:
    """OpenFst's ConstFst, from transition-ids to words. As in Kaldi's graphs, self-loops come after a state's arc."""
    sources = graph.sources()
    pdfs = graph.pdfs[graph.targets]
    arcs = np.empty(len(sources), _ARC)
    arcs["input"] = np.where(pdfs == NONE, 0, 2 * pdfs + 1 + (graph.targets != sources))
    arcs["output"] = graph.words[graph.targets] + 1
    arcs["cost"] = -graph.log_probs
    arcs["target"] = graph.targets
    states = np.empty(len(graph.pdfs), _STATE)
    states["final"] = -graph.final
    states["first"] = graph.first_arc[:-1]
    states["arcs"] = np.diff(graph.first_arc)
    for side in ("input", "output"):
        states[f"no_{side}"] = np.bincount(sources[arcs[side] == 0], minlength=len(states))
    names = b"".join(struct.pack("<i", len(name)) + name for name in (b"const", b"standard"))
    sizes = struct.pack("<iiQqqq", _CONST_FST_VERSION, 0, _EXPANDED, START, len(states), len(arcs))
    return struct.pack("<i", _FST_MAGIC) + names + sizes + states.tobytes() + arcs.tobytes()
