"""Everything that the doctor says. Text between backticks is shown as code."""

from micrograd_edu.i18n import N_, _


def say(message: str, **fields: object) -> str:
    """Translate one of the messages below, and fill in its fields."""
    return _(message).format(**fields)


# What happened. A finding opens with one of these.

GAVE_GRAD = N_("With {values}, `{case}` gave `{name}.grad` = {got}, and it should be {want}.")
GAVE_DATA = N_("With {values}, `{case}` gave {got}, and it should be {want}.")
GAVE_TYPE = N_("With {values}, `{case}` gave `{got}`, and it should give a `{cls}` holding {want}.")
HOLDS_TYPE = N_("With {values}, `{case}` left a `{got}` in `{name}`, where {want} should be.")
CHANGED = N_("With {values}, `{case}` changed `{name}.data` to {got}, and it should stay {want}.")
RAISED = N_("With {values}, `{case}` raised `{error}`.")
RAISED_BACKWARD = N_("With {values}, the backward pass of `{case}` raised `{error}`.")
HUNG = N_("With {values}, `{case}` did not finish.")
HUNG_BACKWARD = N_("With {values}, the backward pass of `{case}` did not finish.")
UNRECORDED = N_("The result of `{case}` does not have `{name}` among its inputs, and it should.")
NEW_RAISED = N_("`{cls}(2.0)` raised `{error}`.")
NEW_HUNG = N_("`{cls}(2.0)` did not finish.")

# Why. A finding closes with one of these.

OVERWRITE = N_(
    "Your `{op}` overwrites the gradient, so the second path erased the first (chapter 06)."
)
OVERWRITE_ALL = N_(
    "Your backward pass overwrites gradients, so the second path erased the first (chapter 06)."
)
NO_UPSTREAM = N_(
    "Your `{op}` ignores the gradient that reached its result. "
    "The chain rule needs that as well as the local slope (chapter 03)."
)
NO_UPSTREAM_ALL = N_(
    "Your backward pass ignores the gradient that reached each result. "
    "The chain rule needs that as well as the local slope (chapter 03)."
)
WRONG_SLOPE = N_(
    "The local slope in your `{op}` is wrong. Nudge the input, and compare (chapter {chapter:02})."
)
SLOPE_SIGN = N_(
    "The local slope in your `{op}` has the wrong sign. "
    "Does the result rise or fall as this input grows (chapter {chapter:02})?"
)
SLOPE_OWN_DATA = N_(
    "Your `*` takes an input's own value as its slope. "
    "Nudge one factor: what decides how far the product moves (chapter 03)?"
)
SLOPE_FROM_INPUT = N_(
    "Your `{op}` works out its slope from its input, in a formula that is meant for its output "
    "(chapter {chapter:02})."
)
SLOPE_TANH_SQUARE = N_(
    "Your `tanh` takes the square of its output as its slope, "
    "yet the curve is steepest where its output is 0 (chapter 04)."
)
SLOPE_RELU_OFF = N_(
    "Your `relu` lets the gradient through while it is off, where its output is flat (chapter 07)."
)
SLOPE_EXPONENT = N_(
    "The slope in your `**` keeps the exponent as it was, and the power rule changes it "
    "(chapter 07)."
)
GRAD_FOR_DATA = N_(
    "The local slope in your `{op}` changes with a gradient. It should depend on the forward "
    "numbers alone, so look for a `grad` that is out of place (chapter 04)."
)
MISSING_OPERAND = N_(
    "Your `{op}` sends no gradient to one of its inputs, and each needs its share (chapter 04)."
)
SAME_OPERAND = N_(
    "When both inputs of your `{op}` are the same node, it gets only one of its two shares. "
    "A set or a dict holds a node just once (chapter 06)."
)
BACKWARD_NOT_SET = N_(
    "The result of your `{op}` passes no gradient back. "
    "Check that its rule is attached to the result, and not called on the spot (chapter 04)."
)
INPUTS_NOT_RECORDED = N_(
    "The result of your `{op}` forgets an input, so the way back ends there (chapter 02)."
)
INPUTS_NOT_RECORDED_ALL = N_(
    "No result remembers its inputs, so the way back ends at once. "
    "Look at what the constructor keeps (chapter 02)."
)
ROOT_NOT_SEEDED = N_(
    "Your `backward()` does not start from the right gradient at the root, and every other is a "
    "multiple of that one. What is the slope of a result with respect to itself (chapter 05)?"
)
WRONG_ORDER = N_(
    "Your `backward()` ran a node's rule before all of that node's own gradient had arrived. "
    "A node must wait for every node that uses it (chapter 05)."
)
VISITED_TWICE = N_(
    "Your `backward()` ran a node's rule more than once, "
    "so some of its gradient was counted again (chapter 06)."
)
NUMBER_NOT_WRAPPED = N_(
    "Your `{op}` works on two `{cls}` objects, but not on a plain number, "
    "which has no `data` or `grad` (chapter 02)."
)
REFLECTED_SWAPPED = N_(
    "Your `{method}` has its operands the wrong way round: "
    "there, `self` is the one on the right (chapter 07)."
)
REFLECTED_RECURSES = N_(
    "Your `{method}` leaves the plain number on the left, so Python calls it again, and again "
    "(chapter 07)."
)
REFLECTED = N_("With a plain number on the left, Python calls your `{method}` (chapter 07).")
WRONG_FORWARD = N_(
    "Your `{op}` computes the wrong value, before any gradient is involved (chapter {chapter:02})."
)
WRONG_RESULT = N_("Check what your `{op}` builds and returns (chapter {chapter:02}).")
CHANGES_INPUT = N_("An operation must leave its inputs as they were (chapter 02).")
ENDLESS = N_("Look for a loop whose condition never changes.")
STARTS_ABOVE_ZERO = N_(
    "A new `{cls}` already has a gradient, before any has been sent to it (chapter 04)."
)
STOPS_EARLY = N_("Your `backward()` does not reach every node of the graph (chapter 05).")
EQUAL_NODES = N_(
    "Your `==` takes two nodes that hold the same number for one node, "
    "so `backward()` skips one of them (chapter 05)."
)
LEFT_OVER = N_(
    "Something from the first pass is still there in the second. "
    "Look for a list or a set that outlives a call of `backward()` (chapter 05)."
)
UNEXPLAINED_OP = N_(
    "This is none of the usual mistakes. Start with your `{op}` (chapter {chapter:02})."
)
SOME_INPUTS = N_(
    "Your `{op}` works on other inputs, so look at what is special about these "
    "(chapter {chapter:02})."
)
UNEXPLAINED_BACKWARD = N_(
    "This is none of the usual mistakes. Start with your `backward()` (chapter 05)."
)
UNEXPLAINED_NEW = N_("Nothing else can be tried until the constructor works (chapter 02).")
UNEXPLAINED = N_(
    "This is none of the usual mistakes, and each operation works alone. "
    "Draw this graph, and check it node by node (chapter 03)."
)

