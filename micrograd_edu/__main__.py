"""`python -m micrograd_edu`, for when the `micrograd-edu` command is not on PATH."""

from micrograd_edu.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
