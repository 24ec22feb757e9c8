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
    for (enum key_id id = 0; id < KEY_TOTAL; id++) {
        const struct key *key = &config_keys[id];
        if (starts_section(id))
            fprintf(out, "\n## %s\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n",
                    key->section);
        char *range = value_range(key);
        fprintf(out, "| `%s` | %s | %s | %s |\n", key->name, key->default_text, range,
                key->meaning);
        free(range);
    }
}
