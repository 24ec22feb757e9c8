"""How close cycles and traffic are to Accel-Sim's, on the same traces and configs."""

import math
from statistics import mean
from typing import Iterator

import speed_cases
from data import Counts, Data, Machine, RecordedRun
from processes import BenchError
from setting import Setting
from simulators import AccelSim, Report
from tables import heading, paragraph, table

QUICK_PEER_SECONDS = 2
EXACT = {"warp_instructions": "Warp instructions", "l1.read_sectors": "L1 reads",
         "l1.write_sectors": "L1 writes"}
CLOSE = {"l2.read_sectors": "L2 reads", "l2.write_sectors": "L2 writes",
         "dram.read_sectors": "DRAM reads"}
TRAFFIC = {**EXACT, **CLOSE, "dram.write_sectors": "DRAM writes"}

# A QV100 cut down until Accel-Sim takes seconds on workloads that overflow its L2.
SMALL_L2_KIB = 1024
PARTS = {
    "SMs": ("-gpgpu_n_clusters {}", 20),
    "channels": ("-gpgpu_n_mem {}", 16),
    "L2 ways": ("-gpgpu_cache:dl2 S:32:128:{},L:B:m:L:P,A:192:4,32:0,32", 8),
    "DRAM clock": ("-gpgpu_clock_domains 1132:1132:1132:{}", 850),
}
RESPONDERS = {
    "memory-bound": "gen:stream:op=triad,bytes=2MiB,width=16,items=1",
    "compute-bound": "gen:gemm:m=256,n=320,k=128,tile=32",
    "cache-bound": "gen:reuse:footprint=1536KiB,passes=3,order=random",
}
FOOTPRINTS = (0.5, 1.5, 4)  # in L2 sizes
# With all warps resident, their loads alone overflow this L2 before their stores are issued.
REUSES = {"half the warps, in order": "passes=1,kernels=3,width=4,block=32",
          "half the warps, random": "passes=1,kernels=3,width=4,block=32,order=random",
          "all warps, in order": "passes=1,kernels=3,width=4",
          "all warps, random": "passes=1,kernels=3,width=4,order=random",
          "all passes at once, in order": "passes=3",
          "all passes at once, random": "passes=3,order=random"}


def error(ours: float, theirs: float) -> float:
    if theirs == 0:
        return math.inf if ours else 0
    return ours / theirs - 1


def pair(ours: int, theirs: int) -> str:
    return "same" if ours == theirs else f"{ours:,} / {theirs:,}"


def kernel_errors(run: RecordedRun, report: Report) -> list[float]:
    if len(report["kernels"]) != len(run.kernels):
        raise BenchError(f"{run.name}: {len(report['kernels'])} kernels, not {len(run.kernels)}")
    return [abs(error(ours["cycles"], theirs["cycles"]))
            for ours, theirs in zip(report["kernels"], run.kernels)]


def show_cycles(setting: Setting, results: list[tuple[RecordedRun, Report]]) -> None:
    by_run = [error(report["total"]["cycles"], run.total["cycles"]) for run, report in results]
    by_kernel = [kernel_errors(run, report) for run, report in results]
    heading("Cycles on the recorded runs")
    table(["Trace", "Config", "Kernels", "Accel-Sim", "warploom", "Error", "Mean by kernel"],
          ([run.name, run.machine.folder.name, str(len(kernels)), f"{run.total['cycles']:,}",
            f"{report['total']['cycles']:,}", f"{gap:+.1%}", f"{mean(kernels):.1%}"]
           for (run, report), gap, kernels in zip(results, by_run, by_kernel)), labels=2)
    at_most = setting.targets.at_most
    at_most("Cycles, mean error by run", mean(map(abs, by_run)), 0.05, "{:.1%}")
    at_most("Cycles, worst error by run", max(map(abs, by_run)), 0.12, "{:.1%}")
    at_most("Cycles, mean error by kernel", mean(sum(by_kernel, [])), 0.08, "{:.1%}")


def show_traffic(setting: Setting, results: list[tuple[RecordedRun, Report]]) -> None:
    heading("Traffic on the recorded runs",
            "Caches and DRAM count sectors. Where the two differ: warploom / Accel-Sim.")
    table(["Trace", *TRAFFIC.values()],
          ([run.name, *(pair(report["total"][key], run.total[key]) for key in TRAFFIC)]
           for run, report in results))
    for key, title in EXACT.items():
        differing = sum(report["total"][key] != run.total[key] for run, report in results)
        setting.targets.at_most(f"{title}, runs that differ", differing, 0, "{}")
    for key, title in CLOSE.items():
        worst = max(abs(error(report["total"][key], run.total[key])) for run, report in results)
        setting.targets.at_most(f"{title}, worst error", worst, 0.02, "{:.1%}")


def recorded_runs(setting: Setting, data: Data) -> None:
    results = [(run, setting.warploom.simulate(run.trace, run.machine)) for run in data.runs()
               if setting.wants(run.name)
               and not (setting.is_quick and run.seconds > QUICK_PEER_SECONDS)]
    if results:
        show_cycles(setting, results)
        show_traffic(setting, results)


