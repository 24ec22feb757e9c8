#include "base/nearest.h"

#include "base/numbers.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[] = {"stream", "stencil", "gemm", "gemv"};

CASE(the_fewest_edits_win_in_any_case)
{
    assert_string_equal(nearest_name("stensil", names, COUNT_OF(names)), "stencil");
    assert_string_equal(nearest_name("GEMV", names, COUNT_OF(names)), "gemv");
    assert_string_equal(nearest_name("gem", names, COUNT_OF(names)), "gemm");
}

CASE(a_swap_is_one_edit)
{
    assert_string_equal(nearest_name("wyas", (const char *[]){"wxxs", "ways"}, 2), "ways");
}

CASE(a_very_long_name_is_compared_by_its_start)
{
    char typed[5000] = {};
    memset(typed, 'x', sizeof typed - 1);
    memcpy(typed, "stencil", sizeof "stencil" - 1);
    assert_string_equal(nearest_name(typed, names, COUNT_OF(names)), "stencil");
}

CASE(names_are_listed_with_commas)
{
    char *list = list_names(names, 3);
    assert_string_equal(list, "stream, stencil, gemm");
    free(list);
}
