#!/usr/bin/env python3
"""Take from a lexicon what training on a text needs, and what scoring needs. So a new word retrains nothing.

lexiconp.txt has the text's words, fillers.txt the words that are not scored, and cased.txt those that differ from
another in letter case alone.
Example: steps/prepare_lang.py --lexicon=cmudict.dict data/train/text data/lang
"""

from pathlib import Path
from typing import Annotated

from hushmm.cli.command import LexiconFile, Text, run_step
from hushmm.graph.lexicon import UNKNOWN, Speller, is_filler
from hushmm.io.language import read_lexicon, read_spoken, write_lexicon
from hushmm.io.streams import write_text


def main(text: Text, lang: Annotated[Path, "folder to write"], *, lexicon: LexiconFile = "") -> None:
    spoken = read_spoken(text, lexicon)
    words = read_lexicon(Path(lexicon)) if lexicon else spoken.lexicon
    fillers = [word for word in words if is_filler(words[word])] + [UNKNOWN, "!SIL", "<SIL>"]
    cased = [word for spellings in Speller(words).spellings.values() if len(spellings) > 1 for word in spellings]
    write_lexicon(lang / "lexiconp.txt", spoken.lexicon)
    for name, listed in (("fillers", fillers), ("cased", cased)):
        write_text(lang / f"{name}.txt", "".join(f"{word}\n" for word in sorted(set(listed))))


if __name__ == "__main__":
    run_step(main)
