"""A digest of the code that a script can reach: its own text, and each definition that it uses, however indirectly.

So a change to the decoder redoes the decoding and trains nothing. Comments and layout in a module do not count.
"""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from hushmm.workflow.contents import digest_of

LIBRARIES = Path(__file__).parents[2]
_ON_IMPORT = ""  # the name of the statements that define nothing
_EVERYTHING = "*"
Symbol = tuple[Path, str]  # a module, and a name in it


def _names_bound(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return [] if is_docstring else [_ON_IMPORT]


@cache
def _definitions(module: Path) -> dict[str, list[ast.stmt]]:
    found: dict[str, list[ast.stmt]] = {}
    try:
        statements = ast.parse(module.read_bytes()).body
    except SyntaxError as error:  # running it will report this
        return {_ON_IMPORT: [ast.Expr(ast.Constant(str(error)))]}
    for statement in statements:
        if isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                name = _ON_IMPORT if alias.name == _EVERYTHING else alias.asname or alias.name
                found.setdefault(name, []).append(ast.ImportFrom(statement.module, [alias], statement.level))
        else:
            for name in _names_bound(statement):
                found.setdefault(name, []).append(statement)
    return found


@cache
def _locate(name: str, folders: tuple[Path, ...]) -> list[Path]:
    """A module's file. Installed packages have none here, and do not count."""
    stems = (folder.joinpath(*name.split(".")) for folder in folders)
    return [path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()][:1]


def _used(statement: ast.stmt, module: Path, folders: tuple[Path, ...]) -> Iterator[Symbol]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            yield module, node.id
        elif isinstance(node, ast.Import):
            yield from ((path, _EVERYTHING) for alias in node.names for path in _locate(alias.name, folders))
        elif isinstance(node, ast.ImportFrom):
            roots = (module.parents[node.level - 1],) if node.level else folders
            for alias in node.names:
                yield from ((path, alias.name) for path in _locate(node.module or "__init__", roots))
                yield from ((path, _EVERYTHING) for path in _locate(f"{node.module or ''}.{alias.name}", roots))


@cache
def _examine(symbol: Symbol, folders: tuple[Path, ...]) -> tuple[list[str], set[Symbol]]:
    """A definition's text without its layout, and what it uses."""
    module, name = symbol
    definitions = _definitions(module)
    if name == _EVERYTHING:
        return [], {(module, other) for other in definitions}
    statements = definitions.get(name, [])
    texts = [ast.dump(statement) for statement in statements if not isinstance(statement, ast.ImportFrom)]
    return texts, {(module, _ON_IMPORT)}.union(*(_used(statement, module, folders) for statement in statements))


def reachable_code(script: Path) -> tuple[str, list[str]]:
    """The digest, and the files that it was taken from."""
    folders = (script.parent, LIBRARIES)
    seen = {(script, _EVERYTHING)}
    waiting = list(seen)
    while waiting:
        found = _examine(waiting.pop(), folders)[1] - seen
        seen |= found
        waiting += found
    texts = sorted(text for symbol in seen for text in _examine(symbol, folders)[0])
    modules = sorted({module for module, _ in seen})
    templates = [path for module in modules if (path := module.with_suffix(".html")).is_file()]
    return digest_of([*texts, *map(Path.read_bytes, templates)]), list(map(str, modules + templates))
