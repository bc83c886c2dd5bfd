#!/usr/bin/env python3
"""Runs the experiments behind docs/validation.md on the public data, and prints its tables in Markdown."""

import argparse
import csv
import json
import re
import resource
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, variance
from typing import Any

Row = dict[str, str]
Figures = dict[str, Any]

DEEP_READS = 10_000_000
LOW_SAMPLES = (0.005, 0.01, 0.015)


def read_table(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


@dataclass
class Runner:
    binary: Path
    out: Path
    flags: list[str]

    def __call__(self, name: str, *args: str | Path) -> Figures:
        """Runs `ctfrac validate`, and gives its JSON with its rows and CPU time added."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [self.binary, "validate", *args, "--out", self.out / name, *self.flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        figures: Figures = json.loads((self.out / name / "validation.json").read_text())
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return figures | {"rows": read_table(self.out / name / "validation.tsv"), "seconds": seconds}


def percent(share: float | None, decimals: int = 2) -> str:
    return "none" if share is None else f"{100 * share:.{decimals}f}%"


def decimal(value: float | None) -> str:
    return "none" if value is None else f"{value:.3f}"


def markdown(header: str, rows: Iterable[Sequence[object]]) -> str:
    names = header.split("; ")
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [names, ["---"] * len(names), *rows])


def auc_up_to(figures: Figures, fraction: float) -> float:
    return float(next(roc["auc"] for roc in figures["roc"] if roc["up_to"] == fraction))


def peer_figures(rows: list[Row], estimate: str, truth: str) -> dict[str, float]:
    """The figures of `validate spike-in`, from rows of any tool, and the AUC within each control."""
    blanks = {row["control"]: float(row[estimate]) for row in rows if float(row[truth]) == 0}
    cases = [(float(row[truth]), float(row[estimate]), row["control"]) for row in rows if float(row[truth]) > 0]

    def auc(limit: float, rivals: Callable[[str], Iterable[float]]) -> float:
        faint = ((got, control) for true, got, control in cases if true <= limit)
        return fmean((got > blank) + (got == blank) / 2 for got, control in faint for blank in rivals(control))

    ordered = sorted(blanks.values())
    below, rest = divmod(min(0.95 * len(ordered) - 0.5, len(ordered) - 1), 1)
    lob = (1 - rest) * ordered[int(below)] + rest * ordered[int(below) + (rest > 0)]
    low = [[got for true, got, _ in cases if true == level] for level in LOW_SAMPLES]
    freedom = sum(len(results) - 1 for results in low)
    pooled = (sum(variance(results) * (len(results) - 1) for results in low) / freedom) ** 0.5
    return {
        "cases": len(cases),
        "mae": fmean(abs(got - true) for true, got, _ in cases),
        "own": auc(0.05, lambda control: [blanks[control]]),
        "faint": auc(0.015, lambda _: ordered),
        "auc": auc(0.05, lambda _: ordered),
        "lob": lob,
        "lod": lob + 1.645 / (1 - 1 / (4 * freedom)) * pooled,
    }


def against_the_paper(deep: Figures, recorded: list[Row]) -> str:
    ours = deep | {"faint": auc_up_to(deep, 0.015)}
    ours["own"] = peer_figures(deep["rows"], "tumor_fraction", "true_fraction")["own"]
    theirs = peer_figures(recorded, "ichorcna", "fraction")
    rows = [["Spike-ins, blanks", *(f"{of['cases']}, {deep['independent_blanks']}" for of in (ours, theirs)), "", ""]]
    for name, key, aim in [
        ("Mean absolute error", "mae", 0.022),
        ("AUC up to 5%, against the case's own control", "own", 0.98),
        ("AUC up to 1.5%, against all controls", "faint", 0.76),
        ("AUC up to 5%, against all controls", "auc", 0.84),
        ("Limit of blank", "lob", 0.0056),
        ("Limit of detection", "lod", 0.0116),
    ]:
        is_auc = name.startswith("AUC")
        met = ours[key] > aim if is_auc else ours[key] < aim
        cells = [decimal(value) if is_auc else percent(value) for value in (ours[key], theirs[key])]
        rows.append([name, *cells, f"{aim}" if is_auc else f"{100 * aim:g}%", "met" if met else "**missed**"])
    met = deep["lod95"] is not None and deep["lod95"] <= 0.035
    rows.append(["`lod95` (aim: 3.5%)", percent(deep["lod95"], 1), "makes no call", "", "met" if met else "**missed**"])
    return markdown("Figure; ctfrac; ichorCNA, recorded; Paper; Aim", rows)


def by_controls(runs: dict[str, Figures]) -> str:
    def row(name: str, of: Figures) -> list[object]:
        errors = [percent(of["mae"]), percent(of["rmse"]), percent(of["coverage"], 1), decimal(of["auc"])]
        limits = [percent(of["lob"]), percent(of["lod"]), percent(of["lod95"], 1)]
        return [name, of["cases"], f"{of['blanks_detected']} of {of['independent_blanks']}", *errors, *limits]

    header = "Controls; Spike-ins; Blanks detected; MAE; RMSE; Coverage; AUC; LoB; LoD; `lod95`"
    return markdown(header, (row(*run) for run in runs.items()))


def by_band(figures: Figures) -> str:
    def row(name: str, of: Figures) -> list[object]:
        shares = [percent(of[key], 1) for key in ("coverage", "interval_width", "detected")]
        return [f"{name} {of['band']}", of["cases"], percent(of["mae"]), percent(of["bias"]), *shares]

    bands = {"Fraction": "by_fraction", "Reads": "by_depth", "Altered": "by_altered"}
    rows = (row(name, band) for name, key in bands.items() for band in figures[key])
    return markdown("Band; Spike-ins; MAE; Bias; Coverage; Interval width; Detected", rows)


def calibration(figures: Figures) -> str:
    def cells(coverage: float | None, of: Figures) -> list[str]:
        if coverage is None:
            return [""] * 4
        z = f"{of['z_mean']:.2f}, {of['z_sd']:.2f}"
        return [percent(coverage, 1), percent(of["coverage_error"], 1), z, percent(of["shrinkage"], 0)]

    groups = [("All", figures)]
    for name, key in (("Reads", "by_depth"), ("Fraction", "by_fraction")):
        groups += [(f"{name} {band['band']}", band) for band in figures[key]]
    rows = (
        [name, of["cases"], *cells(of["coverage"], of["fraction"]), *cells(of["ploidy_coverage"], of["ploidy"])]
        for name, of in groups
    )
    columns = "coverage; Coverage error; z: mean, SD; Shrinkage"
    return markdown(f"Band; Samples; Fraction: {columns}; Ploidy: {columns}", rows)


def agreement(runs: dict[str, Figures]) -> str:
    def row(reference: str, method: str, of: Figures) -> list[object]:
        low, high = (percent(limit, 1) for limit in of["bland_altman"]["limits"])
        bias = f"{percent(of['bland_altman']['bias'], 1)} ({low} to {high})"
        inside = percent(of["coverage"], 0) if "coverage" in of else ""
        p = f"{of['wilcoxon']['p']:.2g}" if "wilcoxon" in of else ""
        figures = [decimal(of["pearson"]), decimal(of["spearman"]), percent(of["mae"], 1), percent(of["rmse"], 1)]
        return [reference, method, of["cases"], *figures, bias, inside, p]

    rows = []
    for name, of in runs.items():
        rows += [row(name, "ctfrac", of), *(row("", "ichorCNA, published", method) for method in of["methods"])]
    return markdown("Reference; Method; Samples; Pearson; Spearman; MAE; RMSE; Bias (limits); Inside; Wilcoxon P", rows)


def measure(data: Path, run: Runner) -> dict[str, str]:
    """Each table, by the name of its place in the document."""
    held_out = [row for row in read_table(data / "controls/index.tsv") if row["split"] == "test"]
    deep_files = [row["file"] for row in held_out if int(row["total"]) >= DEEP_READS]
    recorded = read_table(data.parent / "bench/spike_cases.tsv")
    recorded = [row for row in recorded if row["control"] in deep_files and row["range"] != "high"]

    def spike_in(name: str, files: Iterable[str], *more: str) -> Figures:
        tumors = data / "tumors/test/pcawg.hg19.tsv.gz"
        return run(name, "spike-in", "--tumors", tumors, "--controls", *(data / "controls" / f for f in files), *more)

    def agree(cohort: str, *more: str) -> Figures:
        table = ["--table", str(data / "plasma/index.tsv"), "--genome", "hg19"]
        return run(cohort, "agreement", data / "plasma" / cohort, *table, *more)

    deep, every = spike_in("deep", deep_files), spike_in("all", [row["file"] for row in held_out])
    spike_ins = {
        "10 million reads or more": deep,
        "The same, thinned to 3 million": spike_in("3M", deep_files, "--reads", "3e6"),
        "The same, thinned to 1 million": spike_in("1M", deep_files, "--reads", "1e6"),
        "All held out": every,
        "DKFZ donors": spike_in("dkfz", ["../plasma/dkfz_healthy"], "--genome", "hg19"),
    }
    agreements = {
        "Twice the allele fraction": agree("checkpac", "--against", "maf", "--scale", "2", "--methods", "ichorcna"),
        "The tumour's share of reads": agree("read_mixtures", "--against", "known_fraction"),
    }
    model = f"`{deep['model']}` ({deep['model_fingerprint']})"
    timing = f"The {deep['cases']:,} spike-ins of the first table took {deep['seconds']:.1f} CPU seconds."
    return {
        "run": f"The model is {model}, in ctfrac {deep['ctfrac_version']}. {timing}",
        "paper": against_the_paper(deep, recorded),
        "controls": by_controls(spike_ins),
        "bands": by_band(every),
        "calibration": calibration(run("calibration", "calibration")),
        "agreement": agreement(agreements),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with controls/, tumors/ and plasma/, beside bench/")
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[1] / "target/release/ctfrac")
    parser.add_argument("--model", help="measure this model in place of the shipped one")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep each experiment's files in this folder")
    parser.add_argument("--update", type=Path, metavar="DOC", help="also replace the tables in this document")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        flags = ["--model", args.model] if args.model else []
        tables = measure(args.data.resolve(), Runner(args.binary.resolve(), args.keep or Path(scratch), flags))
    print("\n\n".join(tables.values()))
    if args.update:
        place = re.compile(r"<!-- (\w+) -->.*?<!-- /\1 -->", re.DOTALL)
        text = place.sub(lambda at: f"<!-- {at[1]} -->\n{tables[at[1]]}\n<!-- /{at[1]} -->", args.update.read_text())
        args.update.write_text(text)


if __name__ == "__main__":
    main()
