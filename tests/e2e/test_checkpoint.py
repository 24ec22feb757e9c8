"""Checkpoints, signals and killed ranks. WARPLOOM_KILLS=20 kills that many times."""

import bisect
import os
import random
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import h5py

from support import ENDLESS, WARPLOOM, WarploomTest, command, launcher

WORKLOAD = "gen:stream:op=triad,bytes=32KiB,kernels=40+alu:op=sfu,count=50000,first_stream=2"
ENDLESS_WORKLOAD = f"{ENDLESS}+stream:op=triad,bytes=32KiB,kernels=500,first_stream=2"
GPU = ("--gpu", "qv100", "--set", "kernel.concurrent=2", "--set", "kernel.launch_latency=0 cycles",
       "--set", "chip.count=2", "--set", "l2.sets=1", "--set", "l2.ways=4")
MID_KERNEL = 5000
OFTEN = "--checkpoint-every", "10ms"
PROMPTLY = 10


class CheckpointTest(WarploomTest):
    def setUp(self):
        super().setUp()
        self.checkpoint = self.folder / "results.checkpoint.h5"

    def stop_mid_kernel(self, *options, trace=WORKLOAD, cycle=MID_KERNEL, **more):
        self.warploom("run", trace, *GPU, "--checkpoint-at", cycle, "--stop-after-checkpoint",
                      *options, status=3, **more)

    def saved_cycle(self):
        with h5py.File(self.checkpoint) as file:
            return int(file.attrs["cycles"])

    def saved_kernels(self):
        self.assertFalse((self.folder / "results.h5").exists())
        saved = self.report(self.checkpoint)
        self.assertIs(saved["complete"], False)
        return saved["kernels"]


class ResumeTest(CheckpointTest):
    whole = None

    def setUp(self):
        super().setUp()
        if not ResumeTest.whole:
            ResumeTest.whole = self.simulate(WORKLOAD, *GPU)
            (self.folder / "results.h5").unlink()

    def assert_resumes(self, ranks=None):
        resumed = self.simulate(WORKLOAD, *GPU, "--resume", ranks=ranks)
        self.assertEqual(resumed["digest"], self.whole["digest"])
        self.assertEqual(resumed["kernels"], self.whole["kernels"])
        self.assertIs(resumed["complete"], True)
        self.assertEqual(os.listdir(self.folder), ["results.h5"])

    def test_a_run_stopped_on_two_ranks_resumes_on_three(self):
        self.stop_mid_kernel(ranks=2)
        saved = self.saved_kernels()
        self.assertIn(len(saved), range(1, 40))
        self.assertEqual(saved, self.whole["kernels"][:len(saved)])
        self.assert_resumes(ranks=3)

    def test_a_kernel_joins_the_checkpoint_at_the_same_cycle_on_any_ranks(self):
        # The write-backs of the first kernel outlast it, and the second keeps the run going.
        trace = "gen:stream:op=write,bytes=32KiB+alu:count=50000"
        slow_dram = "--set", "dram.channels=2", "--set", "clock.dram=100MHz"

        def kernels_at(cycle, ranks=None):
            self.stop_mid_kernel(*slow_dram, trace=trace, cycle=cycle, ranks=ranks)
            self.assertEqual(self.saved_cycle(), cycle)
            return len(self.saved_kernels())

        first = bisect.bisect_left(range(2 ** 14), 1, lo=1, key=kernels_at)
        self.assertEqual([kernels_at(first - 1, ranks=2), kernels_at(first, ranks=2)], [0, 1])

    def test_a_resumed_run_goes_on_from_the_checkpoint_and_can_stop_again(self):
        self.stop_mid_kernel()
        self.stop_mid_kernel("--resume", cycle=2 * MID_KERNEL)
        self.assertEqual(self.saved_cycle(), 2 * MID_KERNEL)
        self.warploom("run", WORKLOAD, *GPU, "--resume", "--checkpoint-at", MID_KERNEL,
                      "--stop-after-checkpoint")
        self.assertEqual(self.report("results.h5")["digest"], self.whole["digest"])

    def test_without_a_checkpoint_resume_starts_at_the_beginning(self):
        self.assert_resumes()

    def test_checkpoints_change_nothing_and_go_when_the_run_has_finished(self):
        report = self.simulate(WORKLOAD, *GPU, "--checkpoint-at", MID_KERNEL)
        self.assertEqual(report["digest"], self.whole["digest"])
        self.assertEqual(os.listdir(self.folder), ["results.h5"])

    def assert_not_resumed(self, part, *options, trace=WORKLOAD, ranks=None):
        saved = self.checkpoint.read_bytes()
        self.assertIn(part, self.refusal("run", trace, *GPU, "--resume", *options, ranks=ranks))
        self.assertEqual(self.checkpoint.read_bytes(), saved)

    def test_another_trace_or_config_is_refused(self):
        self.stop_mid_kernel()
        self.assert_not_resumed("another trace", trace=WORKLOAD.replace("50000", "50001"))
        self.assert_not_resumed("another trace", "--kernels", "2-")
        self.assert_not_resumed("another trace", "--kernels", "2-", "--warm")
        self.assert_not_resumed("differs in l2.ways", "--set", "l2.ways=5", ranks=2)

    def test_another_model_is_refused(self):
        self.stop_mid_kernel()
        with h5py.File(self.checkpoint, "r+") as file:
            file.attrs.modify("model_version", 999)
        self.assert_not_resumed("another model (version 999")

    def test_a_damaged_checkpoint_is_refused(self):
        self.stop_mid_kernel()
        self.checkpoint.write_bytes(self.checkpoint.read_bytes()[:-100])
        self.assert_not_resumed("results.checkpoint.h5")


