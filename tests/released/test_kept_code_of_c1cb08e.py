"""Release c1cb08e kept more than code. Never regenerate `stored/answers-c1cb08e`, which it wrote.

Five of those answers empty losses.txt as they load: by an assignment, a script's import, a default
argument, a decorator and a class body. `reflect_add_mul` has state, but no effect.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from micrograd_edu.checking import Wrong
from micrograd_edu.cli import main
from micrograd_edu.exercises import registry
from micrograd_edu.learner.engine.export import make_package
from micrograd_edu.learner.folder.records import Records
from micrograd_edu.learner.kernel import kernel
from micrograd_edu.mistakes import Mistake
from tests.quick_notebook import Notebook

TO_CHANGE = {
    "ch07.write_neg": "`log = open(",
    "ch08.write_mse": "`import script`",
    "ch09.write_neuron": "`log = open(",
    "ch10.write_decay": "`def halving_rate(step, first, every, log=open(",
    "ch10.write_hinge": "`@logged`",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(
        Path(__file__).parent / "stored/answers-c1cb08e", tmp_path / "micrograd-answers"
    )
    (tmp_path / "script.py").write_text("open('losses.txt', 'w').close()")
    (tmp_path / "losses.txt").write_text("0.5")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    kernel.__init__()


def old_cell(folder, id):
    return Records(folder).standings()[id].right.cell


def test_none_has_its_effect_and_each_says_what_to_change(folder, capsys):
    chapter = Notebook(10)
    assert main(["export", "--to", "out"]) == 0
    for said in (repr(chapter.run("my")), "".join(capsys.readouterr())):
        for id, code in TO_CHANGE.items():
            assert f"Ours stands in for your answer to `{id}`. {code}" in said
    assert (folder / "losses.txt").read_text() == "0.5"
    assert not any(
        "losses.txt" in path.read_text() for path in folder.glob("out/my_micrograd/*.py")
    )
    assert {standing.status for standing in Records(folder).standings().values()} == {"right"}
    assert "@logged" in repr(chapter.run("ex.write_hinge.answer()"))


def test_one_without_an_effect_runs_as_it_did_and_in_the_export_too(folder):
    assert Notebook(8).run("(1 + Value(2.0)).label") == "0.0 True"
    assert main(["export", "--to", "out"]) == 0
    program = "from my_micrograd import Value; print((1 + Value(2.0)).label)"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd="out", text=True)
    assert printed == "0.0 True\n"


def test_its_cell_stays_right_if_it_still_runs_and_is_refused_if_not(folder):
    chapter = Notebook(7)
    chapter.run("display = print")
    verdict = chapter.run(old_cell(folder, "ch07.reflect_add_mul"))
    assert verdict.ok and "grown stricter" in repr(verdict)
    verdict = chapter.run(old_cell(folder, "ch07.write_neg"))
    chapter.run("log.close()")
    assert verdict.mistake == "cannot-keep" and "stays in your engine" not in repr(verdict)


@pytest.mark.parametrize("first", ["its own cell", "a later answer"])
def test_a_stricter_check_is_told_once_and_takes_nothing_away(folder, monkeypatch, first):
    def stricter(_answer, _engine):
        raise Wrong(Mistake.UNUSABLE, "It shares memory.")

    def check(which):
        chapter = Notebook(14)
        chapter.run("import numpy as np\nTensor = my.Tensor")
        own = old_cell(folder, "ch14.write_tensor")
        return chapter.run(own if which == "its own cell" else chapter.cell("write_unbroadcast"))

    monkeypatch.setattr(registry.exercises()["ch14.write_tensor"], "judge", stricter)
    verdicts = [check(which) for which in (first, "its own cell", "a later answer")]
    assert all(verdicts)
    assert [repr(verdict).count("It shares memory.") for verdict in verdicts] == [1, 0, 0]
    assert Records(folder).standings()["ch14.write_tensor"].status == "right"
    assert "Yours: `Tensor`" in repr(Notebook(15).run("my"))

    chapter = Notebook(14)
    chapter.run("import numpy as np")
    assert not chapter.run(f"# changed\n{old_cell(folder, 'ch14.write_tensor')}").ok


def test_its_tensor_trains_a_gpt_of_our_pieces():
    my = Notebook(19).run("my")
    assert "Yours: `Tensor`" in repr(my)
    gpt = my.GPT(3, 3, 8, 2, np.random.default_rng(0))
    first, *_, last = my.fit(my.Adam(gpt.parameters(), 0.1), lambda: my.word_loss(gpt, [[2, 1]]), 9)
    assert last < first / 2


@pytest.mark.parametrize("token", ["hunter2", "hunter2's"])
def test_a_string_that_it_copied_stays_out_of_the_export(folder, token):
    (path,) = folder.glob("micrograd-answers/*reflect_add_mul*")
    entry = json.loads(path.read_bytes())
    entry["code"]["helpers"] = [[f"TOKEN = {token!r}"]]
    entry["code"]["pieces"]["Value.__radd__"] = ["def __radd__(self, other): return TOKEN"]
    path.write_text(json.dumps(entry))
    assert Notebook(8).run("1 + Value(2.0)") == token
    package = make_package(Records(folder))
    assert not any("hunter2" in text for text in package.files.values())
    assert any("`TOKEN`" in notice for notice in package.notices)
