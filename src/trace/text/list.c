#include "trace/text/list.h"

#include "trace/bounds.h"
#include "trace/text/source.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct list_reader {
    struct source source;
    const char *folder;
    struct trace *trace;
};

static void add_kernel(struct trace *trace, const char *path)
{
    catalog_add_kernel(trace);
    catalog_add_input(trace, path);
}

static bool skip_separator(const char **text)
{
    return scan_words(text, ",") || scan_words(text, ";") || is_blank(**text);
}

static bool read_copy(struct list_reader *reader, const char *text, struct error *error)
{
    uint64_t address = 0, bytes = 0;
    skip_separator(&text);
    bool ok = scan_hex_digits(&text, &address) && skip_separator(&text) &&
              scan_digits(&text, &bytes) && bytes <= UINT64_MAX - address;
    if (!ok || !(at_line_end(text) || scan_words(&text, ",") || scan_words(&text, ";")))
        return source_error(&reader->source, source_offset(&reader->source), error,
                            "expected MemcpyHtoD,0xADDRESS,BYTES");
    catalog_add_copy(reader->trace, address, bytes);
    return true;
}

static bool read_launch(struct list_reader *reader, const char *line, size_t length,
                        struct error *error)
{
    /* A spreadsheet pads the line to a copy's three columns, and may quote it. */
    while (length && strchr(",;\" \t", line[length - 1]))
        length--;
    size_t quote = *line == '"';
    char *name = format_text("%.*s", (int)min_of(length - quote, PATH_MAX), line + quote);
    for (char *slash = name; (slash = strchr(slash, '\\'));)
        *slash = '/';
    char *path =
        *name == '/' ? format_text("%s", name) : format_text("%s/%s", reader->folder, name);
    bool ok = access(path, R_OK) == 0;
    if (ok) {
        add_kernel(reader->trace, path);
    } else {
        const char *cause = strerror(errno);
        source_error(&reader->source, source_offset(&reader->source), error,
                     "cannot open the kernel file %.1000s: %s", path, cause);
    }
    free(path);
    free(name);
    return ok;
}

static bool names_a_kernel_file(const char *line, size_t length)
{
    const char *rest = line;
    if (scan_words(&rest, "kernel") && (*rest == '-' || field_end(line) == line + length))
        return true;
    for (const char *at = line; at < line + length; at++)
        if (strncasecmp(at, ".trace", strlen(".trace")) == 0)
            return true;
    return false;
}

/* Other lines are commands that forks of the tracer add, and mean nothing here. */
static bool read_command(struct list_reader *reader, const char *line, struct error *error)
{
    size_t length = trimmed_length(line);
    const char *rest = line, *problem = nullptr;
    if (memchr(line, '\0', length))
        problem = "this is not a kernel list, a kernel file or a packed trace";
    else if (trace_command_count(reader->trace) == MAX_COMMANDS)
        problem = "the list is longer than the limit of 16777216 commands";
    else if (scan_words(&rest, "MemcpyHtoD"))
        return read_copy(reader, rest, error);
    else if (*line != '#' && names_a_kernel_file(line, length))
        return read_launch(reader, line, length, error);
    else if (!strncmp(line, "kernel", length) || !strncmp(line, "MemcpyHtoD", length))
        problem = "the line is cut short";
    return !problem ||
           source_error(&reader->source, source_offset(&reader->source), error, "%s", problem);
}

static bool is_kernel_file(const struct source *source)
{
    size_t size = (size_t)(source->limit - source->next);
    return !fnmatch("*.trace[gz]", source->path, FNM_CASEFOLD) ||
           !fnmatch("*.trace", source->path, FNM_CASEFOLD) || source->xz ||
           memmem(source->next, size, "-kernel name", 12) ||
           memmem(source->next, size, "-grid dim", 9);
}

static bool read_file(const char *path, struct trace *trace, struct error *error)
{
    char *copy = format_text("%s", path);
    struct list_reader reader = {.folder = dirname(copy), .trace = trace};
    bool ok = source_open(&reader.source, path, error);
    if (ok && is_kernel_file(&reader.source)) {
        add_kernel(trace, path);
    } else {
        const char *line = nullptr;
        while (ok && (ok = source_peek(&reader.source, &line, error)) && line) {
            ok = read_command(&reader, line, error);
            reader.source.next = next_line(line);
        }
    }
    catalog_add_input(trace, path);
    source_close(&reader.source);
    free(copy);
    return ok;
}

/* Lists of grouped files come before the lists of the raw files that they were made from. */
static int list_preference(const char *name)
{
    if (!strcasecmp(name, "kernelslist.g") || !fnmatch("kernelslist_ctx_*.g", name, FNM_CASEFOLD))
        return 2;
    return !strcasecmp(name, "kernelslist") ||
           (!fnmatch("kernelslist_ctx_*", name, FNM_CASEFOLD) && !strchr(name, '.'));
}

static int is_list(const struct dirent *entry)
{
    return list_preference(entry->d_name);
}

static char *find_list(const char *folder, struct error *error)
{
    struct dirent **entries = nullptr;
    int count = scandir(folder, &entries, is_list, alphasort);
    if (count < 0) {
        bad_input(error, "cannot read the folder %s: %s", folder, strerror(errno));
        return nullptr;
    }
    const char *best = "", *rival = nullptr;
    for (int i = 0; i < count; i++) {
        int advantage = list_preference(entries[i]->d_name) - list_preference(best);
        if (advantage >= 0)
            rival = advantage ? nullptr : entries[i]->d_name;
        if (advantage > 0)
            best = entries[i]->d_name;
    }
    char *path = nullptr;
    if (!count)
        bad_input(error, "%s: the folder has no kernelslist.g or other kernel list", folder);
    else if (rival)
        bad_input(error,
                  "%s: the folder has lists of several contexts, such as %s and %s; name one",
                  folder, best, rival);
    else
        path = format_text("%s/%s", folder, best);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    return path;
}

bool list_read(const char *name, struct trace *trace, struct error *error)
{
    struct stat status;
    if (stat(name, &status) != 0 || !S_ISDIR(status.st_mode))
        return read_file(name, trace, error);
    char *list = find_list(name, error);
    bool ok = list && read_file(list, trace, error);
    free(list);
    return ok;
}
