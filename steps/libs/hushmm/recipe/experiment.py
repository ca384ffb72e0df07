"""One run of a recipe: its conditions and systems, and where their files lie."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from hushmm.acoustic.training import GaussianOptions
from hushmm.base import InputError
from hushmm.hmm.ergodic import HmmOptions
from hushmm.io.conf import Setting, apply_settings, check_names, spell, spelled
from hushmm.recipe.confs import Confs
from hushmm.recipe.description import CLEAN, FIELD, check_name, is_field, load_recipe
from hushmm.recipe.options import NoiseOptions, PaperOptions, ReportOptions, Request, SystemOptions
from hushmm.recipe.systems import NOISE_STEPS, STEP_GROUPS, Groups, System, load_system
from hushmm.signal.noises import GENERATED

TABLES = ("RESULTS", "results.tsv", "settings.tsv", "report.html")
NOISE_GROUPS: Groups = (NoiseOptions, *(group for step in NOISE_STEPS for group in STEP_GROUPS[step]))


@dataclass(frozen=True)
class Condition:
    name: str
    noise: str
    snr: float  # infinite for clean speech, and NaN where it is not one figure
    audio: Path
    is_mixture: bool = False  # of the clean set, with one noise at one SNR
    band: tuple[float, ...] = ()  # of a field mixture's SNRs
    origin: str = ""  # of a set that came noisy
    group: str = ""


def for_set(path: Path, part: str) -> Path:
    """Development results stand beside the test results, with _dev in their names."""
    return path if part == "test" else path.with_stem(f"{path.stem}_dev")


class Experiment:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.recipe = load_recipe(request.recipe)
        self.name = check_name("recipe", self.recipe.folder.resolve().name)
        if re.search(r"""[][$`"'\\;&|<>(){},*?!#~\n]|JOB""", request.out):
            raise InputError(f"--out must not hold commas, shell characters or 'JOB': {request.out}")
        variant = self.name + (f"-{check_name('tag', request.tag)}" if request.tag else "")
        self.data = Path(request.out, "data", variant)
        self.exp = Path(request.out, "exp", variant)
        self.confs = Confs(self.recipe.folder)
        self.confs.check({*request.systems, *self.recipe.systems})
        self.report = apply_settings(ReportOptions(), self.confs.read("report"))
        self.noises: dict[str, list[Setting]] = {}  # those that are mixed into the test set
        self.conditions = self._conditions()
        systems = (load_system(name, self.confs, self.recipe) for name in request.systems or self.recipe.systems)
        self.rows = {system.name: system for system in systems if self.conditions_of(system)}
        self.lenders = {name: self._lender(name) for s in self.rows.values() if (name := s.borrowed_enhancer)}

    def outside_file(self, name: str) -> str:
        """In the recipe's folder, the checkout or else the corpora."""
        if not name or name.startswith(GENERATED):
            return name
        path = Path(name).expanduser()
        if found := [place for place in (self.recipe.folder / path, path) if place.exists()]:
            return str(found[0])
        if path.is_absolute():
            raise InputError(f"{path} does not exist")
        return str(self.request.corpora / path)

    def noise_settings(self, noise: str) -> list[Setting]:
        settings = self.confs.read(f"noise_{check_name('noise', noise)}", "noise")
        check_names(settings, NOISE_GROUPS)
        return settings

    def _conditions(self) -> list[Condition]:
        part = self.request.set
        recipe = self.recipe
        noisy_sets = recipe.noisy_test if part == "test" else recipe.noisy_dev
        found = []

        def add(name: str, noise: str, snr: float, **more: object) -> None:
            found.append(Condition(f"{part}_{name}", noise, snr, self.data / f"{part}_{name}", **more))  # type: ignore[arg-type]

        if getattr(recipe, part) or not noisy_sets:
            found.append(Condition(f"{part}_{CLEAN}", CLEAN, math.inf, self.data / part))
        for name in dict.fromkeys(self.request.noises or (*recipe.noises, *noisy_sets)):
            if recorded := noisy_sets.get(name):
                add(name, recorded.noise or name, recorded.snr, origin=recorded.data, group=recorded.group)
            elif name != CLEAN:
                self.noises[name] = self.noise_settings(name)
                snrs = self.request.snrs or recipe.snrs or apply_settings(NoiseOptions(), self.noises[name]).snrs
                for snr in sorted(set(snrs)):
                    add(f"{name}_{spell(snr)}", name, snr, is_mixture=True)
        for band in pairwise(recipe.field_snrs):
            name = f"{FIELD}_{spell(band[0])}-{spell(band[1])}"
            add(name, name, math.nan, band=band)
        for labels in ([f"{c.noise} at {spell(c.snr)} dB" for c in found], [c.name for c in found]):
            if repeated := [label for label in labels if labels.count(label) > 1]:
                raise InputError(f"{recipe.folder}/recipe.yaml: two conditions would both be {repeated[0]}")
        return found

    def _lender(self, name: str) -> System:
        """It enhances every condition, since its borrowers may hear others than it does."""
        if not any((folder / f"{name}.conf").is_file() for folder in (Path("conf"), self.recipe.folder / "conf")):
            raise InputError(
                f"--enhancer={name} is no system, nor builtin or fast; a model folder needs a /, as in ./{name}"
            )
        system = load_system(name, self.confs, self.recipe)
        if not system.has_own_enhancer:
            raise InputError(f"--enhancer={name}: that system has no enhancer of its own")
        return replace(system, settings=(*system.settings, Setting("conditions", "all", "implied")))

    def conditions_of(self, system: System) -> list[Condition]:
        wanted = system[SystemOptions].conditions
        return [c for c in self.conditions if wanted in ("all", "field" if is_field(c.noise) else "fixed")]

    def enhancer_of(self, system: System) -> System | None:
        return system if system.has_own_enhancer else self.lenders.get(system.borrowed_enhancer)

    def heard(self, system: System, condition: Condition) -> Path:
        """The audio that the system's recogniser gets."""
        enhancer = self.enhancer_of(system)
        return self.exp / enhancer.name / f"enhanced_{condition.name}" if enhancer else condition.audio

    def scoring(self, system: System, condition: Condition) -> Path:
        return self.exp / system.name / f"decode_{condition.name}" / "scoring"

    def options(self, system: System, step: str, noise: str = "") -> dict[str, str]:
        """Only the first paper's enhancer and recogniser are told the noise."""
        is_told = step in NOISE_STEPS and (step != "decode" or system.has_papers_recogniser)
        settings = (*system.settings, *(self.noises.get(noise, []) if is_told else []))
        if step == "train_hmm":
            return spelled(apply_settings(HmmOptions(), self.confs.read("speech_hmm")))
        return spelled(*(apply_settings(group(), settings) for group in STEP_GROUPS[step]))

    def has_speakers_hmms(self, system: System) -> bool:
        is_paper = "compose_pmc" in system.steps
        return is_paper and self.recipe.per_speaker and system[PaperOptions].speech_model == "vdsd"

    def needs_known_speakers(self, system: System) -> bool:
        per_speaker = not system.is_outside and system[GaussianOptions].per_speaker
        return per_speaker or self.has_speakers_hmms(self.enhancer_of(system) or system)

    def given(self, system: System, condition: Condition) -> str:
        """What the system knows about the test audio."""
        start = "" if system.is_outside else system.model.start_from
        pools = system.usage.speaker.unsupervised_passes or system.features.normalisation == "speaker"
        knows = {
            "speaker": self.needs_known_speakers(system) or (pools and start in ("si", "sat")),
            "speaker's sentences": system.adapts_to_speakers,
            "oracle noise level": condition.is_mixture and "compose_pmc" in (self.enhancer_of(system) or system).steps,
            "oracle condition": start == "target",
            "oracle transcript": start == "oracle",
        }
        return ", ".join(fact for fact, holds in knows.items() if holds)
