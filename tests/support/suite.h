/* What the tests of unit/, parts/ and model/ include. */
#pragma once

#include "support/testing.h"

struct suite_case {
    const char *file;
    struct CMUnitTest test;
};

/* Declares a test that suite_main.c finds by itself, and runs in a scratch folder. */
#define CASE(name)                                                                                 \
    static void name(void **state);                                                                \
    static const struct suite_case *const name##_entry                                             \
        [[gnu::used, gnu::section("suite_cases")]] =                                               \
            &(const struct suite_case){__FILE__, cmocka_unit_test(name)};                          \
    static void name([[maybe_unused]] void **state)
