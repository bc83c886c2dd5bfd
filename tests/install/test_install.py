"""Installing from a git URL and from a source distribution, each into a new environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def assert_installs(source, folder):
    venv.create(folder / "venv", with_pip=True)
    python, command = folder / "venv/bin/python", folder / "venv/bin/ctfrac"
    # Optimising would take most of the time. A build folder of its own lets no earlier build hide a missing file.
    cargo = {"CARGO_PROFILE_RELEASE_OPT_LEVEL": "0", "CARGO_TARGET_DIR": str(folder / "target")}
    # From its cache, pip would install a wheel that it built before.
    output(python, "-m", "pip", "install", "--no-cache-dir", "--no-compile", source, cwd=folder, env=os.environ | cargo)
    shutil.rmtree(folder / "target")
    shutil.copy(ROOT / "examples/plasma.wig", folder)

    version = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    assert output(command, "--version", cwd=folder) == f"ctfrac {version}\n"
    (printed,) = json.loads(output(command, "estimate", "plasma.wig", "--format", "json", cwd=folder))
    assert printed["call"] == "detected" and printed["tumor_fraction"] == pytest.approx(0.08, abs=0.02)
    script = "import ctfrac, json; print(json.dumps(ctfrac.estimate('plasma.wig').summary))"
    assert json.loads(output(python, "-I", "-c", script, cwd=folder)) == printed


def test_the_last_commit_installs_from_a_git_url(tmp_path):
    commit = output("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    assert_installs(f"git+{ROOT.as_uri()}@{commit}", tmp_path)


def test_the_source_distribution_has_every_asset_and_installs(tmp_path):
    output(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, ROOT)
    (sdist,) = tmp_path.glob("ctfrac-*.tar.gz")
    with tarfile.open(sdist) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    assert not set(output("git", "ls-files", "assets", "LICENSE", cwd=ROOT).splitlines()) - packed
    assert not [name for name in packed if name.startswith(("target/", "python/wheel-data/scripts/"))]
    assert_installs(sdist, tmp_path)
