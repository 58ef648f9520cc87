"""`diagnose`: name the mistake in anyone's `Value` class. Used from chapter 02 on, and in 11.

A class is judged by how it behaves, never by its source text.
"""

from micrograd_edu.diagnosis._doctor import diagnose
from micrograd_edu.diagnosis._report import Finding, Report

__all__ = ["Finding", "Report", "diagnose"]
