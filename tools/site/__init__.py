"""The website, made from the executed notebooks and docs/ by `python -m tools.site`."""
