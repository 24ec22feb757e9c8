"""The manual's examples run, and its links lead somewhere."""

import os
import re
import sys

import pandas

from support import ROOT, WARPLOOM, WarploomTest


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def wording(line):
    """A line without its figures, which move as the model is tuned."""
    figure = r"[\d,.]*\d%?( [kMGT]\b| [kKMGTnum]?i?(B/s|B|s)\b)?|#"
    return " ".join(re.sub(figure, "", line).split())


class ManualTest(WarploomTest):
    def setUp(self):
        super().setUp()
        (self.folder / "traces").symlink_to(ROOT / "traces")
        (self.folder / "build").symlink_to(WARPLOOM.parent)

    def shell(self, script):
        path = f"{WARPLOOM.parent}{os.pathsep}{os.environ['PATH']}"
        return self.execute(["sh", "-ec", script], env={"PATH": path}).stdout

    def test_counter_reference_is_current(self):
        self.assertEqual((ROOT / "docs" / "counters.md").read_text(),
                         self.warploom("report", "--reference").stdout,
                         "run: warploom report --reference -o docs/counters.md")

    def test_python_examples_run(self):
        self.shell("".join(blocks("results.md", "sh")))
        examples = "".join(blocks("results.md", "python"))
        printed = self.execute([sys.executable, "-c", examples]).stdout
        for word in "dram.share_of_peak", "network_back", "stall.memory", "miss":
            self.assertIn(word, printed)

    def test_the_example_of_a_sweep_runs(self):
        self.shell("".join(blocks("sweeps.md", "sh")))
        printed = self.execute([sys.executable, "-c", *blocks("sweeps.md", "python")]).stdout
        self.assertRegex(printed, r"\n12 +1\.0+ +1\.0+\n24 ")

    def test_the_examples_of_packing_run(self):
        printed = self.shell("".join(blocks("traces.md", "sh")))
        self.assertIn("limited by", printed)
        self.assertTrue((self.folder / "demo-text" / "kernelslist.g").exists())

    def test_the_first_study_gains_from_a_larger_l2(self):
        (study,) = [script for script in blocks("../README.md", "sh") if " sweep " in script]
        self.shell(study)
        (table,) = self.folder.glob("*/table.csv")
        speedups = list(pandas.read_csv(table).speedup)
        self.assertGreater(speedups[-1], speedups[0])

    def test_links_lead_to_pages_and_headings(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("[!.]*/*.md")]:
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_worked_examples_print_what_they_show(self):
        scripts, outputs = blocks("questions.md", "sh"), blocks("questions.md", "text")
        self.assertEqual((len(scripts), len(outputs)), (5, 5))
        for script, output in zip(scripts, outputs):
            printed = set(map(wording, self.shell(script).splitlines()))
            for line in output.splitlines():
                self.assertIn(wording(line), printed, script)
