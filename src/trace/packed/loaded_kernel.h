/* A kernel whose warps are being read: its program, its index, and a bounded cache of its pages. */
#pragma once

#include "trace/packed/page.h"
#include "trace/packed/store.h"

struct loaded_kernel;

struct loaded_kernel *kernel_load(struct store *store, const struct trace_kernel *header,
                                  const struct part *parts, uint32_t part_count,
                                  struct error *error);
void kernel_unload(struct loaded_kernel *kernel);
struct trace_program kernel_program(const struct loaded_kernel *kernel);

/* The page where a warp of the grid starts, held, and its chunk there. No page if it is empty. */
bool kernel_find_warp(struct loaded_kernel *kernel, uint64_t warp, struct page **page,
                      uint32_t *chunk, struct error *error);

/* A page stays in memory while it is held. The offset counts from the start of the part. */
struct page *page_hold(struct loaded_kernel *kernel, uint32_t part, uint64_t offset,
                       struct error *error);
/* Does nothing for nullptr. */
void page_release(struct loaded_kernel *kernel, struct page *page);
bool page_damaged(const struct loaded_kernel *kernel, uint32_t part, uint64_t offset,
                  struct error *error);
