/* One kernel in every container: whole, as people save it, cut short and damaged. */
#include "base/numbers.h"
#include "support/config_files.h"
#include "support/suite.h"
#include "support/trace_samples.h"

#include <stdlib.h>
#include <string.h>

#define HEADER SAMPLE_HEADER("2,1,1", "40", "5")
#define MOVE "0000 ffffffff 1 R1 MOV 0 0 0 \n"
#define COPY(address) "0010 00000003 0 LDGSTS.E 2 R1 R2 4 1 " address " 4 0 \n"
#define EXIT(mask) "0020 " mask " 0 EXIT 0 0 0 \n"
#define WARP_0_0 MOVE COPY("0x9000") EXIT("ffffffff")
#define WARP_0_1 EXIT("000000ff")
#define WARP_1_0 COPY("0xa000") EXIT("00000000") EXIT("ffffffff")
#define BLOCK_0                                                                                    \
    "#BEGIN_TB\n\nthread block = 0,0,0\n\nwarp = 0\ninsts = 3\n" WARP_0_0                          \
    "\nwarp = 1\ninsts = 1\n" WARP_0_1 "\n#END_TB\n\n"
#define BLOCK_1                                                                                    \
    "#BEGIN_TB\nthread block = 1,0,0\nwarp = 0\ninsts = 3\n" WARP_1_0 "warp = 1\ninsts = "         \
    "0\n#END_TB"

static const char grouped[] = HEADER "\n#traces format = PC mask and the rest\n\n" BLOCK_0 BLOCK_1;

static const char expected[] = "0.0 0000 ffffffff MOV\n"
                               "0.0 0010 00000003 LDGSTS.E @9000,9004\n"
                               "0.0 0020 ffffffff EXIT\n"
                               "0.1 0020 000000ff EXIT\n"
                               "1.0 0010 00000003 LDGSTS.E @a000,a004\n"
                               "1.0 0020 00000000 EXIT\n"
                               "1.0 0020 ffffffff EXIT\n";

/* `more` is what the tracer puts between the warp and the PC. */
static void write_raw(const char *path, const char *more)
{
    static const char *const lines[][2] = {
        {"1 0 0 0", COPY("0x40")},     {"0 0 0 0", MOVE},
        {"0 0 0 0", COPY("0x0")},      {"1 0 0 0", COPY("0xa000")},
        {"0 0 0 0", COPY("0x9000")},   {"1 0 0 0", EXIT("00000000")},
        {"0 0 0 1", EXIT("000000ff")}, {"0 0 0 0", EXIT("ffffffff")},
        {"1 0 0 0", EXIT("ffffffff")},
    };
    struct buffer text = {};
    append_text(&text, HEADER "#traces format\n");
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        append_text(&text, "%s %s%s", lines[i][0], more, lines[i][1]);
    write_bytes(path, text.data, text.size);
    buffer_free(&text);
}

static void write_containers(void)
{
    write_text("k.traceg", grouped);
    write_xz("k.traceg.xz", grouped, SIZE_MAX);
    write_xz("blocks.traceg.xz", grouped, 100);
    write_raw("k.trace", "");
    write_raw("cluster.trace", "5 0 0 0 0 0 0 ");
    write_raw("core.trace", "71 12 ");
    write_tracez("k.tracez", HEADER, (const char *[]){WARP_0_0, WARP_0_1, WARP_1_0, ""}, 2, 2);
    write_packed("k.wlt", "k.traceg");
}

static void assert_is_the_sample(const char *name)
{
    char *found = listing(name);
    assert_string_equal(found, expected);
    assert_int_equal(identity_of(name), identity_of("k.traceg"));
    free(found);
}

CASE(every_container_gives_the_same_steps_and_identity)
{
    static const char *const names[] = {"k.traceg", "k.traceg.xz",   "blocks.traceg.xz",
                                        "k.trace",  "cluster.trace", "core.trace",
                                        "k.tracez", "k.wlt"};
    write_containers();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_is_the_sample(names[i]);
}

static void write_edited(const char *path, const char *from, const char *to)
{
    struct buffer text = {};
    const char *rest = grouped;
    for (const char *found; (found = strstr(rest, from)); rest = found + strlen(from))
        append_text(&text, "%.*s%s", (int)(found - rest), rest, to);
    assert_ptr_not_equal(rest, grouped);
    append_text(&text, "%s", rest);
    write_bytes(path, text.data, text.size);
    buffer_free(&text);
}

CASE(files_as_people_save_them_read_the_same)
{
    static const char *const edits[][2] = {
        {"\n", "\r\n"},
        {"\n", "\n\n  "},
        {"\n", "\n# a note\n"},
        {" ", "\t"},
        {" \n", "\n"},
        {" = ", "="},
        {",", ", "},
        {"-kernel name", "\xef\xbb\xbf-Kernel Name"},
        {"-kernel name", "My kernel, typed on Monday\n\n-kernel name"},
        {"-nregs", "-added by a fork = 1\n-nregs"},
        {"ffffffff", "FFFFFFFF"},
        {"#END_TB", "#end_tb"},
    };
    write_containers();
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        write_edited("typed.traceg", edits[i][0], edits[i][1]);
        assert_is_the_sample("typed.traceg");
    }
}

