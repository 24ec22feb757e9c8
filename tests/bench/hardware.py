"""How close the presets are to measurements of real GPUs."""

from statistics import mean
from typing import Iterator

import hardware_profiled
from agreement import error, pair
from data import Counts, Data, read_table
from hardware_figures import FIGURES, H100_PCIE_CYCLES, Figure
from hardware_probes import EXTRA_PROBES, PROBES, Preset
from hardware_profiled import LEAST_SECTORS, number
from setting import Setting
from tables import heading, paragraph, table

PERCENT = "{:.1%}"
# The columns of Nsight Compute's table, under the names of warploom's reports.
PROFILED = {"cycles": "cycles", "l2_read_sectors": "l2.read_sectors",
            "l2_write_sectors": "l2.write_sectors", "dram_read_sectors": "dram.read_sectors"}
LIMITS = [("matmul-512", "cycles", 0.05), ("vecadd-1m", "cycles", 0.1),
          ("transpose-naive", "l2.write_sectors", 0.15)]


def published(figure: Figure) -> str:
    return " to ".join(map(number, sorted({figure.least, figure.most})))


def microbenchmarks(setting: Setting, name: str) -> None:
    preset = Preset(setting.warploom, name)
    figures = FIGURES[name]
    errors: dict[float, list[float]] = {}

    def rows() -> Iterator[list[str]]:
        for title, probe in {**PROBES, **EXTRA_PROBES}.items():
            figure = figures.get(title)
            if (probe.is_slow and setting.is_quick) or (title in EXTRA_PROBES and not figure):
                continue
            measured = probe.run(preset)
            label = f"{title}, {probe.unit}"
            if not figure:
                yield [label, "no reference", "", "", number(measured), ""]
                continue
            gap = figure.error(measured)
            errors.setdefault(probe.tolerance, []).append(abs(gap))
            yield [label, figure.source, "fitted" if figure.is_fitted else "predicted",
                   published(figure), number(measured), f"{gap:+.1%}"]

    heading(f"`{name}` on microbenchmarks")
    table(["Figure", "Source", "Kind", "Published", "warploom", "Error"], rows(), labels=3)
    for tolerance, gaps in errors.items():
        setting.targets.at_most(f"{name}, worst of the {len(gaps)} figures held to {tolerance:.0%}",
                                max(gaps), tolerance, PERCENT)


def rtx3070_kernels(setting: Setting, data: Data) -> None:
    runs: dict[str, tuple[Counts, Counts]] = {
        row["trace"]: (
            setting.warploom.simulate(data.folder / "traces/rebuilt" / row["trace"],
                                      "rtx3070")["total"],
            {key: int(row[column]) for column, key in PROFILED.items()})
        for row in read_table(data.folder / "hardware/rtx3070.tsv")}

    def gap(trace: str, key: str) -> float:
        ours, theirs = runs[trace]
        return error(ours[key], theirs[key])

    heading("`rtx3070` against Nsight Compute",
            "Caches and DRAM count sectors. Where the two differ: warploom / hardware.")
    table(["Trace", "Cycles", "L2 reads", "L2 writes", "DRAM reads", "Cycle error"],
          ([trace, *(pair(ours[key], theirs[key]) for key in PROFILED.values()),
            f"{gap(trace, 'cycles'):+.1%}"] for trace, (ours, theirs) in runs.items()))

    def at_most(what: str, value: float, limit: float) -> None:
        setting.targets.at_most(f"rtx3070, {what}", value, limit, PERCENT)

    at_most("mean cycle error", mean(abs(gap(trace, "cycles")) for trace in runs), 0.05)
    for trace, key, limit in LIMITS:
        at_most(f"`{key}` of {trace}", abs(gap(trace, key)), limit)
    at_most("L2 reads, worst error",
            max(abs(gap(trace, "l2.read_sectors")) for trace in runs), 0.02)
    at_most(f"DRAM reads over {LEAST_SECTORS:,}, worst error",
            max(abs(gap(trace, "dram.read_sectors")) for trace, (_, theirs) in runs.items()
                if theirs["dram.read_sectors"] > LEAST_SECTORS), 0.07)


def h100_pcie_kernels(setting: Setting, data: Data) -> None:
    runs = {trace: (setting.warploom.simulate(data.folder / "traces/recorded" / trace,
                                              "h100-pcie")["total"]["cycles"], cycles)
            for trace, cycles in H100_PCIE_CYCLES.items()}
    heading("`h100-pcie` against Nsight Compute", "Pairs are warploom / hardware.")
    table(["Trace", "Cycles", "Error"],
          ([trace, pair(*cycles), f"{error(*cycles):+.1%}"] for trace, cycles in runs.items()))
    setting.targets.at_most("h100-pcie, worst cycle error",
                            max(abs(error(*cycles)) for cycles in runs.values()), 0.05, PERCENT)


def measure(setting: Setting) -> None:
    for name in FIGURES:
        if setting.wants(f"microbenchmarks {name}"):
            microbenchmarks(setting, name)
    for name in hardware_profiled.PRESETS:
        if setting.wants(f"profiled probes {name}"):
            hardware_profiled.probes(setting, name)
        if setting.wants(f"profiled kernels {name}"):
            hardware_profiled.kernels(setting, name)
    if not setting.data:
        paragraph("The kernels of the RTX 3070 and the H100 PCIe are left out: they need `--data`.")
        return
    if setting.wants("kernels rtx3070"):
        rtx3070_kernels(setting, setting.data)
    if setting.wants("kernels h100-pcie"):
        h100_pcie_kernels(setting, setting.data)
