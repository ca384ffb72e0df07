"""The kinds of model folder that the paper's pipeline stores. Their names and fields are a file format."""

from dataclasses import dataclass

from hushmm.compensation.pmc import Composite
from hushmm.hmm.ergodic import Hmm
from hushmm.signal.stft import FrameOptions


@dataclass(frozen=True)
class CepstralHmms:
    features: FrameOptions
    speakers: dict[str, Hmm]


@dataclass(frozen=True)
class ComposedHmms:
    features: FrameOptions
    speakers: dict[str, Composite]
