"""`warploom gen` and the bundled traces."""

import lzma
import re
import resource
import shlex
import signal

from support import ROOT, WarploomTest

WORDS = ["stream", "op=triad", "bytes=40KiB", "host_copy=yes", "gemm", "m=70", "n=64", "k=32"]
NAME = "gen:stream:op=triad,bytes=40KiB,host_copy=yes+gemm:m=70,n=64,k=32"


def contents(folder):
    """Each file's text, whatever release of liblzma compressed it."""
    return {path.name: lzma.decompress(path.read_bytes()) if path.suffix == ".xz"
            else path.read_bytes() for path in folder.iterdir()}


class GenTest(WarploomTest):
    def test_the_listing_and_the_manual_have_every_kind(self):
        listing = self.warploom("gen").stdout
        manual = (ROOT / "docs" / "workloads.md").read_text()
        kinds = sorted(path.stem for path in (ROOT / "src" / "gen" / "workload").glob("*.c"))
        self.assertEqual(re.findall(r"^(\w+): ", listing, re.M), kinds)
        self.assertEqual(sorted(re.findall(r"^\| `(\w+)` \|", manual, re.M)), kinds)
        self.assertRegex(listing, r"op=copy .*\(read\|write\|copy\|triad\)")

    def test_every_form_holds_the_same_trace(self):
        self.warploom("gen", NAME, "-o", "text")
        self.warploom("gen", *WORDS, "-o", "xz", "--format", "xz")
        self.warploom("gen", *WORDS, "-o", "one.wlt")
        self.warploom("gen", *WORDS, "-o", "three", "--format", "packed", ranks=3)
        for source in ("xz", "one.wlt", "three"):
            self.warploom("gen", "--from", source, "-o", source + "-text")
            self.assertEqual(contents(self.folder / (source + "-text")),
                             contents(self.folder / "text"))
        self.assertEqual((self.folder / "xz" / "kernelslist.g").read_text().splitlines(),
                         ["MemcpyHtoD,0x00007f0000000000,40960",
                          "MemcpyHtoD,0x00007f0000200000,40960",
                          "kernel-1.traceg.xz", "kernel-2.traceg.xz"])

    def test_a_refusal_is_one_message_and_writes_nothing(self):
        self.assertIn("'bytes'", self.refusal("gen", "stream", "byts=1M", "-o", "out", ranks=2))
        self.assertIn("'gemm'", self.refusal("gen", "gem", "-o", "out.wlt"))
        self.assertIn("'packed'", self.refusal("gen", "chase", "--format", "pack", "-o", "out"))
        self.assertIn("-o", self.refusal("gen", "chase"))
        self.assertIn("no/out", self.refusal("gen", "chase", "-o", "no/out"))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_folder_with_files_is_left_alone(self):
        self.warploom("gen", "chase", "-o", ".")
        before = contents(self.folder)
        self.assertIn("not empty", self.refusal("gen", "alu", "-o", "."))
        self.assertEqual(contents(self.folder), before)

    def test_a_failed_write_leaves_no_part_of_a_trace(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

        message = self.refusal("gen", "chase", "alu", "count=100k", "-o", "out",
                               preexec_fn=limit_files)
        self.assertIn("out/kernel-2.traceg", message)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_bundled_traces_are_what_their_commands_write(self):
        page = (ROOT / "traces" / "README.md").read_text().replace("\\\n", "")
        for line in re.findall(r"^    warploom (.*)", page, re.M):
            self.warploom(*shlex.split(line))
        bundled = [path for path in (ROOT / "traces").iterdir() if path.is_dir()]
        self.assertIn("demo", [path.name for path in bundled])
        for path in bundled:
            self.assertTrue(contents(path) == contents(self.folder / path.name), path.name)
