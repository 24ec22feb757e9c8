"""Measures warploom, and prints Markdown tables."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import agreement
import hardware
import limits
import ranks
import speed
from data import Data
from processes import BenchError
from setting import Setting
from simulators import AccelSim, Warploom

ROOT = Path(__file__).resolve().parents[2]
DEFAULT_DATA = ROOT.parent / "shared"
BENCHMARKS = {"speed": speed, "ranks": ranks, "limits": limits, "agreement": agreement,
              "hardware": hardware}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="benchmarks:\n" + "\n".join(f"  {name:11}{module.__doc__}"
                                           for name, module in BENCHMARKS.items()))
    add = parser.add_argument
    add("benchmark", nargs="?", choices=BENCHMARKS, default="speed")
    add("--data", type=Path, metavar="FOLDER",
        default=DEFAULT_DATA if DEFAULT_DATA.is_dir() else None,
        help="has traces/, and Accel-Sim's configs and results in peer/ (default: ../shared, if "
        "it exists; without one, only generated workloads run)")
    add("--peer", type=Path, metavar="PATH", help="an accel-sim.out to run beside warploom")
    add("--peer-cache", type=Path, metavar="FOLDER",
        help="keeps Accel-Sim's logs and times, by trace and config, for the next run")
    add("--repeats", type=int, metavar="N", help="timings of each case")
    add("--only", default="", metavar="TEXT", help="only the cases whose names contain this")
    add("--held-out", action="store_true",
        help="speed: also time, last, the cases that tuning must not look at (with --only "
        "held-out: those alone)")
    add("--cpu-time", action="store_true",
        help="speed and limits: go by CPU time, on a machine that is busy")
    add("--quick", action="store_true", help="a small subset, to try the benchmark itself")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    executable = Path(os.environ.get("WARPLOOM", ROOT / "build/warploom"))
    with tempfile.TemporaryDirectory(prefix="warploom-bench-") as folder:
        scratch = Path(folder)
        setting = Setting(
            Warploom(executable, scratch),
            AccelSim(arguments.peer, scratch, arguments.peer_cache) if arguments.peer else None,
            Data(arguments.data) if arguments.data else None,
            arguments.quick, arguments.repeats, arguments.only, arguments.held_out,
            arguments.cpu_time)
        BENCHMARKS[arguments.benchmark].measure(setting)
        setting.targets.show()


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as failure:
        print(f"bench: {failure}", file=sys.stderr)
        sys.exit(2)
