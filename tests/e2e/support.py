"""Runs the executable as a user would. Its path is in $WARPLOOM."""

import ctypes
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARPLOOM = Path(os.environ.get("WARPLOOM", ROOT / "build" / "warploom")).resolve()
# Quick to generate and slow to simulate, for tests that disturb a run and must not race its end.
ENDLESS = "gen:atomics:threads=32,addresses=32,stride=128,items=4e5,returns=yes"

measures_memory = unittest.skipIf(os.environ.get("WARPLOOM_SANITIZE") == "1",
                                  "it would measure the sanitizer's allocator")


def launcher(ranks):
    """The words that start `ranks` ranks on any number of cores, as root too. None is no MPI."""
    if ranks is None:
        return []
    return ["mpirun", "--oversubscribe", "--allow-run-as-root", "--bind-to", "none",
            # Otherwise mpirun lingers for two seconds after a rank has failed.
            "--mca", "odls_base_sigkill_timeout", "0", "-np", str(ranks)]


def command(*arguments, ranks=None, executable=WARPLOOM):
    """A whole command line, for a test that starts the process itself."""
    return [*launcher(ranks), str(executable), *map(str, arguments)]


def without_huge_pages():
    """A preexec_fn for tests of memory, which would otherwise move in steps of 2 MiB."""
    PR_SET_THP_DISABLE = 41
    ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def messages(result):
    """Our lines of standard error, without the launcher's."""
    return [line for line in result.stderr.splitlines() if line.startswith("warploom:")]


class WarploomTest(unittest.TestCase):
    """Each test has an empty folder, self.folder, in which its commands run."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="warploom-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def execute(self, words, status=0, env=None, **options):
        """Runs any program and checks its status, unless that is None. `env` adds variables."""
        options = {"cwd": self.folder, "timeout": 120, "text": True, "stdin": subprocess.DEVNULL,
                   "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        result = subprocess.run(words, env={**os.environ, **(env or {})}, **options)
        if status is not None:
            self.assertEqual(result.returncode, status, f"{words}\n{result.stderr}")
        return result

    def warploom(self, *arguments, ranks=None, executable=WARPLOOM, **options):
        """Runs warploom alone, or under mpirun if `ranks` is given. Options are execute()'s."""
        return self.execute(command(*arguments, ranks=ranks, executable=executable), **options)

    def refusal(self, *arguments, **options):
        """Checks for status 2 and exactly one message, and returns the message."""
        result = self.warploom(*arguments, status=2, **options)
        self.assertEqual(len(messages(result)), 1, result.stderr)
        return result.stderr[result.stderr.index("warploom:"):].split("\n-----")[0].strip()

    def report(self, results):
        """The JSON report of a results file."""
        return json.loads(self.warploom("report", results, "--format", "json").stdout)

    def simulate(self, trace, *arguments, output="results.h5", **options):
        """Runs a trace and returns its JSON report."""
        self.warploom("run", trace, *arguments, "-o", output, **options)
        return self.report(output)
