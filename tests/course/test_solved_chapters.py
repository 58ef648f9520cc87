"""Each chapter, run once more with the solutions filled in."""

import pytest

from tools import chapters
from tools.notebooks import execute


def verdicts(notebook):
    cells = [cell for cell in notebook.cells if "exercise" in cell.metadata]
    return {cell.metadata.exercise: cell.outputs[-1].data["text/plain"] for cell in cells}


def lesson_outputs(notebook):
    return [
        [output.get("text") or output.data["text/plain"] for output in cell.outputs]
        for cell in notebook.cells
        if cell.cell_type == "code" and not cell.metadata
    ]


@pytest.mark.parametrize("name", [name for name in chapters.names() if name[:2].isdigit()])
def test_every_check_passes_and_no_other_output_changes(name):
    if reason := chapters.cannot_run(name):
        pytest.skip(reason)
    path = chapters.notebook_path(name, "en")
    shipped, solved = chapters.read_notebook(path), chapters.assemble(name, answers="solution")
    execute(solved, path, "--DisplayFormatter.active_types=text/plain")  # nbval draws the rest

    assert verdicts(shipped)
    assert all(text.startswith("○ Not attempted") for text in verdicts(shipped).values())
    assert verdicts(solved) == dict.fromkeys(verdicts(shipped), "✓ Right.")
    assert lesson_outputs(solved) == lesson_outputs(shipped)
