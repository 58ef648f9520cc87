"""Finding the small edit, or the two, with which a wrong answer passes. That is true by trial."""

import ast
import dis
import linecache
import re
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from itertools import chain
from types import CodeType, FunctionType, ModuleType
from typing import Any

from micrograd_edu import source
from micrograd_edu.checking.output import silenced
from micrograd_edu.checking.parts import in_a_hurry
from micrograd_edu.checking.rebinding import functions_in, functions_run_by, names_read, recoded
from micrograd_edu.checking.spec import Spec
from micrograd_edu.checking.verdict import Line
from micrograd_edu.runtime import IN_A_BROWSER, TookTooLong, time_limit
from micrograd_edu.runtime.i18n import N_, _
from micrograd_edu.source.editor import Edit, Editor
from micrograd_edu.source.edits import Kind

SECONDS = 2.0  # of CPU time, for single edits; pairs get half as much again
_SECONDS_EACH = 0.9  # as long as any check gets, or a true repair could lose to a slow moment
_ROUNDS, _MOST_ROUNDS = "__rounds__", 2000  # since an edit may make a loop endless
_LONGEST_CELL = 8000  # letters
_FUNCTIONS = (*source.FUNCTIONS, ast.Lambda)
_EDITED = "<edited answer>"  # a file in which a debugger has no breakpoint

# Edited code is run only if it keeps to these packages, and uses none of these words.
_ONLY_COMPUTE = {
    "builtins", "collections", "copy", "functools", "itertools", "json", "math", "micrograd_edu",
    "numpy", "operator", "random", "re", "statistics", "torch", "typing", "warnings",
    "_functools", "_operator",
}  # fmt: skip
_HAS_AN_EFFECT = re.compile(
    r"(open|save|write|dump|download|set_|seterr).*|tofile|memmap|unlink|rename|replace|touch|mkdir"
    r"|rmdir|input|breakpoint|display|get_ipython|check|exec|eval|globals|__import__"
)

