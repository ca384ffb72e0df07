"""Turns an annotated function into a command line with Kaldi's option syntax.

A parameter whose type is an Options group contributes that group's options, which may also come from
--config files. Other parameters are `Annotated[type, "help"]`: keyword-only ones become options, and a
list takes any number of words. `Annotated[Overrides, groups]` gets just those of the groups' options that were given.
"""

import argparse
import dataclasses
import inspect
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

from hushmm.base import Options, blame, flag, log, reported
from hushmm.io.conf import Setting, apply_settings, check_names, convert, option_names, read_conf, spell, unknown_name
from hushmm.io.streams import is_specifier, read_mapping

Item = TypeVar("Item")
Overrides = tuple[Setting, ...]
Utterances = Annotated[str, "wav rspecifier, or a data directory (which may have segments)"]
Utt2Spk = Annotated[str, "utt2spk file; needed for per-speaker models"]
ModelIn = Annotated[Path, "model folder to read"]
ModelOut = Annotated[Path, "model folder to write"]
UtterancesOut = Annotated[str, "wav wspecifier, or a data directory to write"]
Text = Annotated[str, "Kaldi text file, or its ark rspecifier"]
LexiconFile = Annotated[str, "pronunciation lexicon; without one, words are modelled whole"]
Arpa = Annotated[str, "ARPA language model, in place of one estimated from the text"]
Ctm = Annotated[str, "File for word times and confidences in CTM format; - is standard output."]
Lattices = Annotated[str, "Folder for word lattices in Kaldi's form: lat.ark, and words.txt."]
Noises = Annotated[list[str], "noise recordings to train on: files, folders or wav rspecifiers"]
DataDir = Annotated[Path, "data directory"]
JobCount = Annotated[int, "Jobs to spread each pass over, through $HUSHMM_CMD or utils/run.py."]
Overwrite = Annotated[bool, "Replace outputs that this command did not write itself."]
Rate = Annotated[int, "Sample rate to write, in Hz."]
Rspecifier = Annotated[str, "rspecifier"]
TableOut = Annotated[str, "folder to write, or a wspecifier"]


def _is_group(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Options)


def _groups(annotation: Any) -> tuple[type[Options], ...]:
    if _is_group(annotation):
        return (annotation,)
    kind, groups = get_args(annotation)
    return groups if kind == Overrides else ()


def _parser(function: Callable[..., Any], name: str | None, doc: str) -> tuple[argparse.ArgumentParser, dict[str, Any]]:
    """The parser, and the type of each of its options."""
    parser = argparse.ArgumentParser(
        name, description=doc, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--config", action="append", default=[], type=Path, metavar="FILE", help="conf file of options")
    kinds: dict[str, Any] = {}

    def add_option(field: str, kind: Any, text: str, default: Any) -> None:
        if field not in kinds:
            kinds[field] = kind
            shown = f" [{spell(default)}]" if spell(default) else ""
            parser.add_argument(flag(field), dest=field, metavar="X", help=(text + shown).replace("%", "%%"))

    for parameter in inspect.signature(function).parameters.values():
        if groups := _groups(parameter.annotation):
            for field in (field for group in groups for field in dataclasses.fields(group)):
                choices = f" ({'|'.join(field.metadata['choices'])})" if field.metadata["choices"] else ""
                default = field.default if _is_group(parameter.annotation) else "the model's"
                add_option(field.name, field.type, field.metadata["doc"] + choices, default)
            continue
        kind, text = get_args(parameter.annotation)
        if parameter.kind is parameter.KEYWORD_ONLY:
            add_option(parameter.name, kind, text, parameter.default)
        elif get_origin(kind) is list:
            parser.add_argument(parameter.name, type=get_args(kind)[0], help=text, nargs="*")
        else:
            many = "*" if parameter.kind is parameter.VAR_POSITIONAL else None
            parser.add_argument(parameter.name, type=kind, help=text, nargs=many)
    parser.usage = "%(prog)s [options] " + " ".join(f"<{action.dest}>" for action in parser._get_positional_actions())
    return parser, kinds


def call(function: Callable[..., Any], words: list[str], doc: str, name: str | None = None) -> Any:
    parser, kinds = _parser(function, name, doc)
    valid = [*map(flag, kinds), "--config", "--help"]
    normalised = []
    for word in words:
        given, equals, value = word.partition("=")
        if word.startswith("--") and len(word) > 2:
            field = given[2:].lower().replace("-", "_")
            if flag(field) not in valid:
                raise unknown_name("option", given, valid)
            word = flag(field) + (equals + value or ("=true" if kinds.get(field) is bool else ""))
        normalised.append(word)
    parsed = vars(parser.parse_intermixed_args(normalised))

    parameters = inspect.signature(function).parameters.values()
    settings = [setting for path in parsed["config"] for setting in read_conf(path)]
    check_names(settings, [group for parameter in parameters for group in _groups(parameter.annotation)])
    settings += [Setting(field, parsed[field], "command line") for field in kinds if parsed[field] is not None]
    arguments = []
    keywords = {}
    for parameter in parameters:
        if _is_group(parameter.annotation):
            arguments.append(apply_settings(parameter.annotation(), settings))
        elif groups := _groups(parameter.annotation):
            arguments.append(tuple(setting for setting in settings if flag(setting.name) in option_names(*groups)))
        elif parameter.kind is not parameter.KEYWORD_ONLY:
            value = parsed[parameter.name]
            arguments += value if parameter.kind is parameter.VAR_POSITIONAL else [value]
        elif parsed[parameter.name] is not None:
            with blame(flag(parameter.name)):
                keywords[parameter.name] = convert(parsed[parameter.name], kinds[parameter.name])
    return function(*arguments, **keywords)


def run_step(function: Callable[..., Any]) -> None:
    """Run a script's main function; the script's docstring is its help."""
    with reported(Path(sys.argv[0]).name):
        call(function, sys.argv[1:], function.__globals__["__doc__"])


def progress(entries: Iterable[Item]) -> Iterator[Item]:
    """Pass entries on, with a count on standard error every few seconds."""
    shown = time.monotonic()
    for count, entry in enumerate(entries, 1):
        yield entry
        if time.monotonic() > shown + 5:
            shown = time.monotonic()
            log(f"{count} utterances done")


def table_in(target: str, name: str) -> str:
    """The wspecifier that a TableOut stands for."""
    return target if is_specifier(target) else f"ark,scp:{target}/{name}.ark,{target}/{name}.scp"


def by_product(target: str, name: str) -> str:
    """A further table, which is written only if the output is a folder."""
    return "" if is_specifier(target) else table_in(target, name)


def speakers_of(utt2spk: str) -> dict[str, str]:
    return read_mapping(utt2spk.removeprefix("ark:")) if utt2spk else {}
