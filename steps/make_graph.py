#!/usr/bin/env python3
"""Join a recogniser's tree to a lexicon and a language model. Without --arpa, that is estimated from --text.

Example: steps/make_graph.py --lexicon=lexicon.txt --arpa=trigram.arpa exp/gaussians exp/system/graph
"""

from pathlib import Path
from typing import Annotated

from hushmm.base import InputError, blame, log
from hushmm.cli.command import Arpa, LexiconFile, ModelIn, ModelOut, run_step
from hushmm.graph.language_model import estimate_ngrams, word_loop
from hushmm.graph.lexicon import is_filler, spoken_words
from hushmm.io.datadir import read_transcripts
from hushmm.io.language import read_arpa
from hushmm.io.recognisers import lexicon_for, load_recogniser, save_graph
from hushmm.recognition.vocabulary import GrammarOptions, build_graph


def main(
    options: GrammarOptions,
    gaussians: ModelIn,
    graph: ModelOut,
    *,
    lexicon: LexiconFile = "",
    arpa: Arpa = "",
    text: Annotated[str, "Kaldi text file to estimate the language model from."] = "",
) -> None:
    model = load_recogniser(gaussians)
    words = lexicon_for(model, lexicon)
    vocabulary = [word for word in words if not is_filler(words[word])]
    if arpa:
        grammar = read_arpa(Path(arpa))
    elif not options.ngram_order:
        grammar = word_loop(vocabulary)
    elif text:
        sentences = spoken_words(read_transcripts(text), words).transcripts.values()
        grammar = estimate_ngrams(sentences, vocabulary, options.ngram_order)
    else:
        raise InputError("--ngram-order needs --text")
    with blame(arpa or lexicon or gaussians):
        save_graph(graph, build_graph(model, words, grammar, log), words)


if __name__ == "__main__":
    run_step(main)
