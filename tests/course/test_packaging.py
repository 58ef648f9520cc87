"""The wheel, the conda environment, and which libraries the package uses where."""

import re
import subprocess
import sys
import tomllib
import zipfile

import grimp
import yaml
from hatchling.builders.wheel import WheelBuilder

from micrograd_edu import source
from tools.chapters import NOTEBOOKS, ROOT

PACKAGE = ROOT / "micrograd_edu"
CORE = ["graph.py", "engine.py", "nn.py", "losses.py", "optim.py", "gradcheck.py"]
CORE += ["lecture.py", "dual.py", "tensor/*.py", "plumbing/*.py"]


def libraries_of(*patterns):
    texts = [path.read_text("utf-8") for pattern in patterns for path in PACKAGE.glob(pattern)]
    assert len(texts) >= len(patterns)
    found = {name for text in texts for name in source.modules_imported(text)}
    return found - {"micrograd_edu", *sys.stdlib_module_names}


def test_only_the_runtime_uses_what_a_browser_lacks():
    native = re.compile(r"(?:import|from) (?:ctypes|threading|signal|psutil|pygraphviz)\b")
    users = {p.parent.name for p in PACKAGE.rglob("*.py") if native.search(p.read_text("utf-8"))}
    assert users == {"runtime", "classroom"}  # which is a command, and never runs in a browser


def test_the_core_draws_nothing_and_the_engine_stands_alone():
    assert libraries_of(*CORE) == {"numpy", "webencodings"}
    graph = grimp.build_graph("micrograd_edu", cache_dir=None)
    beneath = {"graph.py", "plumbing/careful.py", "plumbing/updates.py"}
    assert graph.find_upstream_modules("micrograd_edu.engine") == {
        "micrograd_edu." + name.removesuffix(".py").replace("/", ".") for name in beneath
    }
    assert libraries_of("engine.py", *beneath) == set()


def test_importing_the_package_loads_no_library():
    program = "import sys, micrograd_edu; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "matplotlib", "sklearn", "graphviz", "IPython", "anywidget"} & {*loaded}


def test_environment_yml_mirrors_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["test"]
    environment = yaml.safe_load((ROOT / "environment.yml").read_text())
    _python, *from_conda, _pip, from_pip = environment["dependencies"]
    listed = [package.replace("-base", "") for package in from_conda] + from_pip["pip"]
    assert sorted(listed) == sorted([*wanted, "-e ."])
    assert environment["channels"] == ["conda-forge", "nodefaults"]


def test_the_test_extra_has_what_builds_an_export():
    """The tests install an export with no network, so pip cannot fetch its build tools."""
    template = (PACKAGE / "learner/engine/export/templates/pyproject.toml.txt").read_text()
    needed = tomllib.loads(template.split("[project]")[0])["build-system"]["requires"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert set(needed) <= set(project["optional-dependencies"]["test"])


def test_the_wheel_carries_the_whole_course(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "日本語 の場所"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)
    for path in PACKAGE.rglob("*.*"):
        assert path.suffix == ".pyc" or (installed / path.relative_to(ROOT)).exists()
    assert not (installed / "micrograd_edu/chapters/src").exists()
    (shared,) = installed.glob("*.data/data/share/jupyter/labextensions/micrograd-edu-panel")
    assert (shared / "package.json").exists() and (shared / "course.ja.json").exists()

    marked = installed / "micrograd_edu/chapters/ja/00_start_here.ipynb"
    marked.write_bytes(marked.read_bytes().replace(b'"# 00', b'"# from the wheel'))
    for lang in ("en", "ja"):
        command = [sys.executable, "-m", "micrograd_edu", "init", "--lang", lang]
        subprocess.run(command, cwd=installed, check=True)
    copies = installed / "my-course"
    assert b"from the wheel" in (copies / "ja/00_start_here.ipynb").read_bytes()
    assert {path.relative_to(copies) for path in copies.rglob("*.ipynb")} == {
        path.relative_to(NOTEBOOKS)
        for path in NOTEBOOKS.glob("**/[!.]*.ipynb")
        if "checkpoint" not in path.name
    }
