"""What the report says of an experiment's systems and noises, from their conf files."""

from hushmm.io.conf import apply_settings, conf_text, spelled
from hushmm.recipe.experiment import NOISE_GROUPS, Experiment
from hushmm.recipe.options import NoiseOptions
from hushmm.recipe.systems import effective_options
from hushmm.recipe.table import Table


def system_table(run: Experiment) -> Table:
    rows = [["system", "what it is", "its audio is enhanced by"]]
    for name, system in run.rows.items():
        enhancer = system.enhancer.enhance_command or system.enhancer.enhancer
        spoken = {"none": "-", "paper": "Seymour and Niranjan's enhancer", "builtin": "the built-in enhancer"}
        rows.append([name, run.confs.description(name), spoken.get(enhancer, enhancer)])
    return Table("Systems", rows)


def noise_table(run: Experiment) -> Table:
    rows = [["noise", "what it is", "in training"]]
    for name in run.noises:
        heard = "seen" if name in run.recipe.seen_noises else "unseen"
        rows.append([name, run.confs.description(f"noise_{name}"), heard])
    return Table("Noises", rows)


def effective_confs(run: Experiment) -> dict[str, str]:
    """By file name, the text of each conf with nothing left to other files or to defaults."""
    systems = run.rows | run.lenders
    texts = {name: effective_options(system, run.recipe) for name, system in systems.items()}
    for system in [system for system in systems.values() if "train_hmm" in system.steps][:1]:
        texts["speech_hmm"] = run.options(system, "train_hmm")
    for name, settings in run.noises.items():
        given = {setting.name.replace("_", "-") for setting in settings}
        values = spelled(*(apply_settings(group(), settings) for group in NOISE_GROUPS))
        own = spelled(NoiseOptions())
        texts[f"noise_{name}"] = {flag: text for flag, text in values.items() if flag in own or flag[2:] in given}
    return {f"{name}.conf": conf_text(options) for name, options in texts.items()}
