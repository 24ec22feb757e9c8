"""What the speed benchmark times."""

from dataclasses import dataclass
from typing import Optional

from forms import Source
from setting import Setting
from simulators import Gpu

LEAST_PEER_SECONDS = 2
PRESETS = {"SM7_QV100": "qv100", "SM75_RTX2060": "rtx2060", "SM86_RTX3070": "rtx3070"}

# Sized for Accel-Sim to take 3 to 15 s. It cannot run Hopper's kinds, which name a preset.
GENERATED = [
    ("SM7_QV100", "gemm:m=512,n=512,k=64"),
    ("SM7_QV100", "stream:op=triad,bytes=1536KiB"),
    ("SM7_QV100", "reuse:footprint=1MiB,passes=8"),
    ("SM7_QV100", "chase:footprint=1MiB,steps=384"),
    ("SM7_QV100", "gather:accesses=64Ki"),
    ("SM7_QV100", "banks:accesses=128Ki,ways=8,blocks=80"),
    ("SM7_QV100", "atomics:threads=128Ki,addresses=4096,items=8"),
    ("SM7_QV100", "alu:blocks=160,block=256,count=512,chains=4"),
    ("SM7_QV100", "stencil:nx=1024,ny=384"),
    ("SM86_RTX3070", "tensor_gemm:m=512,n=768,k=256"),
    ("h100", "hopper_gemm:m=2048,n=2048,k=1024"),
]
# Other kinds, sizes and GPUs. They show whether tuning carries over, so never profile them.
HELD_OUT = [
    ("SM7_QV100", "reduction:bytes=4MiB"),
    ("SM7_QV100", "gemv:n=1024,k=2048"),
    ("SM86_RTX3070", "attention:sequence=512,heads=4"),
    ("SM75_RTX2060", "stream:op=copy,bytes=3MiB,width=16"),
    ("SM86_RTX3070", "gemm:m=256,n=384,k=128,tile=32"),
    ("SM75_RTX2060", "stencil:nx=512,ny=512,radius=3"),
    ("SM86_RTX3070", "reuse:footprint=1536KiB,passes=2,order=random,op=update"),
    ("h100", "cluster:clusters=64,rounds=32"),
]


@dataclass(frozen=True)
class Case:
    name: str
    source: Source
    gpu: Gpu
    recorded_seconds: Optional[float] = None


def recorded(setting: Setting) -> list[Case]:
    runs = setting.data.runs() if setting.data else []
    return [Case(run.name, run.trace, run.machine, run.seconds) for run in runs
            if run.seconds > LEAST_PEER_SECONDS]


def generated(setting: Setting, prefix: str, workloads: list[tuple[str, str]]) -> list[Case]:
    def gpu(config: str) -> Gpu:
        if config not in PRESETS:
            return config
        return setting.data.machine(config) if setting.data else PRESETS[config]

    return [Case(f"{prefix}/{workload}", f"gen:{workload}", gpu(config))
            for config, workload in workloads]


def groups(setting: Setting) -> dict[str, list[Case]]:
    """The chosen cases under their titles, with no group empty."""
    every = {
        "Recorded runs": recorded(setting),
        "Generated workloads": generated(setting, "generated", GENERATED),
        "Held-out workloads": generated(setting, "held-out", HELD_OUT * setting.has_held_out),
    }
    chosen = {title: list(setting.subset([case for case in cases if setting.wants(case.name)]))
              for title, cases in every.items()}
    return {title: cases for title, cases in chosen.items() if cases}
