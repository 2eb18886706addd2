"""Timing a command, with the peak memory of its processes."""

import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Timed:
    seconds: float
    megabytes: float  # of the largest process
    output: str


@dataclass(frozen=True)
class Rate:
    per_second: float
    start: float  # seconds
    megabytes: float


def timed(*commands, env=None) -> list[Timed]:
    """Run commands at the same time."""
    began, runs = time.perf_counter(), []
    for command in commands:
        out, err = (tempfile.TemporaryFile("w+") for _ in range(2))  # noqa: SIM115
        process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=env
        )
        runs.append((process, out, err))
    peak, results = 0, []
    for process, out, err in runs:
        while process.poll() is None:
            with suppress(psutil.Error):
                own = psutil.Process(process.pid)
                for one in (own, *own.children(recursive=True)):
                    peak = max(peak, one.memory_info().rss)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
        seconds = time.perf_counter() - began
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise SystemExit(f"{process.args} failed:\n{err.read()}{out.read()}")
        results.append(Timed(seconds, peak / 2**20, out.read()))
    return results
