#!/usr/bin/env python3
"""Remakes the fixtures in this folder: made-up reads on a made-up reference, which samtools 1.16 turns to BAM and CRAM.

A record that should be counted has the tag XS, its fragment's 0-based left end, and XL, its fragment's length or 0.
`ordinary.*` are pairs and lone reads with mismatches, indels and clips. `unusual.*` have distant mates, CIGARs of `*`,
and CIGARs too long for BAM's field, which go in its CG tag.
"""

import gzip
import hashlib
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
# The lengths are hg38's. The reference is N but for these islands, each across the edge of a bin.
CONTIGS = {"chr21": 46_709_983, "chr22": 50_818_468}
ISLANDS, ISLAND_BASES = [499_000, 1_009_000], 2000
FORMATS = {
    "bam": "bam",
    # Small slices part some mates, whose fields are then stored and not implied.
    "external.3.0.cram": "cram,version=3.0,seqs_per_slice=25,slices_per_container=2",
    "external.3.1.cram": "cram,version=3.1,multi_seq_per_slice",
    "embedded.3.0.cram": "cram,version=3.0,embed_ref",
    "embedded.3.1.cram": "cram,version=3.1,embed_ref,archive",
}
rng = random.Random(1)


def bases(count: int) -> str:
    return "".join(rng.choices("ACGT", k=count))


def make_contig(length: int) -> str:
    sequence = ""
    for start in ISLANDS:
        sequence = sequence.ljust(start, "N") + bases(ISLAND_BASES)
    return sequence.ljust(length, "N")


REFERENCE = {name: make_contig(length) for name, length in CONTIGS.items()}


def sequence(contig: str, at: int, cigar: str) -> str:
    """A read that differs from the reference at a few bases, some of them ambiguous."""
    parts = []
    for digits, operation in re.findall(r"(\d+)(\D)", cigar):
        length = int(digits)
        if operation in "M=X":
            matched = REFERENCE[contig][at : at + length]
            parts += [rng.choice("ACGTNR") if base != "N" and rng.random() < 0.05 else base for base in matched]
        elif operation in "IS":
            parts.append(bases(length) if length > 1 else "A")
        at += length * (operation in "M=XDN")
    return "".join(parts) or "*"


def random_cigar(span: int) -> str:
    gap = rng.randint(1, 9)
    middle = rng.choice([f"{gap}M", f"{gap}D", f"{gap}N", f"{gap}X", f"1I{gap}M", f"4I{gap}=", f"2I1P1I{gap}D"])
    left, right = (rng.choice(["", "", "3S", "7H"]) for _ in range(2))
    return f"{left}10M{middle}{span - gap - 10}M{right}"


class Reads:
    def __init__(self) -> None:
        self.records: list[list[str]] = []

    def add(self, name: str, flag: int, contig: str, at: int, cigar: str, mate: str, tags: str = "") -> None:
        read = sequence(contig, at, cigar)
        fields = f"{name} {flag} {contig} {at + 1} 60 {cigar} {mate} {read} {'*' if read == '*' else 'F' * len(read)}"
        self.records.append([*fields.split(), *tags.split()])

    def lone(self, contig: str, at: int, cigar: str, span: int) -> None:
        self.add(f"r{len(self.records)}", rng.choice([0, 16]), contig, at, cigar, "* 0 0", f"XS:i:{at} XL:i:{span}")

    def pair(self, contig: str, at: int, length: int, *, left_is_first: bool, cigar: str | None = None) -> None:
        name, right = f"r{len(self.records)}", at + length - 40
        # A mate over 1,000 bases away is no part of the fragment, which then lies at the first read.
        tags = f"XS:i:{at if left_is_first or right - at <= 1000 else right} XL:i:{length}"
        left_flag, right_flag, left_tags, right_tags = (99, 147, tags, "") if left_is_first else (163, 83, "", tags)
        self.add(name, left_flag, contig, at, cigar or random_cigar(40), f"= {right + 1} {length}", left_tags)
        self.add(name, right_flag, contig, right, cigar or random_cigar(40), f"= {at + 1} {-length}", right_tags)

    def sam(self) -> str:
        header = [f"@SQ\tSN:{name}\tLN:{len(contig)}\tM5:{md5(contig)}" for name, contig in REFERENCE.items()]
        records = sorted(self.records, key=lambda record: (record[2], int(record[3])))
        return "\n".join(["@HD\tVN:1.6\tSO:coordinate", *header, *map("\t".join, records), ""])


def md5(contig: str) -> str:
    return hashlib.md5(contig.encode()).hexdigest()


def ordinary() -> Reads:
    reads = Reads()
    for contig in CONTIGS:
        for island in ISLANDS:
            for index in range(15):
                reads.pair(contig, island + rng.randint(750, 1100), rng.randint(90, 330), left_is_first=index % 2 == 0)
                span = rng.randint(40, 200)
                reads.lone(contig, island + rng.randint(750, 1100), random_cigar(span), span)
    return reads


def unusual() -> Reads:
    reads, at = Reads(), 499_900
    # Lone reads have lengths only if the file's vary.
    for span in range(50, 70):
        reads.lone("chr21", at, f"{span}M", span)
    for left_is_first in (True, False):
        for length in (1040, 1041, 510_000):
            reads.pair("chr21", at, length, left_is_first=left_is_first)
        reads.pair("chr21", at, 170, left_is_first=left_is_first, cigar="*")
    reads.add("across", 97, "chr22", 1_009_500, "40M", f"chr21 {at + 1} 0", "XS:i:1009500 XL:i:0")
    reads.add("across", 145, "chr21", at, "40M", "chr22 1009501 0")
    # The flag alone says whether a read is mapped. Without a CIGAR, its span is not known.
    reads.lone("chr21", at, "*", 0)
    # The first's span is short enough to be kept exactly.
    reads.lone("chr22", at, f"5S100M{'1I1P' * 33_000}1I23M7D20M", 150)
    reads.lone("chr22", at, f"{'1M1I' * 33_000}1M", 33_001)
    return reads


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Found by checksum, the reference leaves no path in the headers.
        for contig in REFERENCE.values():
            Path(folder, md5(contig)).write_text(contig)
        environment = os.environ | {"REF_PATH": f"{folder}/%s"}
        for name, reads in [("ordinary", ordinary()), ("unusual", unusual())]:
            (HERE / f"{name}.sam.gz").write_bytes(gzip.compress(reads.sam().encode(), mtime=0))
            for suffix, options in FORMATS.items():
                # Parsing SAM, samtools flags a read without a CIGAR as unmapped. No read here is.
                view = ["samtools", "view", "--no-PG", "--remove-flags", "UNMAP", "-O", options]
                subprocess.run(
                    [*view, "-o", f"{name}.{suffix}", f"{name}.sam.gz"], cwd=HERE, env=environment, check=True
                )


if __name__ == "__main__":
    main()
