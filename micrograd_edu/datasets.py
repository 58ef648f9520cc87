"""Small data sets, from scikit-learn where it has them. Used from chapter 10 on.

The sets of points in the plane return `(xs, ys)`: a list of `[x1, x2]` and a list of -1 and 1.
"""

import math
import random
from collections.abc import Sequence
from typing import Any, TypeVar

__all__ = ["circles", "digits", "moons", "spirals", "split", "xor"]

Points = tuple[list[list[float]], list[int]]
X = TypeVar("X")
Y = TypeVar("Y")


def moons(n: int = 100, noise: float = 0.1, seed: int = 0) -> Points:
    """Return two interleaved half circles."""
    from sklearn.datasets import make_moons

    _check(n, noise)
    return _as_points(*make_moons(n_samples=n, noise=noise, random_state=seed))


def circles(n: int = 100, noise: float = 0.1, seed: int = 0) -> Points:
    """Return a small ring inside a large one."""
    from sklearn.datasets import make_circles

    _check(n, noise)
    return _as_points(*make_circles(n_samples=n, noise=noise, factor=0.4, random_state=seed))


def xor(n: int = 100, noise: float = 0.3, seed: int = 0) -> Points:
    """Return four clouds at the corners of a square; opposite corners share a label."""
    from sklearn.datasets import make_blobs

    _check(n, noise)
    corners = [(-1, -1), (-1, 1), (1, 1), (1, -1)]
    points, corner = make_blobs(n, centers=corners, cluster_std=noise, random_state=seed)
    return _as_points(points, corner % 2)


def spirals(n: int = 100, noise: float = 0.05, seed: int = 0) -> Points:
    """Return two arms that wind once around each other."""
    _check(n, noise)
    generator = random.Random(seed)
    labels = [1 if i % 2 else -1 for i in range(n)]
    points = []
    for label in labels:
        along = math.sqrt(generator.random())  # the outer turns are longer, and get more points
        radius, angle = label * (0.2 + 1.3 * along), math.tau * along
        points.append([generator.gauss(radius * f(angle), noise) for f in (math.cos, math.sin)])
    return points, labels


def digits() -> tuple[Any, Any]:
    """Return 1,797 handwritten digits: an array of 64 pixels (0 to 1) a row, and labels 0 to 9.

    They are scikit-learn's copy of "Optical Recognition of Handwritten Digits", by E. Alpaydin
    and C. Kaynak, from the UCI Machine Learning Repository.
    """
    from sklearn.datasets import load_digits

    pixels, labels = load_digits(return_X_y=True)
    return pixels / 16, labels


def split(
    xs: Sequence[X], ys: Sequence[Y], held_out: float = 0.25, seed: int = 0
) -> tuple[tuple[Sequence[X], Sequence[Y]], tuple[Sequence[X], Sequence[Y]]]:
    """Shuffle, and return `(train_xs, train_ys), (held_xs, held_ys)`, each label shared evenly."""
    from sklearn.model_selection import train_test_split

    if not 0 < held_out < 1:
        raise ValueError(f"held_out is a share between 0 and 1, such as 0.25, not {held_out!r}.")
    if len(xs) != len(ys):
        raise ValueError(f"Got {len(xs)} examples and {len(ys)} labels. Pass one label for each.")
    train_xs, held_xs, train_ys, held_ys = train_test_split(
        xs, ys, test_size=held_out, random_state=seed, stratify=ys
    )
    return (train_xs, train_ys), (held_xs, held_ys)


def _check(n: int, noise: float) -> None:
    if n < 2 or noise < 0:
        raise ValueError(f"Ask for n of 2 or more and noise of 0 or more, not {n} and {noise}.")


def _as_points(points: Any, classes: Any) -> Points:
    return points.tolist(), (2 * classes - 1).tolist()
