"""Examines `backward()` itself: where it starts, and in what order it visits the nodes."""

from micrograd_edu.diagnosis import _messages as text
from micrograd_edu.diagnosis._cases import Case
from micrograd_edu.diagnosis._chart import Chart
from micrograd_edu.diagnosis._evidence import Failure, check, compare, first_failure
from micrograd_edu.diagnosis._forms import ADD, MUL, Form
from micrograd_edu.diagnosis._patient import Outcome, attributes, takes_no_arguments

# {0} stands for + or *. All numbers are positive, so a gradient can only be too big or too small.
_CHAINS = ("(a {0} b) {0} d", "d {0} (a {0} b)")
_SHARED = (
    "c {0} c",
    "(c {0} d) {0} (c {0} d)",  # symmetric, so a depth-first walk fails whichever side it takes
    "c {0} ((c {0} d) {0} d)",  # lopsided, for a breadth-first walk
    "((c {0} d) {0} d) {0} c",
    "c {0} (c {0} d)",
    "(c {0} d) {0} c",
)


def _case(shape: str, form: Form) -> Case:
    return Case.of(shape.format(form.op), a=2.0, b=3.0, d=4.0)


def find_design(chart: Chart) -> None:
    """Learn whether there is a `backward()`, and whether each node has a rule to call by hand."""
    patient = chart.patient
    forms = [form for form in chart.working if form.kind == "basic"]
    results = [patient.run(form.case(), "none").result for form in forms]
    chart.has_backward = any(callable(getattr(node, "backward", None)) for node in results)
    if chart.has_backward:
        error = patient.run(forms[0].case(), "backward").error
        stub = isinstance(error, NotImplementedError)
        chart.has_backward = not stub or any(
            not patient.run(form.case(), "backward").error for form in forms[1:]
        )
    named = any(hasattr(node, "_backward") for node in results)
    if not named:
        held = (item for node in results for item in attributes(node).items())
        rules = [name for name, thing in held if callable(thing) and takes_no_arguments(thing)]
        if not rules:
            return
        patient.rule = rules[0]
    closures = [getattr(node, patient.rule, None) for node in results]
    if any(callable(rule) and not takes_no_arguments(rule) for rule in closures):
        return
    chart.closures = (named and not chart.has_backward) or any(
        any(patient.run(form.case(), "hand").grads.values()) for form in forms
    )


def examine_start(chart: Chart) -> None:
    """Check that a pass starts properly and gets down a chain. The rules' tests rely on that."""
    patient = chart.patient
    forms = [f for f in chart.working if f.kind == "basic" and not chart.is_composite(f)]
    forms = [form for form in forms if form not in chart.unrecorded] or forms
    if chart.closures:  # blame backward() only where the rule is right
        forms = [f for f in forms if not compare(patient, f.case(), _by_hand(chart, f))]
    forms = forms[:3]
    if not forms:
        chart.waiting.add("backward")
        return
    if not _slopes_right(chart, forms) and not _name_bad_start(chart, forms):
        return
    links = [
        f for f in _slopes_right(chart, forms) if f in (ADD, MUL) and f not in chart.unrecorded
    ]
    breaks = [failure for form in links if (failure := _broken_chain(chart, form))]
    # Where inputs are hidden, one broken chain of two may be that operation's own fault.
    if breaks and (chart.shows_inputs or len(breaks) == len(links)):
        _name_broken_chain(chart, breaks[0])
        return
    chart.walk_runs = True
    if links:
        _examine_second_graph(chart, links[0])


def _by_hand(chart: Chart, form: Form) -> Outcome:
    return chart.patient.run(form.case(), "hand", dict.fromkeys(form.operands, 0.0))


def _slopes_right(chart: Chart, forms: list[Form]) -> list[Form]:
    return [form for form in forms if not check(chart.patient, form.case(), "backward")]


