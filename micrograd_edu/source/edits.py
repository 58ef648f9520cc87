"""The small edits that turn right code into a slip, or a slip back into right code."""

import ast
from collections.abc import Iterable, Iterator
from copy import copy, deepcopy
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

from micrograd_edu.source.names import DEFINITIONS, FUNCTIONS
from micrograd_edu.source.phrases import Phrase, Phrases, is_huge, last_word


class Kind(Enum):
    """What an edit changes. The likelier slips, and the more telling names for one, come first."""

    OUTSIDE_NAME = auto()
    DISCARDED = auto()
    UNUSED = auto()
    ZERO_AS_NONE = auto()
    BY_POSITION = auto()
    ASSIGNMENT = auto()
    UPSTREAM = auto()
    KEEPDIMS = auto()
    AXIS = auto()
    SIGN = auto()
    ATTRIBUTE = auto()
    TRANSPOSE = auto()
    COLUMN = auto()
    FACTOR = auto()
    BRACKETS = auto()
    STRAY_NUMBER = auto()  # before those that could turn `+ 1` into `* 1` or `+ 0`
    OPERATOR = auto()
    COMPARISON = auto()
    UNPACKED_ORDER = auto()  # first, since no trial tells it from a swap where the names are used
    ORDER = auto()
    FUNCTION = auto()
    CALL = auto()
    RETURN = auto()
    EARLY_RETURN = auto()
    SHARED = auto()
    INDENTATION = auto()
    NOT_RESET = auto()
    LOOP_EXIT = auto()
    MISSING_ARGUMENT = auto()
    EXTRA_ARGUMENT = auto()
    UNPACKING = auto()
    MISSING_CASE = auto()
    NUMBER = auto()
    INDEX = auto()
    ITEM_AS_INDEX = auto()
    DTYPE = auto()
    DIVISOR = auto()
    LINE_ORDER = auto()
    TOO_MUCH = auto()  # before those that could cancel a term by making it 0
    DATA = auto()
    NAME = auto()
    FIXED_NUMBER = auto()
    EXTRA_LINE = auto()
    MISSING_LINE = auto()
    OTHER_VALUE = auto()
    MISSING_STEP = auto()  # one that the solution has
    OTHER_STEP = auto()


# The kind, a label that the same change has elsewhere too, the new node, and perhaps where to look.
_Found = Iterator[tuple[Any, ...]]

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.Add, ast.MatMult],
    ast.Div: [ast.Mult, ast.FloorDiv, ast.Sub],
    ast.FloorDiv: [ast.Div, ast.Mod, ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.BitXor: [ast.Pow],
}
_COMPARISONS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq, ast.Gt],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_TAKEN_FOR_ONE_ANOTHER = (
    "sum mean", "max min", "max argmax", "argmax argmin", "maximum minimum", "maximum max",
    "exp log", "tanh relu", "zeros ones", "zeros_like ones_like", "tril triu", "any all",
    "swapaxes moveaxis", "swapaxes transpose", "transpose reshape", "normal uniform",
    "append extend", "size ndim", "sin cos", "Value Tensor", "reversed sorted",
)  # fmt: skip
_REDUCTIONS = {"sum", "mean", "max", "min", "argmax", "argmin", "std", "var", "cumsum"}
_SWAPS = {"swapaxes", "transpose", "moveaxis"}
_WITH_AXES = {*_REDUCTIONS, *_SWAPS, "expand_dims", "concatenate", "stack", "shape"}
_HOLE = "__hole__"  # what `$` in a template is parsed as, and no learner calls a variable
_ROUND = "__round__"
_AXES = (-1, 0, 1, -2, 2)
_BY_NAME = {  # the parameters that get their argument by name, since others come before them
    "normal": ["size", "scale"], "uniform": ["size"], "integers": ["size"], "choice": ["p"],
    "allclose": ["atol"], "isclose": ["atol"], "bincount": ["weights", "minlength"],
}  # fmt: skip
_PAIRS = ((-1, -2), (0, 1), (1, 2), (-2, -3))
_STEPS = (
    "$ + 1", "$ - 1", "$ ** 2", "$ ** 0.5", "$.sum()", "$.mean()", "$[0]", "$[-1]", "$[..., None]",
    "$.copy()", "list($)", "abs($)", "int($)",
)  # fmt: skip


def _but(node: Any, **fields: Any) -> Any:
    new = copy(node)
    vars(new).update(fields)
    return new


def _fill(template: str, x: Any = None) -> Any:
    """Return the expression `template`, with the node `x` in place of $."""

    def build(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(build, part))
        if not isinstance(part, ast.AST):
            return part
        if isinstance(part, ast.Name) and part.id == _HOLE:
            return x
        return type(part)(**{field: build(held) for field, held in ast.iter_fields(part)})

    return build(_parsed(template))


