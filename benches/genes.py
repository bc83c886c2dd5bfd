#!/usr/bin/env python3
"""Prints the table of docs/genes.md. Needs NumPy and the public data.

    genes.py target/release/ctfrac DATA

Test tumours are mixed into the fine bins of test donors, and the genes that reports usually list are scored.
"""

import argparse
import csv
import gzip
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from track_figures import SEGMENT_GRID, Bench, Bins, Floats, print_table

Places = list[tuple[str, int, int]]
GENES = Path(__file__).resolve().parents[1] / "assets/reference/genes.tsv"


def read_table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def mean_copies(tumor: Bins, places: Places) -> Floats:
    copies, (chroms, starts, ends) = np.zeros(len(places)), map(np.array, zip(*places, strict=True))
    for chrom in np.unique(chroms):
        totals, here = np.concatenate([[0], np.cumsum(tumor[chrom])]), chroms == chrom
        before, after = (np.interp(at[here] / SEGMENT_GRID, np.arange(len(totals)), totals) for at in (starts, ends))
        copies[here] = (after - before) * SEGMENT_GRID / (ends - starts)[here]
    return copies


def read_donors(path: Path) -> tuple[Places, Floats]:
    """The autosomal bins, and a row of counts per donor."""
    with gzip.open(path, "rt") as lines:
        rows = [row for row in csv.reader(lines, delimiter="\t") if row[0].removeprefix("chr").isdigit()]
    places = [(row[0].removeprefix("chr"), int(row[1]), int(row[2])) for row in rows]
    return places, np.array([row[3:] for row in rows], float).T


def call(binary: Path, places: Places, samples: list[Floats], genes: list[str]) -> NDArray[np.str_]:
    """The status, and the ends of the interval of copies, by sample and gene."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{number}.tsv") for number in range(len(samples))]
        bins = ["\t".join(map(str, place)) for place in places]
        for file, counts in zip(files, samples, strict=True):
            rows = (f"{place}\t{count:.0f}\n" for place, count in zip(bins, counts.tolist(), strict=True))
            file.write_text("chrom\tstart\tend\tcount\n" + "".join(rows))
        out = Path(scratch, "out")
        subprocess.run([binary, "estimate", "--genome", "hg19", "--out", out, *files], check=True, capture_output=True)
        tables = ({row["gene"]: row for row in read_table(out / f"{file.stem}.genes.tsv")} for file in files)
        columns = ("status", "copies_low", "copies_high")
        return np.array([[[table[gene][name] for gene in genes] for name in columns] for table in tables])


def count(hits: NDArray[np.bool_]) -> str:
    return f"{hits.sum()} of {hits.size}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    places, donors = read_donors(args.data / "fine/test/graz_nextseq.tsv.gz")
    tumors = Bench(args.binary, args.data, Path()).tumors("hg19")
    genes = read_table(GENES)
    usual = [gene for gene in genes if gene["usual_target"] == "1" and gene["chrom"][3:].isdigit()]
    spans = [(gene["chrom"][3:], int(gene["hg19_start"]), int(gene["hg19_end"])) for gene in usual]
    truth = np.array([mean_copies(tumor, spans) for tumor in tumors])
    in_bins = [mean_copies(tumor, places) for tumor in tumors]

    def row(fraction: float) -> list[str]:
        mixed = [donors[n % len(donors)] * (1 - fraction + fraction * copies / 2) for n, copies in enumerate(in_bins)]
        status, low, high = call(args.binary, places, mixed, [gene["gene"] for gene in usual]).swapaxes(0, 1)
        amplified, deleted, counted = status == "amplified", status == "deleted", high != "NA"
        held = (low[counted].astype(float) <= truth[counted]) & (truth[counted] <= high[counted].astype(float))
        hits = [amplified[truth >= 12], truth[amplified] >= 4.5, deleted[truth < 0.5], truth[deleted] < 0.5]
        return [f"{fraction:.0%}", *map(count, hits), f"{held.mean():.0%}", f"{np.mean(status == 'undetermined'):.0%}"]

    header = ["Tumour", "12 copies or more: `amplified`", "`amplified`: 5 or more", "No copies: `deleted`"]
    header += ["`deleted`: no copies", "Interval holds the copies", "`undetermined`"]
    print_table("Spike-ins", header, map(row, [0.03, 0.1, 0.3, 0.6]))
    status = call(args.binary, places, list(donors), [gene["gene"] for gene in genes])[:, 0]
    changed = np.array([np.isin(genes, ["amplified", "deleted"]).any() for genes in status])
    print("\nDonors with any gene amplified or deleted:", count(changed))


if __name__ == "__main__":
    main()