def _name_bad_start(chart: Chart, forms: list[Form]) -> bool:
    """Explain why even one operation goes wrong. Return whether backward() is still of use."""
    patient, case = chart.patient, forms[0].case()
    seen = patient.run(case, "backward")
    failure = compare(patient, case, seen)
    if failure is None:
        return True
    if failure.what == text.GAVE_GRAD:
        patient.needs_seed = True
        cured = patient.needs_seed = bool(_slopes_right(chart, forms))
        root, slopes = seen.root_grad, case.exact().slopes
        scaled = all(patient.close(grad, root * slopes[n]) for n, grad in seen.grads.items())
        if cured or (scaled and not (root == 0 and _keeps_seed(chart, case))):
            chart.blame_walk(
                failure.finding(patient, "root-not-seeded", None, text.ROOT_NOT_SEEDED)
            )
            return cured
        if not compare(patient, case, patient.run(case, "backward", dict.fromkeys(slopes, 0.0))):
            chart.blame_walk(failure.finding(patient, "unexplained", None, text.STARTS_ABOVE_ZERO))
            chart.closures = False  # every node of every test would start wrong
            return False
    everywhere = len(forms) > 1 and all(patient.run(f.case(), "backward").error for f in forms)
    if chart.closures or everywhere:
        why = text.STOPS_EARLY if failure.got == 0 else text.UNEXPLAINED_BACKWARD
        chart.blame_walk(failure.finding(patient, "unexplained", None, why))
        return False
    return True  # the rules themselves may all be wrong


def _keeps_seed(chart: Chart, case: Case) -> bool:
    """Tell whether a gradient put at the root stays there, so that seeding is not what is amiss."""
    chart.patient.needs_seed = True
    seen = chart.patient.run(case, "backward")
    chart.patient.needs_seed = False
    return seen.root_grad == 1 and not any(seen.grads.values())


def _broken_chain(chart: Chart, form: Form) -> Failure | None:
    for shape in _CHAINS:
        failure = check(chart.patient, _case(shape, form), "backward")
        if failure and (failure.error is not None or failure.got == 0):
            return failure
    return None


def _name_broken_chain(chart: Chart, failure: Failure) -> None:
    patient = chart.patient
    if failure.error is not None:
        chart.blame_walk(failure.finding(patient, "unexplained", None, text.UNEXPLAINED_BACKWARD))
        return
    # A rule that runs too early passes on what its node held before; one that never runs cannot.
    op = "+" if "+" in failure.case.source else "*"
    primed = Case.of(f"c = a {op} b; c.grad = 1.0; c {op} d", a=2.0, b=3.0, d=4.0)
    keeps_grads = patient.run(primed, "backward", {"d": 1000.0}).grads.get("d", 0) > 1000
    if keeps_grads and patient.run(primed, "backward").grads.get("a") == 0:
        chart.blame_walk(failure.finding(patient, "unexplained", None, text.STOPS_EARLY))
    else:
        chart.blame_walk(failure.finding(patient, "wrong-order", None, text.WRONG_ORDER))


def _examine_second_graph(chart: Chart, form: Form) -> None:
    """Use the same leaves in a new graph, as every step of training does."""
    patient = chart.patient
    case = _case("(a {0} b).backward(); a.grad = b.grad = 0.0; a {0} b", form)
    failure = check(patient, case, "backward")
    if failure and failure.error is None:  # an engine may keep something else than floats in grad
        chart.blame_walk(failure.finding(patient, "unexplained", None, text.LEFT_OVER))
        chart.walk_runs = False


def examine_order(chart: Chart) -> None:
    """Check graphs in which a node is used twice, built from an operation known to be right."""
    patient = chart.patient
    form = next((form for form in (ADD, MUL) if form in chart.sound), None)
    if form is None or not (chart.closures or MUL in chart.sound):
        if chart.findings:
            chart.waiting.add("backward")
        return
    shapes = [_CHAINS[0], *(f"c = a {{0}} b; {shape}" for shape in _SHARED)]
    failure = first_failure(patient, (_case(shape, form) for shape in shapes), "backward")
    if failure is None:
        return
    twins = check(patient, _case("(a {0} b) {0} (a {0} b)", form), "backward")
    if twins and twins.excess < 0 and patient.code("__eq__"):
        failure, mistake, why = twins, "unexplained", text.EQUAL_NODES
    elif failure.what != text.GAVE_GRAD:
        mistake, why = "unexplained", text.UNEXPLAINED_BACKWARD
    elif failure.excess > 0:
        mistake, why = "visited-twice", text.VISITED_TWICE
    else:
        mistake, why = "wrong-order", text.WRONG_ORDER
    chart.blame_walk(failure.finding(patient, mistake, None, why))
