"""`warploom config`, and the options that choose a GPU."""

import configparser

from support import ROOT, WarploomTest


class ConfigTest(WarploomTest):
    def config(self, *arguments, **options):
        return self.warploom("config", *arguments, **options).stdout

    def keys(self, *arguments):
        parser = configparser.ConfigParser(inline_comment_prefixes="#")
        parser.read_string(self.config(*arguments))
        return parser

    def test_the_default_gpu_is_qv100(self):
        self.assertEqual(self.config(), self.config("--gpu", "qv100"))

    def test_every_file_in_configs_is_listed(self):
        listed = [line.split()[0] for line in self.config("--list").splitlines()]
        self.assertCountEqual(listed, [path.stem for path in ROOT.glob("configs/*.ini")])

    def test_the_output_loads_back(self):
        text = self.config("a100", "--set", "l2.latency=3.3ns")
        (self.folder / "saved.ini").write_text(text)
        self.assertEqual(self.config("--gpu", "saved.ini"), text)

    def test_set_wins_wherever_it_stands(self):
        (self.folder / "tweak.ini").write_text("[l2]\nways = 4\nsets = 96\n")
        keys = self.keys("--set", "l2.ways=12", "--gpu", "rtx3070", "--gpu", "tweak.ini")
        self.assertEqual((keys["sm"]["count"], keys["l2"]["sets"], keys["l2"]["ways"]),
                         ("46", "96", "12"))

    def test_a_latency_is_shown_both_ways_with_the_derived_figures(self):
        text = self.config("--set", "clock.core=2GHz", "--set", "l1.latency=14.2ns")
        self.assertRegex(text, r"latency = 14.2 ns +# 29 core cycles = 14.50 ns")
        self.assertIn("L2 size: 6 MiB in 64 slices", text)
        self.assertRegex(text, r"DRAM +870.4 GB/s")
        self.assertRegex(text, r"L1 hit +29.0 core cycles = 14.5 ns")

    def test_in_cycles_leaves_no_time_in_ns(self):
        keys = self.keys("--set", "dram.rcd=20ns", "--in-cycles")
        self.assertEqual(keys["dram"]["rcd"], "17 dram cycles")
        values = [value for section in keys.values() for value in section.values()]
        self.assertEqual([value for value in values if value.endswith(" ns")], [])

    def test_a_gpgpusim_config_is_written_in_native_form_with_its_notes(self):
        (self.folder / "gpgpusim.config").write_text("-gpgpu_n_clusters 4\n-my_option 1\n")
        self.assertIn("-my_option", self.refusal("config", "gpgpusim.config"))
        text = self.config("gpgpusim.config", "--ignore-unknown")
        self.assertIn("#   unknown, and ignored: -my_option\n", text)
        (self.folder / "native.ini").write_text(text)
        self.assertEqual(self.config("native.ini"), text[text.index("[clock]"):])

    def test_bad_input_gives_one_message_on_any_rank_count(self):
        for ranks in (None, 2):
            message = self.refusal("config", "--set", "l2.way=3", ranks=ranks)
            self.assertIn("did you mean 'l2.ways'?", message)

    def test_the_key_reference_is_current(self):
        self.assertEqual((ROOT / "docs" / "config-keys.md").read_text(), self.config("--reference"),
                         "run: warploom config --reference > docs/config-keys.md")
