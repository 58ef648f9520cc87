"""Reads a script or a notebook into top-level statements, however it was saved or mistyped."""

import ast
import codecs
import io
import json
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from micrograd_edu.diagnosis import _messages as text
from micrograd_edu.diagnosis._messages import say

_BOMS = (  # UTF-32 first, as its little-endian mark begins with that of UTF-16
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$)")
_PYTHON_CELL_MAGICS = {"time", "timeit", "capture", "prun", "writefile", "file"}
_STARTS_A_STATEMENT = re.compile(r"(?![\s#)\]}]|$|(?:else|elif|except|finally)\b)")


class CannotJudge(Exception):
    """Carries the message that goes with exit code 2."""


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement. If it is not valid Python, `node` is None and `problem` says why."""

    cell: int | None
    line: int
    node: ast.stmt | None
    text: str = ""
    problem: str = ""

    @property
    def place(self) -> str:
        return place(self.cell, self.line)


def place(cell: int | None, line: int) -> str:
    return say(text.AT_CELL if cell else text.AT_LINE, cell=cell, line=line)


def read(path: Path, shown: str) -> list[Statement]:
    """Return the statements of `path`, which messages call `shown`."""
    try:
        content = _decode(path.read_bytes())
    except OSError as error:
        raise CannotJudge(say(text.UNREADABLE, file=shown, reason=error.strerror)) from None
    if "\0" in content:
        raise CannotJudge(say(text.NOT_TEXT, file=shown))
    # A browser may save a notebook as .txt or .json.
    if path.suffix.lower() != ".ipynb" and not re.match(r'\s*\{\s*"', content):
        return list(_statements(None, content))
    try:
        cells = list(_code_cells(json.loads(content)))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise CannotJudge(say(text.NOT_A_NOTEBOOK, file=shown)) from None
    return [statement for cell, code in cells for statement in _statements(cell, code)]


def _decode(raw: bytes) -> str:
    encodings = [encoding for mark, encoding in _BOMS if raw.startswith(mark)]
    if b"\0" in raw[:2]:  # UTF-16 without a mark
        encodings.append("utf-16-le" if raw[0] else "utf-16-be")
    encodings.append("utf-8-sig")
    with suppress(SyntaxError):
        encodings.append(tokenize.detect_encoding(io.BytesIO(raw).readline)[0])
    for encoding in (*encodings, "cp932", "euc-jp"):
        with suppress(UnicodeError):
            return raw.decode(encoding).lstrip("\ufeff").rstrip("\x1a\0")
    return raw.decode("latin-1")  # a wrong guess garbles only comments and labels


def _code_cells(notebook: object) -> Iterator[tuple[int, str]]:
    if not isinstance(notebook, dict):
        raise TypeError
    cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
    for number, cell in enumerate(cells, 1):
        if cell["cell_type"] == "code":
            code = "".join(cell.get("source") or cell.get("input") or "")
            magic = re.match(r"\s*%%(\w+)", code)
            if not magic or magic[1] in _PYTHON_CELL_MAGICS:
                yield number, code


def _statements(cell: int | None, code: str) -> Iterator[Statement]:
    lines = re.split(r"\r*\n|\r", code)
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    if indent := first[: len(first) - len(first.lstrip())]:  # IPython forgives an indented cell
        lines = [line.removeprefix(indent) for line in lines]
    start = 0
    while start < len(lines):
        try:
            body, broken, start = _parse(lines, start, len(lines)), None, len(lines)
        except SyntaxError as error:
            at = min(max((error.lineno or 0) - 1, start), len(lines) - 1)
            if _mend(lines, at, error):
                continue
            body, begin, start = _cut_out(lines, start, at)
            broken = Statement(cell, at + 1, None, "\n".join(lines[begin:start]), error.msg)
        yield from (Statement(cell, node.lineno, node) for node in _flatten(body))
        if broken:
            yield broken


def _parse(lines: list[str], start: int, stop: int) -> list[ast.stmt]:
    return ast.parse("\n" * start + "\n".join(lines[start:stop]) + "\n").body


def _mend(lines: list[str], at: int, error: SyntaxError) -> bool:
    """Take out a magic, or even out white space that came with a paste. Tell whether it did."""
    before = list(lines)
    if magic := _MAGIC.match(lines[at]):
        lines[at] = magic[1] + "pass"
    elif isinstance(error, IndentationError):
        lines[:] = [line.expandtabs(4) for line in lines]
    else:
        lines[at] = lines[at].translate({0xA0: " ", 0x3000: "  ", 0x200B: "", 0xFEFF: ""})
    return lines != before


def _cut_out(lines: list[str], start: int, at: int) -> tuple[list[ast.stmt], int, int]:
    """Return the valid statements before line `at`, and the range of the broken one."""
    starts = [i for i in range(start + 1, len(lines)) if _STARTS_A_STATEMENT.match(lines[i])]
    body: list[ast.stmt] = []
    begin = start
    for i in reversed([i for i in starts if i <= at]):
        with suppress(SyntaxError):
            body, begin = _parse(lines, start, i), i
            break
    end = next((i for i in starts if i > begin and not lines[i - 1].startswith("@")), len(lines))
    return body, begin, end


def _flatten(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Split statements whose parts may be needed separately."""
    for node in body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            yield from _flatten(node.body)
        elif isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
        else:
            yield node
