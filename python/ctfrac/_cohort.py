"""The jobs that take a whole cohort: making a panel, and tracking patients."""

import json
import os
from collections.abc import Iterable
from typing import Any, TypedDict

from . import _native
from ._estimate import SHIPPED, Path, optional


class Courses(TypedDict):
    """The rows of `track.tsv` and of `response.tsv`."""

    draws: list[dict[str, Any]]
    patients: list[dict[str, Any]]


def panel(
    paths: Path | Iterable[Path] = (),
    *,
    out: Path,
    sheet: Path | None = None,
    patients: bool = False,
    patient_column: str | None = None,
    model: _native.Model | None = None,
    genome: str | None = None,
    min_mapq: int | None = None,
    fragment_length: tuple[int, int] | None = None,
    column: str | None = None,
    targets: Path | None = None,
) -> str:
    """Saves a panel of cancer-free controls, or of unselected `patients`, at `out`, and returns its report.

    `paths` are files or folders. The options are those of `ctfrac panel`.
    """
    inputs = (_listed(paths), optional(sheet), patient_column, None)
    keywords = (genome, None, min_mapq, fragment_length, column, optional(targets))
    return _native.panel(model or SHIPPED, inputs, os.fspath(out), patients, keywords)


def track(
    paths: Path | Iterable[Path] = (),
    *,
    sheet: Path | None = None,
    patient_column: str | None = None,
    time_column: str | None = None,
    response_cut: float = 0.5,
    landmark_day: float | None = None,
    model: _native.Model | None = None,
    genome: str | None = None,
    sex: str | None = None,
    min_mapq: int | None = None,
    fragment_length: tuple[int, int] | None = None,
    column: str | None = None,
    targets: Path | None = None,
    normal: Path | None = None,
) -> Courses:
    """Follows one patient's `paths`, in order of time, or a `sheet` of patients. The options are `ctfrac track`'s."""
    inputs = (_listed(paths), optional(sheet), patient_column, time_column)
    keywords = (genome, sex, min_mapq, fragment_length, column, optional(targets))
    rule = (response_cut, landmark_day)
    courses: Courses = json.loads(_native.follow(model or SHIPPED, inputs, optional(normal), rule, keywords))
    return courses


def _listed(paths: Path | Iterable[Path]) -> list[str]:
    return [os.fspath(paths)] if isinstance(paths, str | os.PathLike) else [os.fspath(path) for path in paths]
