"""`warploom compare`, on exports made from a run's own figures with known errors."""

import csv
import json
import re
import statistics

from pages import HOSTILE, PageTest, needs_chromium

KERNELS = [("_ZN3lib4tileILi32ELb1EEEvPf", 100, 0), ("_Z5scalePfi", 2000, 0), (HOSTILE, 700, 0)]
PROFILED = ["void tile<(int)32, (bool)1>(float *)", "scale(float *, int)", HOSTILE]
ERRORS = [0.25, -0.5, 0]


class Compare(PageTest):
    def setUp(self):
        super().setUp()
        self.kernels = self.simulate_kernels(KERNELS)["kernels"]
        self.cycles = [k["cycles"] / (1 + error) for k, error in zip(self.kernels, ERRORS)]

    def export(self, order=(0, 1, 2), names=PROFILED, sms=80):
        """A German raw page below a program's output. Each block reads 128 bytes from DRAM."""
        def german(value):
            return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))

        with open(self.folder / "ncu.csv", "w", newline="") as file:
            file.write("==PROF== Connected to process 7\nTest passed\n")
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows([
                ["ID", "Kernel Name", "launch__grid_size", "launch__block_size",
                 "gpc__cycles_elapsed.avg", "dram__bytes_read.sum",
                 "device__attribute_multiprocessor_count"],
                ["", "", "", "", "cycle", "Kbyte", ""],
                *([place, names[i], KERNELS[i][1], 32, german(self.cycles[i]),
                   german(KERNELS[i][1] * 0.128), sms] for place, i in enumerate(order))])

    def compare(self, *options):
        return self.warploom("compare", "results.h5", "ncu.csv", *options).stdout

    def as_json(self, *options):
        return json.loads(self.compare("--format", "json", *options))

    def test_errors_correlation_and_worst_first(self):
        self.export(order=(2, 0, 1))
        found = self.as_json()
        cycles, reads = found["counters"]
        self.assertEqual([(k["id"], k["nsight_id"]) for k in found["kernels"]],
                         [(2, 2), (1, 1), (3, 0)])
        self.assertAlmostEqual(cycles["mean_error"], 0.25, places=4)
        self.assertAlmostEqual(cycles["bias"], -0.25 / 3, places=4)
        self.assertAlmostEqual(cycles["worst_error"], -0.5, places=4)
        self.assertAlmostEqual(cycles["correlation"], statistics.correlation(
            [k["cycles"] for k in self.kernels], self.cycles), places=4)
        self.assertEqual(reads["key"], "dram.read_sectors")
        self.assertAlmostEqual(found["kernels"][0]["counters"][reads["key"]]["measured"], 8000)
        self.assertEqual((found["notes"], found["unmatched"]), ([], []))
        self.assertRegex(self.compare(), r"(?s)cycles +3 .* 25\.0%.* -50\.0%  scale\(float")

    def test_an_ambiguous_match_is_left_out_until_settled(self):
        self.export(order=(0, 1, 1, 2))
        found = self.as_json()
        self.assertEqual([k["id"] for k in found["kernels"]], [1, 3])
        self.assertIn("ambiguous", found["notes"][0])
        self.assertEqual([(u["side"], u["id"]) for u in found["unmatched"]],
                         [("results", 2), ("export", 1), ("export", 2)])
        self.assertEqual(self.as_json("--in-order")["kernels"][0]["nsight_id"], 1)
        self.assertEqual(self.as_json("--pair", "2=2")["kernels"][0]["nsight_id"], 2)

    def test_doubts_are_noted(self):
        self.export(names=["a", "b", "c"], sms=46)
        notes = self.as_json()["notes"]
        self.assertIn("names differ", notes[0])
        self.assertIn("46 SMs", notes[1])

        (self.folder / "ncu.csv").write_text(
            "ID,Kernel Name,dram__bytes_read.sum,l1tex__data_pipe_lsu_wavefronts_mem_shared.sum\n"
            ",,Mbyte,\n0,tile,0.01,0\n1,scale,2.56,64000\n")
        notes = self.as_json()["notes"]
        self.assertRegex(notes[0], r"^Rounded .*: dram.read_sectors \(1 kernel\)")
        self.assertRegex(notes[1], r"^Zero .*: shared.passes \(1 kernel\)")

    def test_refusals_name_the_cause_and_leave_files_alone(self):
        self.export(order=(0, 0))
        before = (self.folder / "ncu.csv").read_bytes()
        for options, cause in [([], "ambiguous"), (["--kernel", "2"], "no kernel matches"),
                               (["--pair", "9=0"], "id 9"), (["--pair", "1"], "KERNEL=ID"),
                               (["--decimal", "point"], "ncu.csv:5"),
                               (["--in-order", "-o", "ncu.csv"], "ncu.csv")]:
            with self.subTest(options):
                self.assertIn(cause, self.refusal("compare", "results.h5", "ncu.csv", *options))
        self.assertIn("not UTF-8", self.refusal("compare", "results.h5", "results.h5"))
        self.assertEqual((self.folder / "ncu.csv").read_bytes(), before)

    @needs_chromium
    def test_page_has_a_plot_for_each_counter(self):
        self.export()
        seen = self.probe(self.compare("--format", "html"), """
            all(".chart svg").forEach((plot) => hover(plot, 0.5));
            return { plots: texts(".multiples h3"), cells: texts("td") };""")
        self.assertEqual(seen["plots"][0], "cycles25.0% error")
        self.assertEqual(len(seen["plots"]), 2)
        self.assertIn(HOSTILE, seen["cells"])

    @needs_chromium
    def test_the_page_of_plots_also_draws_lines_and_bars(self):
        self.export()
        plots = [{"kind": kind, "title": kind, "series": 0, "x": 1, "y": 2}
                 for kind in ("line", "bar")]
        content = json.dumps({"kind": "plots", "title": "Ways", "facts": [], "blocks": [{
            "title": "Points", "plots": plots,
            "columns": [{"label": "Trace", "format": "text"}, {"label": "Ways", "format": "number"},
                        {"label": "Speed-up", "format": "times"}],
            "rows": [["a", 12, 1], ["a", 24, 1.5], ["a", 48, 2], ["b", 12, 1], ["b", 48, None]]}]})
        page = re.sub(r'(id="data-plots">)[^<]*', lambda tag: tag[1] + content,
                      self.compare("--format", "html"))
        seen = self.probe(page, """
            hover(all(".chart svg")[1], 0.5);
            return texts(".legend span:not(.swatch), .tooltip b");""")
        self.assertEqual(seen, ["a", "b", "a", "b", "a", "24", "1.50×"])
