"""A recogniser's HMMs in Kaldi's terms: silence is phone 1, and each pronunciation is a phone of its own."""

import math

from hushmm.recognition.model import SILENCE_STATES, Topology, pause_arcs


def transition_model(topology: Topology) -> tuple[str, list[str]]:
    """The text of Kaldi's TransitionModel, and the word behind each phone from 1 on."""
    names, entries, triples, log_probs = [], [], [], [0.0]
    units = [("<sil>", list(range(SILENCE_STATES)))]
    units += [(word, chain) for word in topology.words for chain in topology.chains[word]]
    for phone, (name, chain) in enumerate(units, 1):
        lines = []
        for state, pdf in enumerate(chain):
            stay, onward = float(topology.stay[pdf]), pause_arcs(state) if phone == 1 else [state + 1]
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


def context_tree(topology: Topology) -> str:
    """The text of a Kaldi tree with no context, which maps each phone's states to their pdfs."""
    chains = [list(range(SILENCE_STATES))] + [chain for word in topology.words for chain in topology.chains[word]]
    tables = "".join(f"TE -1 {len(chain)} ( {''.join(f'CE {pdf} ' for pdf in chain)})\n" for chain in chains)
    return f"ContextDependency 1 0 ToPdf TE 0 {len(chains) + 1} ( NULL\n{tables})\nEndContextDependency\n"
