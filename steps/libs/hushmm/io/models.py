"""Model folders: model.yaml describes a frozen dataclass, model.ark holds its arrays, and bytes get a file each."""

import dataclasses
import zlib
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import numpy as np

from hushmm.base import Array, InputError
from hushmm.io.conf import read_yaml
from hushmm.io.objects import MATRIX
from hushmm.io.streams import open_input, open_output, write_text
from hushmm.io.tables import read_table, write_table

FORMAT_VERSION = 2  # version 1 had other kinds of recogniser; format1.py migrates them
_LOG_ZERO = np.finfo(np.float64).min  # stands for minus infinity, which no table may hold
Model = TypeVar("Model")


def _checksum(matrices: dict[str, Array]) -> int:
    return reduce(lambda total, matrix: zlib.crc32(matrix.tobytes(), total), matrices.values(), 0)


def save_model(folder: Path, model: Any) -> None:
    import yaml

    matrices: dict[str, Array] = {}

    def describe(value: Any, key: str) -> Any:
        if isinstance(value, np.ndarray):
            is_small = value.dtype.kind in "bi" and max(value.max(initial=0), -int(value.min(initial=0))) < 1 << 24
            stored = value.astype("f" if is_small or value.dtype == np.float32 else "d")
            if stored.dtype == np.float64:
                stored[np.isneginf(stored)] = _LOG_ZERO
            matrices[key] = stored.reshape(-1, value.shape[-1]) if value.size else stored.reshape(0, 0)
            return {"matrix": key, "shape": list(value.shape), "type": value.dtype.name}
        if isinstance(value, bytes):
            with open_output(folder / f"{key}.onnx") as stream:
                stream.write(value)
            return {"file": f"{key}.onnx", "checksum": zlib.crc32(value)}
        if dataclasses.is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        if isinstance(value, dict):
            return {name: describe(item, f"{key}/{name}".lstrip("/")) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [describe(item, f"{key}/{index}") for index, item in enumerate(value)]
        return value

    content = describe(model, "")
    header = {"format_version": FORMAT_VERSION, "kind": type(model).__name__, "checksum": _checksum(matrices)}
    with write_table(f"ark:{folder}/model.ark", MATRIX) as write:
        for key, matrix in matrices.items():
            write(key, matrix)
    style: dict[str, Any] = {"sort_keys": False, "default_flow_style": None, "allow_unicode": True}
    write_text(folder / "model.yaml", yaml.dump(header | content, Dumper=yaml.CSafeDumper, **style))


def _restore(kind: Any, value: Any, matrices: dict[str, Array], folder: Path) -> Any:
    """Takes each matrix that it uses out of `matrices`."""
    origin = get_origin(kind)
    parts = get_args(kind)
    if kind == Array:
        array = matrices.pop(value["matrix"]).reshape(value["shape"]).astype(value["type"])
        if array.dtype == np.float64:
            array[array == _LOG_ZERO] = -np.inf
        return array
    if kind is bytes:
        with open_input(folder / Path(value["file"]).name) as stream:
            if zlib.crc32(data := stream.read()) != value["checksum"]:
                raise InputError(f"{value['file']} is not the file that it describes")
        return data
    if type(None) in parts:
        return None if value is None else _restore(parts[0], value, matrices, folder)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        fields = dataclasses.fields(kind)
        # An older model may lack a newer option or optional part. Anything else is lost with the end of the file.
        needed = [field.name for field in fields if field.default is not None and not field.metadata]
        if missing := [name for name in needed if name not in value]:
            raise InputError(f"'{missing[0]}' is missing; was the file cut short?")
        return kind(**{f.name: _restore(f.type, value[f.name], matrices, folder) for f in fields if f.name in value})
    if origin is dict:
        return {name: _restore(parts[1], item, matrices, folder) for name, item in value.items()}
    if origin in (list, tuple):
        return origin(_restore(parts[0], item, matrices, folder) for item in value)
    if not isinstance(value, (int, float) if kind is float else kind):
        raise InputError(f"expected {kind.__name__}, not {value!r}")
    return kind(value)


def read_description(folder: Path, hint: str = "") -> dict[str, Any]:
    path = folder / "model.yaml"
    if not path.is_file():
        raise InputError(f"{folder} is not a model folder: it has no model.yaml{hint}")
    if not path.read_bytes().endswith(b"\n"):
        raise InputError(f"{path}: the last line has no end; was the file cut short?")
    content = read_yaml(path)
    if (version := content.get("format_version")) not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"{path}: format_version is {version}, but this release reads 1 to {FORMAT_VERSION}")
    return content


def load_model(folder: Path, *kinds: type[Model], hint: str = "", content: dict[str, Any] | None = None) -> Model:
    """The model in `folder`, which must be of one of the given kinds. `content` saves reading model.yaml again."""
    path = folder / "model.yaml"
    wanted = {kind.__name__: kind for kind in kinds}
    content = content or read_description(folder, hint)
    if str(content.get("kind")) not in wanted:
        raise InputError(f"{path}: the model's kind is {content.get('kind')}, not {kinds[0].__name__}{hint}")
    matrices = dict(read_table(f"ark:{folder}/model.ark", MATRIX))
    if _checksum(matrices) != content.get("checksum"):
        raise InputError(f"{folder}: model.ark is damaged, or does not belong to model.yaml")
    try:
        model = _restore(wanted[content["kind"]], content, matrices, folder)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: the model is damaged ({error})") from None
    if matrices:
        raise InputError(f"{path}: the model is damaged (nothing describes {min(matrices)}; was the file cut short?)")
    return model
