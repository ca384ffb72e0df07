"""Recognise speech in a file, a folder of audio or a data directory, and print Kaldi text lines.

`-` is standard input.
Example: hushmm recognize --model exp/fsdd/robust --ctm words.ctm call.wav
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from hushmm.base import InputError, blame, log
from hushmm.cli.accounts import Account, with_progress
from hushmm.cli.command import Ctm, Lattices, Overrides, Overwrite, speakers_of
from hushmm.io.lattices import LATTICE_FILE, WORDS_FILE, lattice_entry, symbol_table
from hushmm.io.loading import load_transcriber
from hushmm.io.media.reader import mixed_down
from hushmm.io.objects import WORDS
from hushmm.io.ownership import check_outputs, sign
from hushmm.io.streams import fields, open_output, read_mapping, write_text
from hushmm.io.tables import write_table
from hushmm.io.utterances import Utterance, inputs_of, list_utterances, skips_bad_entries, with_channel
from hushmm.recognition.transcriber import Recording, Transcriber
from hushmm.recognition.transcript import Transcript, Word, check_nbest
from hushmm.search.decoder import DecodeOptions
from hushmm.signal.resampling import check_rate

WRITER = "hushmm recognize"
CtmRow = tuple[str, str, float, float, str, float]  # file, channel, start, duration, word, confidence


def _listen(transcriber: Transcriber, utterance: Utterance, channel: int, keep_lattice: bool) -> Recording:
    with utterance.open() as sound:
        with blame(utterance.place):
            check_rate(sound.rate)
        if channel >= 0 and not (utterance.segment and utterance.segment.channel is not None):
            sound = with_channel(sound, channel, utterance.place)
        return transcriber.listen(mixed_down(with_progress(sound, utterance.key)), sound.rate, keep_lattice)


def _recordings(
    transcriber: Transcriber, audio: str, channel: int, keep_lattice: bool, account: Account
) -> Iterator[tuple[Utterance, Recording]]:
    try:
        for utterance in list_utterances(audio, account.add_listing):
            try:
                recording = _listen(transcriber, utterance, channel, keep_lattice)
            except InputError as error:
                if skips_bad_entries(audio):
                    log(f"WARNING: skipping {error}")
                else:
                    account.add(str(error))
            else:
                account.add()
                yield utterance, recording
    except InputError as error:  # an archive cannot be read past its damage
        if not account.done:
            raise
        account.add(str(error))


def _transcripts(
    transcriber: Transcriber,
    recordings: Iterable[tuple[Utterance, Recording]],
    utt2spk: Mapping[str, str],
    speaker: str,
) -> Iterator[tuple[Utterance, Transcript]]:
    """A recogniser that pools each speaker's recordings answers when it has heard them all."""
    expected = Counter(utt2spk.values())
    waiting: dict[str, list[tuple[Utterance, Recording]]] = {}

    def answer(name: str) -> Iterator[tuple[Utterance, Transcript]]:
        utterances, heard = zip(*sorted(waiting.pop(name), key=lambda pair: pair[0].key), strict=True)
        with blame(utterances[0].place):
            return zip(utterances, transcriber.transcripts(heard, name or None), strict=True)

    for utterance, recording in recordings:
        name = transcriber.model.speaker_for(utterance.key, speaker or utt2spk.get(utterance.key, ""))
        waiting.setdefault(name, []).append((utterance, recording))
        if not (name and transcriber.pools_speakers) or (not speaker and len(waiting[name]) >= expected[name]):
            yield from answer(name)
    for name in list(waiting):
        yield from answer(name)


def _ctm_rows(utterance: Utterance, words: list[Word], sides: Mapping[str, str], rank: str) -> list[CtmRow]:
    """As sclite wants them: by recording, or by what reco2file_and_channel calls it, and timed from its start."""
    recording, offset, _, channel = utterance.segment or (utterance.key, 0, 0, None)
    file, side = (*fields(sides.get(recording, recording)), str((channel or 0) + 1))[:2]
    return [(file + rank, side, offset + word.start, word.duration, word.text, word.confidence) for word in words]


def _outputs(ctm: str, lattices: str) -> list[Path]:
    timings = [] if ctm in ("", "-") else [Path(ctm)]
    return timings + [Path(lattices, name) for name in (LATTICE_FILE, WORDS_FILE) if lattices]


