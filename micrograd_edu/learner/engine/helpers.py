"""Defining the helpers of kept answers in a notebook, so that later answers can call them."""

import builtins
from types import SimpleNamespace
from typing import Any

from micrograd_edu import source
from micrograd_edu.learner.engine import loaded
from micrograd_edu.learner.engine.origins import Origin
from micrograd_edu.learner.kernel import kernel


class Helpers:
    """Lends them to one notebook. A name that the notebook sets itself is left alone."""

    def __init__(self) -> None:
        self.origins: dict[str, Origin] = {}
        self._notebook: dict[str, Any] = {}
        self._lent: dict[str, Any] = {}

    def lend(self, engine: SimpleNamespace, to: dict[str, Any] | None = None) -> None:
        """Define them on `engine`. Of two with one name, the later kept is lent."""
        notebook = self._notebook = self._notebook if to is None else to
        if notebook.get("__name__") != "__main__":
            return
        made = self.origins = dict[str, Origin]()
        standings = kernel.records().standings()
        for record in reversed(kernel.records().attempts()):
            helpers = record.code.helpers if record.code and standings[record.exercise].kept else ()
            statements = [statement for text in helpers for statement in source.parsed(text)]
            own = (source.names_bound(s) for s in statements if not isinstance(s, source.IMPORTS))
            if any(names - made.keys() for names in own):
                made |= loaded.run_helpers(helpers, engine) | made
        for name in made.keys() - vars(builtins).keys() - vars(engine).keys():
            if name not in notebook or notebook[name] is self._lent.get(name, self):
                notebook[name] = self._lent[name] = made[name].scope[name]
