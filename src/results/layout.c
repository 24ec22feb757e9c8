#include "results/layout.h"

#include "stats/figures.h"

#include <inttypes.h>
#include <stdio.h>

#define F(member, key, unit, meaning) FIELD(ROW, member, key, unit, meaning),

/* clang-format off */
#define ROW struct file_header
static const struct field header[] = {
    F(format, "format", "", "")
    F(format_version, "format_version", "", "")
    F(version, "version", "", "")
    F(model_version, "model_version", "", "")
    F(gpu, "gpu", "", "")
    F(trace, "trace", "", "")
    F(trace_identity, "trace_identity", "", "")
    F(digest, "digest", "", "")
    F(is_complete, "complete", "", "")
    F(stop_reason, "stop_reason", "", "")
    F(cycles, "cycles", "", "")
    F(bin_cycles, "timeline_bin_cycles", "", "")
    F(window_cycles, "window_cycles", "", "")
    F(wall_seconds, "wall_seconds", "", "")
};
#undef ROW

#define ROW struct config_texts
static const struct field config_texts[] = {F(text, "text", "", "") F(notes, "notes", "", "")};
#undef ROW

#define ROW struct checkpoint_header
static const struct field checkpoint[] = {F(layout, "layout", "", "") F(bytes, "bytes", "", "") F(checksum, "checksum", "", "")};
#undef ROW

#define ROW struct config_row
static const struct field config_row[] = {
    F(key, "key", "", "The config key.")
    F(value, "value", "", "Its value, as the model counts it.")
    F(unit, "unit", "", "The unit of that value.")
};
#undef ROW

