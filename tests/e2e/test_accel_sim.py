"""warploom called as accel-sim.out is, and the log that Accel-Sim's scripts read."""

import re

from support import WARPLOOM, WarploomTest

ACCEL_SIM = WARPLOOM.with_name("accel-sim.out")
EXIT_MARKER = "GPGPU-Sim: *** exit detected ***"
LIMIT_MARKER = "GPGPU-Sim: ** break due to reaching the maximum cycles (or instructions) **"
# The job monitor takes any of these, anywhere in a line, for a verdict.
VERDICTS = "passed|PASSED|failed|Failed|FAILED|Assertion|Aborted|PBS|deadlock"
HOST_LINES = "gpgpu_simulation_", "gpgpu_silicon_"
L1, L2 = "Total_core_cache_stats_breakdown", "L2_cache_stats_breakdown"

CONFIG = """-gpgpu_n_clusters 2 -gpgpu_n_cores_per_cluster 1 -gpgpu_n_mem 2
-gpgpu_shader_core_pipeline 2048:32 -gpgpu_shader_registers 65536 -gpgpu_coalesce_arch 70
-gpgpu_cache:dl1 S:4:128:64,L:T:m:L:L,A:512:8,16:0,32 -gpgpu_flush_l1_cache 1
-gpgpu_cache:dl2 S:32:128:24,L:B:m:L:P,A:192:4,32:0,32 -gpgpu_cache:dl2_texture_only 0
-gpgpu_clock_domains 1000:1000:1000:1000 -gpgpu_l2_rop_latency 160 -network_mode 2
"""
TRACE_CONFIG = "-trace_opcode_latency_initiation_int 2,2\n"
FILES = ["-config", "gpgpusim.config", "-config", "trace.config"]

# Each waits for the one before, by R2. A warp's 128 bytes are four sectors.
LOAD = "ffffffff 1 R2 LDG.E 1 R2 4 1 0x7f0000000000 4"
STORE = "0000ffff 0 STG.E 2 R4 R2 4 1 0x7f0000100000 4"
LOCAL_LOAD = "ffffffff 1 R2 LDL 1 R2 4 1 0xfffc00 0"
LOCAL_STORE = "ffffffff 0 STL 2 R1 R2 4 1 0xfffc00 0"
ATOMIC = "ffffffff 1 R2 ATOMG.E.ADD 1 R2 4 1 0x7f0000000000 4"
CONFLICTING = "ffffffff 1 R2 LDS 1 R2 4 1 0x0 128"


def kernel_text(name, number, stream, instructions):
    lines = [*instructions, "ffffffff 0 EXIT 0 0"]
    return "\n".join([
        f"-kernel name = {name}", f"-kernel id = {number}", "-grid dim = (1,1,1)",
        "-block dim = (32,1,1)", "-shmem = 4096", "-nregs = 16", "-binary version = 70",
        f"-cuda stream id = {stream}", "-accelsim tracer version = 3", "", "#BEGIN_TB",
        "thread block = 0,0,0", "warp = 0", f"insts = {len(lines)}",
        *(f"{16 * index:04x} {line}" for index, line in enumerate(lines)), "#END_TB", ""])


def kernels_in(log):
    """Each kernel's lines, as the text after `name =`."""
    return [dict(re.findall(r"^\s*(\S.*?) += +(.*?) *$", block, re.MULTILINE))
            for block in re.split(r"^(?=kernel_name = )", log, flags=re.MULTILINE)[1:]]


def column(log, name):
    return [int(kernel[name]) for kernel in kernels_in(log)]


def model_lines(log):
    return [line for line in log.splitlines() if not line.startswith(HOST_LINES)]


