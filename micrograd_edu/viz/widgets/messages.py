"""Everything that the widgets say. Each text is passed through `_` when it is shown."""

from micrograd_edu.i18n import N_

WORDS = {
    "play": N_("Play"),
    "pause": N_("Pause"),
    "step": N_("Step"),
    "reset": N_("Reset"),
    "waiting": N_(
        "Waiting for Python. If another cell is running, let it finish. "
        "Otherwise, and after a restart of the kernel, run this cell again."
    ),
}
STILL = N_("This is a still picture. Run the cell in JupyterLab to play with it.")
FAILED = N_("The function fails with these settings. {kind}: {error}")
TOO_SLOW = N_("The function was stopped after {seconds} seconds. Does it have an endless loop?")

# Chapter 01
SLOPE_TITLE = N_("Drag the point, then shrink h")
SLOPE_ALT = N_("A curve, its tangent at x, and the secant through x and x + h.")
POINT = N_("point x")
NUDGE = N_("nudge h")
SECANT = N_("secant")
TANGENT = N_("tangent")
TRIANGLE = N_("h and the rise")
RISE = N_("rise f(x + h) - f(x)")
SECANT_SLOPE = N_("secant's slope")
TANGENT_SLOPE = N_("tangent's slope")
GAP = N_("difference")
APART = N_("The secant's slope is rise / h = {rise} / {h} = {secant}. Shrink h and watch it turn.")
TOGETHER = N_("The secant now lies along the tangent: rise / h = {rise} / {h} = {secant}.")
NO_TANGENT = N_(
    "There is no tangent here: the curve has a corner, a jump or an end at this point. "
    "Move the point a little."
)

# Chapter 03
GRAPH_TITLE = N_("Move an input, and see which numbers follow")
GRAPH_ALT = N_("Computation graph. {nodes}")
GRAPH_START = N_("Before you move a slider, guess which gradients will change.")
GRAPH_MOVED = N_(
    "{name}.grad is {grad}: a small nudge to {name} moves the result by {grad} times the nudge. "
    "The numbers that your last move changed are marked in yellow."
)

# Chapter 04
TANH_TITLE = N_("Drag the point along tanh")
TANH_ALT = N_("The curve of tanh, and its tangent at x.")
RULE_ALT = N_("The slope of tanh at each height: 1 at height 0, and 0 at heights -1 and 1.")
HEIGHT = N_("height")
SLOPE = N_("slope")
FROM_HEIGHT = N_("1 - height²")
FROM_ENGINE = N_("slope from backward()")
FROM_NUDGING = N_("slope by nudging")
TANH_STEEP = N_("The slope is 1 - ({height})² = {slope}. The height is enough: x is not needed.")
TANH_FLAT = N_(
    "The slope is 1 - ({height})² = {slope}. Out here tanh is saturated: "
    "it is so flat that almost no gradient gets through."
)

# Chapter 08
DESCENT_TITLE = N_("Choose the rate, and click or drag on the map to choose the start")
SURFACE_ALT = N_("Contour map of the loss over w and b, with the path of gradient descent.")
LOSS_ALT = N_("The loss at each step.")
RATE = N_("learning rate")
START_W = N_("start w")
START_B = N_("start b")
START = N_("start")
PATH = N_("path")
END = N_("end")
STEP = N_("step")
LOSS = N_("loss")
FIRST_LOSS = N_("first loss")
LAST_LOSS = N_("last loss")
LAST_W = N_("last w")
LAST_B = N_("last b")
DIVERGES = N_(
    "Diverging. Each step jumps over the valley and lands higher on the other side, where the "
    "slope is steeper, so the next jump is longer still. Lower the rate."
)
BOUNCES = N_(
    "Bouncing. The steps jump over the valley and land no lower, so the loss has stopped "
    "falling. Lower the rate."
)
ZIGZAGS = N_(
    "Zigzagging. The steps overshoot the valley floor, but the loss still falls. "
    "A somewhat higher rate may diverge."
)
SETTLED = N_("Settled. The ground is almost flat here, so the steps have shrunk to almost nothing.")
DESCENDING = N_("Still going downhill after {steps} steps. A higher rate may get further.")

# Chapter 10
PLAYGROUND_TITLE = N_("Choose the data and the network, then press Play")
BOUNDARY_ALT = N_("Points of two classes, and the regions that the network gives to each.")
CURVES_ALT = N_("The training loss and the held-out loss at each step.")
DATA_SET = N_("data set")
DATA_SETS = {
    "moons": N_("moons"),
    "circles": N_("circles"),
    "xor": N_("XOR"),
    "spirals": N_("spirals"),
}
LAYERS = N_("hidden layers")
NO_LAYERS = N_("none")
ACTIVATION = N_("activation")
REGULARISATION = N_("L2 regularisation")
LABEL_POSITIVE = N_("label 1")
LABEL_NEGATIVE = N_("label -1")
TRAINING = N_("training")
HELD_OUT = N_("held out")
TRAINING_LOSS = N_("training loss")
HELD_OUT_LOSS = N_("held-out loss")
TRAINING_RIGHT = N_("training accuracy")
HELD_OUT_RIGHT = N_("held-out accuracy")
UNTRAINED = N_("This network's {count} parameters are still random. Press Play to train them.")
LEARNING = N_("Each step learns from {batch} of the solid points. The hollow ones are held out.")
LEARNED = N_("Every point is on the right side, even the held-out ones that it never trained on.")
OVERFITTING = N_(
    "The held-out loss is well above the training loss: the network fits the points it has seen "
    "better than new ones. Try more regularisation."
)
THRASHING = N_("The loss is far above where it began: the steps overshoot. Lower the rate.")
FLAT = N_(
    "The network gives the same answer everywhere. Steps that are too long can switch every "
    "neuron off, and strong regularisation can shrink every weight to nothing. "
    "Lower the rate or the regularisation, and press Reset."
)
BLEW_UP = N_(
    "Training diverged at step {step}. Each step overshot, which made the next gradient larger, "
    "until the loss ran away. Lower the rate to start again."
)
