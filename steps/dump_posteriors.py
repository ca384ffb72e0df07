#!/usr/bin/env python3
"""Write the Gaussian posteriors of a composed model (eq. 20-29) as a Kaldi Posterior archive.

Gaussians are numbered state * slots + slot, and states speech state * noise states + noise state.
A folder gets post.scp, state_post.scp and silence.scp.
Example: steps/dump_posteriors.py --silence=ark:silence.ark exp/noisy ark:cepstra.ark ark:post.ark
"""

from typing import Annotated

from hushmm.base import blame
from hushmm.cli.command import (
    ModelIn,
    Rspecifier,
    TableOut,
    Utt2Spk,
    by_product,
    progress,
    run_step,
    speakers_of,
    table_in,
)
from hushmm.enhancement.models import ComposedHmms
from hushmm.enhancement.posteriors import PosteriorOptions, gaussian_posteriors
from hushmm.io.models import load_model
from hushmm.io.objects import POSTERIOR, VECTOR, Posterior
from hushmm.io.tables import read_features, write_table
from hushmm.recognition.speakers import part_for


def main(
    options: PosteriorOptions,
    noisy_model: ModelIn,
    cepstra: Rspecifier,
    posteriors: TableOut,
    *,
    utt2spk: Utt2Spk = "",
    states: Annotated[str, "wspecifier for the state posteriors"] = "",
    silence: Annotated[str, "wspecifier for each frame's silence posterior, as a vector"] = "",
) -> None:
    models = load_model(noisy_model, ComposedHmms)
    speakers = speakers_of(utt2spk)
    with (
        write_table(table_in(posteriors, "post"), POSTERIOR) as write_gaussians,
        write_table(states or by_product(posteriors, "state_post"), POSTERIOR) as write_states,
        write_table(silence or by_product(posteriors, "silence"), VECTOR) as write_silence,
    ):
        for key, frames in progress(read_features(cepstra, models.features.framing().num_bins)):
            with blame(f"{cepstra}: {key}"):
                model = part_for(models.speakers, key, speakers)
                dense = gaussian_posteriors(model, frames, options)
            write_gaussians(key, Posterior.from_dense(dense))
            write_states(key, Posterior.from_dense(dense.reshape(-1, *model.noisy.mixtures.weights.shape).sum(2)))
            write_silence(key, dense[:, : model.num_silent].sum(axis=1))


if __name__ == "__main__":
    run_step(main)
