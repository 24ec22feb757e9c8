"""Opens pages in headless Chromium, and makes small traces with chosen kernel names."""

import html
import json
import os
import re
import shutil
import unittest

from support import WarploomTest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--window-size=1400,1000", "--enable-logging=stderr",
         *(["--no-sandbox"] if os.geteuid() == 0 else [])]
needs_chromium = unittest.skipUnless(CHROMIUM, "no chromium on PATH")

HOSTILE = "=</script><!--<script>window.injected=1</script><img src=x onerror=injected=1>\"'&amp;"

# What a probe may use. A change of address is announced late, so `settle` announces it at once.
PROBE = """<script>{
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const press = (selector, text) => all(selector).find((e) => e.textContent.includes(text)).click();
const settle = () => dispatchEvent(new Event("hashchange"));
const hover = (element, share) => {
  const box = element.getBoundingClientRect();
  element.dispatchEvent(new PointerEvent("pointermove",
    { clientX: box.left + share * box.width, clientY: box.top + box.height / 2 }));
};
const answer = (() => { %s })();
const drawn = document.getElementById("page").innerHTML;
document.body.dataset.probe = JSON.stringify({
  answer, injected: "injected" in window || all("img").length > 0,
  nonsense: drawn.match(/.{0,80}(NaN|undefined|Infinity|\\[object).{0,40}/)?.[0] ?? null });
}</script></body>"""


def kernel_text(number, name, blocks, stream):
    """Each block's one warp reads 4 sectors, makes a 32-way shared store, adds and writes."""
    lines = [f"-kernel name = {name}", f"-kernel id = {number}", f"-grid dim = ({blocks},1,1)",
             "-block dim = (32,1,1)", "-shmem = 4096", "-nregs = 16", "-binary version = 70",
             f"-cuda stream id = {stream}", "-shmem base_addr = 0x00007f0000000000",
             "-local mem base_addr = 0x00007f1000000000", "-accelsim tracer version = 3", "",
             "#traces format = PC mask dest_num [reg_dests] opcode src_num [reg_srcs] mem_width"]
    for block in range(blocks):
        address = (number << 24) + 256 * block
        lines += ["#BEGIN_TB", f"thread block = {block},0,0", "warp = 0", "insts = 5",
                  f"0000 ffffffff 1 R2 LDG.E 1 R4 4 1 {address:#x} 4",
                  "0010 ffffffff 0 STS 2 R5 R2 4 1 0x7f0000000000 128",
                  "0020 ffffffff 1 R3 FADD 2 R2 R2 0",
                  f"0030 ffffffff 0 STG.E 2 R6 R3 4 1 {address + 128:#x} 4",
                  "0040 ffffffff 0 EXIT 0 0", "#END_TB"]
    return "\n".join(lines) + "\n"


class PageTest(WarploomTest):
    def simulate_kernels(self, kernels, *arguments, **options):
        """Each kernel is (name, blocks, stream). Their ids count from 1."""
        trace = self.folder / "trace"
        trace.mkdir(exist_ok=True)
        files = [f"kernel-{number}.traceg" for number in range(1, len(kernels) + 1)]
        for number, (file, kernel) in enumerate(zip(files, kernels), 1):
            (trace / file).write_text(kernel_text(number, *kernel))
        (trace / "kernelslist.g").write_text("\n".join(files) + "\n")
        return self.simulate(trace, "--gpu", "qv100", *arguments, **options)

    def probe(self, page, script):
        """Returns what `script` does, once the page is seen to draw without a fault."""
        path = self.folder / "probed.html"
        before, _, after = page.rpartition("</body>")
        path.write_text(before + PROBE % script + after, encoding="utf-8")
        result = self.execute([CHROMIUM, *FLAGS, f"--user-data-dir={self.folder / 'browser'}",
                               "--dump-dom", path.as_uri()], encoding="utf-8")
        self.assertEqual([line for line in result.stderr.splitlines() if ":CONSOLE" in line], [])
        found = json.loads(html.unescape(re.search(r'data-probe="([^"]*)"', result.stdout)[1]))
        self.assertFalse(found["injected"])
        self.assertIsNone(found["nonsense"])
        return found["answer"]
