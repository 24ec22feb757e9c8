/* Imports shared memory, the L1 and the L2. */
#include "config/gpgpusim/import.h"

#include "base/numbers.h"
#include "config/gpgpusim/calibration.h"
#include "config/value.h"

#include <stdlib.h>
#include <string.h>

enum { KIBIBYTE = 1024, FIRST_SECTORED_ARCHITECTURE = 40 };

/* kind:sets:line:ways,replace:write:allocate:write_allocate:index,mshr:entries:merges,queue */
struct cache_string {
    char kind, replace, write, allocate, write_allocate, index;
    uint64_t sets, line, ways, entries, merges, queue;
};

/* The keys that both levels have. */
struct cache_keys {
    enum key_id enabled, sets, line, sectored, mshrs, merges, replacement, hash, write_allocate;
};

#define KEYS_OF(level)                                                                             \
    ((struct cache_keys){KEY_##level##_enabled, KEY_##level##_sets, KEY_##level##_line,            \
                         KEY_##level##_sectored, KEY_##level##_mshrs, KEY_##level##_mshr_merges,   \
                         KEY_##level##_replacement, KEY_##level##_hash,                            \
                         KEY_##level##_write_allocate})

static bool scan_letter(const char **text, const char *allowed, char after, char *letter)
{
    *letter = **text;
    if (!*letter || !strchr(allowed, *letter) || (*text)[1] != after)
        return false;
    *text += 2;
    return true;
}

static bool scan_field(const char **text, char after, uint64_t *number)
{
    return scan_numbers(text, after, number, 1) && *(*text)++ == after;
}

static bool scan_cache(const char *text, struct cache_string *cache)
{
    char table;
    return scan_letter(&text, "NS", ':', &cache->kind) && scan_field(&text, ':', &cache->sets) &&
           scan_field(&text, ':', &cache->line) && scan_field(&text, ',', &cache->ways) &&
           scan_letter(&text, "LF", ':', &cache->replace) &&
           scan_letter(&text, "RBTEL", ':', &cache->write) &&
           scan_letter(&text, "mfs", ':', &cache->allocate) &&
           scan_letter(&text, "NWFL", ':', &cache->write_allocate) &&
           scan_letter(&text, "LXPHC", ',', &cache->index) &&
           scan_letter(&text, "ASFT", ':', &table) && scan_field(&text, ':', &cache->entries) &&
           scan_field(&text, ',', &cache->merges) && scan_numbers(&text, ':', &cache->queue, 1);
}

static void import_policies(struct import *import, enum option_id id, struct cache_keys keys,
                            const struct cache_string *cache)
{
    import_set(import, keys.replacement, id, "%s", cache->replace == 'F' ? "fifo" : "lru");
    bool is_mixed = cache->index == 'P' || cache->index == 'H';
    import_set(import, keys.hash, id, "%s",
               is_mixed              ? "mix"
               : cache->index == 'X' ? "xor"
                                     : "linear");
    if (is_mixed)
        import_note(import, id, "sets are chosen by the mix hash");
    if (cache->index == 'C')
        import_note(import, id, "the custom set index is linear");

    bool allocates = cache->write_allocate != 'N' && cache->write != 'R';
    const char *allocation = cache->write_allocate == 'L' ? "lazy" : "fetch";
    import_set(import, keys.write_allocate, id, "%s", allocates ? allocation : "none");
    if (cache->write_allocate == 'W')
        import_note(import, id, "a write that misses fetches only partly written sectors");
    if (cache->write == 'R')
        import_note(import, id, "a write evicts its line from the read-only cache");
    if (cache->allocate != 'm')
        import_note(import, id, "lines are taken at the miss, not at the fill");
}

/* False if the cache is off. */
static bool import_cache(struct import *import, enum option_id id, struct cache_keys keys,
                         struct cache_string *cache)
{
    bool is_enabled = strcmp(import_text(import, id), "none") != 0;
    import_set_number(import, keys.enabled, id, is_enabled);
    if (is_enabled && !scan_cache(import_text(import, id), cache))
        import_refuse(import, id, "none or a cache such as S:32:128:24,L:B:m:L:P,A:192:4,32");
    if (!is_enabled || import->has_failed)
        return false;
    import_set_number(import, keys.sets, id, cache->sets);
    import_set_number(import, keys.line, id, cache->line);
    import_set_number(import, keys.sectored, id, cache->kind == 'S');
    uint64_t sectors_per_entry = cache->kind == 'S' ? 1 : cache->line / SECTOR_BYTES;
    import_set_nearest(import, keys.mshrs, id, cache->entries * sectors_per_entry);
    import_set_nearest(import, keys.merges, id, cache->merges);
    import_policies(import, id, keys, cache);
    return !import->has_failed;
}

static void import_shared(struct import *import)
{
    import_copy(import, KEY_shared_size, GPGPUSIM_SHMEM_SIZE);
    import_copy(import, KEY_shared_banks, GPGPUSIM_SHMEM_NUM_BANKS);
    import_set_number(import, KEY_shared_latency, GPGPUSIM_SMEM_LATENCY,
                      import_number(import, GPGPUSIM_SMEM_LATENCY) + SHARED_LATENCY_OVERHEAD);
    import_set_number(import, KEY_shared_wide_accesses, GPGPUSIM_SHMEM_NUM_BANKS, false);
    import_set(import, KEY_shared_carveouts, GPGPUSIM_ADAPTIVE_CACHE_CONFIG, "none");
    if (import_number(import, GPGPUSIM_SHMEM_LIMITED_BROADCAST))
        import_note(import, GPGPUSIM_SHMEM_LIMITED_BROADCAST, "any number of words may broadcast");
    if (import_number(import, GPGPUSIM_SHMEM_WARP_PARTS) != 1)
        import_note(import, GPGPUSIM_SHMEM_WARP_PARTS, "a warp's access is taken whole");
    if (import_number(import, GPGPUSIM_COALESCE_ARCH) < FIRST_SECTORED_ARCHITECTURE)
        import_note(import, GPGPUSIM_COALESCE_ARCH, "accesses are coalesced into 32-byte sectors");
}

static int compare_numbers(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

/* Sorted and without repeats, and with one that holds all of shared memory. */
static void import_carveouts(struct import *import, const char *kibibytes)
{
    uint64_t listed[MAX_SIZES - 1];
    size_t count = scan_numbers(&kibibytes, ',', listed, COUNT_OF(listed));
    if (!count || *kibibytes)
        import_refuse(import, GPGPUSIM_SHMEM_OPTION, "up to 15 sizes in KiB, such as 0,32,64");
    qsort(listed, count, sizeof *listed, compare_numbers);

    struct value value = {};
    struct size_list *sizes = &value.sizes;
    for (size_t i = 0; i < count; i++)
        if (!i || listed[i] != listed[i - 1])
            sizes->bytes[sizes->count++] = listed[i] * KIBIBYTE;
    if (count && listed[count - 1] * KIBIBYTE < imported(import, KEY_shared_size)) {
        sizes->bytes[sizes->count++] = imported(import, KEY_shared_size);
        import_note(import, GPGPUSIM_SHMEM_OPTION, "-gpgpu_shmem_size is added as a carve-out");
    }
    char *text = value_text(&config_keys[KEY_shared_carveouts], &value);
    import_set(import, KEY_shared_carveouts, GPGPUSIM_SHMEM_OPTION, "%s", text);
    free(text);
}

static void import_l1_size(struct import *import, uint64_t own_size)
{
    if (!import_number(import, GPGPUSIM_ADAPTIVE_CACHE_CONFIG)) {
        import_set_number(import, KEY_l1_size, GPGPUSIM_DL1, own_size);
        return;
    }
    uint64_t unified = import_number(import, GPGPUSIM_UNIFIED_L1D_SIZE) * KIBIBYTE;
    if (unified) {
        import_set_number(import, KEY_l1_size, GPGPUSIM_UNIFIED_L1D_SIZE, unified);
        import_carveouts(import, import_text(import, GPGPUSIM_SHMEM_OPTION));
        return;
    }
    /* Configs for GPGPU-Sim 4.0 have neither option. */
    import_set_number(import, KEY_l1_size, GPGPUSIM_DL1,
                      own_size + imported(import, KEY_shared_size));
    import_carveouts(import, imported(import, KEY_shared_size) > 64 * KIBIBYTE ? "0,8,16,32,64,96"
                                                                               : "0,8,16,32,64");
    import_note(import, GPGPUSIM_UNIFIED_L1D_SIZE,
                "not set, so the L1 and shared memory are added up, with Volta's carve-outs");
}

static void import_l1(struct import *import)
{
    const enum option_id id = GPGPUSIM_DL1;
    struct cache_string cache = {};
    bool is_enabled = import_cache(import, id, KEYS_OF(l1), &cache);
    bool is_skipped = import_number(import, GPGPUSIM_GMEM_SKIP_L1D);
    import_set_number(import, KEY_l1_caches_global, GPGPUSIM_GMEM_SKIP_L1D, !is_skipped);
    import_set_number(import, KEY_l1_caches_volatile, id, true);
    import_set_number(import, KEY_l1_serial_fills, id, true);
    /* In Accel-Sim an access that goes past the L1 pays nothing for it. */
    uint64_t lookup = is_enabled ? import_number(import, GPGPUSIM_L1_LATENCY) : 0;
    import_set_number(import, KEY_l1_bypass_saving, GPGPUSIM_L1_LATENCY, lookup);
    import_set_number(import, KEY_l1_latency, GPGPUSIM_L1_LATENCY, lookup + L1_LATENCY_OVERHEAD);
    import_set_number(import, KEY_l1_fill_latency, GPGPUSIM_L1_LATENCY, L1_FILL_LATENCY);
    if (!is_enabled)
        return;

    import_l1_size(import, cache.sets * cache.line * cache.ways);
    import_set_nearest(import, KEY_l1_banks, GPGPUSIM_L1_BANKS,
                       import_number(import, GPGPUSIM_L1_BANKS));
    import_set_nearest(import, KEY_l1_miss_queue, id, cache.queue);
    import_set(import, KEY_l1_write_policy, id, "%s",
               strchr("TB", cache.write) ? "through" : "evict");
    import_set_number(import, KEY_l1_local_write_back, id, strchr("LB", cache.write) != nullptr);
    if (cache.write == 'B')
        import_note(import, id, "only local stores are written back; global ones go through");
}

static void import_l2(struct import *import)
{
    const enum option_id id = GPGPUSIM_DL2;
    uint64_t queues[4] = {};
    import_numbers(import, GPGPUSIM_DRAM_PARTITION_QUEUES, ':', queues, COUNT_OF(queues),
                   "four queue lengths, such as 64:64:64:64");
    import_set_nearest(import, KEY_l2_reply_queue, GPGPUSIM_DRAM_PARTITION_QUEUES, queues[3]);
    struct cache_string cache = {};
    if (!import_cache(import, id, KEYS_OF(l2), &cache))
        return;
    import_set_number(import, KEY_l2_ways, id, cache.ways);
    const char *passing = cache.write == 'T' ? "through" : "evict";
    import_set(import, KEY_l2_write_policy, id, "%s", cache.write == 'B' ? "back" : passing);
    if (cache.write == 'L')
        import_note(import, id, "local writes evict their line, as global ones do");
    if (import_number(import, GPGPUSIM_DL2_TEXTURE_ONLY)) {
        import_set_number(import, KEY_l2_enabled, GPGPUSIM_DL2_TEXTURE_ONLY, false);
        import_note(import, GPGPUSIM_DL2_TEXTURE_ONLY, "the L2 is off; set this to 0 to use it");
    }
}

void import_caches(struct import *import)
{
    import_shared(import);
    import_l1(import);
    import_l2(import);
}
