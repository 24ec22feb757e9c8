"""The results file and `warploom report`."""

import csv
import io
import json
import lzma
import re
import shutil

import h5py
import numpy as np

from support import ROOT, WarploomTest

SMALL_GPU = ("--gpu", "qv100", "--set", "sm.count=4", "--set", "dram.channels=2")
WORKLOAD = "gen:stream:bytes=32KiB,kernels=3,streams=2+banks"
FORMATS = ("text", "csv", "json", "html", "perfetto")


def sum_of(values, pattern):
    return sum(value for key, value in values.items() if re.fullmatch(pattern, key))


class ReportTest(WarploomTest):
    def run_small(self, *arguments, trace=WORKLOAD, **options):
        return self.simulate(trace, *SMALL_GPU, *arguments, **options)

    def show(self, *arguments):
        return self.warploom("report", *arguments).stdout

    def table(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.show(*arguments, "--format", "csv"))))

    def edit(self):
        return h5py.File(self.folder / "results.h5", "r+")

    def edited_trace(self, workload, edit):
        self.warploom("gen", *workload, "-o", "trace")
        for file in (self.folder / "trace").glob("kernel-*"):
            file.write_bytes(edit(file.read_bytes()))
        return "trace"


class FormatsTest(ReportTest):
    def test_file_json_and_csv_agree_on_every_value(self):
        kernels = self.run_small()["kernels"]
        rows = self.table("results.h5")
        with h5py.File(self.folder / "results.h5") as file:
            for name in "totals", "figures":
                table = file[name][:]
                for key in set(table.dtype.names) - {"limiter", "curve.is_known"}:
                    self.assertEqual([kernel[key] for kernel in kernels], table[key].tolist(), key)
                    self.assertEqual([float(row[key]) for row in rows], table[key].tolist(), key)
            for name in "sm", "l2", "dram", "gpu":
                sheet = file["counters"][name]
                for key, sums in zip(sheet.attrs["columns"], sheet[:].sum(axis=1).T):
                    self.assertEqual([kernel[key] for kernel in kernels], sums.tolist(), key)

    def test_no_key_is_given_twice(self):
        self.run_small()
        keys = self.show("results.h5", "--format", "csv").splitlines()[0].split(",")
        self.assertEqual(len(keys), len(set(keys)))

    def test_every_dataset_says_what_its_columns_mean(self):
        self.run_small("--set", "stats.request_sampling=8")
        with h5py.File(self.folder / "results.h5") as file:
            paths = []
            file.visit(paths.append)
            for dataset in (file[path] for path in paths if isinstance(file[path], h5py.Dataset)):
                columns = dataset.dtype.names or dataset.attrs["columns"]
                self.assertTrue(dataset.attrs["meaning"], dataset.name)
                self.assertEqual(sum(map(bool, dataset.attrs["meanings"])), len(columns))

    def test_streams_and_stages_add_up(self):
        report = self.run_small()
        total = report["total"]
        self.assertEqual(sum(stream["l2.read_sectors"] for stream in report["streams"]),
                         total["l2.read_sectors"])
        self.assertEqual(len(report["streams"]), len({k["stream"] for k in report["kernels"]}))
        self.assertAlmostEqual(sum_of(total, r"latency\..*\.mean"), 2 * total["latency.total.mean"])
        issuing = total["warp_instructions"] / (4 * 4 * total["cycles"])
        self.assertAlmostEqual(total["issued.share"], issuing)
        for scope in total, *report["kernels"]:
            self.assertAlmostEqual(sum_of(scope, r"(issued|stall\..*)\.share"), 1)

    def test_curve_predicts_runs_with_other_capacities(self):
        for footprint in "128KiB", "600KiB", "8MiB":
            trace = f"gen:reuse:footprint={footprint},order=random,passes=2"
            estimate = self.run_small(trace=trace)["total"]
            for times in 0.25, 2, 16:
                real = self.run_small("--set", f"l2.sets={int(32 * times)}", trace=trace)["total"]
                self.assertAlmostEqual(estimate[f"curve.miss_ratio_{times}x"],
                                       real["l2.read_misses"] / real["l2.read_sectors"], delta=0.02)

    def test_summary_of_the_run_heads_the_text_report(self):
        summary = self.warploom("run", WORKLOAD, *SMALL_GPU, "-o", "results.h5").stdout.splitlines()
        self.assertEqual(self.show("results.h5").splitlines()[:len(summary) - 1], summary[:-1])
        self.assertIn(self.report("results.h5")["digest"], summary[-2])

    def test_text_of_many_kernels_stays_short(self):
        self.run_small(trace="gen:stream:bytes=128,kernels=300,streams=30")
        text = self.show("results.h5")
        self.assertIn("and 280 more", text)
        self.assertLess(len(text.splitlines()), 200)

    def test_kernels_are_chosen_by_id_or_name(self):
        last = self.run_small()["kernels"][-1]
        for choice, ids in (("2-3", ["2", "3"]), ("1,4-", ["1", "4"]), (last["name"], ["4"]),
                            (last["demangled_name"].split("(")[0], ["4"]), ("*bank*", ["4"])):
            self.assertEqual([row["id"] for row in self.table("results.h5", "-k", choice)], ids)
        self.assertIn("no kernel", self.refusal("report", "results.h5", "--kernel", "9"))

    def test_suffix_gives_the_format(self):
        self.run_small()
        for name, form in ("a.CSV", "csv"), ("a.perfetto.json", "perfetto"), ("a.log", "text"):
            self.show("results.h5", "-o", name)
            self.assertEqual((self.folder / name).read_text(), self.show("results.h5", "-f", form))

    def test_conflicts_are_listed_by_source_line(self):
        def on_one_line(text):
            text = text.replace(b"-enable lineinfo = 0", b"-enable lineinfo = 1")
            return re.sub(rb"(?m)^([0-9a-f]{4} [0-9a-f]{8} )", rb"42 \1", text)

        self.run_small(trace=self.edited_trace(["banks"], on_one_line))
        self.assertRegex(self.show("results.h5"), r"\n +42 +0x\w+ +LDS\S* +8,192 +100.0% +253,952 ")

    def test_names_stay_text(self):
        name = b"=1+1\"'<script>,\x1b[2J\xff\\x"
        self.run_small(trace=self.edited_trace(
            ["stream", "bytes=128"],
            lambda text: re.sub(rb"(?<=-kernel name = ).*", lambda _: name, text)))
        shown = "=1+1\"'<script>,\\x1b[2J\ufffd\\x"
        self.assertEqual(self.report("results.h5")["kernels"][0]["name"],
                         name.decode(errors="replace"))
        row = self.table("results.h5")[0]
        self.assertEqual((row["name"], row["demangled_name"]), ("'" + shown, "'" + shown))
        self.assertEqual(self.table("results.h5", "results.h5")[0]["after"], "'" + shown)
        for files in ["results.h5"], ["results.h5"] * 2:
            self.assertIn(shown, self.show(*files))
            for form in "text", "csv", "json":
                self.assertNotIn("\x1b", self.show(*files, "-f", form))


