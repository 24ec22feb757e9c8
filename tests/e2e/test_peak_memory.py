"""The memory that a results file reports for a rank."""

from support import WarploomTest

MIB = 2 ** 20


class PeakMemoryTest(WarploomTest):
    def test_the_memory_of_the_parent_process_is_left_out(self):
        ballast = b"x" * (256 * MIB)
        rank = self.simulate("gen:alu", "--set", "sm.count=1")["ranks"][0]
        self.assertGreater(rank["peak_memory_bytes"], rank["model_memory_bytes"])
        self.assertLess(rank["peak_memory_bytes"], len(ballast))
