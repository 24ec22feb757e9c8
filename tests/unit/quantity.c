#include "base/quantity.h"

#include "base/numbers.h"
#include "support/suite.h"

typedef bool parser(const char *text, uint64_t *value, struct error *error);

static uint64_t parsed(parser *parse, const char *text)
{
    uint64_t value = 0;
    struct error error;
    if (!parse(text, &value, &error))
        fail_msg("%s", error.message);
    return value;
}

static void assert_refused(parser *parse, const char *text, const char *reason)
{
    uint64_t value;
    struct error error;
    assert_false(parse(text, &value, &error));
    assert_contains(error.message, reason);
}

CASE(sizes_count_in_powers_of_1024)
{
    assert_int_equal(parsed(parse_size, "128"), 128);
    assert_int_equal(parsed(parse_size, "96 KiB"), 98304);
    assert_int_equal(parsed(parse_size, " 96kb "), 98304);
    assert_int_equal(parsed(parse_size, "4.5 MiB"), 4718592);
}

CASE(counts_take_suffixes_and_exponents)
{
    assert_int_equal(parsed(parse_count, "10k"), 10000);
    assert_int_equal(parsed(parse_count, "4Ki"), 4096);
    assert_int_equal(parsed(parse_count, "2.5e9"), 2500000000);
    assert_int_equal(parsed(parse_count, "010"), 10);
}

CASE(decimal_fractions_are_exact)
{
    assert_int_equal(parsed(parse_frequency, "1.132 GHz"), 1132000000);
    assert_int_equal(parsed(parse_frequency, "3500.5MHz"), 3500500000);
    assert_int_equal(parsed(parse_count, "9007199254740993.0"), 9007199254740993);
}

CASE(numbers_past_64_bits_are_refused)
{
    assert_int_equal(parsed(parse_count, "18446744073709551615"), UINT64_MAX);
    assert_refused(parse_count, "18446744073709551616", "too large");
    assert_refused(parse_count, "340282366920938463463374607431768211457", "too large");
    assert_refused(parse_size, "16777216 TiB", "too large");
    assert_refused(parse_count, "1e99999999999999999999", "too large");
}

CASE(what_could_be_misread_is_refused)
{
    static const char *const texts[] = {"",        "-1",   "1,024", "1 024",
                                        "12 ways", "0x10", "1.2.3", "."};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_refused(parse_count, texts[i], "is not a whole number");
    assert_refused(parse_count, "1.024", "fraction");
    assert_refused(parse_frequency, "1132", "is not a frequency");
}

CASE(formatting_is_short_and_exact)
{
    assert_string_equal(format_size(0).text, "0 B");
    assert_string_equal(format_size(4718592).text, "4608 KiB");
    assert_string_equal(format_frequency(3500500000).text, "3500.5 MHz");
    assert_string_equal(format_decimal(50, 1000, "ns").text, "0.05 ns");
    assert_string_equal(format_decimal(0, 1000, "").text, "0");
}

CASE(formatted_values_read_back)
{
    for (uint64_t seed = 0; seed < 2000; seed++) {
        uint64_t value = scramble(seed) >> (seed % 64) << (seed / 64);
        assert_int_equal(parsed(parse_size, format_size(value).text), value);
        assert_int_equal(parsed(parse_frequency, format_frequency(value).text), value);
    }
}
