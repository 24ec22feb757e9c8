"""Times pack, report, checkpoints and sweep, each on a small and a large input."""

import shutil
from dataclasses import dataclass
from functools import partial
from typing import Iterator

from forms import written
from processes import Finished
from setting import Setting
from tables import heading, table
from timing import duration, in_turns

REPEATS = 3
SMALL = "gen:stream:bytes=4KiB"
PACK_BYTES_PER_SECOND = 500e6
REPORT_FORMATS = ("text", "csv", "json", "html", "perfetto")
SWEPT_KEY, SWEPT_VALUES = "l2.ways", ("8", "12", "16", "24")


@dataclass(frozen=True)
class Timed:
    command: str
    large_input: str
    small_seconds: float
    large_seconds: float
    allowed_seconds: float  # for the large input


def pack(setting: Setting) -> Iterator[Timed]:
    def on(workload: str) -> tuple[float, int]:
        with written(setting.warploom, workload, ["text"]) as traces:
            call = partial(setting.warploom.call, "pack", traces["text"], "-o", "packed.wlt")
            return (in_turns(setting, {"pack": call}, REPEATS)["pack"],
                    sum(file.stat().st_size for file in traces["text"].iterdir()))

    small = on(SMALL)[0]
    for workload in setting.subset(["gen:gather:accesses=4Mi", "gen:gemm:m=1024,n=1024,k=128"]):
        seconds, size = on(workload)
        yield Timed("pack", f"`{workload}`, {size / 1e6:.0f} MB of text", small, seconds,
                    size / PACK_BYTES_PER_SECOND)


def report(setting: Setting) -> Iterator[Timed]:
    warploom, many = setting.warploom, 200 if setting.is_quick else 10_000

    def on(kernels: int) -> dict[str, float]:
        warploom.run(f"{SMALL},kernels={kernels}", "qv100")
        return in_turns(setting, {
            form: partial(warploom.call, "report", warploom.results, "-f", form, "-o", "report")
            for form in REPORT_FORMATS}, REPEATS)

    small, large = on(1), on(many)
    for form in REPORT_FORMATS:
        yield Timed(f"report --format {form}", f"{many:,} kernels", small[form], large[form], 2)


def checkpoint(setting: Setting) -> Iterator[Timed]:
    def on(workload: str) -> float:
        halfway = setting.warploom.simulate(workload, "qv100")["cycles"] // 2
        run = partial(setting.warploom.run, workload, "qv100")
        seconds = in_turns(setting, {
            "plain": run, "saving": partial(run, ["--checkpoint-at", str(halfway)])}, 3 * REPEATS)
        return seconds["saving"] - seconds["plain"]

    yield Timed("one checkpoint", "`qv100` with every SM busy and its L2 full", on(SMALL),
                on("gen:stream:op=triad,bytes=16MiB"), 0.2)


def sweep(setting: Setting) -> Iterator[Timed]:
    warploom = setting.warploom

    def fresh_sweep(workload: str) -> Finished:
        shutil.rmtree(warploom.scratch / "sweep", ignore_errors=True)
        return warploom.call("sweep", workload, "--gpu", "qv100", "--jobs", "1", "-o", "sweep",
                             "--vary", f"{SWEPT_KEY}={','.join(SWEPT_VALUES)}")

    def on(workload: str) -> tuple[float, float]:
        with written(warploom, workload, ["packed"]) as traces:
            trace = str(traces["packed"])
            seconds = in_turns(setting, {
                "sweep": partial(fresh_sweep, trace),
                **{value: partial(warploom.run, trace, "qv100", ["--set", f"{SWEPT_KEY}={value}"])
                   for value in SWEPT_VALUES}}, REPEATS)
        return seconds["sweep"], sum(seconds[value] for value in SWEPT_VALUES)

    swept, apart = on(f"gen:stream:op=triad,bytes={2 if setting.is_quick else 64}MiB")
    yield Timed("sweep", f"{len(SWEPT_VALUES)} points that take {duration(apart)} as single runs",
                on(SMALL)[0], swept, 1.05 * apart)


def measure(setting: Setting) -> None:
    timings = [timed for part in (pack, report, checkpoint, sweep) for timed in part(setting)]
    timings.sort(key=lambda timed: timed.large_seconds / timed.allowed_seconds, reverse=True)
    heading("The other commands",
            f"The worst against its target comes first. The small input is `{SMALL}`. The targets "
            f"are {PACK_BYTES_PER_SECOND / 1e6:.0f} MB/s for `pack`, and 5% over its runs for a "
            "sweep.")
    table(["Command", "Large input", "Small", "Large", "Target"],
          ([timed.command, timed.large_input, *map(duration, (
              timed.small_seconds, timed.large_seconds, timed.allowed_seconds))]
           for timed in timings), labels=2)
    for timed in timings:
        setting.targets.at_most(f"{timed.command}: {timed.large_input}", timed.large_seconds,
                                timed.allowed_seconds, "{:.2f} s")
