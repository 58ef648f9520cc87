"""Whether loading some code would do more than define its names.

The code is rehearsed: it runs with a tripwire in the place of each builtin and each part of a
library that is not known to be pure. This guards against accidents, and is no sandbox.
"""

import builtins
import re
import sys
import traceback
from importlib.util import find_spec
from inspect import CO_OPTIMIZED
from types import CodeType, ModuleType
from typing import Any

from micrograd_edu.runtime.i18n import _

_PURE = re.compile(
    r"""(abc|c?math|collections|copy|dataclasses|enum|fractions|functools|itertools|numbers|operator
    |re|statistics|textwrap|types|typing|weakref)\.[\w.]+
    |builtins\.(?!breakpoint|display|exit|get_ipython|help|input|open|print|quit)\w+
    |contextlib\.(ContextDecorator|contextmanager|nullcontext|suppress)|threading\.(local|Lock)
    |argparse\.Namespace|datetime\.timedelta|inspect\.signature|json\.(dumps|loads)|\w+path\.join
    |random\.Random|numpy\.random\.(default_rng|RandomState)|sys\.getrecursionlimit|decimal\.Decimal
    |numpy\.(linalg\.|typing\.)?(?!fromfile|fromregex|gen|info|load|memmap|save|set|show|test)\w+""",
    re.VERBOSE,
)
_INERT = ("pathlib.Path", "logging.getLogger")  # making one is harmless, and using it is not
_UNKNOWN = object()
_tripped: list["HasEffect"] = []  # remembered, since a bare `except` swallows the error


class HasEffect(BaseException):
    """A rehearsal met a tripwire. `line` is the statement's own, and not of what that called."""

    def __init__(self) -> None:
        stack = traceback.walk_stack(sys._getframe())
        outside = (step for step in stack if not step[0].f_code.co_flags & CO_OPTIMIZED)
        self.line = traceback.StackSummary.extract(outside, limit=1)[0]
        remedy = _(
            "`{code}` would run each time your engine loads, and it may read or change something "
            "outside it. Move it inside the function that needs it."
        )
        super().__init__(remedy.format(code=self.line.line))


class Rehearsal(dict[str, Any]):
    """Runs a module's statements in turn, and is their builtins. A name it lacks is a tripwire."""

    def __init__(self, module: str, /, **given: Any) -> None:
        super().__init__(given, __import__=_import)
        self.names: dict[str, Any] = {"__name__": module, "__builtins__": self}

    def __missing__(self, name: str) -> Any:
        return _stand_in(getattr(builtins, name, _UNKNOWN), f"builtins.{name}")

    def run(self, code: CodeType) -> None:
        """Raise `HasEffect` if `code` would have one, or else whatever it raises."""
        _tripped.clear()
        try:
            exec(_without_writers(code), self.names)
        finally:
            if _tripped:
                raise _tripped[0]


class _Tripwire:
    """May be named, held, inherited from and put in a type. Any use of it is an effect."""

    def __init__(self, thing: Any, path: str) -> None:
        vars(self).update(_thing=thing, _path=path)

    def __getattr__(self, name: str) -> Any:
        part = _UNKNOWN if self._thing is _UNKNOWN else getattr(self._thing, name)
        return _stand_in(part, f"{self._path}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._path in _INERT:
            return _Tripwire(self._thing(*args, **kwargs), "")
        _tripped.append(HasEffect())
        raise _tripped[-1]

    __bool__ = __delattr__ = __getitem__ = __iter__ = __setattr__ = __setitem__ = __call__
    __enter__ = __exit__ = __fspath__ = __instancecheck__ = __len__ = __str__ = __call__
    __or__ = __ror__ = lambda self, _other: self
    __truediv__ = lambda self, name: _Tripwire(self._thing / name, "")  # noqa: E731
    __mro_entries__ = lambda self, _bases: (type("Base", (), {"__new__": self}),)  # noqa: E731


def _stand_in(thing: Any, path: str) -> Any:
    if isinstance(thing, ModuleType):
        return _Tripwire(thing, thing.__name__)
    is_fixed = isinstance(thing, (int, float, str, tuple, type(None)))
    is_pure = thing is not _UNKNOWN and _PURE.fullmatch(path)
    return thing if is_fixed or is_pure else _Tripwire(thing, path)


def _import(module: str, *arguments: Any) -> Any:
    """Import a library. A script of the learner's would run, and that is an effect."""
    top = module.partition(".")[0]
    spec = None if top in sys.stdlib_module_names else find_spec(top)
    places = str([spec.origin, spec.submodule_search_locations]) if spec else "site-packages"
    if re.match(r"this$|antigravity|.*__main__", module) or "-packages" not in places:
        _Tripwire(_UNKNOWN, "")()
    return _stand_in(__import__(module, *arguments), module)


def _without_writers(code: CodeType) -> CodeType:
    """Make an array's `tofile` and `dump`, which no wire reaches, fail past their own `except`."""
    parts = (_without_writers(c) if isinstance(c, CodeType) else c for c in code.co_consts)
    names = tuple(f"no_{name}" if name in ("tofile", "dump") else name for name in code.co_names)
    handlers = code.co_exceptiontable if names == code.co_names else b""
    return code.replace(co_consts=tuple(parts), co_names=names, co_exceptiontable=handlers)
