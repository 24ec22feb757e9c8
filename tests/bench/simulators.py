"""warploom and Accel-Sim, each run in a scratch folder."""

import hashlib
import json
import re
import shutil
from pathlib import Path
from typing import Any, Optional, Sequence, Union

from data import Counts, Machine
from processes import BenchError, Finished, Word, execute

Report = dict[str, Any]
Gpu = Union[str, Machine]  # a preset, or a config of Accel-Sim's

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np"]


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def config_file(machine: Machine, scratch: Path) -> Path:
    """Joins a machine's files and options into one, as Accel-Sim's launcher does."""
    text = machine.text()
    path = scratch / f"{short_hash(text)}.config"
    path.write_text(text)
    for network in machine.folder.glob("*.icnt"):
        shutil.copyfile(network, scratch / network.name)
    return path


class Warploom:
    def __init__(self, executable: Path, scratch: Path) -> None:
        self.executable = executable.resolve()
        self.scratch = scratch
        self.results = scratch / "results.h5"

    def call(self, *arguments: Word, ranks: int = 1) -> Finished:
        launcher = [*MPIRUN, str(ranks)] if ranks > 1 else []
        return execute([*launcher, self.executable, *arguments], self.scratch)

    def run(self, trace: Word, gpu: Gpu, options: Sequence[str] = (), ranks: int = 1) -> Finished:
        """Simulates into self.results."""
        config = gpu if isinstance(gpu, str) else config_file(gpu, self.scratch)
        return self.call("run", trace, "--gpu", config, *options, "-o", self.results, ranks=ranks)

    def report(self) -> Report:
        """Of the latest run."""
        report: Report = json.loads(self.call("report", self.results, "--format", "json").output)
        return report

    def simulate(self, trace: Word, gpu: Gpu) -> Report:
        self.run(trace, gpu)
        return self.report()

    def write(self, trace: Word, form: str) -> Path:
        """A trace in the form text, xz or packed. Each is written once."""
        path = self.scratch / f"{short_hash(str(trace))}-{form}"
        if not path.exists():
            self.call("gen", "--from", trace, "--format", form, "-o", path)
        return path


def last_value(log: str, name: str) -> int:
    """A running total at the end of Accel-Sim's log, which leaves out some that are zero."""
    values = re.findall(rf"^\s*{re.escape(name)} = (\d+)", log, re.MULTILINE)
    return int(values[-1]) if values else 0


def counts_in_log(log: str) -> Counts:
    if "*** exit detected ***" not in log:
        raise BenchError(f"Accel-Sim did not finish:\n{log[-1000:]}")
    l2 = "L2_cache_stats_breakdown"
    lines = {
        "cycles": "gpu_tot_sim_cycle",
        "l2.read_sectors": f"{l2}[GLOBAL_ACC_R][TOTAL_ACCESS]",
        "l2.read_hits": f"{l2}[GLOBAL_ACC_R][HIT]",
        "l2.write_sectors": f"{l2}[GLOBAL_ACC_W][TOTAL_ACCESS]",
        "l2.write_hits": f"{l2}[GLOBAL_ACC_W][HIT]",
        "dram.read_sectors": "total dram reads",
        "dram.write_sectors": "total dram writes",
    }
    return {key: last_value(log, name) for key, name in lines.items()}


class AccelSim:
    def __init__(self, executable: Path, scratch: Path, cache: Optional[Path] = None) -> None:
        self.executable = executable.resolve()
        self.scratch = scratch
        self.cache = cache or scratch
        self.trace_hashes: dict[Path, str] = {}

    def run(self, trace: Path, machine: Machine) -> Finished:
        finished = execute([self.executable, "-trace", trace / "kernelslist.g",
                            "-config", config_file(machine, self.scratch)], self.scratch)
        counts_in_log(finished.output)
        return finished

    def cache_file(self, trace: Path, machine: Machine, suffix: str) -> Path:
        return self.cache / f"{self.hash_of(trace)}-{short_hash(machine.text())}{suffix}"

    def keep(self, path: Path, text: str) -> None:
        self.cache.mkdir(parents=True, exist_ok=True)
        staged = path.with_suffix(f".{self.scratch.name}")
        staged.write_text(text)
        staged.replace(path)

    def counts(self, trace: Path, machine: Machine) -> Counts:
        """Runs only if the cache has no log for these bytes of trace and config."""
        log = self.cache_file(trace, machine, ".log")
        if not log.exists():
            self.keep(log, self.run(trace, machine).output)
        return counts_in_log(log.read_text())

    def times(self, trace: Path, machine: Machine) -> tuple[Finished, bool]:
        """Likewise. Also says whether they came from the cache."""
        times = self.cache_file(trace, machine, ".seconds")
        was_kept = times.exists()
        if not was_kept:
            finished = self.run(trace, machine)
            self.keep(times, f"{finished.seconds} {finished.cpu_seconds}\n")
        seconds, cpu_seconds = map(float, times.read_text().split())
        return Finished(seconds, cpu_seconds, ""), was_kept

    def hash_of(self, trace: Path) -> str:
        if trace not in self.trace_hashes:
            files = [hashlib.sha256(file.read_bytes()) for file in sorted(trace.iterdir())]
            self.trace_hashes[trace] = short_hash("".join(file.hexdigest() for file in files))
        return self.trace_hashes[trace]
