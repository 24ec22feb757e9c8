"""warploom run: its options, and what bad input and failures do on any number of ranks."""

import os
import pty
import resource
import signal
import subprocess

from support import ENDLESS, WarploomTest, command, measures_memory, messages, without_huge_pages

GPU = "--gpu", "qv100", "--set", "sm.count=5", "--set", "dram.channels=3"
WORKLOAD = "gen:stream:op=triad,bytes=64KiB,kernels=2+atomics:threads=2048,first_stream=2"


class ResultsTest(WarploomTest):
    def test_results_are_the_same_from_run_to_run_and_on_any_ranks(self):
        """The reports A60 and M45: see model/reported_faults.c."""
        gpu = *GPU, "--set", "kernel.concurrent=2", "--set", "chip.count=3"
        first = self.simulate(WORKLOAD, *gpu, output="first.h5")
        for ranks, options in ((None, []), (2, ["--mapping", "split", "--window", 7]),
                               (3, ["--costs", "first.h5"]), (9, ["--mapping", "random:5"])):
            with self.subTest(ranks=ranks):
                again = self.simulate(WORKLOAD, *gpu, *options, ranks=ranks)
                self.assertEqual(len(again["ranks"]), ranks or 1)
                self.assertEqual(again["digest"], first["digest"])
                self.assertEqual(again["kernels"], first["kernels"])

    def test_kernels_are_chosen_and_earlier_ones_warm_the_l2(self):
        for ranks, options, hits in (None, [], 0), (None, ["--warm"], 4096), (2, ["--warm"], 4096):
            report = self.simulate(WORKLOAD, *GPU, "--kernels", "2-", "--kernel-name", "*triad",
                                   *options, ranks=ranks)
            self.assertEqual([(kernel["id"], kernel["l2.read_hits"])
                              for kernel in report["kernels"]], [(2, hits)])

    def peak_memory(self, accesses):
        trace = self.folder / str(accesses)
        self.warploom("gen", "gather", "footprint=1GiB", f"accesses={accesses}", "-o", trace)
        report = self.simulate(trace, *GPU, "--set", "stats.curve_sampling=0",
                               preexec_fn=without_huge_pages)
        size = sum(path.stat().st_size for path in trace.iterdir())
        return size, report["ranks"][0]["peak_memory_bytes"]

    @measures_memory
    def test_memory_does_not_follow_the_size_of_the_trace(self):
        """The report A3: see model/reported_faults.c."""
        small_size, small_memory = self.peak_memory(400_000)
        large_size, large_memory = self.peak_memory(1_600_000)
        self.assertLess(large_memory - small_memory, (large_size - small_size) / 8)

    def test_a_terminal_shows_progress_and_the_time_left(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        with subprocess.Popen(command("run", ENDLESS), cwd=self.folder, stdout=terminal,
                              stderr=terminal) as job:
            os.close(terminal)
            shown = b""
            while b"\033[K" not in shown:
                shown += os.read(screen, 100)
            job.kill()
        self.assertRegex(shown, rb"^\rkernel 1 of 1, cycle \d+, \d+%, \d+:\d\d:\d\d left")


class BadInputTest(WarploomTest):
    """Each refusal leaves the earlier results as they were, and no file of its own."""

    def setUp(self):
        super().setUp()
        self.warploom("gen", "stream", "bytes=64KiB", "kernels=3", "-o", "trace")
        self.kernel = self.folder / "trace" / "kernel-2.traceg"
        (self.folder / "results.h5").write_text("earlier")

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_refused(self, parts, *options, trace="trace", ranks=(None, 3)):
        before = self.files()
        said = {self.refusal("run", trace, *GPU, *options, ranks=count) for count in ranks}
        self.assertEqual(len(said), 1, said)
        for part in parts:
            self.assertIn(part, *said)
        self.assertEqual(self.files(), before)

    def test_a_truncated_trace(self):
        text = self.kernel.read_bytes()
        self.kernel.write_bytes(text[:len(text) // 2])
        self.assert_refused(["kernel-2.traceg:", "cut short"], ranks=(None, 2, 7))

    def test_a_missing_kernel_file(self):
        self.kernel.unlink()
        self.assert_refused(["kernelslist.g:2", "kernel-2.traceg"])

    def test_an_unknown_key(self):
        self.assert_refused(["l2.wais", "'l2.ways'"], "--set", "l2.wais=4")

    def test_an_impossible_config(self):
        self.assert_refused(["impossible config", "chip.count = 2"], "--set", "chip.count=2")

    def test_a_block_that_does_not_fit(self):
        self.assert_refused(["kernel 1", "sm.threads is 64"], "--set", "sm.threads=64")

    def test_a_window_beyond_the_latencies(self):
        self.assert_refused(["window of 5000 cycles"], "--window", 5000, ranks=[2])

    def test_a_choice_of_no_kernel(self):
        self.assert_refused(["none of its 3 kernels"], "--kernels", 9, ranks=[None])

    def test_a_hang_in_a_later_kernel(self):
        head, end, tail = self.kernel.read_text().rpartition("0 EXIT 0 0 0")
        self.assertTrue(end)
        self.kernel.write_text(head + "0 BAR.SYNC 0 0 3 64" + tail)
        self.assert_refused(["deadlock", "kernel 2", "block (15,0,0) warp 7"])

    def test_an_unwritable_output_is_found_before_the_trace_is_read(self):
        self.kernel.unlink()
        (self.folder / "taken.checkpoint.h5").mkdir()
        self.assert_refused(["cannot write absent/out.h5"], "-o", "absent/out.h5")
        self.assert_refused(["it is a directory"], "-o", "trace", ranks=[None])
        self.assert_refused(["taken.checkpoint.h5"], "-o", "taken.h5", ranks=[None])

    def test_an_output_that_is_the_trace_itself(self):
        self.warploom("pack", "trace", "-o", "packed")
        self.assert_refused(["would replace"], "-o", "packed", trace="packed")
        self.assert_refused(["would replace"], "-o", self.kernel, ranks=[None])

    def test_a_full_disk_is_a_failure_that_keeps_the_earlier_file(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

        before = self.files()
        result = self.warploom("run", "gen:alu", *GPU, status=1, preexec_fn=limit_files)
        self.assertEqual(len(messages(result)), 1, result.stderr)
        self.assertIn("results.h5", result.stderr)
        self.assertEqual(self.files(), before)