@lru_cache(maxsize=1024)
def _parsed(template: str) -> ast.expr:
    return ast.parse(template.replace("$", _HOLE), mode="eval").body


def _number(node: Any) -> Any:
    match node:
        case ast.UnaryOp(ast.USub(), ast.Constant(int(n) | float(n))):
            return -n
        case ast.Constant(int(n) | float(n)) if not isinstance(n, bool):
            return n
    return None


def _swapped(items: list[Any], i: int) -> list[Any]:
    return [*items[:i], items[i + 1], items[i], *items[i + 2 :]]


def _partners(word: str) -> list[str]:
    pairs = (pair.split() for pair in _TAKEN_FOR_ONE_ANOTHER)
    return [pair[pair[0] == word] for pair in pairs if word in pair]


@lru_cache(maxsize=64)
def _variables(scope: ast.AST) -> dict[str, int]:
    """Return the line on which each variable of `scope` is first set, `self.w` and its like too."""
    found: dict[str, int] = {}
    for node in ast.walk(scope):
        match node:
            case ast.arg(name) | ast.Name(name, ast.Store()) if name != "_":
                found[name] = min(node.lineno, found.get(name, node.lineno))
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                found[f"self.{name}"] = 0
    for node in ast.walk(scope):
        if isinstance(node, ast.Assign) and _is_a_constant(node.value) and is_huge(node.value):
            found.pop(ast.unparse(node.targets[0]), None)
    return found


def _is_a_constant(node: ast.AST) -> bool:
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


@lru_cache(maxsize=64)
def _never_read(scope: ast.AST) -> set[str]:
    read = {
        node.id if isinstance(node, ast.Name) else f"self.{node.attr}"
        for node in ast.walk(scope)
        if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load)
    }
    return _variables(scope).keys() - read - {"self"}


@lru_cache(maxsize=64)
def _read_once(scope: ast.AST) -> set[str]:
    """Return the variables that have an assignment of their own, and then just one use."""
    nodes = [*ast.walk(scope)]
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    targets = (ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign))
    return {name for name in targets if names.count(name) == 2}


@lru_cache(maxsize=64)
def _results(scope: ast.AST) -> set[str]:
    """Return the variables that are given a closure: `out`, by whatever name."""
    fields = (node for node in ast.walk(scope) if isinstance(node, ast.Attribute))
    return {ast.unparse(field.value) for field in fields if field.attr == "_backward"}


