#include "report/html/page.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "web_files.h"

/* Where page.html takes the style, data and scripts. */
static const char CONTENT_MARK[] = "<!-- content -->\n";

static const char *web_file(const char *name)
{
#define FILE_ENTRY(name, text) {name, text},
    static const struct {
        const char *name, *text;
    } files[] = {WEB_FILES(FILE_ENTRY)};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (strcmp(files[i].name, name) == 0)
            return files[i].text;
    panic("no web file named %s was built in", name);
}

void page_begin(FILE *out)
{
    const char *page = web_file("page");
    fwrite(page, 1, (size_t)(strstr(page, CONTENT_MARK) - page), out);
    fprintf(out, "<style>\n%s%s</style>\n", web_file("style"), web_file("marks"));
}

/* In JSON a `<` can only be inside a string, where its escape cannot end the element. */
static int put_without_tags(const char *text, size_t size, void *out)
{
    for (const char *end = text + size, *tag; text < end; text = tag + 1) {
        tag = memchr(text, '<', (size_t)(end - text));
        fwrite(text, 1, (size_t)((tag ? tag : end) - text), out);
        if (!tag)
            break;
        fputs("\\u003c", out);
    }
    return 0;
}

void page_begin_data(FILE *out, const char *id)
{
    fprintf(out, "<script type=\"application/json\" id=\"data-%s\">", id);
}

void page_end_data(FILE *out)
{
    fputs("</script>\n", out);
}

void page_add_data(FILE *out, const char *id, json_t *data)
{
    page_begin_data(out, id);
    if (json_dump_callback(data, put_without_tags, out, JSON_COMPACT | JSON_REAL_PRECISION(12)))
        panic("the page's %s data is not valid JSON", id);
    page_end_data(out);
    json_decref(data);
}

static void add_scripts(FILE *out, const char *const *names)
{
    for (; *names; names++)
        fprintf(out, "<script>\n%s</script>\n", web_file(*names));
}

void page_end(FILE *out, const char *const *scripts)
{
    add_scripts(out, (const char *const[]){"base", "format", "plot", "charts", "table", nullptr});
    add_scripts(out, scripts);
    fputs(strstr(web_file("page"), CONTENT_MARK) + strlen(CONTENT_MARK), out);
}

void page_of_plots(FILE *out, json_t *content)
{
    page_begin(out);
    page_add_data(out, "plots", content);
    page_end(out, (const char *const[]){"plots", nullptr});
}
