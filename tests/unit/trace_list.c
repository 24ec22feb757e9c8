/* Kernel lists, the folders that hold them, and the choice of kernels. */
#include "base/numbers.h"
#include "support/config_files.h"
#include "support/suite.h"
#include "support/trace_samples.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST                                                                                       \
    "MemcpyHtoD,0x00007f0010000000,4096\nkernel-1.traceg\nkernel-2.traceg\nkernel-5.traceg\n"      \
    "MemcpyHtoD,0x0000000000000010,8\n"
#define WHOLE_LIST "7f0010000000+4096 add scale add 10+8 "

static void write_kernel(const char *name, unsigned id, const char *body)
{
    char *path = format_text("app/kernel-%u.traceg", id);
    char *text = format_text("-kernel name = %s\n-kernel id = %u\n-grid dim = (1,1,1)\n"
                             "-block dim = (1,1,1)\n-shmem = 0\n-nregs = 8\n-binary version = 70\n"
                             "#BEGIN_TB\nthread block = 0,0,0\n%s\n",
                             name, id, body);
    write_text(path, text);
    free(text);
    free(path);
}

static void write_app(const char *list)
{
    mkdir("app", 0755);
    write_kernel("add", 1, "#END_TB");
    write_kernel("scale", 2, "#END_TB");
    write_kernel("add", 5, "#END_TB");
    write_text("app/kernelslist.g", list);
}

/* A kernel that is there only to warm the caches is in brackets. */
static void assert_commands(const char *name, struct trace_options options, const char *expected)
{
    struct error error = {};
    struct trace *trace = try_trace(name, options, &error);
    assert_string_equal(error.message, "");
    struct buffer text = {};
    for (uint32_t i = 0; i < trace_command_count(trace); i++) {
        const struct trace_command *command = trace_command(trace, i);
        if (command->is_copy)
            append_text(&text, "%" PRIx64 "+%" PRIu64 " ", command->address, command->bytes);
        else
            append_text(&text, trace_kernel_is_selected(trace, command->kernel) ? "%s " : "[%s] ",
                        trace_kernel(trace, command->kernel)->name);
    }
    assert_string_equal((char *)text.data, expected);
    buffer_free(&text);
    trace_close(trace);
}

CASE(lists_as_people_save_them_give_the_same_commands)
{
    static const char *const lists[] = {
        LIST,
        "\xef\xbb\xbfMemcpyHtoD,0x7f0010000000,4096\r\nkernel-1.traceg\r\n\r\nkernel-2.traceg\r\n"
        "kernel-5.traceg\r\nMemcpyHtoD,0x10,8",
        "Kernels of my app\n# kernel-9.traceg\nmemcpyhtod; 0X7F0010000000; 4096\n "
        "./kernel-1.traceg \n"
        "cudaMalloc,0x10,8\nMemcpyDtoH,0x10,8\n..\\app\\kernel-2.traceg\n\"kernel-5.traceg\",,\n"
        "MemcpyHtoD 10 8\n",
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        write_app(lists[i]);
        assert_commands("app", (struct trace_options){}, WHOLE_LIST);
    }
}

CASE(faults_in_a_list_are_named_with_their_line)
{
    static const char *const cases[][2] = {
        {"\nkernel-3.traceg\n", "kernelslist.g:2: cannot open the kernel file app/kernel-3.traceg"},
        {"kernel-1.traceg\nkernel-2.tr", "kernelslist.g:2: cannot open the kernel file"},
        {"kernel-1.traceg\nMINE.TRACEG\n", "kernelslist.g:2: cannot open the kernel file"},
        {"kernel-1.traceg\nker", "kernelslist.g:2: the line is cut short"},
        {"kernel-1.traceg\nMemcpyHtoD,0x10",
         "kernelslist.g:2: expected MemcpyHtoD,0xADDRESS,BYTES"},
        {"MemcpyHtoD,0x10,4k\n", "kernelslist.g:1: expected MemcpyHtoD"},
        {"MemcpyHtoD,0x10,4\n", "app: there is no kernel in it"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_app(cases[i][0]);
        assert_trace_refused("app", cases[i][1]);
    }
    assert_trace_refused("absent", "cannot open absent");
    assert_trace_refused(".", "the folder has no kernelslist.g");
}

CASE(a_folder_gives_its_one_best_list)
{
    write_app(LIST);
    write_text("app/kernelslist_ctx_0x1", "kernel-2.traceg\n");
    assert_commands("app", (struct trace_options){}, WHOLE_LIST);
    write_text("app/kernelslist_ctx_0x2.g", "kernel-1.traceg\n");
    assert_trace_refused("app", "such as kernelslist.g and kernelslist_ctx_0x2.g; name one");
    assert_commands("app/kernelslist_ctx_0x2.g", (struct trace_options){}, "add ");
    unlink("app/kernelslist_ctx_0x2.g");
    unlink("app/kernelslist.g");
    assert_commands("app", (struct trace_options){}, "scale ");
}

CASE(kernels_are_chosen_alike_in_text_and_packed_traces)
{
    write_app(LIST);
    write_packed("app.wlt", "app");
    static const char *const names[] = {"app", "app.wlt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_commands(names[i], (struct trace_options){.kernel_ranges = "2-"},
                        "7f0010000000+4096 scale add 10+8 ");
        assert_commands(names[i],
                        (struct trace_options){.kernel_ranges = "1,2", .kernel_pattern = "a*"},
                        "7f0010000000+4096 add 10+8 ");
        assert_commands(names[i],
                        (struct trace_options){.kernel_ranges = "2", .keep_earlier = true},
                        "7f0010000000+4096 [add] scale 10+8 ");
    }
}

CASE(a_kernel_that_is_left_out_is_not_converted)
{
    write_app(LIST);
    write_kernel("scale", 2, "nonsense");
    assert_commands("app", (struct trace_options){.kernel_pattern = "add"},
                    "7f0010000000+4096 add add 10+8 ");
    assert_trace_refused("app", "kernel-2.traceg:10:");
}

CASE(a_choice_of_nothing_is_refused)
{
    write_app(LIST);
    struct error error;
    assert_null(try_trace("app", (struct trace_options){.kernel_ranges = "3-4"}, &error));
    assert_contains(error.message, "none of its 3 kernels");
    assert_null(try_trace("app", (struct trace_options){.kernel_ranges = "two"}, &error));
    assert_contains(error.message, "'two' is not a range");
}
