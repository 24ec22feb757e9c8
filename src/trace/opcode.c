#include "trace/opcode.h"

#include "base/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct mnemonic {
    char name[16];
    uint8_t unit, action, space, lane_flops;
};

static const struct mnemonic mnemonics[] = {
#define COMPUTE(name, unit, flops) {#name, UNIT_##unit, ACTION_COMPUTE, SPACE_NONE, flops},
#define ACTS(name, unit, action, space) {#name, UNIT_##unit, ACTION_##action, SPACE_##space, 0},
#include "trace/opcodes.def"
#undef COMPUTE
#undef ACTS
};

static int compare_mnemonic(const void *opcode, const void *entry)
{
    const char *name = ((const struct mnemonic *)entry)->name;
    size_t length = strcspn(opcode, ".");
    int order = strncmp(opcode, name, length);
    return order ? order : -name[length];
}

static const char *next_modifier(const char *text)
{
    const char *dot = strchr(text, '.');
    return dot ? dot + 1 : nullptr;
}

static bool ends_modifier(char character)
{
    return character == '.' || character == '\0';
}

/* `wanted` may be several modifiers in a row, such as "S.G". */
static bool has_modifier(const char *opcode, const char *wanted)
{
    size_t length = strlen(wanted);
    for (const char *text = next_modifier(opcode); text; text = next_modifier(text))
        if (!strncmp(text, wanted, length) && ends_modifier(text[length]))
            return true;
    return false;
}

/* From the first type among the modifiers: 64, U8, S16, F64, BF16x2, F32x4. */
static uint8_t access_width(const char *opcode)
{
    for (const char *text = next_modifier(opcode); text; text = next_modifier(text)) {
        char *end = nullptr;
        unsigned long bits = strtoul(text + strspn(text, "USFB"), &end, 10);
        if (*end == 'x')
            bits *= strtoul(end + 1, &end, 10);
        if (ends_modifier(*end) && bits >= 8 && bits <= 256 && count_bits(bits) == 1)
            return (uint8_t)(bits / 8);
    }
    return 4;
}

/* "64x128x16" is a shape that four warps share; "16816" and "884" run m, n = 8 and k together. */
static uint32_t shape_macs(const char *opcode)
{
    enum { MAX_SIDE = 512 };
    const char *shape = next_modifier(opcode);
    while (shape && !isdigit((unsigned char)*shape))
        shape = next_modifier(shape);
    if (!shape)
        return 0;
    char *end = nullptr;
    uint64_t m = strtoul(shape, &end, 10), n = 8, k = 0;
    if (*end == 'x') {
        n = strtoul(end + 1, &end, 10);
        k = *end == 'x' ? strtoul(end + 1, nullptr, 10) : 0;
        m = min_of(m, 16);
    } else if (!strncmp(shape, "168", 3) || !strncmp(shape, "88", 2)) {
        m = *shape == '1' ? 16 : 8;
        k = strtoul(shape + (m == 16 ? 3 : 2), nullptr, 10);
    }
    return n > MAX_SIDE || k > MAX_SIDE ? 0 : (uint32_t)(m * n * k);
}

/* The time of one multiply-add, in sixteenths of a dense fp16 one: ratios of NVIDIA's peak rates.
 */
static uint32_t relative_cost(const char *opcode)
{
    switch (opcode[0]) {
    case 'D':
        return 256;
    case 'I':
        return has_modifier(opcode, "S4") || has_modifier(opcode, "U4") ? 4 : 8;
    case 'Q':
        return 8;
    case 'O':
        return 4;
    case 'B':
        return 1;
    default:
        return has_modifier(opcode, "TF32") ? 32 : 16;
    }
}

static void classify_tensor(struct trace_instruction *instruction)
{
    const char *opcode = instruction->opcode;
    uint32_t macs = shape_macs(opcode);
    /* Volta multiplies four 8x8x4 tiles at once, in four steps for fp32 results or two for fp16. */
    if (!strncmp(opcode, "HMMA.884", 8))
        macs = 4 * macs / (has_modifier(opcode, "884.F32") ? 4 : 2);
    instruction->tensor_macs = macs;
    instruction->tensor_work =
        macs * relative_cost(opcode) / (has_modifier(opcode, "SP") ? 32 : 16);
}

