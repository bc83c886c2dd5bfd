#!/usr/bin/env python3
"""Makes the shipped noise model and models again, from the public training data.

    rebuild.py DATA [--ctfrac BINARY] [--data-only]

DATA holds the files that data.sha256 lists. They are checked and copied to recipes/data, and no other file is read.
A run that is stopped goes on from its checkpoint.
"""

import argparse
import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

RECIPES = Path(__file__).resolve().parent
ASSETS = RECIPES.parent / "assets"
LAID_OUT = RECIPES / "data"


def checked_files(source: Path) -> list[Path]:
    """The listed files, relative to `source`. Exits if any is missing or is not the one that was trained on."""
    listed = [line.split(maxsplit=1) for line in (RECIPES / "data.sha256").read_text().splitlines()]
    faults = []
    for digest, name in listed:
        if not (source / name).is_file():
            faults.append(f"{source / name} is missing")
        elif hashlib.sha256((source / name).read_bytes()).hexdigest() != digest:
            faults.append(f"{source / name} differs from the file that the model was trained on")
    if faults:
        sys.exit("\n".join(faults))
    return [Path(name) for _, name in listed]


def lay_out(source: Path) -> None:
    files = checked_files(source)
    for name in files:
        target = LAID_OUT.joinpath(*(part for part in name.parts if part != "train"))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target)
    # `fit-noise` reads whole folders, so a stray file would change the model.
    if sum(path.is_file() for path in LAID_OUT.rglob("*")) != len(files):
        sys.exit(f"{LAID_OUT} holds files that data.sha256 does not list; move them away")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--ctfrac", help="the command to run [default: this checkout's, built by cargo]")
    parser.add_argument("--data-only", action="store_true", help="stop once the data are laid out")
    args = parser.parse_args()
    lay_out(args.data)
    if args.data_only:
        return
    built = ["cargo", "run", "--release", "--quiet", "--manifest-path", str(RECIPES.parent / "Cargo.toml"), "--"]
    ctfrac = [args.ctfrac] if args.ctfrac else built
    for job in (
        ["fit-noise", str(LAID_OUT / "controls"), "-o", str(ASSETS / "controls.noise")],
        ["train", str(RECIPES / "default.toml"), "-o", str(ASSETS / "default.model")],
        ["train", str(RECIPES / "capture.toml"), "-o", str(ASSETS / "capture.model")],
    ):
        if status := subprocess.run([*ctfrac, *job]).returncode:
            sys.exit(status)


if __name__ == "__main__":
    main()
