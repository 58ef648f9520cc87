"""Sliders and menus. Each offers a fixed list of values, and the browser names one by its index."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from micrograd_edu.viz.style import number


@dataclass
class Control:
    """One setting. `names` holds the text shown for each of `values`."""

    kind: str
    label: str
    values: list[Any]
    names: list[str]
    index: int

    @property
    def value(self) -> Any:
        return self.values[self.index]

    def move_near(self, target: float) -> None:
        self.index = min(range(len(self.values)), key=lambda i: abs(self.values[i] - target))


def slider(label: str, stops: Iterable[float], value: float) -> Control:
    """Return a slider over `stops` that starts at exactly `value`."""
    values = sorted({*stops, value})
    return Control("slider", label, values, [number(x, 6) for x in values], values.index(value))


def menu(label: str, options: Mapping[Any, str], value: Any) -> Control:
    """Return a menu of `options`, which gives the text for each value."""
    return Control("menu", label, [*options], [*options.values()], [*options].index(value))


def even_stops(low: float, high: float) -> list[float]:
    """Return 60 to 150 round numbers, evenly spaced from `low` to `high`."""
    step = ladder((high - low) / 600, (high - low) / 60, (1, 2, 5))[-1]
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [float(f"{i * step:.14g}") for i in range(first, last + 1)]


def ladder(low: float, high: float, rungs: Iterable[float] = (1, 1.5, 2, 3, 5, 7)) -> list[float]:
    """Return the numbers from `low` to `high` that are one of `rungs` times a power of ten."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    stops = sorted(float(f"{rung}e{power}") for rung in rungs for power in powers)
    return [stop for stop in stops if low <= stop <= high]


def finite(name: str, x: Any) -> float:
    """Return the argument called `name` as a float, or say why it cannot be one."""
    if not isinstance(x, Real):
        raise TypeError(f"{name} must be a plain number, such as 2.0, not {x!r}.")
    if not math.isfinite(x):
        raise ValueError(f"{name} must be a finite number, not {x!r}.")
    return float(x)


def pair(name: str, two: Any) -> tuple[float, float]:
    """Return the argument called `name` as two floats."""
    items = list(two) if isinstance(two, Iterable) else []
    if len(items) != 2:
        raise ValueError(f"{name} must be two numbers, such as (-1, 3), not {two!r}.")
    return finite(f"Each of {name}", items[0]), finite(f"Each of {name}", items[1])


def span(name: str, two: Any) -> tuple[float, float]:
    """Return the argument called `name` as the two ends of a range."""
    low, high = pair(name, two)
    if not low < high:
        raise ValueError(f"{name} must run from a lower number to a higher one, not {two!r}.")
    return low, high
