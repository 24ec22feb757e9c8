"""An installed copy, moved to another folder, does all that the built one does."""

import re
import shlex
import shutil

from support import WARPLOOM, WarploomTest, command, launcher


class InstallTest(WarploomTest):
    def setUp(self):
        super().setUp()
        self.execute(["cmake", "--install", WARPLOOM.parent, "--prefix", self.folder / "first"])
        self.prefix = (self.folder / "first").rename(self.folder / "moved here")
        self.installed = self.prefix / "bin" / "warploom"

    def remove_mpi_module(self):
        next(self.prefix.rglob("libwarploom_mpi.so")).unlink()

    def complete(self, *words):
        """What Tab offers for the last of the words."""
        line = [str(self.installed), *words]
        script = f"""
            source {shlex.quote(str(self.prefix))}/share/bash-completion/completions/warploom
            COMP_WORDS=({shlex.join(line)}) COMP_CWORD={len(words)}
            _warploom {shlex.join([line[0], line[-1], line[-2]])}
            echo "${{COMPREPLY[@]}}" """
        return self.execute(["bash", "-c", script]).stdout.split()

    def test_it_runs_its_demo_on_a_preset_to_the_same_digest(self):
        demo = [self.prefix / "share/warploom/traces/demo", "--gpu", "qv100"]
        installed = self.simulate(*demo, ranks=2, executable=self.installed)
        self.assertGreater(installed["kernels"][0]["cycles"], 0)
        self.assertEqual(installed["digest"], self.simulate(*demo)["digest"])

    def test_it_uses_its_own_mpi_module(self):
        result = self.warploom("--version", ranks=2, executable=self.installed)
        self.assertEqual(result.stdout.count("warploom"), 1)
        self.remove_mpi_module()
        result = self.warploom("--version", ranks=2, executable=self.installed, status=1)
        self.assertIn("cannot load MPI", result.stderr)

    def test_a_missing_module_is_reported_though_the_first_rank_is_late(self):
        self.remove_mpi_module()
        script = 'if [ "$OMPI_COMM_WORLD_RANK" = 0 ]; then sleep 0.3; fi; exec "$0" --version'
        result = self.execute([*launcher(2), "sh", "-c", script, self.installed], status=1)
        self.assertIn("cannot load MPI", result.stderr)

    def test_a_module_that_only_a_later_rank_lacks_is_reported(self):
        self.remove_mpi_module()
        words = [*command("--version", ranks=1), ":", "-np", "1", self.installed, "--version"]
        self.assertIn("cannot load MPI", self.execute(words, status=1).stderr)

    def test_it_also_goes_by_the_name_of_accel_sim(self):
        self.assertTrue((self.prefix / "bin" / "accel-sim.out").samefile(self.installed))

    def test_the_man_page_has_every_option_of_every_command(self):
        if not shutil.which("man"):
            self.skipTest("man is not installed")
        page = self.execute(["man", "--warnings", "-l", self.prefix / "share/man/man1/warploom.1"],
                            env={"MANWIDTH": "200", "LC_ALL": "C"})
        self.assertEqual(page.stderr, "")
        names = [word for word in self.complete("") if not word.startswith("-")]
        self.assertIn("sweep", names)
        for name in names:
            section = page.stdout.split(f"\nWARPLOOM {name.upper()}\n")[1].split("\nWARPLOOM ")[0]
            for option in re.findall(r"--[a-z-]+[a-z]", self.warploom(name, "--help").stdout):
                self.assertIn(option, section)

    def test_completion_of_commands_options_and_presets(self):
        self.assertEqual(self.complete("conf"), ["config"])
        self.assertEqual(self.complete("config", "--se"), ["--set"])
        self.assertEqual(self.complete("run", "--gpu", "qv"), ["qv100"])
        self.assertEqual(self.complete("run", "--gpu", "=", "qv"), ["qv100"])
        self.assertEqual(self.complete("run", "some/fi"), [])

    def test_completion_of_a_sweep(self):
        self.assertEqual(self.complete("sw"), ["sweep"])
        self.assertEqual(self.complete("sweep", "--va"), ["--vary"])
        self.assertEqual(self.complete("sweep", "--vary", "l2.way"), ["l2.ways="])
        self.assertEqual(self.complete("sweep", "--vary", "gp"), ["gpu="])

    def test_the_job_scripts_are_ready_to_run(self):
        scripts = self.prefix / "share/warploom/slurm"
        self.execute([scripts / "sweep.sbatch", "gen:reuse"], env={
            "WARPLOOM": str(self.installed),
            **{f"SLURM_ARRAY_TASK_{name}": "1" for name in ("ID", "MIN", "MAX", "COUNT")}})
        self.assertEqual(len(list(self.folder.glob("sweep/points/*.h5"))), 1)
