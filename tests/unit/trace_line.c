/* The forms of an instruction line, from the first tracer to the Hopper one. */
#include "base/numbers.h"
#include "support/config_files.h"
#include "support/suite.h"
#include "support/trace_samples.h"

#include <stdlib.h>
#include <string.h>

#define VERSION(number) SAMPLE_HEADER("1,1,1", "32", number)
#define NUMBERED(number) VERSION(number) "-enable lineinfo = 1\n"

/* With a header of 11 lines, the instructions start on line 16. */
static void write_warp(const char *header, const char *lines)
{
    size_t count = 0;
    for (const char *next = lines; *next; next++)
        count += *next == '\n';
    char *text =
        format_text("%s#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = %zu\n%s#END_TB\n", header,
                    count, lines);
    write_text("k.traceg", text);
    free(text);
}

/* The lines are repeated, as the parser takes another path for lines that it knows. */
static void assert_reads_as(const char *header, const char *lines, const char *expected)
{
    char *repeated = format_text("%s%s%s", lines, lines, lines);
    char *wanted = format_text("%s%s%s", expected, expected, expected);
    write_warp(header, repeated);
    char *found = listing("k.traceg");
    assert_string_equal(found, wanted);
    free(found);
    free(wanted);
    free(repeated);
}

/* The opcode's text does not outlive the call. */
static struct trace_instruction instruction_of(const char *header, const char *line)
{
    write_warp(header, line);
    struct error error = {};
    struct trace *trace = try_trace("k.traceg", (struct trace_options){}, &error);
    struct trace_program program;
    assert_string_equal(error.message, "");
    assert_true(trace_load_kernel(trace, 0, &program, &error));
    struct trace_instruction instruction = program.instructions[0];
    trace_close(trace);
    return instruction;
}

CASE(each_address_mode_gives_each_active_lane_its_address)
{
    assert_reads_as(VERSION("5"),
                    "0000 00000015 1 R2 LDG.E 1 R4 4 0 0x0000000000000100 0x90 0xFFFF00000200 0\n"
                    "0010 00000e00 1 R2 LDG.E 1 R4 4 1 0x100 -8 0\n"
                    "0020 80000101 0 STG.E 2 R4 R2 4 2 0x100 4294967296 -16 0\n"
                    "0030 00000002 1 R2 LDS 1 R4 4 2 0x44 0\n"
                    "0040 00000003 1 R2 LDG.E 1 R4 4 2 0x8 4294967296 0\n",
                    "0.0 0000 00000015 LDG.E @100,90,ffff00000200\n"
                    "0.0 0010 00000e00 LDG.E @100,f8,f0\n"
                    "0.0 0020 80000101 STG.E @100,100000100,1000000f0\n"
                    "0.0 0030 00000002 LDS @44\n"
                    "0.0 0040 00000003 LDG.E @8,100000008\n");
}

CASE(any_field_may_change_between_runs_of_one_instruction)
{
    static const char *const runs[][3] = {
        {"00000007", "1 0x7f0012345678 4", "7f0012345678,7f001234567c,7f0012345680"},
        {"00000007", "1 0x7f00ABCDEF00 4", "7f00abcdef00,7f00abcdef04,7f00abcdef08"},
        {"00000007", "1 0x7f01abcdef00 4", "7f01abcdef00,7f01abcdef04,7f01abcdef08"},
        {"00000007", "1 0x7f01abcdef00 48", "7f01abcdef00,7f01abcdef30,7f01abcdef60"},
        {"00000100", "1 0x10 4", "10"},
        {"00000300", "1 0x20 4", "20,24"},
        {"00000300", "1 0x200 4", "200,204"},
        {"00000300", "1 0x20  4", "20,24"},
        {"00000007", "2 0x20 4 -8", "20,24,1c"},
        {"00000070", "2 0x40 4 -8", "40,44,3c"},
        {"00000030", "2 0x40 4 -8", "40,44"},
        {"00000007", "0 0x40 0x44 0x48", "40,44,48"},
        {"00000007", "0 0x50 0x44 0x48", "50,44,48"},
        {"0000000f", "2 0x100000000000 99999999 -99999999 16 0",
         "100000000000,100005f5e0ff,100000000000,100000000010"},
        {"0000000f", "2 0x100000000000 99999999 -99999999 17 0",
         "100000000000,100005f5e0ff,100000000000,100000000011"},
        {"00000003", "2 0x0 100000000 0 STORE_DATA T0:0x00000001 T1:0x00000002", "0,5f5e100"},
        {"00000003", "2 0x1 100000000 0 STORE_DATA T0:0x3", "1,5f5e101"},
    };
    struct buffer lines = {}, expected = {};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        append_text(&lines, "0000 %s 0 STG.E 2 R4 R2 4 %s\n", runs[i][0], runs[i][1]);
        append_text(&expected, "0.0 0000 %s STG.E @%s\n", runs[i][0], runs[i][2]);
    }
    assert_reads_as(VERSION("5"), (char *)lines.data, (char *)expected.data);
    buffer_free(&lines);
    buffer_free(&expected);
}

