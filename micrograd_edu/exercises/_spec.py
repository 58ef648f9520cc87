"""How an exercise is written down: its judge, hints, stub, solution and known wrong answers."""

import ast
import inspect
import linecache
import sys
from dataclasses import dataclass
from textwrap import dedent
from typing import Any, ClassVar
from typing import no_type_check as cell  # answers are lesson cells, and many are wrong on purpose

from micrograd_edu.i18n import _

__all__ = ["Answer", "Spec", "Wrong", "cell"]


class Wrong(Exception):
    """Raised by a judge. `mistake` is a stable id, and `message` is already translated."""

    def __init__(self, mistake: str, message: str) -> None:
        super().__init__(message)
        self.mistake = mistake
        self.message = message


@dataclass(frozen=True)
class Answer:
    """An answer as a learner would type it: some code, and the expression handed to `check`."""

    code: str
    expression: str
    module: str

    def run(self) -> Any:
        """Run the code among the names of its chapter's module, and return the answer."""
        names = {**vars(sys.modules[self.module]), "__name__": "__main__"}
        filename = f"<answer {hash(self)}>"
        linecache.cache[filename] = (len(self.code), None, self.code.splitlines(True), filename)
        # A statement at a time, as a notebook does, so that both compile to the same bytecode.
        for statement in ast.parse(self.code).body:
            exec(compile(ast.Module([statement], []), filename, "exec", dont_inherit=True), names)
        return eval(self.expression, names)


class Spec:
    """One exercise. A subclass adds methods marked `@cell`, each of which ends by returning
    its answer: `stub`, `solution`, `also_right`, and `wrong_<id>` for each known mistake.
    """

    difficulty: ClassVar[int]  # 1 to 3
    minutes: ClassVar[int]
    hints: ClassVar[tuple[str, ...]]  # from a nudge to nearly the answer; marked with N_
    said: ClassVar[dict[str, str]] = {}  # the message for each mistake's id; marked with N_

    def judge(self, answer: Any) -> None:
        """Return if `answer` is right, and raise `Wrong` if it is not."""
        raise NotImplementedError

    def wrong(self, mistake: str, **fields: Any) -> Wrong:
        """Return the `Wrong` to raise for `mistake`, with `fields` filled into its message."""
        return Wrong(mistake, _(self.said[mistake]).format(**fields))

    def answer(self, name: str) -> Answer:
        """Return the body of the `@cell` method called `name`."""
        source = dedent(inspect.getsource(getattr(self, name)))
        function = ast.parse(source).body[0]
        assert isinstance(function, ast.FunctionDef)
        last = function.body[-1]
        if not isinstance(last, ast.Return) or last.value is None:
            raise TypeError(f"{type(self).__name__}.{name} must end by returning its answer.")
        body = "\n".join(source.splitlines()[function.lineno : last.lineno - 1])
        return Answer(dedent(body).strip("\n"), ast.unparse(last.value), type(self).__module__)
