/* Generated workloads, named gen:KIND[:key=value,...]. A "+" joins several, which run in turn. */
#pragma once

#include "trace/builder.h"

#include <stdio.h>

struct workload;

/* Takes the name with its "gen:". Everything is checked here, in time that no size affects. */
struct workload *gen_open(const char *name, struct error *error);
void gen_close(struct workload *workload);

uint32_t gen_command_count(const struct workload *workload);
struct trace_command gen_command(const struct workload *workload, uint32_t index);
/* All but `warp_instructions`. */
struct trace_kernel gen_kernel(const struct workload *workload, uint32_t kernel);
/* What a block emits does not depend on the range. */
void gen_blocks(const struct workload *workload, uint32_t kernel, uint64_t first_block,
                uint64_t end_block, struct builder *builder);

/* Lists every kind with its parameters. */
void gen_print_kinds(FILE *out);
