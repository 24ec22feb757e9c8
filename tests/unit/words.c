#include "report/words.h"
#include "results/utf8.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

static void assert_words(struct words words, const char *expected)
{
    assert_string_equal(words.text, expected);
}

static void assert_text(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

CASE(counts_have_commas)
{
    assert_words(with_commas(0), "0");
    assert_words(with_commas(999), "999");
    assert_words(with_commas(253952), "253,952");
    assert_words(with_commas(UINT64_MAX), "18,446,744,073,709,551,615");
}

CASE(quantities_keep_three_digits)
{
    assert_words(with_prefix(0, "s"), "0 s");
    assert_words(with_prefix(4.567e-5, "s"), "45.7 us");
    assert_words(with_prefix(999.7e6, "B/s"), "1.00 GB/s");
    assert_words(with_prefix(99.96, ""), "100");
    assert_words(as_size(0), "0 B");
    assert_words(as_size(1023), "1023 B");
    assert_words(as_size(4608 << 10), "4.5 MiB");
    assert_words(as_percent(0.1234), "12.3%");
}

CASE(names_are_demangled_or_left_alone)
{
    assert_text(demangled("_Z6vecAddIfEvPT_S1_i"), "void vecAdd<float>(float*, float*, int)");
    assert_text(demangled("volta_sgemm_128x64_nn"), "volta_sgemm_128x64_nn");
    assert_text(demangled("_Z99broken"), "_Z99broken");
    assert_text(demangled("i"), "i");
}

CASE(the_long_names_of_template_libraries_are_demangled)
{
    char name[1505] = "_Z1f";
    for (size_t at = 4; at < sizeof name - 1; at++)
        name[at] = "4tile"[(at - 4) % 5];
    char *plain = demangled(name);
    assert_int_equal(strlen(plain), strlen("f()") + 300 * strlen("tile, ") - strlen(", "));
    free(plain);
}

CASE(control_characters_are_spelt_out)
{
    assert_text(printable("a\x1b[2J\tb\xc2\x9b"), "a\\x1b[2J\\x09b\\x9b");
    assert_text(printable("größe"), "größe");
}

CASE(invalid_utf8_is_replaced)
{
    assert_text(valid_utf8("a\xffz\xc3"), "a\xef\xbf\xbdz\xef\xbf\xbd");
    char array[4];
    copy_valid_utf8(array, sizeof array, "abé");
    assert_memory_equal(array, "ab\0", 4);
}