# A kind of edit that could make up for a slip elsewhere is told as a remedy, and not as the cause.
_WHAT_IS_WRONG = {
    Kind.OUTSIDE_NAME: N_("It takes `{old}` from outside, and should use its arguments."),
    Kind.DISCARDED: N_("It computes a new value and throws it away, so the old one stays in use."),
    Kind.UNUSED: N_("`{new}` is never used, and `{old}` stands in its place."),
    Kind.ZERO_AS_NONE: N_("Its condition cannot tell 0 from `None`, since both count as false."),
    Kind.BY_POSITION: N_(
        "An argument is passed by position, and goes to another parameter than you mean. Name it: "
        "`{difference}`."
    ),
    Kind.ASSIGNMENT: N_("Should it replace what is there, add to it, or take away from it?"),
    Kind.UPSTREAM: N_("The upstream gradient is missing: the chain rule needs two factors."),
    Kind.AXIS: N_("It works along the wrong axis, at `{old}`."),
    Kind.KEEPDIMS: N_("`keepdims` is wrong or missing: should the reduced axis stay, or go?"),
    Kind.SIGN: N_("A sign is wrong, at `{old}`."),
    Kind.ATTRIBUTE: N_("`{old}` mixes up a node's `data` and its `grad`."),
    Kind.TRANSPOSE: N_("At `{old}`, a transpose is missing, or there is one too many."),
    Kind.COLUMN: N_("`.T` does nothing to a vector, and so cannot make a column of it."),
    Kind.FACTOR: N_(
        "In `{old}`, one term has a factor or a divisor that the other needs too. Write it in "
        "both, or once, outside brackets."
    ),
    Kind.BRACKETS: N_("One way to mend it is to group `{old}` differently, with other brackets."),
    Kind.OPERATOR: N_("The operator in `{old}` is the wrong one."),
    Kind.COMPARISON: N_("A comparison or a condition is wrong, at `{old}`."),
    Kind.ORDER: N_("In `{old}`, two things are in the wrong order."),
    Kind.UNPACKED_ORDER: N_(
        "`{old}` is unpacked in one order, and used as if in another. Either this line or a later "
        "one has two of these names the wrong way round."
    ),
    Kind.FUNCTION: N_("`{old}` is a similar function or class, and not the one that is needed."),
    Kind.CALL: N_("`{old}` mixes up a function and the result of calling it, with `()`."),
    Kind.RETURN: N_("The result is never returned."),
    Kind.EARLY_RETURN: N_("`return` ends the whole function, before the loop has finished."),
    Kind.SHARED: N_("Two names share one object, so a change through one shows in the other."),
    Kind.INDENTATION: N_(
        "It is on the wrong side of a loop, a condition or a closure, so it runs too often, too "
        "seldom or at the wrong time."
    ),
    Kind.NOT_RESET: N_("A variable carries over from one round of this loop to the next."),
    Kind.LOOP_EXIT: N_("It mixes up leaving a loop and going on to its next round."),
    Kind.MISSING_ARGUMENT: N_("`{old}` lacks the argument `{difference}`."),
    Kind.EXTRA_ARGUMENT: N_("The argument `{difference}` does not belong there."),
    Kind.UNPACKING: N_("A list goes in as one argument, where each of its items should be one."),
    Kind.MISSING_CASE: N_("The condition overlooks a case: `{difference}`."),
    Kind.NUMBER: N_("The constant `{old}` is wrong."),
    Kind.INDEX: N_("The index `{old}` picks the wrong elements."),
    Kind.ITEM_AS_INDEX: N_(
        "An index here is the loop's item, and should be the number of the round. `enumerate` "
        "gives both."
    ),
    Kind.DTYPE: N_("The array needs another `dtype` than `{old}`."),
    Kind.LINE_ORDER: N_("One way to mend it is to move it, so that it runs at another time."),
    Kind.TOO_MUCH: N_("One way to mend it is to leave out `{difference}`, as a step too many."),
    Kind.DATA: N_("At `{old}`, it mixes up a node and the numbers that the node holds."),
    Kind.NAME: N_("`{old}` stands where another variable belongs."),
    Kind.FIXED_NUMBER: N_("The fixed number `{old}` stands where a variable belongs."),
    Kind.EXTRA_LINE: N_("One way to mend it is to leave this line out."),
    Kind.MISSING_LINE: N_("One way to mend it is a line that is missing after it: `{difference}`."),
    Kind.MISSING_STEP: N_("One way to mend it is a step that `{old}` lacks: `{difference}`."),
    Kind.OTHER_VALUE: N_("One way to mend it is `{new}` in place of `{old}`."),
}
_WHAT_IS_WRONG[Kind.OTHER_STEP] = _WHAT_IS_WRONG[Kind.MISSING_STEP]
_WHAT_IS_WRONG[Kind.STRAY_NUMBER] = _WHAT_IS_WRONG[Kind.TOO_MUCH]
_WHAT_IS_WRONG[Kind.DIVISOR] = _WHAT_IS_WRONG[Kind.OTHER_VALUE]

# These mend a line that is right in itself.
_OF_PLACE = Kind.INDENTATION, Kind.NOT_RESET, Kind.LINE_ORDER, Kind.MISSING_LINE
_Codes = dict[CodeType, CodeType]


class Outcome(IntEnum):
    """How far an answer gets. An edit that takes it further may be the first of two."""

    CRASHED = auto()
    UNEXPLAINED = auto()
    NAMED = auto()
    PASSED = auto()


