/* What every CMocka test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Declares a test without the state argument, which ours do not use. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

void assert_contains(const char *text, const char *part);
