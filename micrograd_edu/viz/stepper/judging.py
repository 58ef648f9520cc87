"""Comparing a recorded pass with the chain rule, to find the first step that goes wrong."""

import math
from dataclasses import dataclass
from graphlib import TopologicalSorter

from micrograd_edu.viz.stepper.recording import Recording, Step


@dataclass
class Fault:
    step: int  # one past the last step, if the fault is something that never happened
    cause: str  # a key of `messages.CAUSES`
    culprit: int  # the node to blame
    victim: int  # the first node whose gradient is wrong


@dataclass
class Judgement:
    """`grads` and `wrong` have an entry for each step, and one more for the end of the pass."""

    right: list[float]  # each node's gradient, by the chain rule
    grads: list[list[float]]
    wrong: list[dict[int, float]]  # the nodes that are wrong by then, and what they should hold
    fault: Fault | None


def judge(recording: Recording) -> Judgement:
    """Follow the pass, with each closure that has run owing its inputs one right contribution."""
    nodes, root = recording.nodes, recording.root
    right, sizes = _chain_rule(recording)
    grads, due = [0.0] * len(nodes), [float(i == root) for i in range(len(nodes))]
    result = Judgement(right, [], [], None)
    ran: set[int | None] = set()

    def compare(expected: list[float]) -> dict[int, float]:
        result.grads.append(list(grads))
        result.wrong.append(
            {i: x for i, x in enumerate(expected) if not _close(grads[i], x, sizes[i])}
        )
        return result.wrong[-1]

    for k, step in enumerate(recording.steps):
        for write in step.writes:
            grads[write.node] = write.new
        if step.node is not None and step.node not in ran:
            for i, slope in nodes[step.node].slopes.items():
                due[i] += slope * right[step.node]
        wrong = compare(due)
        if wrong and not result.fault:
            victim = next((w.node for w in step.writes if w.node in wrong), min(wrong))
            cause = "twice" if k and step.node in ran else _cause(recording, result, k, victim)
            result.fault = Fault(k, cause, root if step.node is None else step.node, victim)
        if step.node is not None:
            ran.add(step.node)

    wrong = compare(right)
    if not wrong:  # an unusual route to the right numbers is no fault
        result.fault, result.wrong = None, [{} for _ in result.wrong]
    elif not result.fault:
        skipped = [i for i in range(root + 1) if i not in ran and wrong.keys() & nodes[i].inputs]
        culprit = max(skipped, default=root)
        victim = min(wrong.keys() & nodes[culprit].inputs or wrong)
        result.fault = Fault(len(recording.steps), "skipped", culprit, victim)
    return result


def _cause(recording: Recording, so_far: Judgement, k: int, victim: int) -> str:
    step: Step = recording.steps[k]
    if step.node is None:
        return "outside" if k else "unseeded" if not step.writes else "seed"
    node, before = recording.nodes[step.node], so_far.grads[k - 1]
    writes = [write for write in step.writes if write.node == victim]
    if victim not in node.inputs:
        return "stranger"
    if not _close(before[step.node], so_far.right[step.node]):
        return "early"
    if not writes:
        return "missing"
    if any(write.erases for write in writes):
        return "overwrite"
    upstream_read = any(
        token[:2] == (step.node, "grad") for write in writes for token in write.amount.formula
    )
    if not upstream_read and _close(writes[-1].new - before[victim], node.slopes[victim]):
        return "no-upstream"
    return "slope"


def _chain_rule(recording: Recording) -> tuple[list[float], list[float]]:
    """Return each node's gradient, and the size of its terms, which bounds its rounding error."""
    nodes = recording.nodes
    right = [float(i == recording.root) for i in range(len(nodes))]
    sizes = list(right)
    order = TopologicalSorter({i: node.inputs for i, node in enumerate(nodes)}).static_order()
    for i in reversed(list(order)):
        for j, slope in nodes[i].slopes.items():
            right[j] += slope * right[i]
            sizes[j] += abs(slope) * sizes[i]
    return right, sizes


def _close(found: float, right: float, size: float = 0.0) -> bool:
    if math.isnan(right) or not math.isfinite(size):  # there is no right number to hold it to
        return True
    return math.isclose(found, right, rel_tol=1e-6, abs_tol=1e-12 * (1 + size))
