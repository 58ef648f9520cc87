"""Examines each operation's gradient rule, and finds the smallest expression that shows a fault.

No probe convicts on its own, because an unusual design might fool it. A finding needs an ordinary
expression whose gradient really comes out wrong.
"""

from collections.abc import Iterator
from dataclasses import replace

from micrograd_edu.diagnosis import _messages as text
from micrograd_edu.diagnosis._cases import Case
from micrograd_edu.diagnosis._chart import Chart
from micrograd_edu.diagnosis._evidence import Failure, first_failure
from micrograd_edu.diagnosis._forms import ADD, MUL, Form
from micrograd_edu.diagnosis._probe import Probe, Suspicion, unrecorded

# Mistakes that one line can cause in every operation at once.
_SHARED_CAUSE = {
    "overwrite": text.OVERWRITE_ALL,
    "no-upstream": text.NO_UPSTREAM_ALL,
    "inputs-not-recorded": text.INPUTS_NOT_RECORDED_ALL,
}


def examine_rules(chart: Chart) -> None:
    forms = chart.parts_first(chart.working)
    if chart.driver == "none":
        suspects = {form: [unrecorded(form)] for form in forms if form in chart.unrecorded}
    else:
        suspects = _probe(chart, forms)
    for mistake, why in _SHARED_CAUSE.items():
        if mistake == "inputs-not-recorded" or not chart.closures:
            _merge(chart, suspects, mistake, why)
    for form, suspicions in suspects.items():
        if chart.excused(form):
            continue
        for suspicion in suspicions:
            if failure := _confirm(chart, form, suspicion, set(suspects)):
                op = None if suspicion.why in _SHARED_CAUSE.values() else form.op
                chapter = 4 if form.chapter == 2 else form.chapter
                finding = failure.finding(
                    chart.patient, suspicion.mistake, op, suspicion.why, chapter=chapter
                )
                chart.blame(form, finding)


def _probe(chart: Chart, forms: list[Form]) -> dict[Form, list[Suspicion]]:
    probe = Probe(chart)
    suspects: dict[Form, list[Suspicion]] = {}
    for form in forms:
        crashed = [f for f, found in suspects.items() if found[0].mistake == "unexplained"]
        if not (chart.closures or chart.walk_runs) and chart.parts(form):
            chart.faulty.add(form)  # its gradient has several nodes to cross
            chart.waiting.add(form.op)
        elif part := next((f for f in crashed if f in chart.parts(form)), None):
            suspects[form] = [replace(suspects[part][0], point=form.points[0])]
        elif suspicions := probe.suspicions(form):
            suspects[form] = suspicions
    return suspects


def _merge(chart: Chart, suspects: dict[Form, list[Suspicion]], mistake: str, why: str) -> None:
    """If every operation makes `mistake`, report it once, as a fault of the code they share."""
    own = [form for form in chart.working if not chart.parts(form)]
    if len(own) < 2 or not all(any(s.mistake == mistake for s in suspects.get(f, ())) for f in own):
        return
    first = MUL if MUL in own and mistake != "inputs-not-recorded" else own[0]
    for form in own:
        if form is first:
            suspects[form] = [
                replace(s, why=why) if s.mistake == mistake else s for s in suspects[form]
            ]
        else:
            suspects[form] = [s for s in suspects[form] if s.mistake != mistake]
            chart.faulty.add(form)
            chart.waiting.add(form.op)


def _confirm(chart: Chart, form: Form, suspicion: Suspicion, suspects: set[Form]) -> Failure | None:
    if suspicion.mistake == "inputs-not-recorded" and not chart.walk_runs:
        return Failure(form.case(), text.UNRECORDED, chart.unrecorded[form])
    cases = _witnesses(chart, form, suspicion, suspects)
    return first_failure(chart.patient, cases, chart.driver)


def _witnesses(
    chart: Chart, form: Form, suspicion: Suspicion, suspects: set[Form]
) -> Iterator[Case]:
    """Yield expressions that could show the suspected mistake, the most telling first."""
    point = suspicion.point
    a, b = point[0], point[-1]
    alone = form.source(point)
    binary = len(form.operands) == 2
    # Lean on + and *, and of those on one that is not under suspicion itself.
    joins = [join for join in (ADD, MUL) if join in chart.working]
    joins.sort(key=lambda join: join in suspects and join is not form)

    reused = [Case.of(form.source(point, b="a"), a=b or a)] if binary and form.op != "**" else []
    scaled, nested = [], []
    for join in joins:
        op, same = join.op, 0.0 if join is ADD else 1.0
        reused.append(Case.of(f"{alone} {op} {alone}", a=a, b=b))
        for source in (f"{alone} {op} a", f"a {op} {alone}"):
            reused.append(Case.of(source, a=a, b=b))
        for k in (5.0, -2.0):
            if join is MUL:
                scaled.append(Case.of(f"{alone} * k", a=a, b=b, k=k))
        for name in form.operands:
            inner = form.source(point, **{name: f"({name} {op} k)"})
            nested.append(Case.of(inner, a=a, b=b, k=same))
    if ADD in joins:
        doubled = Case.of(f"c = {alone}; c + c", a=a, b=b)
        scaled.insert(0 if MUL in suspects and form is not MUL else len(scaled), doubled)
    first = {"overwrite": reused, "no-upstream": scaled, "inputs-not-recorded": nested}
    if suspicion.why == text.SAME_OPERAND:
        yield Case.of(f"a {form.op} a", a=a)
    yield from first.get(suspicion.mistake, [])
    yield form.case(point)
    if suspicion.mistake not in first:
        yield from (*nested, *scaled, *reused)
