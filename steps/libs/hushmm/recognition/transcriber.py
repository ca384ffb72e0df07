"""From recordings to timed words, with any recogniser."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from hushmm.base import Array, InputError, blame
from hushmm.features.front_end import static_features
from hushmm.graph.building import DecodingGraph
from hushmm.recognition.blind import BlindDecoder
from hushmm.recognition.pieces import pieces
from hushmm.recognition.recogniser import Recogniser
from hushmm.recognition.sentences import Sentence, SentenceDecoder
from hushmm.recognition.speakers import for_speaker
from hushmm.recognition.transcript import Transcript, Word
from hushmm.search.decoder import Decoder, Hypothesis
from hushmm.signal.resampling import resample_blocks

_PIECE_SECONDS = 15
_LONGEST_SENTENCE_SECONDS = 60
Enhance = Callable[[Iterable[Array], int], Iterable[Array]]


class Recording(NamedTuple):
    """What is kept of a recording until all its speaker's have been heard."""

    transcript: Transcript  # known at once, to a blind recogniser
    sentences: list[Sentence]


class Transcriber:
    def __init__(self, systems: Mapping[str, tuple[Recogniser, DecodingGraph]], enhance: Enhance | None = None) -> None:
        """There is one system, EVERYONE's, except in a per-speaker model of format 1."""
        model, graph = next(iter(systems.values()))
        model.check()
        self.model = model
        self.vocabulary = graph.words
        self._systems = systems
        self._enhance = enhance
        self._framing = model.features.framing()
        self._period = self._framing.shift / self._framing.rate
        self._blind = BlindDecoder(model, graph) if model.settings.is_blind(model.features) else None
        self._decoder_of = lru_cache(maxsize=8)(self._make_decoder)
        self._shared_search = cache(lambda: Decoder(graph, model.hmms.stay, model.settings.decoding))

    @property
    def pools_speakers(self) -> bool:
        """Whether a recording's words depend on its speaker's other recordings."""
        pools = self.model.features.normalisation == "speaker" or self.model.settings.speaker.unsupervised_passes > 0
        return pools and not self._blind

    def _make_decoder(self, speaker: str | None) -> SentenceDecoder:
        model, graph = for_speaker(self._systems, speaker)
        stay = model.hmms_of(speaker or "").stay
        search = (
            self._shared_search() if stay is self.model.hmms.stay else Decoder(graph, stay, model.settings.decoding)
        )
        return SentenceDecoder(model, search, speaker)

    def _pieces(self, blocks: Iterable[Array]) -> Iterator[tuple[Array, Array]]:
        return pieces(blocks, self._framing.shift, round(_PIECE_SECONDS / self._period))

    def _sentences(self, blocks: Iterator[Array]) -> Iterator[tuple[int, Array]]:
        """First frames and samples. Only a long recording is cut, at its quietest places and at digital silence."""
        held = [np.zeros(0, np.float32)]
        for block in blocks:
            held.append(block)
            if sum(map(len, held)) > _LONGEST_SENTENCE_SECONDS * self._framing.rate:
                break
        else:
            yield 0, np.concatenate(held)
            return
        for places, runs in self._pieces(chain(held, blocks)):
            for rows in np.split(np.arange(len(places)), np.flatnonzero(np.diff(places) * self._period > 1) + 1):
                yield int(places[rows[0]]), runs[rows].ravel()

    def listen(self, blocks: Iterable[Array], rate: int, keep_lattice: bool = False) -> Recording:
        """Take in blocks of mono float audio, at any rate."""
        blocks = resample_blocks(blocks, rate, self._framing.rate)
        if self._enhance:
            blocks = self._enhance(blocks, self._framing.rate)
        recording = Recording(Transcript(self.vocabulary, self._period, keep_lattice), [])
        if self._blind:
            for places, runs in self._pieces(blocks):
                rows, found = self._blind(runs)
                if found:
                    recording.transcript.add(found, places[rows])
        else:
            for start, samples in self._sentences(iter(blocks)):
                statics = static_features(samples, self._framing.rate, self.model.features)
                recording.sentences.append(Sentence(statics, start))
        return recording

    def transcripts(self, recordings: Sequence[Recording], speaker: str | None = None) -> list[Transcript]:
        """Of each of one speaker's recordings."""
        owned = [(transcript, sentence) for transcript, sentences in recordings for sentence in sentences]
        hypotheses = self._decoder_of(speaker)([sentence for _, sentence in owned]) if owned else []
        for (transcript, sentence), found in zip(owned, hypotheses, strict=True):
            transcript.add(found, sentence.start + np.arange(len(sentence.statics)))
        return [recording.transcript for recording in recordings]

    def hypotheses(
        self, keys: Iterable[str], sentence_of: Callable[[str], Sentence], utt2spk: Mapping[str, str]
    ) -> dict[str, Hypothesis]:
        """From features, in place of recordings."""
        if self._blind:
            raise InputError("a network or compensated MFCCs need the audio itself, not features")
        groups: dict[tuple[str, str], list[str]] = {}
        for key in keys:
            speaker = self.model.speaker_for(key, utt2spk.get(key, ""))
            groups.setdefault((speaker, "" if speaker and self.pools_speakers else key), []).append(key)
        found: dict[str, Hypothesis] = {}
        for (speaker, _), own in groups.items():
            with blame(own[0]):
                found |= zip(own, self._decoder_of(speaker or None)(list(map(sentence_of, own))), strict=True)
        return found

    def __call__(self, blocks: Iterable[Array], rate: int) -> list[Word]:
        return self.transcripts([self.listen(blocks, rate)])[0].words
