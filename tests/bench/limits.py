"""Fixed costs, growth in time and memory, the largest GPU, statistics, and the other commands."""

from functools import partial
from typing import Iterator

import commands
from forms import written
from processes import Word
from setting import Setting
from simulators import Gpu, Report
from tables import heading, paragraph, table
from timing import duration, in_turns, method

REPEATS, SHORT_REPEATS = 3, 21
MIB = 2 ** 20
FORMS = ("packed", "text")

SMALL_KERNELS = "gen:stream:bytes=4KiB,kernels={}"
GROWING = "gen:reduction:bytes={bytes}MiB,items={items},kernels={kernels}"
TENFOLD = {"blocks": ["bytes"], "warp length": ["bytes", "items"], "kernels": ["kernels"]}
# Each SM of either GPU gets four blocks, of the same length.
FILLING = {"qv100": "gen:gemm:m=1024,n=1280,k={}", "sm2048": "gen:gemm:m=4096,n=8192,k={}"}
STATISTICS_WORKLOADS = ["gen:stream:op=triad,bytes=64MiB", "gen:gemm:m=1024,n=1024,k=256",
                        "gen:reuse:footprint=9MiB,order=random,op=update,passes=8"]


def most_mib(report: Report, kind: str) -> float:
    return max(float(rank[f"{kind}_memory_bytes"]) for rank in report["ranks"]) / MIB


def memory_report(setting: Setting, trace: Word, gpu: Gpu, ranks: int = 1) -> Report:
    setting.warploom.run(trace, gpu, ranks=ranks)
    return setting.warploom.report()


def fixed_costs(setting: Setting) -> None:
    further = 100 if setting.is_quick else 1000
    with written(setting.warploom, SMALL_KERNELS.format(1), FORMS) as one, \
            written(setting.warploom, SMALL_KERNELS.format(1 + further), FORMS) as many:
        tiny = in_turns(setting, {form: partial(setting.warploom.run, one[form], "qv100")
                                  for form in FORMS}, SHORT_REPEATS)
        long = in_turns(setting, {form: partial(setting.warploom.run, many[form], "qv100")
                                  for form in FORMS}, REPEATS)
    each_ms = {form: 1000 * (long[form] - tiny[form]) / further for form in FORMS}
    heading("Fixed costs", f"`{SMALL_KERNELS.format('N')}` on `qv100`.")
    table(["Form", "One kernel", f"{1 + further:,} kernels", "Each further kernel"],
          ([form, duration(tiny[form]), duration(long[form]), f"{each_ms[form]:.3f} ms"]
           for form in FORMS))
    setting.targets.at_most("A tiny trace", 1000 * max(tiny.values()), 15, "{:.1f} ms")
    setting.targets.at_most("Each further small kernel", max(each_ms.values()), 0.3, "{:.3f} ms")


def growth(setting: Setting) -> None:
    base = {"bytes": 1 if setting.is_quick else 16, "items": 8, "kernels": 1}
    peaks = []

    def rows(short: dict[str, Word], way: str) -> Iterator[list[str]]:
        longer = GROWING.format(**{**base, **{key: 10 * base[key] for key in TENFOLD[way]}})
        with written(setting.warploom, longer, FORMS) as long:
            for form in FORMS:
                traces = short[form], long[form]
                mib = [most_mib(memory_report(setting, trace, "qv100"), "peak") for trace in traces]
                seconds = list(in_turns(setting, {
                    trace: partial(setting.warploom.run, trace, "qv100") for trace in traces},
                    REPEATS).values())
                peaks.extend(mib)
                what = f"Ten times the {way}, {form}"
                setting.targets.at_most(f"{what}: time", seconds[1] / seconds[0], 11, "{:.1f}x")
                if way != "kernels":
                    setting.targets.at_most(f"{what}: memory", mib[1] / mib[0], 1.2, "{:.2f}x")
                yield [way, form, *map(duration, seconds), *(f"{size:.1f} MiB" for size in mib)]

    heading("Ten times as long", f"Starting from `{GROWING.format(**base)}` on `qv100`.")
    with written(setting.warploom, GROWING.format(**base), FORMS) as short:
        table(["By", "Form", "Time", "Time, tenfold", "Memory", "Memory, tenfold"],
              (row for way in setting.subset(list(TENFOLD)) for row in rows(dict(short), way)),
              labels=2)
    setting.targets.at_most("Memory of `qv100`", max(peaks), 100, "{:.0f} MiB")


def largest_gpu(setting: Setting) -> None:
    workloads = {gpu: each.format(1 if setting.is_quick else 64) for gpu, each in FILLING.items()}
    reports = {gpu: memory_report(setting, workloads[gpu], gpu) for gpu in workloads}
    seconds = in_turns(setting, {gpu: partial(setting.warploom.run, workloads[gpu], gpu)
                                 for gpu in workloads}, REPEATS)
    each_ns = {gpu: 1e9 * seconds[gpu] / reports[gpu]["total"]["warp_instructions"]
               for gpu in workloads}
    heading("The largest GPU")
    table(["GPU", "Workload", "Time", "For each warp instruction", "Memory"],
          ([gpu, f"`{workloads[gpu]}`", duration(seconds[gpu]), f"{each_ns[gpu]:.1f} ns",
            f"{most_mib(reports[gpu], 'peak'):.0f} MiB"] for gpu in workloads), labels=2)
    by_ranks = {1: reports["sm2048"]}
    for ranks in setting.subset((2, 4)):
        by_ranks[ranks] = memory_report(setting, workloads["sm2048"], "sm2048", ranks)
    table(["Ranks on `sm2048`", "Most model memory", "Most memory in all"],
          ([str(ranks), *(f"{most_mib(report, kind):.0f} MiB" for kind in ("model", "peak"))]
           for ranks, report in by_ranks.items()))
    at_most = setting.targets.at_most
    at_most("Memory of `sm2048`", most_mib(by_ranks[1], "peak"), 2048, "{:.0f} MiB")
    at_most("Time for each instruction, `sm2048` over `qv100`",
            each_ns["sm2048"] / each_ns["qv100"], 1.5, "{:.2f}x")
    model = [most_mib(report, "model") for report in by_ranks.values()]
    at_most("A rank's model memory when ranks double",
            max(after / before for before, after in zip(model, model[1:])), 0.99, "{:.2f}x")


def statistics(setting: Setting) -> None:
    shares = []

    def row(workload: str) -> list[str]:
        with written(setting.warploom, workload, ["packed"]) as traces:
            run = partial(setting.warploom.run, traces["packed"], "qv100")
            default, bare = in_turns(setting, {
                "default": run, "bare": partial(run, ["--set", "stats.curve_sampling=0"])},
                2 * REPEATS + 1).values()
        shares.append(1 - bare / default)
        return [f"`{workload}`", duration(default), duration(bare), f"{shares[-1]:.1%}"]

    heading("Default statistics", "On `qv100`. Only the miss-ratio curve can be turned off, so the "
            "share leaves out the plain counters, histograms and timeline.")
    table(["Workload", "Default", "Without the curve", "Share"],
          map(row, setting.subset(STATISTICS_WORKLOADS)))
    setting.targets.at_most("The miss-ratio curve's share of a run", max(shares), 0.1, "{:.1%}")


PARTS = {"fixed costs": fixed_costs, "growth": growth, "largest GPU": largest_gpu,
         "statistics": statistics, "commands": commands.measure}


def measure(setting: Setting) -> None:
    paragraph(f"{method(setting, REPEATS)} The shortest runs are repeated more often.")
    for name, part in PARTS.items():
        if setting.wants(name):
            part(setting)
