#!/usr/bin/env python3
"""Print docs/options.md from the option groups in the code.

Example: utils/describe_options.py > docs/options.md
"""

import dataclasses

from hushmm.base import Options, flag
from hushmm.cli.command import run_step
from hushmm.enhancement.design import Design
from hushmm.enhancement.options import EnhanceOptions
from hushmm.enhancement.training.schedule import Schedule
from hushmm.io.conf import spell
from hushmm.recipe.confs import SHARED_CONFS
from hushmm.recipe.experiment import NOISE_GROUPS
from hushmm.recipe.systems import SYSTEM_GROUPS

INTRODUCTION = """# Options

`utils/describe_options.py` generates this page from the code.

A conf file has one `--name=value` on a line, and `#` starts a comment. Case and `_` for `-` do not matter in names,
and the last repeat wins. Lists are separated by spaces or commas. Quotes around a whole value are no part of it.
`--include=other.conf` reads that file first. A recipe's own `conf/<name>.conf` is read after the one in `conf/`,
and a noise's file after the system's. The defaults below hold where no file sets a value.
"""


def describe(group: type[Options], users: list[str]) -> str:
    lines = [
        f"## {group.__name__}",
        "",
        f"Set in: {', '.join(users)}.",
        "",
        "| Option | Default | Meaning |",
        "|---|---|---|",
    ]
    for field in dataclasses.fields(group):
        choices = f" One of {', '.join(field.metadata['choices'])}." if field.metadata["choices"] else ""
        lines.append(f"| `{flag(field.name)}` | {spell(field.default)} | {field.metadata['doc']}{choices} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    users: dict[type[Options], set[str]] = {
        EnhanceOptions: {"`hushmm enhance`"},
        Schedule: {"`hushmm train`"},
        Design: {"`hushmm train --from-scratch`"},
    }
    places = {f"`{name}.conf`": groups for name, groups in SHARED_CONFS.items()}
    places |= {"a system's conf": SYSTEM_GROUPS, "`noise_*.conf`": NOISE_GROUPS}
    for place, groups in places.items():
        for group in groups:
            users.setdefault(group, set()).add(place)
    sections = (describe(group, sorted(users[group])) for group in sorted(users, key=lambda group: group.__name__))
    print("\n".join([INTRODUCTION, *sections]), end="")


if __name__ == "__main__":
    run_step(main)