def _ranked(transcript: Transcript, nbest: int) -> dict[str, list[Word]]:
    """Sentences by what their key ends in. As in Kaldi, that is -1, -2 and so on in an n-best list."""
    if not nbest:
        return {"": transcript.words}
    return {f"-{rank}": each.words for rank, each in enumerate(transcript.alternatives(nbest), 1)}


def transcribe(
    transcriber: Transcriber,
    audio: str,
    wspecifier: str,
    ctm: str,
    channel: int = -1,
    speaker: str = "",
    utt2spk: str = "",
    nbest: int = 0,
    lattices: str = "",
) -> None:
    """An utterance that fails is named at the end, once the others are written."""
    account = Account()
    sides_file = Path(audio, "reco2file_and_channel")
    speakers_file = Path(audio, "utt2spk")
    sides = read_mapping(sides_file) if ctm and os.path.isfile(sides_file) else {}
    speakers = speakers_of(utt2spk or (str(speakers_file) if os.path.isfile(speakers_file) else ""))
    rows: list[CtmRow] = []
    held: dict[str, dict[str, list[str]]] = {}  # these come by recording or by speaker, and must leave by key
    with write_table(wspecifier, WORDS) as write, ExitStack() as stack:
        timings = stack.enter_context(open_output(ctm)) if ctm else None
        archive = stack.enter_context(open_output(Path(lattices, LATTICE_FILE))) if lattices else None

        def release(key: str) -> None:
            for rank, words in held.pop(key).items():
                write(key + rank, words)

        recordings = _recordings(transcriber, audio, channel, bool(nbest or lattices), account)
        for utterance, transcript in _transcripts(transcriber, recordings, speakers, speaker):
            ranked = _ranked(transcript, nbest)
            held[utterance.key] = {rank: [word.text for word in words] for rank, words in ranked.items()}
            if not (utterance.segment or (speakers and transcriber.pools_speakers)):
                release(utterance.key)
            for rank, words in ranked.items() if ctm else ():
                rows += _ctm_rows(utterance, words, sides, rank)
            if archive:
                scale = transcriber.model.settings.decoding.acoustic_scale
                archive.write(lattice_entry(utterance.key, transcript.lattice(), scale))
        if account.failures and not account.done:
            account.close()  # with nothing to write, earlier outputs stay
        for key in sorted(held):
            release(key)
        if timings:
            timings.writelines("{} {} {:.2f} {:.2f} {} {:.2f}\n".format(*row).encode() for row in sorted(rows))
    if lattices:
        write_text(Path(lattices, WORDS_FILE), symbol_table(transcriber.vocabulary))
    for path in _outputs(ctm, lattices):
        sign(path, WRITER)
    account.close()


def main(
    overrides: Annotated[Overrides, (DecodeOptions,)],
    audio: Annotated[str, "audio or video file, folder, data directory or wav rspecifier"],
    *,
    model: Annotated[str, "Model folder: any system of a recipe."] = "",
    lexicon: Annotated[str, "Pronunciation lexicon, in place of the model's."] = "",
    arpa: Annotated[str, "ARPA language model, in place of the model's."] = "",
    speaker: Annotated[str, "Who speaks in all the audio; by default a data directory's utt2spk says."] = "",
    ctm: Ctm = "",
    nbest: Annotated[int, "Give up to so many sentences for each utterance, as key-1, key-2 and so on."] = 0,
    lattices: Lattices = "",
    channel: Annotated[int, "Channel to recognise, from 0; -1 mixes them down."] = -1,
    overwrite: Overwrite = False,
) -> None:
    if not model:
        raise InputError("--model is needed, for example exp/fsdd/robust")
    check_nbest(nbest or 1)
    transcriber = load_transcriber(model, lexicon, arpa, overrides)
    if outputs := _outputs(ctm, lattices):
        check_outputs(outputs, [*inputs_of(audio, Path(model)), Path(lexicon), Path(arpa)], WRITER, overwrite)
    transcribe(transcriber, audio, "" if ctm == "-" else "ark,t:-", ctm, channel, speaker, "", nbest, lattices)