#define ROW struct results_kernel
#define EXTENT(member, unit, meaning) \
    F(launch.member[0], #member "_x", unit, meaning) \
    F(launch.member[1], #member "_y", unit, meaning) \
    F(launch.member[2], #member "_z", unit, meaning)
static const struct field kernel[] = {
    F(launch.name, "name", "", "The kernel's name, as the trace has it.")
    F(launch.id, "id", "", "Its id in the trace.")
    F(facts.kernel, "trace_index", "", "Its place among the trace's kernels, from 0.")
    F(launch.stream, "stream", "", "The stream that it was launched on.")
    F(facts.start, "start_cycle", "core cycles", "When its launch latency began.")
    F(is_finished, "finished", "", "False for a gap, where a run was stopped while the kernel ran.")
    F(facts.is_cut, "cut", "", "Whether a limit stopped it early.")
    EXTENT(grid, "blocks", "Size of the grid.")
    EXTENT(block, "threads", "Size of a block.")
    EXTENT(cluster, "blocks", "Size of a thread-block cluster.")
    F(launch.block_count, "blocks", "blocks", "Blocks of the grid.")
    F(launch.warps_per_block, "warps_per_block", "warps", "Warps of a block.")
    F(launch.registers, "registers", "registers", "Registers of a thread.")
    F(launch.shared_bytes, "shared_bytes", "bytes", "Shared memory of a block.")
    F(launch.binary_version, "binary_version", "", "The architecture that it was compiled for.")
    F(launch.warp_instructions, "trace_instructions", "instructions", "Warp instructions in the trace.")
    F(facts.blocks_per_sm, "blocks_per_sm", "blocks", "The most that are resident on an SM.")
    ENUM_FIELD(ROW, facts.occupancy_limit, "occupancy.limit", occupancy_limit_names, "What bounds those blocks."),
    F(facts.l1_bytes, "l1.size", "bytes", "What the shared-memory carve-out left of the L1.")
    F(first_instruction, "first_instruction", "", "Its first row in the results file's instructions.")
    F(instruction_count, "instruction_count", "instructions", "How many rows it has there.")
};
#undef ROW

#define ROW struct results_instruction
#define INSTRUCTION(NAME, ...) NSIGHT_FIELD(ROW, counters[INSTRUCTION_##NAME], __VA_ARGS__),
static const struct field instruction[] = {
    F(kernel, "kernel", "", "The kernel's row.")
    F(pc, "pc", "bytes", "Its address within the kernel.")
    F(source_line, "source_line", "", "0 when the trace has no line information.")
    F(opcode, "opcode", "", "With its modifiers.")
#include "stats/counters.def"
};
#undef INSTRUCTION
#undef ROW

#define ROW struct logged_request
#define STAGE(NAME, key, meaning) F(stage_cycles[STAGE_##NAME], key "_cycles", "core cycles", meaning)
static const struct field request[] = {
    F(id, "id", "", "Unique within the run.")
    F(parent, "parent", "", "Of an access, its warp instruction, shared by the accesses split from it. Of a fill or write-back, the access that caused it.")
    F(kernel, "kernel", "", "The kernel's row.")
    F(stream, "stream", "", "The kernel's stream.")
    F(sm, "sm", "", "The SM that issued it.")
    F(warp, "warp", "", "The warp's slot in that SM.")
    F(pc, "pc", "bytes", "The instruction's address within the kernel.")
    ENUM_FIELD(ROW, kind, "kind", request_kind_names, "What it does."),
    ENUM_FIELD(ROW, space, "space", space_names, "The memory space."),
    F(address, "address", "bytes", "Where its data is.")
    F(channel, "channel", "", "The address's DRAM channel.")
    F(slice, "slice", "", "The address's L2 slice.")
    F(bytes, "bytes", "bytes", "Its size.")
    F(request_flits, "request_flits", "flits", "On the way to the L2.")
    F(reply_flits, "reply_flits", "flits", "On the way back.")
    ENUM_FIELD(ROW, l1_outcome, "l1_outcome", outcome_names, "What the L1 found."),
    ENUM_FIELD(ROW, l2_outcome, "l2_outcome", outcome_names, "What the L2 found."),
    F(issue_cycle, "issue_cycle", "core cycles", "When it began.")
    STAGES(STAGE)
};
#undef ROW

#define ROW struct rank_report
static const struct field rank[] = {
    F(host, "host", "", "The machine that the rank ran on.")
    F(peak_memory_bytes, "peak_memory_bytes", "bytes", "The most memory that its process held.")
    F(model_memory_bytes, "model_memory_bytes", "bytes", "The state of the components that it owned.")
    F(convert_seconds, "convert_seconds", "s", "Host time spent opening and converting the trace.")
    F(compute_seconds, "compute_seconds", "s", "Host time spent simulating.")
    F(wait_seconds, "wait_seconds", "s", "Host time spent waiting for other ranks.")
    F(exchange_seconds, "exchange_seconds", "s", "Host time spent passing messages.")
    F(flits_sent, "flits_sent", "flits", "Sent to other ranks.")
    F(windows, "windows", "windows", "Stretches of model time between exchanges.")
};
#undef ROW

static const char *const mapped_kinds[] = {[MAPPED_CLUSTER] = "cluster", [MAPPED_PARTITION] = "partition"};
static const struct name_list mapped_kind_names = LIST_OF(mapped_kinds);

#define ROW struct mapping_row
static const struct field mapping[] = {
    ENUM_FIELD(ROW, kind, "kind", mapped_kind_names, "An SM cluster or a memory partition."),
    F(index, "index", "", "Which one.")
    F(rank, "rank", "", "Its owner.")
    F(cost, "cost_seconds", "s", "The host time that it took, estimated by sampling.")
};
#undef ROW

#define ROW struct prediction_row
static const struct field prediction[] = {
    F(ranks, "ranks", "", "A number of ranks.")
    F(speedup, "speedup", "", "The predicted speed-up over one rank.")
};
#undef ROW
/* clang-format on */

const struct field_list header_fields = LIST_OF(header);
const struct field_list config_text_fields = LIST_OF(config_texts);
const struct field_list checkpoint_fields = LIST_OF(checkpoint);
const struct field_list kernel_fields = LIST_OF(kernel);
const struct field_list rank_fields = LIST_OF(rank);

#define FIELDS_OF(array) &(const struct field_list)LIST_OF(array)

const struct table_layout kernel_table = {"kernels",
                                          "Each kernel that was simulated, in list order.",
                                          &kernel_fields, offsetof(struct results_kernel, totals)};
const struct table_layout total_table = {"totals",
                                         "Each kernel's counters, summed over components.",
                                         &total_fields, sizeof(struct totals)};
const struct table_layout figure_table = {"figures",
                                          "Each kernel's rates, shares and other derived figures.",
                                          &figure_fields, sizeof(struct analysis)};
const struct table_layout instruction_table = {
    "instructions", "Each instruction that a kernel issued, by rising PC.", FIELDS_OF(instruction),
    sizeof(struct results_instruction)};
const struct table_layout request_table = {"requests", "The memory requests that were logged.",
                                           FIELDS_OF(request), sizeof(struct logged_request)};
const struct table_layout config_table = {"config", "Every key of the effective config.",
                                          FIELDS_OF(config_row), sizeof(struct config_row)};
const struct table_layout rank_table = {"host/ranks", "What each rank cost.", &rank_fields,
                                        sizeof(struct rank_report)};
const struct table_layout mapping_table = {"host/mapping", "Which rank owned each component.",
                                           FIELDS_OF(mapping), sizeof(struct mapping_row)};
const struct table_layout prediction_table = {"host/prediction",
                                              "What other numbers of ranks would gain.",
                                              FIELDS_OF(prediction), sizeof(struct prediction_row)};

static struct counter_list name_latency_columns(struct latency_columns *columns)
{
    columns->infos[LATENCY_SUM] =
        (struct counter_info){"sum", "core cycles", "", "The reads' times in the stage, summed."};
    for (unsigned bucket = 0; bucket < LATENCY_BUCKETS; bucket++) {
        unsigned column = LATENCY_FIRST_BUCKET + bucket;
        char *key = columns->keys[column];
        snprintf(key, sizeof columns->keys[column], "%u", latency_bucket_start(bucket));
        columns->infos[column] =
            (struct counter_info){key, "requests", "", "From these cycles to the next column's."};
    }
    return (struct counter_list)LIST_OF(columns->infos);
}

struct array_layout sheet_layout(const struct config *config, enum sheet sheet,
                                 struct latency_columns *latency)
{
    const struct sheet_info *info = &sheet_infos[sheet];
    struct array_layout layout = {
        .meaning = info->axes,
        .rows = sheet_rows(config, sheet),
        .columns = info->counters,
    };
    if (sheet == SHEET_LATENCY) {
        layout.columns = name_latency_columns(latency);
        layout.row_names = (struct counter_list){stage_infos, STAGE_COUNT};
    }
    snprintf(layout.path, sizeof layout.path, "counters/%s", info->name);
    return layout;
}

struct array_layout timeline_layout(void)
{
    return (struct array_layout){
        .path = "timeline",
        .meaning = "[bin, counter]; the root's timeline_bin_cycles gives a bin's length",
        .columns = timeline_counters};
}

struct array_layout state_layout(void)
{
    static const struct counter_info word[] = {{"word", "", "", "Eight bytes of the state."}};
    return (struct array_layout){
        .path = "checkpoint", .meaning = "The model's state.", .columns = LIST_OF(word)};
}

struct file_header header_of(const struct run_description *run, const struct run_outcome *outcome,
                             uint64_t digest, struct hash_texts *hashes)
{
    snprintf(hashes->identity, sizeof hashes->identity, "%016" PRIx64, run->trace_identity);
    snprintf(hashes->digest, sizeof hashes->digest, "%016" PRIx64, digest);
    return (struct file_header){
        .format = FORMAT_NAME,
        .format_version = FORMAT_VERSION,
        .version = WARPLOOM_VERSION,
        .model_version = run->model_version,
        .gpu = run->gpu_name,
        .trace = run->trace_name,
        .trace_identity = hashes->identity,
        .digest = hashes->digest,
        .is_complete = outcome->is_complete,
        .stop_reason = outcome->stop_reason,
        .cycles = outcome->cycles,
        .window_cycles = outcome->window_cycles,
        .bin_cycles = bit_at(outcome->timeline->shift),
        .wall_seconds = outcome->wall_seconds,
    };
}
