#!/usr/bin/env python3
"""Trains a short model without each departure from the paper, and scores them all on held-out controls.

    ablations.py BINARY HELD_OUT_LABS_BINARY CONTROLS_FOLDER SCRATCH_FOLDER

The second binary is the example `held_out_labs`. Models already in the scratch folder are kept.
"""

import argparse
import json
import subprocess
import tomllib
from pathlib import Path
from typing import Any

RECIPES = Path(__file__).resolve().parents[1] / "recipes"
SHORT = {"examples": 40_000, "batch": 256, "learning_rate": 0.007, "validations": 1, "validation_examples": 1000}
Tables = dict[str, dict[str, Any]]

# A name, the recipe that it starts from, and the settings that it changes.
ABLATIONS: list[tuple[str, str, Tables]] = [
    ("default", "base", {}),
    ("paper", "paper", {"training": {"learning_rate": 0.002}}),
    ("paper, no noise model", "paper", {"training": {"learning_rate": 0.002}, "noise": {"learned": False}}),
    ("no background fit", "base", {"samples": {"background_fit": False}}),
    ("no real tumours", "base", {"tumors": {"real": []}}),
    ("no step features", "base", {"network": {"steps": False}}),
    ("no position", "base", {"network": {"position": False}}),
    ("no robust scaling", "base", {"network": {"robust_scale": False}}),
    ("no extreme amplicons", "base", {"tumors": {"extreme_amplicons": 0.0}}),
    ("no drift or new labs", "base", {"noise": {"drift": 0.0, "foreign": 0.0}, "samples": {"new_lab": 0.0}}),
    ("no raw counts", "base", {"noise": {"raw_counts": 0.0, "gc_dropout": 0.0}}),
    ("the paper's prior", "base", {"prior": {"blank": 0.0, "beta": [1.001, 7.0], "uniform": 0.0, "quiet": 0.0}}),
    ("plain AdamW", "base", {"training": {"orthogonal": False, "learning_rate": 0.002}}),
]


def to_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {to_toml(inner)}" for key, inner in value.items()) + " }"
    return "[" + ", ".join(map(to_toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


def write_recipe(path: Path, base: str, changes: Tables) -> None:
    recipe = tomllib.loads((RECIPES / f"{base}.toml").read_text())
    recipe["training"] |= SHORT
    recipe.pop("noise_models", None)
    if base == "base":
        # So short a run suits the default network, which is smaller.
        del recipe["network"]
    recipe["tumors"]["histories"] = min(recipe["tumors"]["histories"], 3000)
    for table in recipe["tumors"].get("real", []):
        table["path"] = str(RECIPES / table["path"])
    for name, settings in changes.items():
        recipe[name] = recipe.get(name, {}) | settings
    path.write_text("".join(f"{key} = {to_toml(value)}\n" for key, value in recipe.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("binary", "scorer", "controls", "scratch"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    args.scratch.mkdir(parents=True, exist_ok=True)
    models = [args.scratch / f"{name}.model" for name, _, _ in ABLATIONS]
    for model, (_, base, changes) in zip(models, ABLATIONS, strict=True):
        write_recipe(model.with_suffix(".toml"), base, changes)
        if not model.exists():
            subprocess.run([args.binary, "train", model.with_suffix(".toml"), "-o", model], check=True)
    subprocess.run([args.scorer, args.scratch / "default.toml", args.controls, *models], check=True)


if __name__ == "__main__":
    main()
