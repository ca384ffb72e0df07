"""Pronunciation lexicons, and matching the words of transcripts to them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from hushmm.base import InputError, blame

UNKNOWN = "<UNK>"
_SILENCE_PHONES = {"sil", "sp"}
_NOISE_PHONES = {"spn", "nsn", "lau", "oov", "garbage"}  # as in Kaldi's recipes; Sphinx's are +noise+


class Pronunciation(NamedTuple):
    phones: tuple[str, ...]
    probability: float = 1.0


Lexicon = dict[str, list[Pronunciation]]
Transcripts = Mapping[str, Sequence[str]]


def is_silence(pronunciations: list[Pronunciation]) -> bool:
    return all(phone.lower() in _SILENCE_PHONES for phones, _ in pronunciations for phone in phones)


def is_filler(pronunciations: list[Pronunciation]) -> bool:
    """Silence or noise. Such a word is neither recognised nor scored."""
    phones = {phone.lower() for phones, _ in pronunciations for phone in phones}
    return all(phone[0] == phone[-1] == "+" for phone in phones - _SILENCE_PHONES - _NOISE_PHONES)


def whole_words(words: Iterable[str]) -> Lexicon:
    """Each word as its own unit, in the letter case that it has most often."""
    spellings: dict[str, str] = {}
    for word, _ in Counter(sorted(words)).most_common():
        spellings.setdefault(word.casefold(), word)
    units = {word: "sil" if word.lower() in ("!sil", "<sil>") else word for word in spellings.values()}
    return {word: [Pronunciation((unit,))] for word, unit in units.items()}


class Speller:
    """Gives a word the letter case that it has among the known words. Any other word stays as it is."""

    def __init__(self, known: Iterable[str]) -> None:
        self.spellings: dict[str, list[str]] = {}
        for word in known:
            self.spellings.setdefault(word.casefold(), []).append(word)

    def __call__(self, word: str) -> str:
        spellings = self.spellings.get(word.casefold(), [word])
        if word in spellings:
            return word
        if len(spellings) > 1:
            raise InputError(f"'{word}' could be {' or '.join(spellings)}, which differ only in letter case")
        return spellings[0]


class Spoken(NamedTuple):
    transcripts: dict[str, list[str]]
    lexicon: Lexicon  # of those words alone
    unknown: Counter[str]  # the words that became UNKNOWN


def spoken_words(transcripts: Transcripts, lexicon: Lexicon) -> Spoken:
    """Transcripts in the lexicon's spelling, without silence words, which the graph offers everywhere."""
    spell = Speller(lexicon)
    unknown = spell(UNKNOWN)
    spoken = Spoken({}, {}, Counter())
    for key, words in transcripts.items():
        spoken.transcripts[key] = []
        with blame(key):
            for word in map(spell, words):
                if word not in lexicon:
                    spoken.unknown[word] += 1
                    word = unknown
                spoken.lexicon[word] = lexicon.get(word, [Pronunciation(("SPN",))])
                if not is_silence(spoken.lexicon[word]):
                    spoken.transcripts[key].append(word)
    return spoken


def unknown_words(spoken: Spoken) -> str:
    """A line for the log. It is an error if the lexicon lacks most of what is said."""
    count = spoken.unknown.total()
    total = sum(map(len, spoken.transcripts.values()))
    commonest = " ".join(word for word, _ in spoken.unknown.most_common(5))
    line = f"{count} of {total} words are not in the lexicon (commonest: {commonest})"
    if 2 * count > total:
        raise InputError(f"{line}; is it the right one?")
    return f"{line}, and count as {UNKNOWN}"
