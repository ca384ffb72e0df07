import ast
import importlib

import pytest

from helpers import ROOT
from hushmm.io.conf import read_yaml
from hushmm.io.models import load_model, save_model

LAYERS = ["base", "parallel", "signal", "hmm", "network", "mixer", "compensation", "enhancement", "training"]
LAYERS += ["recognition", "models", "io", "api", "recipe", "cli"]
LIBRARY = ROOT / "steps/libs/hushmm"
HOMES = {
    "CepstralHmms": "models",
    "ComposedHmms": "models",
    "SpectralRecognisers": "models",
    "BlindRecogniser": "recognition.blind",
    "StateNetwork": "recognition.state_network",
    "AdaptableRecogniser": "recognition.adaptable",
    "NoiseMappings": "recognition.adaptable",
    "Enhancer": "enhancement.band_gains",
    "Denoiser": "enhancement.denoiser",
}


def test_imports_point_one_way():
    for path in LIBRARY.rglob("[!_]*.py"):
        layer = LAYERS.index(path.relative_to(LIBRARY).parts[0].removesuffix(".py"))
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("hushmm."):
                assert LAYERS.index(node.module.split(".")[1]) <= layer, f"{path} imports {node.module}"


def contains(whole, part):
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], value) for key, value in part.items())
    return whole == part


@pytest.mark.parametrize("kind", HOMES)
def test_models_of_format_1_open_whole(kind, tmp_path):
    stored = ROOT / "tests/stored/v1" / kind
    save_model(tmp_path, load_model(stored, getattr(importlib.import_module(f"hushmm.{HOMES[kind]}"), kind)))
    assert contains(read_yaml(tmp_path / "model.yaml"), read_yaml(stored / "model.yaml"))
