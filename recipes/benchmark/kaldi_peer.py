"""Whole-word GMM-HMMs trained and decoded by Kaldi's own binaries, which must be on PATH."""

import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from hushmm.base import InputError
from hushmm.io.datadir import read_transcripts

WORD_STATES = 12
SILENCE_STATES = 3
GROWING_PASSES = 18
WORD_COST = 4


def kaldi(command: str, folder: Path, given: str = "") -> str:
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], input=given, cwd=folder, capture_output=True, text=True
    )
    if done.returncode:
        raise InputError(f"{command} failed (are Kaldi's binaries on PATH?):\n{done.stderr[-2000:]}")
    return done.stdout


def _hmm(phones: range, length: int) -> str:
    arcs = (
        f"<State> {s} <PdfClass> {s} <Transition> {s} 0.75 <Transition> {s + 1} 0.25 </State>" for s in range(length)
    )
    body = f"<ForPhones> {' '.join(map(str, phones))} </ForPhones> {' '.join(arcs)} <State> {length} </State>"
    return f"<TopologyEntry> {body} </TopologyEntry>"


@dataclass(frozen=True)
class KaldiDigits:
    folder: Path
    normalise: bool = True  # per-utterance mean and variance, which helps Kaldi but rules out compensation

    def _write_features(self, data: Path, name: str) -> None:
        wav = shlex.quote(f"scp:{data.absolute()}/wav.scp")
        mfcc = f"compute-mfcc-feats --sample-frequency=8000 --use-energy=false --dither=0 {wav}"
        if self.normalise:
            cmvn = "compute-cmvn-stats ark:raw ark:cmvn && apply-cmvn --norm-vars=true ark:cmvn ark:raw"
            mfcc = f"{mfcc} ark:raw && {cmvn}"
        kaldi(f"{mfcc} ark:- | add-deltas ark:- ark:{name}", self.folder)

    def _write_language(self, transcripts: dict[str, list[str]]) -> range:
        """Silence is 1; a word's number is its phone's too."""
        words = sorted({word for sentence in transcripts.values() for word in sentence})
        numbers = range(2, len(words) + 2)
        lines = (
            " ".join([key, *(str(words.index(word) + 2) for word in sentence)]) for key, sentence in transcripts.items()
        )
        (self.folder / "words").write_text(" ".join(words))
        (self.folder / "text").write_text("\n".join(lines) + "\n")
        (self.folder / "topo").write_text(
            f"<Topology> {_hmm(numbers, WORD_STATES)} {_hmm(range(1, 2), SILENCE_STATES)} </Topology>"
        )
        arcs = [
            "0 1 0 0 0.7",
            "0 1 1 0 0.7",
            *(f"1 {to} {n} {n} {cost}" for n in numbers for to, cost in ((1, 2.3), (2, 0.1))),
        ]
        kaldi("fstcompile | fstarcsort --sort_type=olabel > L.fst", self.folder, "\n".join([*arcs, "2 1 1 0", "1", ""]))
        return numbers

    def train(self, data: Path, gaussians: int, passes: int = 25) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        numbers = self._write_language(read_transcripts(data / "text"))
        self._write_features(data, "feats")
        steps = [
            "gmm-init-mono --train-feats='ark:subset-feats --n=20 ark:feats ark:- |' topo 39 model tree",
            "compile-train-graphs tree model L.fst ark:text ark:graphs",
            "align-equal-compiled ark:graphs ark:feats ark:ali",
        ]
        states = len(numbers) * WORD_STATES + SILENCE_STATES
        growing = min(GROWING_PASSES, passes - 2)
        for number in range(passes):
            if number and (number < 10 or number % 2 == 0):
                search = "--acoustic-scale=0.1 --self-loop-scale=0.1 --beam=30 --retry-beam=200"
                steps.append(f"gmm-align-compiled {search} model ark:graphs ark:feats ark:ali")
            size = states + (gaussians - states) * min(number, growing) // growing
            steps += [
                "gmm-acc-stats-ali model ark:feats ark:ali acc",
                f"gmm-est --mix-up={size} --power=0.25 model acc model",
            ]
        kaldi(" && ".join(steps), self.folder)
        loop = "loop\n" + "".join(f"0 0 {n} {n} {WORD_COST}\n" for n in numbers) + "0\n\n"
        compile_graph = (
            "compile-train-graphs-fsts --transition-scale=1 --self-loop-scale=0.1 tree model L.fst ark,t:- ark,t:-"
        )
        kaldi(f"{compile_graph} | tail -n +2 | fstcompile > HCLG.fst && mv model final.mdl", self.folder, loop)

    def decode(self, data: Path, beam: float = 40, model: str = "final.mdl") -> dict[str, list[str]]:
        self._write_features(data, "test_feats")
        found = kaldi(
            f"gmm-decode-faster --beam={beam} --acoustic-scale=0.2 {model} HCLG.fst ark:test_feats ark,t:-", self.folder
        )
        words = (self.folder / "words").read_text().split()
        rows = (line.split() for line in found.splitlines())
        return {key: [] for key in read_transcripts(data / "text")} | {
            key: [words[int(n) - 2] for n in rest] for key, *rest in rows
        }
