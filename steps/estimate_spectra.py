#!/usr/bin/env python3
"""Estimate clean power spectra from noisy cepstra and their posteriors (eq. 30-42).

Example: steps/estimate_spectra.py --estimator=mmse exp/noisy ark:cepstra.ark ark:post.ark ark:spectra.ark
"""

from hushmm.base import blame
from hushmm.cli.command import ModelIn, Rspecifier, TableOut, Utt2Spk, progress, run_step, speakers_of, table_in
from hushmm.enhancement.estimators import EstimatorOptions, make_estimator
from hushmm.enhancement.models import ComposedHmms
from hushmm.features.cepstrum import cepstra_to_power
from hushmm.io.models import load_model
from hushmm.io.objects import FEATURES, POSTERIOR
from hushmm.io.tables import lookup, read_features, write_table
from hushmm.recognition.speakers import part_for


def main(
    options: EstimatorOptions,
    noisy_model: ModelIn,
    cepstra: Rspecifier,
    posteriors: Rspecifier,
    spectra: TableOut,
    *,
    utt2spk: Utt2Spk = "",
) -> None:
    models = load_model(noisy_model, ComposedHmms)
    speakers = speakers_of(utt2spk)
    parts = {name: (model, make_estimator(model, options)) for name, model in models.speakers.items()}
    with write_table(table_in(spectra, "feats"), FEATURES) as write, lookup(posteriors, POSTERIOR) as posterior_of:
        for key, frames in progress(read_features(cepstra, models.features.framing().num_bins)):
            with blame(f"{cepstra}: {key}"):
                model, estimate = part_for(parts, key, speakers)
                dense = posterior_of(key).dense(model.noisy.mixtures.weights.size)
                write(key, estimate(cepstra_to_power(frames), dense))


if __name__ == "__main__":
    run_step(main)
