#!/usr/bin/env python3
"""Make the sentence protocol's lexicon.txt and trigram.arpa, from books, the training transcripts and CMUdict.

Example: local/prepare_language.py downloads/{LibriSpeech,books,cmudict} data/librispeech/language
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated
from xml.etree import ElementTree

from hushmm.base import InputError
from hushmm.cli.command import run_step
from hushmm.graph.kneser_ney import estimate_kneser_ney
from hushmm.io.language import write_arpa
from hushmm.io.streams import fields, read_lines, write_text
from prepare_librispeech import speakers_of, transcripts_of

VOCABULARY_SIZE = 20_000
MIN_COUNTS = (1, 2, 3)
PUBLISHERS_PAGES = ("imprint", "colophon", "uncopyright", "titlepage", "halftitlepage")
SPOKEN_FORMS = {"MR": "MISTER", "MRS": "MISSUS", "DR": "DOCTOR", "ST": "SAINT"}


def sentences_of(page: Path) -> Iterator[list[str]]:
    """In LibriSpeech's spelling: capitals, with apostrophes only inside words."""
    for paragraph in ElementTree.parse(page).iterfind(".//{*}p"):
        text = unicodedata.normalize("NFKD", "".join(paragraph.itertext())).upper().replace("\u2019", "'")
        text = re.sub(rf"\b({'|'.join(SPOKEN_FORMS)})\.", lambda match: SPOKEN_FORMS[match[1]], text)
        for sentence in re.split(r"[.!?]", re.sub("[\u0300-\u036f]", "", text)):
            if words := re.findall(r"[A-Z]+(?:'[A-Z]+)*", sentence):
                yield words


def book_sentences(books: Path) -> Iterator[list[str]]:
    pages = [page for page in sorted(books.glob("*/*.xhtml")) if page.stem not in PUBLISHERS_PAGES]
    if not pages:
        raise InputError(f"{books} holds no books")
    return (sentence for page in pages for sentence in sentences_of(page))


def read_cmudict(path: Path) -> dict[str, list[str]]:
    """Each word's pronunciations, without stress marks."""
    lexicon: dict[str, dict[str, None]] = {}
    for _, line in read_lines(path):
        word, phones = fields(line.partition(" #")[0], 1)
        lexicon.setdefault(re.sub(r"\(\d+\)$", "", word).upper(), {})[re.sub(r"\d", "", phones)] = None
    return {word: list(ways) for word, ways in lexicon.items()}


def main(
    librispeech: Annotated[Path, "folder that holds train-clean-5"],
    books: Annotated[Path, "folder of books, each a folder of XHTML pages"],
    cmudict: Annotated[Path, "folder that holds cmudict.dict"],
    out: Annotated[Path, "folder to write"],
) -> None:
    speakers = speakers_of(librispeech, "train")
    spoken = [text.split() for speaker in speakers for text in transcripts_of(speaker).values()]
    sentences = [*spoken, *book_sentences(books)]
    lexicon = read_cmudict(cmudict / "cmudict.dict")
    counts = Counter(word for words in sentences for word in words)
    vocabulary = sorted(counts.keys() & lexicon.keys(), key=lambda word: (-counts[word], word))[:VOCABULARY_SIZE]
    write_text(out / "lexicon.txt", "".join(f"{word} {way}\n" for word in sorted(vocabulary) for way in lexicon[word]))
    write_arpa(out / "trigram.arpa", estimate_kneser_ney(sentences, vocabulary, MIN_COUNTS))


if __name__ == "__main__":
    run_step(main)
