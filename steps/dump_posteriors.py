#!/usr/bin/env python3
"""Write the Gaussian posteriors of a composed model (eq. 20-29) as a Kaldi Posterior archive.

Gaussians are numbered state * slots + slot, and states speech state * noise states + noise state.
Example: steps/dump_posteriors.py --silence=ark:silence.ark exp/noisy ark:cepstra.ark ark:post.ark
"""

from typing import Annotated

from hushmm.base import blame
from hushmm.cli.command import ModelIn, Rspecifier, Utt2Spk, Wspecifier, progress, run_step, speakers_of
from hushmm.enhancement.posteriors import PosteriorOptions, gaussian_posteriors
from hushmm.io.models import load_model
from hushmm.io.objects import POSTERIOR, VECTOR, Posterior
from hushmm.io.tables import read_features, write_table
from hushmm.models import ComposedHmms, for_utterance


def main(
    options: PosteriorOptions,
    noisy_model: ModelIn,
    cepstra: Rspecifier,
    posteriors: Wspecifier,
    *,
    utt2spk: Utt2Spk = "",
    states: Annotated[str, "wspecifier for the state posteriors"] = "",
    silence: Annotated[str, "wspecifier for each frame's silence posterior, as a vector"] = "",
) -> None:
    models, speakers = load_model(noisy_model, ComposedHmms), speakers_of(utt2spk)
    with (
        write_table(posteriors, POSTERIOR) as write_gaussians,
        write_table(states, POSTERIOR) as write_states,
        write_table(silence, VECTOR) as write_silence,
    ):
        for key, frames in progress(read_features(cepstra, models.features.framing().num_bins)):
            with blame(f"{cepstra}: {key}"):
                model = for_utterance(models.speakers, key, speakers)
                dense = gaussian_posteriors(model, frames, options)
            write_gaussians(key, Posterior.from_dense(dense))
            write_states(key, Posterior.from_dense(dense.reshape(-1, *model.noisy.mixtures.weights.shape).sum(2)))
            write_silence(key, dense[:, : model.num_silent].sum(axis=1))


if __name__ == "__main__":
    run_step(main)
