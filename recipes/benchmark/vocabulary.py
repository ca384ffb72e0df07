"""A lexicon and an ARPA file of LibriSpeech's full size, 200,000 words, with the librispeech recipe's sat.

The words are CMUdict's and SYNTHETIC compounds of them. The trigram is of the books and of random SYNTHETIC sentences.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hushmm.graph.kneser_ney import estimate_kneser_ney
from hushmm.io.datadir import read_transcripts
from hushmm.io.language import write_arpa
from hushmm.io.streams import write_text
from hushmm.recipe.table import Table
from hushmm.recognition.scoring import count_errors, error_rate
from prepare_language import book_sentences, read_cmudict
from sentence_peers import SENTENCE_DATA, SENTENCE_EXP
from timing import WORK, of_process, run_recipe

WORDS = 200_000
MODEL = SENTENCE_EXP / "sat"
AUDIO = SENTENCE_DATA / "dev"
HERE = WORK / "vocabulary"


def vocabulary(corpora: Path) -> Iterator[Table]:
    run_recipe("librispeech", corpora, "--set=dev", "--systems=sat", "--stop-stage=2")
    rng = np.random.default_rng(0)
    lexicon = read_cmudict(corpora / "cmudict/cmudict.dict")
    short = [word for word, ways in lexicon.items() if len(ways[0].split()) < 6]
    while len(lexicon) < WORDS:
        first, second = (short[index] for index in rng.integers(len(short), size=2))
        lexicon[f"{first}_{second}"] = [f"{lexicon[first][0]} {lexicon[second][0]}"]
    sentences = [*book_sentences(corpora / "books"), *rng.permutation(list(lexicon)).reshape(-1, 10).tolist()]
    grammar = estimate_kneser_ney(sentences, lexicon, (1, 1, 2))
    write_arpa(HERE / "trigram.arpa", grammar)
    write_text(HERE / "lexicon.txt", "".join(f"{word} {way}\n" for word, ways in lexicon.items() for way in ways))

    language = f"--lexicon={HERE}/lexicon.txt", f"--arpa={HERE}/trigram.arpa"
    costs = {"make_graph.py": of_process("steps/make_graph.py", *language, MODEL, HERE / "graph")}
    costs["decode.py, the development set"] = of_process("steps/decode.py", f"--graph={HERE}/graph", MODEL, AUDIO, HERE)
    errors = error_rate(count_errors(*map(read_transcripts, (AUDIO / "text", HERE / "hyp.txt"))))
    rows = [[step, f"{cost.seconds:.0f}", f"{cost.megabytes:.0f}"] for step, cost in costs.items()]
    title = "{} words, {} bigrams and {} trigrams".format(WORDS, *map(len, grammar.grams[1:]))
    yield Table(f"{title}, partly SYNTHETIC; the WER is {errors:.1f}", [["step", "seconds", "peak MB"], *rows])
