/* Instructions that make a warp wait: barriers, fences and the wait groups of asynchronous copies.
 */
#pragma once

#include "sm/lsu.h"

/* `threads` is the count that completes the barrier, or 0 for the whole block. */
void barrier_arrive(struct sm *sm, unsigned warp, unsigned barrier, uint64_t threads, bool waits);
/* A warp that has issued its last instruction is no longer waited for. */
void barriers_excuse_warp(struct sm *sm, unsigned warp);

void fence_begin(struct sm *sm, unsigned warp);

/* Returns the group that the copy joins. */
uint8_t copy_begin(struct sm *sm, unsigned warp);
void copy_end(struct sm *sm, const struct memory_instruction *copy);
uint32_t copies_unfinished(const struct sm *sm, unsigned warp);
void copies_commit(struct sm *sm, unsigned warp);
void copies_await(struct sm *sm, unsigned warp, uint64_t allowed_groups);

/* Lets a held warp go on, if what it waits for has happened. */
void hold_reconsider(struct sm *sm, unsigned warp);
/* Takes one off the warp's accesses under way, which may let it go on or end. */
void access_end(struct sm *sm, unsigned warp);
