"""Tests of the installed wheel: the module against the command that came with it."""

import json
import multiprocessing
import os
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ctfrac

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/plasma.wig"


def command(*args):
    return subprocess.check_output([Path(sysconfig.get_path("scripts"), "ctfrac"), *args], text=True)


def printed_summary(*args):
    return json.loads(command("estimate", "--format", "json", *args))[0]


def example_summary():
    return ctfrac.estimate(EXAMPLE).summary


@pytest.fixture(scope="module")
def table():
    places = pd.DataFrame(ctfrac.estimate(EXAMPLE).profile())[["chrom", "start", "end"]]
    counts = [float(line) for line in EXAMPLE.read_text().splitlines() if not line.startswith("fixedStep")]
    return places[: len(counts)].assign(value=counts)


def test_the_summary_is_the_commands_and_has_the_declared_keys():
    assert example_summary() == printed_summary(EXAMPLE)
    assert list(example_summary()) == list(ctfrac.Summary.__annotations__)
    assert command("--version").split() == ["ctfrac", ctfrac.__version__]


def test_summaries_keep_their_order_and_name_every_refused_file(tmp_path):
    command("simulate", "--out", tmp_path, "-n", "5")
    paths = sorted(tmp_path.glob("*.wig"), reverse=True)
    assert ctfrac.summaries(iter(paths)) == [ctfrac.estimate(path).summary for path in paths]
    with pytest.raises(ctfrac.InputError, match=r"first.wig: no such file.*\n.*second.wig: no such file"):
        ctfrac.summaries(["first.wig", EXAMPLE, "second.wig"])
    with pytest.raises(TypeError, match="list of files"):
        ctfrac.summaries(str(EXAMPLE))


def test_targets_and_a_normal_give_the_commands_result(tmp_path):
    (baits := tmp_path / "baits.bed").write_text("chr1\t5000000\t5000100\n")
    # A clean normal that shares nothing would leave the result as it is. This one is flagged.
    command("simulate", "--out", tmp_path, "--fraction", "0.3", "--depth", "0.5", "--name", "blood")
    for keyword, path in [("targets", baits), ("normal", tmp_path / "blood.wig")]:
        expected = printed_summary(f"--{keyword}", path, EXAMPLE)
        assert expected != example_summary()
        assert ctfrac.estimate(EXAMPLE, **{keyword: path}).summary == expected
        assert ctfrac.summaries([EXAMPLE], **{keyword: path}) == [expected]
        assert ctfrac.track([EXAMPLE], **{keyword: path})["draws"][0]["tumor_fraction"] == expected["tumor_fraction"]
    with pytest.raises(ctfrac.InputError, match=r"its normal, absent.wig: no such file"):
        ctfrac.estimate(EXAMPLE, normal="absent.wig")


def test_ctrl_c_stops_a_cohort(tmp_path):
    """No one writes to the pipe, so a cohort that went on to it would never end."""
    os.mkfifo(pipe := tmp_path / "last.wig")
    code = f"""
import ctfrac, signal
signal.signal(signal.SIGALRM, signal.default_int_handler)
paths = [{str(EXAMPLE)!r}] * 200_000 + [{str(pipe)!r}]
signal.alarm(1)
ctfrac.summaries(paths)
"""
    one_thread = {**os.environ, "RAYON_NUM_THREADS": "1"}
    ended = subprocess.run([sys.executable, "-c", code], env=one_thread, capture_output=True, text=True, timeout=600)
    assert "KeyboardInterrupt" in ended.stderr


def test_the_profile_and_segments_are_the_commands(tmp_path):
    command("estimate", EXAMPLE, "--out", tmp_path)
    result = ctfrac.estimate(EXAMPLE)
    for columns, suffix in [(result.profile(), "bins"), (result.segments(), "segments")]:
        written = pd.read_csv(tmp_path / f"plasma.{suffix}.tsv", sep="\t", dtype={"chrom": str})
        ours = pd.DataFrame(columns).fillna(np.nan)
        pd.testing.assert_frame_equal(ours, written, check_dtype=False, atol=6e-4)


def test_draws_are_seeded_and_have_the_summarys_quantiles():
    result = ctfrac.estimate(EXAMPLE)
    draws = pd.DataFrame(result.draws(40_000))
    for name in draws:
        shares = [(draws[name] <= result.summary[name + end]).mean() for end in ("_low", "", "_high")]
        assert shares == pytest.approx([0.025, 0.5, 0.975], abs=0.012)
    assert np.array_equal(result.draws(9)["ploidy"], draws.ploidy[:9])
    assert not np.array_equal(result.draws(9, seed=2)["ploidy"], draws.ploidy[:9])
    with pytest.raises(ValueError, match="at most"):
        result.draws(10**12)


def test_columns_give_the_files_answer(table):
    shuffled = table.sample(frac=1, random_state=1)
    for columns in [dict(table.items()), {name: column.to_numpy() for name, column in shuffled.items()}]:
        assert ctfrac.estimate(ctfrac.Bins(**columns), name="plasma").summary == example_summary()


