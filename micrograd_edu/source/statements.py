"""The text of a cell's statements, with the learner's comments and layout left alone."""

import __future__

import ast
import io
import linecache
import re
import tokenize
import zlib
from functools import lru_cache
from types import CodeType

from micrograd_edu.source.names import DEFINITIONS

_CELL_MAGIC = re.compile(r"\A(\s*)%%(?:time|timeit|capture|prun|writefile|file)\b.*")  # of Python


def without_magics(cell: str) -> str:
    """Return `cell` with IPython's syntax translated to Python, and its lines where they were."""
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import

    code = _CELL_MAGIC.sub(r"\1", cell)
    blank = code[: len(code) - len(code.lstrip())].count("\n")  # IPython drops these lines
    return "\n" * blank + str(TransformerManager().transform_cell(code))  # type: ignore[no-untyped-call]


@lru_cache(maxsize=1024)
def parsed(cell: str) -> tuple[ast.stmt, ...]:
    """Return the statements of `cell`, which callers share. One that never ran may have none."""
    try:
        return tuple(ast.parse(cell).body)
    except (SyntaxError, ValueError):
        return ()


def on_record(text: str, title: str = "kept") -> str:
    """Return a file name to compile `text` under, by which tracebacks and `inspect` find it."""
    filename = f"<{title} {zlib.crc32(text.encode(errors='replace')):08x}>"
    linecache.cache[filename] = (len(text), None, text.splitlines(True), filename)
    return filename


@lru_cache(maxsize=256)
def compiled(text: str, title: str = "kept") -> list[tuple[ast.stmt, CodeType]]:
    """Return each statement of `text` with its code, so that they can run one at a time."""
    filename, flags = on_record(text, title), __future__.annotations.compiler_flag
    return [(s, compile(ast.Module([s], []), filename, "exec", flags)) for s in parsed(text)]


def first_line(statement: ast.stmt) -> int:
    """Return the number of the line on which `statement` begins, decorators included."""
    decorators = statement.decorator_list if isinstance(statement, DEFINITIONS) else []
    return decorators[0].lineno if decorators else statement.lineno


def text_of(statement: ast.stmt, source: str) -> str:
    """Return one statement of `source`, moved to the left margin."""
    if not isinstance(statement, DEFINITIONS):  # it may share its line with another
        return ast.get_source_segment(source, statement) or ""
    lines = source.split("\n")[first_line(statement) - 1 : statement.end_lineno]
    return with_margin("\n".join(lines), statement.col_offset, "")


def with_margin(text: str, columns: int, margin: str) -> str:
    """Put `margin` in the place of each line's first `columns`. Strings stay as they are."""
    quoted, before = set[int](), tokenize.NEWLINE
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if before != tokenize.INDENT:  # a docstring moves with its definition
            quoted.update(range(token.start[0] + 1, token.end[0] + 1))
        before = token.type
    return "\n".join(
        line if row in quoted else margin * bool(line) + line[:columns].lstrip() + line[columns:]
        for row, line in enumerate(text.split("\n"), 1)
    )
