"""Things to play with, for chapters 01, 03, 04, 08 and 10. Import them from `micrograd_edu.viz`.

Python works out every number and describes each frame; the files in `static/` only draw it.
"""
