/* Helpers for the files that each turn the options of one part of the GPU into our keys. */
#pragma once

#include "config/gpgpusim/options.h"
#include "config/keys.h"

/* Far above any real value, and low enough that a product of two cannot overflow. */
enum { MOST_IMPORTED = INT32_MAX };

/* After the first error the functions below do nothing, so that their callers read as plain lists.
 */
struct import {
    const struct options *options;
    struct error *error;
    bool has_failed;
};

void import_sm(struct import *import);
void import_caches(struct import *import);
void import_dram(struct import *import);
void import_address_map(struct import *import);
/* A DRAM that only limits the rate of sectors. */
void import_plain_dram(struct import *import, enum option_id source, uint64_t bytes_per_cycle);

const char *import_text(const struct import *import, enum option_id id);
/* Of a number or flag: decimal, hexadecimal after 0x, or octal after 0. */
uint64_t import_number_up_to(struct import *import, enum option_id id, uint64_t most);
/* Up to MOST_IMPORTED. */
uint64_t import_number(struct import *import, enum option_id id);

/* Reads up to `most` decimal numbers with `separator` between. Returns how many, and moves on. */
size_t scan_numbers(const char **text, char separator, uint64_t *numbers, size_t most);
/* The first `count` numbers of the option, which must have them. `form` shows what it takes. */
void import_numbers(struct import *import, enum option_id id, char separator, uint64_t *numbers,
                    size_t count, const char *form);

/* Each names the option that the value came from, for later messages. */
[[gnu::format(printf, 4, 5)]] void import_set(struct import *import, enum key_id key,
                                              enum option_id source, const char *format, ...);
/* A time is in cycles of the key's own clock. */
void import_set_number(struct import *import, enum key_id key, enum option_id source,
                       uint64_t number);
void import_set_core_cycles(struct import *import, enum key_id key, enum option_id source,
                            uint64_t cycles);
/* For queues and the like: a number outside the key's range becomes the nearest, with a note. */
void import_set_nearest(struct import *import, enum key_id key, enum option_id source,
                        uint64_t number);
void import_copy(struct import *import, enum key_id key, enum option_id source);

/* What we did instead of what the option asks. */
void import_note(struct import *import, enum option_id id, const char *what);
/* `form` completes "expected ". */
void import_refuse(struct import *import, enum option_id id, const char *form);

/* What an earlier call set the key to. */
uint64_t imported(const struct import *import, enum key_id key);
