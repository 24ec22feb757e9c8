"""Repeated timings, taken in turns so that a drift in the machine's speed hits all alike."""

from collections import defaultdict
from statistics import median
from typing import Callable, Mapping, TypeVar

from processes import Finished
from setting import Setting

Key = TypeVar("Key")
Action = Callable[[], Finished]


def seconds_of(setting: Setting, finished: Finished) -> float:
    return finished.cpu_seconds if setting.uses_cpu_time else finished.seconds


def repeats_of(setting: Setting, usual: int) -> int:
    return setting.repeats or (1 if setting.is_quick else usual)


def method(setting: Setting, usual_repeats: int) -> str:
    clock = "CPU time" if setting.uses_cpu_time else "Wall time"
    return f"{clock} of whole processes: the median of {repeats_of(setting, usual_repeats)}."


def in_turns(setting: Setting, actions: Mapping[Key, Action], usual_repeats: int,
             midway: Callable[[], object] = lambda: None) -> dict[Key, float]:
    """Each action's median seconds. `midway` is for what is too slow to repeat."""
    times = defaultdict(list)
    repeats = repeats_of(setting, usual_repeats)
    for turn in range(repeats):
        if turn == repeats // 2:
            midway()
        for key, action in actions.items():
            times[key].append(seconds_of(setting, action()))
    return {key: median(samples) for key, samples in times.items()}


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
