"""Every sentence that a replay shows. `{node}` and `{victim}` are the names of nodes."""

from micrograd_edu.i18n import N_

PREVIOUS = N_("Previous")
NEXT = N_("Next")
PLAY = N_("Play")
PAUSE = N_("Pause")
SLIDER = N_("Step of the backward pass")
COUNTER = N_("Step {step} of {steps}")
ALL_STEPS = N_("All steps")
JUMP = N_("First wrong step: {step}")
STILL = N_("This is one frame. Run the cell to step through the pass.")
PICTURE = N_("A backward pass through a computation graph. The caption describes each step.")

START = N_("The pass starts at {node}. Every other gradient is 0.")
RUNS = N_("{node} passes its gradient back through {op}.")
RUNS_AGAIN = N_("The closure of {node} runs again.")
RUNS_IDLE = N_("The closure of {node} runs, and changes no gradient.")
RUNS_LEAF = N_("The closure of {node} runs, although {node} has no inputs.")
OUTSIDE = N_("backward() itself changes a gradient.")
ADDS = N_("added to what was there: {sum}")
ERASES = N_("erases the {old} that was there")
ENDS_RIGHT = N_("The pass is over, and every gradient agrees with the chain rule.")
ENDS_WRONG = N_("The pass is over, and these gradients are wrong.")
SHOULD_BE = N_("should be {right}")
TRUSTED = N_("The slope of {ops} is taken from its closure, unchecked. gradcheck can test it.")

FIRST_WRONG = N_("First wrong step: {victim}.grad is {found}, and should be {right}.")
CAUSES = {
    "unseeded": N_("Nothing set the gradient of {node} to 1, so every closure will multiply by 0."),
    "seed": N_("A pass starts with a gradient of 1 at {node}, and 0 everywhere else."),
    "early": N_(
        "{node} ran before its own gradient was complete: {node}.grad was {upstream}, "
        "and should have reached {complete}."
    ),
    "twice": N_("{node} had already passed its gradient back, and has now done so again."),
    "overwrite": N_(
        "The closure assigned with =, which erased an earlier contribution instead of adding to it."
    ),
    "no-upstream": N_(
        "The local slope, {slope}, was not multiplied by the upstream gradient, "
        "{node}.grad = {upstream}."
    ),
    "slope": N_(
        "The contribution should be the local slope, {slope}, times the upstream gradient, "
        "{node}.grad = {upstream}."
    ),
    "missing": N_("{victim} is an input of {node}, but the closure passed nothing to it."),
    "stranger": N_("The closure wrote to {victim}, which is not among the inputs of {node}."),
    "skipped": N_("The closure of {node} never ran, so its gradient went no further."),
    "outside": N_("The change was made outside any closure."),
}
