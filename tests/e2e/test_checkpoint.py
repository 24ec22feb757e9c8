"""Checkpoints, signals and killed ranks. WARPLOOM_KILLS=20 kills that many times."""

import os
import random
import signal
import subprocess
import time

import h5py

from support import WARPLOOM, WarploomTest, launcher

# One stream keeps the memory system busy, and the other makes the run long in cycles.
WORKLOAD = ("gen:stream:op=triad,bytes=32KiB,kernels=40"
            "+alu:op=sfu,count=50000,first_stream=2")
GPU = ("--gpu", "qv100", "--set", "kernel.concurrent=2", "--set", "kernel.launch_latency=0 cycles",
       "--set", "chip.count=2", "--set", "l2.sets=1", "--set", "l2.ways=4")
MID_KERNEL = 5000
# Makes the run last long enough to be disturbed, without changing its results.
SLOWLY = "--window", 1, "--mapping", "split"
PROMPTLY = 10


class CheckpointTest(WarploomTest):
    whole = None

    def setUp(self):
        super().setUp()
        self.checkpoint = self.folder / "results.checkpoint.h5"
        if not CheckpointTest.whole:
            CheckpointTest.whole = self.simulate(WORKLOAD, *GPU)
            (self.folder / "results.h5").unlink()

    def stop_mid_kernel(self, *options, cycle=MID_KERNEL, **more):
        self.warploom("run", WORKLOAD, *GPU, "--checkpoint-at", cycle, "--stop-after-checkpoint",
                      *options, status=3, **more)

    def saved_cycle(self):
        with h5py.File(self.checkpoint) as file:
            return int(file.attrs["cycles"])

    def assert_incomplete(self):
        """Returns how many kernels the checkpoint has, each as in the whole run."""
        self.assertFalse((self.folder / "results.h5").exists())
        saved = self.report(self.checkpoint)
        self.assertIs(saved["complete"], False)
        self.assertEqual(saved["kernels"], self.whole["kernels"][:len(saved["kernels"])])
        return len(saved["kernels"])

    def assert_resumes(self, ranks=None):
        resumed = self.simulate(WORKLOAD, *GPU, "--resume", ranks=ranks)
        self.assertEqual(resumed["digest"], self.whole["digest"])
        self.assertEqual(resumed["kernels"], self.whole["kernels"])
        self.assertIs(resumed["complete"], True)
        self.assertEqual(os.listdir(self.folder), ["results.h5"])
        (self.folder / "results.h5").unlink()

    def start(self, *options, ranks=None):
        """Starts a slow run, and returns it with the process ids of its ranks."""
        words = [*launcher(ranks), "sh", "-c", 'echo $$; exec "$@"', "sh", WARPLOOM, "run",
                 WORKLOAD, *GPU, *SLOWLY, *options]
        job = subprocess.Popen(list(map(str, words)), cwd=self.folder, text=True,
                               stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                               stderr=subprocess.PIPE)
        self.addCleanup(job.communicate)
        self.addCleanup(job.terminate)
        return job, [int(job.stdout.readline()) for _ in range(ranks or 1)]

    def wait_for(self, job, condition):
        while not condition():
            self.assertIsNone(job.poll(), "the run ended too soon")
            time.sleep(0.001)

    def test_a_run_stopped_on_two_ranks_resumes_on_three(self):
        self.stop_mid_kernel(ranks=2)
        self.assertIn(self.assert_incomplete(), range(1, 40))
        self.assert_resumes(ranks=3)

    def test_a_resumed_run_goes_on_from_the_checkpoint_and_can_stop_again(self):
        self.stop_mid_kernel()
        self.stop_mid_kernel("--resume", cycle=2 * MID_KERNEL)
        self.assertGreaterEqual(self.saved_cycle(), 2 * MID_KERNEL)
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

    def test_periodic_checkpoints_follow_the_run(self):
        job, _ = self.start("--checkpoint-every", "20ms")
        self.wait_for(job, self.checkpoint.exists)
        first = self.saved_cycle()
        self.wait_for(job, lambda: self.saved_cycle() > first)
        job.kill()
        job.wait()
        self.assert_resumes()

    def test_sigusr1_saves_and_the_run_goes_on(self):
        job, _ = self.start("--checkpoint-at", MID_KERNEL)
        for _ in range(3):
            self.wait_for(job, self.checkpoint.exists)
            self.checkpoint.unlink()
            job.send_signal(signal.SIGUSR1)
        self.wait_for(job, self.checkpoint.exists)
        job.kill()
        job.wait()
        self.assert_resumes()

    def test_sigusr1_to_the_launcher_or_to_any_one_rank_can_stop_the_job(self):
        for target in "launcher", "rank":
            with self.subTest(target):
                job, ranks = self.start("--stop-after-checkpoint", ranks=2)
                self.wait_for(job, lambda: os.listdir(self.folder))
                os.kill(job.pid if target == "launcher" else max(ranks), signal.SIGUSR1)
                self.assertEqual(job.wait(PROMPTLY), 3)
                self.assert_incomplete()
                self.assert_resumes()

    def test_ctrl_c_and_sigterm_save_and_stop(self):
        for number in signal.SIGINT, signal.SIGTERM:
            with self.subTest(number.name):
                job, _ = self.start("--checkpoint-at", MID_KERNEL)
                self.wait_for(job, self.checkpoint.exists)
                self.checkpoint.unlink()
                job.send_signal(number)
                self.assertEqual(job.wait(PROMPTLY), 3)
                self.assertIn("--resume continues", job.stderr.read())
                self.assertGreater(self.assert_incomplete(), 0)
                self.assert_resumes()

    def test_ctrl_c_at_the_launcher_leaves_the_finished_kernels(self):
        job, _ = self.start("--checkpoint-at", MID_KERNEL, ranks=2)
        self.wait_for(job, self.checkpoint.exists)
        job.send_signal(signal.SIGINT)
        self.assertNotEqual(job.wait(PROMPTLY), 0)
        self.assertGreater(self.assert_incomplete(), 0)
        self.assert_resumes()

    def is_saving(self):
        return any(self.folder.glob("results.checkpoint.h5.*.partial"))

    def test_a_job_that_loses_a_rank_ends_and_resumes(self):
        dice = random.Random(0)
        for kill in range(int(os.environ.get("WARPLOOM_KILLS", 2))):
            with self.subTest(kill):
                job, ranks = self.start("--checkpoint-every", "10ms", ranks=2)
                self.wait_for(job, self.checkpoint.exists)
                time.sleep(dice.uniform(0, 0.15))
                if kill % 2:
                    self.wait_for(job, self.is_saving)
                os.kill(dice.choice(sorted(ranks)), signal.SIGKILL)
                self.assertNotEqual(job.wait(PROMPTLY), 0)
                self.assert_incomplete()
                self.assert_resumes(ranks=(None, 3)[kill % 3 == 1])
