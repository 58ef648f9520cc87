"""A whole learner: a fresh folder, a new kernel for each chapter that builds, and an export."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from nbformat.v4 import new_code_cell

from micrograd_edu.cli import main
from micrograd_edu.exercises import registry
from micrograd_edu.exercises.solutions import solution_of
from tools import chapters
from tools.notebooks import execute

_, *PARTS = re.split(
    r"^# %% (.+)\n", Path(__file__).with_name("a_learners_answers.txt").read_text(), flags=re.M
)
ANSWERS = dict(zip(PARTS[::2], PARTS[1::2]))
PLAYED = sorted({e.chapter for e in registry.exercises().values() if e.builds})
EXERCISES = [e for e in registry.exercises().values() if e.chapter in PLAYED]
NETWORK = {"Value.__mul__", "Value.backward", "Neuron.__call__", "Layer.__call__", "MLP.__call__"}
# In these chapters, training must go through these pieces of the learner's engine.
TRAINED_BY = {
    9: {"descend", "mse", *NETWORK},
    10: {"train", "hinge", "batches", *NETWORK},
    19: {"word_loss", "GPT.__call__", "attention", "Tensor.backward", "Adam.step"},
}

# Notes the functions that run in the first steps of a cell's training loop.
WATCH = """
import sys
ran = globals().get("ran", set())
TRAINS = "descend", "train", "fit_steps"  # the last is a step of `fit`
def note(frame, event, _, left=[]):
    code = frame.f_code
    if left:
        ran.add((code.co_filename, code.co_qualname))
        left.pop()
        if not left or (event == "return" and frame is note.loop):
            sys.setprofile(None)
    elif code.co_filename.startswith("<my_micro") and code.co_name in TRAINS:
        note.loop = frame
        ran.add((code.co_filename, code.co_qualname))
        left += [0] * 200_000
get_ipython().events.register("post_run_cell", lambda result: sys.setprofile(None))
sys.setprofile(note)
"""
TRAIN = """
import importlib.util, random, sys
sys.path += sys.argv[2:]
assert importlib.util.find_spec("micrograd_edu") is None
from my_micrograd import MLP, Value, descend, invent, load_model, mse
import numpy as np
random.seed(0)
model, xs = MLP(2, [4, 1]), [[0, 0], [0, 1], [1, 0], [1, 1]]
descend(lambda: mse([model(x) for x in xs], [-1, 1, 1, -1]), model.parameters(), 0.1, 300)
print([model(x).data > 0 for x in xs], isinstance(model(xs[0]), Value))
print(ascii(invent(*load_model(sys.argv[1]), 20, np.random.default_rng(0))))
"""


def play(folder, chapter, solving):
    """Run a chapter with the answers to `solving` typed in. Return its text, and what it noted."""
    (path,) = folder.glob(f"{chapter:02}_*.ipynb")
    notebook, typed = chapters.read_notebook(path), {}
    for cell in notebook.cells:
        exercise = chapters.exercise_of(path.stem, cell)
        if exercise in solving:
            ours = exercise.as_cell(solution_of(exercise))
            cell.source = ANSWERS[exercise.id] if exercise.builds else ours
            typed[exercise.id] = cell
        elif chapter in TRAINED_BY and cell.cell_type == "code" and not exercise:
            cell.source = WATCH + cell.source.replace(
                "model_file = None", "model_file = 'gpt.json'"
            )
    if chapter <= 7 and EXERCISES[1] not in solving:  # any cell can be run again, in any order
        code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        notebook.cells += map(new_code_cell, reversed(code))
    noted = "print([list(globals().get(name, [])) for name in ('ran', 'invented')])"
    notebook.cells.append(new_code_cell(f"{noted}\nmy"))
    execute(notebook, path, "--DisplayFormatter.active_types=text/plain")
    for id, cell in typed.items():
        assert (verdict := cell.outputs[-1].data["text/plain"]).startswith("✓"), (id, verdict)
    noted, whose = notebook.cells[-1].outputs
    return whose.data["text/plain"], *ast.literal_eval(noted.text)


def test_the_learner_has_an_answer_of_their_own_to_every_building_exercise():
    assert list(ANSWERS) == [e.id for e in EXERCISES if e.builds]


@pytest.mark.parametrize(
    "every", [1, pytest.param(2, marks=pytest.mark.repeat)], ids=["all solved", "half skipped"]
)
def test_from_a_fresh_folder_to_a_package_that_trains(every, tmp_path, capsys):
    folder, solving = tmp_path / "course", [e for e in EXERCISES if e.chapter <= 19][::every]
    assert main(["init", str(folder)]) == 0
    for chapter in PLAYED[: PLAYED.index(19) + 1]:
        whose, ran, invented = play(folder, chapter, solving)
        if every == 1:
            assert whose.startswith("Every piece that runs here is yours")
        elif chapter >= 7:
            assert "Yours:" in whose and "Ours, standing in" in whose
        if chapter in TRAINED_BY:
            theirs = {name for file, name in ran if file.startswith("<my_micrograd")}
            helpers = {"lift", "Value.__mul__.<locals>.rule"} if chapter < 19 else {"pair", "moved"}
            assert theirs >= TRAINED_BY[chapter] | (helpers if every == 1 else set())
            assert [file for file, _ in ran if "micrograd_edu" in Path(file).parts] == []

    capsys.readouterr()
    assert main(["progress", str(folder), "--json"]) == 0
    statuses = json.loads(capsys.readouterr().out)["exercises"]
    assert [e.id for e in solving if statuses[e.id] != "right"] == []

    package, installed = tmp_path / "package", tmp_path / "installed"
    assert main(["export", str(folder), "--to", str(package)]) == 0
    assert (" and 0 come from" in (package / "README.md").read_text("utf-8")) == (every == 1)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "--no-deps", "--target", installed, package], check=True)
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=package, check=True)
    paths = [folder / "gpt.json", installed, Path(np.__file__).parents[1]]
    printed = subprocess.check_output([sys.executable, "-ISc", TRAIN, *paths], text=True)
    assert len(set(invented)) > 10
    assert printed.splitlines() == ["[False, True, True, False] True", ascii(invented)]


@pytest.mark.repeat
def test_part_five_without_the_weights_gives_a_package_that_passes_its_tests(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    folder, package = tmp_path / "course", tmp_path / "package"
    assert main(["init", str(folder)]) == 0
    for chapter in PLAYED[PLAYED.index(19) + 1 :]:
        play(folder, chapter, EXERCISES)
    assert main(["export", str(folder), "--to", str(package)]) == 0
    assert re.search(r"`gpt2.py` \| `.*` \|  \|", (package / "NOTICE.md").read_text("utf-8"))
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=package, check=True)
