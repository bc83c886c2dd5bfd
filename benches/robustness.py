#!/usr/bin/env python3
"""Measures what must not move the answer, and what must not get one, on real controls and tumours.

    robustness.py BINARY CONTROLS_FOLDER TUMOR_SEGMENTS [-- EXTRA ESTIMATE FLAGS]

The controls used are the hg19 wigs of 500 kb bins. Prints a Markdown table.
"""

import argparse
import csv
import gzip
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Counts = dict[int, NDArray[np.float64]]
Row = dict[str, str]
BIN = 500_000
REFERENCE = Path(__file__).resolve().parents[1] / "assets/reference"
RNG = np.random.default_rng(1)


def read_wig(path: Path) -> Counts:
    blocks = [block.split("\n", 1) for block in path.read_text().split("fixedStep chrom=")[1:]]
    return {int(head.split()[0]): np.array(body.split(), float) for head, body in blocks if head.split()[0].isdigit()}


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def spike(control: Counts, segments: list[Row], fraction: float) -> Counts:
    copies = {chrom: np.full(5 * len(values), 2.0) for chrom, values in control.items()}
    for row in segments:
        if row["chrom"][3:].isdigit():
            copies[int(row["chrom"][3:])][int(row["start"]) // 100_000 : int(row["end"]) // 100_000] = row["copies"]
    return {c: v * (1 - fraction + fraction * copies[c].reshape(-1, 5).mean(1) / 2) for c, v in control.items()}


def scaled(counts: Counts, chrom: int, first: int, end: int, factor: float) -> Counts:
    changed = counts[chrom].copy()
    changed[first:end] *= factor
    return {**counts, chrom: changed}


def lifter() -> Callable[[Counts], Counts]:
    """Moves reads from hg19 to hg38, 100 kb at a time."""
    places: dict[int, list[int]] = {}
    for row in read_rows(REFERENCE / "hg38.100kb.tsv.gz"):
        if row["chrom"][3:].isdigit():
            place = row["other_build_midpoint"]
            places.setdefault(int(row["chrom"][3:]), []).append(int(place) // BIN if place.isdigit() else -1)
    return lambda counts: {c: summed(np.append(v, 0)[places[c]] / 5, 5) for c, v in counts.items()}


def summed(values: NDArray[np.float64], width: int) -> NDArray[np.float64]:
    return np.add.reduceat(values, np.arange(0, len(values), width))


def scrambled(counts: Counts) -> Counts:
    """Shuffles the bins that have reads, which leaves the gaps in place."""
    values = np.concatenate(list(counts.values()))
    ordinary = values > 0.3 * np.median(values)
    values[ordinary] = RNG.permutation(values[ordinary])
    return dict(zip(counts, np.split(values, np.cumsum([len(v) for v in counts.values()])[:-1]), strict=True))


def thinned(counts: Counts, reads: float) -> Counts:
    share = min(1.0, reads / sum(values.sum() for values in counts.values()))
    return {c: RNG.binomial(v.round().astype(int), share).astype(float) for c, v in counts.items()}


def estimate(command: list[str], samples: list[Counts], step: int = BIN) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for number, counts in enumerate(samples):
            header = f"start=1 step={step} span={step}\n"
            body = (
                f"fixedStep chrom={c} {header}" + "\n".join(map(str, v.round().astype(int))) for c, v in counts.items()
            )
            Path(folder, f"{number:04}.wig").write_text("\n".join(body) + "\n")
        printed = subprocess.run([*command, folder], capture_output=True, text=True, check=True).stdout
    return list(csv.DictReader(printed.splitlines(), delimiter="\t"))


def column(rows: list[Row], name: str) -> NDArray[np.float64]:
    return np.array([row[name] for row in rows], float)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("controls", type=Path)
    parser.add_argument("tumors", type=Path)
    parser.add_argument("flags", nargs="*")
    args = parser.parse_intermixed_args()
    command = [args.binary, "estimate", "--format", "tsv", *args.flags]

    wigs = [read_wig(path) for path in sorted(args.controls.rglob("*.wig"))]
    blanks = [counts for counts in wigs if len(counts.get(1, [])) == 499]
    tumors: dict[str, list[Row]] = {}
    for row in read_rows(args.tumors):
        tumors.setdefault(row["sample"], []).append(row)
    spiked = [spike(blanks[i % len(blanks)], tumor, 0.1) for i, tumor in enumerate(list(tumors.values())[:100])]
    base = estimate(command, spiked)

    def shift(change: str, samples: list[Counts], step: int = BIN) -> None:
        moved = column(estimate(command, samples, step), "tumor_fraction") - column(base, "tumor_fraction")
        print(f"| {change} | moves the fraction by {np.abs(moved).mean():.4f} |")

    def interval(rows: list[Row]) -> str:
        low, high = column(rows, "tumor_fraction_low"), column(rows, "tumor_fraction_high")
        return f"{(high - low).mean():.3f} wide, holding the truth in {((low <= 0.1) & (high >= 0.1)).mean():.0%}"

    def calls(change: str, samples: list[Counts], call: str, note: str = "") -> None:
        rows = estimate(command, samples)
        named = f", named in {sum(note in row['notes'] for row in rows)}" if note else ""
        print(f"| {change} | `{call}` in {sum(row['call'] == call for row in rows)} of {len(rows)}{named} |")

    print("| Input | Result |\n|---|---|")
    shift("1 Mb bins in place of 500 kb", [{c: summed(v, 2) for c, v in s.items()} for s in spiked], 2 * BIN)
    shift("hg38 in place of hg19", list(map(lifter(), spiked)))
    shift("Every count doubled", [{c: 2 * v.round() for c, v in s.items()} for s in spiked])
    shift("One chromosome missing", [scaled(s, 1 + i % 22, 0, 999, 0) for i, s in enumerate(spiked)])
    print(f"| Full depth | intervals {interval(base)} |")
    print(f"| 200,000 reads | intervals {interval(estimate(command, [thinned(s, 2e5) for s in spiked]))} |")
    calls("Controls as they are", blanks, "not_detected")
    calls("With a 4 Mb germline deletion", [scaled(s, 4, 140, 148, 0.5) for s in blanks], "not_detected", "deletion")
    calls("With a 3 Mb duplication", [scaled(s, 11, 160, 166, 1.5) for s in blanks], "not_detected", "duplication")
    calls("With trisomy 21", [scaled(s, 21, 0, 999, 1.5) for s in blanks], "not_detected", "trisomy 21")
    calls("Spike-ins with bins shuffled around the gaps", list(map(scrambled, spiked)), "unreliable")
    uneven = [{c: v * RNG.lognormal(0, 0.7, len(v)) for c, v in s.items()} for s in spiked]
    calls("Spike-ins as uneven as capture data", uneven, "unreliable")
    lengths = {c: len(v) for c, v in lifter()(blanks[0]).items()}
    relabelled = [{c: np.pad(v, (0, 20))[: lengths[c]] for c, v in s.items()} for s in spiked]
    calls("hg19 spike-ins passed off as hg38", relabelled, "unreliable")


if __name__ == "__main__":
    main()
