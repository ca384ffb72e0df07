"""The models of the commands and the Python calls. Each is read once, and again if it has been replaced."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from hushmm.base import blame
from hushmm.enhancement.denoiser import Denoiser
from hushmm.io.models import load_model, read_description

if TYPE_CHECKING:
    from hushmm.enhancement.band_gains import Enhancer
    from hushmm.recognition.blind import Transcriber

BUILT_IN = {name: Path(__file__).parents[1] / "pretrained" / name for name in ("default", "fast")}


def enhancer_folder(name: str | Path | None) -> Path:
    """A folder of the user's own that is called `fast` comes before the built-in one."""
    if not name or (name in BUILT_IN and not Path(name, "model.yaml").exists()):
        return BUILT_IN[str(name or "default")]
    return Path(name)


def _versioned(folder: Path) -> tuple[Path, object]:
    versions = tuple((file.stat().st_ino, file.stat().st_mtime_ns) for file in folder.glob("model.yaml"))
    return folder.absolute(), versions


@lru_cache(maxsize=4)
def _enhancer(folder: Path, version: object) -> "Denoiser | Enhancer":
    hint = "; use fast, or a folder from hushmm train"
    content = read_description(folder, hint)
    if content.get("kind") != "Enhancer":
        return load_model(folder, Denoiser, hint=hint, content=content)
    from hushmm.enhancement.band_gains import Enhancer

    return load_model(folder, Enhancer, content=content)


@lru_cache(maxsize=4)
def _transcriber(folder: Path, version: object) -> "Transcriber":
    from hushmm.recognition.blind import BlindRecogniser, Transcriber

    model = load_model(folder, BlindRecogniser, hint="; use a recipe's pmc, vts or robust")
    with blame(folder / "model.yaml"):
        return Transcriber(model)


def load_enhancer(name: str | Path | None) -> "Denoiser | Enhancer":
    return _enhancer(*_versioned(enhancer_folder(name)))


def load_transcriber(folder: str | Path) -> "Transcriber":
    return _transcriber(*_versioned(Path(folder)))
