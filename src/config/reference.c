#include "config/reference.h"

#include "config/value.h"

#include <stdlib.h>

void write_key_reference(FILE *out)
{
    fputs("# Config keys\n\n"
          "`warploom config --reference` writes this page from `src/config/keys.def`.\n"
          "[Configs](config.md) explains the syntax and the units. A default applies where neither "
          "the\npreset nor a file sets the key.\n",
          out);
    struct key_order order = keys_by_section();
    for (size_t i = 0; i < KEY_TOTAL; i++) {
        const struct key *key = &config_keys[order.ids[i]];
        if (order.starts_section[i])
            fprintf(out, "\n## %s\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n",
                    key->section);
        char *range = value_range(key);
        fprintf(out, "| `%s` | %s | %s | %s |\n", key->name, key->default_text, range,
                key->meaning);
        free(range);
    }
}
