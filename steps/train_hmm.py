#!/usr/bin/env python3
"""Train a fully connected HMM of speech or of noise on full cepstra, by Baum-Welch.

With --utt2spk, each speaker gets a model. For noise, set --silence-state=false.
Example: steps/train_hmm.py --sample-frequency=8000 --config conf/speech_hmm.conf ark:cepstra.ark exp/speech
"""

from hushmm.base import blame, log
from hushmm.cli.command import JobCount, ModelOut, Rspecifier, Utt2Spk, run_step, speakers_of
from hushmm.enhancement.models import CepstralHmms
from hushmm.hmm.ergodic import HmmOptions, train_hmm
from hushmm.io.models import save_model
from hushmm.io.spreading import spread
from hushmm.io.tables import Spool, read_features
from hushmm.recognition.speakers import by_speaker
from hushmm.signal.stft import FrameOptions


def main(
    frames: FrameOptions,
    options: HmmOptions,
    cepstra: Rspecifier,
    model: ModelOut,
    *,
    utt2spk: Utt2Spk = "",
    jobs: JobCount = 1,
) -> None:
    features = Spool(read_features(cepstra, frames.framing().num_bins))
    hmms = {}
    for speaker, keys in by_speaker(list(features), speakers_of(utt2spk)).items():
        log(f"speaker {speaker}")
        with blame(f"{cepstra}: speaker {speaker}"), spread(jobs, model, features.only(keys)) as passes:
            hmms[speaker] = train_hmm(features.only(keys).values(), options, log, passes)
    save_model(model, CepstralHmms(frames, hmms))


if __name__ == "__main__":
    run_step(main)