def on_both(setting: Setting, peer: AccelSim, workload: str,
            machine: Machine) -> tuple[Counts, Counts]:
    ours = setting.warploom.simulate(workload, machine)["total"]
    return ours, peer.counts(setting.warploom.write(workload, "text"), machine)


def generated(setting: Setting, peer: AccelSim) -> None:
    gaps = []

    def row(workload: str, machine: Machine) -> list[str]:
        ours, theirs = (side["cycles"] for side in on_both(setting, peer, workload, machine))
        gaps.append(error(ours, theirs))
        return [f"`{workload.removeprefix('gen:')}`", machine.folder.name, f"{theirs:,}",
                f"{ours:,}", f"{gaps[-1]:+.1%}"]

    every = speed_cases.generated(setting, "", speed_cases.GENERATED + speed_cases.HELD_OUT)
    cases = [case for case in every if isinstance(case.gpu, Machine)]
    heading("Cycles on the speed benchmark's generated workloads")
    table(["Workload", "Config", "Accel-Sim", "warploom", "Error"],
          (row(str(case.source), case.gpu) for case in setting.subset(cases)), labels=2)
    setting.targets.at_most("Cycles of generated workloads, mean error", mean(map(abs, gaps)), 0.05,
                            "{:.1%}")


def response(setting: Setting, peer: AccelSim, small: Machine) -> None:
    names = setting.subset([name for name in RESPONDERS if setting.wants(name)])
    gaps = []

    def rows(name: str) -> Iterator[list[str]]:
        def row(change: str, cycles: list[int], *speedups: str) -> list[str]:
            return [name, change, f"{cycles[1]:,}", f"{cycles[0]:,}", *speedups]

        def cycles_on(machine: Machine) -> list[int]:
            return [side["cycles"] for side in on_both(setting, peer, RESPONDERS[name], machine)]

        base = cycles_on(small)
        yield row("none", base, "", "", "")
        for part in setting.subset(list(PARTS)):
            option, value = PARTS[part]
            for word, changed in ("halved", value // 2), ("doubled", value * 2):
                cycles = cycles_on(small.changed(option.format(changed)))
                ours, theirs = base[0] / cycles[0], base[1] / cycles[1]
                gaps.append(error(ours, theirs))
                yield row(f"{part} {word}", cycles, f"{theirs:.3f}", f"{ours:.3f}",
                          f"{gaps[-1]:+.1%}")

    if not names:
        return
    heading("Response to change", f"On {small.folder.name} with `{small.options.strip()}`.")
    paragraph("\n".join(f"- {name}: `{RESPONDERS[name]}`" for name in names))
    table(["Workload", "Change", "Accel-Sim cycles", "warploom cycles", "Accel-Sim speed-up",
           "warploom speed-up", "Error"], (row for name in names for row in rows(name)), labels=2)
    setting.targets.at_most("Speed-up after a change, worst error", max(map(abs, gaps)), 0.1,
                            "{:.1%}")


def hit_rate(counts: Counts, kind: str) -> float:
    return 100 * counts[f"l2.{kind}_hits"] / counts[f"l2.{kind}_sectors"]


def eviction(setting: Setting, peer: AccelSim, small: Machine) -> None:
    rate_gaps, write_gaps = [], []

    def row(passes: str, times: float) -> list[str]:
        workload = f"gen:reuse:op=update,{REUSES[passes]},footprint={int(times * SMALL_L2_KIB)}KiB"
        ours, theirs = on_both(setting, peer, workload, small)
        rates = [(hit_rate(ours, kind), hit_rate(theirs, kind)) for kind in ("read", "write")]
        writes = ours["dram.write_sectors"], theirs["dram.write_sectors"]
        rate_gaps.extend(abs(a - b) for a, b in rates)
        write_gaps.append(error(*writes))
        return [passes, f"{times:g}", *(f"{a:.1f}% / {b:.1f}%" for a, b in rates), pair(*writes),
                f"{write_gaps[-1]:+.1%}", pair(ours["cycles"], theirs["cycles"])]

    heading("Reuse and eviction",
            "Three passes of `gen:reuse:op=update` over a footprint, on the same GPU with its "
            f"{SMALL_L2_KIB:,} KiB of L2. Pairs are warploom / Accel-Sim.")
    table(["Passes", "Footprint / L2", "L2 read hits", "L2 write hits", "DRAM writes", "Error",
           "Cycles"], (row(passes, times) for passes in setting.subset(list(REUSES))
                       for times in setting.subset(FOOTPRINTS)))
    setting.targets.at_most("L2 hit rate with reuse, worst gap", max(rate_gaps), 5, "{:.1f} points")
    setting.targets.at_most("DRAM writes with reuse, worst error", max(map(abs, write_gaps)), 0.05,
                            "{:.1%}")


def measure(setting: Setting) -> None:
    if not setting.data:
        raise BenchError("agreement needs the data folder, for Accel-Sim's configs and results")
    recorded_runs(setting, setting.data)
    if not setting.peer:
        paragraph("Generated workloads are left out: they need `--peer`.")
        return
    if setting.wants("generated"):
        generated(setting, setting.peer)
    small = setting.data.machine("SM7_QV100").changed(
        " ".join(option.format(value) for option, value in PARTS.values()))
    response(setting, setting.peer, small)
    if setting.wants("eviction"):
        eviction(setting, setting.peer, small)
