"""Which names a statement sets, changes and needs. Nothing else in the package works this out."""

import ast
import symtable
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

_MUTATORS = {"update", "append", "extend", "add", "setdefault", "insert", "pop", "remove", "clear"}


def run_now(root: ast.AST | None) -> Iterator[ast.AST]:
    """Yield the nodes of `root`, leaving out the insides of functions and classes."""
    todo = [root] if root else []
    for node in todo:
        yield node
        if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
            todo += ast.iter_child_nodes(node)


def names_set(root: ast.AST) -> set[str]:
    """Return the names that `root` may set, in its loops and branches too. A star import's is *."""
    nodes = list(run_now(root))
    private = {n for c in nodes if isinstance(c, ast.comprehension) for n in ast.walk(c.target)}
    found = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
    for node in nodes:
        match node:
            case ast.alias(name, alias):
                found.add(alias or name.partition(".")[0])
            case ast.Name(name, ast.Store()) | ast.MatchAs(_, str(name)) if node not in private:
                found.add(name)
    return found


def names_bound(statement: ast.stmt) -> set[str]:
    """Return the names that `statement` is sure to set, as a definition, import or assignment."""
    is_plain = isinstance(statement, (*DEFINITIONS, *IMPORTS, ast.Assign, ast.AnnAssign))
    return names_set(statement) if is_plain else set()


def names_changed(root: ast.AST, *, by_methods: bool = True) -> set[str]:
    """Return the names whose objects `root` assigns into, or alters with a method like `append`."""
    found = set()
    for node in run_now(root):
        match node:
            case ast.Attribute(owner, _, ctx) | ast.Subscript(owner, _, ctx):
                changes = not isinstance(ctx, ast.Load)
            case ast.Call(ast.Attribute(owner, method)):
                changes = by_methods and method in _MUTATORS
            case ast.Call(ast.Name("setattr"), [owner, *_]):
                changes = True
            case _:
                continue
        while isinstance(owner, (ast.Attribute, ast.Subscript)):
            owner = owner.value
        if changes and isinstance(owner, ast.Name):
            found.add(owner.id)
    return found


def names_altered(source: str) -> set[str]:
    """Return the names that functions in `source` set as globals, or whose objects they alter."""
    return set(reach(source).sets_later).union(
        *(
            names_changed(part)
            for node in ast.walk(ast.parse(source))
            if isinstance(node, (*FUNCTIONS, ast.Lambda))
            for part in ast.iter_child_nodes(node)
        )
    )


class Reach(NamedTuple):
    """The names outside itself that some code reaches for."""

    now: tuple[str, ...]  # as it runs
    later: tuple[str, ...]  # when a function that it defines is called
    sets_later: tuple[str, ...]  # what such a function declares `global`, and assigns


@lru_cache(maxsize=1024)  # each check assembles the same pieces several times
def reach(source: str) -> Reach:
    """Return what `source` needs, in the order of its scopes. Raises `SyntaxError`."""
    now, later, sets_later = list[str](), list[str](), list[str]()

    def search(scope: symtable.SymbolTable, needs: list[str]) -> None:
        if isinstance(scope, symtable.Function) and scope.get_name() != "genexpr":
            needs = later
        for symbol in scope.get_symbols():
            if symbol.is_referenced() and symbol.is_global():
                needs.append(symbol.get_name())
            if symbol.is_declared_global() and symbol.is_assigned() and needs is later:
                later.append(symbol.get_name())  # `count += 1` is not marked as a reference
                sets_later.append(symbol.get_name())
        for inner in scope.get_children():
            search(inner, needs)

    search(symtable.symtable(_as_generators(source), "<answer>", "exec"), now)
    for node in run_now(ast.parse(source)):
        if isinstance(node, ast.ClassDef):
            now += _read_before_set(node)
    return Reach(*(tuple(dict.fromkeys(names)) for names in (now, later, sets_later)))


def _as_generators(source: str) -> str:
    """Make each comprehension a generator. Python 3.12 on lists its variables as outer names."""
    tree = ast.parse(source)
    kinds = (ast.ListComp, ast.SetComp, ast.DictComp)
    found: list[Any] = [node for node in ast.walk(tree) if isinstance(node, kinds)]
    for node in found:
        if isinstance(node, ast.DictComp):
            vars(node)["elt"] = ast.Tuple([node.key, node.value], ast.Load())
        node.__class__ = ast.GeneratorExp
    return ast.unparse(tree) if found else source


def _read_before_set(cls: ast.ClassDef) -> Iterator[str]:
    """Yield the names that a class takes from outside for its own, as in `relu = relu`."""
    unset = set[str]().union(*map(names_bound, cls.body))
    for member in cls.body:
        names = (node for node in run_now(member) if isinstance(node, ast.Name))
        yield from (n.id for n in names if n.id in unset and isinstance(n.ctx, ast.Load))
        unset -= names_set(member)


def names_needed(source: str, *, at_once: bool = False) -> tuple[str, ...]:
    """Return the names that `source` looks up outside itself: ever, or else as it is defined."""
    if at_once:
        return reach(f"from __future__ import annotations\n{source}").now
    return tuple(dict.fromkeys(reach(source).now + reach(source).later))


def modules_imported(source: str) -> set[str]:
    """Return the top-level packages that `source` imports, anywhere in it."""
    found: list[str] = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            found.append(node.module or "")
    return {name.partition(".")[0] for name in found}
