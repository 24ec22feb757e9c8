"""The memory that a results file reports for a rank."""

from support import WarploomTest, measures_memory

MIB = 2 ** 20


class PeakMemoryTest(WarploomTest):
    def test_the_memory_of_the_parent_process_is_left_out(self):
        ballast = b"x" * (256 * MIB)
        rank = self.simulate("gen:alu", "--set", "sm.count=1")["ranks"][0]
        self.assertGreater(rank["peak_memory_bytes"], rank["model_memory_bytes"])
        self.assertLess(rank["peak_memory_bytes"], len(ballast))

    @measures_memory
    def test_the_largest_gpu_fits_one_rank_and_each_of_more_ranks_holds_less(self):
        workload = "gen:stream:bytes=8MiB", "--gpu", "sm2048"
        (alone,) = self.simulate(*workload)["ranks"]
        self.assertLess(alone["peak_memory_bytes"], 2048 * MIB)
        for rank in self.simulate(*workload, ranks=4)["ranks"]:
            self.assertLess(rank["model_memory_bytes"], alone["model_memory_bytes"] / 2)
