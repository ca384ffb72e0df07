#!/usr/bin/env python3
"""Recognise audio, or static features, with any recogniser. Options replace the ones that the model has stored.

A folder gets hyp.txt, and words.ctm from audio or ali.scp from features.
Example: steps/decode.py --word-penalty=5 exp/demo/robust data/demo/test_car_0 exp/decode
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from hushmm.base import InputError, blame
from hushmm.cli.command import (
    Ctm,
    Lattices,
    ModelIn,
    Overrides,
    TableOut,
    Utt2Spk,
    Utterances,
    by_product,
    run_step,
    speakers_of,
)
from hushmm.cli.recognize import transcribe
from hushmm.io.loading import make_transcriber
from hushmm.io.models import load_model
from hushmm.io.objects import INT_VECTOR, VECTOR, WORDS
from hushmm.io.recognisers import load_recogniser, load_systems, overridden
from hushmm.io.streams import is_specifier
from hushmm.io.tables import Spool, read_features, read_table, write_entries
from hushmm.recognition.recogniser import NoiseMappings
from hushmm.recognition.sentences import Sentence
from hushmm.recognition.settings import SETTINGS_GROUPS


def main(
    settings: Annotated[Overrides, SETTINGS_GROUPS],
    model: ModelIn,
    source: Utterances,
    out: TableOut,
    *,
    graph: Annotated[str, "Folder from make_graph.py; by default graph/ in the model's."] = "",
    adapted: Annotated[str, "Folder from adapt_model.py, whose means replace the model's."] = "",
    mappings: Annotated[str, "Folder of mapping networks, in place of the model's."] = "",
    from_features: Annotated[bool, "The source is an rspecifier of static features."] = False,
    silence: Annotated[str, "rspecifier of those features' silence posteriors, for the first paper's rule."] = "",
    utt2spk: Utt2Spk = "",
    ctm: Ctm = "",
    lattices: Lattices = "",
) -> None:
    parts: dict[str, Any] = {}
    if adapted:
        parts["adapted"] = load_recogniser(Path(adapted)).adapted
    if mappings:
        parts["mappings"] = load_model(Path(mappings), NoiseMappings)
    systems = {
        speaker: (replace(overridden(stored, settings), **parts), its_graph)
        for speaker, (stored, its_graph) in load_systems(model, graph).items()
    }
    transcriber = make_transcriber(model, systems)
    words = out if is_specifier(out) else f"ark,t:{out}/hyp.txt"
    if not from_features:
        if silence:
            raise InputError("--silence needs --from-features")
        ctm = ctm or ("" if is_specifier(out) else f"{out}/words.ctm")
        return transcribe(transcriber, source, words, ctm, utt2spk=utt2spk, lattices=lattices)
    if lattices:
        raise InputError("--lattices needs audio, not features")
    statics = Spool(read_features(source, transcriber.model.features.num_statics))
    silences = dict(read_table(silence, VECTOR)) if silence else {}
    if silence and (missing := statics.keys() - silences.keys()):
        raise InputError(f"{silence} has no entry for '{min(missing)}'")
    with blame(source):
        found = transcriber.hypotheses(
            statics, lambda key: Sentence(statics[key], silence=silences.get(key)), speakers_of(utt2spk)
        )
    write_entries(words, WORDS, {key: best.words for key, best in found.items()})
    write_entries(by_product(out, "ali"), INT_VECTOR, {key: best.pdfs for key, best in found.items()})


if __name__ == "__main__":
    run_step(main)