class ChangesTest(ReportTest):
    def test_keys_kernels_and_counters_that_changed(self):
        before = self.run_small(trace="gen:banks+stream:bytes=32KiB,kernels=2", output="a.h5")
        after = self.run_small("--set", "dram.channels=1", output="b.h5",
                               trace="gen:stream:bytes=32KiB,kernels=3")
        changes = json.loads(self.show("a.h5", "b.h5", "--format", "json"))
        self.assertEqual(changes["config"], [{"key": "dram.channels", "before": "2", "after": "1"}])
        self.assertEqual([(k["id_before"], k["id_after"]) for k in changes["kernels"]],
                         [(2, 1), (3, 2), (None, 3), (1, None)])
        first = changes["kernels"][0]["changes"]
        cycles = [before["kernels"][1]["cycles"], after["kernels"][0]["cycles"]]
        self.assertEqual(first["cycles"], cycles)
        self.assertNotIn("warp_instructions", first)
        self.assertIn(["kernel", "1", "cycles", *map(str, cycles)],
                      [list(row.values()) for row in self.table("a.h5", "b.h5")])
        text = self.show("a.h5", "b.h5")
        self.assertRegex(text, r"dram.channels +2 -> 1")
        self.assertRegex(text, rf"{cycles[0]:,} +{cycles[1]:,} +{cycles[0] / cycles[1]:.3f}")

    def test_a_run_does_not_differ_from_itself(self):
        self.run_small()
        text = self.show("results.h5", "results.h5")
        self.assertIn("No key differs", text)
        self.assertIn("None differs", text)


