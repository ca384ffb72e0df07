"""A recogniser's HMMs in Kaldi's terms: silence is phone 1, and each pronunciation is a phone of its own."""

import math

from hushmm.base import Array
from hushmm.graph.building import SILENCE_STATES, Chains, pause_arcs


def _units(chains: Chains) -> list[tuple[str, list[int]]]:
    return [("<sil>", list(range(SILENCE_STATES)))] + [(word, way.pdfs) for word in chains for way in chains[word]]


def transition_model(chains: Chains, stays: Array) -> tuple[str, list[str]]:
    """The text of Kaldi's TransitionModel, and the word behind each phone from 1 on."""
    names = []
    entries = []
    triples = []
    log_probs = [0.0]
    for phone, (name, chain) in enumerate(_units(chains), 1):
        lines = []
        for state, pdf in enumerate(chain):
            stay = float(stays[pdf])
            onward = pause_arcs(state) if phone == 1 else [state + 1]
            arcs = [(state, stay), *((target, (1 - stay) / len(onward)) for target in onward)]
            transitions = " ".join(f"<Transition> {target} {probability:.7g}" for target, probability in arcs)
            lines.append(f"<State> {state} <PdfClass> {state} {transitions} </State>\n")
            triples.append(f"{phone} {state} {pdf}\n")
            log_probs += [math.log(probability) for _, probability in arcs]
        body = f"<ForPhones> {phone} </ForPhones>\n{''.join(lines)}<State> {len(chain)} </State>\n"
        entries.append(f"<TopologyEntry>\n{body}</TopologyEntry>\n")
        names.append(name)
    text = (
        f"<TransitionModel>\n<Topology>\n{''.join(entries)}</Topology>\n"
        f"<Triples> {len(triples)}\n{''.join(triples)}</Triples>\n"
        f"<LogProbs> [ {' '.join(f'{value:.7g}' for value in log_probs)} ]\n</LogProbs>\n</TransitionModel>"
    )
    return text, names


def context_tree(chains: Chains) -> str:
    """The text of a Kaldi tree with no context, which maps each phone's states to their pdfs."""
    units = _units(chains)
    tables = "".join(f"TE -1 {len(chain)} ( {''.join(f'CE {pdf} ' for pdf in chain)})\n" for _, chain in units)
    return f"ContextDependency 1 0 ToPdf TE 0 {len(units) + 1} ( NULL\n{tables})\nEndContextDependency\n"
