#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "compare/nsight.h"
#include "support/suite.h"

enum { SECTORS, TIME, BYTES, RATE, METRIC_COUNT };
static const struct nsight_metric METRICS[] = {
    {"dram__sectors_read.sum", DIMENSION_COUNT, WHOLE_NUMBER},
    {"gpu__time_duration.sum", DIMENSION_SECONDS, ANY_NUMBER},
    {"dram__bytes_read.sum", DIMENSION_BYTES, WHOLE_NUMBER},
    {"Memory Throughput", DIMENSION_PER_SECOND, ANY_NUMBER},
};

#define RAW                                                                                        \
    "\"ID\",\"Kernel Name\",\"dram__sectors_read.sum\",\"gpu__time_duration.sum\"\n"               \
    "\"\",\"\",\"sector\",\"usecond\"\n"
#define DETAILS "ID,Kernel Name,Grid Size,Metric Name,Metric Unit,Metric Value,Rule Description\n"

static bool parse_with(enum decimal_mark mark, const char *text, struct nsight_export *export,
                       struct error *error)
{
    struct nsight_request request = {METRICS, METRIC_COUNT, mark};
    return nsight_parse("e.csv", text, strlen(text), &request, export, error);
}

static struct nsight_export parsed(const char *text)
{
    struct nsight_export export;
    struct error error;
    if (!parse_with(DECIMAL_UNKNOWN, text, &export, &error))
        fail_msg("%s", error.message);
    return export;
}

static void assert_close(double value, double expected)
{
    if (!(fabs(value - expected) <= 1e-12 * fabs(expected)))
        fail_msg("%.15g is not %.15g", value, expected);
}

/* The one launch is `k`, which read 69,988 sectors in 1,234.5 us. */
static void assert_reads_the_launch(const char *text)
{
    struct nsight_export export = parsed(text);
    assert_int_equal(export.launch_count, 1);
    assert_string_equal(export.launches[0].name, "k");
    assert_close(export.launches[0].values[SECTORS].value, 69988);
    assert_close(export.launches[0].values[TIME].value, 1234.5e-6);
    nsight_free(&export);
}

