#!/usr/bin/env python3
"""Write a recogniser as Kaldi's final.mdl, with its tree and phones.txt. Each pronunciation is one phone.

For a compensated model, run compensate_kaldi_model.py on the result.
Example: steps/export_kaldi_model.py exp/demo/vts exp/kaldi_clean
"""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

from hushmm.acoustic.tree import pdf_chains
from hushmm.base import InputError, flag
from hushmm.cli.command import run_step
from hushmm.features.mfcc import MfccOptions
from hushmm.io.conf import spell
from hushmm.io.kaldi_model import KaldiModel, write_kaldi_model
from hushmm.io.recognisers import load_recogniser, recognised_lexicon
from hushmm.io.streams import write_text
from hushmm.recognition.kaldi_export import context_tree, transition_model


def main(
    system: Annotated[Path, "folder of a system such as pmc, vts or robust"], out: Annotated[Path, "folder to write"]
) -> None:
    model = load_recogniser(system)
    if model.features.front_end != "kaldi" or model.features.normalisation not in ("none", "level"):
        raise InputError(f"{system}: Kaldi cannot make this model's features; export pmc, vts or robust")
    chains = pdf_chains(recognised_lexicon(system), model.tree)
    transitions, names = transition_model(chains, model.hmms.stay)
    phones = ["<eps> 0\n", *(f"{name}_{number} {number}\n" for number, name in enumerate(names, 1))]
    settings = [f"{flag(field.name)}={spell(getattr(model.features, field.name))}\n" for field in fields(MfccOptions)]
    write_text(out / "phones.txt", "".join(phones))
    write_text(out / "tree", context_tree(chains))
    write_text(out / "mfcc.conf", "".join([f"--use-energy={spell(model.features.use_energy)}\n", *settings]))
    write_text(out / "delta_opts", f"--delta-order={model.delta_order}\n")
    write_text(out / "cmvn_opts", "--norm-means=false\n")
    write_kaldi_model(str(out / "final.mdl"), KaldiModel(transitions.encode(), model.hmms.mixtures))


if __name__ == "__main__":
    run_step(main)
