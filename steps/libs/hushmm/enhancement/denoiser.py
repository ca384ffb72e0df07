"""The stored model of `hushmm enhance`, and running its network."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hushmm.base import Array
from hushmm.enhancement.design import Design, reach_of
from hushmm.enhancement.filtering import BINS, GROUP, LEVEL_REACH, filter_of, network_inputs
from hushmm.hmm.ergodic import Hmm


@dataclass(frozen=True)
class Denoiser:
    design: Design
    network: bytes  # an 8-bit ONNX graph
    speech: Hmm  # for the paper's estimators

    @cached_property
    def _network_reach(self) -> int:
        return -(-reach_of(self.design) // GROUP) * GROUP

    @property
    def reach(self) -> int:
        """The most frames that a frame's filter depends on, to either side."""
        return self._network_reach + LEVEL_REACH + GROUP

    @cached_property
    def _session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or the library reports each use to its maker; read as it loads
        import onnxruntime

        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # export has done that
        settings.enable_mem_pattern = False  # a plan for each length of input would only hold memory
        return onnxruntime.InferenceSession(self.network, settings, providers=["CPUExecutionProvider"])

    def filter(self, spectra: Array, kept: slice) -> tuple[Array, Array | None]:
        """Spectra (frames, bins) of any rate -> the gains and taps of the `kept` frames, which start a group."""
        spectra = spectra[:, :BINS]
        if spare := -len(spectra) % GROUP:
            spectra = np.pad(spectra, ((0, spare), (0, 0)), mode="symmetric")
        first = max(kept.start - self._network_reach, 0)
        inputs = network_inputs(spectra, self.design.phase, np)[
            None, :, first : kept.stop + spare + self._network_reach
        ]
        outputs = self._session.run(None, {"inputs": inputs})[0][0]
        return filter_of(outputs[:, kept.start - first : kept.stop - first], np)
