"""`Chart`: the notes that each step of an examination leaves for the next."""

from dataclasses import dataclass, field

from micrograd_edu.diagnosis._forms import BASIC, Form
from micrograd_edu.diagnosis._patient import Driver, Patient
from micrograd_edu.diagnosis._report import Finding


@dataclass
class Chart:
    patient: Patient
    written: list[Form] = field(default_factory=list)
    working: list[Form] = field(default_factory=list)  # those whose value is right
    faulty: set[Form] = field(default_factory=set)  # wrong, or built on something wrong
    unrecorded: dict[Form, str] = field(default_factory=dict)  # -> the operand it forgets
    shows_inputs: bool = False  # whether a result's inputs can be found on it
    closures: bool = False  # whether a node's rule can be called by hand
    has_backward: bool = False
    walk_runs: bool = False  # whether backward() gets down a plain chain
    walk_faulty: bool = False
    findings: list[Finding] = field(default_factory=list)
    waiting: set[str] = field(default_factory=set)  # what a finding keeps from being judged
    _parts: dict[Form, set[Form]] = field(default_factory=dict)

    @property
    def driver(self) -> Driver:
        """The best way left to send gradients through a whole expression."""
        if self.closures and not self.walk_runs:
            return "hand"
        return "backward" if self.has_backward else "none"

    @property
    def sound(self) -> list[Form]:
        return [form for form in self.working if form not in self.faulty]

    def parts(self, form: Form) -> set[Form]:
        """Return the other forms that `form` is built on, as `a - b` may be on `+` and `*`."""
        if form not in self._parts:
            calls = self.patient.calls(form.case())
            own = self.patient.code(form.method)
            if form.kind != "reflected":  # `__radd__ = __add__` makes a reflected form a part
                first = next((i for i, (code, _) in enumerate(calls) if code is own), -1)
                calls = calls[first + 1 :]
            parts = set()
            for other in self.written:
                code = self.patient.code(other.method)
                with_number = {number for called, number in calls if called is code}
                if (
                    with_number
                    and other.kind == "basic"
                    or ("{n}" in other.template) in with_number
                ):
                    parts.add(other)
            if form.kind != "basic" and BASIC[form.op] in self.written:
                parts.add(BASIC[form.op])
            self._parts[form] = parts - {form}
        return self._parts[form]

    def is_composite(self, form: Form) -> bool:
        return any(part.op != form.op for part in self.parts(form))

    def parts_first(self, forms: list[Form]) -> list[Form]:
        return sorted(forms, key=lambda form: len(self.parts(form)))

    def excused(self, form: Form) -> bool:
        """Tell whether a failure of `form` may come from a part that is known to be faulty."""
        if not self.parts(form) & self.faulty:
            return False
        self.faulty.add(form)
        self.waiting.add(form.op)
        return True

    def blame(self, form: Form, *findings: Finding) -> None:
        self.faulty.add(form)
        self.findings += findings

    def blame_walk(self, finding: Finding) -> None:
        self.walk_faulty = True
        self.findings.append(finding)
