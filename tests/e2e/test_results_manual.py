"""The manual's pages on results say what the product does."""

import os
import re
import sys

from support import ROOT, WARPLOOM, WarploomTest


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)


def wording(line):
    """A line without its figures, which move as the model is tuned."""
    figure = r"[\d,.]*\d%?( [kMGT]\b| [kKMGTnum]?i?(B/s|B|s)\b)?|#"
    return " ".join(re.sub(figure, "", line).split())


class ManualTest(WarploomTest):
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
        self.shell(f"ln -s '{ROOT}/traces' .\n" + "".join(blocks("sweeps.md", "sh")))
        printed = self.execute([sys.executable, "-c", *blocks("sweeps.md", "python")]).stdout
        self.assertRegex(printed, r"\n12 +1\.0+ +1\.0+\n24 ")

    def test_worked_examples_print_what_they_show(self):
        scripts, outputs = blocks("questions.md", "sh"), blocks("questions.md", "text")
        self.assertEqual((len(scripts), len(outputs)), (5, 5))
        for script, output in zip(scripts, outputs):
            printed = set(map(wording, self.shell(script).splitlines()))
            for line in output.splitlines():
                self.assertIn(wording(line), printed, script)
