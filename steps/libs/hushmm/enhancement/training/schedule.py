"""The settings of a training run."""

from dataclasses import dataclass

from hushmm.base import Options, option

_WARM_UP_STEPS = 100


@dataclass(frozen=True)
class Schedule(Options):
    steps: int = option(400, "Updates of the network.", 1)
    batch_size: int = option(8, "Examples of 4 s in each update.", 1, 4096)
    learning_rate: float = option(0.0002, "Peak step size; a new network needs about 0.002.", 0, 1)
    weight_decay: float = option(0.05, "Decay of the weights, per unit of step size.", 0, 10)
    caution: float = option(0.3, "Extra cost of removing speech, against leaving noise.", 0, 10)
    reuse: int = option(1, "Times that each mixture is heard; raise it if a GPU waits for the mixer.", 1, 16)
    seed: int = option(0, "Seed of the starting weights and of the examples.", 0)

    def rate_at(self, step: int) -> float:
        """A short warm-up, and a linear fall over the last 70%."""
        return self.learning_rate * min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / self.steps) / 0.7)
