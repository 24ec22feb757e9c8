/* GPGPU-Sim configs and Accel-Sim's command line. */
#include "base/memory.h"
#include "base/numbers.h"
#include "config/gpgpusim/calibration.h"
#include "config/keys.h"
#include "support/config_files.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define HIGH_BITS "00000000.00000000.00000000.00000000.0000RRRR.RRRRRRRR."

/* Ten lines of a made-up GPU that needs no approximation. */
#define SMALL_GPU                                                                                  \
    "-gpgpu_n_clusters 5 -gpgpu_n_cores_per_cluster 2 -gpgpu_clock_domains "                       \
    "1000:2000:500.0:750.5\n"                                                                      \
    "-gpgpu_num_sched_per_core 4 -gpgpu_sub_core_model 1 -gpgpu_perfect_inst_const_cache 1\n"      \
    "-gpgpu_num_sp_units 4 -gpgpu_num_int_units 4 -gpgpu_num_dp_units 1 -gpgpu_num_sfu_units 4\n"  \
    "-gpgpu_shmem_limited_broadcast 0 -gpgpu_shmem_warp_parts 1 -gpgpu_coalesce_arch 70\n"         \
    "-gpgpu_cache:dl1 S:8:128:16,L:T:m:L:L,A:100:7,12:0,32 -gpgpu_l1_latency 21\n"                 \
    "-gpgpu_cache:dl2 S:48:128:10,F:B:m:F:X,A:90:3,32:0,32 -gpgpu_cache:dl2_texture_only 0\n"      \
    "-network_mode 2 -gpgpu_l2_rop_latency 151 -dram_latency 90 -gpgpu_n_mem 6\n"                  \
    "-gpgpu_n_sub_partition_per_mchannel 2 -dram_bnkgrp_indexing_policy 1\n"                       \
    "-gpgpu_dram_timing_opt 16:2:3:4:5:6:7:8:9:10:11\n"                                            \
    "-gpgpu_mem_addr_mapping dramid@9;" HIGH_BITS "RBBBCCCC.BCCSSSSS\n"
#define TIMING "-trace_opcode_latency_initiation_int 3,2\n"

struct imported {
    struct config config;
    char notes[2048];
};

static struct imported finish(struct settings *settings, bool is_loaded, struct error *error)
{
    struct imported result = {};
    if (!is_loaded || !settings_resolve(settings, &result.config, error))
        fail_msg("%s", error->message);
    snprintf(result.notes, sizeof result.notes, "%s", settings_notes(settings));
    settings_free(settings);
    return result;
}

static struct imported import_names(const char *const *names, size_t count, bool ignore_unknown)
{
    struct settings *settings = settings_new();
    struct error error;
    return finish(settings, settings_load_all(settings, names, count, ignore_unknown, &error),
                  &error);
}

/* `more` starts on line 12. */
static void write_gpu(const char *more)
{
    char *text = format_text("%s%s%s", SMALL_GPU, TIMING, more);
    write_config_file("gpu.config", text);
    free(text);
}

static struct imported import_with(const char *more)
{
    write_gpu(more);
    return import_names((const char *[]){"gpu.config"}, 1, false);
}

static void assert_options_refused(const char *more, const char *part)
{
    write_gpu(more);
    assert_config_refused("gpu.config", nullptr, part);
}

static void assert_noted(const char *more, const char *part)
{
    struct imported gpu = import_with(more);
    assert_contains(gpu.notes, part);
}

static const char *choice(const struct config *config, enum key_id id)
{
    return config_keys[id].choices[config_number(config, id)];
}

CASE(the_shape_and_clocks_carry_over_without_notes)
{
    struct imported gpu = import_with("-ptx_opcode_latency_tesnor 64 -gpgpu_ptx_sim_mode 0");
    assert_string_equal(gpu.notes, "");
    assert_int_equal(gpu.config.sm_count, 10);
    assert_int_equal(gpu.config.sm_per_cluster, 2);
    assert_int_equal(gpu.config.dram_channels, 6);
    assert_int_equal(gpu.config.clock_noc, 2000000000);
    assert_int_equal(gpu.config.clock_dram, 750500000);
}

