"""Published figures for each preset. docs/config.md explains the tags of their sources."""

from dataclasses import dataclass
from typing import Optional

GIB_IN_GB = 2**30 / 1e9


@dataclass(frozen=True)
class Figure:
    """A value or a range. It is fitted if a value of the preset was chosen to meet it."""
    source: str
    least: float
    most: float
    is_fitted: bool

    def error(self, measured: float) -> float:
        """From the nearest end of the range."""
        return measured / min(max(measured, self.least), self.most) - 1


def fitted(source: str, least: float, most: Optional[float] = None, scale: float = 1) -> Figure:
    return Figure(source, least * scale, (most or least) * scale, True)


def predicted(source: str, least: float, most: Optional[float] = None, scale: float = 1) -> Figure:
    return Figure(source, least * scale, (most or least) * scale, False)


V100_DRAM = "RR, V100 PCIe, scaled by DRAM peak"
V100_DRAM_SCALE = 870 / 898
RTX2070_DRAM = "SF, RTX 2070, kernel not named"
RTX2060_DRAM = fitted(f"{RTX2070_DRAM}, scaled by DRAM peak", 390, 400, scale=336 / 448)
RTX3070_DRAM = fitted(f"{RTX2070_DRAM}, same DRAM peak", 390, 400)
# A warpgroup multiplies 64 x N x 16 in N / 2 cycles.
HOPPER_TENSOR = fitted("AS, H100", 64 * 16 * 2)

# By preset, then by probe. Figures that could not be confirmed at their source are left out.
FIGURES = {
    "qv100": {
        "shared latency": fitted("MT, V100 PCIe", 23.5),
        "L1 latency": fitted("RR, V100 PCIe", 28),
        "L2 latency": fitted("RR, V100 PCIe", 212),
        "DRAM latency": fitted("MT, V100 PCIe", 408),
        "shared bandwidth": predicted("AS, TITAN V", 126, 128),
        "L1 bandwidth": predicted("RR, V100 PCIe", 125),
        "L2 read": fitted("RR, V100 PCIe, scaled by core clock", 2430, scale=1132 / 1380),
        "DRAM read": fitted(V100_DRAM, 867, scale=V100_DRAM_SCALE),
        "DRAM write": fitted(V100_DRAM, 897, scale=V100_DRAM_SCALE),
        "DRAM triad": fitted(V100_DRAM, 788, scale=V100_DRAM_SCALE),
        "tensor rate": fitted("AS, TITAN V", 479, 509),
    },
    "rtx2060": {
        "shared latency": fitted("SF, RTX 2070", 23),
        "L1 latency": fitted("SF, RTX 2070", 32),
        "L2 latency": fitted("SF, RTX 2070", 236),
        "DRAM latency": fitted("SF, RTX 2070", 472),
        "DRAM read": RTX2060_DRAM,
        "DRAM write": RTX2060_DRAM,
        "DRAM triad": RTX2060_DRAM,
    },
    "rtx3070": {
        "L1 latency": fitted("RR, A40", 33),
        "L2 latency": fitted("RR, A40", 250),
        "DRAM latency": fitted("RR, A40", 547, 556),
        "DRAM read": RTX3070_DRAM,
        "DRAM write": RTX3070_DRAM,
        "DRAM triad": RTX3070_DRAM,
    },
    "a100": {
        "L1 latency": fitted("RR, A100 80 GB", 33),
        "L2 latency": fitted("RR, A100 80 GB", 206),
        "L2 latency at 26 MiB": fitted("RR, A100 80 GB", 388),
        "DRAM latency": fitted("RR, A100 80 GB", 536, 552),
        "L1 bandwidth": predicted("RR, A100 80 GB", 126),
        "L2 read": fitted("RR, A100 80 GB", 5400),
        "DRAM read": fitted("RR, A100 40 GB", 1500),
        "DRAM write": fitted("RR, A100 40 GB", 1539),
        "DRAM triad": fitted("RR, A100 40 GB", 1358),
        "tensor rate": fitted("NV, A100", 1024),
    },
    "h100": {
        "shared latency": fitted("MT, H100 SXM", 29.9),
        "L1 latency": fitted("MT, H100 SXM", 38),
        "L2 latency": fitted("MT, H100 SXM", 219),
        "DRAM latency": fitted("MT, H100 SXM", 834),
        "L2 read": fitted("MT, H100 SXM", 4529, scale=GIB_IN_GB),
        "L2 write": fitted("MT, H100 SXM", 3495, scale=GIB_IN_GB),
        "DRAM read": fitted("MT, H100 SXM", 2561, scale=GIB_IN_GB),
        "DRAM write": fitted("MT, H100 SXM", 2806, scale=GIB_IN_GB),
        "tensor rate": HOPPER_TENSOR,
    },
    "h100-pcie": {
        "shared latency": fitted("LUO, H800 PCIe", 29),
        "L1 latency": fitted("LUO, H800 PCIe", 40.7),
        "L2 latency": fitted("LUO, H800 PCIe", 263),
        "DRAM latency": fitted("LUO, H800 PCIe", 478.8),
        "L2 read": fitted("RR, H100 PCIe, with some L1 hits", 5700, 7000),
        "DRAM read": fitted("RR, H100 PCIe", 1942),
        "DRAM write": fitted("RR, H100 PCIe", 2016),
        "DRAM triad": fitted("RR, H100 PCIe", 1832),
        "tensor rate": HOPPER_TENSOR,
    },
    "rtx4090": {
        "L1 latency": fitted("RR, L40", 34),
        "L2 latency": fitted("RR, L40; MD, RTX 4090", 274, 296),
        "DRAM latency": fitted("RR, L40; MD, RTX 4090", 625, 636),
    },
}

# Nsight Compute's cycles on an H100 PCIe, from sarchlab/mgpusim at 001b278.
H100_PCIE_CYCLES = {"ffma-1x32-i10-h100": 9576, "ffma-1x32-i30-h100": 20028}
