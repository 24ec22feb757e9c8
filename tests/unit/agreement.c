#include <math.h>

#include "compare/agreement.h"
#include "support/suite.h"

CASE(errors_and_correlation_are_those_worked_out_by_hand)
{
    /* Errors of +100%, -50% and +100%. About their means the sides are -1, -2, 3 and -1, 0, 1. */
    struct agreement agreement =
        measure_agreement((double[]){2, 1, 99, 6}, (double[]){1, 2, NAN, 3}, 4);
    assert_int_equal(agreement.count, 3);
    assert_float_equal(agreement.mean_error, 2.5 / 3, 1e-6);
    assert_float_equal(agreement.bias, 0.5, 1e-6);
    assert_float_equal(agreement.worst_error, 1, 1e-6);
    assert_float_equal(agreement.correlation, 4 / sqrt(14 * 2), 1e-6);
}

CASE(a_measured_zero_gives_no_error_unless_both_are_zero)
{
    struct agreement agreement = measure_agreement((double[]){0, 5, 8}, (double[]){0, 0, 10}, 3);
    assert_int_equal(agreement.undefined, 1);
    assert_float_equal(agreement.mean_error, 0.1, 1e-6);
    assert_float_equal(agreement.worst_error, -0.2, 1e-6);
}

CASE(two_points_or_a_constant_have_no_correlation)
{
    assert_true(isnan(measure_agreement((double[]){1, 2}, (double[]){1, 2}, 2).correlation));
    assert_true(
        isnan(measure_agreement((double[]){1, 2, 3}, (double[]){.1, .1, .1}, 3).correlation));
}
