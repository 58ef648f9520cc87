"""Limits that are worth knowing and are no fault: micrograd itself has most of them."""

import math
from collections.abc import Iterator

from micrograd_edu.diagnosis import _messages as text
from micrograd_edu.diagnosis._cases import Case
from micrograd_edu.diagnosis._chart import Chart
from micrograd_edu.diagnosis._evidence import show_values
from micrograd_edu.diagnosis._forms import ADD, BASIC, FORMS, MUL
from micrograd_edu.diagnosis._messages import say
from micrograd_edu.diagnosis._report import code_list
from micrograd_edu.diagnosis._sweep import LONG_SUM, long_sum

_EXTREMES = (
    ("tanh", 800.0, 1),
    ("tanh", -800.0, -1),
    ("sigmoid", -800.0, 0),
    ("sigmoid", 800.0, 1),
)


def advise(chart: Chart) -> Iterator[str]:
    yield from _reflected(chart)
    yield from _overflow(chart)
    if chart.walk_runs and not chart.walk_faulty and ADD in chart.sound:
        yield from _backward(chart)


def _reflected(chart: Chart) -> Iterator[str]:
    absent = [
        form
        for form in FORMS
        if form.kind == "reflected" and form.op != "**"
        if form not in chart.written and BASIC[form.op] in chart.written
    ]
    if absent:
        methods = code_list(form.method for form in absent)
        yield say(text.ADVICE_REFLECTED, case=absent[0].case(), methods=methods)


def _overflow(chart: Chart) -> Iterator[str]:
    told = set()
    for op, x, want in _EXTREMES:
        form = BASIC[op]
        if form in chart.sound and op not in told:
            case = form.case((x,))
            seen = chart.patient.run(case, "none")
            if seen.error or not math.isfinite(seen.data):
                told.add(op)
                values = show_values(case)
                yield say(
                    text.ADVICE_OVERFLOW, case=case, values=values, want=want, chapter=form.chapter
                )


def _backward(chart: Chart) -> Iterator[str]:
    patient = chart.patient
    if MUL in chart.sound:
        twice = Case.of("c = a * b * d; c.backward(); c", a=2.0, b=3.0, d=4.0)
        seen = patient.run(twice, "backward")
        if not seen.error and not any(patient.close(seen.grads["a"], x) for x in (12, 24)):
            yield say(text.ADVICE_SECOND_PASS)
    # Four more doublings add a few nodes, and sixteen times as many paths.
    short, long = (
        len(patient.calls(Case.of("c = a; " + "c = c + c; " * n + "c", a=1.0), "backward"))
        for n in (5, 9)
    )
    if long > 4 * short:
        yield say(text.ADVICE_PATHS)
    if isinstance(patient.run(long_sum(), "backward").error, RecursionError):
        yield say(text.ADVICE_DEPTH, count=f"{LONG_SUM:,}")
