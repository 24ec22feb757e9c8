"""Generated microbenchmarks. Each runs at two lengths, so that launch and warm-up cancel."""

from dataclasses import dataclass
from functools import partial
from typing import Callable, Sequence

from simulators import Warploom

MIB = 1 << 20
LINE = 128
STREAM_ARRAYS = {"read": 1, "write": 1, "triad": 3}
TENSOR_OPERATIONS = {"qv100": "hmma884", "rtx2060": "hmma1688", "h100": "hgmma",
                     "h100-pcie": "hgmma"}


@dataclass(frozen=True)
class Growth:
    """What the longer run adds to the shorter."""
    length: int
    cycles: float
    seconds: float
    tensor_flops: float = 0


class Preset:
    def __init__(self, warploom: Warploom, name: str, options: Sequence[str] = ()) -> None:
        self.warploom = warploom
        self.name = name
        self.options = options
        warploom.run("gen:alu:count=1", name, options)
        self.config = warploom.report()["config"]

    def count(self, key: str) -> int:
        return int(self.config[key])

    def l2_bytes(self) -> int:
        slices = self.count("dram.channels") * self.count("l2.slices_per_channel")
        return slices * self.count("l2.sets") * self.count("l2.ways") * LINE

    def growth(self, workload: str, start: int, added: int) -> Growth:
        """The workload's name ends with the key that sets its length."""
        def total(length: int) -> list[float]:
            self.warploom.run(f"gen:{workload}={length}", self.name, self.options)
            figures = self.warploom.report()["total"]
            return [figures[key] for key in ("cycles", "seconds", "tensor.flops")]

        return Growth(added, *(b - a for a, b in zip(total(start), total(start + added))))


def chase(preset: Preset, ring: str, warm_steps: int) -> float:
    growth = preset.growth(f"chase:{ring},steps", warm_steps, 8192)
    return growth.cycles / growth.length


def cached_chase(preset: Preset, footprint: int) -> float:
    return chase(preset, f"footprint={footprint}", 2 * footprint // LINE)


def sm_bandwidth(preset: Preset, level: str) -> float:
    footprint = 16384
    growth = preset.growth(f"reuse:level={level},footprint={footprint},blocks=1,block=1024,passes",
                           64, 256)
    return footprint * growth.length / growth.cycles


def l2_bandwidth(preset: Preset, operation: str) -> float:
    growth = preset.growth(f"reuse:op={operation},footprint={2 * MIB},passes", 8,
                           preset.count("dram.channels") // 2)
    return 2 * MIB * growth.length / growth.seconds / 1e9


def dram_bandwidth(preset: Preset, operation: str) -> float:
    """Writes reach DRAM at their full rate only once the shorter run has overflowed the L2."""
    arrays = STREAM_ARRAYS[operation]
    added = preset.count("dram.channels") * MIB
    start = added // 2 + (0 if operation == "read" else preset.l2_bytes())
    growth = preset.growth(f"stream:op={operation},width=16,bytes",
                           start // arrays // LINE * LINE, added // arrays // LINE * LINE)
    return arrays * growth.length / growth.seconds / 1e9


def tensor_rate(preset: Preset) -> float:
    operation = TENSOR_OPERATIONS.get(preset.name, "hmma16816")
    growth = preset.growth(f"alu:op={operation},chains=8,block=256,count", 256, 1024)
    return growth.tensor_flops / 2 / growth.cycles


@dataclass(frozen=True)
class Probe:
    unit: str
    tolerance: float
    run: Callable[[Preset], float]
    is_slow: bool = False


def latency(run: Callable[[Preset], float]) -> Probe:
    return Probe("cycles", 0.05, run)


def sm_rate(level: str) -> Probe:
    return Probe("B/cycle/SM", 0.08, partial(sm_bandwidth, level=level))


def gpu_rate(run: Callable[[Preset, str], float], operation: str) -> Probe:
    return Probe("GB/s", 0.08, lambda preset: run(preset, operation), is_slow=True)


PROBES = {
    "shared latency": latency(partial(chase, ring="space=shared", warm_steps=128)),
    "L1 latency": latency(partial(cached_chase, footprint=4096)),
    "L2 latency": latency(partial(cached_chase, footprint=2 * MIB)),
    "DRAM latency": latency(partial(chase, ring="footprint=1GiB,stride=4KiB", warm_steps=1024)),
    "shared bandwidth": sm_rate("shared"),
    "L1 bandwidth": sm_rate("l1"),
    "L2 read": gpu_rate(l2_bandwidth, "read"),
    "L2 write": gpu_rate(l2_bandwidth, "write"),
    "DRAM read": gpu_rate(dram_bandwidth, "read"),
    "DRAM write": gpu_rate(dram_bandwidth, "write"),
    "DRAM triad": gpu_rate(dram_bandwidth, "triad"),
    "tensor rate": Probe("MAC/cycle/SM", 0.05, tensor_rate),
}

# Measured only where a figure is published: a ring that overflows one half of a two-part L2.
EXTRA_PROBES = {"L2 latency at 26 MiB": latency(partial(cached_chase, footprint=26 * MIB))}
