"""Python source as text: what a statement sets and needs, and how to rename it."""

from micrograd_edu.source.code import Code
from micrograd_edu.source.effects import HasEffect, Rehearsal
from micrograd_edu.source.names import (
    DEFINITIONS,
    FUNCTIONS,
    IMPORTS,
    modules_imported,
    names_altered,
    names_bound,
    names_changed,
    names_needed,
    names_set,
    reach,
    run_now,
)
from micrograd_edu.source.renaming import renamed
from micrograd_edu.source.statements import (
    compiled,
    first_line,
    on_record,
    parsed,
    text_of,
    with_margin,
    without_magics,
)

__all__ = [
    "DEFINITIONS",
    "FUNCTIONS",
    "IMPORTS",
    "Code",
    "HasEffect",
    "Rehearsal",
    "compiled",
    "first_line",
    "modules_imported",
    "names_altered",
    "names_bound",
    "names_changed",
    "names_needed",
    "names_set",
    "on_record",
    "parsed",
    "reach",
    "renamed",
    "run_now",
    "text_of",
    "with_margin",
    "without_magics",
]
