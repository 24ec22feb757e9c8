"""The scripts of slurm/ on a real Slurm. `./dev slurm` starts one and runs this."""

import os
import re
import shlex
import shutil
import signal
import time
from pathlib import Path

import h5py
import pandas

from support import ROOT, WARPLOOM, WarploomTest, command

SCRIPTS = ROOT / "slurm"
DEMO = ROOT / "traces" / "demo"
AWKWARD = "it's \"a\" $(touch injected) `touch injected`; *"
LONG_RUN = "gen:stream:bytes=16MiB,passes=2"


def setUpModule():
    os.environ["PATH"] = f"{WARPLOOM.parent}:{os.environ['PATH']}"


class SlurmTest(WarploomTest):
    def await_that(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.logs())
            time.sleep(0.02)

    def logs(self):
        return "".join(path.read_text() for path in sorted(self.folder.glob("slurm-*.out")))

    def submit(self, *words):
        job = self.execute(["sbatch", "--parsable", *words]).stdout.strip()
        self.addCleanup(self.execute, ["scancel", job], status=None)
        return job

    def facts(self, job):
        shown = self.execute(["scontrol", "show", "job", job]).stdout
        return dict(re.findall(r"(\w+)=(\S*)", shown))

    def end_of(self, job):
        time.sleep(0.2)
        self.await_that(lambda: self.facts(job)["JobState"] in ("COMPLETED", "FAILED", "CANCELLED"))
        return self.facts(job)

    def assert_completes(self, job):
        facts = self.end_of(job)
        self.assertEqual(facts["JobState"], "COMPLETED", self.logs())
        return facts

    def assert_same_tables(self, *folders):
        one, other = (pandas.read_csv(self.folder / name / "table.csv").drop(columns="host_seconds")
                      for name in folders)
        self.assertTrue(one.equals(other))
        return one

    def awkward_trace(self):
        self.addCleanup(lambda: self.assertFalse((self.folder / "injected").exists()))
        return shutil.copytree(DEMO, self.folder / AWKWARD)

    def test_a_run_on_two_nodes_has_the_digest_of_one_rank(self):
        output = f"{AWKWARD}.h5"
        facts = self.assert_completes(self.submit(
            "--nodes=2", "--ntasks=3", SCRIPTS / "run.sbatch", self.awkward_trace(), "-o", output))
        self.assertEqual(facts["NumNodes"], "2")
        self.assertEqual(len(self.ranks_of(output)), 3)
        self.assertEqual(self.report(output)["digest"], self.simulate(DEMO)["digest"])

    def test_mpirun_in_a_job_has_that_digest_too(self):
        self.assert_completes(self.submit(
            "--nodes=2", "--ntasks=2",
            "--wrap", shlex.join(command("run", DEMO, "-o", "mpirun.h5", ranks=2))))
        self.assertEqual(len(self.ranks_of("mpirun.h5")), 2)
        self.assertEqual(self.report("mpirun.h5")["digest"], self.simulate(DEMO)["digest"])

    def test_srun_without_mpi_is_refused(self):
        result = self.execute(["srun", "--mpi=none", "--ntasks=2", *command("run", DEMO)], status=2)
        self.assertEqual(result.stderr.count("each would do the whole job"), 1)

    def test_a_sweep_under_srun_has_the_digests_of_a_local_one(self):
        study = ["sweep", "gen:reuse", "--vary", "dram.channels=2,4,8,16"]
        result = self.execute(["srun", "--mpi=pmix", "--nodes=2", *command(*study, "-o", "srun")])
        self.assertIn("[rank 1]", result.stderr)
        self.warploom(*study)
        self.assert_same_tables("srun", "sweep")

    def test_bad_input_fails_the_job_and_does_not_requeue_it(self):
        for script in "run.sbatch", "requeue.sbatch":
            facts = self.end_of(self.submit(SCRIPTS / script, "no-such-trace"))
            self.assertEqual((facts["ExitCode"], facts["Restarts"]), ("2:0", "0"))
        self.assertEqual(len(re.findall("^warploom: .*no-such-trace", self.logs(), re.M)), 2)

    def test_an_array_makes_the_table_of_a_local_sweep(self):
        study = [self.awkward_trace(), "gen:reuse", "--kernels", "1",
                 "--vary", "dram.channels=8,0,16"]
        said = self.execute([SCRIPTS / "submit-sweep", "3%2", "--time", "5", "--",
                             *study, "-o", f"{AWKWARD} array"]).stdout
        array, table = re.findall(r"\d+", said)
        self.assertEqual(self.end_of(table)["ExitCode"], "2:0", self.logs())
        self.assertEqual(len(list(self.folder.glob(f"slurm-{array}_*.out"))), 3)
        self.assertIn("6 points: 0 simulated, 4 reused, 2 unfinished", self.logs())
        self.warploom("sweep", *study, status=2)
        table = self.assert_same_tables(f"{AWKWARD} array", "sweep")
        self.assertEqual(list(table.state), ["finished", "failed", "finished"] * 2)

    def test_a_typo_queues_nothing(self):
        result = self.execute([SCRIPTS / "submit-sweep", "2", "--", DEMO, "--vary", "l2.wys=4"],
                              status=2)
        self.assertIn("did you mean 'l2.ways'", result.stderr)
        self.assertEqual(self.execute(["squeue", "--noheader", "--name=warploom-sweep"]).stdout, "")

    def test_an_array_with_gaps_is_refused(self):
        job = self.submit("--array=1,3", SCRIPTS / "sweep.sbatch", DEMO)
        self.assertEqual(self.end_of(f"{job}_3")["ExitCode"], "2:0")
        self.assertIn("must be one range", self.logs())

    def ranks_of(self, output):
        with h5py.File(self.folder / output) as file:
            return file["host/ranks"][:]

    def start_long_run(self):
        """Returns the job and its ranks' process ids, once they are simulating."""
        wrapper = self.folder / "noting"
        wrapper.write_text('#!/bin/sh\necho $$ >>pids\nexec "$NOTED" "$@"\n')
        wrapper.chmod(0o755)
        job = self.submit("--nodes=2", "--time=5",
                          f"--export=ALL,WARPLOOM={wrapper},NOTED={WARPLOOM}",
                          SCRIPTS / "requeue.sbatch", LONG_RUN, "-o", "a long run.h5")
        self.await_that(lambda: list(self.folder.glob("a long run.h5.*.partial")))
        return job, [int(word) for word in (self.folder / "pids").read_text().split()]

    def test_a_run_requeues_itself_before_its_time_limit(self):
        def is_warned(rank):
            pending = re.search(r"ShdPnd:\s*(\w+)", Path(f"/proc/{rank}/status").read_text())[1]
            return int(pending, 16) >> (signal.SIGUSR1 - 1) & 1

        # Slurm looks at time limits twice a minute. Pausing a rank makes the run last until then.
        job, ranks = self.start_long_run()
        os.kill(ranks[0], signal.SIGSTOP)
        whole = self.simulate(LONG_RUN)
        self.await_that(lambda: is_warned(ranks[0]))
        os.kill(ranks[0], signal.SIGCONT)

        self.assertGreaterEqual(int(self.assert_completes(job)["Restarts"]), 1)
        self.assertEqual(self.report("a long run.h5")["digest"], whole["digest"])
        self.assertLess(self.ranks_of("a long run.h5")["windows"][0],
                        self.ranks_of("results.h5")["windows"][0])
        self.assertEqual(list(self.folder.glob("*checkpoint*")), [])

    def test_a_cancelled_run_leaves_a_checkpoint_and_stays_cancelled(self):
        job, _ = self.start_long_run()
        self.execute(["scancel", job])
        facts = self.end_of(job)
        self.assertEqual((facts["JobState"], facts["Restarts"]), ("CANCELLED", "0"))
        self.assertTrue((self.folder / "a long run.checkpoint.h5").exists(), self.logs())
