"""The pictures in figures/. Each module here lists its own in `FIGURES`, by file name."""
