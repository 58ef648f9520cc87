"""The exercises, one module a chapter: `from micrograd_edu.exercises import ch06 as ex`.

Each exercise offers `check(answer)`, `hint()` and `solution()`. The other modules here are the
machinery behind those three, and are not for learners' programs to import.
"""
