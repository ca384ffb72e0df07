#!/usr/bin/env python3
"""Compute static features with any front end. A recogniser normalises them and adds deltas as it reads them.

The default is Kaldi's MFCCs, as compute-mfcc-feats and add-deltas give them from the same conf file.
Example: steps/make_features.py --config conf/mfcc.conf --sample-frequency=8000 data/demo/train exp/mfcc
"""

from typing import Annotated

from hushmm.base import blame
from hushmm.cli.command import TableOut, Utterances, progress, run_step, table_in
from hushmm.features.front_end import FeatureOptions, features_of_power, static_features
from hushmm.features.mfcc import add_deltas
from hushmm.io.objects import FEATURES
from hushmm.io.tables import read_features, write_table
from hushmm.io.utterances import read_utterances


def main(
    options: FeatureOptions,
    source: Utterances,
    features: TableOut,
    *,
    from_spectra: Annotated[bool, "The source is an rspecifier of power spectra."] = False,
    delta_order: Annotated[int, "Orders of deltas to add, for other programs."] = 0,
) -> None:
    with write_table(table_in(features, "feats"), FEATURES) as write:
        if from_spectra:
            framing = options.framing()
            for key, power in progress(read_features(source, framing.num_bins)):
                write(key, add_deltas(features_of_power(power, framing, options), delta_order))
        else:
            for key, (samples, rate) in progress(read_utterances(source)):
                with blame(f"{source}: {key}"):
                    write(key, add_deltas(static_features(samples, rate, options), delta_order))


if __name__ == "__main__":
    run_step(main)
