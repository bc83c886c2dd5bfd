#!/usr/bin/env python3
"""Makes the alignment files that the reading benchmarks use. Needs NumPy and samtools.

    benches/make_reads.py FOLDER

FOLDER gets 3m.bam (3 million sorted hg19 cfDNA reads in pairs), 30m.bam (ten copies of it), 3m.cram, the made-up
reference.fa that both match, and capture.bam (30 million sorted reads, 60% on baits.bed): 7 GB in all.
Files that are already there are kept.
"""

import argparse
import gzip
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np

TRACKS = Path(__file__).parent.parent / "assets/reference/hg19.100kb.tsv.gz"
READ_LENGTH, BAIT = 100, 150
# The reference repeats one random stretch, which is too long for any compressor to notice.
PERIOD = 10_000_019
BASES = np.frombuffer(b"ACGT", np.uint8)

# Each chromosome's 100 kb bins, as their ends and their usable shares.
Genome = dict[str, list[tuple[int, float]]]


def read_genome() -> Genome:
    genome: Genome = {}
    with gzip.open(TRACKS, "rt") as lines:
        header = next(lines).split()
        for line in lines:
            row = dict(zip(header, line.split(), strict=False))
            genome.setdefault(row["chrom"], []).append((int(row["end"]), float(row["usable"])))
    return genome


def write_reference(path: Path, genome: Genome, stretch: bytes) -> None:
    with path.open("wb") as out:
        for chrom, bins in genome.items():
            repeats, rest = divmod(bins[-1][0], PERIOD)
            out.writelines([f">{chrom}\n".encode(), *[stretch] * repeats, stretch[:rest], b"\n"])


def edit(bases: str, draw: float) -> tuple[str, str, str]:
    """A read from the reference `bases`, with its CIGAR and edit tags. Each spans READ_LENGTH of the reference."""
    at = 10 + int(draw * 1e6) % 70
    rest = READ_LENGTH - at
    if draw < 0.02:
        return "GATCGGAAGAGC" + bases, f"12S{READ_LENGTH}M", f"NM:i:0\tMD:Z:{READ_LENGTH}"
    if draw < 0.03:
        return bases[:at] + "T" + bases[at:], f"{at}M1I{rest}M", f"NM:i:1\tMD:Z:{READ_LENGTH}"
    if draw < 0.04:
        return bases[:at] + bases[at + 1 :], f"{at}M1D{rest - 1}M", f"NM:i:1\tMD:Z:{at}^{bases[at]}{rest - 1}"
    if draw < 0.3:
        changed = bases[:at] + "CGTA"["ACGT".index(bases[at])] + bases[at + 1 :]
        return changed, f"{READ_LENGTH}M", f"NM:i:1\tMD:Z:{at}{bases[at]}{rest - 1}"
    return bases, f"{READ_LENGTH}M", f"NM:i:0\tMD:Z:{READ_LENGTH}"


def records(chrom: str, starts: np.ndarray, stretch: str, rng: np.random.Generator) -> Iterator[str]:
    """SAM lines for the fragments at `starts`, sorted by position."""
    pairs = len(starts)
    peaks = rng.choice([167, 334], pairs, p=[0.9, 0.1])
    lengths = np.maximum(rng.normal(peaks, 20).astype(int), READ_LENGTH)
    positions = np.stack([starts, starts + lengths - READ_LENGTH], axis=1).ravel()
    orientation = np.array([[99, 147], [163, 83]])[rng.integers(2, size=pairs)]
    flags = (orientation + 1024 * (rng.random((pairs, 1)) < 0.06)).ravel().tolist()
    mapqs = np.where(rng.random(pairs) < 0.9, 60, rng.integers(40, size=pairs)).tolist()
    names = [f"A00123:45:HXXXXDSXY:{lane}:{tile}:{x}:{y}" for lane, tile, x, y in rng.integers(
        [1, 1101, 1000, 1000], [5, 2678, 33000, 37000], (pairs, 4)
    ).tolist()]  # fmt: skip
    # NovaSeq's four quality levels.
    levels = np.frombuffer(b"F" * 90 + b":" * 6 + b"," * 3 + b"#", np.uint8)
    qualities = levels[rng.integers(100, size=pairs * 2 * READ_LENGTH + 100, dtype=np.uint8)].tobytes().decode()
    draws, places, sizes = rng.random(2 * pairs).tolist(), positions.tolist(), lengths.tolist()
    for read in np.argsort(positions, kind="stable").tolist():
        pair, offset = read // 2, places[read] % PERIOD
        bases, cigar, tags = edit(stretch[offset : offset + READ_LENGTH], draws[read])
        quality = qualities[read * READ_LENGTH : read * READ_LENGTH + len(bases)]
        size = -sizes[pair] if read % 2 else sizes[pair]
        yield (
            f"{names[pair]}\t{flags[read]}\t{chrom}\t{places[read] + 1}\t{mapqs[pair]}\t{cigar}\t=\t"
            f"{places[read ^ 1] + 1}\t{size}\t{bases}\t{quality}\t{tags}\tAS:i:{len(bases) - read % 3}\tRG:Z:plasma\n"
        )


