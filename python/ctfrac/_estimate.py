"""From a file or arrays to a result."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from . import _native
from ._result import Estimate, Summary

# NumPy is imported where it is used: that takes as long as hundreds of estimates, and summaries do not need it.
if TYPE_CHECKING:
    from numpy.typing import ArrayLike

SHIPPED = _native.Model()
Path = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Bins:
    """A table of bins, as arrays, lists or pandas columns with one entry per bin.

    Starts may be 0- or 1-based, and a missing value is NaN.
    """

    chrom: ArrayLike
    start: ArrayLike
    end: ArrayLike
    value: ArrayLike
    unit: Literal["count", "depth", "log2_ratio"] = "count"


def estimate(
    source: Path | Bins,
    *,
    name: str | None = None,
    model: _native.Model | None = None,
    genome: str | None = None,
    sex: str | None = None,
    min_mapq: int | None = None,
    fragment_length: tuple[int, int] | None = None,
    column: str | None = None,
    targets: Path | None = None,
    normal: Path | None = None,
    solution: int | None = None,
    fixed_fraction: float | None = None,
    fixed_ploidy: float | None = None,
) -> Estimate:
    """The result for one sample: a file in any format that the command reads, or `Bins`.

    The options and their defaults are those of `ctfrac estimate`. The GIL is released, so threads run side by side.
    Raises `InputError` if the sample is refused.
    """
    given = _as_lists(source) if isinstance(source, Bins) else os.fspath(source)
    keywords = (genome, sex, min_mapq, fragment_length, column, optional(targets))
    chosen = (solution, fixed_fraction, fixed_ploidy)
    return Estimate(_native.estimate(model or SHIPPED, given, name, optional(normal), keywords, chosen))


def summaries(
    paths: Iterable[Path],
    *,
    model: _native.Model | None = None,
    genome: str | None = None,
    sex: str | None = None,
    min_mapq: int | None = None,
    fragment_length: tuple[int, int] | None = None,
    column: str | None = None,
    targets: Path | None = None,
    normal: Path | None = None,
) -> list[Summary]:
    """The summary of each file, in order, worked out on every core. The options read as in `estimate`.

    Raises one `InputError` that names every file that is refused.
    """
    if isinstance(paths, str):
        raise TypeError("paths is a list of files: for one, use estimate")
    keywords = (genome, sex, min_mapq, fragment_length, column, optional(targets))
    rows = _native.summaries(model or SHIPPED, [os.fspath(path) for path in paths], optional(normal), keywords)
    return [json.loads(row) for row in rows]


def optional(path: Path | None) -> str | None:
    return None if path is None else os.fspath(path)


def _as_lists(bins: Bins) -> tuple[list[str], list[int], list[int], list[float], str]:
    import numpy as np

    try:
        start, end, value = (
            np.ma.filled(np.asanyarray(column, dtype=float), np.nan) for column in (bins.start, bins.end, bins.value)
        )
    except (TypeError, ValueError) as cause:
        raise _native.InputError(f"start, end and value must be numbers: {cause}") from None
    chrom = np.asarray(bins.chrom)
    if any(column.ndim != 1 for column in (chrom, start, end, value)):
        raise _native.InputError("each column must be one-dimensional; give one sample at a time")
    if not all(np.all((at >= 0) & (at < 2**32) & (at == np.floor(at))) for at in (start, end)):
        raise _native.InputError("start and end must be whole numbers of bases, from 0")
    names = [str(name) for name in chrom.tolist()]
    return names, start.astype(np.uint32).tolist(), end.astype(np.uint32).tolist(), value.tolist(), bins.unit
