"""Draw the pictures in figures/: `python -m tools.figures [START_OF_NAME ...]`."""

import pkgutil
import sys
from importlib import import_module

import tools.figures
from micrograd_edu.viz.graphs import Drawing
from tools.chapters import ROOT


def main() -> None:
    wanted = tuple(sys.argv[1:] or [""])
    for found in pkgutil.iter_modules(tools.figures.__path__):
        if found.name.startswith("_"):
            continue
        module = import_module(f"tools.figures.{found.name}")
        for name, draw in getattr(module, "FIGURES", {}).items():
            if name.startswith(wanted):
                picture, path = draw(), ROOT / "figures" / name
                if isinstance(picture, Drawing):
                    picture.attr(dpi="110")
                    path.write_bytes(picture.pipe("png"))
                else:
                    picture.save(path)
                print(f"figures/{name}")


if __name__ == "__main__":
    main()
