#!/usr/bin/env python3
"""Scores the segments of `ctfrac estimate --out` on real tumours mixed into real controls.

    segments.py target/release/ctfrac [--split train|test] [--shared DIR] [--keep DIR]

Tune on `train`. `test` uses the recorded spike-in cases, and adds the agreement with ichorCNA on MBC_315.
"""

import argparse
import csv
import importlib
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

Row = dict[str, str]
BANDS = [(0.0, 0.03), (0.03, 0.1), (0.1, 0.2), (0.2, 1.01), (0.1, 1.01)]
CONFIDENCES = [(0.0, 0.6), (0.6, 0.8), (0.8, 0.95), (0.95, 1.01)]


class Score(NamedTuple):
    """Shares of one sample's measured autosomal bins."""

    fraction: float
    direction: float
    copies: float
    all_neutral: float
    by_confidence: list[tuple[float, bool]]


def read_table(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def directions(copies: list[int]) -> list[str]:
    commonest = Counter(copies).most_common(1)[0][0]
    return ["neutral" if c == commonest else "gain" if c > commonest else "loss" for c in copies]


def training_cases(shared: Path, tumors: dict[str, dict[str, Any]]) -> list[Row]:
    rng = random.Random(1)
    controls = [row for row in read_table(shared / "data/controls/index.tsv") if row["split"] == "train"]
    altered = {row["sample"] for row in read_table(shared / "data/tumors/index.tsv") if float(row["pga"]) >= 0.1}
    names = sorted(altered & tumors["hg19"].keys() & tumors["hg38"].keys())
    cases = []
    for number in range(300):
        control, fraction = rng.choice(controls), 0.01 * 90 ** rng.random()
        place = {"control": control["file"], "build": control["build"]}
        cases.append({"case": f"case{number}", "tumor": rng.choice(names), "fraction": str(fraction), **place})
    return cases


def score(out: Path, case: Row, truth: dict[str, list[float]]) -> Score:
    bins = [b for b in read_table(out / f"{case['case']}.bins.tsv") if b["chrom"] in truth and b["log2"] != "NA"]
    step = int(bins[0]["end"]) - int(bins[0]["start"])
    copies = [round(truth[b["chrom"]][int(b["start"]) // step]) for b in bins]
    wanted = directions(copies)
    called = [b["direction"].replace("undetermined", "neutral") for b in bins]
    right = [ours == direction for ours, direction in zip(called, wanted, strict=True)]
    confidence = {
        (segment["chrom"], start): float(segment["confidence"])
        for segment in read_table(out / f"{case['case']}.segments.tsv")
        if segment["confidence"] != "NA"
        for start in range(int(segment["start"]), int(segment["end"]), step)
    }
    places = [(b["chrom"], int(b["start"])) for b in bins]
    return Score(
        float(case["fraction"]),
        fmean(right),
        fmean(b["copies"] == str(c) for b, c in zip(bins, copies, strict=True)),
        fmean(direction == "neutral" for direction in wanted),
        [(confidence[place], hit) for place, hit in zip(places, right, strict=True) if place in confidence],
    )


def print_scores(scores: list[Score]) -> None:
    print("fraction\tcases\tdirection right\tcopies right\tif all were called neutral")
    for low, high in BANDS:
        band = [s for s in scores if low <= s.fraction < high]
        shares = [fmean(getattr(s, name) for s in band) for name in ("direction", "copies", "all_neutral")]
        print(f"{low:.0%}-{min(high, 1):.0%}\t{len(band)}\t" + "\t".join(f"{share:.3f}" for share in shares))
    calls = [call for s in scores for call in s.by_confidence]
    print("confidence\tshare of bins\tmean confidence\tdirection right")
    for low, high in CONFIDENCES:
        if chosen := [call for call in calls if low <= call[0] < high]:
            stated, right = (fmean(column) for column in zip(*chosen, strict=True))
            print(f"{low}-{min(high, 1)}\t{len(chosen) / len(calls):.3f}\t{stated:.3f}\t{right:.3f}")


def print_agreement(binary: str, shared: Path, out: Path) -> None:
    wig = shared / "data/plasma/mbc/MBC_315.wig"
    subprocess.run([binary, "estimate", "--out", out, wig], check=True, stdout=subprocess.DEVNULL)
    rows = read_table(shared / "data/formats/ichorcna_output/MBC_315.cna.seg")
    called = directions([int(row["MBC_315.copy.number"]) for row in rows])
    theirs = {(row["chr"], int(row["start"]) - 1): direction for row, direction in zip(rows, called, strict=True)}
    ours = {(b["chrom"], int(b["start"])): b["direction"] for b in read_table(out / "MBC_315.bins.tsv")}
    same = [ours[place] == theirs[place] for place in theirs if ours[place] != "NA"]
    print(f"MBC_315: direction agrees with ichorCNA's in {fmean(same):.3f} of {len(same)} bins")


def run(binary: str, shared: Path, split: str, folder: Path) -> None:
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(shared / "bench"))
    spike = importlib.import_module("spike")
    tumors: dict[str, dict[str, Any]] = {"hg19": {}, "hg38": {}}
    for build, library in tumors.items():
        for name in ["pcawg"] if split == "test" else ["breast", "prostate"]:
            library.update(spike.read_tumors(shared / f"data/tumors/{split}/{name}.{build}.tsv.gz"))
    cases = read_table(shared / "bench/spike_cases.tsv") if split == "test" else training_cases(shared, tumors)
    cases = [case for case in cases if float(case["fraction"]) > 0]

    truths = []
    for case in cases:
        counts, step = spike.read_wig(shared / "data/controls" / case["control"])
        tumor = tumors[case["build"]][case["tumor"]]
        spike.write_wig(folder / f"{case['case']}.wig", spike.spike(counts, step, tumor, float(case["fraction"])), step)
        lengths = {chrom.removeprefix("chr"): len(values) for chrom, values in counts.items()}
        truths.append({c: spike.mean_copies(tumor[f"chr{c}"], n, step) for c, n in lengths.items() if c.isdigit()})
    for build in tumors:
        wigs = [folder / f"{case['case']}.wig" for case in cases if case["build"] == build]
        command = [binary, "estimate", "--genome", build, "--out", str(folder / "out"), *map(str, wigs)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    print_scores([score(folder / "out", case, truth) for case, truth in zip(cases, truths, strict=True)])
    if split == "test":
        print_agreement(binary, shared, folder / "out")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("--split", choices=["train", "test"], default="train")
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--keep", type=Path, help="keep the wigs and results in this folder")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        run(args.binary, args.shared, args.split, folder)


if __name__ == "__main__":
    main()
