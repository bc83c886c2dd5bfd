#!/usr/bin/env python3
"""Times ctfrac beside its peers, and prints a Markdown table. docs/speed.md has the method and what to install."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import openpyxl

from measure import FailedError, Run, run

ROOT = Path(__file__).resolve().parents[1]
# Recorded separately, with its cheapest settings: it is on neither PyPI nor Debian.
ICHORCNA = Run(wall=11.6, cpu=11.6, megabytes=400)
DISTINCT_WIGS = 500
IN_PYTHON = {
    "`ctfrac.summaries`": "ctfrac.summaries(paths)",
    "a thread pool over `ctfrac.estimate`": "list(Pool().map(lambda path: ctfrac.estimate(path).summary, paths))",
}
PYTHON_START = """
from concurrent.futures import ThreadPoolExecutor as Pool
import pathlib, sys, ctfrac
paths = pathlib.Path(sys.argv[1]).iterdir()
"""


@dataclass
class Side:
    """One program's seconds for a job."""

    seconds: float
    run: Run
    name: str = "ctfrac"

    def __str__(self) -> str:
        time = f"{self.seconds:.3g} s" if self.seconds >= 1 else f"{1000 * self.seconds:.3g} ms"
        return f"{time} | {self.run.megabytes:.0f}"


def row(job: str, target: str, ours: Side, peer: Side | None = None) -> str:
    ratio = peer.seconds / ours.seconds if peer else 0
    beside = f"{peer.name} | {peer} | {ratio:,.{2 if ratio < 10 else 0}f}" if peer else " | | | "
    return f"| {job} | {ours} | {beside} | {target} |"


@dataclass
class Bench:
    """The programs, and the inputs that jobs share."""

    built: Path
    reads: Path
    torch_python: str
    cnasim: str
    cnvkit: str
    scratch: Path

    def ctfrac(self, *words: str | int | Path, repeats: int = 0) -> Run:
        return run(self.built / "ctfrac", *words, repeats=repeats)

    def simulated(self, name: str, count: int, *flags: str) -> list[Path]:
        self.ctfrac("simulate", "--out", self.scratch / name, "-n", count, "--depth", "0.5", *flags)
        return sorted((self.scratch / name).glob("*.wig"))

    @cached_property
    def patients(self) -> list[Path]:
        return self.simulated("patients", DISTINCT_WIGS)

    def folder(self, wigs: list[Path], count: int) -> Path:
        """A new folder of `count` samples, which repeats `wigs` if they are too few."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for index in range(count):
            (folder / f"s{index}.wig").hardlink_to(wigs[index % len(wigs)])
        return folder

    @cached_property
    def dump(self) -> Path:
        (self.scratch / "dump.json").write_text(run(self.built / "examples/network", "dump").output)
        return self.scratch / "dump.json"

    def torch(self, task: str) -> Run:
        return run(self.torch_python, ROOT / "benches/peers/torch_peer.py", task, self.dump)

    def best_torch(self, task: str) -> Side:
        done = self.torch(task)
        best = json.loads(done.output)
        return Side(1 / best["rate"], done, f"PyTorch (batch {best['batch']}, threads {best['threads']})")

    def network(self, *task: str | int) -> Side:
        done = run(self.built / "examples/network", *task)
        return Side(1 / float(done.output), done)

    @cached_property
    def histories(self) -> tuple[Side, Run]:
        """One history, and the whole process that goes on to the paper's library and profiles."""
        done = run(self.built / "examples/histories", "time")
        number, unit = re.findall(r"([\d.]+)(µs|ms|s)$", done.output, re.MULTILINE)[0]
        return Side(float(number) * {"µs": 1e-6, "ms": 1e-3, "s": 1}[unit], done), done


def wigs(bench: Bench) -> Iterator[str]:
    peer = Side(ICHORCNA.cpu, ICHORCNA, "ichorCNA, recorded")
    one = bench.ctfrac("estimate", ROOT / "examples/plasma.wig", repeats=51)
    yield row("One 1 Mb wig, whole process, CPU", "10 ms, 40 MB", Side(one.cpu, one), peer)
    for count in (1000, 10_000):
        many = bench.ctfrac("estimate", "--format", "tsv", bench.folder(bench.patients, count))
        job = f"{count:,} wigs, CPU each ({many.cpu / many.wall:.1f} cores busy)"
        yield row(job, "1 ms, flat memory", Side(many.cpu / count, many), peer)