CASE(any_change_of_content_changes_the_identity)
{
    static const char *const edits[][2] = {
        {"0xa000 4", "0xa004 4"}, {"0xa000 4", "0xa000 8"},     {"000000ff", "0000007f"},
        {"R1 MOV", "R2 MOV"},     {"nregs = 16", "nregs = 17"}, {"sample", "other"},
    };
    write_containers();
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        write_edited("other.traceg", edits[i][0], edits[i][1]);
        assert_int_not_equal(identity_of("other.traceg"), identity_of("k.traceg"));
    }
}

CASE(faults_of_structure_are_named_with_their_line)
{
    static const char *const edits[][3] = {
        {"insts = 1", "insts = 2", ":29: the warp above has fewer instructions"},
        {"insts = 1", "insts = 0", ":27: expected 'warp = NUMBER' or '#END_TB'"},
        {"warp = 1", "warp = 2", ":25: the warp lies outside the thread block"},
        {"warp = 1", "warp = 0", ":25: the warp is repeated or out of order"},
        {"block = 1,0,0", "block = 0,0,0", ":32: the thread block is repeated or out of order"},
        {"block = 1,0,0", "block = 0,1,0", ":32: the thread block lies outside the grid"},
        {"(2,1,1)", "(7,1,1)",
         ": the file is cut short: it ends after 2 thread blocks, and the grid has 7"},
        {"(2,1,1)", "(2,1)", ":3: '-grid dim' must be (x,y,z)"},
        {"(2,1,1)", "(4294967295,4294967295,4294967295)", "a grid must have from 1 to"},
        {"(40,1,1)", "(1025,1,1)", "a block must have from 1 to 1024 threads"},
        {"-nregs", "-nrags", ":15: the kernel's header ends without a '-nregs = ' line"},
        {"-shmem = 0", "-nregs = 0", ":6: '-nregs' is given twice"},
        {"-kernel name", "\xff\xfe-", ":1: the text is UTF-16"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        write_edited("bad.traceg", edits[i][0], edits[i][1]);
        assert_trace_refused("bad.traceg", edits[i][2]);
    }
}

CASE(a_gap_among_the_blocks_is_a_block_of_empty_warps)
{
    write_edited("gap.traceg", BLOCK_0, "");
    char *found = listing("gap.traceg");
    assert_string_equal(found, strstr(expected, "1.0 "));
    free(found);
}

CASE(cluster_lines_give_the_shape_of_a_cluster)
{
    write_edited("cluster.traceg", "block = 1,0,0\n",
                 "block = 1,0,0\ncluster id = 0,0,0\ncluster cta = 1,0,0\ncluster rank = 1\n");
    struct error error;
    struct trace *trace = try_trace("cluster.traceg", (struct trace_options){}, &error);
    assert_non_null(trace);
    const uint32_t shape[] = {2, 1, 1};
    assert_memory_equal(trace_kernel(trace, 0)->cluster, shape, sizeof shape);
    trace_close(trace);
}

CASE(a_file_cut_anywhere_is_refused)
{
    /* A raw file ends in fields that are optional. */
    static const struct {
        const char *name;
        size_t spare_bytes;
    } files[] = {
        {"k.traceg", 0}, {"blocks.traceg.xz", 0}, {"k.trace", 4}, {"k.tracez", 0}, {"k.wlt", 0}};
    write_containers();
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct buffer bytes = read_bytes(files[i].name);
        for (size_t size = 0; size < bytes.size - files[i].spare_bytes; size++) {
            write_bytes(files[i].name, bytes.data, size);
            assert_trace_refused(files[i].name, files[i].name);
        }
        buffer_free(&bytes);
    }
}

CASE(a_flipped_bit_anywhere_in_a_checksummed_file_is_refused)
{
    static const char *const names[] = {"k.traceg.xz", "k.wlt"};
    write_containers();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct buffer bytes = read_bytes(names[i]);
        for (size_t place = 0; place < bytes.size; place++) {
            bytes.data[place] ^= bit_at(place % 8);
            write_bytes(names[i], bytes.data, bytes.size);
            assert_trace_refused(names[i], names[i]);
            bytes.data[place] ^= bit_at(place % 8);
        }
        buffer_free(&bytes);
    }
}

CASE(a_faulty_raw_line_is_found_again_after_sorting)
{
    write_text("bad.trace", HEADER "1 0 0 0 " MOVE "0 0 0 0 " MOVE "1 0 0 0 0010 ffffffff 0 EXIT\n"
                                   "0 0 0 0 " EXIT("ffffffff"));
    assert_trace_refused("bad.trace", "bad.trace:14: expected a count");
}

CASE(lines_that_end_in_cr_alone_are_refused_as_such)
{
    write_text("kernelslist.g", "kernel-1.traceg\rkernel-2.traceg\r");
    assert_trace_refused("kernelslist.g", ":1: lines end in CR alone");
}
