#include "support/plain_gpu.h"

#include "support/config_files.h"
#include "support/testing.h"

static const char PLAIN_GPU[] =
    "[clock]\n"
    "core = 1 GHz\nnoc = 1 GHz\nl2 = 1 GHz\ndram = 1 GHz\n"
    "[kernel]\n"
    "launch_latency = 0 cycles\nconcurrent = 1\n"
    "[dispatch]\n"
    "latency = 10 cycles\ninterval = 0 cycles\nwarp_interval = 0 cycles\n"
    "[sm]\n"
    "count = 1\nsub_cores = 1\nthreads = 2048\nblocks = 32\nregisters = 65536\n"
    "register_granule = 8\nregister_banks = 2\nregister_bank_reads = 4\nscheduler = gto\n"
    "branch_stall = 1 cycle\nbarrier_latency = 1 cycle\n"
    "[int]\n"
    "latency = 4 cycles\ninterval = 1 cycle\n"
    "[fp32]\n"
    "latency = 4 cycles\ninterval = 1 cycle\n"
    "[branch]\n"
    "latency = 4 cycles\ninterval = 1 cycle\n"
    "[lsu]\n"
    "queue = 4\ninterval = 1 cycle\n"
    "[shared]\n"
    "size = 96 KiB\ncarveouts = 0, 32 KiB, 96 KiB\nlatency = 20 cycles\n"
    "[l1]\n"
    "size = 128 KiB\nsets = 4\nbanks = 4\nlatency = 30 cycles\nfill_latency = 1 cycle\n"
    "write_policy = through\nwrite_allocate = lazy\n"
    "[noc]\n"
    "latency = 50 cycles\nflit = 40 B\nheader = 8 B\n"
    "[l2]\n"
    "slices_per_channel = 1\nsets = 16\nways = 8\nhash = linear\nreplacement = lru\n"
    "latency = 5 cycles\nsectors_per_cycle = 1\natomic_interval = 1 cycle\nmshr_merges = 4\n"
    "write_policy = back\nwrite_allocate = lazy\n"
    "[dram]\n"
    "channels = 1\nbanks = 8\nbank_groups = 4\nrow_size = 2 KiB\nbank_interleave = 2 KiB\n"
    "channel_interleave = 256 B\ninterleaved_banks = 1\nbank_hash = linear\n"
    "bytes_per_cycle = 32 B\nburst = 32 B\nlatency = 100 cycles\nscheduler = frfcfs\nqueue = 64\n"
    "ccd = 1 cycle\nccd_long = 2 cycles\nrrd = 3 cycles\nrcd = 12 cycles\nras = 28 cycles\n"
    "rp = 11 cycles\nrc = 39 cycles\ncl = 14 cycles\nwl = 2 cycles\nwtr = 6 cycles\n"
    "wr = 10 cycles\nrtp = 4 cycles\nrefi = 0 cycles\n";

struct settings *plain_settings(const char *const *changes)
{
    struct settings *settings = settings_new();
    struct error error;
    bool ok = apply_config_text(settings, PLAIN_GPU, &error);
    for (; ok && changes && *changes; changes++)
        ok = settings_assign(settings, *changes, &error);
    if (!ok)
        fail_msg("%s", error.message);
    return settings;
}

struct config plain_config(const char *const *changes)
{
    struct settings *settings = plain_settings(changes);
    struct config config;
    struct error error;
    if (!settings_resolve(settings, &config, &error))
        fail_msg("%s", error.message);
    settings_free(settings);
    return config;
}
