"""What every benchmark is given."""

from dataclasses import dataclass, field
from typing import Optional, Sequence, TypeVar

from data import Data
from simulators import AccelSim, Warploom
from tables import Targets

Item = TypeVar("Item")


@dataclass(frozen=True)
class Setting:
    warploom: Warploom
    peer: Optional[AccelSim]
    data: Optional[Data]
    is_quick: bool
    repeats: Optional[int]
    only: str
    has_held_out: bool
    uses_cpu_time: bool
    targets: Targets = field(default_factory=Targets)

    def wants(self, name: str) -> bool:
        return self.only in name

    def subset(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[:1] if self.is_quick else items
