"""Ranks on two hosts, which are network namespaces joined by a virtual cable."""

import json
import os
import shutil

from support import ROOT, WARPLOOM, WarploomTest

ADDRESSES = ["10.0.0.1", "10.0.0.2"]
DEMO = [ROOT / "traces" / "demo", "--gpu", "qv100"]


class TwoHostsTest(WarploomTest):
    def setUp(self):
        super().setUp()
        if not shutil.which("ip"):
            self.skipTest("iproute2 is not installed")
        self.hosts = [f"warploom-{os.getpid()}-{name}" for name in "ab"]
        for host in self.hosts:
            self.set_up_or_skip("ip", "netns", "add", host)
            self.addCleanup(self.execute, ["ip", "netns", "delete", host])
        self.set_up_or_skip("ip", "link", "add", "cable", "netns", self.hosts[0], "type", "veth",
                            "peer", "name", "cable", "netns", self.hosts[1])
        for host, address in zip(self.hosts, ADDRESSES):
            self.execute(["ip", "-n", host, "address", "add", f"{address}/24", "dev", "cable"])
            for device in "lo", "cable":
                self.execute(["ip", "-n", host, "link", "set", device, "up"])

    def set_up_or_skip(self, *words):
        result = self.execute(words, status=None)
        if result.returncode != 0:
            self.skipTest(f"cannot make network namespaces here: {result.stderr.strip()}")

    def remote_shell(self):
        """Stands in for ssh to the second host, which gets its own name and temporary folder."""
        script = self.folder / "remote-shell"
        script.write_text(f"""#!/bin/sh
            shift
            export TMPDIR=$(mktemp -d -p '{self.folder}')
            exec ip netns exec {self.hosts[1]} unshare --uts sh -c "hostname second; $*"
            """)
        script.chmod(0o755)
        return script

    def bytes_on_the_cable(self):
        link = self.execute(["ip", "-n", self.hosts[0], "-json", "-stats", "link", "show", "cable"])
        return json.loads(link.stdout)[0]["stats64"]["rx"]["bytes"]

    def run_across(self, *arguments):
        self.execute(["ip", "netns", "exec", self.hosts[0], "mpirun", "--allow-run-as-root",
                      "--mca", "plm_rsh_agent", self.remote_shell(), "--mca", "btl", "self,tcp",
                      "--bind-to", "none", "--host", f"{ADDRESSES[0]}:2,{ADDRESSES[1]}:1",
                      WARPLOOM, *arguments])

    def test_the_digest_is_that_of_one_rank(self):
        self.run_across("--version")
        to_start = self.bytes_on_the_cable()
        self.run_across("run", *DEMO, "-o", "across.h5")
        self.assertGreater(self.bytes_on_the_cable(), 4 * to_start)
        self.assertEqual(self.report("across.h5")["digest"], self.simulate(*DEMO)["digest"])