CASE(what_is_not_given_has_accel_sims_default)
{
    struct config config = import_with("").config;
    assert_int_equal(config.sm_threads, 1024);
    assert_int_equal(config.sm_registers, 8192);
    assert_int_equal(config.sm_register_banks, 2);
    assert_int_equal(config.shared_banks, 16);
    assert_int_equal(config.kernel_flush_l1, 0);
    assert_int_equal(config.dram_burst, 16);
}

CASE(cache_strings_set_each_field)
{
    struct config config = import_with("").config;
    assert_int_equal(config.l1_size, 16384);
    assert_int_equal(config.l1_mshrs, 100);
    assert_int_equal(config.l1_mshr_merges, 7);
    assert_int_equal(config.l1_miss_queue, 12);
    assert_int_equal(config.l1_latency, 21 + L1_LATENCY_OVERHEAD);
    assert_int_equal(config.l2_sets, 48);
    assert_int_equal(config.l2_ways, 10);
    assert_int_equal(config.l2_write_policy, WRITE_BACK);
    assert_int_equal(config.l2_write_allocate, ALLOCATE_FETCH);
    assert_string_equal(choice(&config, KEY_l2_replacement), "fifo");
    assert_string_equal(choice(&config, KEY_l2_hash), "xor");

    config =
        import_with("-gpgpu_cache:dl1 N:8:64:16,L:L:m:N:L,A:100:7,12 -gpgpu_cache:dl2 none").config;
    assert_int_equal(config.l1_sectored, 0);
    assert_int_equal(config.l1_mshrs, 200);
    assert_int_equal(config.l1_write_policy, WRITE_EVICT);
    assert_int_equal(config.l1_local_write_back, 1);
    assert_int_equal(config.l2_enabled, 0);
}

CASE(the_adaptive_l1_gets_sorted_carveouts_that_hold_shared_memory)
{
    struct config config = import_with("-gpgpu_adaptive_cache_config 1 -gpgpu_unified_l1d_size 64 "
                                       "-gpgpu_shmem_option 8,0,8")
                               .config;
    assert_int_equal(config.l1_size, 65536);
    struct size_list expected = {3, {0, 8192, 16384}};
    assert_memory_equal(&config.shared_carveouts, &expected, sizeof expected);
}

CASE(the_rop_latency_is_split_between_the_two_ways)
{
    struct config config = import_with("").config;
    assert_int_equal(config.dispatch_latency, 75);
    assert_int_equal(config.noc_latency, 150); /* at twice the core clock */
    assert_int_equal(config.l2_latency, L2_LATENCY + 1);
    assert_int_equal(config.dram_latency, 45); /* at half of it */
}

CASE(units_are_timed_and_placed_as_in_accel_sim)
{
    struct config config = import_with("-trace_opcode_latency_initiation_dp 30,4 "
                                       "-trace_opcode_latency_initiation_sp 6,4")
                               .config;
    assert_int_equal(config.shuffle_latency, 3 + UNIT_LATENCY_OVERHEAD);
    assert_string_equal(choice(&config, KEY_imad_pipe), "int");
    assert_int_equal(config.fp64_interval, 16); /* one unit for four schedulers */
    assert_int_equal(config.fp16_interval, 2);
    assert_string_equal(choice(&config, KEY_fp16_pipe), "fp32");
    assert_int_equal(config.tensor_macs_per_cycle, 0);

    config = import_with("-gpgpu_num_int_units 0 -gpgpu_num_dp_units 0").config;
    assert_string_equal(choice(&config, KEY_int_pipe), "fp32");
    assert_string_equal(choice(&config, KEY_fp64_pipe), "sfu");
}

CASE(specialized_units_count_up_to_the_first_that_is_off)
{
    struct config config = import_with("-specialized_unit_1 1,4,9,4,4,BRA "
                                       "-trace_opcode_latency_initiation_spec_op_1 9,3 "
                                       "-specialized_unit_4 1,4,4,4,4,UDP")
                               .config;
    assert_int_equal(config.branch_latency, 9 + UNIT_LATENCY_OVERHEAD);
    assert_string_equal(choice(&config, KEY_branch_pipe), "branch");
    assert_string_equal(choice(&config, KEY_uniform_pipe), "int");
}

