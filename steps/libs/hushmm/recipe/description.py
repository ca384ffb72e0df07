"""recipe.yaml: the corpus, noises and systems of an experiment."""

import dataclasses
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args, get_origin

from hushmm.base import InputError, blame
from hushmm.io.conf import convert, read_yaml, unknown_name

CLEAN = "clean"
FIELD = "field"


@dataclass(frozen=True)
class NoisySet:
    data: str
    noise: str = ""  # by default the set's own name
    snr: float = math.nan
    group: str = ""


@dataclass(frozen=True)
class Recipe:
    """Paths are relative to the recipe's folder. `local:NAME` stands for a corpus that local/ prepares."""

    folder: Path
    sample_rate: int
    train: str
    test: str = ""
    dev: str = ""
    visi: str = ""  # speech of other speakers and words, for linear_visi; by default the training set
    noisy_test: dict[str, NoisySet] = field(default_factory=dict)
    noisy_dev: dict[str, NoisySet] = field(default_factory=dict)
    lexicon: str = ""  # this and arpa may be `local:language`, the sentence protocol's
    train_lexicon: str = ""  # by default the lexicon
    arpa: str = ""
    noises: tuple[str, ...] = ()
    seen_noises: tuple[str, ...] = ()  # those that recognisers may train on
    everyday_noise: bool = False  # they may also train on the built-in enhancers' noise
    snrs: tuple[float, ...] = ()  # in place of each noise's own list
    field_snrs: tuple[float, ...] = ()  # edges of SNR bands, in which each utterance has its own noise
    train_speeds: tuple[float, ...] = ()  # the training set is copied at each of these
    adapt_utterances: int = 0  # of each test speaker, kept for supervised adaptation and never scored
    systems: tuple[str, ...] = ("pmc", "vts", "robust")
    per_speaker: bool = True  # the paper's models are per speaker, so test speakers must be in the training set
    training_jobs: int = 1  # jobs that each pass of HMM training is spread over
    title: str = ""
    notes: str = ""  # printed under the tables
    published: dict[str, str] = field(default_factory=dict)  # "system noise" -> "label: accuracies by SNR"
    published_snrs: tuple[float, ...] = ()


def check_name(kind: str, name: str) -> str:
    """Names become folders, and words of job commands."""
    if not re.fullmatch(r"\w[\w.+-]*", name) or "JOB" in name:
        raise InputError(f"'{name}' cannot name a {kind}: use letters, digits and _.+- only, and not 'JOB'")
    return name


def is_field(noise: str) -> bool:
    return bool(re.fullmatch(rf"{FIELD}_-?[\d.]+--?[\d.]+", noise))


def _values(content: dict[str, Any], entries: tuple[dataclasses.Field[Any], ...]) -> dict[str, Any]:
    known = {entry.name: entry for entry in entries}
    values = {}
    for given, text in content.items():
        if (key := given.lower().replace("-", "_")) not in known:
            raise unknown_name("key", given, known)
        if key in values:
            raise InputError(f"the key '{key}' appears twice")
        with blame(given):
            values[key] = _value(text, known[key].type)
    for key, entry in known.items():
        if entry.default is entry.default_factory and not values.get(key):  # both are MISSING
            raise InputError(f"'{key}' is missing")
    return values


def _noisy_set(name: str, content: Any) -> NoisySet:
    with blame(name):
        found = NoisySet(
            **_values(content if isinstance(content, dict) else {"data": content}, dataclasses.fields(NoisySet))
        )
        for label in filter(None, (name, found.noise)):
            if check_name("test set", label) in (CLEAN, "all", "adapt") or is_field(label):
                raise InputError(f"run.sh has its own use for the name '{label}'")
        if math.isinf(found.snr):
            raise InputError("snr must be finite")
    return found


def _value(content: Any, kind: Any) -> Any:
    if get_origin(kind) is dict:
        if not isinstance(content, dict):
            raise InputError("expected lines of 'name: value'")
        is_set = get_args(kind)[1] is NoisySet
        return {name: _noisy_set(name, item) if is_set else _value(item, str) for name, item in content.items()}
    if get_origin(kind) is tuple and isinstance(content, list) and all(isinstance(i, str) for i in content):
        content = " ".join(content)
    if not isinstance(content, str):
        raise InputError("expected a list of names" if get_origin(kind) is tuple else "expected a single value")
    return convert(content, kind)


def load_recipe(name: str) -> Recipe:
    """A recipe under recipes/, or any folder with a recipe.yaml."""
    folder = Path(name) if "/" in name else Path("recipes", name)
    path = folder / "recipe.yaml"
    if not path.is_file():
        if "/" in name:
            raise InputError(f"{path} does not exist")
        raise unknown_name("recipe", name, [path.parent.name for path in Path("recipes").glob("*/recipe.yaml")])
    content = read_yaml(path, as_text=True)
    with blame(path):
        return Recipe(folder, **_values(content, dataclasses.fields(Recipe)[1:]))
