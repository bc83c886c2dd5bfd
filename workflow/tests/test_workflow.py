"""Runs Snakemake and the `ctfrac` on the PATH, on simulated reads."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
AWKWARD = "P1 $(touch ran); `touch ran` {x} 'é' ../a"


def snakemake(folder, *config):
    command = [sys.executable, "-m", "snakemake", "-s", SNAKEFILE, "--cores", "2", "--show-failed-logs", "--config"]
    return subprocess.run([*command, *config], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def write_sheet(path, rows):
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([["Sample", "File"], *rows, ["", ""]])


def simulate_fragments(path, fraction, seed):
    flags = f"--fraction {fraction} --reads 4e5 --bin-size 500000 --seed {seed} --name truth".split()
    (recipe := path.parent / "small.toml").write_text("tumors.histories = 30")
    subprocess.run(["ctfrac", "simulate", "--out", path.parent, "--recipe", recipe, *flags], check=True)
    with path.open("w") as out:
        for block in (path.parent / "truth.wig").read_text().split("chrom=")[1:]:
            header, *counts = block.split("\nfixedStep")[0].splitlines()
            chrom = header.split()[0]
            # The last bin reaches past the chromosome's end.
            for index, count in enumerate(map(int, counts[:-1])):
                places = (500_000 * index + 499_000 * read // count for read in range(count))
                out.writelines(f"{chrom}\t{at}\t{at + 167}\t60\t+\n" for at in places)


def summary(text):
    rows = csv.DictReader(text.splitlines(), delimiter="\t")
    return {row["sample"]: (row["call"], row["tumor_fraction"], row["tumor_fraction_high"]) for row in rows}


def test_reads_become_the_commands_own_estimates_with_and_without_a_panel(tmp_path):
    (data := tmp_path / "my data").mkdir()
    samples = [(AWKWARD, "a $(touch ran) 'b'.tsv"), ("007", "blank.tsv")]
    controls = [(f"donor {number}", f"control{number}.tsv") for number in range(4)]
    for seed, (name, file) in enumerate(samples + controls):
        simulate_fragments(data / file, 0.4 if name == AWKWARD else 0, seed)
    write_sheet(data / "samples.csv", samples)
    write_sheet(data / "controls.csv", controls)
    direct = ["ctfrac", "estimate", "--format", "tsv", "--genome", "hg19", "--sheet", data / "samples.csv"]
    results = []
    for config, flags in [([], []), (["controls=my data/controls.csv"], ["--panel", "results/lab.panel"])]:
        run = snakemake(tmp_path, "samples=my data/samples.csv", "genome=hg19", *config)
        assert run.returncode == 0, run.stdout
        subprocess.run([*direct, *flags, "--out", "direct"], cwd=tmp_path, check=True, capture_output=True)
        genes = [(tmp_path / folder / "genes_by_sample.tsv").read_text() for folder in ("results/report", "direct")]
        assert genes[0] == genes[1]
        results.append(summary((tmp_path / "results/report/summary.tsv").read_text()))
        assert results[-1] == summary(subprocess.check_output([*direct, *flags], cwd=tmp_path, text=True))
        assert [results[-1][name][0] for name, _ in samples] == ["detected", "not_detected"]
    assert results[0] != results[1]
    assert (tmp_path / "results/report/index.html").exists()
    assert not list(tmp_path.rglob("ran"))


def test_a_trial_is_tracked_against_its_own_patients(tmp_path):
    rows = ["sample,file,Patient No,Cycle,sex"]
    for seed in range(3):
        for cycle, fraction in [(4, 0), (1, 0.4)]:
            simulate_fragments(tmp_path / f"p{seed}c{cycle}.tsv", fraction, seed)
            rows.append(f"p{seed}c{cycle},p{seed}c{cycle}.tsv,P{seed},{cycle},F")
    (tmp_path / "samples.csv").write_text("\n".join(rows))
    run = snakemake(tmp_path, "samples=samples.csv", "genome=hg19", "patients=true", "track=true", "response_cut=0.3")
    assert run.returncode == 0, run.stdout
    assert "draws" in (tmp_path / "results/logs/panel.log").read_text()
    draws = list(csv.DictReader((tmp_path / "results/track/track.tsv").read_text().splitlines(), delimiter="\t"))
    assert [(row["sample"], row["sex"]) for row in draws[:2]] == [("p0c1", "female"), ("p0c4", "female")]
    assert "fall of 30%" in (tmp_path / "results/track/trend.html").read_text()


def test_capture_libraries_and_normals_are_counted_with_the_targets(tmp_path):
    starts = [(chrom, start) for chrom in range(1, 23) for start in range(20_100_000, 45_000_000, 2_000_000)]
    (tmp_path / "baits.bed").write_text("".join(f"{chrom}\t{start}\t{start + 200}\n" for chrom, start in starts))
    for seed, (name, fraction) in enumerate([("plasma", 0.4), ("blood", 0)]):
        simulate_fragments(tmp_path / f"{name}.tsv", fraction, seed)
        with (tmp_path / f"{name}.tsv").open("a") as out:
            out.writelines(f"{chrom}\t{start}\t{start + 167}\t60\t+\n" * 1400 for chrom, start in starts)
    (tmp_path / "samples.csv").write_text("sample,file,Buffy coat\nP1,plasma.tsv,blood.tsv\nP2,blood.tsv,NA\n")
    run = snakemake(tmp_path, "samples=samples.csv", "genome=hg19", "targets=baits.bed")
    assert run.returncode == 0, run.stdout
    result = json.loads((tmp_path / "results/report/P1.json").read_text())
    assert result["call"] == "detected"
    assert result["capture"]["targets"].startswith("baits") and 0.45 < result["on_target_share"] < 0.55
    assert result["normal"]["sample"].startswith("blood") and result["normal"]["flag"] is None


@pytest.mark.parametrize(
    ("text", "setting", "cause"),
    [
        ("sample;file\na;a.bam\n", "genome=hg19", "names the columns sample and file"),
        ("sample,file\na,a.bam\na,b.bam\nc\n", "genome=hg19", "lacks a sample or a file.*'a' has 2 rows"),
        ("sample,file\na,{a}.bam\n", "genome=hg19", "braces"),
        ("sample,file\na,a.bam\n", "control=more.csv", "the settings are"),
        ("sample,file\na,a.bam\n", "genome=hg19", "a.bam: the file is empty"),
    ],
)
def test_a_fault_stops_the_run_and_is_named(tmp_path, text, setting, cause):
    (tmp_path / "samples.csv").write_text(text)
    (tmp_path / "a.bam").touch()
    run = snakemake(tmp_path, "samples=samples.csv", setting)
    assert run.returncode != 0
    assert re.search(cause, run.stdout, re.DOTALL), run.stdout
    assert not (tmp_path / "results/report").exists()
