"""Recognise speech in a file, a folder of audio or a data directory, and print Kaldi text lines.

`-` is standard input.
Example: hushmm recognize --model exp/fsdd/robust --ctm words.ctm call.wav
"""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from hushmm.base import InputError, blame, log
from hushmm.cli.accounts import Account, with_progress
from hushmm.cli.command import Ctm, Overwrite
from hushmm.io.loading import load_transcriber
from hushmm.io.media.reader import mixed_down
from hushmm.io.objects import WORDS
from hushmm.io.ownership import check_outputs, sign
from hushmm.io.streams import fields, open_output
from hushmm.io.tables import read_mapping, write_table
from hushmm.io.utterances import Utterance, inputs_of, list_utterances, skips_bad_entries, with_channel
from hushmm.recognition.blind import Transcriber, Word
from hushmm.signal.resampling import check_rate

WRITER = "hushmm recognize"
CtmRow = tuple[str, str, float, float, str]  # file, channel, start, duration, word


def _words(transcriber: Transcriber, utterance: Utterance, channel: int) -> list[Word]:
    with utterance.open() as sound:
        with blame(utterance.place):
            check_rate(sound.rate)
        if channel >= 0 and not (utterance.segment and utterance.segment.channel is not None):
            sound = with_channel(sound, channel, utterance.place)
        return transcriber(mixed_down(with_progress(sound, utterance.key)), sound.rate)


def _ctm_rows(utterance: Utterance, words: list[Word], sides: Mapping[str, str]) -> list[CtmRow]:
    """As sclite wants them: by recording, or by what reco2file_and_channel calls it, and timed from its start."""
    recording, offset, _, channel = utterance.segment or (utterance.key, 0, 0, None)
    file, side = (*fields(sides.get(recording, recording)), str((channel or 0) + 1))[:2]
    return [(file, side, offset + word.start, word.duration, word.text) for word in words]


def transcribe(model: Path, audio: str, wspecifier: str, ctm: str, channel: int = -1, overwrite: bool = False) -> None:
    """An utterance that fails is named at the end, once the others are written."""
    transcriber, account = load_transcriber(model), Account()
    if ctm:
        check_outputs([ctm], inputs_of(audio, model), WRITER, overwrite)
    sides_file = Path(audio, "reco2file_and_channel")
    sides = read_mapping(sides_file) if ctm and sides_file.is_file() else {}
    rows: list[CtmRow] = []
    of_segments: dict[str, list[str]] = {}  # these come by recording, and must leave by key
    with write_table(wspecifier, WORDS) as write, ExitStack() as stack:
        timings = stack.enter_context(open_output(ctm)) if ctm else None
        try:
            for utterance in list_utterances(audio, account.add_listing):
                try:
                    words = _words(transcriber, utterance, channel)
                except InputError as error:
                    if skips_bad_entries(audio):
                        log(f"WARNING: skipping {error}")
                    else:
                        account.add(str(error))
                    continue
                if utterance.segment:
                    of_segments[utterance.key] = [word.text for word in words]
                else:
                    write(utterance.key, [word.text for word in words])
                rows += _ctm_rows(utterance, words, sides) if ctm else []
                account.add()
        except InputError as error:  # an archive cannot be read past its damage
            if not account.done:
                raise
            account.add(str(error))
        if account.failures and not account.done:
            account.close()  # with nothing to write, earlier outputs stay
        for key in sorted(of_segments):
            write(key, of_segments[key])
        if timings:
            timings.writelines("{} {} {:.2f} {:.2f} {}\n".format(*row).encode() for row in sorted(rows))
    if ctm not in ("", "-"):
        sign(Path(ctm), WRITER)
    account.close()


def main(
    audio: Annotated[str, "audio or video file, folder, data directory or wav rspecifier"],
    *,
    model: Annotated[str, "Model folder: a recipe's pmc, vts or robust."] = "",
    ctm: Ctm = "",
    channel: Annotated[int, "Channel to recognise, from 0; -1 mixes them down."] = -1,
    overwrite: Overwrite = False,
) -> None:
    if not model:
        raise InputError("--model is needed, for example exp/fsdd/robust")
    transcribe(Path(model), audio, "" if ctm == "-" else "ark,t:-", ctm, channel, overwrite)
