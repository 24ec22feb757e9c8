"""The HTML report in Chromium, and the Perfetto timeline."""

import json

from pages import HOSTILE, PageTest, needs_chromium

KERNELS = [("_Z5scalePfi", 8, 0), (HOSTILE, 4000, 7), ("_Z5scalePfi", 600, 0)]


@needs_chromium
class HtmlReport(PageTest):
    def page(self, *files):
        return self.warploom("report", *(files or ["results.h5"]), "--format", "html").stdout

    def test_kernels_can_be_sorted_filtered_and_chosen(self):
        kernels = self.simulate_kernels(KERNELS)["kernels"]
        seen = self.probe(self.page(), """
            const column = (n) => texts(`#kernels tbody td:nth-child(${n})`);
            const seen = { names: column(2), cycles: column(3) };
            press("#kernels th button", "Id");
            seen.byId = column(1);
            Object.assign(all("#kernels input")[0], { value: "SCALE" })
              .dispatchEvent(new Event("input"));
            seen.filtered = column(1);
            all("#kernels tbody tr")[1].click();
            settle();
            return { ...seen, address: location.hash, tiles: texts(".tile .note"),
                     page: texts("#page")[0] };""")
        self.assertEqual(seen["names"], [HOSTILE, "scale(float*, int)", "scale(float*, int)"])
        self.assertEqual(seen["cycles"], [f"{kernels[i]['cycles']:,}" for i in (1, 2, 0)])
        self.assertEqual(seen["byId"], ["1", "2", "3"])
        self.assertEqual(seen["filtered"], ["1", "3"])
        self.assertEqual(seen["address"], "#kernel-3")
        self.assertEqual(seen["tiles"][0], f"{kernels[2]['cycles']:,} cycles")
        self.assertIn("75 KiB read", seen["page"])  # 600 warps of 128 bytes
        self.assertIn("Shared stores60018,60031", seen["page"])

    def test_every_scope_and_tooltip_draws_and_names_stay_text(self):
        self.simulate_kernels(KERNELS)
        titles = self.probe(self.page(), """
            const addresses = ["function-0", "function-1", "stream-0", "whole-0", "kernel-2"];
            return addresses.map((address) => {
              location.hash = address;
              settle();
              all("details").forEach((details) => details.dispatchEvent(new Event("toggle")));
              for (const element of all("svg, svg g, .stack div, .bars > div")) hover(element, 0.5);
              return all("nav h2")[0].title;
            });""")
        self.assertCountEqual(titles[:2], ["scale(float*, int)", HOSTILE])
        self.assertEqual(titles[2:], ["Stream 0", "Whole run", HOSTILE])

    def test_a_run_cut_short_without_caches_draws(self):
        self.simulate_kernels(KERNELS[:1], "--set", "limit.cycles=10", "--set", "l1.enabled=no",
                              "--set", "l2.enabled=no")
        self.assertIn("Cut short", self.probe(self.page(), 'return texts("#page")[0];'))

    def test_a_long_list_keeps_few_rows_in_the_page(self):
        self.simulate_kernels([(f"k{i}", 1, 0) for i in range(300)], "--set", "sm.count=2")
        seen = self.probe(self.page(), """
            press("#kernels th button", "Id");
            const list = all("#kernels .scroller")[0];
            list.scrollTop = list.scrollHeight;
            list.dispatchEvent(new Event("scroll"));
            return texts("#kernels tbody td:nth-child(2)");""")
        self.assertLess(len(seen), 40)
        self.assertEqual(seen[-1], "k299")

    def test_two_files_show_what_changed(self):
        self.simulate_kernels(KERNELS[:1], "--set", "l2.ways=8", output="before.h5")
        self.simulate_kernels(KERNELS[:2], "--set", "l2.ways=12", output="after.h5")
        seen = self.probe(self.page("before.h5", "after.h5"),
                          'return texts("#changes tbody tr, #changes .notice");')
        self.assertIn("l2.ways812", seen)
        self.assertIn("sm.blocks84,008+50,000%", seen)
        self.assertIn("Only in this run: 1 kernel, which its totals include.", seen)


class Perfetto(PageTest):
    def test_kernels_lie_on_their_streams_and_tracks_add_up(self):
        kernels = self.simulate_kernels(KERNELS, "--set", "clock.core=1000 MHz")["kernels"]
        timeline = self.warploom("report", "results.h5", "--format", "perfetto").stdout
        events = json.loads(timeline)["traceEvents"]
        streams = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        slices = sorted((e for e in events if e["ph"] == "X"), key=lambda e: e["args"]["id"])
        self.assertEqual([streams[e["tid"]] for e in slices], ["Stream 0", "Stream 7", "Stream 0"])
        self.assertEqual(slices[1]["name"], HOSTILE)
        self.assertEqual([round(1000 * e["dur"]) for e in slices], [k["cycles"] for k in kernels])

        track = [e for e in events if e["name"] == "Warp instructions"]
        issued = sum(a["args"]["per cycle"] * 1000 * (b["ts"] - a["ts"])
                     for a, b in zip(track, track[1:]))
        self.assertAlmostEqual(issued, 5 * (8 + 4000 + 600), places=3)
