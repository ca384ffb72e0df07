"""One run of a recipe: what was asked for, its conf files, and the decodes that it will tabulate."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from hushmm.base import InputError, Options, option
from hushmm.io.conf import Group, Setting, apply_settings, check_names, read_conf, spell, unknown_name
from hushmm.recipe.description import check_name, load_recipe
from hushmm.recipe.tasks import HERE, Plan, Ref, Task, new_file

CLEAN, FIELD = "clean", "field"


@dataclass(frozen=True)
class Request(Options):
    """The options of run.sh that decide what is planned."""

    recipe: str = option("demo", "Recipe name or folder.")
    corpora: str = option("downloads", "Folder of public corpora.")
    out: str = option(".", "Folder that gets data/ and exp/.")
    tag: str = option("", "Name of a variant to keep beside the plain run.")
    set: str = option("test", "Which set to recognise.", choices=("test", "dev"))
    noises: tuple[str, ...] = option((), "Noises, in place of the recipe's.")
    snrs: tuple[float, ...] = option((), "SNRs in dB, in place of the recipe's.", -100, 100)
    systems: tuple[str, ...] = option((), "Systems, in place of the recipe's.")


@dataclass(frozen=True)
class Condition:
    noise: str
    snr: float  # infinite for clean speech, and NaN for a set that came noisy
    name: str
    data: Task
    clean: Task | None
    settings: list[Setting]  # from the noise's conf file

    @property
    def on_grid(self) -> bool:
        """Whether it is one noise at one SNR."""
        return math.isfinite(self.snr)


@dataclass(frozen=True)
class Result:
    """One row of results.tsv to be."""

    system: str
    condition: Condition
    scoring: Task
    given: str  # what the system knows about the test audio
    enhanced: Task | None = None
    posteriors: Task | None = None


@dataclass(frozen=True)
class Training:
    """What a system of per-state networks learned from."""

    noises: tuple[str, ...]
    snrs: tuple[float, ...]
    other_speaker: bool


def is_field(noise: str) -> bool:
    return bool(re.fullmatch(rf"{FIELD}_-?[\d.]+--?[\d.]+", noise))


def condition_name(part: str, noise: str, snr: float) -> str:
    return f"{part}_{noise}" + (f"_{spell(snr)}" if math.isfinite(snr) else "")


class Experiment:
    def __init__(self, request: Request) -> None:
        self.request, self.recipe = request, load_recipe(request.recipe)
        self.name = check_name("recipe", self.recipe.folder.resolve().name)
        if re.search(r"""[][$`"'\\;&|<>(){},*?!#~\n]|JOB""", request.out):
            raise InputError(f"--out must not hold commas, shell characters or 'JOB': {request.out}")
        self.variant = self.name + (f"-{check_name('tag', request.tag)}" if request.tag else "")
        self.data, self.exp = (Path(request.out, part, self.variant) for part in ("data", "exp"))
        self.plan = Plan()
        self.results: list[Result] = []
        self.networks: dict[str, Training] = {}
        self.quality: dict[str, dict[tuple[str, float], Task]] = {}  # by system, then noise and SNR
        self.conf_groups: dict[str, tuple[type[Options], ...]] = {}
        self._settings: dict[str, list[Setting]] = {}

    def conf(self, name: str, *groups: type[Options], kind: str = "") -> list[Setting]:
        """conf/<name>.conf, then the recipe's own file of that name. With groups, other options are errors."""
        if name not in self._settings:
            folders = [Path("conf"), self.recipe.folder / "conf"]
            paths = [path for folder in folders if (path := folder / f"{name}.conf").is_file()]
            if not paths:
                valid = [path.name for folder in folders for path in folder.glob("*.conf")]
                raise unknown_name(f"{kind} conf file".strip(), f"{name}.conf", valid)
            self._settings[name] = [setting for path in paths for setting in read_conf(path)]
        if groups:
            self.conf_groups[name] = groups
            check_names(self._settings[name], groups)
        return self._settings[name]

    def options(self, name: str, defaults: Group) -> Group:
        """The options of a conf file that holds one group."""
        return apply_settings(defaults, self.conf(name, type(defaults)))

    def score(self, system: str, condition: Condition, decode: Task, given: str = "", *by_products: Task) -> None:
        scoring = self.plan.add(
            decode.stage,
            "steps/score_words.py",
            decode.folder / "scoring",
            condition.data.file("text"),
            decode.file("hyp.txt"),
            HERE,
            utt2spk=condition.data.file("utt2spk"),
        )
        self.results.append(Result(system, condition, scoring, given, *by_products))


HYPOTHESES: Ref = new_file("hyp.txt", "ark,t:")
