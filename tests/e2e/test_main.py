"""What main() promises for every command, alone and under a launcher."""

import re
import shutil

from support import WARPLOOM, WarploomTest, launcher


class MainTest(WarploomTest):
    def test_version(self):
        self.assertRegex(self.warploom("--version").stdout, r"\Awarploom \d+\.\d+\.\d+\n\Z")

    def test_every_command_has_help_and_refuses_an_unknown_option(self):
        names = re.findall(r"^  ([a-z]+)  ", self.warploom("--help").stdout, re.MULTILINE)
        self.assertIn("config", names)
        for name in names:
            with self.subTest(name):
                alone = self.warploom(name, "--help")
                self.assertTrue(alone.stdout.startswith(f"Usage: warploom {name} "), alone.stdout)
                self.assertEqual(alone.stderr, "")
                self.assertEqual(self.warploom(name, "--help", ranks=2).stdout, alone.stdout)
                for ranks in None, 2:
                    self.assertIn("'--bogus'", self.refusal(name, "--bogus", ranks=ranks))

    def test_a_mistyped_command_gets_the_nearest(self):
        self.assertIn("did you mean 'config'?", self.refusal("cofnig", ranks=3))

    def test_no_command_is_refused(self):
        self.assertIn("--help", self.refusal())

    def test_every_rank_exits_with_the_status(self):
        script = f"'{WARPLOOM}' config --bogus; echo status $?"
        result = self.execute([*launcher(3), "sh", "-c", script])
        self.assertEqual(result.stdout.splitlines(), ["status 2"] * 3)

    def test_a_failed_write_to_standard_output_is_a_failure(self):
        with open("/dev/full", "w") as full:
            result = self.warploom("--help", stdout=full, status=1)
        self.assertIn("cannot write to standard output", result.stderr)


class LauncherTest(WarploomTest):
    """A launcher is known by its variables. The dynamic loader's log shows if MPI was loaded."""

    def assert_alone(self, **variables):
        result = self.warploom("--version", env={"LD_DEBUG": "files", **variables})
        self.assertIn("libc.so", result.stderr)
        self.assertNotIn("libwarploom_mpi", result.stderr)
        self.assertEqual(result.stdout.count("warploom"), 1)

    def test_without_a_launcher_mpi_is_not_loaded(self):
        self.assert_alone()

    def test_a_job_of_one_rank_does_not_load_mpi(self):
        self.assert_alone(OMPI_COMM_WORLD_SIZE="1", PMIX_RANK="0")

    def test_a_batch_script_is_alone_whatever_its_allocation(self):
        self.assert_alone(SLURM_JOB_ID="7", SLURM_NTASKS="8", SLURM_PROCID="0")

    def test_tasks_can_be_declared_separate(self):
        self.assert_alone(SLURM_STEP_NUM_TASKS="4", SLURM_PROCID="2", WARPLOOM_ALONE="1")

    def test_slurm_tasks_without_mpi_are_refused_once(self):
        first, second = (
            self.warploom("--version", status=2,
                          env={"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": str(task)})
            for task in range(2))
        self.assertIn("srun --mpi=pmix", first.stderr)
        self.assertEqual((first.stdout, second.stdout, second.stderr), ("", "", ""))

    def test_the_launcher_of_another_mpi_library_is_refused(self):
        message = self.refusal("--version", env={"PMI_SIZE": "2", "PMI_RANK": "0"})
        self.assertIn("MPI sees each one alone", message)

    def test_mpirun_inside_a_slurm_step_of_one_task_is_one_job(self):
        result = self.warploom("--version", ranks=2, env={"SLURM_STEP_NUM_TASKS": "1"})
        self.assertEqual(result.stdout.count("warploom"), 1)

    def test_the_users_own_choice_of_transport_is_kept(self):
        def uses_tcp(**variables):
            variables["OMPI_MCA_btl_base_verbose"] = "100"
            log = self.warploom("--version", ranks=2, env=variables).stderr
            self.assertIn("component self", log)
            return "component tcp" in log

        self.assertFalse(uses_tcp())
        self.assertTrue(uses_tcp(OMPI_MCA_btl="self,tcp"))
        (self.folder / ".openmpi").mkdir()
        (self.folder / ".openmpi" / "mca-params.conf").write_text("btl = self,tcp\n")
        self.assertTrue(uses_tcp(HOME=str(self.folder)))

    def test_a_copy_of_the_executable_still_finds_mpi(self):
        copy = shutil.copy(WARPLOOM, self.folder)
        result = self.warploom("--version", ranks=2, executable=copy)
        self.assertEqual(result.stdout.count("warploom"), 1)
