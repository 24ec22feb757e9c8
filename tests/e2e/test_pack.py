"""warploom pack, and the conversion of traces by several ranks."""

import lzma
import os
import random
import subprocess

from support import WarploomTest, command, launcher, measures_memory

HEADER = """-kernel name = sample
-kernel id = {id}
-grid dim = ({blocks},1,1)
-block dim = (64,1,1)
-shmem = 0
-nregs = 16
-binary version = 70
-accelsim tracer version = 3
"""


def warp_lines(warp, rounds):
    """A loop of three lines, one of them a load whose lanes are scattered, and an EXIT."""
    draw = random.Random(warp)
    lines = []
    for _ in range(rounds):
        deltas = " ".join(str(4 * draw.randrange(-999, 999)) for _ in range(7))
        lines += [f"0000 000000ff 1 R2 LDG.E 1 R4 4 2 0x{0x7f000000 + 64 * warp:x} {deltas} \n",
                  "0010 ffffffff 1 R3 FFMA 3 R2 R2 R3 0 \n", "0020 ffffffff 0 BRA 0 0 \n"]
    return lines + ["0030 ffffffff 0 EXIT 0 0 \n"]


def grouped(blocks, rounds, kernel=1):
    text = [HEADER.format(id=kernel, blocks=blocks)]
    for block in range(blocks):
        text.append(f"#BEGIN_TB\nthread block = {block},0,0\n")
        for warp in range(2):
            lines = warp_lines(2 * block + warp, rounds)
            text += [f"warp = {warp}\ninsts = {len(lines)}\n", *lines]
        text.append("#END_TB\n")
    return "".join(text)


def raw(blocks, rounds):
    """The same kernel with all warps in step, the last one first."""
    warps = [[f"{warp // 2} 0 0 {warp % 2} {line}" for line in warp_lines(warp, rounds)]
             for warp in reversed(range(2 * blocks))]
    return HEADER.format(id=1, blocks=blocks) + "".join(map("".join, zip(*warps)))


class PackTest(WarploomTest):
    def write(self, name, text):
        data = text.encode()
        (self.folder / name).write_bytes(lzma.compress(data, preset=1) if ".xz" in name else data)
        return name

    def pack(self, trace, *arguments, **options):
        return self.warploom("pack", trace, "-o", "out.wlt", *arguments, **options).stdout

    def test_every_container_on_any_rank_count_is_the_same_trace(self):
        text = grouped(300, 60)  # several megabytes, so that ranks cut it
        expected = self.pack(self.write("k.traceg", text))
        self.assertIn(f"kernels: 1, warp instructions: {600 * 181},", expected)
        halves = [lzma.compress(part.encode(), preset=0) for part in (text[:999], text[999:])]
        (self.folder / "streams.traceg.xz").write_bytes(b"".join(halves))
        names = ["k.traceg", self.write("k.traceg.xz", text), "streams.traceg.xz",
                 self.write("k.trace", raw(300, 60))]
        for name, ranks in zip(names + ["k.trace"], [7, 3, 2, 3, None]):
            self.assertEqual(self.pack(name, ranks=ranks), expected, name)

    def test_a_packed_trace_simulates_as_its_text(self):
        self.write("kernel-1.traceg", grouped(200, 30))
        self.write("kernel-2.traceg.xz", grouped(3, 5, kernel=2))
        self.write("kernelslist.g", "MemcpyHtoD,0x7f000000,4096\nkernel-1.traceg\n"
                                    "kernel-2.traceg.xz\n")
        self.pack(".", ranks=2)
        digests = {self.simulate(trace, "--gpu", "rtx2060", ranks=ranks)["digest"]
                   for trace, ranks in [(".", None), (".", 3), ("out.wlt", None)]}
        self.assertEqual(len(digests), 1)
        self.assertIn("kernels: 1, warp instructions: 96,", self.pack(".", "--kernels", "2"))

    def test_ranks_read_what_others_spilled_and_leave_nothing(self):
        (self.folder / "scratch").mkdir()
        digests = {self.simulate("gen:gather:accesses=524288", "--gpu", "rtx2060", "--scratch",
                                 "scratch", ranks=ranks)["digest"] for ranks in (None, 3)}
        self.assertEqual(len(digests), 1)
        self.assertEqual(os.listdir(self.folder / "scratch"), [])

    def test_ranks_need_not_share_the_scratch_folder(self):
        workload = "gen:gather:accesses=2Mi"
        expected = self.pack(workload)
        for host in "ab":
            (self.folder / host / "scratch").mkdir(parents=True)
        (self.folder / "c").mkdir()

        def on_hosts(hosts, status):
            words = []
            for host in hosts:
                words += [":", "-np", "1", "-wdir", str(self.folder / host),
                          *command("pack", workload, "--scratch", "scratch", "-o", "out.wlt")]
            return self.execute([*launcher(1), *words[3:]], status=status)

        self.assertEqual(on_hosts("aba", 0).stdout, expected)
        self.assertEqual(self.pack("a/out.wlt"), expected)
        self.assertIn("cannot keep the converted trace in scratch", on_hosts("ac", 2).stderr)

    def test_it_is_no_larger_than_xz(self):
        for blocks, rounds in [(1, 1), (100, 20), (2, 2000)]:
            text = grouped(blocks, rounds)
            self.pack(self.write("k.traceg", text))
            self.assertLess((self.folder / "out.wlt").stat().st_size,
                            len(lzma.compress(text.encode())))

    def test_a_fault_gets_the_same_message_on_any_rank_count(self):
        lines = grouped(300, 30).splitlines(keepends=True)
        for place in (len(lines) - 50, 40000):
            lines[place] = "0010 fffffffx 0 EXIT 0 0\n"
        self.write("k.traceg.xz", "".join(lines))
        for ranks in (None, 3):
            self.assertIn("k.traceg.xz:40001: expected",
                          self.refusal("pack", "k.traceg.xz", "-o", "out.wlt", ranks=ranks))

    def test_a_failure_leaves_the_earlier_file(self):
        self.write("out.wlt", "earlier")
        self.write("k.traceg", grouped(4, 2)[:-200])
        self.assertIn("cut short", self.refusal("pack", "k.traceg", "-o", "out.wlt"))
        self.assertEqual((self.folder / "out.wlt").read_text(), "earlier")
        self.assertEqual(sorted(os.listdir(self.folder)), ["k.traceg", "out.wlt"])

    def test_no_input_is_replaced(self):
        self.write("kernel-1.traceg", grouped(1, 1))
        self.write("kernelslist.g", "kernel-1.traceg\n")
        for name in ("kernel-1.traceg", "kernelslist.g"):
            self.assertIn("its own input", self.refusal("pack", ".", "-o", name))

    def peak_kilobytes(self, trace):
        words = command("pack", trace, "-o", self.folder / "out.wlt")
        with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = status
        self.assertEqual(status, 0)
        return usage.ru_maxrss

    @measures_memory
    def test_memory_does_not_follow_the_length_of_the_trace(self):
        short, long = (self.peak_kilobytes(f"gen:gather:accesses={count}")
                       for count in (1 << 20, 1 << 24))
        self.assertGreater((self.folder / "out.wlt").stat().st_size, 30 << 20)
        self.assertLess(long, short + 4096)
