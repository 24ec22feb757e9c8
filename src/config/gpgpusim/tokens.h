/* Splits a GPGPU-Sim config file into tokens. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

struct token {
    const char *text;
    unsigned line; /* 0 on the command line */
};

/* Appends each struct token. They point into `text`, which this cuts up. */
bool split_tokens(char *text, const char *name, struct buffer *tokens, struct error *error);
