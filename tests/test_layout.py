import ast

from helpers import ROOT

LAYERS = ["base", "parallel", "signal", "features", "hmm", "network", "mixer", "compensation", "enhancement", "graph"]
LAYERS += ["search", "acoustic", "recognition", "io", "api", "workflow", "recipe", "cli"]
LIBRARY = ROOT / "steps/libs/hushmm"


def test_imports_point_one_way():
    for path in LIBRARY.rglob("[!_]*.py"):
        layer = LAYERS.index(path.relative_to(LIBRARY).parts[0].removesuffix(".py"))
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("hushmm."):
                assert LAYERS.index(node.module.split(".")[1]) <= layer, f"{path} imports {node.module}"