def python(bench: Bench) -> Iterator[str]:
    folder = bench.folder(bench.patients, 5000)
    command = bench.ctfrac("estimate", "--format", "tsv", folder, repeats=5)
    peer = Side(command.wall, command, "the command")
    for way, code in IN_PYTHON.items():
        module = run(sys.executable, "-c", PYTHON_START + code, folder, repeats=5)
        yield row(f"5,000 wigs through {way}, wall", "ratio 0.83", Side(module.wall, module), peer)


def reads(bench: Bench) -> Iterator[str]:
    run(sys.executable, ROOT / "benches/make_reads.py", bench.reads)
    for name, repeats in [("3m.bam", 3), ("30m.bam", 0), ("3m.cram", 0)]:
        path, job = bench.reads / name, f"{name.split('.')[1].upper()} of {name.split('m')[0]} M reads to answer"
        run("cksum", path)  # Into the page cache.
        ours = bench.ctfrac("estimate", "--threads", 2, path, repeats=repeats)
        reference = ["-T", str(bench.reads / "reference.fa")] if path.suffix == ".cram" else []
        samtools = run("samtools", "view", "-c", "-@2", *reference, path, repeats=repeats)
        peer = Side(samtools.wall, samtools, "`samtools view -c -@2`")
        yield row(f"{job}, wall", "ratio 0.67" if reference else "ratio 1, 100 MB", Side(ours.wall, ours), peer)
        if not reference:
            bgzip = run("bgzip", "-t", path, repeats=repeats)
            yield row(f"{job}, CPU", "ratio 0.83", Side(ours.cpu, ours), Side(bgzip.cpu, bgzip, "`bgzip -t`"))


def capture(bench: Bench) -> Iterator[str]:
    run(sys.executable, ROOT / "benches/make_reads.py", bench.reads)
    bam, baits, between = bench.reads / "capture.bam", bench.reads / "baits.bed", bench.scratch / "between.bed"
    run("samtools", "index", "-@2", bam)  # For CNVkit, and into the page cache.
    ours = bench.ctfrac("estimate", "--threads", 2, "--targets", baits, bam)
    samtools = run("samtools", "view", "-c", "-@2", bam)
    job, side = "Capture BAM of 30 M reads to answer, wall", Side(ours.wall, ours)
    yield row(job, "ratio 1, 150 MB", side, Side(samtools.wall, samtools, "`samtools view -c -@2`"))
    run(bench.cnvkit, "antitarget", baits, "-o", between)
    both = [run(bench.cnvkit, "coverage", "-p", 2, bam, bed, "-o", bench.scratch / "a.cnn") for bed in (baits, between)]
    yield row("The same", "ratio 20", side, Side(sum(one.wall for one in both), both[1], "`cnvkit.py coverage -p 2`"))


def outputs(bench: Bench) -> Iterator[str]:
    peer, out = Side(ICHORCNA.cpu, ICHORCNA, "ichorCNA, recorded"), bench.scratch / "out"
    one = bench.ctfrac("estimate", "--out", out, ROOT / "examples/plasma.wig", repeats=11)
    yield row("One 1 Mb wig with `--out`: genes, pages and files, CPU", "", Side(one.cpu, one), peer)
    run(sys.executable, ROOT / "benches/make_reads.py", bench.reads)
    bench.ctfrac("count", bench.reads / "3m.bam", "--bin-size", "50kb", "-o", fine := bench.scratch / "fine.wig")
    one = bench.ctfrac("estimate", "--out", out, fine, repeats=11)
    yield row("The same from 50 kb bins", "", Side(one.cpu, one))
    folder = bench.folder(bench.patients, 5000)
    many = bench.ctfrac("estimate", "--out", out, folder)
    yield row("5,000 wigs with `--out` and the cohort's pages, CPU each", "", Side(many.cpu / 5000, many), peer)
    shutil.rmtree(out)
    names = [str(path) for path in folder.iterdir()]
    (bench.scratch / "sheet.csv").write_text("\n".join(["file", *names]))
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for cell in ["file", *names]:
        sheet.append([cell])
    workbook.save(bench.scratch / "sheet.xlsx")
    xlsx, text = (bench.ctfrac("estimate", "--sheet", bench.scratch / f"sheet.{kind}") for kind in ("xlsx", "csv"))
    yield row("5,000 wigs from an `.xlsx` sheet, CPU", "", Side(xlsx.cpu, xlsx), Side(text.cpu, text, "from CSV"))


def network(bench: Bench) -> Iterator[str]:
    print(f"largest gaps from PyTorch on the same weights: {bench.torch('check').output}", end="", file=sys.stderr)
    job = "Network and posterior summary, per sample on one thread"
    yield row(job, "ratio 3", bench.network("posterior"), bench.best_torch("posterior"))


