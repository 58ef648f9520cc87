"""Joining pieces into modules. Chapters run this source and show it, and `export` writes it out."""

import ast
import builtins
import sys
from dataclasses import dataclass, replace
from functools import lru_cache

from micrograd_edu import source, taught
from micrograd_edu.course import MODULES
from micrograd_edu.learner.engine.pieces import Piece
from micrograd_edu.source import Code


@dataclass(frozen=True)
class Block:
    """Some whole lines of a module, and the piece that they are, or are a helper of."""

    text: str
    piece: Piece | None = None
    gap: int = 2  # blank lines before it
    serves: tuple[Piece, ...] = ()  # of a helper: all the pieces that need it


@dataclass(frozen=True)
class Module:
    name: str
    blocks: tuple[Block, ...]

    @property
    def source(self) -> str:
        return "".join("\n" * block.gap + block.text + "\n" for block in self.blocks)

    @property
    def pieces(self) -> list[Piece]:
        return list({b.piece.name: b.piece for b in self.blocks if b.piece}.values())

    def block_at(self, line: int) -> Block:
        """Return the block that line number `line` of `source` is in."""
        for block in self.blocks:
            line -= block.gap + block.text.count("\n") + 1
            if line <= 0:
                return block
        return Block("")


def assemble(pieces: list[Piece]) -> list[Module]:
    """Return the modules that hold `pieces`."""
    homes = tuple((p.name, p.exercise.module) for p in pieces if "." not in p.name)
    grouped = {name: tuple(p for p in pieces if p.exercise.module == name) for name in MODULES}
    return [_module(name, own, homes) for name, own in grouped.items() if own]


@lru_cache(maxsize=256)  # a check runs the engine several times, and few of its modules differ
def _module(name: str, own: tuple[Piece, ...], all_homes: tuple[tuple[str, str], ...]) -> Module:
    homes = dict(all_homes)
    pieces = _without_clashes(list(own), {*homes, *vars(builtins)})
    helpers: dict[str, Block] = {}
    for piece in pieces:
        for text in _helpers_of(piece):
            block = helpers.get(text, Block(text, piece))
            helpers[text] = replace(block, serves=(*block.serves, piece))
    imports = [block for block in helpers.values() if block.text.startswith(("import ", "from "))]
    statements = [[block] for block in helpers.values() if block not in imports]
    for piece in pieces:
        if "." not in piece.name:
            methods = [p for p in pieces if p.name.startswith(f"{piece.name}.")]
            statements.append(_definition(piece, methods))
    body = _in_running_order(statements)
    text = "\n".join(block.text for block in body)
    head = [Block(f'"""{taught.summary(name)}"""', gap=0), *_imports(name, text, imports, homes)]
    return Module(name, (*head, *body))


def _in_running_order(statements: list[list[Block]]) -> list[Block]:
    """Put each statement after those that it needs in order to run, as `ZERO = Value(0)` does."""
    texts = ["\n".join(block.text for block in blocks) for blocks in statements]
    parsed = [ast.parse(text).body[0] for text in texts]
    setters = {name: i for i, node in enumerate(parsed) for name in source.names_bound(node)}
    seen, ordered = set[int](), list[Block]()

    def needs(i: int, at_once: bool) -> list[int]:
        return [setters[n] for n in source.names_needed(texts[i], at_once=at_once) if n in setters]

    def place(i: int) -> None:
        if i in seen:
            return
        seen.add(i)
        first = needs(i, at_once=isinstance(parsed[i], source.DEFINITIONS))
        for other in first:  # it may call what it names, as it does a decorator
            first += [j for j in needs(other, False) if j not in first and i not in needs(j, True)]
        for other in first:
            place(other)
        ordered.extend(statements[i])

    # Assignments wait, unless a definition needs them; those that need nothing open the module.
    for i in sorted(
        range(len(texts)),
        key=lambda i: not isinstance(parsed[i], source.DEFINITIONS) and bool(needs(i, False)),
    ):
        place(i)
    return ordered


