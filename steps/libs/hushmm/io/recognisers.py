"""Reading a recogniser and its graph, which lies in the folder graph/ of a system."""

from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from hushmm.base import InputError, blame, log
from hushmm.graph.building import DecodingGraph
from hushmm.graph.language_model import LanguageModel, word_loop
from hushmm.graph.lexicon import Lexicon, is_filler, whole_words
from hushmm.io import format1
from hushmm.io.conf import Setting, apply_settings
from hushmm.io.language import read_arpa, read_lexicon, write_lexicon
from hushmm.io.models import load_model, read_description, save_model
from hushmm.recognition.recogniser import Recogniser
from hushmm.recognition.speakers import EVERYONE, for_speaker
from hushmm.recognition.vocabulary import build_graph

LEXICON_FILE = "lexiconp.txt"
System = tuple[Recogniser, DecodingGraph]


def _load(folder: Path) -> Any:
    return load_model(folder, Recogniser, *format1.KINDS, hint="; use the folder of a recipe's system")


def load_recogniser(folder: Path) -> Recogniser:
    stored = _load(folder)
    with blame(folder):
        return stored if isinstance(stored, Recogniser) else for_speaker(stored.migrated(), None)[0]


def overridden(model: Recogniser, overrides: Sequence[Setting]) -> Recogniser:
    stored = model.settings
    groups = {part.name: apply_settings(getattr(stored, part.name), overrides) for part in fields(stored)}
    return replace(model, settings=replace(stored, **groups))


def lexicon_for(model: Recogniser, path: str | Path) -> Lexicon:
    if path:
        return read_lexicon(Path(path))
    if not model.tree.whole_words:
        raise InputError("this is a model of phones, so it needs --lexicon")
    return whole_words(model.tree.phones)


def load_lexicon(folder: Path, replacement: str = "") -> Lexicon:
    """The lexicon that a system's graph was made from, unless another is named."""
    stored = _load(folder)
    if not isinstance(stored, Recogniser):
        return for_speaker(stored.migrated(), None)[1]
    own = folder / "graph" / LEXICON_FILE
    return lexicon_for(stored, replacement or (own if own.exists() else ""))


def _grammar_for(lexicon: Lexicon, stored: LanguageModel) -> LanguageModel:
    """A free loop takes in the words of a new lexicon. Any other language model keeps its own."""
    words = [word for word in lexicon if not is_filler(lexicon[word])]
    if stored.is_loop():
        return word_loop(words)
    if unlisted := {word.casefold() for word in words} - {word.casefold() for word in stored.words}:
        log(f"WARNING: the language model lacks {len(unlisted)} words, such as '{min(unlisted)}'; give --arpa too")
    return stored


def load_systems(folder: Path, graph: str = "", lexicon: str = "", arpa: str = "") -> dict[str, System]:
    """By speaker. With a lexicon or an ARPA file, a new graph is made from it and from the stored one's other half."""
    stored = _load(folder)
    if not isinstance(stored, Recogniser):
        if lexicon:
            raise InputError(f"{folder}: a model of format 1 kept no tree, so it takes no new lexicon; train it again")
        return {
            speaker: (model, build_graph(model, words, read_arpa(Path(arpa)) if arpa else grammar, log))
            for speaker, (model, words, grammar) in stored.migrated().items()
        }
    graph_folder = Path(graph or folder / "graph")
    if arpa:
        grammar = read_arpa(Path(arpa))
        path = Path(lexicon or graph_folder / LEXICON_FILE)
        words = read_lexicon(path, grammar.words) if lexicon or path.exists() else lexicon_for(stored, "")
        with blame(arpa):
            return {EVERYONE: (stored, build_graph(stored, words, grammar, log))}
    found = load_model(graph_folder, DecodingGraph, hint="; steps/make_graph.py makes one")
    if found.tree_checksum != stored.tree.checksum():
        raise InputError(f"{graph_folder} was made for another tree than that of {folder}")
    if lexicon:
        words = read_lexicon(Path(lexicon))
        with blame(lexicon):
            found = build_graph(stored, words, _grammar_for(words, found.grammar), log)
    return {EVERYONE: (stored, found)}


def has_graph(folder: Path) -> bool:
    return (folder / "graph").is_dir() or read_description(folder)["kind"] != Recogniser.__name__


def save_graph(folder: Path, graph: DecodingGraph, lexicon: Lexicon) -> None:
    write_lexicon(folder / LEXICON_FILE, lexicon)
    save_model(folder, graph)
