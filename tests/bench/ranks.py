"""What more ranks gain: measured on this machine's cores, and predicted up to 256."""

import math
import os
from dataclasses import dataclass, replace
from functools import partial
from typing import Iterator

from forms import written
from processes import Word
from setting import Setting
from simulators import Gpu
from tables import heading, paragraph, table
from timing import duration, in_turns, method

REPEATS, SHORT_REPEATS = 3, 15
CORES = len(os.sched_getaffinity(0))
RANK_COUNTS = [2 ** power for power in range(max(CORES, 2).bit_length())]
SPEEDUP_COLUMNS = [f"Speed-up on {ranks}" for ranks in RANK_COUNTS[1:]]


@dataclass(frozen=True)
class LongRun:
    """The number in the workload's braces grows until one rank takes `seconds`."""
    gpu: str
    bound: str
    workload: str
    first_size: int
    seconds: float = 5

    @property
    def name(self) -> str:
        return f"{self.gpu}, {self.bound}-bound"


TRIAD = "gen:stream:op=triad,width=16,bytes={}MiB"
MEASURED = [
    LongRun("qv100", "compute", "gen:gemm:m=2048,n=2048,k={}", 16),
    LongRun("qv100", "memory", TRIAD, 16),
    LongRun("sm1024", "compute", "gen:gemm:m=4096,n=4096,k={}", 16),
    LongRun("sm1024", "memory", TRIAD, 64),
]
# Start-up alone would keep a run of a few seconds under 100x.
ONLY_PREDICTED = [
    LongRun("sm2048", "compute", "gen:gemm:m=4096,n=8192,k={}", 16, seconds=30),
    LongRun("sm2048", "memory", TRIAD, 256, seconds=30),
]
PREDICTION_TARGETS = {"qv100": (16, 12), "sm2048": (256, 100)}  # ranks, and the speed-up on them

TEXT_WORKLOADS = ["gen:gemm:m=1024,n=1024,k=128", "gen:gemm:m=1024,n=1024,k=16,kernels=8"]
LARGE_TRACE = "rebuilt/matmul-512"
SMALL_KERNEL = "gen:stream:bytes=4KiB"

Prediction = dict[int, float]  # speed-up by ranks


def on_each_count(setting: Setting, trace: Word, gpu: Gpu) -> dict[int, float]:
    return in_turns(setting, {ranks: partial(setting.warploom.run, trace, gpu, ranks=ranks)
                              for ranks in RANK_COUNTS}, REPEATS)


def speedup_cells(seconds: dict[int, float]) -> list[str]:
    return [duration(seconds[1]),
            *(f"{seconds[1] / seconds[ranks]:.2f}x" for ranks in RANK_COUNTS[1:])]


def grow(setting: Setting, run: LongRun) -> tuple[str, Prediction]:
    """The workload at its full size, and what its run on one rank predicts."""
    size = run.first_size
    while True:
        workload = run.workload.format(size)
        seconds = setting.warploom.run(workload, run.gpu).seconds
        if seconds >= 1.1 * run.seconds or setting.is_quick:
            speedups = setting.warploom.report()["predicted_speedups"]
            return workload, {int(ranks): speedup for ranks, speedup in speedups.items()}
        size = run.first_size * math.ceil(size / run.first_size * 1.25 * run.seconds / seconds)


def long_runs(setting: Setting, runs: list[LongRun]) -> dict[LongRun, Prediction]:
    predictions, errors = {}, []

    def rows() -> Iterator[list[str]]:
        for run in runs:
            workload, predictions[run] = grow(setting, run)
            seconds = on_each_count(setting, workload, run.gpu)
            measured, predicted = seconds[1] / seconds[2], predictions[run][2]
            errors.append(predicted / measured - 1)
            setting.targets.at_least(f"Two ranks: {run.name}", measured, 1.8, "{:.2f}x")
            yield [run.name, f"`{workload}`", *speedup_cells(seconds), f"{predicted:.2f}x",
                   f"{errors[-1]:+.1%}"]

    heading("Long runs")
    table(["Case", "Workload", "One rank", *SPEEDUP_COLUMNS, "Predicted on 2", "Its error"], rows(),
          labels=2)
    setting.targets.at_most("Prediction for two ranks, worst error", max(map(abs, errors)), 0.1,
                            "{:.1%}")
    return predictions


