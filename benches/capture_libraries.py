"""Simulated capture libraries, as reads per 10 kb of hg19. They share no code with the simulator that trains ctfrac."""

import csv
import gzip
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
REFERENCE = Path(__file__).resolve().parents[1] / "assets/reference"
WINDOW, BAIT, BAITS_PER_GENE = 10_000, 180, 14
UNKNOWN = {"gc": "0.41", "mappability": "0"}


@dataclass(frozen=True)
class Genome:
    """The autosomes' windows."""

    chrom: NDArray[np.str_]
    start: NDArray[np.int64]
    gc: Floats
    mappability: Floats
    repeat: Floats

    def at(self, chrom: str, start: int, end: int) -> slice:
        first, last = self.bounds[chrom]
        return slice(min(last, first + start // WINDOW), min(last, first + -(-end // WINDOW)))

    @property
    def bounds(self) -> dict[str, tuple[int, int]]:
        return _bounds()

    def write_wig(self, path: Path, counts: NDArray[np.int64]) -> None:
        with path.open("w") as out:
            for chrom, (first, last) in self.bounds.items():
                out.write(f"fixedStep chrom={chrom} start=1 step={WINDOW} span={WINDOW}\n")
                out.write("\n".join(map(str, counts[first:last].tolist())) + "\n")


def _read(name: str) -> list[dict[str, str]]:
    with gzip.open(REFERENCE / name, "rt") as lines:
        return [row for row in csv.DictReader(lines, delimiter="\t") if row["chrom"][3:].isdigit()]


@cache
def genome() -> Genome:
    rows = _read("hg19.10kb.tsv.gz")
    repeats = {
        (row["chrom"], int(row["start"])): float(row["repeat"].replace("NA", "0")) for row in _read("hg19.100kb.tsv.gz")
    }
    chrom, start = np.array([row["chrom"] for row in rows]), np.array([int(row["start"]) for row in rows])
    gc, mappability = (
        np.array([float(row[name].replace("NA", blank)) for row in rows]) for name, blank in UNKNOWN.items()
    )
    repeat = np.array([repeats[row["chrom"], int(row["start"]) // 100_000 * 100_000] for row in rows])
    return Genome(chrom, start, (gc - 0.41) / 0.05, mappability, repeat)


@cache
def _bounds() -> dict[str, tuple[int, int]]:
    edges = [*np.flatnonzero(genome().start == 0).tolist(), len(genome().start)]
    return {str(genome().chrom[first]): (first, last) for first, last in pairwise(edges)}


def waves(rng: np.random.Generator, length: int) -> Floats:
    """Noise with an SD of 1 whose power falls evenly over scales from 0.5 to 50 Mb, as a fixed tissue's does."""
    total = np.zeros(length)
    for spacing in (50, 160, 500, 1600, 5000):
        knots = rng.normal(size=length // spacing + 2)
        total += np.interp(np.arange(length) / spacing, np.arange(len(knots)), knots)
    return total / float(total.std())


class Lab:
    """A bait set of some megabases, and what all of one lab's libraries on it share."""

    def __init__(self, megabases: float, rng: np.random.Generator) -> None:
        self.rng, self.genome = rng, genome()
        gc, size = self.genome.gc.clip(-2, 3), len(self.genome.gc)
        # Genes lie where GC is high, and their exons within some tens of kilobases.
        odds = np.exp(0.7 * gc) * (self.genome.mappability > 0.7)
        genes = rng.choice(size, round(megabases * 1e6 / BAIT / BAITS_PER_GENE), p=odds / odds.sum())
        baited = (np.repeat(genes, BAITS_PER_GENE) + rng.integers(6, size=len(genes) * BAITS_PER_GENE)).clip(
            max=size - 1
        )
        self.baited = baited[self.genome.mappability[baited] > 0.5]
        self.baits = np.bincount(self.baited, rng.lognormal(0, 0.5, len(self.baited)), size)
        # Paralogues of the baits, from faint to as strong as a bait.
        sites = rng.choice(size, len(self.baited) // 2, p=odds / odds.sum())
        self.paralogues = np.bincount(sites, np.minimum(1, rng.lognormal(-4, 1.8, len(sites))), size)
        self.pattern = 0.05 * waves(rng, size) + 0.2 * rng.normal(size=size)
        self.modes = [0.015 * waves(rng, size) + 0.1 * rng.normal(size=size) for _ in range(3)]
        self.bait_modes = [0.15 * rng.normal(size=size) for _ in range(2)]
        self.on_target, self.own_drift = rng.uniform(0.35, 0.85), np.exp(rng.uniform(np.log(0.003), np.log(0.02)))

    def write_baits(self, path: Path) -> None:
        starts = self.genome.start[self.baited] + self.rng.integers(600, WINDOW - 600 - BAIT, len(self.baited))
        rows = zip(self.genome.chrom[self.baited], starts, strict=True)
        path.write_text("".join(f"{chrom}\t{start}\t{start + BAIT}\n" for chrom, start in rows))

    def library(self, signal: Floats | float) -> NDArray[np.int64]:
        """10 to 60 million reads of DNA with this relative amount per window, 30-90% of them on target."""
        rng, genome = self.rng, self.genome
        gc, size = genome.gc.clip(-2.5, 4), len(genome.gc)
        gc_bias = rng.normal(0.1, 0.15) * gc - abs(rng.normal(0, 0.04)) * gc**2 + rng.normal(0, 0.1) * np.tanh(2 * gc)
        drift = self.own_drift * rng.lognormal(0, 0.4) * waves(rng, size)
        shared = self.pattern * rng.lognormal(0, 0.2) + sum(rng.normal() * mode for mode in self.modes)
        off = genome.mappability * np.exp(gc_bias + rng.normal(0.5, 0.5) * genome.repeat + shared + drift)
        at_baits = sum(rng.normal() * mode for mode in self.bait_modes) + 0.05 * rng.normal(size=size)
        on = (self.baits + self.paralogues * rng.lognormal(0, 0.3)) * np.exp(gc_bias + at_baits)
        share = np.clip(self.on_target + rng.normal(0, 0.07), 0.3, 0.9)
        mean = signal * ((1 - share) * off / off.sum() + share * on / on.sum())
        # Duplicates that were not marked make the counts vary more than by chance.
        copies = rng.uniform(1, 2)
        molecules = rng.poisson(mean / mean.sum() * rng.uniform(1e7, 6e7) / copies)
        return np.array(np.rint(copies * molecules), np.int64)
