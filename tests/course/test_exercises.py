"""Every exercise, tried with its stub, its right answers and its known wrong answers."""

import pkgutil
from importlib import import_module

import pytest

from micrograd_edu import exercises
from micrograd_edu.exercises._exercise import Exercise
from tools import chapters

EXERCISES = {
    f"{found.name}.{name}": exercise
    for found in pkgutil.iter_modules(exercises.__path__)
    if found.name.startswith("ch")
    for name, exercise in vars(import_module(f"{exercises.__name__}.{found.name}")).items()
    if isinstance(exercise, Exercise)
}


def answers(exercise, prefix):
    return [name for name in dir(exercise._spec) if name.startswith(prefix)]


def check(exercise, name):
    return exercise.check(exercise._spec.answer(name).run())


@pytest.fixture(params=EXERCISES)
def exercise(request):
    assert request.param.endswith("." + EXERCISES[request.param]._name)
    (chapter,) = [name for name in chapters.names() if name[:2] == request.param[2:4]] or [None]
    if chapter and (reason := chapters.cannot_run(chapter)):
        pytest.skip(reason)
    return EXERCISES[request.param]


def test_stub_is_not_attempted(exercise):
    assert check(exercise, "stub").status == "not attempted"


def test_solution_and_other_right_answers_pass(exercise):
    others = answers(exercise, "also_right")
    assert others
    for name in ["solution", *others]:
        verdict = check(exercise, name)
        assert verdict.ok, f"{name}: {verdict}"
    assert len({exercise._cell(name) for name in ["solution", *others]}) == 1 + len(others)


def test_each_known_wrong_answer_gets_its_own_diagnosis(exercise):
    verdicts = {name: check(exercise, name) for name in answers(exercise, "wrong_")}
    assert len(verdicts) >= 2
    for name, verdict in verdicts.items():
        # wrong_no_upstream and wrong_no_upstream__left both stand for the id "no-upstream".
        mistake = name.removeprefix("wrong_").partition("__")[0].replace("_", "-")
        assert verdict.mistake == mistake, f"{name}: {verdict}"
    assert len({v.message for v in verdicts.values()}) == len(verdicts)


def test_junk_neither_passes_nor_raises(exercise):
    for junk in [None, "six", [], object(), float("nan"), lambda *args, **options: None]:
        assert not exercise.check(junk).ok, junk


def test_effort_and_graded_hints(exercise):
    spec = exercise._spec
    assert spec.difficulty in (1, 2, 3) and 1 <= spec.minutes <= 15
    assert len(set(spec.hints)) >= 2


@pytest.mark.parametrize("name", [n for n in chapters.names() if "01" <= n[:2] <= "15"])
def test_chapter_holds_each_of_its_exercises_once(name):
    placed = [c.metadata.exercise for c in chapters.read_source(name) if "exercise" in c.metadata]
    written = [key.split(".")[1] for key in EXERCISES if key.startswith(f"ch{name[:2]}.")]
    assert sorted(placed) == sorted(written)
    assert len(placed) >= 3