class OtherFilesTest(ReportTest):
    def test_file_of_the_first_format_opens(self):
        path = self.folder / "first.h5"
        path.write_bytes(lzma.decompress((ROOT / "tests/formats/results-v1.h5.xz").read_bytes()))
        report = self.report(path)
        self.assertEqual(report["format_version"], 1)
        self.assertEqual(report["kernels"][1]["shared.bank_conflicts"], 253952)
        self.assertEqual(report["kernels"][0]["l1.read_sectors"], 128)
        for form in FORMATS:
            self.assertTrue(self.show(path, "--format", form))

    def test_columns_are_found_by_name(self):
        before = self.run_small()["kernels"]
        text = self.show("results.h5")
        with self.edit() as file:
            totals = file.pop("totals")[:]
            kept = [key for key in reversed(totals.dtype.names) if key != "dram.activates"]
            file["totals"] = np.rec.fromarrays([totals[key] for key in kept] + [totals["cycles"]],
                                               names=kept + ["of.a.later.release"])
            latency = file["counters"].pop("latency")
            file["counters/latency"] = latency[:][:, :, -2::-1]
            file["counters/latency"].attrs["columns"] = latency.attrs["columns"][-2::-1]
            config = file.pop("config")
            file["config"] = config[:][config["key"] != b"dram.rfc"]
            file["config"].attrs.update(config.attrs)
        self.assertEqual(self.report("results.h5")["kernels"],
                         [{**kernel, "dram.activates": 0} for kernel in before])
        self.assertEqual(self.show("results.h5"), text)

    def test_newer_format_is_refused(self):
        self.run_small()
        with self.edit() as file:
            file.attrs["format_version"] = 2
        self.assertIn("format version 2", self.refusal("report", "results.h5"))

    def test_damaged_datasets_are_refused(self):
        for path in "totals", "kernels", "config", "counters/latency", "instructions":
            self.run_small()
            with self.edit() as file:
                chunk = file[path].id.get_chunk_info(0)
            with open(self.folder / "results.h5", "r+b") as file:
                file.seek(chunk.byte_offset + chunk.size // 2)
                file.write(b"damage")
            self.assertEqual(self.warploom("report", "results.h5", status=2).stderr,
                             f"warploom: results.h5 is damaged: cannot read /{path}\n")

    def test_files_that_are_not_ours(self):
        h5py.File(self.folder / "other.h5", "w").close()
        (self.folder / "empty.h5").touch()
        for name, part in (("other.h5", "not the results of a warploom run"), (".", "a directory"),
                           ("empty.h5", "not in HDF5's format"), ("missing.h5", "No such file")):
            self.assertIn(part, self.refusal("report", name))

    def test_a_report_never_replaces_results(self):
        self.run_small()
        shutil.copy(self.folder / "results.h5", self.folder / "copy")
        self.assertIn("its own input", self.refusal("report", "copy", "-o", "./copy"))
        self.assertIn("names a results file", self.refusal("report", "copy", "-o", "results.h5"))
        self.assertEqual(self.report("copy")["digest"], self.report("results.h5")["digest"])

    def test_bad_arguments(self):
        self.assertIn("no results file", self.refusal("report"))
        self.assertIn("unknown format 'xml'", self.refusal("report", "a", "--format", "xml"))
        self.assertIn("third file", self.refusal("report", "a", "b", "c"))
