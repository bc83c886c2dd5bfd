"""Runs a command and measures it."""

import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Run:
    """A whole process's cost in seconds and megabytes, and what it printed."""

    wall: float
    cpu: float
    megabytes: float
    output: str = ""


class FailedError(Exception):
    """A measured command could not start, or did not succeed."""


def run(*command: str | int | Path, repeats: int = 1) -> Run:
    """The medians of `repeats` runs."""
    runs = [_run_once([str(word) for word in command]) for _ in range(repeats)]
    wall, cpu, megabytes = map(statistics.median, zip(*((r.wall, r.cpu, r.megabytes) for r in runs), strict=True))
    return Run(wall, cpu, megabytes, runs[0].output)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run_once(command: list[str]) -> Run:
    # The peak memory of Python's own child would start from Python's, so GNU time stands between.
    with tempfile.NamedTemporaryFile("r") as memory:
        start, cpu = time.perf_counter(), _children_cpu()
        done = subprocess.run(["time", "-f", "%M", "-o", memory.name, *command], capture_output=True, check=False)
        wall, cpu = time.perf_counter() - start, _children_cpu() - cpu
        if done.returncode:
            raise FailedError(f"{' '.join(command)}\n{(done.stdout + done.stderr).decode()[-2000:]}")
        return Run(wall, cpu, int(memory.read()) * 1024 / 1e6, done.stdout.decode())
