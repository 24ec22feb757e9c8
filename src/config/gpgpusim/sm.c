/* Imports the SMs: their resources, schedulers and units. */
#include "config/gpgpusim/import.h"

#include "base/numbers.h"
#include "config/gpgpusim/calibration.h"
#include "config/store.h"

#include <string.h>

enum { SPECIAL_BRANCH, SPECIAL_TEXTURE, SPECIAL_TENSOR, SPECIAL_UNIFORM };

struct unit_keys {
    enum key_id latency, interval, pipe;
};

#define KEYS_OF(unit)                                                                              \
    ((struct unit_keys){KEY_##unit##_latency, KEY_##unit##_interval, KEY_##unit##_pipe})

/* Where a class of instructions runs in Accel-Sim, and the option that times it. */
struct placement {
    enum option_id timing;
    const char *pipe;
    uint64_t copies; /* of that pipe in an SM */
};

static void import_resources(struct import *import)
{
    import_copy(import, KEY_sm_per_cluster, GPGPUSIM_N_CORES_PER_CLUSTER);
    import_set_number(import, KEY_sm_count, GPGPUSIM_N_CLUSTERS,
                      import_number(import, GPGPUSIM_N_CLUSTERS) *
                          imported(import, KEY_sm_per_cluster));
    static const char form[] = "threads:32";
    uint64_t shape[2] = {};
    import_numbers(import, GPGPUSIM_SHADER_CORE_PIPELINE, ':', shape, COUNT_OF(shape), form);
    if (shape[1] != WARP_LANES)
        import_refuse(import, GPGPUSIM_SHADER_CORE_PIPELINE, form);
    import_set_number(import, KEY_sm_threads, GPGPUSIM_SHADER_CORE_PIPELINE, shape[0]);
    import_set_nearest(import, KEY_sm_blocks, GPGPUSIM_SHADER_CTA,
                       import_number(import, GPGPUSIM_SHADER_CTA));
    import_copy(import, KEY_sm_registers, GPGPUSIM_SHADER_REGISTERS);
    import_set_number(import, KEY_sm_register_granule, GPGPUSIM_SHADER_REGISTERS, REGISTER_GRANULE);
}

static void import_sub_cores(struct import *import)
{
    import_copy(import, KEY_sm_sub_cores, GPGPUSIM_NUM_SCHED_PER_CORE);
    import_copy(import, KEY_sm_issue_width, GPGPUSIM_MAX_INSN_ISSUE_PER_WARP);
    import_set_nearest(import, KEY_sm_register_banks, GPGPUSIM_NUM_REG_BANKS,
                       import_number(import, GPGPUSIM_NUM_REG_BANKS) /
                           imported(import, KEY_sm_sub_cores));
    import_set_nearest(import, KEY_sm_register_bank_reads, GPGPUSIM_REG_FILE_PORT_THROUGHPUT,
                       import_number(import, GPGPUSIM_REG_FILE_PORT_THROUGHPUT));
    import_set_number(import, KEY_sm_register_writes_compete, GPGPUSIM_NUM_REG_BANKS, true);
    if (!import_number(import, GPGPUSIM_SUB_CORE_MODEL) && imported(import, KEY_sm_sub_cores) > 1)
        import_note(import, GPGPUSIM_SUB_CORE_MODEL,
                    "each scheduler has its own share of the units and register banks");
    if (!import_number(import, GPGPUSIM_PERFECT_INST_CONST_CACHE))
        import_note(import, GPGPUSIM_PERFECT_INST_CONST_CACHE, "instruction fetches always hit");
}

static void import_scheduler(struct import *import)
{
    /* Accel-Sim takes the first of these that occurs anywhere in the value. */
    static const struct {
        const char *word, *policy, *note;
    } schedulers[] = {
        {"lrr", "lrr", nullptr},
        {"two_level_active", "two_level", nullptr},
        {"gto", "gto", nullptr},
        {"rrr", "lrr", "strict round robin is loose round robin"},
        {"old", "oldest", nullptr},
        {"warp_limiting", "gto", "greedy-then-oldest, with no limit on the warps"},
    };
    const char *text = import_text(import, GPGPUSIM_SCHEDULER);
    for (size_t i = 0; i < COUNT_OF(schedulers); i++) {
        if (!strstr(text, schedulers[i].word))
            continue;
        import_set(import, KEY_sm_scheduler, GPGPUSIM_SCHEDULER, "%s", schedulers[i].policy);
        if (schedulers[i].note)
            import_note(import, GPGPUSIM_SCHEDULER, schedulers[i].note);
        return;
    }
    import_refuse(import, GPGPUSIM_SCHEDULER,
                  "lrr, gto, rrr, old, two_level_active or warp_limiting");
}

static void import_active_warps(struct import *import)
{
    static const char prefix[] = "two_level_active:";
    const char *text = strstr(import_text(import, GPGPUSIM_SCHEDULER), prefix);
    if (!text)
        return;
    text += strlen(prefix);
    uint64_t warps = 0;
    if (!scan_numbers(&text, ':', &warps, 1))
        import_refuse(import, GPGPUSIM_SCHEDULER, "two_level_active:warps:inner:outer");
    import_set_nearest(import, KEY_sm_active_warps, GPGPUSIM_SCHEDULER, warps);
}

static void import_unit_at_rate(struct import *import, struct unit_keys keys,
                                struct placement place, uint64_t speed_up)
{
    uint64_t timing[2] = {};
    import_numbers(import, place.timing, ',', timing, COUNT_OF(timing), "latency,interval");
    uint64_t latency = timing[0] + UNIT_LATENCY_OVERHEAD;
    uint64_t interval =
        divide_up(max_of(timing[1] / speed_up, 1) * imported(import, KEY_sm_sub_cores),
                  max_of(place.copies, 1));
    if (latency < interval)
        import_note(import, place.timing, "the latency is raised to the interval");
    import_set_number(import, keys.latency, place.timing, max_of(latency, interval));
    import_set_number(import, keys.interval, place.timing, interval);
    import_set(import, keys.pipe, place.timing, "%s", place.pipe);
}

static void import_unit(struct import *import, struct unit_keys keys, struct placement place)
{
    import_unit_at_rate(import, keys, place, 1);
}

/* Work whose specialized unit is off runs as `otherwise`. The first that is off ends the list. */
static struct placement special_unit(struct import *import, unsigned index, const char *pipe,
                                     struct placement otherwise)
{
    uint64_t fields[2] = {};
    for (unsigned i = 0; i <= index; i++) {
        import_numbers(import, GPGPUSIM_SPECIALIZED_UNIT_1 + i, ',', fields, COUNT_OF(fields),
                       "enabled,units,latency,slots,slots,name");
        if (!fields[0])
            return otherwise;
    }
    return (struct placement){GPGPUSIM_TIMING_SPEC_OP_1 + index, pipe, fields[1]};
}

/* Work that has no units of its own shares those of `host`. */
static struct placement plain_unit(struct import *import, enum option_id timing, const char *pipe,
                                   enum option_id count, const struct placement *host)
{
    uint64_t copies = import_number(import, count);
    if (!copies && !host)
        import_refuse(import, count, "at least 1");
    return copies || !host ? (struct placement){timing, pipe, copies}
                           : (struct placement){timing, host->pipe, host->copies};
}

static void import_units(struct import *import)
{
    struct placement single =
        plain_unit(import, GPGPUSIM_TIMING_SP, "fp32", GPGPUSIM_NUM_SP_UNITS, nullptr);
    struct placement special =
        plain_unit(import, GPGPUSIM_TIMING_SFU, "sfu", GPGPUSIM_NUM_SFU_UNITS, nullptr);
    struct placement integer =
        plain_unit(import, GPGPUSIM_TIMING_INT, "int", GPGPUSIM_NUM_INT_UNITS, &single);
    struct placement matrix = {GPGPUSIM_TIMING_TENSOR, "tensor",
                               imported(import, KEY_sm_sub_cores)};

    import_unit(import, KEYS_OF(fp32), single);
    import_unit_at_rate(import, KEYS_OF(fp16), single, 2);
    import_unit(import, KEYS_OF(sfu), special);
    import_unit(import, KEYS_OF(fp64),
                plain_unit(import, GPGPUSIM_TIMING_DP, "fp64", GPGPUSIM_NUM_DP_UNITS, &special));
    import_unit(import, KEYS_OF(int), integer);
    import_unit(import, KEYS_OF(imad), integer);
    import_unit(import, KEYS_OF(convert), integer);
    import_unit(import, KEYS_OF(shuffle), integer);
    import_unit(import, KEYS_OF(constant), integer);
    import_unit(import, KEYS_OF(branch), special_unit(import, SPECIAL_BRANCH, "branch", integer));
    import_unit(import, KEYS_OF(texture),
                special_unit(import, SPECIAL_TEXTURE, "texture", integer));
    import_unit(import, KEYS_OF(uniform),
                special_unit(import, SPECIAL_UNIFORM, "uniform", integer));
    import_unit(import, KEYS_OF(tensor), special_unit(import, SPECIAL_TENSOR, "tensor", matrix));
    import_set_number(import, KEY_tensor_macs_per_cycle, GPGPUSIM_TIMING_SPEC_OP_3, 0);
    if (!options_time_instructions(import->options))
        settings_note(import->options->settings,
                      "no trace.config was given, so instructions have Accel-Sim's default timing");
}

void import_sm(struct import *import)
{
    import_resources(import);
    import_sub_cores(import);
    import_scheduler(import);
    import_active_warps(import);
    import_units(import);
}
