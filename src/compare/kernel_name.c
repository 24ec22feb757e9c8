#include "compare/kernel_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (unsigned char)character >= 0x80;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    return length;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && memcmp(text, word, length) == 0;
}

/* Their brackets would be taken for arguments. Nsight Compute cuts the first character at times. */
static char *without_anonymous_namespaces(const char *name)
{
    static const char *const spellings[] = {"(anonymous namespace)::", "<unnamed>::", "unnamed>::"};
    char *plain = allocate(strlen(name) + 1, 1), *end = plain;
    while (*name) {
        size_t skip = 0;
        for (size_t i = 0; !skip && i < COUNT_OF(spellings); i++)
            if (strncmp(name, spellings[i], strlen(spellings[i])) == 0)
                skip = strlen(spellings[i]);
        if (skip)
            name += skip;
        else
            *end++ = *name++;
    }
    return plain;
}

/* The first of `stops` outside brackets, or the end. */
static const char *find_outside_brackets(const char *text, const char *stops)
{
    for (size_t depth = 0; *text && (depth || !strchr(stops, *text)); text++) {
        if (strchr("<([{", *text))
            depth++;
        else if (depth && strchr(">)]}", *text))
            depth--;
    }
    return text;
}

static void append_word(struct buffer *key, const char *word, size_t length)
{
    if (isdigit((unsigned char)*word))
        buffer_append(key, word, strspn(word, "0123456789"));
    else if (is_word(word, length, "true") || is_word(word, length, "false"))
        buffer_append(key, *word == 't' ? "1" : "0", 1);
    else if (!is_word(word, length, "const") && strncmp(word + length, "::", 2) != 0)
        buffer_append(key, word, length);
}

static void append_argument(struct buffer *key, const char *text, const char *end)
{
    /* The two demanglers have nothing in common in how they place a lambda. */
    if (memmem(text, (size_t)(end - text), "lambda", strlen("lambda"))) {
        buffer_append(key, "?", 1);
        return;
    }
    while (text < end) {
        size_t length = word_length(text);
        if (length)
            append_word(key, text, length);
        else if (*text == '(')
            text = find_outside_brackets(text + 1, ")");
        else if (strchr("<>,*-", *text))
            buffer_append(key, text, 1);
        text += length ? length : *text != '\0';
    }
}

static void append_arguments(struct buffer *key, const char *text)
{
    while (*text == '<' || *text == ',') {
        const char *end = find_outside_brackets(text + 1, ",>");
        buffer_append(key, text, 1);
        append_argument(key, text + 1, end);
        text = end;
    }
    buffer_append(key, ">", 1);
}

/* The last word outside brackets before the parameters. */
static const char *find_function(const char *text)
{
    const char *function = text;
    while (*text && *text != '(') {
        size_t length = word_length(text);
        if (length)
            function = text;
        else if (*text == '<' || *text == '[')
            text = find_outside_brackets(text + 1, ">]");
        text += length ? length : *text != '\0';
    }
    return function;
}

char *kernel_name_key(const char *name)
{
    char *plain = without_anonymous_namespaces(name);
    const char *function = find_function(plain);
    size_t length = word_length(function);
    struct buffer key = {};
    buffer_reserve(&key, length + 1);
    buffer_append(&key, function, length);
    if (function[length] == '<')
        append_arguments(&key, function + length);
    buffer_append(&key, "", 1);
    free(plain);
    return (char *)key.data;
}