def test_a_masked_value_is_missing(table):
    bins = {**table, "value": np.ma.masked_array(table.value, table.chrom == table.chrom[0])}
    profile = pd.DataFrame(ctfrac.estimate(ctfrac.Bins(**bins)).profile())
    assert profile.log2[profile.chrom == table.chrom[0]].isna().all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda table: {"value": -table.value}, "negative"),
        (lambda table: {"value": table.value[1:]}, "differ in length"),
        (lambda table: {"value": table.value // 1000}, "too few reads"),
        (lambda table: {"value": table[["value", "value"]]}, "one sample at a time"),
        (lambda table: {"value": ["many"] * len(table)}, "must be numbers"),
        (lambda table: {"start": table.start - 5}, "whole numbers"),
        (lambda table: {"start": table.start / 1e7}, "whole numbers"),
        (lambda table: {"unit": "reads"}, "unknown unit"),
    ],
)
def test_bad_columns_are_refused_with_the_cause(table, change, cause):
    with pytest.raises(ctfrac.InputError, match=cause):
        ctfrac.estimate(ctfrac.Bins(**{**table, **change(table)}))


@pytest.mark.parametrize(
    ("source", "options", "error", "cause"),
    [
        ("absent.wig", {}, ctfrac.InputError, "absent.wig: no such file"),
        (EXAMPLE, {"genome": "hg38"}, ctfrac.InputError, "contradicts the file"),
        (EXAMPLE, {"genome": "mm10"}, ValueError, "use hg19 or hg38"),
        (EXAMPLE, {"fragment_length": (150, 90)}, ValueError, "shortest"),
        (EXAMPLE, {"fragment_length": (90, 150)}, ctfrac.InputError, "needs fragment lengths"),
        (ROOT / "tests/data/reads/cases.bam", {"min_mapq": 200}, ctfrac.InputError, "too few reads: 0 counted"),
        ([EXAMPLE], {}, TypeError, "PathLike"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(source, options, error, cause):
    with pytest.raises(error, match=cause):
        ctfrac.estimate(source, **options)


def test_a_model_and_a_panel_are_used_as_the_command_uses_them(tmp_path):
    model, panel = ROOT / "assets/default.model", tmp_path / "lab.panel"
    command("simulate", "--out", tmp_path / "controls", *["-n", "4", "--fraction", "0", "--depth", "0.3"])
    command("panel", tmp_path / "controls", "-o", panel)
    summary = ctfrac.estimate(EXAMPLE, model=ctfrac.Model(model, panel=panel)).summary
    assert summary == printed_summary(EXAMPLE, "--panel", panel) != example_summary()
    with pytest.raises(ctfrac.ModelError, match="it is a panel, not a model"):
        ctfrac.Model(panel)


def test_other_threads_run_while_a_sample_is_read(tmp_path):
    """The pipe is fed by Python code, so with the GIL held this would never end."""
    os.mkfifo(pipe := tmp_path / "plasma.wig")

    def read_a_pipe():
        with ThreadPoolExecutor() as threads:
            result = threads.submit(ctfrac.estimate, pipe)
            pipe.write_bytes(EXAMPLE.read_bytes())
        assert result.result().summary == expected
        refuse_few_reads()

    def refuse_few_reads():
        with pytest.raises(ctfrac.InputError, match="too few reads"):
            ctfrac.estimate(ROOT / "tests/data/reads/cases.bam")

    # A child can be stopped if it hangs. That it is forked after reads were decoded tests the worker threads too.
    expected = example_summary()
    refuse_few_reads()
    child = multiprocessing.get_context("fork").Process(target=read_a_pipe, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_genes_choices_and_sex_are_the_commands(tmp_path):
    (names := tmp_path / "genes.txt").write_text("MYC\nPTEN\n")
    for genes, flags in [(None, []), (names, ["--genes", names])]:
        command("estimate", EXAMPLE, "--fixed-ploidy", "3", "--sex", "male", "--out", tmp_path / "out", *flags)
        written = pd.read_csv(tmp_path / "out/plasma.genes.tsv", sep="\t")
        result = ctfrac.estimate(EXAMPLE, fixed_ploidy=3, sex="male")
        ours = pd.DataFrame(result.genes(genes))
        assert list(ours) == list(written)
        assert (list(ours.gene), list(ours.status)) == (list(written.gene), list(written.status))
        np.testing.assert_allclose(ours.copies_high, written.copies_high, atol=0.006)
    assert result.summary == printed_summary(EXAMPLE, "--fixed-ploidy", "3", "--sex", "male")
    with pytest.raises(ValueError, match="but not both"):
        ctfrac.estimate(EXAMPLE, solution=1, fixed_ploidy=2)


def test_a_trial_gives_the_commands_panel_and_responses(tmp_path):
    rows = ["file,subject,week"]
    for seed in range(4):
        for week, fraction in [(0, "0.3"), (6, "0")]:
            name = f"s{seed}w{week}"
            command("simulate", "-o", tmp_path, "--name", name, "--fraction", fraction, "--depth=1", f"--seed={seed}")
            rows.append(f"{name}.wig,S{seed},{week}")
    (sheet := tmp_path / "sheet.csv").write_text("\n".join(rows))
    ours, theirs = tmp_path / "ours.panel", tmp_path / "theirs.panel"
    assert ctfrac.panel(sheet=sheet, patients=True, out=ours) == command(
        "panel", "--patients", "--sheet", sheet, "-o", theirs
    )
    assert ours.read_bytes() == theirs.read_bytes()
    courses = ctfrac.track(sheet=sheet, model=ctfrac.Model(panel=ours), landmark_day=50)
    flags = ["--sheet", sheet, "--panel", ours, "--landmark-day=50", "--out", tmp_path / "out"]
    assert courses["draws"] == json.loads(command("track", "--format", "json", *flags))
    written = pd.read_csv(tmp_path / "out/response.tsv", sep="\t")
    assert [row["response"] for row in courses["patients"]] == list(written.response)
    assert "cleared" in set(written.response)
    with pytest.raises(ctfrac.InputError, match="would replace the input"):
        ctfrac.panel(sheet=sheet, out=sheet)