CASE(damage_anywhere_in_a_line_is_noticed_however_often_it_came_before)
{
    char line[] = "0010 0000000f 1 R20 LDG.E.128.CONSTANT.STRONG.SYS.LTC128B 1 R4 16 2 "
                  "0x7f0012345600 16 4096 -131072\n";
    char *sound = format_text("%s%s%s", line, line, line);
    for (char *place = line; *place != '\n'; place++) {
        char saved = *place;
        *place = '\x7f';
        char *lines = format_text("%s%s", sound, line);
        write_warp(VERSION("3"), lines);
        assert_trace_refused("k.traceg", "k.traceg:19: ");
        free(lines);
        *place = saved;
    }
    free(sound);
}

CASE(a_load_with_an_empty_mask_is_a_step_with_no_access)
{
    assert_reads_as(
        VERSION("3"),
        "0000 00000000 1 R2 LDG.E 1 R4 4 1 0x0 0\n"
        "0000 00000001 1 R2 LDG.E 1 R4 4 2 0x40\n"
        "0000 00000000 1 R2 LDG.E 1 R4 4 0\n",
        "0.0 0000 00000000 LDG.E\n0.0 0000 00000001 LDG.E @40\n0.0 0000 00000000 LDG.E\n");
}

CASE(every_version_spells_the_same_trace)
{
    static const char *const spellings[][2] = {
        {VERSION("1.2"), "0 0 0 0 a0f0 00000003 1 R2 LDG.E 1 R4 4 0 0x40 0x44 \n"},
        {VERSION("3"), "a0f0 00000003 1 R2 LDG.E 1 R4 4 1 0x40 4 \n"},
        {VERSION("4"), "a0f0 00000003 1 R2 LDG.E 1 R4 4 2 0x40 4 16 \n"},
        {VERSION("5"), "a0f0 00000003 1 R2 LDG.E 1 R4 4 1 0x40 4 0 DATA T0:0x1 T1:0x2\n"},
        {VERSION("5"), "17 3 a0f0 00000003 1 R2 LDG.E 1 R4 4 1 0x40 4 0\n"},
        {VERSION("6"), "a0f0 00000003 1 R2 LDG.E 2 R4 UR63 4 1 0x40 4 0 0 NoVal \n"},
        {VERSION("6"), " A0F0\t3  1 r2 ldg.e 1 R4 4 1 40 4\r\n"},
    };
    uint64_t first = 0;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        assert_reads_as(spellings[i][0], spellings[i][1], "0.0 a0f0 00000003 LDG.E @40,44\n");
        if (!i)
            first = identity_of("k.traceg");
        assert_int_equal(identity_of("k.traceg"), first);
    }
}

CASE(equal_pcs_can_be_different_instructions)
{
    assert_reads_as(VERSION("3"),
                    "0000 ffffffff 1 R1 IMAD.MOV 0 0\n0000 ffffffff 1 R1 IMAD.SHL 0 0\n"
                    "0000 0000ffff 1 R1 IMAD.MOV 0 0\n",
                    "0.0 0000 ffffffff IMAD.MOV\n0.0 0000 ffffffff IMAD.SHL\n"
                    "0.0 0000 0000ffff IMAD.MOV\n");
}

