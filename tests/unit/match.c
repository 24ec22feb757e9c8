#include <stdlib.h>
#include <string.h>

#include "compare/kernel_name.h"
#include "compare/match.h"
#include "support/suite.h"

static void assert_key(const char *name, const char *expected)
{
    char *key = kernel_name_key(name);
    assert_string_equal(key, expected);
    free(key);
}

CASE(both_demanglers_give_one_key)
{
    assert_key("void tile<32u, true, float const*>(float*)", "tile<32,1,float*>");
    assert_key("void lib::tile<(unsigned int)32, (bool)1, const float *>(T3)", "tile<32,1,float*>");
    assert_key("void a::(anonymous namespace)::pool<a::Pair<int, long> >(int)",
               "pool<Pair<int,long>>");
    assert_key("void a::<unnamed>::pool<Pair<int, long>>(int)", "pool<Pair<int,long>>");
    assert_key("void unnamed>::pool<Pair<int, long>>(int)", "pool<Pair<int,long>>");
    assert_key("void each<4, run(int&)::{lambda(float)#1}, int>(int)", "each<4,?,int>");
    assert_key("void each<(int)4, void run(T1 &)::[lambda(float) (instance 1)], int>(T3)",
               "each<4,?,int>");
    assert_key("std::enable_if<!(false), void>::type x::gemv<-2>(P)", "gemv<-2>");
    assert_key("enable_if<!T7, void>::type gemv<(int)-2>(T1)", "gemv<-2>");
    assert_key("plain_c_name", "plain_c_name");
}

enum { MOST = 8 };

/* A letter is a kernel; its capital is the same kernel on another grid. */
static struct launch_list list_of(const char *letters, struct launch *launches)
{
    static const char *const names[] = {"a(int)", "b(int)", "void c<1>()", "void c<2>()", "c"};
    for (size_t i = 0; letters[i]; i++) {
        bool is_capital = letters[i] < 'a';
        launches[i] = (struct launch){.name = names[letters[i] - (is_capital ? 'A' : 'a')],
                                      .blocks = is_capital ? 2 : 1,
                                      .threads_per_block = 32};
    }
    return (struct launch_list){launches, strlen(letters)};
}

/* For each of ours: its partner's place, '?' if ambiguous, '+' if surplus, or '-' for none. */
static void assert_matches(const char *ours, const char *theirs, bool from_first,
                           const char *expected)
{
    struct launch our_launches[MOST], their_launches[MOST];
    char found[MOST + 1] = "";
    match_launches(list_of(ours, our_launches), list_of(theirs, their_launches), from_first);
    for (size_t i = 0; ours[i]; i++) {
        const struct launch *launch = &our_launches[i];
        found[i] =
            launch->partner == NO_PARTNER ? "-?+"[launch->verdict] : (char)('0' + launch->partner);
        if (launch->partner != NO_PARTNER)
            assert_int_equal(their_launches[launch->partner].partner, i);
    }
    assert_string_equal(found, expected);
}

CASE(launches_of_a_kernel_pair_up_in_order)
{
    assert_matches("abab", "aabb", false, "0213");
}

CASE(grid_and_template_arguments_tell_launches_apart)
{
    assert_matches("aAcd", "dcAa", false, "3210");
    assert_matches("ac", "ad", false, "0-");
}

CASE(names_without_template_arguments_match_any)
{
    assert_matches("acd", "eea", false, "201");
}

CASE(a_stretch_is_found_where_it_fits_in_one_place)
{
    assert_matches("aab", "aaab", false, "123");
    assert_matches("abaAb", "aA", false, "+-01-");
}

CASE(unequal_counts_are_ambiguous)
{
    assert_matches("ab", "abab", false, "??");
    assert_matches("aba", "baaa", false, "?0?");
    assert_matches("aba", "baaa", true, "102");
    assert_matches("aaa", "a", true, "0++");
}

CASE(shapes_alone_match_only_if_no_name_does_and_all_agree)
{
    struct launch ours[MOST], theirs[MOST];
    match_launches(list_of("aA", ours), list_of("bB", theirs), false);
    assert_int_equal(ours[1].verdict, MATCH_BY_SHAPE);
    assert_int_equal(ours[1].partner, 1);
    assert_matches("aA", "Bb", false, "--");
    assert_matches("a", "bB", false, "-");
    assert_matches("ab", "ac", false, "0-");
}
