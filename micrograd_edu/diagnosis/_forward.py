"""Which operations are written, whether their values are right, and whether they keep a graph."""

from micrograd_edu.diagnosis import _messages as text
from micrograd_edu.diagnosis._cases import Case
from micrograd_edu.diagnosis._chart import Chart
from micrograd_edu.diagnosis._evidence import Failure, check
from micrograd_edu.diagnosis._forms import BASIC, FORMS, Form
from micrograd_edu.diagnosis._patient import Patient, attributes
from micrograd_edu.diagnosis._report import Finding


def examine_values(chart: Chart) -> None:
    patient = chart.patient
    failures: dict[Form, Failure] = {}
    for form in FORMS:
        if not callable(getattr(patient.cls, form.method, None)) or _from_type(patient, form):
            continue
        basic = failures.get(BASIC[form.op])
        if basic and form.kind != "optional":
            chart.written.append(form)
            chart.faulty.add(form)
            continue
        cases = [form.case(point) for point in form.points]
        if form.op == "relu":
            cases.append(form.case((0.0,)))  # the kink has a value, though it has no one slope
        failure = next(filter(None, (check(patient, case, "none") for case in cases)), None)
        if failure and failure.case == cases[0] and _declines(form, failure):
            continue
        chart.written.append(form)
        if failure:
            failures[form] = failure
        else:
            chart.working.append(form)
    for form in chart.parts_first(list(failures)):
        if not chart.excused(form):
            chart.blame(form, _name(chart, form, failures[form]))


def _from_type(patient: Patient, form: Form) -> bool:
    """Tell whether the method belongs to the class's own class, and so not to its objects."""
    return not any(form.method in vars(kind) for kind in patient.cls.__mro__)


def _declines(form: Form, failure: Failure) -> bool:
    """Tell whether the form is a stub, or one that an engine is free to refuse."""
    if isinstance(failure.error, NotImplementedError):
        return True
    return form.kind == "optional" and failure.what != text.GAVE_DATA


def _name(chart: Chart, form: Form, failure: Failure) -> Finding:
    patient, error = chart.patient, failure.error
    takes_nodes = (
        any(other.op == form.op and len(other.operands) == 2 for other in chart.working)
        and "{n}" in form.template
    )
    if form.kind == "reflected":
        mistake, why = "reflected", text.REFLECTED
        if isinstance(error, RecursionError):
            why = text.REFLECTED_RECURSES
        elif _is_swapped(patient, form, failure):
            why = text.REFLECTED_SWAPPED
    elif takes_nodes and isinstance(error, (AttributeError, TypeError, AssertionError)):
        mistake, why = "number-not-wrapped", text.NUMBER_NOT_WRAPPED
    elif isinstance(error, ZeroDivisionError) and _divides_by_grad(patient, failure.case):
        mistake, why = "grad-for-data", text.GRAD_FOR_DATA
    elif error is not None:
        mistake, why = "unexplained", text.UNEXPLAINED_OP
    else:
        reasons = {text.GAVE_DATA: text.WRONG_FORWARD, text.CHANGED: text.CHANGES_INPUT}
        mistake, why = "wrong-forward", reasons.get(failure.what, text.WRONG_RESULT)
    return failure.finding(patient, mistake, form.op, why, chapter=form.chapter, method=form.method)


def _divides_by_grad(patient: Patient, case: Case) -> bool:
    return not patient.run(case, "none", {name: 1.0 for name, _ in case.values}).error


def _is_swapped(patient: Patient, form: Form, failure: Failure) -> bool:
    a, n = form.points[0]
    swapped = Case.of(f"a {form.op} {n}", a=a).exact().data
    return isinstance(failure.got, float) and patient.close(failure.got, swapped)


def examine_graph(chart: Chart) -> None:
    """Note each operand that cannot be reached from its result."""
    patient = chart.patient
    for form in chart.working:
        seen = patient.run(form.case(), "none")
        reached: list[object] = []
        if seen.error or patient.attempt(
            lambda: reached.extend(patient.graph(seen.result, seen.leaves))  # noqa: B023
        ):
            continue
        held = attributes(seen.result).values()
        patient.uses_sets |= any(isinstance(thing, (set, frozenset)) for thing in held)
        chart.shows_inputs |= len(reached) > 1 or hasattr(seen.result, "_prev")
        for name in reversed(form.operands):
            if not any(node is seen.leaves[name] for node in reached):
                chart.unrecorded[form] = name
    if not chart.shows_inputs:
        chart.unrecorded.clear()
