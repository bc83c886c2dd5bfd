#!/usr/bin/env python3
"""Prints the tables of docs/capture.md. Needs NumPy and the public data.

capture.py target/release/ctfrac DATA simulated
capture.py target/release/ctfrac DATA real [--cnvkit cnvkit.py]
"""

import argparse
import csv
import gzip
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from capture_libraries import Floats, Lab, genome

Row = dict[str, str]
BAIT_SETS = (0.5, 2, 10, 50)
CONTROLS = 15


def read_table(path: Path) -> list[Row]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def run(*words: str | Path) -> str:
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def estimate(binary: Path, *words: str | Path) -> list[Row]:
    return list(csv.DictReader(run(binary, "estimate", "--format", "tsv", *words).splitlines(), delimiter="\t"))


def by_sample(rows: list[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["sample"]].append(row)
    return groups


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def count(rows: list[Row], call: str) -> str:
    return f"{sum(row['call'] == call for row in rows)} of {len(rows)}"


def copies_of(segments: list[Row]) -> Floats:
    copies = np.full(len(genome().gc), 2.0)
    for row in segments:
        if row["chrom"] in genome().bounds:
            copies[genome().at(row["chrom"], int(row["start"]), int(row["end"]))] = float(row["copies"])
    return copies


def simulated(binary: Path, tumors: Path, labs: int, samples: int) -> None:
    """Each lab has a bait set and its own controls. A quarter of its samples are blank, and the rest hold 2-60%."""
    rng, library = np.random.default_rng(1), list(by_sample(read_table(tumors)).values())
    results: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for megabases in BAIT_SETS * labs:
        with tempfile.TemporaryDirectory() as scratch:
            lab, baits, panel = Lab(megabases, rng), Path(scratch, "baits.bed"), Path(scratch, "lab.panel")
            lab.write_baits(baits)
            fractions = np.exp(rng.uniform(np.log(0.02), np.log(0.6), samples)) * (np.arange(samples) % 4 > 0)
            files = [Path(scratch, f"{number}.wig") for number in range(samples + CONTROLS)]
            for file, fraction in zip(files, [*fractions, *[0] * CONTROLS], strict=True):
                copies = copies_of(library[rng.integers(len(library))])
                genome().write_wig(file, lab.library(1 - fraction + fraction * copies / 2))
            run(binary, "panel", "--targets", baits, *files[samples:], "-o", panel)
            ways: dict[str, list[str | Path]] = {
                "panel": ["--panel", panel],
                "targets": ["--targets", baits],
                "neither": [],
            }
            for way, flags in ways.items():
                for row, fraction in zip(estimate(binary, *flags, *files[:samples]), fractions, strict=True):
                    for size in (f"{megabases} Mb", "all"):
                        results[way, size].append(row | {"truth": str(fraction)})
    print("| Given | Baits | Intervals that hold the truth | Blanks `detected` | Their median bound | `detected` at 5-10% | At 20% or more | `unreliable` |")  # fmt: skip  # noqa: E501
    print("|---" * 8 + "|")
    for (way, size), rows in sorted(results.items(), key=lambda item: (item[0][0] != "panel", item[0][1] == "all")):
        if way == "panel" or size == "all":
            print_row(way, size, *figures(rows))


def figures(rows: list[Row]) -> list[str]:
    def within(low: float, high: float) -> list[Row]:
        return [row for row in rows if low <= float(row["truth"]) <= high]

    answered = [row for row in within(1e-9, 1) if row["call"] != "unreliable"]
    held = [
        float(row["tumor_fraction_low"]) <= float(row["truth"]) <= float(row["tumor_fraction_high"]) for row in answered
    ]
    bound = np.median([float(row["tumor_fraction_high"]) for row in within(0, 0)])
    blank, slight, plain = (count(within(*limits), "detected") for limits in [(0, 0), (0.05, 0.1), (0.2, 1)])
    return [f"{np.mean(held):.1%} of {len(held)}", blank, f"{bound:.1%}", slight, plain, count(rows, "unreliable")]


def correlation(array: list[Row], segments: list[Row]) -> float:
    """That of the two profiles, clipped to one log2, at a point per megabase."""
    pairs = []
    for chrom in {row["chrom"] for row in array}:
        sides = [
            sorted(
                (int(row["start"]), int(row["end"]), float(row["log2"] or "nan"))
                for row in rows
                if chrom_of(row) == chrom
            )
            for rows in (array, segments)
        ]
        if all(sides):
            points = np.arange(sides[0][0][0], sides[0][-1][1], 1e6)
            pairs.append(
                [np.array(side)[(np.searchsorted(np.array(side)[:, 0], points) - 1).clip(0), 2] for side in sides]
            )
    return float(np.corrcoef(np.hstack(pairs).clip(-1, 1))[0, 1])


def chrom_of(row: Row) -> str:
    return "chr" + row.get("chrom", row.get("chromosome", "")).removeprefix("chr")


def is_aneuploid(array: list[Row]) -> bool:
    """The arrays' amplitudes are compressed, so the cut is low."""
    widths = [int(row["end"]) - int(row["start"]) for row in array]
    return bool(np.average([abs(float(row["log2"])) > 0.06 for row in array], weights=widths) > 0.14)


def write_coverage(data: Path, folder: Path) -> list[str]:
    """Writes each library's two files as CNVkit does, and gives the libraries' names."""
    for table, kind, gene in [("off_target", "antitarget", "Antitarget"), ("on_target", "target", "-")]:
        rows = read_table(data / f"capture/{table}.tsv.gz")
        for name in list(rows[0])[3:]:
            lines = (
                f"{r['chrom']}\t{r['start']}\t{r['end']}\t{gene}\t{2 ** float(r[name]):.5g}\t{r[name]}\n" for r in rows
            )
            (folder / f"{name}.{kind}coverage.cnn").write_text(
                "chromosome\tstart\tend\tgene\tdepth\tlog2\n" + "".join(lines)
            )
    return sorted(list(rows[0])[3:])


def real(binary: Path, data: Path, cnvkit: str | None, folder: Path) -> None:
    """Half of the patients' normals are the panel for the other half, and the reverse."""
    names = write_coverage(data, folder)
    normals, tumors = ([name for name in names if name.endswith(kind)] for kind in "NT")
    arrays = by_sample([row for row in read_table(data / "capture/acgh.tsv.gz") if row["chrom"][3:].isdigit()])
    aneuploid = [name for name in tumors if name in arrays and is_aneuploid(arrays[name])]

    def files(names: list[str], kind: str = "antitarget") -> list[Path]:
        return [folder / f"{name}.{kind}coverage.cnn" for name in names]

    def others(name: str) -> list[str]:
        return normals[1 - normals.index(name[:-1] + "N") % 2 :: 2]

    for half in (0, 1):
        run(binary, "panel", "--genome", "hg19", *files(normals[half::2]), "-o", folder / f"{normals[half]}.panel")
    print("| Given | Normals `not_detected` | Normals `detected` | Aneuploid tumours `detected` | Correlation with the array |")  # fmt: skip  # noqa: E501
    print("|---" * 5 + "|")
    for way in ("A panel", "A panel and a normal", "A normal", "Neither"):
        rows = {}
        for name in normals + aneuploid:
            # A normal has no second library, so another patient's stands in as its normal.
            normal = name[:-1] + "N" if name in tumors else normals[normals.index(name) - 2]
            flags: list[str | Path] = ["--genome", "hg19"]
            flags += ["--out", folder / "out"] if name in tumors else []
            flags += ["--panel", folder / f"{others(name)[0]}.panel"] if "panel" in way else []
            flags += ["--normal", *files([normal])] if "normal" in way else []
            rows[name] = estimate(binary, *flags, *files([name]))[0]
        agreement = [correlation(arrays[name], read_table(folder / f"out/{name}.segments.tsv")) for name in aneuploid]
        blank, changed = ([rows[name] for name in group] for group in (normals, aneuploid))
        calls = count(blank, "not_detected"), count(blank, "detected"), count(changed, "detected")
        print_row(way, *calls, f"{np.median(agreement):.2f}")
    if cnvkit:
        agreement = []
        for name in aneuploid:
            reference, ratios, segments = (folder / file for file in (f"{others(name)[0]}.ref.cnn", "a.cnr", "a.cns"))
            if not reference.exists():
                run(cnvkit, "reference", *files(others(name), "target"), *files(others(name)), "-o", reference)
            run(cnvkit, "fix", *files([name], "target"), *files([name]), reference, "-o", ratios)
            run(cnvkit, "segment", "-m", "haar", ratios, "-o", segments)
            agreement.append(correlation(arrays[name], read_table(segments)))
        print_row("CNVkit, with the same pooled normals", *["makes no call"] * 3, f"{np.median(agreement):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("table", choices=["simulated", "real"])
    parser.add_argument("--cnvkit", help="CNVkit's program, to run as the peer")
    parser.add_argument("--tumors", default="test/pcawg", help="the table of tumours to simulate")
    parser.add_argument("--labs", type=int, default=3, help="labs per size of bait set")
    parser.add_argument("--samples", type=int, default=48, help="samples per lab")
    args = parser.parse_args()
    if args.table == "simulated":
        simulated(args.binary, args.data / f"tumors/{args.tumors}.hg19.tsv.gz", args.labs, args.samples)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            real(args.binary, args.data, args.cnvkit, Path(scratch))


if __name__ == "__main__":
    main()