# Advice: limits that micrograd has too.

ADVICE_DEPTH = N_(
    "`backward()` raises `RecursionError` on a sum of {count} values. "
    "A sort that keeps its own stack has no such limit (chapter 05)."
)
ADVICE_PATHS = N_(
    "`backward()` follows every path separately, so its work can double with each shared node. "
    "A sort visits each node once (chapter 06)."
)
ADVICE_OVERFLOW = N_(
    "`{case}` overflows at {values}, though the answer is simply {want} (chapter {chapter:02})."
)
ADVICE_SECOND_PASS = N_(
    "A second `backward()` on the same graph gives gradients that are neither the same nor "
    "doubled. Build the graph afresh for each pass (chapter 08)."
)
ADVICE_REFLECTED = N_(
    "A plain number cannot stand on the left yet, as in `{case}`. That needs {methods} "
    "(chapter 07)."
)

# What could not be judged.

NO_CONSTRUCTOR = N_("`{cls}(2.0)` must build an object that keeps the number in `data`.")
NO_OPERATIONS = N_("`{cls}` has none of the operations yet, not even `+` or `*`.")
NO_GRADIENTS = N_("Gradients were not judged, as there is no `backward()` or `_backward()` yet.")
NO_INPUTS = N_("The graph was not judged, as no record of a result's inputs was found.")
NO_BACKWARD = N_("There is no `backward()` yet, so the `_backward()` rules were called one by one.")
WAITING = N_("These can be fully judged only after the repairs above: {names}.")
UNKNOWN_METHODS = N_("These are not operations of the course, and were not tried: {names}.")

# The report.

ALL_RIGHT = N_("No mistakes found in `{cls}`.")
ONE_FINDING = N_("Found 1 mistake in `{cls}`.")
FINDINGS = N_("Found {count} mistakes in `{cls}`.")
NOTHING_TO_JUDGE = N_("There is nothing to judge in `{cls}`.")
PASSED = N_("Passed: {names}.")
MISSING = N_("Not written yet: {names}.")
ADVICE = N_("Advice: {advice}")

# The command.

UNREADABLE = N_("Cannot read {file}: {reason}. Give the path of a .py or .ipynb file.")
NOT_TEXT = N_("{file} is not a text file. Give a .py or .ipynb file.")
NOT_A_NOTEBOOK = N_(
    "{file} is not a readable notebook. Open it in JupyterLab and save it again, "
    "or copy the class into a .py file."
)
NO_CLASS = N_("{file} defines no class `{cls}` at its top level.")
OTHER_CLASSES = N_("Choose one with `--class NAME`: {names}.")
IMPORTED_CLASS = N_("It imports `{cls}` from `{module}`. Give the file that defines it.")
BROKEN_CLASS = N_(
    "Cannot judge {file}: the code of `{cls}` is not valid Python ({place}: {reason}). "
    "Repair or remove it."
)
LOAD_FAILED = N_(
    "Cannot judge {file}: code that `{cls}` needs raised `{error}` ({place}). Repair or remove it."
)
ABSENT_MODULE = N_(
    "Cannot judge {file}: `{cls}` needs the module `{module}`, which cannot be imported here. "
    "Install it, or write the class without it."
)
TIMED_OUT = N_(
    "Cannot judge {file}: the code that `{cls}` needs was still running after {seconds} seconds. "
    "Look for an endless loop or a long wait."
)
DIED = N_(
    "Cannot judge {file}: the code that `{cls}` needs ended the process (exit code {code}). "
    "Copy the class alone into a new file, and try that."
)
AT_LINE = N_("line {line}")
AT_CELL = N_("cell {cell}, line {line}")
JUDGED = N_("Judged the last definition of `{cls}` ({place}).")
STOPPED_AT = N_("Mistake {number} showed at {place}.")
SKIPPED = N_("The statement at {place} could not be run, and was left out.")
