/* Usage: suite [FILE [PATTERN]], as in `suite model/limits.c '*cycle*'`. */
#include "base/memory.h"
#include "cli/output.h"
#include "support/config_files.h"
#include "support/suite.h"

/* The linker marks both ends of a section. */
extern const struct suite_case *const first_case[] __asm__("__start_suite_cases");
extern const struct suite_case *const end_of_cases[] __asm__("__stop_suite_cases");

int main(int argc, char **argv)
{
    struct buffer tests = {};
    for (const struct suite_case *const *next = first_case; next != end_of_cases; next++)
        if (argc < 2 || has_suffix((*next)->file, argv[1]))
            *BUFFER_PUSH(&tests, struct CMUnitTest) = (*next)->test;
    assert_true(tests.size);
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    int failures = _cmocka_run_group_tests(argv[0], BUFFER_ITEMS(&tests, struct CMUnitTest),
                                           BUFFER_COUNT(&tests, struct CMUnitTest),
                                           enter_config_folder, leave_config_folder);
    buffer_free(&tests);
    return failures != 0;
}
