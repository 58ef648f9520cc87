"""A learner's copy of a chapter, renamed and opened with plain JupyterLab, keeps its language."""

import shutil

import pytest

from tools import chapters
from tools.browser import open_notebook


@pytest.mark.parametrize(("lang", "right"), [("en", "Right."), ("ja", "正解")])
def test_a_solved_exercise_is_judged_in_the_notebooks_language(browser, lab, lang, right):
    name = f"私の ノート/copy {len(lang + right)}.ipynb"
    (lab.folder / name).parent.mkdir(exist_ok=True)
    shutil.copy(chapters.notebook_path("02_values_and_graphs", lang), lab.folder / name)
    solved = chapters.assemble("02_values_and_graphs", answers="solution").cells
    index = next(i for i, cell in enumerate(solved) if "exercise" in cell.metadata)
    with open_notebook(browser, lab, name) as tab:
        pictures = tab.page.locator(".jp-Notebook img")
        assert pictures.count() >= 3  # though nothing has run, and the notebook is untrusted
        tab.page.wait_for_function(
            "[...document.querySelectorAll('.jp-Notebook img')].every(i => i.naturalWidth)"
        )
        tab.page.evaluate(
            "([i, code]) => jupyterapp.shell.currentWidget.model.cells.get(i)"
            ".sharedModel.setSource(code)",
            [index, solved[index].source],
        )
        tab.run_all()
        verdict = tab.page.locator(".jp-Cell").nth(index).locator(".jp-Cell-outputArea")
        assert right in verdict.inner_text()
        assert tab.outside == []
