#include "sm/launch.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>

struct unit_timing {
    uint64_t latency, interval, pipe;
};

static struct unit_timing unit_timing(const struct config *config,
                                      const struct trace_instruction *instruction)
{
    const struct unit_timing units[UNIT_COUNT] = {
#define X(NAME, name, what) {config->name##_latency, config->name##_interval, config->name##_pipe},
        UNITS(X)
#undef X
            [UNIT_LOAD_STORE] = {1, 1,
                                 instruction->space == SPACE_SHARED ? PIPE_SHARED_MEMORY : PIPE_L1},
    };
    struct unit_timing timing = units[instruction->unit];
    if (instruction->unit == UNIT_TENSOR && instruction->tensor_work &&
        config->tensor_macs_per_cycle) {
        uint64_t interval = divide_up(instruction->tensor_work * config->sm_sub_cores,
                                      config->tensor_macs_per_cycle);
        timing.latency += interval - timing.interval;
        timing.interval = interval;
    }
    return timing;
}

static bank_loads load_of(const struct config *config, unsigned name)
{
    bool is_banked = name != NO_REGISTER && name < FIRST_UNIFORM_REGISTER;
    return is_banked ? bank_load(name % config->sm_register_banks) : 0;
}

static bank_loads reads_of(const struct config *config, const struct trace_instruction *instruction)
{
    bank_loads reads = 0;
    for (unsigned i = 0; i < MAX_SOURCES; i++) {
        unsigned first = 0;
        while (instruction->sources[first] != instruction->sources[i])
            first++;
        reads += first == i ? load_of(config, instruction->sources[i]) : 0;
    }
    return reads;
}

/* Returns how many rows that takes. */
static uint16_t give_rows_to_registers(struct trace_program program, uint16_t rows[REGISTER_NAMES])
{
    for (uint32_t i = 0; i < program.count; i++) {
        rows[program.instructions[i].destination] = true;
        for (unsigned source = 0; source < MAX_SOURCES; source++)
            rows[program.instructions[i].sources[source]] = true;
    }
    uint16_t count = FIRST_REGISTER_ROW;
    rows[NO_REGISTER] = ROW_NONE;
    for (unsigned name = FIRST_REGISTER; name < REGISTER_NAMES; name++)
        rows[name] = rows[name] ? count++ : ROW_NONE;
    return count;
}

static void await_row(struct decoded *decoded, unsigned row)
{
    uint16_t *next = decoded->awaited;
    while (*next && *next != row * ROW_STAMPS)
        next++;
    *next = (uint16_t)(row * ROW_STAMPS);
}

static enum prelude prelude_of(const struct config *config,
                               const struct trace_instruction *instruction)
{
    if (instruction->action == ACTION_MARKER)
        return PRELUDE_MARKER;
    bool opens_piece = config->fetch_cold_misses && instruction->pc % config->fetch_piece == 0;
    return opens_piece ? PRELUDE_FETCH : PRELUDE_NONE;
}

static struct decoded decode(const struct config *config,
                             const struct trace_instruction *instruction, const uint16_t *rows)
{
    struct unit_timing timing = unit_timing(config, instruction);
    bank_loads reads = reads_of(config, instruction);
    uint64_t operands = divide_up(max_of(busiest_bank(reads), 1), config->sm_register_bank_reads);
    bool is_barrier =
        instruction->action == ACTION_BARRIER || instruction->action == ACTION_BARRIER_ARRIVE;
    bool is_jump = instruction->unit == UNIT_BRANCH && instruction->action == ACTION_COMPUTE;
    struct decoded decoded = {
        .traced = instruction,
        .result = (uint16_t)max_of(rows[instruction->destination], ROW_DISCARD),
        .pipe = (uint8_t)timing.pipe,
        .is_plain = instruction->action == ACTION_COMPUTE && !instruction->has_addresses &&
                    !instruction->has_value && !instruction->has_transfer,
        .result_delay =
            (uint32_t)stamp(timing.latency + operands - 1,
                            instruction->unit == UNIT_TEXTURE ? STALL_MEMORY : STALL_DEPENDENCY),
        .pipe_delay = (uint32_t)stamp(is_barrier ? 1 : timing.interval, STALL_PIPE),
        .bank_loads =
            reads +
            (config->sm_register_writes_compete ? load_of(config, instruction->destination) : 0),
        .prelude = prelude_of(config, instruction),
        .next_delay = (uint32_t)stamp(is_jump ? config->sm_branch_stall : 1, STALL_FETCH),
    };
    await_row(&decoded, rows[instruction->destination]);
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        await_row(&decoded, rows[instruction->sources[i]]);
    return decoded;
}

struct launch *launch_new(const struct config *config, struct kernel_record *record, uint16_t slot)
{
    struct launch *launch = allocate(1, sizeof *launch);
    uint16_t rows[REGISTER_NAMES] = {};
    *launch = (struct launch){
        .slot = slot,
        .scoreboard_rows = give_rows_to_registers(record->program, rows),
        .kernel_index = record->facts.kernel,
        .kernel = record->kernel,
        .code = allocate_lines(record->program.count, sizeof(struct decoded)),
    };
    for (uint32_t i = 0; i < record->program.count; i++) {
        launch->code[i] = decode(config, &record->program.instructions[i], rows);
        launch->code[i].index = i;
        launch->code[i].counters =
            record->sheets[SHEET_INSTRUCTION] + (size_t)i * INSTRUCTION_COLUMNS;
    }
    return launch;
}

void launch_free(struct launch *launch)
{
    free(launch->code);
    free(launch);
}

void launch_count_work(const struct launch *launch, struct kernel_record *record)
{
    uint64_t *work = record->sheets[SHEET_GPU];
    for (size_t i = 0; i < record->program.count; i++) {
        const struct trace_instruction *instruction = launch->code[i].traced;
        const uint64_t *counters = launch->code[i].counters;
        uint64_t issued = counters[INSTRUCTION_ISSUED], threads = counters[INSTRUCTION_THREADS];
        work[GPU_INT_INSTRUCTIONS + instruction->unit] += issued;
        if (launch->code[i].pipe < PIPE_SHARED_MEMORY)
            work[GPU_BUSY_int + launch->code[i].pipe] +=
                issued * stamp_cycle(launch->code[i].pipe_delay);
        work[GPU_UNKNOWN_INSTRUCTIONS] += instruction->is_unknown ? issued : 0;
        work[GPU_TENSOR_FLOPS] += 2 * threads * instruction->tensor_macs / WARP_LANES;
        work[instruction->unit == UNIT_FP64   ? GPU_FP64_FLOPS
             : instruction->unit == UNIT_FP16 ? GPU_FP16_FLOPS
                                              : GPU_FP32_FLOPS] +=
            threads * instruction->lane_flops;
    }
}
