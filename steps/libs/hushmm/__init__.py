"""Speech enhancement and recognition in noise with hidden Markov models."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hushmm.api import InputError, enhance, recognize, recognize_nbest

__all__ = ["InputError", "enhance", "recognize", "recognize_nbest"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that step scripts and the command load only what they need."""
    if name not in __all__:
        raise AttributeError(f"module 'hushmm' has no attribute '{name}'")
    from hushmm import api

    return getattr(api, name)
