"""What judges share: comparing numbers, and trying a learner's method in a working engine."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import module_from_spec
from numbers import Real
from typing import Any

from micrograd_edu import engine
from micrograd_edu.diagnosis import diagnose
from micrograd_edu.exercises import _messages as say
from micrograd_edu.exercises._spec import Wrong


def as_number(got: Any) -> float:
    """Return `got` as a float, or raise a `Wrong` that says what it is instead."""
    if got is None:
        raise Wrong("no-return", say.nothing_returned())
    if not isinstance(got, Real):
        raise Wrong("not-a-number", say.not_a_number(got))
    return float(got)


def close(got: Any, want: float, tolerance: float = 1e-6) -> bool:
    """Tell whether the learner's number `got` is `want`, give or take rounding."""
    return math.isclose(as_number(got), want, rel_tol=tolerance, abs_tol=tolerance)


@contextmanager
def workbench(*functions: Any, **methods: Any) -> Iterator[Any]:
    """Yield a private copy of the reference `Value`, with `methods` in place of its own.

    Inside the block, the name `Value` in those methods and in `functions` means that copy. So a
    check neither depends on the state of the learner's draft class, nor changes it.
    """
    assert engine.__spec__ is not None and engine.__spec__.loader is not None
    module = module_from_spec(engine.__spec__)
    engine.__spec__.loader.exec_module(module)
    for name, method in methods.items():
        setattr(module.Value, name, method)
    homes = [f.__globals__ for f in (*functions, *methods.values()) if hasattr(f, "__globals__")]
    drafts = [(home, home["Value"]) for home in homes if "Value" in home]
    try:
        for home, _draft in drafts:
            home["Value"] = module.Value
        yield module.Value
    finally:
        for home, draft in drafts:
            home["Value"] = draft


def judge_methods(**methods: Any) -> None:
    """Judge operations such as `__mul__=answer` by diagnosing an engine that is otherwise right."""
    for method in methods.values():
        if not callable(method):
            raise TypeError(f"expected a function, not a {type(method).__name__}")
    with workbench(**methods) as value_class:
        del value_class.__rpow__  # it needs a Value as exponent, which the draft does without
        for finding in diagnose(value_class).findings:
            if finding.error is not None and finding.mistake == "unexplained":
                finding.error.add_note(finding.message)  # it says which numbers were tried
                raise finding.error
            raise Wrong(finding.mistake, finding.message)
        # diagnose excuses a method that is not written yet; this raises for one.
        for name, method in methods.items():
            number = [3.0] if name.startswith("__") else []
            method(value_class(2.0), *number).backward()
