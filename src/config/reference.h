/* The manual's page of config keys. */
#pragma once

#include <stdio.h>

/* As Markdown. */
void write_key_reference(FILE *out);
