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
from hushmm.cli.command import Ctm, Overrides, Overwrite, speakers_of
from hushmm.io.loading import load_transcriber
from hushmm.io.media.reader import mixed_down
from hushmm.io.objects import WORDS
from hushmm.io.ownership import check_outputs, sign
from hushmm.io.streams import fields, open_output, read_mapping
from hushmm.io.tables import write_table
from hushmm.io.utterances import Utterance, inputs_of, list_utterances, skips_bad_entries, with_channel
from hushmm.recognition.transcriber import Recording, Transcriber, Word
from hushmm.search.decoder import DecodeOptions
from hushmm.signal.resampling import check_rate

WRITER = "hushmm recognize"
CtmRow = tuple[str, str, float, float, str]  # file, channel, start, duration, word


def _listen(transcriber: Transcriber, utterance: Utterance, channel: int) -> Recording:
    with utterance.open() as sound:
        with blame(utterance.place):
            check_rate(sound.rate)
        if channel >= 0 and not (utterance.segment and utterance.segment.channel is not None):
            sound = with_channel(sound, channel, utterance.place)
        return transcriber.listen(mixed_down(with_progress(sound, utterance.key)), sound.rate)


def _recordings(
    transcriber: Transcriber, audio: str, channel: int, account: Account
) -> Iterator[tuple[Utterance, Recording]]:
    try:
        for utterance in list_utterances(audio, account.add_listing):
            try:
                recording = _listen(transcriber, utterance, channel)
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
) -> Iterator[tuple[Utterance, list[Word]]]:
    """A recogniser that pools each speaker's recordings answers when it has heard them all."""
    expected = Counter(utt2spk.values())
    waiting: dict[str, list[tuple[Utterance, Recording]]] = {}

    def answer(name: str) -> Iterator[tuple[Utterance, list[Word]]]:
        utterances, heard = zip(*sorted(waiting.pop(name), key=lambda pair: pair[0].key), strict=True)
        with blame(utterances[0].place):
            return zip(utterances, transcriber.words(heard, name or None), strict=True)

    for utterance, recording in recordings:
        name = transcriber.model.speaker_for(utterance.key, speaker or utt2spk.get(utterance.key, ""))
        waiting.setdefault(name, []).append((utterance, recording))
        if not (name and transcriber.pools_speakers) or (not speaker and len(waiting[name]) >= expected[name]):
            yield from answer(name)
    for name in list(waiting):
        yield from answer(name)


def _ctm_rows(utterance: Utterance, words: list[Word], sides: Mapping[str, str]) -> list[CtmRow]:
    """As sclite wants them: by recording, or by what reco2file_and_channel calls it, and timed from its start."""
    recording, offset, _, channel = utterance.segment or (utterance.key, 0, 0, None)
    file, side = (*fields(sides.get(recording, recording)), str((channel or 0) + 1))[:2]
    return [(file, side, offset + word.start, word.duration, word.text) for word in words]


def transcribe(
    transcriber: Transcriber,
    audio: str,
    wspecifier: str,
    ctm: str,
    channel: int = -1,
    speaker: str = "",
    utt2spk: str = "",
) -> None:
    """An utterance that fails is named at the end, once the others are written."""
    account = Account()
    sides_file = Path(audio, "reco2file_and_channel")
    speakers_file = Path(audio, "utt2spk")
    sides = read_mapping(sides_file) if ctm and os.path.isfile(sides_file) else {}
    speakers = speakers_of(utt2spk or (str(speakers_file) if os.path.isfile(speakers_file) else ""))
    rows: list[CtmRow] = []
    held: dict[str, list[str]] = {}  # these come by recording or by speaker, and must leave by key
    with write_table(wspecifier, WORDS) as write, ExitStack() as stack:
        timings = stack.enter_context(open_output(ctm)) if ctm else None
        recordings = _recordings(transcriber, audio, channel, account)
        for utterance, words in _transcripts(transcriber, recordings, speakers, speaker):
            if utterance.segment or (speakers and transcriber.pools_speakers):
                held[utterance.key] = [word.text for word in words]
            else:
                write(utterance.key, [word.text for word in words])
            rows += _ctm_rows(utterance, words, sides) if ctm else []
        if account.failures and not account.done:
            account.close()  # with nothing to write, earlier outputs stay
        for key in sorted(held):
            write(key, held[key])
        if timings:
            timings.writelines("{} {} {:.2f} {:.2f} {}\n".format(*row).encode() for row in sorted(rows))
    if ctm not in ("", "-"):
        sign(Path(ctm), WRITER)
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
    channel: Annotated[int, "Channel to recognise, from 0; -1 mixes them down."] = -1,
    overwrite: Overwrite = False,
) -> None:
    if not model:
        raise InputError("--model is needed, for example exp/fsdd/robust")
    transcriber = load_transcriber(model, lexicon, arpa, overrides)
    if ctm:
        check_outputs([ctm], [*inputs_of(audio, Path(model)), Path(lexicon), Path(arpa)], WRITER, overwrite)
    transcribe(transcriber, audio, "" if ctm == "-" else "ark,t:-", ctm, channel, speaker)
