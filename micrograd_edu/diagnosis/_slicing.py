"""Picks the statements that a class needs out of a file, so that its training never runs."""

import __future__

import ast
import builtins
import dis
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType

from micrograd_edu.diagnosis._source import Statement

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


@dataclass(eq=False)
class Step:
    """A statement, compiled, and the global names that it touches."""

    statement: Statement
    code: CodeType | None = None
    problem: str = ""
    binds: set[str] = field(default_factory=set)
    uses_now: set[str] = field(default_factory=set)
    uses_later: set[str] = field(default_factory=set)  # inside the functions that it defines

    @property
    def imports(self) -> bool:
        return any(isinstance(node, _IMPORTS) for node in _run_now(self.statement.node))

    def classes(self) -> list[str]:
        if self.statement.node is None:
            return re.findall(r"(?m)^class\s+(\w+)", self.statement.text)
        return [n.name for n in _run_now(self.statement.node) if isinstance(n, ast.ClassDef)]


def analyse(statement: Statement) -> Step:
    step = Step(statement, problem=statement.problem)
    if statement.node is None:
        step.binds = set(re.findall(r"(?m)^(?:class|def)\s+(\w+)", statement.text))
        return step
    try:
        # Annotations stay unevaluated: they may name a module that is absent.
        flags = __future__.annotations.compiler_flag
        name = f"<cell {statement.cell or 0}>"
        step.code = compile(ast.Module([statement.node], []), name, "exec", flags)
    except SyntaxError as error:  # one that the parser lets by, such as `return` in a class body
        step.problem = error.msg
        step.binds = {getattr(statement.node, "name", "")}
        return step
    step.binds = {i.argval for i in dis.get_instructions(step.code) if i.opname == "STORE_NAME"}
    codes = [step.code]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        for instruction in dis.get_instructions(code):
            if instruction.opname == "LOAD_NAME":
                step.uses_now.add(instruction.argval)
            elif instruction.opname == "LOAD_GLOBAL":
                step.uses_later.add(instruction.argval)
    for node in ast.walk(statement.node):  # a dataclass looks these up
        if isinstance(node, ast.AnnAssign) and re.search(
            "ClassVar|InitVar", ast.unparse(node.annotation)
        ):
            step.uses_now |= _names(node.annotation)
    return step


def definitions(steps: list[Step], name: str) -> list[Step]:
    """Return the steps that define the class `name`, or give that name to another class."""
    found = []
    classes: set[str] = set()
    for step in steps:
        node = step.statement.node
        renames = (
            isinstance(node, ast.Assign)
            and name in step.binds
            and not classes.isdisjoint(_bare_names(node.value))
        )
        if renames or name in step.classes():
            found.append(step)
        classes.update(step.classes())
    return found


