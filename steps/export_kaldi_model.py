#!/usr/bin/env python3
"""Write a recogniser as Kaldi's final.mdl, with its tree and phones.txt. Each pronunciation is one phone.

For a compensated model, run compensate_kaldi_model.py on the result.
Example: steps/export_kaldi_model.py exp/demo/vts exp/kaldi_clean
"""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

from hushmm.base import flag
from hushmm.cli.command import run_step
from hushmm.io.conf import spell
from hushmm.io.kaldi_model import KaldiModel, write_kaldi_model
from hushmm.io.models import load_model
from hushmm.io.streams import write_text
from hushmm.recognition.blind import BlindRecogniser
from hushmm.recognition.kaldi_export import context_tree, transition_model


def main(
    system: Annotated[Path, "folder of pmc, vts, robust or clean_model"], out: Annotated[Path, "folder to write"]
) -> None:
    model = load_model(system, BlindRecogniser)
    transitions, names = transition_model(model.recogniser.topology)
    phones = ["<eps> 0\n", *(f"{name}_{number} {number}\n" for number, name in enumerate(names, 1))]
    settings = [
        f"{flag(field.name)}={spell(getattr(model.features, field.name))}\n" for field in fields(model.features)
    ]
    write_text(out / "phones.txt", "".join(phones))
    write_text(out / "tree", context_tree(model.recogniser.topology))
    write_text(out / "mfcc.conf", "".join(["--use-energy=false\n", *settings]))
    write_text(out / "delta_opts", f"--delta-order={model.recogniser.delta_order}\n")
    write_text(out / "cmvn_opts", "--norm-means=false\n")
    write_kaldi_model(str(out / "final.mdl"), KaldiModel(transitions.encode(), model.recogniser.mixtures))


if __name__ == "__main__":
    run_step(main)
