"""Compares ctfrac's histories with CNAsim's at the same settings.

    pip install cnasim msprime pyfaidx biopython scipy
    cargo build --release --example histories
    python benches/peers/cnasim_check.py target/release/examples/histories

Exits with 1 if the mean of any per-history figure differs by more than four standard errors.
"""

import argparse
import csv
import math
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

REGION = 500_000
# Profiles are only needed for ploidy, and writing them is most of CNAsim's time.
BIN = 2_000_000
CELLS = 20
MOST_ERRORS = 4.0


@dataclass
class History:
    """What both simulators report about a tumour. Losses have -1 copies."""

    focal_mb: list[float] = field(default_factory=list)
    focal_copies: list[int] = field(default_factory=list)
    broad_is_arm: list[bool] = field(default_factory=list)
    ploidies: list[float] = field(default_factory=list)

    def figures(self) -> dict[str, float]:
        gains = [copies for copies in self.focal_copies if copies > 0]
        return {
            "Focal events": len(self.focal_mb),
            "Focal length, mean (Mb)": statistics.mean(self.focal_mb),
            "Focal length, SD (Mb)": statistics.stdev(self.focal_mb),
            "Share of focal events that are gains": len(gains) / len(self.focal_mb),
            "Copies per focal gain": statistics.mean(gains),
            "Arm events": self.broad_is_arm.count(True),
            "Chromosome events": self.broad_is_arm.count(False),
            "Ploidy, mean over cells": statistics.mean(self.ploidies),
            "Ploidy, SD over cells": statistics.stdev(self.ploidies),
        }


def read_table(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


def run_ours(binary: Path, count: int) -> list[History]:
    command = [str(binary), "events", str(count), str(CELLS), "--doubled"]
    histories: dict[str, History] = defaultdict(History)
    for row in read_table(subprocess.check_output(command, text=True)):
        history = histories[row["history"]]
        if row["kind"] == "Cell":
            history.ploidies.append(float(row["copies"]))
        elif row["kind"] == "Focal":
            history.focal_mb.append(int(row["bins"]) * REGION / 1e6)
            history.focal_copies.append(int(row["copies"]))
        else:
            history.broad_is_arm.append(row["kind"] == "Arm")
    return list(histories.values())


def read_cnasim(folder: Path) -> History:
    history = History()
    for row in read_table((folder / "focal_events.tsv").read_text()):
        history.focal_mb.append(float(row["length"]) / 1e6)
        history.focal_copies.append(int(row["copies"]) if row["event"] == "gain" else -1)
    for row in read_table((folder / "clone_events.tsv").read_text()):
        history.broad_is_arm.append(row["scale"] != "whole")
    cells: dict[str, list[int]] = defaultdict(list)
    for row in read_table((folder / "profiles.tsv").read_text()):
        cells[row["CELL"]].append(sum(map(int, row["CN states"].split(","))))
    history.ploidies = [statistics.fmean(copies) for copies in cells.values()]
    return history


def run_cnasim(program: str, count: int) -> list[History]:
    """Leaves out the runs in which CNAsim crashes, as their event tables are incomplete."""
    flags = f"-m 0 -U -w -v -c 4 -n {CELLS} -B {BIN} -k {REGION} -l1 {REGION}".split()
    histories = []
    for _ in range(count):
        with tempfile.TemporaryDirectory() as folder:
            run = subprocess.run([program, *flags, "-o", folder], capture_output=True, text=True, check=False)
            if run.returncode == 0:
                histories.append(read_cnasim(Path(folder)))
    if len(histories) < 3:
        sys.exit(f"CNAsim finished only {len(histories)} of {count} runs. Its last words:\n{run.stderr}")
    return histories


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("histories", type=Path, help="the built example")
    parser.add_argument("--cnasim", default="cnasim", help="CNAsim's program")
    parser.add_argument("--runs", type=int, default=40, help="histories to ask of CNAsim")
    args = parser.parse_args()
    if shutil.which(args.cnasim) is None or args.runs < 3:
        parser.error("CNAsim must be installed, and --runs at least 3")
    ours = [history.figures() for history in run_ours(args.histories, 1000)]
    theirs = [history.figures() for history in run_cnasim(args.cnasim, args.runs)]
    print(
        f"| Per history | ctfrac ({len(ours)}) | CNAsim ({len(theirs)}) | Gap in standard errors |\n|---|---|---|---|"
    )
    worst = 0.0
    for name in ours[0]:
        samples = [[figures[name] for figures in side] for side in (ours, theirs)]
        error = math.sqrt(sum(statistics.variance(sample) / len(sample) for sample in samples))
        gap = (statistics.mean(samples[0]) - statistics.mean(samples[1])) / error
        cells = " | ".join(f"{statistics.mean(sample):.3f} ± {statistics.stdev(sample):.3f}" for sample in samples)
        print(f"| {name} | {cells} | {gap:+.1f} |")
        worst = max(worst, abs(gap))
    return int(worst > MOST_ERRORS)


if __name__ == "__main__":
    sys.exit(main())
