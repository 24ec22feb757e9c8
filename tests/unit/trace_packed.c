/* The packed form gives back what went in, at sizes that cross chunks, pages and scratch files. */
#include "base/numbers.h"
#include "support/config_files.h"
#include "support/suite.h"
#include "support/trace_samples.h"
#include "trace/cursor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint64_t draw(uint64_t *seed, uint64_t bound)
{
    return scramble(++*seed) % bound;
}

static void add_step(struct buffer *lines, struct buffer *expected, uint64_t *seed, unsigned pc)
{
    static const char *const opcodes[] = {"FADD", "LDS", "FADD", "LDG.E"};
    const uint32_t masks[] = {UINT32_MAX, 0, 0x0f0f, (uint32_t)draw(seed, bit_at(32))};
    uint32_t mask = masks[draw(seed, COUNT_OF(masks))];
    const char *opcode = opcodes[pc % COUNT_OF(opcodes)];
    append_text(lines, "%04x %08x 1 R2 %s 0 %s", 16 * pc, mask, opcode, pc % 2 ? "4 0" : "0");
    append_text(expected, "%04x %08x %s", 16 * pc, mask, opcode);
    uint64_t base = draw(seed, UINT64_MAX), kind = draw(seed, 3);
    for (uint64_t lane = 0; pc % 2 && lane < count_bits(mask); lane++) {
        uint64_t address = base + (kind == 0   ? 4 * lane
                                   : kind == 1 ? lane * lane
                                               : draw(seed, base + 1));
        append_text(lines, " 0x%" PRIx64, address);
        append_text(expected, "%s%" PRIx64, lane ? "," : " @", address);
    }
    append_text(lines, "\n");
    append_text(expected, "\n");
}

/* Warps draw from few seeds, so that later ones repeat the pieces of earlier pages. */
static char *write_random_kernel(uint64_t seed, unsigned blocks, unsigned longest_warp)
{
    struct buffer text = {}, expected = {};
    append_text(&text, SAMPLE_HEADER("%u,1,1", "64", "3"), blocks);
    for (unsigned warp = 0; warp < 2 * blocks; warp++) {
        if (warp % 2 == 0)
            append_text(&text, "#BEGIN_TB\nthread block = %u,0,0\n", warp / 2);
        uint64_t warp_seed = draw(&seed, blocks) << 32;
        unsigned length = (unsigned)draw(&warp_seed, longest_warp);
        append_text(&text, "warp = %u\ninsts = %u\n", warp % 2, length);
        for (unsigned step = 0; step < length; step++) {
            append_text(&expected, "%u.%u ", warp / 2, warp % 2);
            add_step(&text, &expected, &warp_seed, step % 37);
        }
        append_text(&text, "%s", warp % 2 ? "#END_TB\n" : "");
    }
    write_bytes("k.traceg", text.data, text.size);
    buffer_free(&text);
    return (char *)expected.data;
}

static void assert_lists(const char *name, const char *expected)
{
    char *found = listing(name);
    assert_true(strcmp(found, expected) == 0);
    free(found);
}

CASE(random_kernels_come_back_whole)
{
    static const unsigned shapes[][2] = {{1, 30}, {1500, 12}, {40, 600}, {3, 9000}};
    for (unsigned i = 0; i < COUNT_OF(shapes); i++) {
        char *expected = write_random_kernel(1000 * i, shapes[i][0], shapes[i][1]);
        write_packed("k.wlt", "k.traceg");
        assert_lists("k.traceg", expected);
        assert_lists("k.wlt", expected);
        free(expected);
    }
}

CASE(a_cursor_seeks_to_where_another_stood)
{
    free(write_random_kernel(7, 1, 5000));
    struct error error;
    struct trace *trace = try_trace("k.traceg", (struct trace_options){}, &error);
    struct trace_program program;
    struct warp_cursor walkers[2], seekers[2], *walker = &walkers[0];
    assert_true(trace_load_kernel(trace, 0, &program, &error));
    assert_true(cursors_open_block(trace, 0, 0, walkers, &error));
    uint64_t position = 0;
    for (bool has_ended = false; !has_ended; position++) {
        assert_int_equal(cursor_position(walker), position);
        assert_true(cursors_open_block(trace, 0, 0, seekers, &error));
        assert_true(cursor_seek(&seekers[0], position, &error));
        assert_ptr_equal(seekers[0].step, walker->step);
        assert_ptr_equal(seekers[0].end, walker->end);
        has_ended = walker->step == walker->end;
        if (has_ended) {
            assert_false(cursor_seek(&seekers[0], position + 1, &error));
        } else {
            struct trace_step step = *walker->step;
            const struct trace_instruction *instruction = &program.instructions[step.instruction];
            enum operand_stream stream = operand_stream_of(instruction);
            if (step.mask && instruction->has_addresses)
                assert_int_equal(cursor_addresses(walker, stream, step.mask).base,
                                 cursor_addresses(&seekers[0], stream, step.mask).base);
            assert_true(++walker->step != walker->end || cursor_next_chunk(walker, &error));
        }
        cursor_close(&seekers[0]);
        cursor_close(&seekers[1]);
    }
    assert_true(position > 1000);
    cursor_close(&walkers[0]);
    cursor_close(&walkers[1]);
    trace_close(trace);
}

CASE(scratch_is_needed_only_by_a_large_trace)
{
    const struct trace_options nowhere = {.scratch_folder = "absent"};
    struct error error;
    struct trace *small = try_trace("gen:gather:accesses=1024", nowhere, &error);
    assert_non_null(small);
    trace_close(small);
    assert_null(try_trace("gen:gather:accesses=1048576", nowhere, &error));
    assert_contains(error.message, "cannot keep the converted trace in absent");
}

CASE(a_newer_format_is_refused_as_such)
{
    write_packed("k.wlt", "gen:alu");
    struct buffer bytes = read_bytes("k.wlt");
    bytes.data[8] = 200;
    write_bytes("k.wlt", bytes.data, bytes.size);
    assert_trace_refused("k.wlt", "k.wlt: the packed trace has format version 200");
    buffer_free(&bytes);
}

/* The packed file was made from the text by the first release, and is never made again. */
CASE(a_file_of_format_version_1_still_opens)
{
    char *expected = listing(FORMATS_FOLDER "/trace-v1.traceg");
    assert_contains(expected,
                    "1.0 0040 00000001 UTMALDG.2D 64 bytes to 400 in 3 2000+32 2100+32\n");
    assert_lists(FORMATS_FOLDER "/trace-v1.wlt", expected);
    free(expected);
}
