#include "report/changes.h"

#include "config/ini_file.h"

#include <stdlib.h>
#include <string.h>

static bool keep_entry(void *object, const struct ini_entry *entry, struct error *)
{
    json_object_set_new(object, entry->key, json_string(entry->value));
    return true;
}

json_t *config_as_json(const struct results *results, struct error *error)
{
    json_t *object = json_object();
    if (visit_ini_entries(results->run.config_text, results->path, keep_entry, object, error))
        return object;
    json_decref(object);
    return nullptr;
}

static const char *value_in(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

static json_t *changed_keys(json_t *before, json_t *after)
{
    json_t *all = json_copy(after), *changed = json_array(), *value;
    json_object_update_missing(all, before);
    const char *key;
    json_object_foreach (all, key, value)
        if (strcmp(value_in(before, key), value_in(after, key)) != 0)
            json_array_append_new(changed,
                                  json_pack("{ss ss ss}", "key", key, "before",
                                            value_in(before, key), "after", value_in(after, key)));
    json_decref(all);
    return changed;
}

static int by_name(const void *left, const void *right, void *results)
{
    const struct results_kernel *kernels = ((const struct results *)results)->kernels;
    const struct kernel_set *a = left, *b = right;
    return strcmp(kernels[a->indices[0]].launch.name, kernels[b->indices[0]].launch.name);
}

static struct kernel_set *functions_by_name(const struct selection *selection)
{
    struct kernel_set *sets = allocate(selection->function_count, sizeof *sets);
    for (uint32_t i = 0; i < selection->function_count; i++)
        sets[i] = selection->functions[i].kernels;
    qsort_r(sets, selection->function_count, sizeof *sets, by_name, (void *)selection->results);
    return sets;
}

/* Gives each kernel of the later run its partner, and marks the earlier ones that are taken. */
static void match_kernels(const struct selection *before, const struct selection *after,
                          const struct results_kernel **partners, bool *is_taken)
{
    const struct results_kernel *earlier = before->results->kernels,
                                *later = after->results->kernels;
    struct kernel_set *old = functions_by_name(before), *new = functions_by_name(after);
    for (uint32_t i = 0, j = 0; i < before->function_count && j < after->function_count;) {
        int order =
            strcmp(earlier[old[i].indices[0]].launch.name, later[new[j].indices[0]].launch.name);
        for (uint32_t n = 0; !order && n < min_of(old[i].count, new[j].count); n++) {
            partners[new[j].indices[n]] = &earlier[old[i].indices[n]];
            is_taken[old[i].indices[n]] = true;
        }
        i += order <= 0;
        j += order >= 0;
    }
    free(old);
    free(new);
}

static void pair_kernels(struct changes *changes)
{
    const struct selection *before = changes->before, *after = changes->after;
    const struct results_kernel **partners =
        allocate(after->results->kernel_count, sizeof(struct results_kernel *));
    bool *is_taken = allocate(before->results->kernel_count, sizeof *is_taken);
    match_kernels(before, after, partners, is_taken);
    struct kernel_pair *pair = changes->pairs =
        allocate((size_t)before->all.kernels.count + after->all.kernels.count, sizeof *pair);
    for (uint32_t i = 0; i < after->all.kernels.count; i++) {
        uint32_t index = after->all.kernels.indices[i];
        *pair++ = (struct kernel_pair){partners[index], &after->results->kernels[index],
                                       after->labels[index]};
    }
    for (uint32_t i = 0; i < before->all.kernels.count; i++) {
        uint32_t index = before->all.kernels.indices[i];
        if (!is_taken[index])
            *pair++ = (struct kernel_pair){&before->results->kernels[index], nullptr,
                                           before->labels[index]};
    }
    changes->pair_count = (size_t)(pair - changes->pairs);
    free(partners);
    free(is_taken);
}

static bool differs(const struct field *field, const void *before, const void *after)
{
    const char *text = field_text(field, before);
    if (text)
        return strcmp(text, field_text(field, after)) != 0;
    return memcmp((const char *)before + field->offset, (const char *)after + field->offset,
                  field->size) != 0;
}

size_t visit_changes(FILE *out, const struct changes *changes, const struct kernel_pair *pair,
                     change_visitor *visit, const void *context)
{
    struct flat_record before, after;
    flatten(&before, changes->before->results->run.config,
            pair ? &pair->before->totals : &changes->before->all.totals);
    flatten(&after, changes->after->results->run.config,
            pair ? &pair->after->totals : &changes->after->all.totals);
    size_t count = 0;
    for (size_t part = 0; part < COUNT_OF(before.parts); part++) {
        const void *old = before.parts[part].row, *new = after.parts[part].row;
        FOR_EACH_FIELD (field, before.parts[part].fields)
            if (differs(field, old, new))
                visit(out, &(struct value_change){field, old, new, count++ == 0}, context);
    }
    return count;
}

bool report_changes(FILE *out, const struct selection *before, const struct selection *after,
                    changes_writer *write, struct error *error)
{
    json_t *old = config_as_json(before->results, error),
           *new = config_as_json(after->results, error);
    bool ok = old && new;
    if (ok) {
        struct changes changes = {.before = before, .after = after, .keys = changed_keys(old, new)};
        pair_kernels(&changes);
        write(out, &changes);
        json_decref(changes.keys);
        free(changes.pairs);
    }
    json_decref(old);
    json_decref(new);
    return ok;
}