CASE(named_dram_timing_in_quotes_equals_the_ordered_form)
{
    struct config ordered = import_with("").config;
    struct config named =
        import_with("-gpgpu_dram_timing_opt \"WR=11:nbk=16:CCD=2;RRD=3 RCD=4: # a\n"
                    "  RAS=5:RP=6:RC=7:CL=8:WL=9:CDLR=10\"")
            .config;
    assert_memory_equal(&named, &ordered, sizeof named);
    assert_int_equal(named.dram_wtr, 10);
    assert_int_equal(named.dram_rc, 7);
    assert_int_equal(named.dram_bank_groups, 1);
    assert_int_equal(named.dram_refi, 0);
}

CASE(the_bus_and_queues_of_a_channel_carry_over)
{
    struct config config =
        import_with("-gpgpu_dram_buswidth 2 -gpgpu_n_mem_per_ctrlr 2 -gpgpu_dram_burst_length 16 "
                    "-dram_data_command_freq_ratio 4 -gpgpu_frfcfs_dram_sched_queue_size 40 "
                    "-gpgpu_dram_return_queue_size 60")
            .config;
    assert_int_equal(config.dram_bytes_per_cycle, 16);
    assert_int_equal(config.dram_burst, 64);
    assert_int_equal(config.dram_queue, 40);
    assert_int_equal(config.dram_outstanding, 50);
}

CASE(the_address_map_gives_the_interleaves_and_the_row)
{
    struct config config = import_with("").config;
    assert_int_equal(config.dram_channel_interleave, 512);
    assert_int_equal(config.dram_bank_interleave, 128);
    assert_int_equal(config.dram_interleaved_banks, 2);
    assert_int_equal(config.dram_row_size, 2048);

    config = import_with("-gpgpu_mem_addr_mapping " HIGH_BITS "BBBBCDDC.CCCSSSSS").config;
    assert_int_equal(config.dram_channel_interleave, 512);
    assert_int_equal(config.dram_bank_interleave, 1024);
    assert_int_equal(config.dram_interleaved_banks, 1);
    assert_int_equal(config.dram_row_size, 1024);
}

CASE(limits_and_concurrency_carry_over)
{
    assert_int_equal(import_with("-gpgpu_max_concurrent_kernel 8").config.kernel_concurrent, 1);
    struct config config = import_with("-gpgpu_concurrent_kernel_sm 1 -gpgpu_max_insn 10000000000 "
                                       "-gpgpu_max_cycle 7 -gpgpu_max_cta 9")
                               .config;
    assert_int_equal(config.kernel_concurrent, 32);
    assert_int_equal(config.limit_thread_instructions, 10000000000);
    assert_int_equal(config.limit_cycles, 7);
    assert_int_equal(config.limit_blocks, 9);
}

CASE(each_approximation_is_named)
{
    assert_noted("-network_mode 1", "BookSim");
    assert_noted("-gpgpu_cache:dl1 S:8:128:16,L:B:m:L:L,A:100:7,12", "only local stores");
    assert_noted("-gpgpu_simple_dram_model 1", "no timing rules");
    assert_noted("-gpgpu_perfect_mem 1", "take their least time");
    assert_noted("-gpgpu_mem_addr_mapping dramid@8;" HIGH_BITS "RBBCCBCB.CCCSSSSS", "regular map");
    assert_noted("-gpgpu_scheduler rrr", "loose round robin");
    assert_noted("-gpgpu_shader_cta 100", "sm.blocks is 64, the nearest to 100");
    assert_noted("-trace_opcode_latency_initiation_sfu 4,64", "raised to the interval");
    assert_noted("-gpgpu_cache:dl2_texture_only 1", "the L2 is off");
    assert_noted("-power_simulation_enabled 1", "and ignored: -power_simulation_enabled");
}

CASE(tokens_follow_accel_sims_rules)
{
    assert_int_equal(import_with("-gpgpu_n_mem\n\n 0x10").config.dram_channels, 16);
    assert_int_equal(import_with("-gpgpu_n_mem 010").config.dram_channels, 8);
    assert_int_equal(import_with("-gpgpu_n_mem 3#2\r\n").config.dram_channels, 3);
    assert_int_equal(import_with("-gpgpu_n_mem \"7\"").config.dram_channels, 7);
    assert_int_equal(import_with("-gpgpu_flush_l2_cache -gpgpu_n_mem 2").config.kernel_flush_l2, 1);
    assert_int_equal(import_with("-gpgpu_scheduler two_level_active:9:0:1").config.sm_active_warps,
                     9);
    assert_noted("-gpgpu_max_insn 1e9", "read '1e9' as 1");
}

