"""The settings of `hushmm enhance` and `hushmm.enhance`."""

from dataclasses import dataclass

from hushmm.base import Options, option

# Recognisers that learned from noisy speech cope with noise better than with what a denoiser does to the voice.
_RECOGNITION_ATTENUATION = 6.0


@dataclass(frozen=True)
class EnhanceOptions(Options):
    estimator: str = option(
        "auto",
        "The network alone, with the HMM, or one of the paper's two; auto is what the model was made for.",
        choices=("auto", "network", "hybrid", "linear", "mmse"),
    )
    max_attenuation: float = option(50.0, "Most that any band is turned down, in dB.", 0, 200)
    network_power: float = option(0.8, "Power of the network's gain in the hybrid's.", 0, 4)
    hmm_power: float = option(0.2, "Power of the HMM's Wiener gain in the hybrid's.", 0, 4)
    for_: str = option(
        "listening",
        "recognition leaves some noise, for recognisers that learned on it.",
        choices=("listening", "recognition"),
    )

    @property
    def least_gain(self) -> float:
        limit = _RECOGNITION_ATTENUATION if self.for_ == "recognition" else self.max_attenuation
        return 10 ** (-min(self.max_attenuation, limit) / 20)