CASE(a_line_keeps_its_source_line_and_registers)
{
    struct trace_instruction fma =
        instruction_of(NUMBERED("5"), "42 0130 ffffffff 1 R9 FFMA 3 R8 R255 UR4 0 0\n");
    assert_int_equal(fma.source_line, 42);
    assert_int_equal(fma.pc, 0x130);
    assert_int_equal(fma.destination, FIRST_REGISTER + 9);
    const uint16_t sources[MAX_SOURCES] = {FIRST_REGISTER + 8, NO_REGISTER,
                                           FIRST_UNIFORM_REGISTER + 4};
    assert_memory_equal(fma.sources, sources, sizeof sources);
    assert_int_equal(fma.lane_flops, 2);
}

CASE(barriers_have_an_id_and_a_thread_count)
{
    static const struct {
        const char *header, *line;
        int64_t id, threads;
        bool has_value;
    } cases[] = {
        {VERSION("3"), "0000 ffffffff 0 BAR.SYNC 0 0\n", 0, 0, false},
        {VERSION("5"), "0000 ffffffff 0 BAR.SYNC 0 0 128\n", 0, 0, false},
        {VERSION("5"), "0000 ffffffff 0 BAR.SYNC 0 0 3 128\n", 3, 128, false},
        {VERSION("5"), "0000 ffffffff 1 R4 BAR.SYNC 0 0 128 0\n", 0, 0, false},
        {VERSION("6"), "0000 ffffffff 0 BAR.ARV 0 0 2 256 Val\n", 2, 256, false},
        {VERSION("6"), "0000 ffffffff 1 R4 BAR.SYNC 0 0 128 0 Val 1 00000005\n", 0, 128, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trace_instruction barrier = instruction_of(cases[i].header, cases[i].line);
        assert_int_equal(barrier.immediate[0], cases[i].id);
        assert_int_equal(barrier.immediate[1], cases[i].threads);
        assert_int_equal(barrier.has_value, cases[i].has_value);
    }
}

CASE(waits_keep_their_count_and_group_mmas_their_flag)
{
    assert_int_equal(instruction_of(VERSION("5"), "0 1 0 DEPBAR.LE 0 0 3\n").immediate[0], 3);
    assert_int_equal(
        instruction_of(VERSION("6"), "0 1 0 WARPGROUP.DEPBAR.LE 0 0 1 0 Val\n").immediate[0], 1);
    assert_true(
        instruction_of(VERSION("6"), "0 1 1 R24 HGMMA.64x8x16.F32 0 1 0 0 0 Val 1 00000000\n")
            .commits_group);
    assert_false(
        instruction_of(VERSION("6"), "0 1 1 R24 HGMMA.64x8x16.F32 0 0 0 0 0\n").commits_group);
    assert_false(instruction_of(VERSION("5"), "0 1 1 R24 HGMMA.64x8x16.F32 0 0 0\n").commits_group);
}

CASE(values_come_from_the_lowest_active_lane)
{
#define EIGHT_LANES " 00000001 00000002 00000003 00000004 00000005 00000006 00000007 00000008"
    assert_reads_as(
        VERSION("6"),
        "0000 00000001 1 UR63 SYNCS.EXCH.64 2 UR4 UR6 8 2 0x400 0 0 Val 1 00000000 1 00000400 1 "
        "7ffff800001ffffe\n"
        "0010 00000004 0 SYNCS.ARRIVE.TRANS64 2 UR4 R3 4 2 0x400 0 0 Val 1 00000400 32" EIGHT_LANES
            EIGHT_LANES EIGHT_LANES EIGHT_LANES "\n"
        "0020 ffffffff 1 R4 BAR.SYNC 0 0 128 0 Val 1 00000005\n"
        "0020 ffffffff 1 R4 BAR.SYNC 0 0 128 0 Val 1 00000006\n",
        "0.0 0000 00000001 SYNCS.EXCH.64 @400 =7ffff800001ffffe\n"
        "0.0 0010 00000004 SYNCS.ARRIVE.TRANS64 @400 =3\n"
        "0.0 0020 ffffffff BAR.SYNC =5\n0.0 0020 ffffffff BAR.SYNC =6\n");
}

CASE(transfers_merge_elements_that_touch)
{
    assert_reads_as(
        VERSION("6"),
        "0000 00000001 0 UTMALDG.2D 0 16 0x400 1 0x0003 64 0 4 0x1000 4 16 240 16 0 0 NoVal\n"
        "0010 00000001 0 UTMASTG.2D 0 8 0x0 0 24 0 3 3 0x2008 0x2010 0x1000 0 0 NoVal\n"
        "0020 00000000 0 UTMALDG.2D 0 0 0x0 0 0 0 4 0x0 0 0 0 NoVal\n"
        "0030 00000001 0 UTMALDG.2D 0 16 0x408 0 32 32 4 0x1000 4 16 0 0 NoVal\n"
        "0040 00000001 0 UBLKCP.S.G 0 16 0x408 0 16 0 4 0x0 1 0 0 NoVal\n",
        "0.0 0000 00000001 UTMALDG.2D 64 bytes to 400 in 3 1000+32 1100+32\n"
        "0.0 0010 00000001 UTMASTG.2D 24 bytes to 0 in 0 2008+16 1000+8\n"
        "0.0 0020 00000000 UTMALDG.2D\n"
        "0.0 0030 00000001 UTMALDG.2D 64 bytes to 408 in 0 1000+32\n"
        "0.0 0040 00000001 UBLKCP.S.G 16 bytes to 408 in 0\n");
}

CASE(markers_have_no_source_line_and_are_not_counted)
{
    assert_reads_as(NUMBERED("6"),
                    "0000 ffffffff 0 REPLAY_START 0 0 0 0\n7 0010 ffffffff 0 BRA 0 0 0 0 NoVal\n",
                    "0.0 0000 ffffffff REPLAY_START\n0.0 0010 ffffffff BRA\n");
    struct error error;
    struct trace *trace = try_trace("k.traceg", (struct trace_options){}, &error);
    assert_int_equal(trace_kernel(trace, 0)->warp_instructions, 3);
    trace_close(trace);
}

CASE(a_copy_that_the_post_processor_left_doubled_keeps_its_global_address)
{
    assert_reads_as(NUMBERED("6"),
                    "7 0010 00000007 0 LDGSTS.E 2 R1 R2 4 2 0x0 8 4 0 0 NoVal\n"
                    "7 0010 00000007 0 LDGSTS.E 2 R1 R2 4 1 0x9000 4 0 0 NoVal\n",
                    "0.0 0010 00000007 LDGSTS.E @9000,9004,9008\n");
}

CASE(a_faulty_line_is_refused_with_its_number)
{
    static const char *const cases[][2] = {
        {"0010 fffffffg 0 EXIT 0 0\n", "k.traceg:17: expected a mask"},
        {"0010 1ffffffff 0 EXIT 0 0\n", "k.traceg:17: expected a mask"},
        {"0010 ffffffff 1 R300 MOV 0 0\n", "k.traceg:17: expected 0, or 1 and a destination"},
        {"0010 ffffffff 1 R1 MOV 2 R2 0\n", "k.traceg:17: expected a count of at most 5"},
        {"0010 ffffffff 1 R1 MOV 0\n", "k.traceg:17: expected the width"},
        {"0000 00000007 1 R1 LDG 0 4 2 0x40 4\n", "k.traceg:17: expected an address for each"},
        {"0000 00000007 1 R1 LDG 0 4 7 0x40 4\n", "k.traceg:17: expected an address mode"},
        {"0000 00000007 1 R1 LDG 0 4 1 0x10000000000000000 4\n",
         "k.traceg:17: expected an address"},
        {"0010 ffffffff 0 BAR.SYNC 0 0 16 32\n", "k.traceg:17: a barrier needs an id below 16"},
        {"0010 1 0 UTMALDG 0 16 0x0 0 16 0 4 0x10 262145\n",
         "k.traceg:17: expected the fields of a"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *lines = format_text("0000 00000007 1 R1 LDG 0 4 1 0x40 4\n%s", cases[i][0]);
        write_warp(VERSION("6"), lines);
        assert_trace_refused("k.traceg", cases[i][1]);
        free(lines);
    }
}

CASE(a_line_past_the_limit_is_refused)
{
    char *line = format_text("%0*d\n", 9 << 20, 0);
    write_warp(VERSION("6"), line);
    assert_trace_refused("k.traceg", "k.traceg:16: the line is longer than the limit of 8 MiB");
    free(line);
}