CASE(a_bad_option_is_refused_with_its_place)
{
    assert_options_refused("-gpgpu_n_mem many", "gpu.config:12: -gpgpu_n_mem takes a number");
    assert_options_refused("-gpgpu_n_mem", "-gpgpu_n_mem needs a value");
    assert_options_refused("-gpgpu_n_mem -4", "expected a number from 0");
    assert_options_refused("-gpgpu_n_mem 09", "octal");
    assert_options_refused("-gpgpu_n_mem 0", "gpu.config:12, -gpgpu_n_mem: dram.channels: '0'");
    assert_options_refused("-gpgpu_n_mem 4 4", "expected an option");
    assert_options_refused("-gpgpu_flush_l1_cache 2", "takes 0 or 1");
    assert_options_refused("\n-gpgpu_scheduler \"gto\n",
                           "gpu.config:13: this quote is never closed");
    assert_options_refused("-gpgpu_cache:dl2 S:48:128", "expected none or a cache");
    assert_options_refused("-gpgpu_clock_domains 1000:1000", "core:network:L2:DRAM");
    assert_options_refused("-gpgpu_dram_timing_opt nbk=16:CCD=2", "NAME=cycles");
    assert_options_refused("-gpgpu_mem_addr_mapping dramid@8;RBC", "64 of the symbols");
    assert_options_refused("-gpgpu_shader_core_pipeline 2048:64", "threads:32");
    assert_options_refused("-config gpu.config", "over 16 files deep");
}

CASE(unknown_options_are_refused_all_at_once_or_ignored)
{
    static const char more[] = "-gpgpu_n_men 3\n-fork_flag -fork_offset -2 -gpgpu_n_mem 4";
    assert_options_refused(more, "gpu.config:12: 3 unknown options");
    assert_options_refused(more, "-gpgpu_n_men (did you mean -gpgpu_n_mem?) -fork_flag "
                                 "(gpu.config:13; ");
    struct imported gpu = import_names((const char *[]){"gpu.config"}, 1, true);
    assert_int_equal(gpu.config.dram_channels, 4);
    assert_string_equal(gpu.notes,
                        "unknown, and ignored: -gpgpu_n_men, -fork_flag, -fork_offset\n");
}

CASE(the_trace_config_beside_is_taken_unless_another_is_given)
{
    assert_int_equal(mkdir("card", 0700), 0);
    write_config_file("card/gpgpusim.config", SMALL_GPU);
    write_config_file("card/trace.config", TIMING);
    write_config_file("my-trace.config", "-trace_opcode_latency_initiation_sp 9,1");
    write_config_file("tweak.ini", "l2.ways = 2");

    struct imported gpu = import_names((const char *[]){"card", "tweak.ini"}, 2, false);
    assert_string_equal(gpu.notes, "also read card/trace.config\n");
    assert_int_equal(gpu.config.int_interval, 2);
    assert_int_equal(gpu.config.l2_ways, 2);

    gpu = import_names((const char *[]){"card/gpgpusim.config", "my-trace.config"}, 2, false);
    assert_int_equal(gpu.config.int_interval, 1);
    assert_int_equal(gpu.config.fp32_latency, 9 + UNIT_LATENCY_OVERHEAD);
    assert_config_refused("card/trace.config", nullptr, "not a whole GPU");
}

CASE(the_command_line_is_read_left_to_right)
{
    write_gpu("");
    char *argv[] = {"accel-sim.out",
                    "-gpgpu_n_mem",
                    "2",
                    "-config",
                    "gpu.config",
                    "-gpgpu_n_clusters",
                    "3",
                    "-trace",
                    "a b/list.g",
                    "-fork",
                    "1",
                    "--ignore-unknown"};
    struct settings *settings = settings_new();
    struct error error;
    char *trace = nullptr;
    assert_false(settings_load_accel_sim(settings, COUNT_OF(argv) - 1, argv, &trace, &error));
    assert_contains(error.message, "command line: 1 unknown option");
    bool ok = settings_load_accel_sim(settings, COUNT_OF(argv), argv, &trace, &error);
    struct config config = finish(settings, ok, &error).config;
    assert_int_equal(config.dram_channels, 6);
    assert_int_equal(config.sm_count, 6);
    assert_string_equal(trace, "a b/list.g");
    free(trace);
}
