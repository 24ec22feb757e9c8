"""Presets against the profiles in hardware/PRESET, which hardware/measure.sh takes."""

import csv
import json
from fractions import Fraction
from pathlib import Path
from statistics import mean, median
from typing import Any, Iterator

from agreement import error
from data import read_table
from hardware_probes import Growth, Preset
from setting import Setting
from simulators import Warploom
from tables import heading, paragraph, table

HARDWARE = Path(__file__).resolve().parents[2] / "hardware"
PRESETS = sorted(path.parent.name for path in HARDWARE.glob("*/kernels.csv"))
KINDS = "fitted", "predicted"
COUNTERS = {"warp_instructions": "Instructions", "l2.read_sectors": "L2 reads",
            "dram.read_sectors": "DRAM reads"}
# The profiler's own traffic is a large part of smaller counts.
LEAST_SECTORS = 10_000

Row = dict[str, str]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def figure_of(probe: Row, growth: Growth) -> float:
    amount = float(Fraction(probe["amount"])) * growth.length
    return {"cycles": growth.cycles / amount, "B/cycle": amount / growth.cycles,
            "GB/s": amount / growth.seconds / 1e9}[probe["unit"]]


def profiled_probes(name: str) -> list[tuple[Row, float]]:
    """Each probe and its figure on the GPU, which ran it short and then long."""
    with (HARDWARE / name / "probes.csv").open(newline="") as file:
        _units, *launches = csv.DictReader(file)

    def growth(probe: Row, short: Row, long: Row) -> Growth:
        def added(metric: str) -> float:
            return float(long[metric].replace(",", "")) - float(short[metric].replace(",", ""))

        return Growth(int(probe["long"]) - int(probe["short"]), added("gpc__cycles_elapsed.max"),
                      added("gpu__time_duration.sum") / 1e9)

    return [(probe, figure_of(probe, growth(probe, short, long))) for probe, short, long
            in zip(read_table(HARDWARE / "probes.tsv"), launches[::2], launches[1::2], strict=True)]


def simulated_probe(preset: Preset, probe: Row) -> float:
    short, long = int(probe["short"]), int(probe["long"])
    return figure_of(probe, preset.growth(probe["workload"], short, long - short))


def compared_kernel(warploom: Warploom, name: str, workload: str,
                    nsight_id: int) -> dict[str, Any]:
    """The counters of `warploom compare`."""
    warploom.run(f"gen:{workload}", name)
    output = warploom.call("compare", warploom.results, HARDWARE / name / "kernels.csv",
                           "--pair", f"1={nsight_id}", "--format", "json").output
    counters: dict[str, Any] = json.loads(output)["kernels"][0]["counters"]
    return counters


def summarise(errors: dict[str, list[float]]) -> None:
    paragraph(" ".join(
        f"The {len(gaps)} {kind}: mean error {mean(gaps):.1%}, median {median(gaps):.1%}, "
        f"worst {max(gaps):.1%}." for kind, gaps in errors.items() if gaps))


def probes(setting: Setting, name: str) -> None:
    preset = Preset(setting.warploom, name)
    errors: dict[str, list[float]] = {kind: [] for kind in KINDS}

    def rows() -> Iterator[list[str]]:
        for probe, theirs in setting.subset(profiled_probes(name)):
            ours = simulated_probe(preset, probe)
            errors[probe["kind"]].append(abs(error(ours, theirs)))
            yield [f"{probe['figure']}, {probe['unit']}", probe["kind"], number(theirs),
                   number(ours), f"{error(ours, theirs):+.1%}"]

    heading(f"`{name}` against profiled microbenchmarks")
    table(["Figure", "Kind", "Hardware", "warploom", "Error"], rows(), labels=2)
    summarise(errors)


def kernels(setting: Setting, name: str) -> None:
    errors: dict[str, list[float]] = {kind: [] for kind in KINDS}

    def count_error(counter: dict[str, float]) -> str:
        return f"{counter['error']:+.0%}" if counter["measured"] > LEAST_SECTORS else ""

    def rows() -> Iterator[list[str]]:
        for nsight_id, kernel in enumerate(setting.subset(read_table(HARDWARE / "kernels.tsv"))):
            counters = compared_kernel(setting.warploom, name, kernel["workload"], nsight_id)
            cycles = counters["cycles"]
            errors[kernel["kind"]].append(abs(cycles["error"]))
            yield [f"`{kernel['workload']}`", kernel["kind"], number(cycles["measured"]),
                   number(cycles["simulated"]), f"{cycles['error']:+.1%}",
                   *(count_error(counters[key]) for key in COUNTERS)]

    heading(f"`{name}` against profiled kernels",
            "warploom runs a generated workload, not the trace of the kernel that the GPU ran. The "
            f"last columns are errors, in counts of over {LEAST_SECTORS:,}.")
    table(["Workload", "Kind", "Hardware cycles", "warploom", "Error", *COUNTERS.values()], rows(),
          labels=2)
    summarise(errors)
    if errors["predicted"]:
        setting.targets.at_most(f"{name}, mean cycle error of the predicted kernels",
                                mean(errors["predicted"]), 0.05, "{:.1%}")
