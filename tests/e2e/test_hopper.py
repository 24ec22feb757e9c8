"""Hopper's kernels from the command line: on several ranks, and on GPUs that are not Hopper."""

import re
import unittest

from support import WarploomTest

WORKLOADS = ("gen:hopper_gemm:m=300,n=200,k=330+cluster:op=load,clusters=5,size=3,rounds=4"
             "+cluster:op=async,clusters=9,size=16,rounds=4,block=64+cluster:op=store,rounds=2")
# Few enough SMs that clusters wait for room, in pairs that share a port.
SMALL_H100 = ("--gpu", "h100", "--set", "sm.count=18", "--set", "sm.per_cluster=2")


class HopperTest(WarploomTest):
    def digest(self, *arguments, ranks=None):
        return self.simulate(WORKLOADS, *SMALL_H100, *arguments, ranks=ranks)["digest"]

    def test_the_digest_is_the_same_on_any_ranks_mapping_and_window(self):
        expected = self.digest()
        self.assertEqual(self.digest("--window", 1), expected)
        self.assertEqual(self.digest("--mapping", "blocks", ranks=2), expected)
        self.assertEqual(self.digest("--mapping", "random:1", "--window", 31, ranks=3), expected)

    def test_a_run_stopped_inside_a_kernel_resumes_on_other_ranks(self):
        options = (*SMALL_H100, "--set", "kernel.launch_latency=0 cycles")
        report = self.simulate(WORKLOADS, *options)
        gemm, ring = (kernel["cycles"] for kernel in report["kernels"][:2])
        for cycle, before, after in (gemm // 3, None, 3), (gemm + ring // 2, 2, None):
            self.warploom("run", WORKLOADS, *options, "--checkpoint-at", cycle,
                          "--stop-after-checkpoint", status=3, ranks=before)
            resumed = self.simulate(WORKLOADS, *options, "--resume", ranks=after)
            self.assertEqual(resumed["digest"], report["digest"])

    def test_a_product_reads_and_computes_what_its_shape_says(self):
        m, n, k, tile = 512, 256, 256, 128
        kernel, = self.simulate(f"gen:hopper_gemm:m={m},n={n},k={k},cluster=2",
                                *SMALL_H100)["kernels"]
        blocks, tile_sectors = m // tile * n // tile, tile * k * 2 // 32
        # Each block reads its rows of A, and half of the columns of B that its pair shares.
        self.assertEqual(kernel["tma.read_sectors"], blocks * tile_sectors * 3 // 2)
        self.assertEqual(kernel["dsm.bytes_received"], blocks * tile_sectors * 32 // 2)
        self.assertEqual(kernel["tma.write_sectors"], m * n * 2 // 32)
        self.assertEqual(kernel["tensor.flops"], 2 * m * n * k)
        self.assertEqual(kernel["mbarrier.unresolved"], 0)

    def test_a_trace_without_register_values_runs_with_a_warning(self):
        self.warploom("gen", "hopper_gemm", "m=128", "n=128", "k=64", "cluster=1", "-o", "trace")
        self.assertNotIn("warning", self.warploom("run", "trace", *SMALL_H100).stderr)
        file = self.folder / "trace" / "kernel-1.traceg"
        text = re.sub(r" (No)?Val\b.*", "", file.read_text())
        file.write_text(text.replace("tracer version = 6", "tracer version = 5"))
        self.assertIn(f"waits at mbarriers passed unsatisfied ({text.count('TRYWAIT')})",
                      self.warploom("run", "trace", *SMALL_H100).stderr)

    def test_other_gpus_do_the_same_work(self):
        (self.folder / "gpgpusim.config").write_text(
            "-gpgpu_n_clusters 4\n-gpgpu_n_cores_per_cluster 2\n-gpgpu_shader_registers 65536\n"
            "-gpgpu_shader_core_pipeline 2048:32\n-gpgpu_shmem_size 98304\n")
        keys = "warp_instructions", "tma.read_sectors", "mbarrier.phases", "mbarrier.unresolved"

        def work(gpu):
            kernel, = self.simulate("gen:hopper_gemm:m=256,n=128,k=256,stages=2",
                                    "--gpu", gpu)["kernels"]
            return [kernel[key] for key in keys]

        expected = work("h100")
        for gpu in "qv100", "rtx3070", "a100", "rtx4090", "gpgpusim.config":
            self.assertEqual(work(gpu), expected, gpu)


if __name__ == "__main__":
    unittest.main()