def show_predictions(setting: Setting, predictions: dict[LongRun, Prediction]) -> None:
    heading("Predicted speed-ups",
            "These are predictions, not measurements. Each comes from a run on one rank: its work "
            "by component and window, and the link costs in `partition/link_costs.c`.")
    counts = list(next(iter(predictions.values())))[1:]
    table(["Case", *(f"{ranks} ranks" for ranks in counts)],
          ([run.name, *(f"{speedups[ranks]:.1f}x" for ranks in counts)]
           for run, speedups in predictions.items()))
    for run, speedups in predictions.items():
        if run.gpu in PREDICTION_TARGETS:
            ranks, target = PREDICTION_TARGETS[run.gpu]
            setting.targets.at_least(f"Predicted on {ranks} ranks: {run.name}", speedups[ranks],
                                     target, "{:.1f}x")


def gain_row(setting: Setting, name: str, trace: Word, gpu: Gpu) -> list[str]:
    seconds = on_each_count(setting, trace, gpu)
    setting.targets.at_least(f"Two ranks: {name}", seconds[1] / seconds[2], 1, "{:.2f}x")
    return [name, *speedup_cells(seconds)]


def text_input(setting: Setting) -> None:
    def rows() -> Iterator[list[str]]:
        for workload in setting.subset(TEXT_WORKLOADS):
            with written(setting.warploom, workload, ("text", "xz")) as traces:
                for form, trace in traces.items():
                    yield gain_row(setting, f"`{workload}` as {form}", trace, "qv100")

    heading("Text and .xz input", "On `qv100`.")
    table(["Trace", "One rank", *SPEEDUP_COLUMNS], rows())


def large_trace(setting: Setting) -> None:
    runs = [run for run in setting.data.runs() if run.name == LARGE_TRACE] if setting.data else []
    if runs and setting.wants(LARGE_TRACE) and not setting.is_quick:
        by_wall = replace(setting, uses_cpu_time=False)
        heading("The longest recorded run on more ranks", "From its original files, by wall time.")
        table(["Trace", "One rank", *SPEEDUP_COLUMNS],
              (gain_row(by_wall, run.name, run.trace, run.machine) for run in runs))


def small_kernel(setting: Setting) -> None:
    warploom = setting.warploom
    seconds = in_turns(setting, {
        "One rank": partial(warploom.run, SMALL_KERNEL, "qv100"),
        "Two ranks": partial(warploom.run, SMALL_KERNEL, "qv100", ranks=2),
        "MPI's start-up": partial(warploom.call, "--version", ranks=2),
    }, SHORT_REPEATS)
    heading("A small kernel", f"`{SMALL_KERNEL}` on `qv100`. MPI's start-up is `--version` on two "
            f"ranks. {method(setting, SHORT_REPEATS)}")
    table(list(seconds), [list(map(duration, seconds.values()))], labels=0)
    setting.targets.at_most("A second rank's cost to a small kernel",
                            1000 * (seconds["Two ranks"] - seconds["One rank"]),
                            1000 * seconds["MPI's start-up"], "{:.0f} ms")


def measure(setting: Setting) -> None:
    def chosen(runs: list[LongRun]) -> list[LongRun]:
        return list(setting.subset([run for run in runs if setting.wants(run.name)]))

    setting = replace(setting, uses_cpu_time=False)
    paragraph(f"{method(setting, REPEATS)} Rank counts take turns, on {CORES} cores that must "
              "have nothing else to do.")
    predictions = long_runs(setting, chosen(MEASURED)) if chosen(MEASURED) else {}
    predictions.update({run: grow(setting, run)[1] for run in chosen(ONLY_PREDICTED)})
    if predictions:
        show_predictions(setting, predictions)
    if setting.wants("text"):
        text_input(setting)
    large_trace(setting)
    if setting.wants("small kernel"):
        small_kernel(setting)
