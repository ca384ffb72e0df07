"""Kaldi-syntax conf files, and YAML."""

import dataclasses
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_args, get_origin

from hushmm.base import InputError, Options, blame, check_option, flag
from hushmm.io.streams import open_input, read_lines

Group = TypeVar("Group", bound=Options)
_BOOLEANS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}
_QUOTED = re.compile(r"""([^=#]+=)\s*("[^"]*"|'[^']*')\s*(#.*)?""")
_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number"}


class Setting(NamedTuple):
    name: str  # as a field: lower case, with underscores
    text: str | None  # None for a bare --flag
    place: str


def parse_setting(text: str, place: str) -> Setting:
    name, equals, value = text.partition("=")
    if not name.startswith("--") or len(name.split()) != 1:
        raise InputError(f"{place}: expected --name=value, not '{text}'")
    return Setting(name[2:].strip().lower().replace("-", "_"), value.strip() if equals else None, place)


def _parse_line(line: str, place: str) -> Setting:
    """Quotes around a whole value are no part of it, and keep a # from starting a comment."""
    if quoted := _QUOTED.fullmatch(line):
        return parse_setting(quoted[1] + quoted[2][1:-1], place)
    return parse_setting(line.partition("#")[0].strip(), place)


def conf_text(options: Mapping[str, str]) -> str:
    def quoted(text: str) -> str:
        mark = "'" if '"' in text else '"'
        return mark + text + mark if "#" in text else text

    return "".join(f"{name}={quoted(text)}\n" for name, text in options.items())


def find_confs(name: str, folders: Sequence[Path]) -> list[Path]:
    """The files of this name in each of the folders, or else the one that it names by itself."""
    paths = {path.resolve(): path for folder in folders if (path := folder / name).is_file()}
    if not paths and not Path(name).is_file():
        raise unknown_name("conf file", name, [path.name for folder in folders for path in folder.glob("*.conf")])
    return list(paths.values()) or [Path(name)]


def read_conf(path: Path, folders: Sequence[Path] = (), readers: tuple[Path, ...] = ()) -> list[Setting]:
    """The settings of the files that it includes come first. Those lie in `folders`, or beside it."""
    if path.resolve() in readers:
        raise InputError(f"{path} includes itself")
    own = [_parse_line(line, place) for place, line in read_lines(path) if not line.startswith("#")]
    included = []
    for setting in own:
        if setting.name == "include":
            with blame(setting.place):
                name = convert(setting.text, str).removeprefix("conf/" if folders else "")
                for other in find_confs(name, [*folders, path.parent]):
                    included += read_conf(other, folders, (*readers, path.resolve()))
    return included + [setting for setting in own if setting.name != "include"]


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> InputError:
    import difflib

    nearest = difflib.get_close_matches(name, sorted(valid), n=1, cutoff=0)
    return InputError(f"unknown {kind} '{name}'" + (f"; the nearest is '{nearest[0]}'" if nearest else ""))


def convert(text: str | None, kind: Any) -> Any:
    if text is None and kind is not bool:
        raise InputError("needs a value")
    text = "true" if text is None else text
    if get_origin(kind) is tuple:
        return tuple(convert(word, get_args(kind)[0]) for word in text.strip("\"'").replace(",", " ").split())
    try:
        if kind is int and float(text).is_integer() and "." in text:  # Kaldi's rates are floats
            return int(float(text))
        return _BOOLEANS[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise InputError(f"needs {_KIND_NAMES[kind]}, not '{text}'") from None


def option_names(*groups: type[Options]) -> set[str]:
    return {flag(field.name) for group in groups for field in dataclasses.fields(group)}


def check_names(settings: Iterable[Setting], groups: Collection[type[Options]]) -> None:
    valid = option_names(*groups)
    fixed = {name: value for group in groups for name, value in group.DEFAULTS_ONLY.items()}
    for setting in settings:
        if setting.name in fixed and flag(setting.name) not in valid:
            with blame(f"{setting.place}: {flag(setting.name)}"):
                if convert(setting.text, type(fixed[setting.name])) != fixed[setting.name]:
                    raise InputError(f"only Kaldi's default, '{spell(fixed[setting.name])}', is implemented")
        elif flag(setting.name) not in valid:
            raise InputError(f"{setting.place}: {unknown_name('option', flag(setting.name), valid)}")


def apply_settings(options: Group, settings: Sequence[Setting]) -> Group:
    """Override the fields that the settings name. The last repeat wins."""
    known = {flag(field.name): field for field in dataclasses.fields(options)}
    values = {}
    for setting in settings:
        if field := known.get(flag(setting.name)):
            with blame(f"{setting.place}: {flag(field.name)}"):
                value = convert(setting.text, field.type)
            values[field.name] = value.lower() if field.metadata["choices"] else value
            with blame(setting.place):
                check_option(field, values[field.name])
    return dataclasses.replace(options, **values)


def spell(value: Any) -> str:
    """A value as a conf file holds it."""
    if isinstance(value, tuple):
        return " ".join(map(spell, value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).lower() if isinstance(value, bool) else str(value)


def spelled(*groups: Options) -> dict[str, str]:
    """Every option of the groups, by its flag."""
    return {flag(f.name): spell(getattr(group, f.name)) for group in groups for f in dataclasses.fields(group)}


def read_yaml(path: Path, as_text: bool = False) -> dict[str, Any]:
    """With `as_text`, every value stays a string, so that a noise named `no` is not False, and no key may repeat."""
    import yaml

    class TextLoader(yaml.CBaseLoader):
        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            names = [str(key.value) for key, _ in node.value]
            for index, (key, _) in enumerate(node.value):
                if names[index] in names[:index]:
                    raise InputError(f"{path}:{key.start_mark.line + 1}: the key '{key.value}' appears twice")
            return super().construct_mapping(node, deep)

    with open_input(path) as stream:
        try:
            content = yaml.load(stream, TextLoader if as_text else yaml.CSafeLoader)
        except yaml.YAMLError as error:
            raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of 'name: value'")
    return content
