"""Tumour fraction and ploidy of cell-free DNA, with calibrated intervals. Start at `estimate`."""

from ._cohort import Courses, panel, track
from ._estimate import Bins, estimate, summaries
from ._native import InputError, Model, ModelError, __version__
from ._result import Estimate, Summary

__all__ = [
    "Bins",
    "Courses",
    "Estimate",
    "InputError",
    "Model",
    "ModelError",
    "Summary",
    "__version__",
    "estimate",
    "panel",
    "summaries",
    "track",
]