def _helpers_of(piece: Piece) -> list[str]:
    """Return those of an answer's helpers that this piece of it needs."""
    needed, found = set(source.names_needed(piece.code.pieces[piece.name])), set()
    for _round in piece.code.helpers:  # helpers may need each other, in any order
        for text in piece.code.helpers:
            if text not in found and _bound_by(text) & needed:
                found.add(text)
                needed.update(source.names_needed(text))
    packages = source.modules_imported("\n".join(found))  # `import a.b` serves `import a as c` too
    parts = tuple(f"import {package}." for package in packages)
    found |= {text for text in piece.code.helpers if text.startswith(parts) and " as " not in text}
    return [text for text in piece.code.helpers if text in found]


def _bound_by(statement: str) -> set[str]:
    return source.names_bound(ast.parse(statement).body[0])


def _without_clashes(pieces: list[Piece], reserved: set[str]) -> list[Piece]:
    """Rename a helper that has the name of a piece, a builtin, or another answer's helper."""
    meanings: dict[str, object] = dict.fromkeys(reserved)
    settled: dict[int, Code] = {}
    for code in {id(piece.code): piece.code for piece in pieces}.values():
        changes: dict[str, str] = {}
        for text in code.helpers:
            meaning = source.renamed(text, changes)
            if text.startswith("import ") and " as " not in text:  # `import a.b` sets `a` too
                meaning = text.partition(".")[0]
            for name in sorted(_bound_by(text)):
                new, number = name, 1
                while meanings.setdefault(new, meaning) != meaning:
                    new = f"{name}_{(number := number + 1)}"
                if new != name:
                    changes[name] = new
        settled[id(code)] = Code(
            {name: source.renamed(text, changes) for name, text in code.pieces.items()},
            tuple(_renamed_helper(text, changes) for text in code.helpers),
        )
    return [replace(piece, code=settled[id(piece.code)]) for piece in pieces]


def _renamed_helper(text: str, changes: dict[str, str]) -> str:
    name, *others = _bound_by(text) or [""]  # only an assignment sets several, as plain names
    return source.renamed(text, changes, defines=None if others else changes.get(name))


def _definition(piece: Piece, methods: list[Piece]) -> list[Block]:
    """Return a function, or a class with the `methods` that later exercises have added to it."""
    text = piece.code.pieces[piece.name]
    if not methods:
        return [Block(text, piece)]
    (cls,) = ast.parse(text).body
    assert isinstance(cls, ast.ClassDef)
    lines = text.split("\n")
    # A class that grows needs room for more attributes, and a later method replaces an earlier.
    replaced = {"__slots__", *(method.name.partition(".")[2] for method in methods)}
    for member in reversed(cls.body):
        if source.names_bound(member) & replaced:
            del lines[source.first_line(member) - 1 : member.end_lineno]
    start = source.first_line(cls.body[0]) - 1
    members = source.with_margin("\n".join(lines[start:]), cls.body[0].col_offset, "    ")
    heading = [line.replace("slots=True", "slots=False") for line in lines[:start]]  # a dataclass's
    return [
        Block("\n".join([*heading, members.strip("\n")]), piece),
        *(Block(source.with_margin(m.code.pieces[m.name], 0, "    "), m, gap=1) for m in methods),
    ]


def _imports(module: str, body: str, imports: list[Block], homes: dict[str, str]) -> list[Block]:
    """Return the imports in their usual groups: the future, the standard library, others, ours."""
    nodes = ast.walk(ast.parse(body))
    annotated = any(getattr(n, "annotation", None) or getattr(n, "returns", None) for n in nodes)
    statements = source.parsed("\n".join([*(block.text for block in imports), body]))
    if "display" in set(source.names_needed(body)).difference(*map(source.names_bound, statements)):
        imports = [*imports, Block("from IPython.display import display")]  # a kernel's builtin
    imports = sorted(imports, key=lambda block: (block.text.startswith("from"), block.text))
    standard = [b for b in imports if source.modules_imported(b.text) <= sys.stdlib_module_names]
    needed = sorted(homes.keys() & source.names_needed(body))
    siblings = {m: [n for n in needed if homes[n] == m] for m in sorted(MODULES) if m != module}
    groups = [
        [Block("from __future__ import annotations")] if annotated else [],
        standard,
        [block for block in imports if block not in standard],
        [Block(f"from .{m} import {', '.join(names)}") for m, names in siblings.items() if names],
    ]
    return [replace(block, gap=int(not i)) for group in groups for i, block in enumerate(group)]
