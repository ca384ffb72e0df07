"""Word lattices and their words, in Kaldi's text forms."""

from collections.abc import Sequence

from hushmm.search.lattice import Lattice

LATTICE_FILE = "lat.ark"
WORDS_FILE = "words.txt"


def symbol_table(names: Sequence[str]) -> str:
    return "".join(f"{name} {number}\n" for number, name in enumerate(["<eps>", *names]))


def lattice_entry(key: str, lattice: Lattice, acoustic_scale: float) -> bytes:
    """A CompactLattice, with graph and unscaled acoustic costs and no transition-ids. Node 0 must come first."""
    arcs = lattice[lattice["source"].argsort(kind="stable")]
    lines = [
        f"{source} {target} {word + 1} {acoustic_scale * acoustic - score:.4f},{-acoustic:.4f},\n"
        for source, target, word, score, acoustic in arcs[["source", "target", "word", "score", "acoustic"]].tolist()
    ]
    return f"{key} \n{''.join(lines)}{lattice['target'][-1]}\n\n".encode()