def find_repair(
    answer: Any,
    spec: Spec,
    solution: str,
    names: Mapping[str, Any],
    taken: Mapping[str, Any],
    outcome_of: Callable[[Any], Outcome],
) -> tuple[Line, str] | None:
    """Return the line of a repair of one edit or two, and a note on what is wrong there.

    `names` are the engine's, and `taken` the notebook's variables that the answer reads.
    """
    if not SECONDS or not only_computes(answer, names):
        return None

    def tried(codes: _Codes) -> Outcome:
        rounds = {_ROUNDS: iter(range(1, _MOST_ROUNDS)).__next__}
        try:
            with time_limit(_SECONDS_EACH):
                return outcome_of(recoded(answer, codes, {**deepcopy(taken), **names, **rounds}))
        except (Exception, SystemExit, TookTooLong):
            return Outcome.CRASHED

    clock = time.monotonic if IN_A_BROWSER else time.process_time  # a browser has no CPU clock
    start, leads = clock(), list[tuple[Outcome, _Cell, Edit, _Codes]]()

    def search(cell: _Cell, end: float, first: _Codes) -> Edit | None:
        for edit, codes in cell.edits(first):
            if clock() > end or (first and edit.kind.value >= Kind.EXTRA_LINE.value):
                break
            # Twice, lest it be the luck of unseeded dice.
            if (outcome := tried(codes)) == Outcome.PASSED == tried(codes):
                return edit
            if outcome > before and not first and edit.kind.value < Kind.EXTRA_LINE.value:
                leads.append((outcome, cell, edit, codes))
        return None

    def plainest(cell: _Cell, edit: Edit) -> Edit:
        """An edit may pass by making a line do nothing. If so, the line itself is the slip."""
        if edit.kind not in (*_OF_PLACE, Kind.EXTRA_LINE):
            for removal, codes in cell.edits({}, removing=edit.lines):
                if tried(codes) == Outcome.PASSED:
                    return removal
        return edit

    with silenced(), warnings.catch_warnings(action="ignore"), in_a_hurry() as failed:
        if (before := tried({})) == Outcome.PASSED:  # now and then, so no edit proves anything
            return None
        parts = [piece.rpartition(".")[2] for piece in spec.builds]
        methods = zip(parts, answer) if isinstance(answer, (list, tuple)) else ()
        sound = [part for name, part in methods if failed and name not in dict(iter(failed))]
        late = {function.__code__ for function in functions_in(sound)}
        codes = [function.__code__ for function in functions_run_by(answer, names)]
        for file in dict.fromkeys(part.__code__.co_filename for part in functions_in(answer)):
            with suppress(SyntaxError):
                editor = Editor(t if len(t := _text(file)) < _LONGEST_CELL else "", taken, solution)
                cell = _Cell(file, editor, codes, late, spec.stub_answer.code)
                if edit := search(cell, start + SECONDS, {}):
                    return _marked(file, plainest(cell, edit))
        end = clock() + SECONDS / 2
        for _outcome, cell, edit, first in sorted(leads, key=lambda lead: -lead[0]):
            if clock() > end:
                break
            if second := search(replace(cell, editor=cell.editor.after(edit)), end, first):
                return _marked(cell.file, edit, second)
    return None


def only_computes(answer: Any, names: Mapping[str, Any]) -> bool:
    """Tell whether `answer` can be run again and again, in altered forms, with no harm done."""
    return all(_only_computes(function, names) for function in functions_run_by(answer, names))


def _only_computes(function: FunctionType, names: Mapping[str, Any]) -> bool:
    words = names_read(function.__code__)
    steps = chain(*map(dis.get_instructions, (function.__code__, *_codes_in(function.__code__))))
    loaded = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    things = [function.__globals__.get(word) for word in loaded - names.keys()]  # no `self.time`
    homes = {
        thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
        for thing in things
        if callable(thing) or isinstance(thing, ModuleType)
    }
    packages = {home.partition(".")[0] for home in homes - {None, function.__module__} if home}
    with suppress(SyntaxError):
        packages |= source.modules_imported(_text(function.__code__.co_filename))
    is_engine = {package for package in packages if package.startswith("my_micrograd")}
    return packages - is_engine <= _ONLY_COMPUTE and not any(map(_HAS_AN_EFFECT.fullmatch, words))


def _text(file: str) -> str:
    return "".join(linecache.getlines(file))