def _starts(lines: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield an assignment for each variable that `lines` set to a constant, such as 0 or []."""
    for line in (line for line in lines if isinstance(line, ast.Assign)):
        targets = getattr(line.targets[0], "elts", None)
        values = getattr(line.value, "elts", []) if targets else [line.value]
        for target, value in zip(targets or line.targets, values):
            if isinstance(target, ast.Name) and _is_a_constant(value):
                yield ast.Assign([target], value)


class Site:
    """One node among its surroundings, and what could stand in its place."""

    def __init__(self, node: Any, ancestors: list[Any], outside: set[str], ours: Phrases) -> None:
        self.node, self.ancestors, self.outside, self.ours = node, ancestors, outside, ours
        self.parent = ancestors[0] if ancestors else None
        self.is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        self.is_callee = getattr(self.parent, "func", None) is node
        self.is_text = any(isinstance(a, (ast.JoinedStr, ast.Raise, ast.Assert)) for a in ancestors)

    def changes(self) -> _Found:
        if self.is_text or self.parent is None:
            return
        yield from self._statements()
        yield from self._operations()
        yield from self._calls()
        yield from self._names()
        yield from self._numbers()

    @cached_property
    def _known(self) -> list[str]:
        """Return the variables that have been set by here."""
        functions = [a for a in self.ancestors if isinstance(a, (*FUNCTIONS, ast.Lambda))]
        found = dict(_variables(functions[-1])) if functions else {}
        found = {name: line for name, line in found.items() if "." not in name}
        for cls in (a for a in self.ancestors if isinstance(a, ast.ClassDef)):
            found |= {name: 0 for name in _variables(cls) if "." in name}
        return [name for name, line in found.items() if line <= self.node.lineno]

    def _parameters(self) -> list[str]:
        functions = (a for a in self.ancestors if isinstance(a, FUNCTIONS))
        return [arg.arg for function in functions for arg in function.args.args]

    def _statements(self) -> _Found:
        node = self.node
        match node:
            case ast.AugAssign(target, op, value):
                yield Kind.ASSIGNMENT, "=", ast.Assign([target], value)
                for other in _OPERATORS.get(type(op), [])[:2]:
                    flips = {type(op), other} == {ast.Add, ast.Sub}
                    yield Kind.SIGN if flips else Kind.ASSIGNMENT, other, _but(node, op=other())
            case ast.Assign([ast.Attribute() | ast.Subscript() as target], value):
                label = "+=", getattr(target, "attr", None)
                yield Kind.ASSIGNMENT, label, ast.AugAssign(target, ast.Add(), value)
            case ast.If(test) | ast.IfExp(test):
                yield Kind.COMPARISON, node, _but(node, test=_fill("not $", test))
        is_a_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if isinstance(node, (ast.Expr, ast.AugAssign, ast.Assign, ast.If)) and not is_a_docstring:
            yield Kind.EXTRA_LINE, node, ast.Pass()
        body = getattr(node, "body", None)
        if not isinstance(body, list) or isinstance(node, ast.ClassDef):
            return
        for i, (first, second) in enumerate(pairwise(body)):
            if isinstance(first, (ast.For, ast.While, ast.If)) and not first.orelse:
                inward = _but(first, body=[*first.body, second])
                moved = [*body[:i], inward, *body[i + 2 :]]
                yield Kind.INDENTATION, second, _but(node, body=moved), second
        for i, block in enumerate(body):
            if isinstance(block, (ast.For, ast.While, ast.If, ast.With)) and block.body[1:]:
                *kept, last = block.body
                moved = [*body[:i], _but(block, body=kept), last, *body[i + 1 :]]
                yield Kind.INDENTATION, last, _but(node, body=moved), last

    def _operations(self) -> _Found:
        node = self.node
        match node:
            case ast.BinOp(left, op, right):
                for other in _OPERATORS.get(type(op), []):
                    flips = {type(op), other} == {ast.Add, ast.Sub}
                    kind = Kind.SIGN if flips else Kind.OPERATOR
                    yield kind, (type(op), other), _but(node, op=other())
                if isinstance(op, ast.Mult) and _number(right) in (2, 0.5, -0.5, -1):
                    yield Kind.OPERATOR, "**", _but(node, op=ast.Pow())
                if not isinstance(op, (ast.Add, ast.Mult, ast.Pow)):
                    yield Kind.ORDER, type(op), _but(node, left=right, right=left)
                for side, gone, kept in ("right", right, left), ("left", left, right):
                    kind = Kind.TOO_MUCH if _number(gone) is None else Kind.STRAY_NUMBER
                    yield kind, (side, ast.dump(gone)), kept
                if isinstance(left, ast.BinOp) and not _regroups_freely(left.op, op):
                    inner = ast.BinOp(left.right, op, right)
                    kind = Kind.FACTOR if _is_term(left, op, ast.Mult) else Kind.BRACKETS
                    yield kind, "right", ast.BinOp(left.left, left.op, inner)
                match left:
                    case ast.BinOp(right=ast.BinOp(_, ast.Pow(), exponent) as power):  # x / n**1/2
                        power = _but(power, right=ast.BinOp(exponent, op, right))
                        yield Kind.BRACKETS, "exponent", _but(left, right=power)
                if isinstance(right, ast.BinOp) and not _regroups_freely(op, right.op):
                    inner = ast.BinOp(left, op, right.left)
                    kind = Kind.FACTOR if _is_term(right, op, ast.Mult, ast.Div) else Kind.BRACKETS
                    yield kind, "left", ast.BinOp(inner, right.op, right.right)
            case ast.UnaryOp(ast.USub(), operand) if not self._is_axis():
                yield Kind.SIGN, "-", operand
            case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
                yield Kind.COMPARISON, "not", operand
            case ast.Compare(_, [op]):
                for other in _COMPARISONS[type(op)]:
                    yield Kind.COMPARISON, (type(op), other), _but(node, ops=[other()])
            case ast.BoolOp(op, values):
                other = ast.Or if isinstance(op, ast.And) else ast.And
                yield Kind.COMPARISON, other, _but(node, op=other())
                yield from ((Kind.COMPARISON, value, value) for value in values)
            case ast.Tuple(items) | ast.List(items):
                kind = Kind.ORDER if self.is_read else Kind.UNPACKED_ORDER
                for i, (first, second) in enumerate(pairwise(items)):
                    if ast.dump(first) != ast.dump(second):
                        yield kind, (node, i), _but(node, elts=_swapped(items, i))

    def _calls(self) -> _Found:
        node = self.node
        if not isinstance(node, ast.Call):
            return
        word, args = last_word(node), node.args
        for keyword in node.keywords:
            kind = {"axis": Kind.AXIS, "keepdims": Kind.KEEPDIMS}.get(keyword.arg or "")
            rest = [other for other in node.keywords if other is not keyword]
            yield kind or Kind.EXTRA_ARGUMENT, ("drop", keyword.arg), _but(node, keywords=rest)
        if word not in ("swapaxes", "transpose", "max", "min", "maximum", "minimum", "isinstance"):
            for i, (first, second) in enumerate(pairwise(args)):
                if ast.dump(first) != ast.dump(second):
                    yield Kind.ORDER, (word, i), _but(node, args=_swapped(args, i))
        if word in _SWAPS and None not in (axes := [*map(_number, args[-2:])]) and args[1:]:
            for pair in (pair for pair in _PAIRS if set(pair) != set(axes)):
                yield Kind.AXIS, pair, _but(node, args=[*args[:-2], *map(_fill, map(str, pair))])
        kind = Kind.TRANSPOSE if word in _SWAPS else Kind.TOO_MUCH
        if isinstance(self.parent, ast.Expr):
            return
        if args and not isinstance(args[0], (ast.Starred, ast.Constant, ast.UnaryOp)):
            yield kind, ("around", word), args[0]
        owner = getattr(node.func, "value", None)
        if owner and getattr(owner, "id", "") not in ("np", "math", "random", "rng", "self"):
            yield kind, ("after", word), owner

    def _names(self) -> _Found:
        node = self.node
        match node:
            case ast.Attribute(owner, word):
                if word in ("data", "grad"):
                    other = "grad" if word == "data" else "data"
                    yield Kind.ATTRIBUTE, (ast.dump(owner), word), _but(node, attr=other)
                if word in ("data", "T") and self.is_read:
                    yield Kind.DATA if word == "data" else Kind.TRANSPOSE, "drop", owner
                for other in _partners(word):
                    yield Kind.FUNCTION, (word, other), _but(node, attr=other)
                if (name := ast.unparse(node)) in (known := self._known) and self.is_read:
                    for other in (n for n in known if "." in n and n != name):
                        yield Kind.NAME, (name, other), _fill(other)
            case ast.Name(name, ast.Load()):
                for other in _partners(name):
                    yield Kind.FUNCTION, (name, other), _but(node, id=other)
                if name in (known := self._known) and not (
                    name == "self" and any("." in n for n in known)
                ):
                    for other in (n for n in known if n != name and "." not in n):
                        yield Kind.NAME, (name, other), _fill(other)

    def _is_axis(self) -> bool:
        parent = self.parent
        if isinstance(parent, ast.keyword):
            return parent.arg == "axis"
        return isinstance(parent, (ast.Call, ast.Subscript)) and last_word(parent) in _WITH_AXES

    def _numbers(self) -> _Found:
        node, n = self.node, _number(self.node)
        if isinstance(node, ast.Constant) and isinstance(node.value, bool):
            keeps = getattr(self.parent, "arg", "") == "keepdims"
            yield Kind.KEEPDIMS if keeps else Kind.NUMBER, node.value, ast.Constant(not node.value)
        if n is None or _number(self.parent) is not None:
            return
        if self._is_axis() and isinstance(n, int):
            yield from ((Kind.AXIS, (n, axis), _fill(str(axis))) for axis in _AXES if axis != n)
            return
        if n > 0:  # the sign of an exponent would make up for `*` in place of `/`
            is_a_power = isinstance(getattr(self.parent, "op", None), ast.Pow)
            yield Kind.NUMBER if is_a_power else Kind.SIGN, n, _fill(str(-n))
        kind = Kind.INDEX if isinstance(self.parent, (ast.Subscript, ast.Slice)) else Kind.NUMBER
        others = (n + 1, n - 1) if n == int(n) else (n * 2, 1.0)
        yield from ((kind, (n, other), _fill(str(other))) for other in others)

    def additions(self) -> _Found:
        if self.is_text or self.parent is None:
            return
        yield from self._added_to_statements()
        if isinstance(self.node, ast.expr) and self.is_read and not self.is_callee:
            yield from self._added_to_names()
            yield from self._added_to_calls()
            yield from self._added_to_values()
            yield from self._made_general()
            yield from self._with_our_phrases()

    def _usable(self, phrases: Iterable[Phrase]) -> list[str]:
        return [text for text, needs in phrases if needs.issubset(self._known)]

    def _with_our_phrases(self) -> _Found:
        """Yield changes that bring in a number, an argument, a step or a value of the solution."""
        node, parent, n = self.node, self.parent, _number(self.node)
        if isinstance(node, (ast.Starred, ast.Slice, ast.Lambda)) or isinstance(parent, ast.Expr):
            return
        if _number(parent) is not None or (isinstance(node, ast.Constant) and n is None):
            return
        if getattr(node, "id", "") in ("np", "math", "random", "rng"):
            return
        if n is not None and not self._is_axis():
            for other in (m if n >= 0 else -m for m in self.ours.numbers if m != abs(n)):
                if abs(other) <= 1000 or isinstance(n, float) and not 0.01 < abs(n) < 10:
                    yield Kind.NUMBER, (n, other), _fill(str(other))
        if isinstance(node, ast.Call):
            fitting = (phrase for word, phrase in self.ours.keywords if word == last_word(node))
            for new in (_fill(f"f({text})").keywords[0] for text in self._usable(fitting)):
                if new.arg not in [keyword.arg for keyword in node.keywords]:
                    yield Kind.MISSING_ARGUMENT, new.arg, _but(node, keywords=[*node.keywords, new])
        if isinstance(node, ast.Name) and getattr(parent, "attr", "") in ("data", "grad", "shape"):
            return
        if getattr(node, "id", "") == "self" and isinstance(parent, ast.Attribute):
            return
        for step in self._usable(self.ours.steps) if n is None else ():
            yield Kind.MISSING_STEP, (step, type(parent)), _fill(step, node)
        # In place of more than one small term, a phrase would hide the slip, and not show it.
        is_small = sum(isinstance(part, ast.expr) for part in ast.walk(node)) <= 6
        once = _read_once(self.ancestors[-2] if self.ancestors[1:] else node)
        if any(getattr(part, "id", "") in once for part in ast.walk(node)):
            return  # it would cut off the line that sets the variable, where the slip may be
        sets_one = isinstance(parent, ast.Assign) and ast.unparse(parent.targets[0]) in once
        if sets_one or (is_small and not isinstance(parent, ast.Return)):
            for part in self._usable(self.ours.parts):
                yield Kind.OTHER_VALUE, (ast.dump(node), part), _fill(part)

    def _made_general(self) -> _Found:
        """Yield changes to what is right for some inputs only."""
        node = self.node
        if _number(node) not in (None, -1, 0, 1) and _number(self.parent) is None:
            for name in self._known:
                yield Kind.FIXED_NUMBER, (_number(node), name), _fill(name)
        if isinstance(node, ast.Name) and node.id in self._known and self._is_axis():
            yield from ((Kind.AXIS, (node.id, axis), _fill(axis)) for axis in ("0", "-1"))
        if getattr(self.parent, "arg", "") == "dtype":
            for dtype in (x for x in ("int", "float", "bool") if x != ast.unparse(node)):
                yield Kind.DTYPE, dtype, _fill(dtype)
        match self.parent:
            case ast.BinOp(_, ast.Div(), divisor) if divisor is node:
                yield Kind.DIVISOR, ast.dump(node), _fill("2 * $", node)
        is_a_test = getattr(self.parent, "test", None) is node
        for name in self._parameters()[1:] if is_a_test else ():
            for case in "$ or {}", "$ and not {}", "$ and {} is not None":
                yield Kind.MISSING_CASE, (case, name), _fill(case.format(name), node)
        if is_a_test or isinstance(self.parent, ast.BoolOp):
            match node:
                case ast.Name(name):
                    yield Kind.ZERO_AS_NONE, name, _fill("$ is not None", node)
                case ast.UnaryOp(ast.Not(), ast.Name(name) as operand):
                    yield Kind.ZERO_AS_NONE, name, _fill("$ is None", operand)
        match node:
            case ast.Call(ast.Attribute(owner, "dot"), [*operands, right]):
                product = ast.BinOp([owner, *operands][-1], ast.MatMult(), right)
                yield Kind.FUNCTION, "dot", product
            case ast.BinOp(ast.Name(), ast.Add() | ast.Mult(), ast.Name("self")):  # if reflected
                yield Kind.ORDER, "self", _but(node, left=node.right, right=node.left)
            case ast.BinOp(ast.Name(name), ast.Sub(), ast.Name("self")):
                yield Kind.OTHER_VALUE, "self", _fill(f"-self + {name}")
            case ast.Subscript(owner) if last_word(node) != "shape":
                yield Kind.TOO_MUCH, ("index", ast.dump(node.slice)), owner
            case ast.Attribute(owner, "T"):
                yield Kind.COLUMN, "T", _fill("$.reshape(-1, 1)", owner)
                for a, b in ("-1", "-2"), *pairwise(self._parameters()):
                    yield Kind.AXIS, ("T", a, b), _fill(f"$.swapaxes({a}, {b})", owner)

    def _added_to_statements(self) -> _Found:
        node = self.node
        match node:
            case ast.Assign([ast.Name() | ast.Attribute() | ast.Subscript() as target], value):
                if isinstance(target, ast.Name):
                    yield Kind.ASSIGNMENT, "+=", ast.AugAssign(target, ast.Add(), value)
                    if (field := f"self.{target.id}") in self._known:
                        stored = _but(_fill(field), ctx=ast.Store())
                        yield Kind.NAME, field, ast.Assign([target, stored], value)
                yield Kind.ASSIGNMENT, "-=", ast.AugAssign(target, ast.Sub(), value)
            case ast.Assign(targets, value):
                each = ast.Tuple([value] * len(targets), ast.Load())
                yield Kind.SHARED, node, ast.Assign([ast.Tuple(targets, ast.Store())], each)
            case ast.AugAssign(target, op, value):
                fresh = ast.BinOp(_but(target, ctx=ast.Load()), op, value)
                yield Kind.SHARED, "+=", ast.Assign([target], fresh)
                if isinstance(target, ast.Name):
                    for field in "data", "grad":
                        inner = ast.Attribute(_fill(target.id), field, ast.Store())
                        yield Kind.DATA, field, _but(node, target=inner)
            case ast.Return(ast.expr() as value) if self._is_in_a_loop():
                for name in {part.id for part in ast.walk(value) if isinstance(part, ast.Name)}:
                    kept = ast.Assign([ast.Name(name, ast.Store())], value)
                    yield Kind.EARLY_RETURN, name, kept
            case ast.For(ast.Name(item)):
                for pick in (part for part in ast.walk(node) if isinstance(part, ast.Subscript)):
                    if getattr(pick.slice, "id", "") == item:
                        loop = deepcopy(node, {id(pick.slice): _fill(_ROUND)})
                        pair = ast.Tuple([ast.Name(_ROUND, ast.Store()), loop.target], ast.Store())
                        counted = _but(loop, target=pair, iter=_fill("enumerate($)", loop.iter))
                        yield Kind.ITEM_AS_INDEX, pick, counted, pick
            case ast.Break() | ast.Continue():
                other_exit = ast.Continue if isinstance(node, ast.Break) else ast.Break
                yield Kind.LOOP_EXIT, node, other_exit()
            case ast.Expr(value) if not isinstance(value, ast.Constant):
                yield Kind.RETURN, "return", ast.Return(value)
                read = {ast.unparse(part) for part in ast.walk(value)}
                for name in (name for name in self._known if name in read):
                    kept = ast.Assign([_but(_fill(name), ctx=ast.Store())], value)
                    yield Kind.DISCARDED, name, kept
        body = getattr(node, "body", None)
        if not isinstance(body, list) or isinstance(node, ast.ClassDef):
            return
        if isinstance(node, FUNCTIONS) and not isinstance(body[-1], ast.Return):
            for name in _variables(node):
                ending = [*body, ast.Return(_fill(name))]
                yield Kind.RETURN, name, _but(node, body=ending), body[-1]
        for i, line in enumerate(body):
            rest = [other for other in body if other is not line]
            for j in range(len(body)) if not isinstance(line, (*DEFINITIONS, ast.Return)) else ():
                if j not in (i, i - 1):
                    moved = [*rest[:j], line, *rest[j:]]
                    yield Kind.LINE_ORDER, (line, j), _but(node, body=moved), line
        for i, block in enumerate(body[1:]):
            if isinstance(block, (ast.For, ast.While, ast.FunctionDef)):
                for j, line in enumerate(body[: i + 1]):
                    inward = _but(block, body=[line, *block.body])
                    moved = [*body[:j], *body[j + 1 : i + 1], inward, *body[i + 2 :]]
                    if isinstance(line, (ast.Assign, ast.AugAssign, ast.Expr)):
                        yield Kind.LINE_ORDER, (line, block), _but(node, body=moved), line
        for i, block in enumerate(body):
            for start in _starts(body[:i]) if isinstance(block, (ast.For, ast.While)) else ():
                afresh = _but(block, body=[ast.copy_location(start, block), *block.body])
                looped = [*body[:i], afresh, *body[i + 1 :]]
                yield Kind.NOT_RESET, start, _but(node, body=looped), block
            for line in block.body[:-1] if isinstance(block, (ast.For, ast.While)) else ():
                rest = _but(block, body=[other for other in block.body if other is not line])
                moved = [*body[:i], line, rest, *body[i + 1 :]]
                yield Kind.LINE_ORDER, (line, block), _but(node, body=moved), line
        for i, line in enumerate(body):
            for new in Site(line, [node, *self.ancestors], self.outside, self.ours)._next_lines():
                longer = [*body[: i + 1], ast.copy_location(new, line), *body[i + 1 :]]
                yield Kind.MISSING_LINE, (line, new), _but(node, body=longer), line

    def _is_in_a_loop(self) -> bool:
        return any(isinstance(a, (ast.For, ast.While)) for a in self.ancestors)

    def _next_lines(self) -> Iterator[ast.stmt]:
        """Yield what might be missing after this statement."""
        names = [name for name in self._known if "." not in name]
        for text in self._usable(self.ours.lines) if not isinstance(self.node, ast.Return) else ():
            for name in names if "$" in text else [""]:
                yield ast.Expr(_fill(text.replace("$", name)))
        match self.parent:  # a variable that should follow the loop's
            case ast.For(ast.Name(current), body=[*_, last]) if last is self.node:
                for name in (name for name in names if name != current):
                    yield ast.Assign([ast.Name(name, ast.Store())], _fill(current))

    def _added_to_names(self) -> _Found:
        node, known = self.node, self._known
        is_a_value = getattr(node, "id", "") != "self" and not isinstance(self.parent, ast.Expr)
        if _number(node) is not None or (is_a_value and ast.unparse(node) in known):
            scope = self.ancestors[-2] if self.ancestors[1:] else node
            for other in (name for name in known if name in _never_read(scope)):
                yield Kind.UNUSED, (ast.dump(node), other), _fill(other)
        if getattr(node, "id", "") == "self" and self._is_in_a_loop():
            for other in (name for name in known if "." not in name and name != "self"):
                yield Kind.NAME, ("self", other), _fill(other)
        if not isinstance(node, (ast.Name, ast.Attribute)):
            return
        name = ast.unparse(node)
        if name in self.outside or name == "np.random":
            sizes = ("len({})", "{}.shape[-1]", "{}.data.shape[-1]", "{}.data.shape[-2]")
            for other in (*known, *(size.format(n) for n in known for size in sizes)):
                yield Kind.OUTSIDE_NAME, (name, other), _fill(other)
        elif isinstance(node, ast.Name) and f"self.{name}" in known:
            yield Kind.NAME, name, _fill(f"self.{name}")
        elif isinstance(node, ast.Name) and name not in (*known, "np", "math", "random"):
            yield from ((Kind.NAME, (name, other), _fill(other)) for other in known)
        is_a_field = getattr(node, "attr", "") in ("data", "grad", "shape", "T")
        if isinstance(node, ast.Attribute) and not is_a_field and name not in known:
            yield Kind.CALL, "()", _fill("$()", node)
        if name in known and getattr(self.parent, "attr", "") not in ("data", "grad"):
            for field in "data", "grad":
                yield Kind.DATA, (name, field), _fill(f"$.{field}", node)
            if isinstance(self.parent, ast.BinOp):
                yield Kind.DATA, "in a sum", _fill("$.data", node)

    def _added_to_calls(self) -> _Found:
        node = self.node
        if isinstance(node, ast.Slice) and not (node.lower or node.upper):
            for name in self._parameters():
                yield Kind.INDEX, name, _fill(f"np.arange(len({name}))")
        if not isinstance(node, ast.Call):
            return
        word, given = last_word(node), {keyword.arg for keyword in node.keywords}

        def passing(**more: Any) -> Any:
            added = [ast.keyword(key, _fill(str(more[key]))) for key in more if key not in given]
            return _but(node, keywords=[*node.keywords, *added])

        if not node.args and not given:
            yield Kind.CALL, "no ()", node.func
        for i, argument in enumerate(node.args):
            unpacked = [*node.args[:i], ast.Starred(argument, ast.Load()), *node.args[i + 1 :]]
            if isinstance(argument, (ast.Name, ast.Subscript)):
                yield Kind.UNPACKING, word, _but(node, args=unpacked)
        if node.args:
            *others, last = node.args
            ours = [p.text.partition("=")[0] for called, p in self.ours.keywords if called == word]
            names = [*_BY_NAME.get(word, ()), *ours, getattr(last, "id", "")]
            for name in (name for name in dict.fromkeys(names) if name and name not in given):
                named = [*node.keywords, ast.keyword(name, last)]
                yield Kind.BY_POSITION, name, _but(node, args=others, keywords=named)
            if word in ("zeros", "ones") and others:
                yield Kind.BRACKETS, "shape", _but(node, args=[ast.Tuple(node.args, ast.Load())])
        if word == "len" and node.args:
            for size in "$.shape[-1]", "$.shape[1]", "$.data.shape[-1]", "$.size":
                yield Kind.AXIS, size, _fill(size, node.args[0])
        if word in _REDUCTIONS and "keepdims" not in given:
            yield Kind.KEEPDIMS, "add", passing(keepdims=True)
        for axis in _AXES[:3] if word in _REDUCTIONS and "axis" not in given else ():
            yield Kind.AXIS, ("add", axis), passing(axis=axis)
            yield Kind.AXIS, ("add both", axis), passing(axis=axis, keepdims=True)
        if word in ("zeros", "ones", "full", "array", "asarray") and "dtype" not in given:
            for dtype in "int", "float", "bool":
                yield Kind.MISSING_ARGUMENT, dtype, passing(dtype=dtype)
        for key in (key for key in _BY_NAME.get(word, ()) if key not in given):
            for name in self._parameters():
                yield Kind.MISSING_ARGUMENT, (key, name), passing(**{key: name})
        if word in ("tril", "triu", "max"):
            for more in {"k": 1}, {"k": -1}, {"key": "len"}:
                yield Kind.MISSING_ARGUMENT, str(more), passing(**more)
        for name in (name for name in self._parameters() if name not in {"self", *given}):
            kind = {"axis": Kind.AXIS, "keepdims": Kind.KEEPDIMS}.get(name, Kind.MISSING_ARGUMENT)
            yield kind, name, passing(**{name: name})

    def _added_to_values(self) -> _Found:
        node, parent = self.node, self.parent
        if isinstance(node, (ast.Starred, ast.Slice, ast.Tuple, ast.List, ast.Lambda)):
            return
        if isinstance(node, ast.Constant) and _number(node) is None:
            return
        if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.MatMult):
            yield Kind.TRANSPOSE, ("T", parent.left is node), _fill("$.T", node)
            for swap in "$.swapaxes(-1, -2)", "$.transpose(-1, -2)":
                yield Kind.TRANSPOSE, swap, _fill(swap, node)
        match node:
            case ast.BinOp(right=ast.Call(ast.Attribute() as method) as call):  # a - b.sum()
                whole = _but(method, value=_but(node, right=method.value))
                yield Kind.BRACKETS, "call", _but(call, func=whole)
        known, place = self._known, type(parent)
        is_whole = isinstance(parent, (ast.Assign, ast.AugAssign, ast.Return))
        is_first = isinstance(parent, ast.Call) and parent.args[:1] == [node]
        if sum(isinstance(a, FUNCTIONS) for a in self.ancestors) > 1:  # in a closure
            for out in _results(self.ancestors[-2]) if is_whole or is_first else ():
                yield Kind.UPSTREAM, place, _fill(f"$ * {out}.grad", node)
            if owner := getattr(getattr(parent, "target", None), "value", None):
                summed = f"unbroadcast($, {ast.unparse(owner)}.data.shape)"
                yield Kind.MISSING_STEP, "unbroadcast", _fill(summed, node)
        if isinstance(node, ast.Name) and (self._is_axis() or getattr(parent, "elt", 0) is node):
            for step in (f"$ {op} {term}" for term in known for op in "+-" if term != node.id):
                yield Kind.OTHER_STEP, (step, place), _fill(step, node)
        if is_whole:
            yield Kind.SIGN, ("add", place), _fill("-$", node)
            terms = [*known, "2", *(f"len({name})" for name in self._parameters())]
            for term in (term for term in terms if term not in ("self", "len(self)")):
                for op in "*/" if term.startswith("len") or term == "2" else "*/+-":
                    yield Kind.OTHER_STEP, (op, term, place), _fill(f"$ {op} {term}", node)
        is_part = isinstance(parent, (ast.Call, ast.BinOp, ast.Slice, ast.For, ast.comprehension))
        if (is_whole or is_part) and _number(node) is None:
            yield from ((Kind.OTHER_STEP, (step, place), _fill(step, node)) for step in _STEPS)


def _is_term(part: ast.BinOp, op: ast.operator, *scalings: type) -> bool:
    """Tell whether `part` is one of `scalings`, which `op` adds to something or takes from it."""
    return isinstance(part.op, scalings) and isinstance(op, (ast.Add, ast.Sub))


def _regroups_freely(first: ast.operator, second: ast.operator) -> bool:
    """Tell whether `a first b second c` is the same with brackets either way, or unsafe to try."""
    pair = type(first), type(second)
    return pair in [
        (ast.Add, ast.Add), (ast.Add, ast.Sub), (ast.Mult, ast.Mult), (ast.Mult, ast.Div),
        (ast.MatMult, ast.MatMult), (ast.Pow, ast.Pow),
    ]  # fmt: skip
