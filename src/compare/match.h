/* Decides which simulated kernel is which launch of an export. */
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr size_t NO_PARTNER = SIZE_MAX;

enum match_verdict {
    MATCH_NONE,      /* the other side has nothing like it */
    MATCH_AMBIGUOUS, /* the two sides have different numbers of such launches */
    MATCH_SURPLUS,   /* the other side's launches like it are all taken */
    MATCH_BY_NAME,   /* name, grid and block, in launch order */
    MATCH_BY_SHAPE,  /* grid and block alone: the two sides have no name in common */
    MATCH_GIVEN,     /* the user paired it */
};

struct launch {
    const char *name;                   /* demangled */
    uint64_t blocks, threads_per_block; /* 0 if unknown */
    /* The outcome. A launch that comes in as MATCH_GIVEN is left alone. */
    enum match_verdict verdict;
    size_t partner;                 /* its place on the other side, or NO_PARTNER */
    size_t alike_here, alike_there; /* launches that cannot be told from it, itself included */
};

struct launch_list {
    struct launch *launches; /* in launch order */
    size_t count;
};

/* `from_first` settles ambiguity by pairing the first with the first, and so on. */
void match_launches(struct launch_list ours, struct launch_list theirs, bool from_first);