@dataclass(frozen=True)
class _Cell:
    """A cell of the answer, which runs `codes`. Those in `late` have passed their own trials."""

    file: str
    editor: Editor
    codes: list[CodeType]
    late: set[CodeType]
    stub: str

    def edits(
        self, first: _Codes, removing: set[int] | None = None
    ) -> Iterator[tuple[Edit, _Codes]]:
        """Yield each edit, with the new code for the functions that it, or `first`, changes.

        What came with the stub is left alone, and lines that the solution has too come last.
        With `removing`, the only edits are those that leave out just these lines.
        """
        codes = {_place(code): code for code in self.codes if code.co_filename == self.file}
        starts = {code.co_firstlineno for code in codes.values()}
        given = {ast.dump(f) for f in ast.walk(ast.parse(self.stub)) if isinstance(f, _FUNCTIONS)}
        roots: list[Any] = [
            node
            for node in ast.walk(self.editor.tree)
            if isinstance(node, _FUNCTIONS)
            and min(n.lineno for n in (node, *getattr(node, "decorator_list", ()))) in starts
        ]
        late = {code.co_firstlineno for code in self.late}
        roots = [root for root in roots if ast.dump(root) not in given]
        last = [root for root in roots if root.lineno in late]
        stub = {line.strip() for line in f"{self.stub}\n{self.editor.solution}".split("\n")}
        lines = {
            n for n, line in enumerate(_text(self.file).split("\n"), 1) if line.strip() in stub
        }
        has_loops = any(isinstance(node, ast.While) for node in ast.walk(self.editor.tree))
        sound = {n for root in last for n in range(root.lineno, root.end_lineno + 1)}

        def unlikeliness(edit: Edit) -> tuple[bool, bool]:
            return edit.lines <= sound, edit.lines <= lines and edit.kind not in _OF_PLACE

        for edit in sorted(self.editor.edits(roots) if roots else [], key=unlikeliness):
            if removing and (edit.kind, edit.lines) != (Kind.EXTRA_LINE, removing):
                continue
            changed = self.editor.statements(edit)
            try:
                with self.editor.applied(edit) as tree:
                    cell = _compiled([tree.body[i] for i in changed], has_loops)
            except (SyntaxError, ValueError):
                continue
            new = [code for code in _codes_in(cell) if _place(code) in codes]
            if len(set(map(_place, new))) == len(new):  # unlike two lambdas on one line
                yield edit, first | {codes[_place(code)]: code for code in new}


def _compiled(statements: list[ast.stmt], has_loops: bool) -> CodeType:
    """Compile `statements` so that each `while` counts its rounds, and fails after too many."""
    tree = ast.Module(statements, [])
    nodes = ast.walk(tree) if has_loops else ()
    tests = {node: node.test for node in nodes if isinstance(node, ast.While)}
    try:
        for loop, test in tests.items():
            count = ast.Call(ast.Name(_ROUNDS, ast.Load()), [], [])
            counted = ast.copy_location(ast.BoolOp(ast.And(), [count, test]), test)
            loop.test = ast.fix_missing_locations(counted)
        return compile(tree, _EDITED, "exec", dont_inherit=True)
    finally:
        for loop, test in tests.items():
            loop.test = test


def _place(code: CodeType) -> object:
    return code.co_qualname, code.co_firstlineno, code.co_freevars


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _codes_in(inner)


def _marked(file: str, *edits: Edit) -> tuple[Line, str]:
    notes, lines = [], []
    for edit in edits:
        first, *others = sorted(edit.changes, key=lambda change: change.line)
        lines.append(line := Line(first.line, linecache.getline(file, first.line).strip()))
        words = {key: _short(code) for key, code in first.in_words().items()}
        notes.append(_("Look at line {number}, `{line}`.").format(number=line[0], line=line[1]))
        notes.append(_(_WHAT_IS_WRONG[edit.kind]).format(**words))
        beside = (change.in_words()["old"] for change in others if change.line == first.line)
        notes += [_("It is the same at `{old}`.").format(old=_short(old)) for old in beside]
        if alike := sorted({change.line for change in others} - {first.line}):
            notes.append(_("It is the same in line {others}.").format(others=str(alike)[1:-1]))
    if edits[1:]:
        notes.append(_("With these two small changes, the check finds no mistake."))
    else:
        notes.append(_("With that one small change, the check finds no mistake."))
    return lines[0], " ".join(notes).replace("。 ", "。")


def _short(code: str) -> str:
    line = code.partition("\n")[0]
    return line if len(line) <= 70 else f"{line[:45]} ... {line[-20:]}"
