"""A sample's result, in shapes that `pandas.DataFrame` takes."""

import json
import os
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _native

if TYPE_CHECKING:
    from numpy.typing import NDArray

Table = dict[str, "NDArray[Any]"]

_PLACE = {"chrom": object, "start": int, "end": int}
# Copies are floats, so that a missing one can be NaN.
_STATE = {"log2": float, "copies": float, "direction": object}


class Summary(TypedDict):
    """A row of `ctfrac estimate --format tsv`."""

    sample: str
    tumor_fraction: float
    tumor_fraction_low: float
    tumor_fraction_high: float
    ploidy: float
    ploidy_low: float
    ploidy_high: float
    call: Literal["detected", "not_detected", "unreliable"]
    tumor_probability: float
    ploidy_informative: bool
    tumor_dna_share: float
    sex: Literal["female", "male", "unknown"]
    genome: Literal["hg19", "hg38"]
    noise: float
    notes: str


class Estimate:
    """What `estimate` returns. Positions are 0-based and half-open."""

    def __init__(self, native: _native.Estimate) -> None:
        self._native = native
        self.summary: Summary = json.loads(native.summary())

    def __repr__(self) -> str:
        return f"<ctfrac.Estimate {self.summary}>"

    def draws(self, count: int = 4000, *, seed: int = 1) -> Table:
        """Draws from the joint posterior. Where the fraction is 0 there is no tumour, and the ploidy means nothing."""
        import numpy as np

        fraction, ploidy = self._native.draws(count, seed)
        return {"tumor_fraction": np.array(fraction), "ploidy": np.array(ploidy)}

    def profile(self) -> Table:
        """Each bin's corrected log2 ratio and copy number, or why it is left out."""
        return _columns(self._native.profile(), _PLACE | _STATE | {"left_out": object})

    def segments(self) -> Table:
        """The segments of absolute copy number."""
        types = _PLACE | {"measured_bins": int} | _STATE | {"confidence": float, "amplified": object}
        return _columns(self._native.segments(), types | {"subclonal": object, "cell_share": float})

    def genes(self, genes: str | os.PathLike[str] | None = None) -> Table:
        """Each gene's status and copies: the shipped cancer genes, or those of a file as `--genes` takes it."""
        named: dict[str, type] = {"gene": object, "chrom": object, "start": float, "end": float, "status": object}
        numbers = ["log2", "copies", "copies_low", "copies_high", "event_width", "least_visible_copies"]
        records = self._native.genes(None if genes is None else os.fspath(genes))
        return _columns(records, named | dict.fromkeys(numbers, float))


def _columns(records: str, types: dict[str, type]) -> Table:
    import numpy as np

    rows = json.loads(records)
    return {name: np.array([row.get(name) for row in rows], dtype) for name, dtype in types.items()}