def baits_of(bins: list[tuple[int, float]]) -> np.ndarray:
    """The starts of a chromosome's baits: twenty exons of a gene in every 6 Mb, which makes 1.4 Mb in all."""
    genes = [100_000 * index for index, (_, share) in enumerate(bins[:-2]) if share == 1 and index % 60 == 0]
    return np.add.outer(genes, 3000 * np.arange(1, 21)).ravel().astype(int)


def write_bam(path: Path, genome: Genome, stretch: bytes, reads: int, on_target: float = 0) -> None:
    rng = np.random.default_rng(2)
    per_bait = on_target * reads / 2 / sum(len(baits_of(bins)) for bins in genome.values())
    wrapped = (stretch + stretch[:READ_LENGTH]).decode()
    usable = sum(share for bins in genome.values() for _, share in bins[:-2])
    with subprocess.Popen(["samtools", "view", "--no-PG", "-bo", path], stdin=subprocess.PIPE, text=True) as samtools:
        assert samtools.stdin
        samtools.stdin.write("@HD\tVN:1.6\tSO:coordinate\n@RG\tID:plasma\tSM:plasma\n")
        samtools.stdin.writelines(f"@SQ\tSN:{chrom}\tLN:{bins[-1][0]}\n" for chrom, bins in genome.items())
        for chrom, bins in genome.items():
            counts = rng.poisson([share * (1 - on_target) * reads / 2 / usable for _, share in bins[:-2]])
            starts = np.repeat(np.arange(len(counts)) * 100_000, counts) + rng.integers(100_000, size=counts.sum())
            captured = np.repeat(baits_of(bins), round(per_bait))
            starts = np.concatenate([starts, captured + rng.integers(-130, BAIT, len(captured))])
            samtools.stdin.writelines(records(chrom, starts, wrapped, rng))
    if samtools.returncode:
        raise SystemExit("samtools could not write the BAM")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    genome = read_genome()
    stretch = np.random.default_rng(1).choice(BASES, PERIOD).tobytes()
    reference, bam = folder / "reference.fa", folder / "3m.bam"

    def missing(name: str) -> Iterator[Path]:
        """A path to write `name` at, unless it exists. It takes that name only once it is whole."""
        if not (folder / name).exists():
            yield folder / "unfinished"
            (folder / "unfinished").rename(folder / name)

    for path in missing(reference.name):
        write_reference(path, genome, stretch)
    for path in missing(bam.name):
        write_bam(path, genome, stretch, 3_000_000)
    for path in missing("30m.bam"):
        subprocess.run(["samtools", "cat", "--no-PG", "-o", path, *[bam] * 10], check=True)
    for path in missing("baits.bed"):
        baits = ((chrom, start) for chrom, bins in genome.items() for start in baits_of(bins))
        path.write_text("".join(f"{chrom}\t{start}\t{start + BAIT}\tgene\n" for chrom, start in baits))
    for path in missing("capture.bam"):
        write_bam(path, genome, stretch, 30_000_000, on_target=0.6)
    for path in missing("3m.cram"):
        subprocess.run(["samtools", "view", "--no-PG", "-CT", reference, "-o", path, bam], check=True)


if __name__ == "__main__":
    main()
