"""Joining a recogniser's tree to a lexicon and a language model."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from hushmm.acoustic.tree import Tree
from hushmm.base import InputError, Options, option
from hushmm.graph.bigrams import bigram_graph
from hushmm.graph.building import DecodingGraph
from hushmm.graph.language_model import BEGIN, END, LanguageModel
from hushmm.graph.lexicon import Lexicon, Pronunciation, Speller, is_filler
from hushmm.recognition.recogniser import Recogniser

_STRESS_MARKS = "012"


@dataclass(frozen=True)
class GrammarOptions(Options):
    ngram_order: int = option(0, "Order of the n-grams estimated from the text; 0 is a free word loop.", 0, 5)


def in_spelling_of(lexicon: Lexicon, grammar: LanguageModel) -> LanguageModel:
    """The grammar with its words in the lexicon's letter case."""
    spell = Speller([*lexicon.keys() - {BEGIN, END}, BEGIN, END])
    listed = set(grammar.words)
    words = [word if spell(word) in listed else spell(word) for word in grammar.words]
    if repeated := [word for word, count in Counter(words).items() if count > 1]:
        raise InputError(f"the language model has the lexicon's '{repeated[0]}' in several other letter cases")
    return replace(grammar, words=words)


def recognisable(lexicon: Lexicon, grammar: LanguageModel) -> Lexicon:
    """The words that the grammar can emit, which are all that a graph needs."""
    words = {word: lexicon[word] for word in grammar.emitted() if word in lexicon and not is_filler(lexicon[word])}
    if not words:
        raise InputError("the lexicon and the language model have no word in common")
    return words


def in_phones_of(tree: Tree, lexicon: Lexicon) -> tuple[Lexicon, list[str]]:
    """The words that the model can say, and the phones that it lacks. Letter case and stress marks may differ."""
    known = set(tree.phones)
    spell = Speller(known)
    names = {}
    for phone in {phone for ways in lexicon.values() for phones, _ in ways for phone in phones}:
        unstressed = phone if tree.whole_words else phone.rstrip(_STRESS_MARKS)
        names[phone] = spell(phone) if spell(phone) in known else spell(unstressed)
    sayable: Lexicon = {}
    for word, ways in lexicon.items():
        for phones, probability in ways:
            way = Pronunciation(tuple(names[phone] for phone in phones), probability)
            if known.issuperset(way.phones) and way not in sayable.get(word, []):
                sayable.setdefault(word, []).append(way)
    return sayable, sorted(phone for phone, name in names.items() if name not in known)


def build_graph(
    model: Recogniser, lexicon: Lexicon, grammar: LanguageModel, report: Callable[[str], None]
) -> DecodingGraph:
    tree = model.tree
    grammar = in_spelling_of(lexicon, grammar)
    wanted = recognisable(lexicon, grammar)
    sayable, lacking = in_phones_of(tree, wanted)
    cause = f"the model has not heard the phones {' '.join(lacking[:10])}"
    if not sayable:
        raise InputError(f"no word can be recognised: {cause}; it has {' '.join(tree.phones[:10])} and others")
    if lost := sorted(wanted.keys() - sayable.keys()):
        report(f"WARNING: {len(lost)} of {len(wanted)} words, such as '{lost[0]}', cannot be recognised: {cause}")
    graph = bigram_graph(tree.ways(sayable), tree.pdfs_of_triphones, tree.cross_word, grammar, model.pauses)
    return DecodingGraph(graph, sorted(sayable), grammar, tree.checksum())
