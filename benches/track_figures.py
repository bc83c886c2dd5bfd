#!/usr/bin/env python3
"""Prints the tables of docs/track.md and docs/panel.md. Needs NumPy and the public data.

    benches/track_figures.py target/release/ctfrac [DATA]

Test tumours are mixed into the read counts of test controls, so each case has a real donor's noise.
"""

import argparse
import csv
import gzip
import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# A value per bin of each chromosome, named without "chr".
Bins = dict[str, Floats]
Result = dict[str, Any]

SEGMENT_GRID = 100_000
# The name in the tables, the folder of controls, and the build.
GRAZ = ("10 M reads", "graz_nextseq", "hg19")
LUCAS = ("20 M reads, hg38", "lucas", "hg38")
UMCG = ("15 M reads, new lab", "umcg", "hg19")


@dataclass
class Donor:
    path: Path
    counts: Bins
    step: int

    @classmethod
    def read(cls, path: Path) -> "Donor":
        counts, step = {}, 0
        for block in path.read_text().split("fixedStep")[1:]:
            header, *values = block.splitlines()
            keys = dict(word.split("=") for word in header.split())
            counts[keys["chrom"].removeprefix("chr")], step = np.array(values, float), int(keys["step"])
        return cls(path, counts, step)

    def write(self, path: Path, tumor: Bins, fraction: float, inherited: Bins | None = None) -> Path:
        """Writes the autosomes as a wig, with `fraction` of the genomes from the tumour."""
        with path.open("w") as out:
            for chrom in map(str, range(1, 23)):
                signal = 1 - fraction + fraction * tumor[chrom] / 2
                if inherited:
                    signal = signal * inherited[chrom]
                counts = self.counts[chrom]
                counts = counts * signal[: len(counts) * self.step // SEGMENT_GRID].reshape(len(counts), -1).mean(1)
                out.write(f"fixedStep chrom={chrom} start=1 step={self.step} span={self.step}\n")
                out.write("\n".join(map(str, counts.round().astype(int).tolist())) + "\n")
        return path


def flat(level: float) -> Bins:
    return defaultdict(lambda: np.full(250_000_000 // SEGMENT_GRID, level))


def germline_variants(rng: np.random.Generator) -> Bins:
    """Three deletions or duplications of 0.3 to 5 Mb."""
    ratio = flat(1.0)
    for _ in range(3):
        start, length = rng.integers(800), int(np.exp(rng.uniform(np.log(3), np.log(50))))
        ratio[str(rng.integers(1, 13))][start : start + length] = rng.choice([0.5, 1.5])
    return ratio


def share(hits: Iterable[bool]) -> str:
    return f"{100 * np.mean(list(hits)):.0f}%"


def called(results: Iterable[Result]) -> str:
    return share(result["call"] == "detected" for result in results)


def holds(result: Result, truth: float, column: str = "tumor_fraction") -> bool:
    low, high = result[f"{column}_low"], result[f"{column}_high"]
    return low is not None and low <= truth and (high is None or truth <= high)


def spearman(first: Sequence[float], second: Sequence[float]) -> str:
    def ranks(values: Sequence[float]) -> Floats:
        ordered = np.sort(values)
        return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2

    return f"{np.corrcoef(ranks(first), ranks(second))[0, 1]:.2f}"


def detected_at_five_percent(scores: Floats) -> str:
    """From scores at 0.5%, 0.25% and 0, the first two's detection if 5% of the cleared draws may pass."""
    return ", ".join(share(day > np.quantile(scores[-1], 0.95)) for day in scores[1::-1])


def track_score(result: Result) -> float:
    """`z_score`. A draw that is read alone has none, so its call ranks it first or last."""
    return float(result["z_score"] or (1e6 if result["call"] == "detected" else -1e6))


def regression_score(source: Floats, draw: Floats) -> float:
    """The t statistic of a draw's log2 ratios regressed on the source's running mean of nine bins."""
    known = ~np.isnan(source + draw)
    smooth = np.convolve(source[known], np.ones(9) / 9, "same")
    correlation = np.corrcoef(smooth, draw[known])[0, 1]
    return float(correlation * np.sqrt(known.sum() / (1 - correlation**2)))


def best_detection(donor: Donor, tumor: Bins, fraction: float) -> float:
    """The power of the best test with 2% false calls, if the pattern is known and counts have only Poisson noise."""
    chroms = [name for name in donor.counts if name.isdigit()]
    parts = donor.step // SEGMENT_GRID
    reads = np.concatenate([donor.counts[name] for name in chroms])
    copies = np.concatenate([tumor[name][: len(donor.counts[name]) * parts] for name in chroms])
    shift = fraction / 2 * copies.reshape(-1, parts).mean(1)
    score = np.sqrt(reads @ (shift - np.average(shift, weights=reads)) ** 2)
    return NormalDist().cdf(score - NormalDist().inv_cdf(0.98))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


@dataclass
class Bench:
    binary: Path
    data: Path
    folder: Path

    def run(self, command: str, *args: str | Path) -> list[Result]:
        output = subprocess.check_output([self.binary, command, "--format", "json", *args])
        results: list[Result] = json.loads(output)
        return results

    def write_sheet(self, rows: Iterable[Sequence[object]]) -> Path:
        sheet = self.folder / "sheet.csv"
        with sheet.open("w", newline="") as out:
            csv.writer(out).writerows([("file", "patient", "day"), *rows])
        return sheet

    def write_segments(self, tumors: Sequence[Bins], donor: Donor) -> Path:
        """Each patient's true copy numbers, over the donor's whole bins."""
        rows: list[Sequence[object]] = [("sample", "chrom", "start", "end", "copies")]
        for patient, tumor in enumerate(tumors):
            for chrom in map(str, range(1, 23)):
                copies = tumor[chrom][: (len(donor.counts[chrom]) - 1) * donor.step // SEGMENT_GRID]
                cuts = pairwise([0, *(np.flatnonzero(np.diff(copies)) + 1), len(copies)])
                rows += [
                    (patient, chrom, start * SEGMENT_GRID, end * SEGMENT_GRID, copies[start]) for start, end in cuts
                ]
        path = self.folder / "segments.tsv"
        with path.open("w", newline="") as out:
            csv.writer(out, delimiter="\t").writerows(rows)
        return path

    def run_sheet(self, command: str, rows: Iterable[Sequence[object]], *args: str) -> dict[str, Result]:
        return {result["sample"]: result for result in self.run(command, "--sheet", self.write_sheet(rows), *args)}

    def corrected(self, wigs: Sequence[Path]) -> list[Floats]:
        """Each sample's log2 ratios, with the background removed by ctfrac."""
        with tempfile.TemporaryDirectory() as out:
            self.run("estimate", "--out", out, *wigs)
            return [np.genfromtxt(f"{out}/{wig.stem}.bins.tsv", skip_header=1, usecols=[3]) for wig in wigs]

    def donors(self, batch: str) -> list[Donor]:
        return [Donor.read(path) for path in sorted((self.data / "controls/test" / batch).glob("*.wig"))]

    def tumors(self, build: str) -> list[Bins]:
        tumors: dict[str, Bins] = defaultdict(lambda: flat(2.0))
        with gzip.open(self.data / f"tumors/test/pcawg.{build}.tsv.gz", "rt") as lines:
            for name, chrom, start, end, copies in list(csv.reader(lines, delimiter="\t"))[1:]:
                span = slice(int(start) // SEGMENT_GRID, -(-int(end) // SEGMENT_GRID))
                tumors[name][chrom.removeprefix("chr")][span] = float(copies)
        return list(tumors.values())

    def follow_ups(self, lab: tuple[str, str, str], source: float, inherited: bool = False) -> list[list[str]]:
        """A patient per tumour. No follow-up has the source's donor."""
        fractions = [source, 0.02, 0.005, 0.0025, 0.0]
        donors, tumors, rng = self.donors(lab[1]), self.tumors(lab[2]), np.random.default_rng(1)
        sheet = []
        for patient, tumor in enumerate(tumors):
            variants = germline_variants(rng) if inherited else None
            first, *others = rng.permutation(len(donors))
            for day, (donor, fraction) in enumerate(zip([first, *others * 2], fractions, strict=False)):
                path = donors[donor].write(self.folder / f"{patient}_{day}.wig", tumor, fraction, variants)
                sheet.append((path, patient, day))

        def true_change(patient: int) -> float:
            chroms = [(name, len(counts)) for name, counts in donors[0].counts.items() if name.isdigit()]
            parts = donors[0].step // SEGMENT_GRID
            ploidy = np.concatenate([tumors[patient][name][: bins * parts] for name, bins in chroms]).mean()
            then, now = (f * ploidy / (f * ploidy + 2 * (1 - f)) for f in fractions[:2])
            return float(now / then)

        def row(command: str) -> list[str]:
            results = self.run_sheet(command, sheet)
            days = [[results[f"{patient}_{day}"] for patient in range(len(tumors))] for day in range(len(fractions))]
            held = share(holds(result, fractions[day]) for day in (1, 2, 3) for result in days[day])
            cells = [f"`{command}`", *(called(day) for day in reversed(days[1:])), held]
            if command == "estimate":
                return ["", "", *cells, "", "", ""]
            change = share(holds(result, true_change(patient), "change") for patient, result in enumerate(days[1]))
            flagged = share(result["flag"] is not None for day in days[1:] for result in day)
            scores = np.array([list(map(track_score, day)) for day in days[2:]])
            matched = detected_at_five_percent(scores)
            return [lab[0] + ", germline variants" * inherited, f"{source:.0%}", *cells, change, flagged, matched]

        def regression() -> list[str]:
            profiles = self.corrected([path for path, _, _ in sheet])
            first, _, *days = (profiles[day :: len(fractions)] for day in range(len(fractions)))
            scores = np.array([list(map(regression_score, first, day)) for day in days])
            return ["", "", "plain regression", *[""] * 7, detected_at_five_percent(scores)]

        def true_pattern() -> list[str]:
            segments = str(self.write_segments(tumors, donors[0]))
            results = list(self.run_sheet("track", sheet, "--tumor-segments", segments, "--genome", lab[2]).values())
            days = [results[day :: len(fractions)] for day in range(1, len(fractions))]
            return ["", "", "`track`, true pattern", *map(called, reversed(days)), *[""] * 4]

        def ceiling() -> list[str]:
            powers = ([best_detection(d, tumor, f) for d in donors for tumor in tumors] for f in fractions[:0:-1])
            return ["", "", "counting noise alone", *(f"{np.mean(power):.0%}" for power in powers), *[""] * 4]

        if inherited:
            return [row("track")]
        return [row("track"), row("estimate"), regression(), true_pattern(), ceiling()]

    def swap(self, fraction: float) -> list[str]:
        """A 25% source, then another donor with another tumour."""
        donors, tumors = self.donors(GRAZ[1]), self.tumors(GRAZ[2])
        sheet = []
        for patient in range(len(tumors)):
            for day, level in enumerate([0.25, fraction]):
                donor, tumor = donors[(patient + day) % len(donors)], tumors[patient - day]
                sheet.append((donor.write(self.folder / f"{patient}_{day}.wig", tumor, level), patient, day))
        tracked, alone = (list(self.run_sheet(command, sheet).values()) for command in ("track", "estimate"))
        flagged = share(any(draw["flag"] for draw in pair) for pair in zip(tracked[::2], tracked[1::2], strict=True))
        reached = (
            share(result["tumor_fraction_high"] >= fraction for result in both[1::2]) for both in (tracked, alone)
        )
        return [f"{fraction:.0%}", flagged, *reached]

    def cohort(self, name: str) -> tuple[list[dict[str, str]], list[tuple[Path, str, str]]]:
        """A cohort's rows of the index, and its sample sheet."""
        with (self.data / "plasma/index.tsv").open() as lines:
            rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["cohort"] == name]
        return rows, [((self.data / "plasma" / row["file"]).resolve(), row["patient"], row["day"]) for row in rows]

    def real_lab(self, with_panel: bool) -> list[str]:
        """One lab's trial and healthy donors, with or without a panel of its other trial's patients."""
        flags = ["--genome", "hg19"]
        if with_panel:
            panel, sheet_path = self.folder / "patients.panel", self.write_sheet(self.cohort("pacto")[1])
            build: list[str | Path] = [self.binary, "panel", "--patients", "--sheet", sheet_path, "-o", panel, *flags]
            subprocess.run(build, capture_output=True, check=True)
            flags += ["--panel", str(panel)]
        rows, sheet = self.cohort("checkpac")
        names, truth = [Path(row["file"]).name.split(".")[0] for row in rows], [float(row["maf"]) for row in rows]
        runs = [self.run_sheet(command, sheet, *flags) for command in ("estimate", "track")]
        columns = [[results[name]["tumor_fraction"] for name in names] for results in runs]
        columns.append([float(row["ichorcna"]) for row in rows])
        donors = self.run("estimate", *flags, *sorted((self.data / "plasma/hopkins_healthy").glob("novaseq*")))
        tops = [donor["tumor_fraction_high"] for donor in donors]
        bounded = sum(donor["call"] == "not_detected" and donor["tumor_fraction_high"] < 0.015 for donor in donors)
        cells = [*(spearman(column, truth) for column in columns), f"{np.median(tops):.1%}"]
        return ["patients" if with_panel else "none", *cells, f"{bounded} of {len(donors)}"]

    def panel(self, lab: tuple[str, str, str], sizes: Sequence[int]) -> list[list[str]]:
        """Each test donor has its own random panel of other donors: training ones, if the lab has any."""
        donors, tumors, rng = self.donors(lab[1]), self.tumors(lab[2]), np.random.default_rng(1)
        pool = sorted((self.data / "controls/train" / lab[1]).glob("*.wig")) or [donor.path for donor in donors]
        blanks: dict[int, list[Result]] = defaultdict(list)
        spiked: dict[int, list[Result]] = defaultdict(list)
        for number, donor in enumerate(donors):
            own = enumerate(tumors[number :: len(donors)])
            files = [donor.write(self.folder / f"{index}.wig", tumor, 0.03) for index, tumor in own]
            others = [pool[index] for index in rng.permutation(len(pool)) if pool[index] != donor.path]
            for size in sizes:
                panel = self.folder / "lab.panel"
                build: list[str | Path] = [self.binary, "panel", "-o", panel, *others[:size]]
                # A panel that is refused, for too few usable controls, leaves the lab without one.
                built = size > 0 and subprocess.run(build, capture_output=True, check=False).returncode == 0
                blank, *rest = self.run("estimate", donor.path, *files, *(("--panel", panel) if built else ()))
                blanks[size].append(blank)
                spiked[size] += rest

        def row(size: int) -> list[str]:
            false_calls = sum(result["call"] == "detected" for result in blanks[size])
            bound = np.median([result["tumor_fraction_high"] for result in blanks[size]])
            error = np.mean([abs(result["tumor_fraction"] - 0.03) for result in spiked[size]])
            held = share(holds(result, 0.03) for result in spiked[size])
            cells = [
                f"{false_calls} of {len(donors)}",
                f"{bound:.1%}",
                called(spiked[size]),
                f"{100 * error:.2f}",
                held,
            ]
            return ["" if size else lab[0], str(size or "none"), *cells]

        return [row(size) for size in sizes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("data", type=Path, nargs="?", default=Path(__file__).absolute().parents[2] / "shared/data")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.binary.resolve(), args.data, Path(folder))
        series = [
            (GRAZ, 0.25, False),
            (LUCAS, 0.25, False),
            (UMCG, 0.25, False),
            (GRAZ, 0.06, True),
            (UMCG, 0.06, True),
        ]
        header = ["Donors", "Source", "Command", "Called at 0", "0.25%", "0.5%", "2%", "Level held", "Change held"]
        print_table(
            "Follow-ups",
            [*header, "Flagged", "At 5% false calls"],
            (row for case in series for row in bench.follow_ups(*case)),
        )
        header = ["Other tumour at", "Flagged", "Not under-read by `track`", "By `estimate`"]
        print_table("Swaps", header, map(bench.swap, [0.03, 0.1]))
        header = ["Panel", "`estimate`", "`track`", "Published ichorCNA", "Top of a donor's interval", "Below 1.5%"]
        print_table("A real lab", header, map(bench.real_lab, [False, True]))
        panels = [(UMCG, [0, 3]), (GRAZ, [0, 3, 20]), (LUCAS, [0, 3, 20])]
        header = ["Donors", "Controls", "False calls", "Top of a blank's interval", "Called at 3%", "Error", "Held"]
        print_table("Panels", header, (row for case in panels for row in bench.panel(*case)))


if __name__ == "__main__":
    main()
