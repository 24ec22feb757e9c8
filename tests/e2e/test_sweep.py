"""warploom sweep, as a user calls it."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pandas

from pages import HOSTILE, PageTest, kernel_text, needs_chromium
from support import ENDLESS, WARPLOOM, command

SMALL, OTHER = "gen:stream:bytes=64KiB", "gen:reuse"
CHANNELS = ["--vary", "dram.channels=2,4,8"]


def first_child(process):
    return int(Path(f"/proc/{process}/task/{process}/children").read_text().split()[0])


class SweepTest(PageTest):
    def table(self, folder="sweep"):
        return pandas.read_csv(self.folder / folder / "table.csv", dtype={"digest": str},
                               float_precision="round_trip")

    def sweep(self, *arguments, **options):
        """Returns how many points were simulated and how many reused."""
        words = self.warploom("sweep", *arguments, **options).stdout.split(" simulated, ")
        return int(words[0].split()[-1]), int(words[1].split()[0])

    def write_trace(self, name="trace", blocks=(4,)):
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        files = [f"kernel-{number}.traceg" for number in range(1, len(blocks) + 1)]
        for number, (file, count) in enumerate(zip(files, blocks), 1):
            (folder / file).write_text(kernel_text(number, "kernel", count, 0))
        (folder / "kernelslist.g").write_text("\n".join(files) + "\n")
        return folder

    def await_files(self, pattern, count=1):
        deadline = time.monotonic() + 60
        while len(list(self.folder.glob(pattern))) < count:
            self.assertLess(time.monotonic(), deadline, pattern)
            time.sleep(0.002)

    def start(self, *arguments, ranks=None):
        """Returns a sweep's process, once it is within a point."""
        process = subprocess.Popen(command("sweep", *arguments, "-j", "1", ranks=ranks),
                                   cwd=self.folder, stdin=subprocess.DEVNULL,
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        self.await_files("sweep/points/*.partial")
        return process


class TableTest(SweepTest):
    def test_each_row_is_what_a_run_of_its_own_gives(self):
        self.write_trace(blocks=(4, 2))
        self.sweep("trace", SMALL, "--vary", "gpu=qv100,rtx2060", "--vary", "dram.channels=2,4",
                   "--set", "sm.count=4")
        table = self.table()
        self.assertEqual(list(zip(table.trace, table.gpu, table["dram.channels"])),
                         [(trace, gpu, channels) for trace in ("trace", SMALL)
                          for gpu in ("qv100", "rtx2060") for channels in (2, 4)])
        for _, row in table.iterrows():
            run = self.simulate(row.trace, "--gpu", row.gpu, "--set", "sm.count=4",
                                "--set", f"dram.channels={row['dram.channels']}")
            self.assertEqual(row.digest, run["digest"])
            self.assertEqual(row.warp_instructions,
                             sum(kernel["warp_instructions"] for kernel in run["kernels"]))
        self.assertEqual(self.report(f"sweep/{row.results}")["digest"], row.digest)

    def test_speedups_are_in_time_and_over_the_chosen_baseline(self):
        # Nothing here leaves the SM, so the time follows the core clock alone.
        gpu = self.folder / "gpu.ini"
        gpu.write_text("[clock]\ncore = 1 GHz\n")
        study = ["gen:alu", "--gpu", gpu, "--vary", "clock.core=1GHz,2GHz,4GHz"]
        self.sweep(*study)
        self.assertEqual(list(self.table().speedup), [1, 2, 4])
        self.sweep(*study, "--baseline", "Clock.Core = 2000 MHz")
        self.assertEqual(list(self.table().speedup), [0.5, 1, 2])
        self.assertEqual(list(self.table().baseline), [False, True, False])

    def test_the_mean_is_geometric(self):
        shown = self.warploom("sweep", SMALL, OTHER, "--vary", "dram.channels=1,8").stdout
        speedups = self.table().speedup
        last = [line for line in shown.splitlines() if line.startswith("geometric mean")][-1]
        self.assertEqual(last.split()[-1], f"{(speedups[1] * speedups[3]) ** 0.5:.3f}")

    def test_hdf5_and_csv_hold_the_same_table(self):
        self.sweep(SMALL, *CHANNELS, "--vary", "shared.carveouts=0, 96KiB;none")
        with h5py.File(self.folder / "sweep" / "table.h5") as file:
            self.assertEqual(file.attrs["format_version"], 1)
            stored = pandas.DataFrame(file["points"][:])
        table = self.table()
        self.assertEqual(list(stored.columns), list(table.columns))
        self.assertEqual(list(table["shared.carveouts"][:2]), ["0, 96KiB", "none"])
        numbers = table.select_dtypes("number").columns.drop("message")
        self.assertGreater(len(numbers), 200)
        self.assertTrue((stored[numbers] == table[numbers]).all(axis=None))

    def test_no_key_has_the_name_of_a_column(self):
        self.sweep(SMALL)
        keys, section = set(), None
        for line in self.warploom("config").stdout.splitlines():
            if line.startswith("["):
                section = line.strip("[]")
            elif "=" in line and not line.startswith(("#", ";")):
                keys.add(f"{section}.{line.split('=')[0].strip()}")
        self.assertIn("l2.ways", keys)
        self.assertEqual(keys & set(self.table().columns), set())

    def test_a_counter_makes_way_for_the_key_of_its_name(self):
        self.write_trace(blocks=(5,))
        self.sweep("trace", "--vary", "sm.blocks=1,2")
        self.assertEqual(list(self.table()["sm.blocks"]), [1, 2])
        self.assertEqual(list(self.table()["sm.blocks.counted"]), [5, 5])

    def test_unknown_opcodes_are_noted_on_reuse_too(self):
        kernel = self.write_trace() / "kernel-1.traceg"
        kernel.write_text(kernel.read_text().replace("FADD", "FNEW"))
        for counts in (1, 0), (0, 1):
            self.assertEqual(self.sweep("trace"), counts)
            self.assertRegex(self.table().message[0], "unknown opcodes.*: 4$")

    def test_a_limit_is_noted(self):
        self.sweep(SMALL, "--vary", "limit.cycles=0,100")
        self.assertEqual(list(self.table().message.fillna("")),
                         ["", "stopped early by limit.cycles"])

    @needs_chromium
    def test_the_page_plots_and_names_stay_text(self):
        name = HOSTILE.replace("</script>", "")
        self.write_trace(name)
        self.sweep(name, SMALL, *CHANNELS, "--vary", "l2.replacement=lru,</script>,fifo", status=2)
        self.assertEqual(self.table().trace[0], "'" + name)
        page = (self.folder / "sweep" / "report.html").read_text()
        found = self.probe(page, """return {charts: all(".chart svg").length, cells: texts("td"),
                                            notices: texts(".notice")};""")
        self.assertEqual(found["charts"], 3 * 2 + 2)
        self.assertIn(name, found["cells"])
        self.assertIn("6 of 18 points did not finish", found["notices"][0])

    @needs_chromium
    def test_the_page_sorts_values_by_size(self):
        self.sweep(SMALL, "--vary", "l2.ways=12,2,4")
        found = self.probe((self.folder / "sweep" / "report.html").read_text(),
                           'press("th button", "ways"); return texts("td:nth-child(2)");')
        self.assertEqual(found, ["2", "4", "12"])


class ReuseTest(SweepTest):
    def test_only_new_configs_are_simulated(self):
        self.assertEqual(self.sweep(SMALL, "--vary", "dram.channels=2,4"), (2, 0))
        self.assertEqual(self.sweep(SMALL, *CHANNELS), (1, 2))
        self.assertEqual(self.sweep(SMALL, "--set", "dram.channels=8"), (0, 1))
        self.assertEqual(self.sweep(SMALL, *CHANNELS, "--set", "l2.ways=3"), (3, 0))

    def test_two_spellings_of_one_config_are_simulated_once(self):
        self.assertEqual(self.sweep(SMALL, "--vary", "clock.l2=1GHz,2GHz,1000 MHz"), (2, 1))
        self.assertEqual(self.table().digest[0], self.table().digest[2])

    def test_an_edited_config_file_counts(self):
        for ways in 2, 4:
            (self.folder / "gpu.ini").write_text(f"[l2]\nways = {ways}\n")
            self.assertEqual(self.sweep(SMALL, "--gpu", "gpu.ini"), (1, 0))

    def test_a_trace_counts_by_its_contents(self):
        kernel = self.write_trace() / "kernel-1.traceg"
        self.assertEqual(self.sweep("trace"), (1, 0))
        self.warploom("pack", "trace", "-o", "packed.wlt")
        self.assertEqual(self.sweep("packed.wlt"), (0, 1))
        before = kernel.stat()
        kernel.write_text(kernel.read_text().replace("FADD", "DADD"))
        os.utime(kernel, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.sweep("trace"), (1, 0))
        self.assertEqual(self.table().digest[0], self.simulate("trace")["digest"])
        self.assertEqual(len(list(self.folder.glob("sweep/traces/*.wlt"))), 1)

    def test_the_choice_of_kernels_counts(self):
        self.write_trace(blocks=(4, 2, 3))
        for choice in ["--kernels", "3", "--warm"], ["--kernels", "2-3", "--warm"], [], \
                      ["--kernels", "3"]:
            self.assertEqual(self.sweep("trace", *choice), (1, 0))
            self.assertEqual(self.table().digest[0], self.simulate("trace", *choice)["digest"])

    def test_another_executable_counts(self):
        copy = Path(shutil.copy(WARPLOOM, self.folder / "warploom"))
        self.assertEqual(self.sweep(SMALL), (1, 0))
        self.assertEqual(self.sweep(SMALL, executable=copy), (0, 1))
        with copy.open("ab") as file:
            file.write(b"\0")
        self.assertEqual(self.sweep(SMALL, executable=copy), (1, 0))

    def test_text_is_converted_once_for_all_calls(self):
        self.write_trace()
        self.sweep("trace", *CHANNELS, "--share", "1/2")
        (converted,) = self.folder.glob("sweep/traces/*.wlt")
        written = converted.stat().st_mtime_ns
        self.sweep("trace", *CHANNELS)
        self.assertEqual(converted.stat().st_mtime_ns, written)
        for results in self.table().results:
            with h5py.File(self.folder / "sweep" / results) as file:
                self.assertEqual(self.folder / file.attrs["trace"], converted)

    def test_files_that_were_cut_short_are_made_again(self):
        self.sweep(SMALL)
        digest = self.table().digest[0]
        for path in [*self.folder.glob("sweep/points/*.h5"), *self.folder.glob("sweep/*/*.wlt")]:
            os.truncate(path, path.stat().st_size // 2)
        self.assertEqual(self.sweep(SMALL), (1, 0))
        self.assertEqual(self.table().digest[0], digest)


class FailureTest(SweepTest):
    def test_mistakes_in_the_options_are_refused_before_anything_runs(self):
        many = ",".join(map(str, range(1, 401)))
        for arguments, cause in [
            (["--vary", "l2.wys=12,24"], "unknown key 'l2.wys'; did you mean 'l2.ways'?"),
            (["--set", "l2.wys=12"], "did you mean 'l2.ways'?"),
            (["--vary", "gpu=qv100,a10"], "a10"),
            (["--vary", "l2.ways"], "is not a key with values"),
            (["--vary", "l2.ways=1,,2"], "empty value"),
            (["--vary", "l2.ways=1", "--vary", "L2.ways=2"], "varied twice"),
            (["--vary", "kernel.launch_latency=100,200ns"], "needs its unit"),
            ([*CHANNELS, "--baseline", "dram.channels=3"], "not among the values"),
            ([*CHANNELS, "--baseline", "l2.ways=3"], "not varied"),
            (["--gpu", "qv100", "--gpu", "a100"], "use --vary gpu="),
            (["--gpu", "qv100", "--vary", "gpu=a100"], "not both"),
            (["--share", "0/2"], "I from 1 to N"),
            (["--share", "3/2"], "I from 1 to N"),
            (["--jobs", "0"], "--jobs"),
            (["-o", "table.h5"], "name a folder"),
            (["-o", "no/such/folder"], "cannot write"),
            (["--vary", f"l2.ways={many}", "--vary", f"l2.sets={many}"], "at most 100000"),
        ]:
            with self.subTest(arguments[:4]):
                self.assertIn(cause, self.refusal("sweep", SMALL, *arguments))
                self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_dry_run_only_checks_and_counts(self):
        shown = self.warploom("sweep", SMALL, OTHER, "--vary", "l2.ways=4,0,8", "--dry-run").stdout
        self.assertRegex(shown, r"^cannot run l2.ways=0: .*\n.*points: 6\n$")
        for typo in "no-such-trace", "gen:strem":
            self.assertIn(typo.removeprefix("gen:"), self.refusal("sweep", typo, "--dry-run"))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_failed_points_are_listed_and_the_others_finish(self):
        kernel = self.write_trace() / "kernel-1.traceg"
        os.truncate(kernel, kernel.stat().st_size - 40)
        result = self.warploom("sweep", "trace", SMALL, "--vary", "sm.threads=2048,0,64", status=2)
        table = self.table()
        self.assertEqual(list(table.state), ["failed"] * 3 + ["finished"] + ["failed"] * 2)
        self.assertEqual(list(table.cycles.notna()), list(table.state == "finished"))
        self.assertIn("kernel-1.traceg", table.message[0])
        self.assertIn("outside the range", table.message[4])
        for message in table.message.dropna():
            self.assertIn(message, result.stdout)
        self.assertIn("warploom: 5 of 6 points did not finish", result.stderr)

    def test_a_crash_costs_only_its_own_point(self):
        process = self.start(ENDLESS, SMALL)
        os.kill(first_child(process.pid), signal.SIGKILL)
        self.assertEqual(process.wait(60), 1)
        for _ in "as it ran", "as collected":
            self.assertEqual(list(self.table().state), ["failed", "finished"])
            self.assertIn("signal 9", self.table().message[0])
            self.warploom("sweep", ENDLESS, SMALL, "--collect", status=1)

    def test_a_trace_that_is_replaced_meanwhile_leaves_no_result_under_the_old_name(self):
        self.warploom("pack", self.write_trace(blocks=(4,)), "-o", "packed.wlt")
        process = self.start(ENDLESS, "packed.wlt")
        self.warploom("pack", self.write_trace(blocks=(2,)), "-o", "packed.wlt")
        os.kill(first_child(process.pid), signal.SIGKILL)
        self.assertEqual(process.wait(60), 1)
        self.assertEqual(self.table().message[1], "packed.wlt changed during the sweep")
        self.assertEqual(self.sweep(self.write_trace(blocks=(4,))), (1, 0))

    def test_a_stopped_sweep_saves_its_point_and_starts_no_other(self):
        process = self.start(ENDLESS, SMALL)
        process.terminate()
        self.assertEqual(process.wait(60), 3)
        (left,) = self.folder.glob("sweep/points/*")
        self.assertTrue(left.name.endswith(".checkpoint.h5"))

    def test_a_point_continues_from_its_checkpoint(self):
        self.sweep(SMALL)
        whole = self.table()
        (point,) = self.folder.glob("sweep/points/*")
        point.unlink()
        self.warploom("run", SMALL, "-o", point, "--checkpoint-at", whole.cycles[0] - 200,
                      "--stop-after-checkpoint", status=3)
        self.assertEqual(self.sweep(SMALL), (1, 0))
        # Only a run that has resumed from a checkpoint removes it.
        self.assertEqual(list(point.parent.iterdir()), [point])
        self.assertEqual(self.table().digest[0], whole.digest[0])


class SharingTest(SweepTest):
    STUDY = [SMALL, OTHER, "--vary", "sm.threads=2048,1024,64"]

    def assert_is_the_local_table(self):
        self.warploom("sweep", *self.STUDY, "-o", "local", status=2)
        ours, local = (self.table(name).drop(columns="host_seconds") for name in ("sweep", "local"))
        self.assertTrue(ours.equals(local))

    def test_ranks_share_the_points(self):
        result = self.warploom("sweep", *self.STUDY, ranks=3, status=2)
        self.assertEqual(result.stdout.count("6 points"), 1)
        self.assertEqual(result.stderr.count("warploom:"), 1)
        for rank in range(3):
            self.assertIn(f"[rank {rank}]", result.stderr)
        self.assertEqual(result.stderr.count("[rank"), 6)
        self.assertEqual(list(self.folder.glob("sweep/claims*")), [])
        self.assert_is_the_local_table()

    def test_a_slow_point_holds_up_no_other(self):
        process = self.start(ENDLESS, "--vary", "limit.cycles=0,1000,2000,3000", ranks=2)
        self.await_files("sweep/points/*.h5", 3)
        self.assertIsNone(process.poll())

    def test_ranks_that_see_different_folders_are_refused(self):
        (self.folder / "elsewhere").mkdir()
        result = self.execute([*command("sweep", SMALL, ranks=1), ":", "-np", "1",
                               "-wdir", self.folder / "elsewhere", *command("sweep", SMALL)],
                              status=2)
        self.assertIn("rank 1 does not see the same sweep/ as rank 0", result.stderr)

    def test_shares_cover_the_sweep_once_and_a_last_call_collects(self):
        def run_share(number):
            return self.sweep(*self.STUDY, "--share", f"{number}/4", status=None)

        self.assertEqual([run_share(1), run_share(2), run_share(3)], [(2, 0), (1, 0), (0, 0)])
        self.assertFalse((self.folder / "sweep" / "table.csv").exists())
        self.assertEqual(self.sweep(*self.STUDY, "--collect", status=2), (0, 3))
        self.assertEqual(self.table().state[3], "not_run")
        self.assertEqual(run_share(4), (1, 0))
        self.sweep(*self.STUDY, "--collect", status=2)
        self.assert_is_the_local_table()

    def test_collecting_too_early_is_status_3(self):
        self.assertEqual(self.sweep(SMALL, "--collect", status=3), (0, 0))