class AccelSimTest(WarploomTest):
    def setUp(self):
        super().setUp()
        (self.folder / "gpgpusim.config").write_text(CONFIG)
        (self.folder / "trace.config").write_text(TRACE_CONFIG)
        (self.folder / "traces").mkdir()
        self.write_trace(first=[LOAD, LOAD, STORE], second=[LOAD, CONFLICTING])

    def write_trace(self, **kernels):
        """Each kernel gets a stream of its own."""
        files = [f"kernel-{number}.traceg" for number in range(1, len(kernels) + 1)]
        for index, (name, instructions) in enumerate(kernels.items()):
            (self.folder / "traces" / files[index]).write_text(
                kernel_text(name, index + 1, index + 1, instructions))
        (self.folder / "traces" / "kernelslist.g").write_text("\n".join(files) + "\n")

    def log(self, *arguments, **options):
        """Of a run that succeeds and leaves standard error empty."""
        result = self.warploom("-trace", "traces/kernelslist.g", *FILES, *arguments, **options)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_counts_are_running_totals(self):
        log = self.log()
        self.assertEqual([kernel["kernel_name"] for kernel in kernels_in(log)], ["first", "second"])
        expected = {
            "kernel_launch_uid": [1, 2],
            "gpu_sim_insn": [112, 96],
            "gpu_tot_sim_insn": [112, 208],
            "gpgpu_n_tot_w_icount": [4, 7],
            "gpgpu_n_shmem_bkconflict": [0, 31],
            f"{L1}[GLOBAL_ACC_R][TOTAL_ACCESS]": [8, 12],
            f"{L1}[GLOBAL_ACC_R][HIT]": [4, 4],
            f"{L1}[GLOBAL_ACC_R][MISS]": [4, 8],
            f"{L1}[GLOBAL_ACC_W][TOTAL_ACCESS]": [2, 2],
            f"{L2}[GLOBAL_ACC_R][TOTAL_ACCESS]": [4, 8],
            f"{L2}[GLOBAL_ACC_R][HIT]": [0, 4],
            f"{L2}[GLOBAL_ACC_W][TOTAL_ACCESS]": [2, 2],
            "total dram reads": [4, 4],
            "total dram writes": [0, 0],
        }
        self.assertEqual({name: column(log, name) for name in expected}, expected)

    def test_local_memory_is_counted_apart(self):
        self.write_trace(spills=[LOCAL_LOAD, LOCAL_LOAD, LOCAL_STORE, LOAD])
        log = self.log()
        expected = {
            f"{L1}[LOCAL_ACC_R][TOTAL_ACCESS]": [8], f"{L1}[LOCAL_ACC_R][HIT]": [4],
            f"{L1}[LOCAL_ACC_W][TOTAL_ACCESS]": [4], f"{L1}[LOCAL_ACC_W][HIT]": [4],
            f"{L2}[LOCAL_ACC_R][TOTAL_ACCESS]": [4], f"{L2}[LOCAL_ACC_R][MISS]": [4],
            f"{L2}[LOCAL_ACC_W][TOTAL_ACCESS]": [4], f"{L2}[LOCAL_ACC_W][HIT]": [4],
            **{f"{cache}[GLOBAL_ACC_R][TOTAL_ACCESS]": [4] for cache in (L1, L2)},
            **{f"{cache}[GLOBAL_ACC_W][TOTAL_ACCESS]": [0] for cache in (L1, L2)},
        }
        self.assertEqual({name: column(log, name) for name in expected}, expected)

    def test_an_atomic_is_a_read_of_the_l2(self):
        self.write_trace(adds=[ATOMIC])
        log = self.log()
        self.assertEqual(column(log, f"{L1}[GLOBAL_ACC_R][TOTAL_ACCESS]"), [0])
        self.assertEqual(column(log, f"{L2}[GLOBAL_ACC_R][TOTAL_ACCESS]"), [4])

    def test_rates_follow_from_the_cycles(self):
        log = self.log()
        first, second = column(log, "gpu_sim_cycle")
        self.assertEqual(column(log, "gpu_tot_sim_cycle"), [first, first + second])
        last = kernels_in(log)[1]
        self.assertEqual(last["gpu_ipc"], f"{96 / second:.4f}")
        self.assertEqual(last["gpu_tot_ipc"], f"{208 / (first + second):.4f}")
        self.assertEqual(last["L2_BW"], f"{4 * 32 / second:.4f} GB/Sec")  # a cycle is 1 ns

    def test_overlapping_kernels_share_their_cycles(self):
        log = self.log("-gpgpu_concurrent_kernel_sm", "1")
        spans = [range(kernel["start_cycle"], kernel["start_cycle"] + kernel["cycles"])
                 for kernel in self.report("results.h5")["kernels"]]
        total = column(log, "gpu_tot_sim_cycle")[-1]
        self.assertEqual(total, len(set(spans[0]) | set(spans[1])))
        self.assertLess(total, sum(column(log, "gpu_sim_cycle")))

    def test_the_log_has_the_markers_and_forms_that_scripts_need(self):
        log = self.log()
        self.assertRegex(log, r"\AAccel-Sim \[build \S+\]\n.*GPGPU-Sim \[build \S+\]")
        self.assertRegex(log, rf"\n\s+{L2}\[GLOBAL_ACC_R\]\[HIT\] = ")
        self.assertRegex(log, r"\ngpu_occupancy = [\d.]+%")
        self.assertRegex(log, r"\ngpgpu_simulation_time = .* sec \([1-9]\d* sec\)\n")
        self.assertRegex(log, r"\ngpgpu_simulation_rate = \d+ \(inst/sec\)\n")
        self.assertEqual(log.splitlines()[-1], EXIT_MARKER)
        self.assertNotIn(LIMIT_MARKER, log)
        self.assertNotRegex(log, VERDICTS)

    def test_the_launcher_finds_one_build_name_in_the_executable(self):
        names = re.findall(rb"accelsim-commit[!-~]*", ACCEL_SIM.read_bytes())
        self.assertEqual(len(names), 1)
        self.assertIn(f"[build {names[0].decode()}]", self.log())

    def test_a_limit_marks_the_last_kernel_as_cut(self):
        log = self.log("-gpgpu_max_cycle", "100")
        self.assertEqual(column(log, "gpu_tot_sim_cycle"), [100])
        self.assertEqual(log.splitlines()[-3], LIMIT_MARKER)
        self.assertEqual(log.splitlines()[-1], EXIT_MARKER)

    def test_its_own_name_and_the_default_trace_give_the_same_log(self):
        result = self.warploom(*FILES, executable=ACCEL_SIM)
        self.assertEqual(model_lines(result.stdout), model_lines(self.log()))

    def test_three_ranks_print_the_same_log_once(self):
        self.assertEqual(model_lines(self.log(ranks=3)), model_lines(self.log()))

    def test_the_results_file_is_that_of_run(self):
        self.log("-o", "mine.h5", "-gpgpu_n_mem", "3", "--set", "l2.latency=50")
        expected = self.simulate("traces", "--gpu", "gpgpusim.config", "--set", "dram.channels=3",
                                 "--set", "l2.latency=50")
        report = self.report("mine.h5")
        self.assertEqual((report["digest"], report["config"]),
                         (expected["digest"], expected["config"]))

    def test_notes_and_warnings_go_to_the_log(self):
        self.write_trace(novel=["ffffffff 1 R2 FROB 0 0"])
        log = self.log("-power_simulation_enabled", "1", "-of_a_fork", "7", "--ignore-unknown")
        for remark in "note: .*-power_simulation_enabled", "note: .*-of_a_fork", "warning: .*FROB":
            self.assertRegex(log, f"\nwarploom: {remark}")
        self.assertNotRegex(log, VERDICTS)

    def test_a_cut_trace_leaves_no_exit_marker(self):
        kernel = self.folder / "traces" / "kernel-2.traceg"
        kernel.write_text(kernel.read_text()[:-30])
        result = self.warploom(*FILES, status=2)
        self.assertIn("kernel-2.traceg", result.stderr)
        self.assertNotIn(EXIT_MARKER, result.stdout)

    def test_bad_command_lines_are_refused(self):
        for arguments, ranks, words in [
                (["-gpgpu_n_cluster", "4"], 2, "did you mean -gpgpu_n_clusters"),
                (["-config", "absent.config"], None, "absent.config"),
                (["--kernels", "2"], None, "warploom run --help"),
                (["-o"], None, "-o needs a value"),
                (["-trace"], None, "-trace")]:
            with self.subTest(arguments):
                self.assertIn(words, self.refusal(*FILES, *arguments, ranks=ranks))