def training(bench: Bench) -> Iterator[str]:
    ours = bench.network("train", 1024)
    yield row("Training, making each example, wall per example", "ratio 2", ours, bench.best_torch("train"))
    ready = bench.best_torch("train-ready")
    yield row("The same, with the peer's examples ready-made", "", ours, ready)
    yield row("The same, with both sides' ready-made", "", bench.network("train", 1024, "--ready"), ready)


def tumors(bench: Bench) -> Iterator[str]:
    one, whole = bench.histories
    yield row("One history of 500 cells", "45 ms", one)
    yield row("1,000 histories and 250,000 profiles, wall", "60 s, 2,000 MB", Side(whole.wall, whole))


def cnasim(bench: Bench) -> Iterator[str]:
    # Without --disable-info it crashes in listing the events of most histories of this size.
    flags = "-m 0 -U -B 500000 -w -v -c 4 -n 500 -s 2 -k 100000 -l1 100000 --disable-info"
    done = run(bench.cnasim, *flags.split(), "-o", bench.scratch / "cnasim")
    yield row("One history of 500 cells", "ratio 1,000", bench.histories[0], Side(done.cpu, done, "CNAsim"))


def scaling(bench: Bench) -> Iterator[str]:
    blanks, draws = bench.simulated("blanks", 1000, "--fraction", "0"), bench.simulated("draws", 1000)
    jobs: list[tuple[str, int, Callable[[int], list[str | int | Path]]]] = [
        ("`panel` of {} controls", 1000, lambda size: ["panel", bench.folder(blanks, size)]),
        ("`panel --patients` of {} draws", 1000, lambda size: ["panel", "--patients", bench.folder(draws, size)]),
        ("`fit-noise` on {} controls", 1000, lambda size: ["fit-noise", bench.folder(blanks, size)]),
        ("`track` of {} draws", 500, lambda size: ["track", bench.folder(bench.patients, size)]),
        ("`validate calibration` on {} cases", 3000, lambda size: ["validate", "calibration", "-n", size]),
        (
            "`validate spike-in` on {} cases",
            3000,
            lambda size: ["validate", "spike-in", "-n", size, "--controls", bench.folder(blanks, 10)],
        ),
        ("`estimate --out` on {} wigs", 500, lambda size: ["estimate", bench.folder(bench.patients, size)]),
    ]
    for index, (job, size, command) in enumerate(jobs):
        small, large = (
            bench.ctfrac(*command(n), "--out", bench.scratch / f"{index}.{n}", repeats=3) for n in (size // 10, size)
        )
        linear = Side(10 * small.cpu, small, "10 times a tenth")
        yield row(job.format(f"{size:,}") + ", CPU", "ratio 1", Side(large.cpu, large), linear)


JOBS = {
    job.__name__: job for job in (wigs, outputs, python, reads, capture, network, training, tumors, cnasim, scaling)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "jobs", nargs="*", metavar="JOB", help=f"of {', '.join(JOBS)}, or all (default: all but cnasim)"
    )
    parser.add_argument("--built", type=Path, help="a folder with ctfrac and examples/ (default: build them)")
    parser.add_argument("--reads", type=Path, default=ROOT / "target/reads", help="where 7 GB of reads are kept")
    parser.add_argument("--torch-python", default=sys.executable, help="a Python with torch, sbi and safetensors")
    parser.add_argument("--cnasim", default="cnasim", help="CNAsim's program")
    parser.add_argument("--cnvkit", default="cnvkit.py", help="CNVkit's program")
    args = parser.parse_args()
    names = list(JOBS) if args.jobs == ["all"] else args.jobs or [name for name in JOBS if name != "cnasim"]
    if unknown := set(names) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    if not shutil.which("time"):
        parser.error("install GNU time, which measures peak memory")
    if not args.built:
        build = "cargo build --release --bins --example network --example histories --target-dir target"
        subprocess.run(build.split(), cwd=ROOT, check=True)
    print("| Job | ctfrac | Peak MB | Peer | Its time | Its peak MB | Ratio | Target |\n" + "|---" * 8 + "|")
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            args.built or ROOT / "target/release",
            args.reads,
            args.torch_python,
            args.cnasim,
            args.cnvkit,
            Path(scratch),
        )
        for name in names:
            try:
                for line in JOBS[name](bench):
                    print(line, flush=True)
            except FailedError as error:
                print(f"the job {name} failed: {error}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
