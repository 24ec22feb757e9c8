"""The presets stay close to published measurements. `./dev bench hardware` checks them all."""

import sys

from support import ROOT, WARPLOOM, WarploomTest

sys.path.append(str(ROOT / "tests" / "bench"))
from hardware_figures import FIGURES  # noqa: E402
from hardware_probes import PROBES, Preset  # noqa: E402
from simulators import Warploom  # noqa: E402


class HardwareTest(WarploomTest):
    def preset(self, name, *settings):
        options = [word for setting in settings for word in ("--set", setting)]
        return Preset(Warploom(WARPLOOM, self.folder), name, options)

    def assert_as_published(self, name, *titles):
        preset = self.preset(name)
        for title in titles:
            with self.subTest(preset=name, probe=title):
                probe = PROBES[title]
                self.assertLessEqual(abs(FIGURES[name][title].error(probe.run(preset))),
                                     probe.tolerance)

    def test_every_preset_has_its_published_dram_latency(self):
        for name in FIGURES:
            self.assert_as_published(name, "DRAM latency")

    def test_the_default_gpu_has_its_published_sm(self):
        self.assert_as_published("qv100", "shared latency", "L1 latency", "shared bandwidth",
                                 "L1 bandwidth", "tensor rate")

    def test_a_two_part_l2_has_its_published_near_latency(self):
        self.assert_as_published("a100", "L2 latency")

    def test_hopper_has_its_published_tensor_rate(self):
        self.assert_as_published("h100", "tensor rate")

    def test_gddr_has_its_published_bandwidth(self):
        self.assert_as_published("rtx2060", "DRAM read")

    def test_at_half_the_clock_the_l2_takes_as_many_cycles_and_dram_half(self):
        def l2_and_beyond(*settings):
            preset = self.preset("rtx3070", *settings)
            l2 = PROBES["L2 latency"].run(preset)
            return l2, PROBES["DRAM latency"].run(preset) - l2

        fast = l2_and_beyond()
        for clocks in ["core"], ["core", "noc", "l2"]:
            slow = l2_and_beyond("sm.count=48", *(f"clock.{clock}=750MHz" for clock in clocks))
            self.assertAlmostEqual(slow[0], fast[0], delta=1)
            self.assertAlmostEqual(slow[1] / fast[1], 0.5, delta=0.02)

    def test_the_large_presets_use_every_channel(self):
        for name in "sm256", "sm1024", "sm2048":
            with self.subTest(preset=name):
                report = self.simulate("gen:stream:op=read,width=16,bytes=1MiB", "--gpu", name)
                total, channels = report["total"], int(report["config"]["dram.channels"])
                self.assertEqual(total["dram.read_sectors"], 2**20 // 32)
                self.assertLess(total["dram.busiest_channel_cycles"],
                                1.25 * total["dram.busy_cycles"] / channels)