class SignalTest(CheckpointTest):
    @classmethod
    def setUpClass(cls):
        # Generating it anew would take longer than each of the many runs.
        cls.trace = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "endless.wlt"
        subprocess.run(command("pack", ENDLESS_WORKLOAD, "-o", cls.trace), check=True,
                       stdout=subprocess.DEVNULL)

    def launch(self, script, *options, ranks):
        """Starts an endless run through a shell script, which gets the command as arguments."""
        words = [*launcher(ranks), "sh", "-c", script, "sh", WARPLOOM, "run", self.trace, *GPU,
                 *options]
        job = subprocess.Popen(list(map(str, words)), cwd=self.folder, text=True,
                               stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                               stderr=subprocess.PIPE)
        self.addCleanup(job.communicate)
        self.addCleanup(job.terminate)
        return job

    def start(self, *options, ranks=None):
        """Returns an endless run and the process ids of its ranks, once it has saved kernels."""
        self.checkpoint.unlink(missing_ok=True)
        self.stop_mid_kernel(trace=self.trace)
        first = self.saved_cycle()
        job = self.launch('echo $$; exec "$@"', "--resume", *options, ranks=ranks)
        processes = [int(job.stdout.readline()) for _ in range(ranks or 1)]
        self.wait_for_save(job, after=first)
        return job, processes

    def wait_for(self, job, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertIsNone(job.poll(), "the run has ended")
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.001)

    def wait_for_save(self, job, after):
        self.wait_for(job, lambda: self.saved_cycle() > after)

    def assert_resumes(self, ranks=None):
        """Some kernels later, it has what a run that was left alone has."""
        self.assertTrue(self.saved_kernels())
        later = {"trace": self.trace, "cycle": self.saved_cycle() + MID_KERNEL}
        self.stop_mid_kernel("--resume", ranks=ranks, **later)
        self.assertEqual(os.listdir(self.folder), [self.checkpoint.name])
        resumed = self.report(self.checkpoint)
        self.stop_mid_kernel(**later)
        self.assertEqual(resumed["kernels"], self.saved_kernels())
        self.assertEqual(resumed["digest"], self.report(self.checkpoint)["digest"])

    def assert_stops(self, job):
        self.assertEqual(job.wait(PROMPTLY), 3)
        cycle = re.search(r"stopped at cycle (\d+).*--resume continues", job.stderr.read())[1]
        self.assertEqual(self.saved_cycle(), int(cycle))
        self.assert_resumes()

    def test_periodic_checkpoints_follow_the_run(self):
        job, _ = self.start(*OFTEN)
        self.wait_for_save(job, after=self.saved_cycle())
        job.kill()
        job.wait()
        self.assert_resumes()

    def test_a_periodic_checkpoint_that_fails_leaves_the_run_going(self):
        job, _ = self.start(*OFTEN)
        job.send_signal(signal.SIGSTOP)
        os.waitpid(job.pid, os.WUNTRACED)
        self.checkpoint.unlink()
        self.checkpoint.mkdir()
        job.send_signal(signal.SIGCONT)
        self.assertIn("the run goes on", job.stderr.readline())
        self.checkpoint.rmdir()
        self.wait_for(job, self.checkpoint.exists)

    def test_sigusr1_saves_and_the_run_goes_on(self):
        job, _ = self.start("--checkpoint-at", 2 * MID_KERNEL)
        for _ in range(3):
            before = self.saved_cycle()
            job.send_signal(signal.SIGUSR1)
            self.wait_for_save(job, after=before)
        job.kill()
        job.wait()
        self.assert_resumes()

    def test_sigusr1_to_the_launcher_or_to_any_one_rank_can_stop_the_job(self):
        for target in "launcher", "rank":
            with self.subTest(target):
                job, ranks = self.start(*OFTEN, "--stop-after-checkpoint", ranks=2)
                os.kill(job.pid if target == "launcher" else max(ranks), signal.SIGUSR1)
                self.assert_stops(job)

    def test_sigusr1_while_mpi_starts_is_kept_for_the_run(self):
        # Rank 0 cannot get through MPI's start-up until rank 1 is let go.
        script = '''if [ "$OMPI_COMM_WORLD_RANK" = 0 ]; then echo $$
                    else until [ -e go ]; do sleep 0.01; done; fi; exec "$@"'''
        job = self.launch(script, "--stop-after-checkpoint", ranks=2)
        first = int(job.stdout.readline())
        self.wait_for(job, lambda: "libwarploom_mpi" in Path(f"/proc/{first}/maps").read_text())
        os.kill(first, signal.SIGUSR1)
        (self.folder / "go").touch()
        self.assertEqual(job.wait(120), 3)
        self.assertIs(self.report(self.checkpoint)["complete"], False)

    def test_ctrl_c_and_sigterm_save_and_stop(self):
        for number in signal.SIGINT, signal.SIGTERM:
            with self.subTest(number.name):
                job, _ = self.start("--checkpoint-at", 2 * MID_KERNEL)
                job.send_signal(number)
                self.assert_stops(job)

    def test_ctrl_c_at_the_launcher_leaves_the_finished_kernels(self):
        job, _ = self.start(*OFTEN, ranks=2)
        job.send_signal(signal.SIGINT)
        self.assertNotEqual(job.wait(PROMPTLY), 0)
        self.assert_resumes()

    def is_saving(self):
        return any(self.folder.glob("results.checkpoint.h5.*.partial"))

    def test_a_job_that_loses_a_rank_ends_and_resumes(self):
        dice = random.Random(0)
        for kill in range(int(os.environ.get("WARPLOOM_KILLS", 2))):
            with self.subTest(kill):
                job, ranks = self.start(*OFTEN, ranks=2)
                time.sleep(dice.uniform(0, 0.15))
                if kill % 2:
                    self.wait_for(job, self.is_saving)
                os.kill(dice.choice(sorted(ranks)), signal.SIGKILL)
                self.assertNotEqual(job.wait(PROMPTLY), 0)
                self.assert_resumes(ranks=(None, 3)[kill % 3 == 1])
