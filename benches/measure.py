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


def run(*command: str | int | Path, repeats: int = 0) -> Run:
    """One run under GNU time. With `repeats`, the times are the medians of that many more, without its overhead."""
    words = [str(word) for word in command]
    # The peak memory of Python's own child would start from Python's, so GNU time stands between.
    with tempfile.NamedTemporaryFile("r") as memory:
        wall, cpu, output = _timed(["time", "-f", "%M", "-o", memory.name, *words])
        megabytes = int(memory.read()) * 1024 / 1e6
    if repeats:
        walls, cpus, _ = zip(*(_timed(words) for _ in range(repeats)), strict=True)
        wall, cpu = statistics.median(walls), statistics.median(cpus)
    return Run(wall, cpu, megabytes, output)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _timed(command: list[str]) -> tuple[float, float, str]:
    """The wall and CPU seconds, and the output."""
    start, cpu = time.perf_counter(), _children_cpu()
    done = subprocess.run(command, capture_output=True, check=False)
    wall, cpu = time.perf_counter() - start, _children_cpu() - cpu
    if done.returncode:
        raise FailedError(f"{' '.join(command)}\n{(done.stdout + done.stderr).decode()[-2000:]}")
    return wall, cpu, done.stdout.decode()