static enum mbarrier_operation mbarrier_operation(const char *opcode)
{
    static const struct {
        const char *modifier;
        enum mbarrier_operation operation;
    } forms[] = {
        {"ARVCNT", MBARRIER_COPIES_ARRIVE},
        {"LDGSTSBAR", MBARRIER_COPIES_HOLD},
        {"EXCH", MBARRIER_INIT},
        {"TRYWAIT", MBARRIER_WAIT},
        {"PHASECHK", MBARRIER_TEST},
        {"A1T0", MBARRIER_ARRIVE_ONE},
        {"ART0", MBARRIER_ARRIVE_COUNT},
        {"A0TR", MBARRIER_EXPECT},
        {"A0T1", MBARRIER_EXPECT_ONE},
        {"A0TX", MBARRIER_COMPLETE},
        {"ARRIVE", MBARRIER_ARRIVE_EXPECT},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (has_modifier(opcode, forms[i].modifier))
            return forms[i].operation;
    return MBARRIER_OTHER;
}

static enum action refined_action(const char *opcode, enum action action)
{
    if (action == ACTION_BARRIER && has_modifier(opcode, "ARV"))
        return ACTION_BARRIER_ARRIVE;
    if (action == ACTION_WAIT_MMA && !has_modifier(opcode, "DEPBAR"))
        return ACTION_COMPUTE;
    /* A bulk copy names its destination, then its source. */
    if (action == ACTION_BULK_OTHER && has_modifier(opcode, "S.G"))
        return ACTION_BULK_LOAD;
    if (action == ACTION_BULK_OTHER && has_modifier(opcode, "G.S"))
        return ACTION_BULK_STORE;
    return action;
}

static void classify_access(struct trace_instruction *instruction)
{
    const char *opcode = instruction->opcode;
    instruction->width = access_width(opcode);
    instruction->skips_l1 = has_modifier(opcode, "STRONG.GPU") || has_modifier(opcode, "BYPASS");
    instruction->is_volatile = has_modifier(opcode, "STRONG.SYS");
    if (!strncmp(opcode, "LDSM", 4) || !strncmp(opcode, "STSM", 4)) {
        instruction->width = 16;
        instruction->matrices = has_modifier(opcode, "4") ? 4 : has_modifier(opcode, "2") ? 2 : 1;
    }
    if (instruction->action == ACTION_MBARRIER)
        instruction->mbarrier = mbarrier_operation(opcode);
}

void opcode_classify(struct trace_instruction *instruction)
{
    static const struct mnemonic unknown = {"", UNIT_INT, ACTION_COMPUTE, SPACE_NONE, 0};
    const struct mnemonic *entry = bsearch(instruction->opcode, mnemonics, COUNT_OF(mnemonics),
                                           sizeof *mnemonics, compare_mnemonic);
    instruction->is_unknown = !entry;
    if (!entry)
        entry = &unknown;
    instruction->unit = entry->unit;
    instruction->action = refined_action(instruction->opcode, entry->action);
    instruction->space = entry->space;
    instruction->lane_flops = entry->lane_flops;
    if (entry->space != SPACE_NONE)
        classify_access(instruction);
    if (entry->unit == UNIT_TENSOR)
        classify_tensor(instruction);
}

void opcode_specialise(struct trace_instruction *instruction, const struct trace_kernel *kernel)
{
    enum { FIRST_AFTER_KEPLER = 50 };
    bool has_windows = kernel->shared_base && kernel->local_base;
    if (instruction->space == SPACE_GENERIC &&
        (kernel->binary_version < FIRST_AFTER_KEPLER ||
         (instruction->action == ACTION_ATOMIC && !has_windows)))
        instruction->space = SPACE_GLOBAL;
    /* The tracer records no texture addresses, though a generator may. */
    if (instruction->space == SPACE_TEXTURE && !instruction->has_addresses) {
        instruction->action = ACTION_COMPUTE;
        instruction->space = SPACE_NONE;
    }
}

bool register_from_name(const char *name, size_t length, uint16_t *number)
{
    enum { ZERO = 255, UNIFORM_ZERO = 63 };
    const char *end = name + length;
    bool is_uniform = length && toupper((unsigned char)*name) == 'U';
    name += is_uniform;
    if (end - name < 2 || end - name > 4)
        return false;
    int kind = toupper((unsigned char)*name++);
    if (kind != 'R' && kind != 'P')
        return false;
    *number = NO_REGISTER;
    if (end - name == 1 && toupper((unsigned char)*name) == (kind == 'R' ? 'Z' : 'T'))
        return true;
    unsigned index = 0;
    for (; name < end && isdigit((unsigned char)*name); name++)
        index = 10 * index + (unsigned)(*name - '0');
    if (kind == 'R' && index < ZERO && !(is_uniform && index == UNIFORM_ZERO))
        *number = (uint16_t)((is_uniform ? FIRST_UNIFORM_REGISTER : FIRST_REGISTER) + index);
    return name == end && index <= ZERO;
}