class Slice:
    """The steps that `target`, a definition of `name`, needs. `patches` change it afterwards."""

    def __init__(self, steps: list[Step], target: Step, name: str) -> None:
        self._steps = steps
        self._at = {step: i for i, step in enumerate(steps)}
        self._functions = {
            node.name: node for s in steps if isinstance(node := s.statement.node, _FUNCTIONS)
        }
        self._foreign = {n for s in steps if _is_foreign_import(s.statement.node) for n in s.binds}
        self.patches: set[Step] = set()
        needed: set[tuple[str, Step]] = set()
        todo = [(name, target)]
        while todo:
            bound, step = item = todo.pop()
            if item in needed:
                continue
            needed.add(item)
            changes = list(self._changes(bound, step))
            self.patches.update(changes)
            todo += [("", change) for change in changes]
            for used in step.uses_now:
                todo += self._binders(used, steps[: self._at[step]])
            for used in step.uses_later - {name}:
                # A function sees the last binding, unless it is called before that is made.
                todo += self._binders(used, steps, prefer_definitions=True)
                if isinstance(step.statement.node, _FUNCTIONS) and used in self._functions:
                    todo += self._binders(used, steps[: self._at[step]], prefer_definitions=True)
        self.steps = sorted({step for _, step in needed}, key=self._at.__getitem__)

    def _binders(
        self, name: str, steps: list[Step], prefer_definitions: bool = False
    ) -> list[tuple[str, Step]]:
        # A loop that sets the name is training, and a method that reads it has a typo.
        binders = [
            step
            for step in steps
            if name in step.binds and not isinstance(step.statement.node, (ast.For, ast.While))
        ]
        if prefer_definitions:  # a later `exp = 3` in some experiment is not meant for the class
            kinds = (*_FUNCTIONS, ast.ClassDef)
            defined = [s for s in binders if s.imports or isinstance(s.statement.node, kinds)]
            binders = defined or ([] if hasattr(builtins, name) else binders)
        if binders or hasattr(builtins, name):
            return [(name, step) for step in binders[-1:]]
        return [("", step) for step in steps if _is_star_import(step.statement.node)]

    def _changes(self, name: str, binder: Step) -> Iterator[Step]:
        """Yield the steps that change the object which `binder` calls `name`."""
        is_class = name in binder.classes()
        if not name or (isinstance(binder.statement.node, _IMPORTS) and not name[0].isupper()):
            return
        aliases = {name}
        for step in self._steps[self._at[binder] + 1 :]:
            node = step.statement.node
            if node is None:
                either = "|".join(map(re.escape, aliases))
                patch = rf"(?m)^\s*(?:(?:{either})\.\w+\s*=|(?:@[\w.]+|setattr)\(\s*(?:{either})\b)"
                if aliases and re.search(patch, step.statement.text):
                    yield step
            elif self._changes_any(node, aliases, is_class, set()):
                yield step
            if isinstance(node, ast.Assign) and _bare_name(node.value) in aliases:
                aliases |= step.binds
            elif step.code:
                aliases -= step.binds

    def _changes_any(self, root: ast.AST, names: set[str], is_class: bool, seen: set[str]) -> bool:
        for node in _run_now(root):
            if isinstance(node, (ast.Attribute, ast.Subscript)):
                if not isinstance(node.ctx, ast.Load) and _bare_name(node.value) in names:
                    return True
            elif isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                # @add_to(Value), or fastcore's @patch, which reads the annotation of `self`.
                first = node.args.args[:1] if isinstance(node, _FUNCTIONS) else []
                for decorator in node.decorator_list:
                    if names & _names(decorator, *first):
                        return True
                    if self._helper_changes(_names(decorator), names, is_class, seen):
                        return True
            elif isinstance(node, ast.Call) and self._call_changes(node, names, is_class, seen):
                return True
        return False

    def _call_changes(
        self, call: ast.Call, names: set[str], is_class: bool, seen: set[str]
    ) -> bool:
        callee, given = _bare_name(call.func), [_bare_name(arg) for arg in call.args]
        if callee == "setattr":
            return bool(names.intersection(given[:1]))
        if isinstance(call.func, ast.Attribute) and not is_class:
            grows = call.func.attr in ("update", "append", "extend", "add", "setdefault")
            return grows and _bare_name(call.func.value) in names
        if is_class and names.intersection(given):
            if callee == "add_to" or callee in self._foreign:
                return True
            if function := self._functions.get(callee):
                parameters = zip(function.args.args, given)
                names = names | {parameter.arg for parameter, arg in parameters if arg in names}
        return self._helper_changes({callee}, names, is_class, seen)

    def _helper_changes(
        self, helpers: set[str], names: set[str], is_class: bool, seen: set[str]
    ) -> bool:
        for helper in (helpers & self._functions.keys()) - seen:
            seen.add(helper)
            for node in ast.walk(self._functions[helper]):
                # A helper that only resets a counter on the class is training, not patching.
                acts = isinstance(node, (ast.Expr, ast.Assign)) and not _stores_a_constant(node)
                if acts and self._changes_any(node, names, is_class, seen):
                    return True
        return False


def _run_now(root: ast.AST | None) -> Iterator[ast.AST]:
    """Yield the nodes of `root`, leaving out the insides of functions and classes."""
    todo = [root] if root else []
    for node in todo:
        yield node
        if not isinstance(node, (*_FUNCTIONS, ast.Lambda, ast.ClassDef)):
            todo += ast.iter_child_nodes(node)


def _names(*roots: ast.AST) -> set[str]:
    return {node.id for root in roots for node in ast.walk(root) if isinstance(node, ast.Name)}


def _bare_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else ""


def _bare_names(node: ast.AST) -> list[str]:
    """Return the name in `Scalar`, or those in `decorate(Scalar)`."""
    return [_bare_name(part) for part in (node.args if isinstance(node, ast.Call) else [node])]


def _stores_a_constant(node: ast.Expr | ast.Assign) -> bool:
    return isinstance(node.value, (ast.Constant, ast.List))


def _is_star_import(node: ast.AST | None) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"


def _is_foreign_import(node: ast.AST | None) -> bool:
    """Tell whether `node` imports from a module that might patch a class handed to it."""
    return isinstance(node, ast.ImportFrom) and not (node.module or "").startswith("micrograd_edu")
