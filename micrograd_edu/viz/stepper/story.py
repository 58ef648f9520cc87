"""A recorded pass as frames: for each, a caption and the state of the graph."""

import re
from dataclasses import dataclass, field

from micrograd_edu.i18n import _
from micrograd_edu.viz.stepper import messages
from micrograd_edu.viz.stepper.judging import Fault, Judgement, judge
from micrograd_edu.viz.stepper.recording import Node, Recording, Step, Write
from micrograd_edu.viz.stepper.tracing import Formula, Read
from micrograd_edu.viz.style import number

# Pieces of text, each with its kind: "data", "grad", "result", "note", "wrong", or "" for plain.
Line = list[tuple[str, str]]


@dataclass
class Frame:
    title: str
    lines: list[Line]
    grads: list[float]
    wrong: dict[int, float]
    active: int | None = None
    writes: list[Write] = field(default_factory=list)
    alarm: str = ""  # at the first wrong step: what is wrong, and why
    remark: str = ""


@dataclass
class Story:
    nodes: list[Node]
    names: list[str]
    frames: list[Frame]
    first_wrong: int | None


def tell(recording: Recording) -> Story:
    """Make one frame for each step of the pass, and one for its end."""
    verdict, names = judge(recording), _names(recording.nodes)
    frames = [
        Frame(
            _title(recording, k, names),
            [_arithmetic(write, names) if k else _seed(write, names) for write in step.writes],
            verdict.grads[k],
            verdict.wrong[k],
            step.node if k else recording.root,
            step.writes,
        )
        for k, step in enumerate(recording.steps)
    ]
    frames.append(_ending(recording, verdict, names))
    if fault := verdict.fault:
        frames[fault.step].alarm = _alarm(recording, verdict, fault, names)
    return Story(recording.nodes, names, frames, fault.step if fault else None)


def printable(text: str) -> str:
    """Put `text` on one line, without the characters that XML cannot hold."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def running_sum(writes: list[Write]) -> str:
    """Write out the additions to one gradient, as in "6 + 15 = 21"."""
    terms = [number(writes[0].old)] if writes[0].old else []
    for write in writes:
        change = -float(write.amount) if write.sign == "-=" else float(write.amount)
        sign = "-" if change < 0 else "+"
        terms.append(f"{sign} {number(abs(change))}" if terms else number(change))
    return f"{' '.join(terms)} = {number(writes[-1].new)}"


def _names(nodes: list[Node]) -> list[str]:
    """Give each node a name of its own: its label if it has one, and otherwise v1, v2, ..."""
    labels = [printable(node.label).strip() for node in nodes]
    names: list[str] = []
    for label in labels:
        name, n = label, 1 if label else 0
        while not name or name in names or (name != label and name in labels):
            n += 1
            name = f"{label}#{n}" if label else f"v{n}"
        names.append(name)
    return names


def _owner(name: str) -> str:
    """Bracket a name such as a*b, which `.grad` would otherwise seem to split."""
    return name if re.fullmatch(r"[\w#]+", name) else f"({name})"


def _title(recording: Recording, k: int, names: list[str]) -> str:
    step: Step = recording.steps[k]
    if step.node is None:
        return _(messages.OUTSIDE) if k else _(messages.START).format(node=names[recording.root])
    node = recording.nodes[step.node]
    if not node.inputs:
        message = messages.RUNS_LEAF
    elif not step.writes:
        message = messages.RUNS_IDLE
    elif any(earlier.node == step.node for earlier in recording.steps[:k]):
        message = messages.RUNS_AGAIN
    else:
        message = messages.RUNS
    return _(message).format(node=names[step.node], op=printable(node.op) or "?")


def _seed(write: Write, names: list[str]) -> Line:
    return _holds(names[write.node], write.new)


def _holds(name: str, grad: float) -> Line:
    return [(f"{_owner(name)}.grad", "grad"), (" = ", ""), (number(grad), "result")]


def _arithmetic(write: Write, names: list[str]) -> Line:
    """Return a line such as `a.grad += b.data × e.grad = -3 × -2 = 6`."""
    formula, result = write.amount.formula, number(write.amount)
    line = [(f"{_owner(names[write.node])}.grad", "grad"), (f" {write.sign} ", "")]
    if any(isinstance(token, Read) for token in formula):
        for token in formula:
            if isinstance(token, Read):
                line.append((f"{_owner(names[token.node])}.{token.field}", token.field))
            else:
                line.append((token, ""))
        line.append((" = ", ""))
        numbers = _with_numbers(formula)
        if "".join(text for text, kind in numbers) != result:
            line += [*numbers, (" = ", "")]
    line.append((result, "result"))
    if write.erases:
        line.append((_(messages.ERASES).format(old=number(write.old)), "note"))
    elif write.old and write.sign != "=":
        line.append((_(messages.ADDS).format(sum=running_sum([write])), "note"))
    return line


def _with_numbers(formula: Formula) -> Line:
    line = []
    for before, token, after in zip(("", *formula), formula, (*formula[1:], "")):
        if isinstance(token, Read):
            text = number(token.value)
            unclear = token.value < 0 and (before in ("-", " - ", " + ") or after == "**")
            line.append((f"({text})" if unclear else text, token.field))
        else:
            line.append((token, ""))
    return line


def _ending(recording: Recording, verdict: Judgement, names: list[str]) -> Frame:
    grads, wrong, nodes = verdict.grads[-1], verdict.wrong[-1], recording.nodes
    if wrong:
        title = _(messages.ENDS_WRONG)
        lines = [
            [*_holds(names[i], grads[i]), (_(messages.SHOULD_BE).format(right=number(x)), "wrong")]
            for i, x in wrong.items()
        ]
    else:
        title = _(messages.ENDS_RIGHT)
        leaves = [i for i, node in enumerate(nodes) if not node.inputs and not node.stray]
        named = [i for i in leaves if nodes[i].label] or leaves
        lines = [[piece for i in named for piece in [(", ", ""), *_holds(names[i], grads[i])]][1:]]
    trusted = ", ".join(dict.fromkeys(printable(node.op) or "?" for node in nodes if node.trusted))
    remark = _(messages.TRUSTED).format(ops=trusted) if trusted else ""
    return Frame(title, lines, grads, wrong, remark=remark)


def _alarm(recording: Recording, verdict: Judgement, fault: Fault, names: list[str]) -> str:
    found, right = verdict.grads[fault.step][fault.victim], verdict.wrong[fault.step][fault.victim]
    digits = 8 if number(found) == number(right) else 4
    facts = {
        "node": _owner(names[fault.culprit]),
        "victim": _owner(names[fault.victim]),
        "found": number(found, digits),
        "right": number(right, digits),
        "upstream": number(verdict.grads[max(fault.step - 1, 0)][fault.culprit]),
        "complete": number(verdict.right[fault.culprit]),
        "slope": number(recording.nodes[fault.culprit].slopes.get(fault.victim), digits),
    }
    sentences = (messages.FIRST_WRONG, messages.CAUSES[fault.cause])
    return "\n".join(_(sentence).format(**facts) for sentence in sentences)
