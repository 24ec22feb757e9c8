"""The speed benchmark, beside the times of a made-up data folder. No test depends on a time."""

import sys

from support import ROOT, WARPLOOM, WarploomTest

COUNTS = ("cycles warp_instructions l1_reads l1_writes l2_reads l2_read_hits l2_writes dram_reads "
          "dram_writes").split()


class SpeedBenchTest(WarploomTest):
    def make_data(self, seconds_by_trace):
        config = self.folder / "peer/configs/SM7_QV100"
        config.mkdir(parents=True)
        (config / "gpgpusim.config").write_text("-gpgpu_n_clusters 2 -gpgpu_n_mem 2\n")
        (config / "trace.config").write_text("")
        rows = [["trace", "config", "seconds", *COUNTS]]
        (self.folder / "traces/made").mkdir(parents=True)
        for name, seconds in seconds_by_trace.items():
            self.warploom("gen", "alu", "-o", f"traces/made/{name}")
            rows.append([f"made/{name}", config.name, str(seconds), *["1"] * len(COUNTS)])
        for table in "runs.tsv", "kernels.tsv":
            (self.folder / "peer" / table).write_text("\n".join(map("\t".join, rows)))

    def test_long_recorded_runs_are_timed_and_marked_as_borrowed(self):
        self.make_data({"short": 1.5, "long": 1e9})
        output = self.execute([sys.executable, "-B", ROOT / "tests/bench/bench.py", "--data", ".",
                               "--only", "made/", "--repeats", "1"],
                              env={"WARPLOOM": str(WARPLOOM)}).stdout
        self.assertRegex(output, r"\| made/long \| SM7_QV100 \|.* 1000000000.00 s recorded \|")
        self.assertNotIn("made/short", output)
        self.assertIn('Times marked "recorded"', output)
        self.assertRegex(output, r"\| From xz, geometric mean \| \d+x \| at least 100x \| yes \|")
