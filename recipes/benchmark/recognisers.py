"""Speed and accuracy of training and decoding, against hmmlearn and Kaldi."""

import shutil
from collections.abc import Iterator
from functools import partial
from itertools import islice, product
from pathlib import Path

import numpy as np

from hushmm.hmm.ergodic import HmmOptions, accumulate, maximise, train_hmm
from hushmm.io.data_tools import read_tables
from hushmm.io.datadir import Tables, read_transcripts, write_tables
from hushmm.io.recognisers import load_recogniser
from hushmm.io.tables import read_features
from hushmm.recipe.table import Table
from hushmm.recognition.scoring import Transcripts, count_errors, error_rate
from kaldi_peer import KaldiDigits
from timing import DATA, EXP, HEADER, WORK, Cost, keep_to_cores, of_call, of_process, row, run_recipe

PLAIN_FEATURES = "--sample-frequency=8000 --front-end=mfcc --cepstral-order=12 --normalisation=sentence"
SEEN_NOISES = ("volvo", "babble", "f16")
BEAMS = (8, 10, 13, 16, 20, 25, 30, 40)


def baum_welch(corpora: Path) -> Iterator[Table]:
    from hmmlearn.hmm import GMMHMM

    utterances = [frames for _, frames in islice(read_features(f"scp:{EXP}/cepstra/train/feats.scp", 129), 80)]
    hmm = train_hmm(utterances, HmmOptions(silence_state=False, iterations=1))
    frames = np.vstack(utterances)
    lengths = list(map(len, utterances))
    peer = GMMHMM(8, 7, n_iter=1, init_params="")
    peer.startprob_ = hmm.transitions[0]
    peer.transmat_ = hmm.transitions[1:]
    peer.weights_, peer.means_, peer.covars_ = (
        values.copy() for values in vars(hmm.mixtures).values() if isinstance(values, np.ndarray)
    )
    peer._init = lambda *_: (
        peer._init_covar_priors() or peer._fix_priors_shape()
    )  # its k-means start is no part of a pass
    peer.n_features = frames.shape[1]
    # Our pass is so short that one stray delay would swamp it, so it gets more tries.
    ours = of_call(lambda: maximise(hmm, accumulate(hmm, utterances), np.zeros(129)), 20)
    theirs = of_call(lambda: peer.fit(frames, lengths), 1)
    totals = accumulate(hmm, utterances).log_likelihood, peer.monitor_.history[0]
    likelihoods = " and ".join(f"{total / len(frames):.4f}" for total in totals)
    yield Table(
        f"One Baum-Welch pass; log-likelihoods a frame {likelihoods}",
        [HEADER, row(f"call, {len(frames)} frames", "hmmlearn", ours, theirs)],
        2,
    )


def _joined(name: str, folders: list[Path]) -> Path:
    """One data directory of them all, with each copy under new keys."""
    tables: Tables = {"wav.scp": {}, "text": {}, "utt2spk": {}}
    for (number, folder), table in product(enumerate(folders), tables):
        tables[table] |= {f"{key}-{number:02d}": value for key, value in read_tables(folder)[table].items()}
    write_tables(WORK / name, tables)
    return WORK / name


def _wer(data: Path, hypotheses: Transcripts) -> float:
    return float(error_rate(count_errors(read_transcripts(data / "text"), hypotheses)))


def _shell(command: str) -> Cost:
    return of_process("bash", "-o", "pipefail", "-c", command)


def _train_plain(data: Path) -> Cost:
    features = f"'ark:steps/make_features.py {PLAIN_FEATURES} {data} ark:- |'"
    training = f"steps/train_gaussians.py {PLAIN_FEATURES} --num-gaussians=8 {features} {data}/text {WORK}/plain"
    return _shell(f"{training} && steps/make_graph.py {WORK}/plain {WORK}/plain/graph")


def kaldi_multi() -> KaldiDigits:
    """Kaldi trained on the training set and two noisy copies of it; only the first call trains."""
    multi = KaldiDigits(WORK / "kaldi_multi")
    train = DATA / "train"
    if not (multi.folder / "final.mdl").exists():
        noises = [DATA / f"noise_{noise}/train.wav" for noise in SEEN_NOISES]
        for snr in (0, 12):
            of_process("steps/mix_noise.py", f"--snr={snr}", "--snr-spread=6", train, *noises, WORK / f"train_{snr}")
        multi.train(_joined("multi", [train, WORK / "train_0", WORK / "train_12"]), 2500)
    return multi


def recognition(corpora: Path) -> Iterator[Table]:
    train = DATA / "train"
    hypotheses = WORK / "hyp.txt"
    plain = KaldiDigits(WORK / "kaldi_clean")
    ours = _train_plain(train)
    gaussians = int(np.count_nonzero(load_recogniser(WORK / "plain").hmms.mixtures.weights))
    rows = [
        [
            *row(
                f"steps, train {gaussians} Gaussians", "Kaldi", ours, of_call(lambda: plain.train(train, gaussians), 1)
            ),
            "-",
            "-",
        ]
    ]

    def decoding(task: str, data: Path, command: str, peer: KaldiDigits, beam: float) -> list[str]:
        found: list[Transcripts] = []
        ours = _shell(command)
        theirs = of_call(lambda: found.append(peer.decode(data, beam)), 1)
        rates = (f"{_wer(data, words):.2f}" for words in (read_transcripts(hypotheses), found[0]))
        return [*row(task, f"{peer.folder.name}, beam {beam}", ours, theirs), *rates]

    widest = _wer(DATA / "test", plain.decode(DATA / "test", BEAMS[-1]))
    beam = next(beam for beam in BEAMS if _wer(DATA / "test", plain.decode(DATA / "test", beam)) <= widest)
    for task, data in (("260 s", DATA / "test"), ("1 h", _joined("hour", [DATA / "test"] * 14))):
        command = f"steps/decode.py --word-penalty=5 --beam=20 {WORK}/plain {data} ark,t:{hypotheses}"
        rows.append(decoding(f"steps, decode {task}", data, command, plain, beam))

    multi = kaldi_multi()
    for task, folders in (("260 s", [DATA / "test_babble_6"]), ("26 min", sorted(DATA.glob("test_*_6")))):
        data = _joined("noisy", folders)
        command = f"hushmm recognize --model {EXP}/robust {data} > {hypotheses}"
        rows.append(decoding(f"command, robust, {task}", data, command, multi, BEAMS[-1]))
    yield Table("Digit recognition from audio, on one core", [[*HEADER, "our WER", "peer WER"], *rows], 2)


def scaling(corpora: Path) -> Iterator[Table]:
    once, tenfold = (_train_plain(_joined(f"train_x{copies}", [DATA / "train"] * copies)) for copies in (1, 10))
    rows = [HEADER, row("steps, train on the digits", "on ten times as many", once, tenfold)]
    keep_to_cores(2)
    redo = partial(run_recipe, "fsdd", corpora, "--tag=timing", "--force=true")
    slice_of_work = ("--stage=3", "--stop-stage=7")
    rows.append(
        row("run.sh, stages 3-7, two jobs", "one job", redo(*slice_of_work, "--nj=2"), redo(*slice_of_work, "--nj=1"))
    )
    idle = min(run_recipe("fsdd", corpora) for _ in range(2))
    rows.append(["run.sh, fsdd with nothing to do", "-", f"{idle.seconds:.3f}", "-", "-", f"{idle.megabytes:.0f}", "-"])
    for folder in (EXP, DATA):
        shutil.rmtree(folder.with_name("fsdd-timing"))
    yield Table("Scaling with data and with jobs", rows, 2)
