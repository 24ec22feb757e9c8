"""Runs and times whole processes."""

import os
import resource
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence, Union

Word = Union[str, Path]


class BenchError(Exception):
    """Ends the benchmark with a message."""


@dataclass(frozen=True)
class Finished:
    seconds: float
    cpu_seconds: float
    output: str


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(command: Sequence[Word], folder: Path) -> Finished:
    """Times a command from its start to its exit. Output goes to a file, so no reader competes."""
    words = [os.fspath(word) for word in command]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        cpu_before = children_cpu_seconds()
        start = time.perf_counter()
        status = subprocess.call(words, cwd=folder, stdin=subprocess.DEVNULL, stdout=log,
                                 stderr=subprocess.STDOUT)
        seconds = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if status != 0:
        raise BenchError(f"status {status} from {shlex.join(words)}\n{output[-1000:]}")
    return Finished(seconds, children_cpu_seconds() - cpu_before, output)
