"""The data folder: traces, Accel-Sim's configs, and its recorded results."""

import csv
from dataclasses import dataclass
from pathlib import Path

from processes import BenchError

Counts = dict[str, int]

# The columns of the recorded tables, under the names of warploom's reports.
COLUMNS = {
    "cycles": "cycles",
    "warp_instructions": "warp_instructions",
    "l1_reads": "l1.read_sectors",
    "l1_writes": "l1.write_sectors",
    "l2_reads": "l2.read_sectors",
    "l2_read_hits": "l2.read_hits",
    "l2_writes": "l2.write_sectors",
    "dram_reads": "dram.read_sectors",
    "dram_writes": "dram.write_sectors",
}

# As in the recorded runs. A constant 5,000 cycles for each kernel would flatter both agreement
# and speed, and Accel-Sim's host copies warm the wrong lines.
COMMON_OPTIONS = "-gpgpu_kernel_launch_latency 0 -gpgpu_perf_sim_memcpy 0"


@dataclass(frozen=True)
class Machine:
    """One of Accel-Sim's configs, and options that follow it. Both simulators read the same."""
    folder: Path
    options: str = ""

    def changed(self, options: str) -> "Machine":
        return Machine(self.folder, f"{self.options} {options}")

    def text(self) -> str:
        files = [(self.folder / name).read_text() for name in ("gpgpusim.config", "trace.config")]
        return "\n".join([*files, COMMON_OPTIONS, self.options, ""])


@dataclass(frozen=True)
class RecordedRun:
    name: str
    trace: Path
    machine: Machine
    seconds: float
    total: Counts
    kernels: list[Counts]


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def counts_of(row: dict[str, str]) -> Counts:
    return {key: int(row[column]) for column, key in COLUMNS.items()}


class Data:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        if not (self.folder / "peer/runs.tsv").is_file():
            raise BenchError(f"{folder} is not a data folder: it has no peer/runs.tsv")

    def machine(self, name: str) -> Machine:
        return Machine(self.folder / "peer/configs" / name)

    def runs(self) -> list[RecordedRun]:
        kernels = read_table(self.folder / "peer/kernels.tsv")
        return [
            RecordedRun(row["trace"], self.folder / "traces" / row["trace"],
                        self.machine(row["config"]), float(row["seconds"]), counts_of(row),
                        [counts_of(each) for each in kernels if each["trace"] == row["trace"]])
            for row in read_table(self.folder / "peer/runs.tsv")]
