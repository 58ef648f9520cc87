"""Running Graphviz through pygraphviz, whose wheels bundle it, so that no `dot` is needed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def run_graphviz(source: str, file_format: str = "svg", engine: str = "dot") -> bytes:
    """Lay out the DOT text in `source`, and return the picture."""
    import pygraphviz

    with _quiet_stderr():
        try:
            return bytes(pygraphviz.AGraph(string=source).draw(format=file_format, prog=engine))
        except ValueError as error:
            raise ValueError(
                f"Graphviz could not draw this graph as {file_format!r} ({error}). "
                "Formats that work are 'svg', 'png' and 'pdf'."
            ) from None


@contextmanager
def _quiet_stderr() -> Iterator[None]:
    """Hide Fontconfig's warnings, which go to descriptor 2 and would show in red in a cell."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
