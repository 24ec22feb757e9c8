"""The presets stay close to published measurements. `./dev bench hardware` checks them all."""

import io
import sys
from contextlib import redirect_stdout
from unittest import mock

from support import ROOT, WARPLOOM, WarploomTest

sys.path.append(str(ROOT / "tests" / "bench"))
import hardware_profiled  # noqa: E402
from hardware_figures import FIGURES  # noqa: E402
from hardware_probes import PROBES, Preset  # noqa: E402
from setting import Setting  # noqa: E402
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


class ProfiledTest(WarploomTest):
    """The tables of hardware/, from a made-up profile."""

    def printed(self, show, listing, launches):
        """Each launch has its cycles, ns, instructions, L2 reads and DRAM reads."""
        name = show.__name__
        (self.folder / f"{name}.tsv").write_text("\n".join(map("\t".join, listing)))
        (self.folder / "h100").mkdir()
        (self.folder / "h100" / f"{name}.csv").write_text("\n".join([
            '"ID","Kernel Name","gpc__cycles_elapsed.max","gpu__time_duration.sum",'
            '"smsp__inst_executed.sum","lts__t_sectors_srcunit_tex_op_read.sum",'
            '"dram__sectors_read.sum"',
            '"","","cycle","ns","inst","sector","sector"',
            *(f'"{place}","kernel",' + ",".join(f'"{count:,}"' for count in counts)
              for place, counts in enumerate(launches))]))
        setting = Setting(Warploom(WARPLOOM, self.folder), None, None, False, None, "", False,
                          False)
        with (mock.patch.object(hardware_profiled, "HARDWARE", self.folder),
              redirect_stdout(io.StringIO()) as output):
            show(setting, "h100")
        return output.getvalue()

    def test_a_probe_is_what_its_longer_run_adds(self):
        output = self.printed(
            hardware_profiled.probes,
            [["figure", "unit", "workload", "short", "long", "amount", "kind"],
             ["chain", "cycles", "alu:op=fp32,count", "10", "110", "1", "fitted"],
             ["rate", "GB/s", "alu:op=fp32,count", "10", "110", "8", "predicted"]],
            [(3000, 1500, 0, 0, 0), (3500, 1700, 0, 0, 0)] * 2)
        self.assertIn("| chain, cycles | fitted | 5 | 4 | -20.0% |", output)
        # 8 bytes in 2 ns, against 4 cycles of 1,980 MHz.
        self.assertIn("| rate, GB/s | predicted | 4 | 3.96 | -1.0% |", output)
        self.assertIn("The 1 fitted: mean error 20.0%", output)

    def test_each_kernel_meets_the_launch_of_its_place(self):
        workload = "stream:op=read,bytes=1MiB"
        cycles = self.simulate(f"gen:{workload}", "--gpu", "h100")["total"]["cycles"]
        output = self.printed(
            hardware_profiled.kernels,
            [["workload", "kind"], ["alu", "fitted"], [workload, "predicted"]],
            [(1000, 1000, 1, 1, 1), (2 * cycles, 1000, 1, 32768, 65536)])
        self.assertIn(f"| predicted | {2 * cycles:,} | {cycles:,} | -50.0% |  | +0% | -50% |",
                      output)