static void assert_refused(const char *text, const char *message)
{
    struct nsight_export export;
    struct error error;
    assert_false(parse_with(DECIMAL_UNKNOWN, text, &export, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.message, message);
}

CASE(numbers_of_each_locale_mean_the_same)
{
    assert_reads_the_launch(RAW "0,k,69988,1234.5");
    assert_reads_the_launch(RAW "0,k,\"69,988\",\"1,234.50\"");
    assert_reads_the_launch(RAW "0,k,69.988,\"1.234,50\"");
    assert_reads_the_launch(RAW "0,k,69\u202f988,\"1\u202f234,5\"");
    assert_reads_the_launch(RAW "0,k,69'988,1'234.5");
    assert_reads_the_launch(RAW "0.0,k,6.9988E+04,1234.500000");
}

CASE(a_file_reads_the_same_however_it_was_saved)
{
    assert_reads_the_launch("\ufeffID;KERNEL NAME;dram__sectors_read.sum;gpu__time_duration.sum\r\n"
                            ";;sector;us\r\n\r\n;;;\r\n0; k ;69988;1234,5\r\n");
    assert_reads_the_launch("ID\tKernel Name\tdram__sectors_read.sum\tgpu__time_duration.sum\r"
                            "\t\tsector\tms\r0\tk\t69988\t1.2345\r");
    assert_reads_the_launch("ID,Function Name,dram__sectors_read.sum [sector],"
                            "gpu__time_duration.sum [ns]\n0,k,69988,1234500\n");
}

CASE(output_around_the_table_is_passed_over)
{
    assert_reads_the_launch("==PROF== Connected\n5\" disks, 2 GPUs\nKernel Name\n" RAW
                            "0,k,69988,1234.5\n==PROF== \"Disconnected\n");
}

CASE(details_page_gathers_the_rows_of_each_launch)
{
    struct nsight_export export =
        parsed(DETAILS "1,b,\"(4, 3, 2)\",dram__bytes_read.sum,Mbyte,2.33\n"
                       "0,a,,Grid Size,,\"1,024\"\n"
                       "0,a,,Memory Throughput,Gbyte/s,345.14\n"
                       "0,a,,Memory Throughput,%,19.66\n"
                       "0,a,,,,,\"Advice, on\ntwo lines\"\n"
                       "1,b,,gpu__time_duration.sum,,n/a\n");
    assert_int_equal(export.launch_count, 2);
    assert_string_equal(export.launches[0].name, "a");
    assert_int_equal(export.launches[0].blocks, 1024);
    assert_close(export.launches[0].values[RATE].value, 345.14e9);
    assert_int_equal(export.launches[1].blocks, 24);
    assert_close(export.launches[1].values[BYTES].value, 2330000);
    assert_close(export.launches[1].values[BYTES].step, 10000);
    assert_true(isnan(export.launches[1].values[TIME].value));
    nsight_free(&export);
}

CASE(joined_exports_keep_their_own_units_and_order)
{
    struct nsight_export export =
        parsed(RAW "5,a,1,2\nID,Kernel Name,gpu__time_duration.sum\n,,ms\n0,b,3\n");
    assert_int_equal(export.launch_count, 2);
    assert_close(export.launches[0].values[TIME].value, 2e-6);
    assert_close(export.launches[1].values[TIME].value, 3e-3);
    nsight_free(&export);
}

CASE(any_other_number_settles_the_decimal_mark)
{
    struct nsight_export export =
        parsed("ID,Kernel Name,gpu__time_duration.sum,device__attribute_clock_rate\n,,us,\n"
               "0,k,1.234,1.725.000\n");
    assert_close(export.launches[0].values[TIME].value, 1234e-6);
    nsight_free(&export);
}

CASE(a_count_cannot_have_decimals)
{
    struct nsight_export export = parsed(RAW "0,k,69.988,1.234");
    assert_close(export.launches[0].values[TIME].value, 1234e-6);
    nsight_free(&export);
}

CASE(an_ambiguous_number_needs_the_users_word)
{
    const char *text = RAW "0,k,5,1.234";
    struct nsight_export export;
    struct error error;
    assert_refused(text, "e.csv:3: \"1.234\" is ambiguous");
    assert_true(parse_with(DECIMAL_POINT, text, &export, &error));
    assert_close(export.launches[0].values[TIME].value, 1.234e-6);
    nsight_free(&export);
    assert_true(parse_with(DECIMAL_COMMA, text, &export, &error));
    assert_close(export.launches[0].values[TIME].value, 1234e-6);
    nsight_free(&export);

    assert_false(parse_with(DECIMAL_COMMA, RAW "0,k,5,1.25", &export, &error));
    assert_contains(error.message, "e.csv:3: \"1.25\" contradicts");
}

CASE(faults_are_named_with_their_line)
{
    assert_refused("", "no header");
    assert_refused(RAW, "no launch");
    assert_refused(RAW "0,k,5,1.25\n1,k,5,\"1,25\"", "e.csv:4: \"1,25\" needs a decimal comma");
    assert_refused(RAW "0,k,5,\"12", "e.csv:3: a quote");
    assert_refused(RAW "0,k,5", "e.csv:3: 3 columns");
    assert_refused(RAW "0,k,69,988,12", "e.csv:3: more columns");
    assert_refused(RAW "0,k,5,1\n0,k,5,1", "e.csv:4: ID 0");
    assert_refused(RAW "O,k,5,1", "e.csv:3: \"O\" is not a launch's ID");
    assert_refused(RAW "0,k,-5,1", "e.csv:3: \"-5\" is not a value");
    assert_refused(RAW "0,k,12.34.5,1", "e.csv:3: \"12.34.5\" is not a value");
    assert_refused("ID,Kernel Name,gpu__time_duration.sum\n0,k,1", "has no unit");
    assert_refused(DETAILS "0,k,,gpu__time_duration.sum,furlong,1", "e.csv:2: \"furlong\"");
    assert_refused("Kernel Name,Metric Name,Average\n", "--print-summary");
}

CASE(units_scale_to_their_base)
{
    assert_close(read_unit("Kbyte/block").scale, 1e3);
    assert_close(read_unit("msecond").scale, 1e-3);
    assert_close(read_unit("sector/ns").scale, 1e9);
    assert_int_equal(read_unit("Ghz").dimension, DIMENSION_PER_SECOND);
    assert_int_equal(read_unit("inst/cycle").dimension, DIMENSION_COUNT);
    assert_int_equal(read_unit("mbyte").dimension, DIMENSION_UNKNOWN);
}

CASE(random_grouped_numbers_read_back)
{
    for (uint64_t seed = 0; seed < 2000; seed++) {
        uint64_t whole = scramble(seed) >> (24 + seed % 40), cents = scramble(~seed) % 100;
        enum decimal_mark mark = seed % 2;
        char digits[24], text[48], *end = text;
        int count = snprintf(digits, sizeof digits, "%llu", (unsigned long long)whole);
        for (int i = 0; i < count; i++) {
            if (i && (count - i) % 3 == 0)
                *end++ = ",."[mark];
            *end++ = digits[i];
        }
        snprintf(end, 4, "%c%02u", ".,"[mark], (unsigned)cents);
        assert_close(read_number(text, mark).value, (double)whole + (double)cents / 100);
        assert_true(isnan(read_number(text, !mark).value));
    }
}
