#include "gen/emit.h"

#include "base/numbers.h"

#include <stdio.h>
#include <string.h>

enum { INSTRUCTION_BYTES = 16, NAME_BYTES = 8 };

static const struct instruction_text with_addresses = {.has_addresses = true};

static void skip(struct warp *warp, struct operation operation)
{
    warp->next_slot++;
    warp->skipped_steps++;
    for (unsigned i = 0; i < OPERANDS; i++)
        if (operation.registers[i] < FIRST_UNIFORM_REGISTER)
            warp->named_registers = (unsigned)max_of(warp->named_registers, operation.registers[i]);
}

static const char *spell_register(uint16_t number, char name[NAME_BYTES])
{
    if (number == NO_REGISTER)
        return nullptr;
    if (number < FIRST_UNIFORM_REGISTER)
        snprintf(name, NAME_BYTES, "R%d", number - FIRST_REGISTER);
    else
        snprintf(name, NAME_BYTES, "UR%d", number - FIRST_UNIFORM_REGISTER);
    return name;
}

[[gnu::cold, gnu::noinline]] static void assemble(struct warp *warp, struct operation operation,
                                                  const struct instruction_text *form)
{
    if (warp->next_slot >= warp->slot_count || warp->code[warp->next_slot].operation.opcode)
        panic("a workload's warps run different code at %s", operation.opcode);
    char names[OPERANDS][NAME_BYTES];
    struct instruction_text text = *form;
    text.opcode = operation.opcode;
    text.pc = warp->next_slot * INSTRUCTION_BYTES;
    text.destination = spell_register(operation.registers[0], names[0]);
    for (unsigned i = 1; i < OPERANDS; i++)
        text.sources[i - 1] = spell_register(operation.registers[i], names[i]);
    warp->code[warp->next_slot] =
        (struct code_slot){operation, builder_instruction(warp->builder, &text)};
}

uint32_t emit_step(struct warp *warp, struct operation operation,
                   const struct instruction_text *form)
{
    if (UNLIKELY(!warp->active)) {
        skip(warp, operation);
        return 0;
    }
    /* The slot past the last is always empty, so an overrun is caught as well. */
    const struct code_slot *slot = &warp->code[warp->next_slot];
    if (UNLIKELY(slot->operation.opcode != operation.opcode))
        assemble(warp, operation, form);
    warp->next_slot++;
    uint32_t mask = warp->active & warp->predicate;
    builder_step(warp->builder, slot->handle, mask);
    return mask;
}

void compute(struct warp *warp, struct operation operation)
{
    static const struct instruction_text plain = {};
    emit_step(warp, operation, &plain);
}

static void add_active_addresses(struct warp *warp, uint32_t mask,
                                 const uint64_t addresses[WARP_LANES])
{
    if (mask == ALL_LANES) {
        builder_listed_addresses(warp->builder, addresses);
    } else if (mask) {
        uint64_t active[WARP_LANES];
        unsigned count = 0;
        FOR_EACH_BIT (lane, mask)
            active[count++] = addresses[lane];
        builder_listed_addresses(warp->builder, active);
    }
}

void access_listed(struct warp *warp, struct operation operation,
                   const uint64_t addresses[WARP_LANES])
{
    add_active_addresses(warp, emit_step(warp, operation, &with_addresses), addresses);
}

void access_grid(struct warp *warp, struct operation operation, uint64_t base,
                 struct lane_grid grid)
{
    uint64_t addresses[WARP_LANES];
    for (unsigned first = 0; first < WARP_LANES; first += grid.columns, base += grid.row_stride)
        for (unsigned column = 0; column < grid.columns; column++)
            addresses[first + column] = base + column * grid.column_stride;
    access_listed(warp, operation, addresses);
}

void access_strided(struct warp *warp, struct operation operation, uint64_t base, int64_t stride)
{
    uint32_t lanes = warp->active & warp->predicate;
    bool are_the_lowest = (lanes & (lanes + 1)) == 0;
    if (!are_the_lowest)
        access_grid(warp, operation, base, (struct lane_grid){WARP_LANES, (uint64_t)stride, 0});
    else if (emit_step(warp, operation, &with_addresses))
        builder_strided_addresses(warp->builder, base, stride);
}

void named_barrier(struct warp *warp, const char *opcode, unsigned id, unsigned threads)
{
    emit_step(warp, OP(opcode, NONE), &(struct instruction_text){.immediate = {id, threads}});
}

void block_barrier(struct warp *warp)
{
    named_barrier(warp, "BAR.SYNC", 0, 0);
}

void wait_for_groups(struct warp *warp, const char *opcode, unsigned groups)
{
    emit_step(warp, OP(opcode, NONE), &(struct instruction_text){.immediate = {groups}});
}

/* A trace shows a branch with the mask of the lanes that take it. */
static void jump(struct warp *warp, const char *opcode, uint32_t lanes)
{
    uint32_t predicate = warp->predicate;
    warp->predicate = lanes;
    compute(warp, OP(opcode, NONE));
    warp->predicate = predicate;
}

uint32_t branch(struct warp *warp, uint32_t lanes)
{
    uint32_t outer = warp->active;
    jump(warp, "BRA", ~lanes);
    warp->active &= lanes;
    return outer;
}

void reconverge(struct warp *warp, uint32_t outer)
{
    warp->active = outer;
}

void exit_unless(struct warp *warp, uint32_t lanes)
{
    jump(warp, "EXIT", ~lanes);
    warp->active &= lanes;
}

struct loop loop_begin(struct warp *warp, uint64_t count, uint16_t counter)
{
    if (counter != NO_REGISTER)
        compute(warp, OP("MOV", counter));
    return (struct loop){0, count, counter, warp->next_slot, warp->skipped_steps};
}

bool loop_again(struct warp *warp, struct loop *loop)
{
    bool again = ++loop->index < loop->count;
    if (loop->counter != NO_REGISTER) {
        compute(warp, OP("IADD3", loop->counter, loop->counter));
        compute(warp, OP("ISETP.NE.AND", NONE, loop->counter));
        jump(warp, "BRA", lanes_if(again));
    }
    if (!warp->active) {
        double body = warp->skipped_steps - loop->skipped_before;
        warp->skipped_steps = loop->skipped_before + body * (double)loop->count;
        return false;
    }
    if (again)
        warp->next_slot = loop->first_slot;
    return again;
}
