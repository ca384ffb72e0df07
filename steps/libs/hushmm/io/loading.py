"""The models of the commands and the Python calls. Each is read once, and again if it has been replaced."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from hushmm.base import Array, blame, log
from hushmm.enhancement.denoiser import Denoiser
from hushmm.io.conf import Setting
from hushmm.io.models import load_model, read_description

if TYPE_CHECKING:
    from hushmm.enhancement.band_gains import Enhancer
    from hushmm.io.recognisers import System
    from hushmm.recognition.settings import EnhancerOptions
    from hushmm.recognition.transcriber import Enhance, Transcriber

BUILT_IN = {name: Path(__file__).parents[1] / "pretrained" / name for name in ("default", "fast")}
BUILT_IN["builtin"] = BUILT_IN["default"]  # as a system's conf calls it


def enhancer_folder(name: str | Path | None) -> Path:
    """A folder of the user's own that is called `fast` comes before the built-in one."""
    if not name or (name in BUILT_IN and not Path(name, "model.yaml").exists()):
        return BUILT_IN[str(name or "default")]
    return Path(name)


def _version(*files: Path) -> object:
    return tuple((file.stat().st_ino, file.stat().st_mtime_ns) for file in files if file.is_file())


@lru_cache(maxsize=4)
def _enhancer(folder: Path, version: object) -> "Denoiser | Enhancer":
    hint = "; use fast, or a folder from hushmm train"
    content = read_description(folder, hint)
    if content.get("kind") != "Enhancer":
        return load_model(folder, Denoiser, hint=hint, content=content)
    from hushmm.enhancement.band_gains import Enhancer

    return load_model(folder, Enhancer, content=content)


def streaming_enhancer(options: "EnhancerOptions") -> "Enhance":
    """A system's enhancer, if it is a model of hushmm enhance, as a function of mono blocks and their rate."""
    from hushmm.enhancement.methods import Method
    from hushmm.enhancement.options import EnhanceOptions
    from hushmm.enhancement.stream import enhance_stream

    model = load_enhancer(options.enhancer)
    chosen = EnhanceOptions(max_attenuation=options.max_attenuation, for_=options.for_)

    def enhance(blocks: Iterable[Array], rate: int) -> Iterator[Array]:
        cleaned = enhance_stream(Method(model, rate, chosen, None), (block[:, None] for block in blocks))
        return (block[:, 0] for block in cleaned)

    return enhance


def make_transcriber(folder: Path, systems: "dict[str, System]") -> "Transcriber":
    from hushmm.recognition.transcriber import Transcriber

    front = next(iter(systems.values()))[0].settings.enhancer
    enhance = streaming_enhancer(front) if front.is_model else None
    if not enhance and (front.enhancer != "none" or front.enhance_command):
        log(f"WARNING: {folder}: this is the system's recogniser alone; only run.sh runs its enhancer")
    with blame(folder / "model.yaml"):
        return Transcriber(systems, enhance)


@lru_cache(maxsize=4)
def _transcriber(
    folder: Path, lexicon: str, arpa: str, overrides: tuple[Setting, ...], version: object
) -> "Transcriber":
    from hushmm.io.recognisers import load_systems, overridden

    systems = load_systems(folder, lexicon=lexicon, arpa=arpa).items()
    return make_transcriber(folder, {name: (overridden(model, overrides), graph) for name, (model, graph) in systems})


def load_enhancer(name: str | Path | None) -> "Denoiser | Enhancer":
    folder = enhancer_folder(name).absolute()
    return _enhancer(folder, _version(folder / "model.yaml"))


def load_transcriber(
    folder: str | Path, lexicon: str | Path = "", arpa: str | Path = "", overrides: Iterable[Setting] = ()
) -> "Transcriber":
    version = _version(Path(folder, "model.yaml"), Path(folder, "graph/model.yaml"), Path(lexicon), Path(arpa))
    return _transcriber(Path(folder).absolute(), str(lexicon), str(arpa), tuple(overrides), version)
