"""The conf files of an experiment: those in conf/, and then the recipe's own of the same names."""

import difflib
import re
from itertools import islice
from pathlib import Path

from hushmm.acoustic.training import GaussianOptions
from hushmm.base import InputError, Options
from hushmm.compensation.adaptation import AdaptationOptions, ClassOptions
from hushmm.features.front_end import FeatureOptions
from hushmm.hmm.ergodic import HmmOptions
from hushmm.io.conf import Setting, check_names, read_conf, unknown_name
from hushmm.io.streams import read_lines
from hushmm.recipe.options import ReportOptions
from hushmm.recognition.vocabulary import GrammarOptions
from hushmm.search.decoder import DecodeOptions
from hushmm.signal.stft import FrameOptions

_TRAINING = (GaussianOptions, ClassOptions, GrammarOptions)
SHARED_CONFS: dict[str, tuple[type[Options], ...]] = {  # the files that are no system's or noise's own
    "adaptation": (AdaptationOptions,),
    "cepstra": (FrameOptions,),
    "decode_tied": (DecodeOptions,),
    "front_end": (FeatureOptions,),
    "mfcc": (FeatureOptions,),
    "mfcc_paper": (FeatureOptions,),
    "recogniser": _TRAINING,
    "recogniser_paper": _TRAINING,
    "recogniser_tied": _TRAINING,
    "report": (ReportOptions,),
    "speech_hmm": (HmmOptions,),
}
_STANDS_ALONE = re.compile(
    rb"(?im)^\W*--(method|include|recording|enhancer|\w+.command|compensation)="
)  # a system or noise
_NEAR_MISS = 0.8  # difflib's ratio


class Confs:
    def __init__(self, recipe_folder: Path) -> None:
        self._folders = [Path("conf"), recipe_folder / "conf"]
        self._paths = [path for folder in self._folders for path in sorted(folder.glob("*.conf"))]

    def files(self, name: str, kind: str = "") -> list[Path]:
        if not (paths := [path for path in self._paths if path.stem == name]):
            raise unknown_name(f"{kind} conf file".strip(), f"{name}.conf", [path.name for path in self._paths])
        return paths

    def read_file(self, path: Path) -> list[Setting]:
        return read_conf(path, self._folders)

    def read(self, name: str, kind: str = "") -> list[Setting]:
        return [setting for path in self.files(name, kind) for setting in self.read_file(path)]

    def description(self, name: str) -> str:
        """The comments that its files open with."""
        firsts = (line for path in self.files(name) for _, line in islice(read_lines(path), 1))
        return " ".join(line.lstrip("# ") for line in firsts if line.startswith("#"))

    def check(self, systems: set[str]) -> None:
        """Refuse a wrong option in a shared file, and a file that is never read because its name is slightly off."""
        for name, groups in SHARED_CONFS.items():
            check_names(self.read(name), groups)
        texts = {path: path.read_bytes() for path in self._paths}
        included = set(re.findall(rb"(?i)--include=.*?([^/\s'\"=]+\.conf)", b"\n".join(texts.values())))
        in_use = {*SHARED_CONFS, *systems} | {path.stem for path, text in texts.items() if _STANDS_ALONE.search(text)}
        for path in texts:
            if path.stem in in_use or path.name.encode() in included:
                continue
            if meant := difflib.get_close_matches(path.stem.lower(), in_use, 1, _NEAR_MISS):
                raise InputError(f"nothing reads {path}; rename it to {meant[0]}.conf, or move it")
