"""Planning a whole experiment. A system is a conf file, whose --method says how it is built."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from hushmm.base import Options, option
from hushmm.io.conf import Setting, apply_settings
from hushmm.recipe import plan_adaptation, plan_compensation, plan_data, plan_enhancement
from hushmm.recipe.description import check_name
from hushmm.recipe.experiment import Condition, Experiment, Request, is_field
from hushmm.recipe.quality import plan_quality


class Method(NamedTuple):
    plan: Callable[[Experiment, str, list[Setting], list[Condition]], None]
    groups: tuple[type[Options], ...]  # what the system's conf file may set


METHODS = {
    "baseline": Method(plan_enhancement.plan_baseline, plan_enhancement.BASELINE_GROUPS),
    "enhance": Method(plan_enhancement.plan_enhancer, plan_enhancement.ENHANCER_GROUPS),
    "compensate": Method(plan_compensation.plan_system, plan_compensation.GROUPS),
    "adapt": Method(plan_adaptation.plan_system, plan_adaptation.GROUPS),
}


@dataclass(frozen=True)
class SystemOptions(Options):
    method: str = option("enhance", "How the system is built.", choices=tuple(METHODS))
    conditions: str = option(
        "all", "Run on the field mixtures, on the others, or on both.", choices=("field", "fixed", "all")
    )


def plan_experiment(request: Request) -> Experiment:
    run = Experiment(request)
    conditions = plan_data.conditions(run)
    for system in dict.fromkeys(request.systems or run.recipe.systems):
        settings = run.conf(check_name("system", system), kind="system")
        options = apply_settings(SystemOptions(), settings)
        method = METHODS[options.method]
        own = [c for c in conditions if options.conditions in ("all", "field" if is_field(c.noise) else "fixed")]
        method.plan(run, system, run.conf(system, SystemOptions, *method.groups), own)
    plan_quality(run)
    return run
