"""How many times faster than Accel-Sim one rank is, from packed, text and .xz traces."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Iterator, Optional, Sequence

import ranks
import speed_cases
from data import Machine
from forms import FORMS, form_of, written
from processes import BenchError
from setting import Setting
from simulators import Report
from speed_cases import Case
from tables import heading, paragraph, table
from timing import duration, in_turns, method, seconds_of

REPEATS = 5
LONG_PEER_SECONDS = 10
# How the table marks a time of Accel-Sim's that this run did not measure.
BORROWED = {
    "recorded": "from the data folder, on another day and perhaps another machine",
    "cached": "from an earlier run with this `--peer-cache`",
}


@dataclass(frozen=True)
class PeerTime:
    seconds: float
    origin: str = ""


@dataclass(frozen=True)
class Result:
    case: Case
    report: Report
    seconds: dict[str, float]  # by form
    peer: Optional[PeerTime]

    def ratio(self, form: str) -> float:
        assert self.peer
        return self.peer.seconds / self.seconds[form]


def original_form(case: Case) -> str:
    return form_of(case.source) if isinstance(case.source, Path) else "text"


def time_peer(setting: Setting, case: Case, trace: Path) -> Optional[PeerTime]:
    if setting.peer and isinstance(case.gpu, Machine):
        finished, was_kept = setting.peer.times(trace, case.gpu)
        return PeerTime(seconds_of(setting, finished), "cached" if was_kept else "")
    return PeerTime(case.recorded_seconds, "recorded") if case.recorded_seconds else None


def time_case(setting: Setting, case: Case) -> Result:
    warploom, peer = setting.warploom, []
    with written(warploom, case.source) as traces:
        # These untimed runs also bring the files into memory.
        reports = [warploom.simulate(trace, case.gpu) for trace in traces.values()]
        if len({report["digest"] for report in reports}) > 1:
            raise BenchError(f"{case.name}: its forms give different results")
        seconds = in_turns(
            setting, {form: partial(warploom.run, traces[form], case.gpu) for form in FORMS},
            REPEATS, lambda: peer.append(time_peer(setting, case, traces[original_form(case)])))
    return Result(case, reports[0], seconds, peer[0])


def row(result: Result) -> list[str]:
    gpu, total, peer = result.case.gpu, result.report["total"], result.peer
    sectors = sum(total[f"l2.{kind}_sectors"] for kind in ("read", "write", "atomic"))
    return [result.case.name, gpu if isinstance(gpu, str) else gpu.folder.name,
            result.report["digest"][:8],
            *(f"{count / result.seconds['packed'] / 1e6:.1f}"
              for count in (total["warp_instructions"], sectors)),
            f"{duration(peer.seconds)} {peer.origin}".strip() if peer else "",
            *(duration(result.seconds[form]) for form in FORMS),
            *(f"{result.ratio(form):.0f}x" if peer else "" for form in FORMS)]


def time_group(setting: Setting, title: str, cases: Sequence[Case]) -> list[Result]:
    results = []

    def rows() -> Iterator[list[str]]:
        for case in cases:
            results.append(time_case(setting, case))
            yield row(results[-1])

    heading(title)
    table(["Case", "GPU", "Digest", "M instructions/s", "M L2 sectors/s", "Accel-Sim", *FORMS,
           *(f"Ratio, {form}" for form in FORMS)], rows(), labels=3)
    return results


def show_ratios(groups: dict[str, list[Result]]) -> None:
    def summary(results: list[Result], form: str) -> str:
        ratios = [result.ratio(form) for result in results]
        return f"{geometric_mean(ratios):.0f}x / {min(ratios):.0f}x"

    heading("Times Accel-Sim's speed", "Geometric mean / least.")
    table(["Cases", "Count", *FORMS],
          ([title, str(len(results)), *(summary(results, form) for form in FORMS)]
           for title, results in groups.items() if results))


def judge(setting: Setting, results: list[Result]) -> None:
    at_least = partial(setting.targets.at_least, form="{:.0f}x")
    for form, target in zip(FORMS, (200, 100, 100)):
        at_least(f"From {form}, geometric mean",
                 geometric_mean(result.ratio(form) for result in results), target)
    at_least("From packed, least", min(result.ratio("packed") for result in results), 80)
    long_runs = [result.ratio(original_form(result.case)) for result in results
                 if (result.case.recorded_seconds or 0) > LONG_PEER_SECONDS]
    if long_runs:
        at_least(f"From the original files of recorded runs of over {LONG_PEER_SECONDS} s, least",
                 min(long_runs), 50)


def measure(setting: Setting) -> None:
    if setting.peer and not setting.data:
        raise BenchError("--peer needs the data folder, for Accel-Sim's configs")
    paragraph(f"{method(setting, REPEATS)} The three forms take turns, with default statistics, "
              "and rates are of the packed form. "
              + ("Accel-Sim runs once, between those turns, with the same config and flags."
                 if setting.peer else "Accel-Sim is not run: that takes `--peer`."))
    groups = {title: [result for result in time_group(setting, title, cases) if result.peer]
              for title, cases in speed_cases.groups(setting).items()}
    compared = sum(groups.values(), [])
    for origin, meaning in BORROWED.items():
        if any(result.peer and result.peer.origin == origin for result in compared):
            paragraph(f"**Times marked \"{origin}\" are {meaning}, so their ratios are rough.**")
    if compared:
        show_ratios({**groups, "All": compared})
        judge(setting, compared)
    ranks.large_trace(setting)
