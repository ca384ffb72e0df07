#!/usr/bin/env python3
"""Write a system's Gaussians and graph as all that Kaldi needs to decode. docs/kaldi.md has the commands.

For a compensated model, run compensate_kaldi_model.py on the result.
Example: steps/export_kaldi_model.py exp/demo/vts exp/kaldi_clean
"""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

from hushmm.base import InputError, flag
from hushmm.cli.command import run_step
from hushmm.features.mfcc import MfccOptions
from hushmm.features.splicing import SPLICE
from hushmm.graph.building import with_transitions
from hushmm.io.conf import conf_text, spelled
from hushmm.io.kaldi_model import KaldiModel, write_kaldi_model
from hushmm.io.lattices import WORDS_FILE, symbol_table
from hushmm.io.objects import MATRIX
from hushmm.io.recognisers import load_systems
from hushmm.io.streams import open_output, write_text
from hushmm.recognition.kaldi_export import context_tree, hclg, transition_model
from hushmm.recognition.speakers import for_speaker

CMVN = {"sentence": "--norm-vars=false", "speaker": "--norm-vars=true"}


def main(
    system: Annotated[Path, "folder of a system on Kaldi's MFCCs"], out: Annotated[Path, "folder to write"]
) -> None:
    model, graph = for_speaker(load_systems(system), None)
    if model.features.front_end != "kaldi":
        raise InputError(f"{system}: Kaldi cannot make this model's features; export one with --front-end=kaldi")
    search = model.settings.decoding
    settings = spelled(model.features)
    mfcc = ["--use-energy", *(flag(field.name) for field in fields(MfccOptions))]
    texts = {
        "phones.txt": symbol_table(
            [f"{phone or '<sil>'}_{n}" for n, phone in enumerate(model.tree.phone_of_pdfs(), 1)]
        ),
        WORDS_FILE: symbol_table(graph.words),
        "tree": context_tree(model.tree.num_pdfs),
        "mfcc.conf": conf_text({name: settings[name] for name in mfcc}),
        "cmvn_opts": CMVN.get(model.features.normalisation, "--norm-means=false") + "\n",
        "decode.conf": conf_text({name: spelled(search)[name] for name in ("--acoustic-scale", "--beam")}),
    }
    contents = {
        "HCLG.fst": hclg(with_transitions(graph.graph, model.hmms.stay, search.transition_scale, search.word_penalty))
    }
    if model.projection is None:
        texts["delta_opts"] = f"--delta-order={model.delta_order}\n"
    else:
        texts["splice_opts"] = f"--left-context={SPLICE} --right-context={SPLICE}\n"
        contents["final.mat"] = MATRIX.write(model.projection.astype("f"), True)
    for name, text in texts.items():
        write_text(out / name, text)
    for name, content in contents.items():
        with open_output(out / name) as stream:
            stream.write(content)
    write_kaldi_model(
        str(out / "final.mdl"), KaldiModel(transition_model(model.hmms.stay).encode(), model.hmms.mixtures)
    )


if __name__ == "__main__":
    run_step(main)
