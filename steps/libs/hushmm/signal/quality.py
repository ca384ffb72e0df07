"""PESQ and STOI against a clean reference. Where one is undefined, as on silence or a short clip, it is NaN."""

import math
import warnings

from hushmm.base import Array
from hushmm.signal.mixing import level_db
from hushmm.signal.resampling import resample

_MAX_PESQ_SECONDS = 30  # the reference code has a fixed table of utterances, which longer audio can overrun


def pesq(clean: Array, processed: Array, rate: int) -> float:
    """Narrow-band below 16 kHz, and otherwise wide-band."""
    import pesq as library

    if not (clean.any() and processed.any()) or len(clean) > _MAX_PESQ_SECONDS * rate:
        return math.nan
    scored_rate, mode = (8000, "nb") if rate < 16000 else (16000, "wb")
    try:
        return float(
            library.pesq(scored_rate, resample(clean, rate, scored_rate), resample(processed, rate, scored_rate), mode)
        )
    except library.PesqError:
        return math.nan


def stoi(clean: Array, processed: Array, rate: int) -> float:
    import pystoi

    if len(clean) < rate / 4 or not clean.any():
        return math.nan
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        try:
            return float(pystoi.stoi(clean, processed, rate))
        except RuntimeWarning:  # too little speech, for which pystoi would return 1e-5
            return math.nan


def si_sdr(clean: Array, processed: Array) -> float:
    """Scale-invariant signal-to-distortion ratio in dB (Le Roux et al., 2019)."""
    clean = clean - clean.mean()
    processed = processed - processed.mean()
    target = clean * (processed @ clean) / (clean @ clean)
    return level_db(target) - level_db(processed - target)


MEASURES = {"pesq": pesq, "stoi": stoi}
