"""The build backend: maturin's, after putting the `ctfrac` binary where pip installs it as a command.

A wheel from maturin holds a module or a binary, not both, and a Python entry point would take longer to start than an
estimate takes.
"""

import json
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

import maturin

SCRIPTS = Path("python/wheel-data/scripts")


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, str] | None = None, metadata_directory: str | None = None
) -> str:
    # With the features of the whole workspace, the module reuses this build of the library.
    command = [
        "cargo",
        "build",
        "--release",
        "--locked",
        "--workspace",
        "--bins",
        "--message-format=json-render-diagnostics",
    ]
    messages = map(json.loads, subprocess.check_output(command).splitlines())
    (binary,) = (message["executable"] for message in messages if message.get("executable"))
    SCRIPTS.mkdir(parents=True, exist_ok=True)
    shutil.copy(binary, SCRIPTS)
    name: str = maturin.build_wheel(wheel_directory, config_settings, metadata_directory)
    return name


def build_sdist(sdist_directory: str, config_settings: Mapping[str, str] | None = None) -> str:
    # maturin needs the folder to exist. An earlier wheel's binary is not source.
    shutil.rmtree(SCRIPTS, ignore_errors=True)
    SCRIPTS.mkdir(parents=True)
    name: str = maturin.build_sdist(sdist_directory, config_settings)
    return name
