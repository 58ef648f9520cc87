"""`micrograd-edu init` and `lab`."""

import json
import os
import shutil

import nbformat
import pytest
from nbformat.sign import NotebookNotary

from micrograd_edu.cli import main
from tools import chapters

FIRST = "00_start_here.ipynb"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))


@pytest.fixture
def launched(monkeypatch):
    commands = []
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(os, "execv", lambda program, command: commands.append(command[3:]))
    return commands


def edit(path, change):
    notebook = json.loads(path.read_bytes())
    change(notebook)
    path.write_text(json.dumps(notebook))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.ipynb")}


def test_init_copies_each_edition_to_its_own_place(tmp_path):
    assert main(["init"]) == main(["init", "--lang", "ja"]) == 0
    assert contents(tmp_path / "my-course") == contents(chapters.NOTEBOOKS)
    assert contents(tmp_path / "my-course/ja") == contents(chapters.NOTEBOOKS / "ja") != {}


def test_init_never_overwrites_and_tells_edits_from_newer_versions(tmp_path, capsys):
    folder = tmp_path / "私の コース"
    main(["init", str(folder)])
    edit(folder / FIRST, lambda nb: nb["cells"].pop())
    edit(
        folder / "01_slopes.ipynb", lambda nb: nb["metadata"]["micrograd_edu"].update(revision="0")
    )
    (folder / "03_chain_rule.ipynb").write_text("my notes")
    (folder / "10_training.ipynb").unlink()
    before = contents(folder)
    capsys.readouterr()

    assert main(["init", str(folder)]) == 0
    after, said = contents(folder), capsys.readouterr().out
    assert after.pop("10_training.ipynb") and after == before
    assert "newer versions:\n  01_slopes.ipynb\n" in said and FIRST not in said
    assert "cannot be read as that chapter:\n  03_chain_rule.ipynb\n" in said
    assert "rename yours" in said


def test_init_does_not_write_through_a_link(tmp_path):
    (tmp_path / FIRST).symlink_to(tmp_path / "elsewhere")
    assert main(["init", "."]) == 0
    assert not (tmp_path / "elsewhere").exists()


def test_init_onto_a_file_is_explained(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["init", "notes"]) == 2
    assert "Choose another folder" in capsys.readouterr().err
    assert (tmp_path / "notes").read_text() == "mine"


def test_lab_trusts_only_untouched_copies(tmp_path, launched):
    main(["init", "."])
    edit(tmp_path / "01_slopes.ipynb", lambda nb: nb["cells"].pop())
    main(["lab", "."])

    def trusted(name):
        return NotebookNotary().check_signature(nbformat.read(tmp_path / name, 4))

    assert trusted(FIRST) and not trusted("01_slopes.ipynb")


@pytest.mark.parametrize(
    ("words", "folder", "page", "passed_on"),
    [
        ("", "my-course", FIRST, ""),
        ("--port 8890", "my-course", FIRST, "--port 8890"),
        ("--no-browser mine --port=1", "mine", FIRST, "--no-browser --port=1"),
        ("mine --port 8890 --lang ja -y", "mine", f"ja/{FIRST}", "--port 8890 -y"),
    ],
)
def test_lab_passes_other_options_on(words, folder, page, passed_on, tmp_path, launched):
    main(["lab", *words.split()])
    ours = [f"--ServerApp.root_dir={tmp_path / folder}", f"--LabApp.default_url=/lab/tree/{page}"]
    assert launched == [ours + passed_on.split()]
    assert shutil.which("micrograd-edu")


def test_diagnose_warns_that_code_is_executed(capsys):
    with pytest.raises(SystemExit):
        main(["diagnose", "--help"])
    assert "code is executed" in " ".join(capsys.readouterr().out.split())


def test_diagnose_takes_a_class_name_and_a_language(tmp_path, capsys):
    (tmp_path / "mine.py").write_text(
        "class Node:\n"
        "    def __init__(self, data):\n"
        "        self.data, self.grad = data, 0.0\n"
        "    def __add__(self, other):\n"
        "        return Node(self.data - other.data)\n"
    )
    assert main(["diagnose", "mine.py"]) == 2
    assert main(["diagnose", "mine.py", "--class", "Node", "--lang", "ja"]) == 1
    assert "ます" in capsys.readouterr().out
