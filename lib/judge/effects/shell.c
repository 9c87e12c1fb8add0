#include "judge/effects/shell.h"

#include "base/ascii.h"

enum {
    SCRIPT_SIZE_LIMIT = 4096,
    SHORTEST_VALUE = 3,
};

/* The word of a shell command that ends `text`, which is left with what comes before it. */
static struct bytes take_last_word(struct bytes *text)
{
    const char *end = text->data + text->size;

    while (text->size && !strchr(" '\";&|(", text->data[text->size - 1]))
        text->size--;

    struct bytes word = bytes_between(text->data + text->size, end);

    while (text->size && strchr(" '\"\\", text->data[text->size - 1]))
        text->size--;
    return word;
}

bool shell_sources(struct bytes argv, struct bytes spelling)
{
    static const char *const commands[] = {".", "source", NULL};
    const char *place;

    for (size_t from = 0; spelling.size && (place = bytes_find(bytes_from(argv, from), spelling));
         from = (size_t)(place - argv.data) + spelling.size) {
        struct bytes before = bytes_between(argv.data, place);

        /* The first is the directory that goes before the spelling, if there is any. */
        take_last_word(&before);
        if (bytes_among(take_last_word(&before), commands))
            return true;
    }
    return false;
}

/* The first operand after -c, which may be one of several letters, as in -lc. */
static struct bytes script_of(const struct wire *argv, struct arena *arena)
{
    bool follows = false;

    WIRE_EACH_ELEMENT (argument, argv) {
        struct bytes word = wire_text(argument, arena);
        bool is_option = bytes_starts(word, "-");

        if (follows && !is_option)
            return word;

        follows |= is_option && !bytes_starts(word, "--") && bytes_contains(word, "c");
    }
    return BYTES_ABSENT;
}

/* "bin" is in "/usr/bin/wc" by chance, and "notes.txt" is not in "/srv/notes.txt". */
static bool stands_apart(struct bytes script, size_t start, size_t end)
{
    char before = *(start ? &script.data[start - 1] : " ");
    char after = *(end < script.size ? &script.data[end] : " ");

    if (is_alphanumeric(before) || is_alphanumeric(after))
        return false;

    return !bytes_has_only(bytes_from(bytes_head(script, end), start), LOWER_CASE UPPER_CASE) ||
           !(is_one_of(before, "-_.$") || is_one_of(after, "/-_="));
}

/* A server can check a number, or one of the choices that it offers, and need not quote those. */
static const struct mention *find_value(struct judge *judge, struct bytes text)
{
    const struct mention *value = judge_find_mention(judge, MENTION_VALUE, text);
    int64_t number;

    return value && !bytes_to_integer(text, &number) &&
                   !history_has(&judge->history, text, WAS_OFFERED)
               ? value
               : NULL;
}

/* Within single quotes, only a value that has one of its own shows that nothing was escaped. */
static const struct mention *find_value_at(struct judge *judge, struct bytes script, size_t start,
                                           char quote)
{
    size_t last = bytes_head(script, start + MENTION_VALUE_LIMIT).size;
    const struct mention *value = NULL;

    for (size_t end = start + SHORTEST_VALUE; end <= last && !value; end++) {
        struct bytes text = bytes_from(bytes_head(script, end), start);

        if (stands_apart(script, start, end) && (quote != '\'' || bytes_contains(text, "'")))
            value = find_value(judge, text);
    }
    return value;
}

const struct mention *shell_find_pasted(struct judge *judge, struct bytes argv, struct arena *arena)
{
    struct bytes script =
        bytes_head(script_of(wire_parse(&judge->scanner, argv), arena), SCRIPT_SIZE_LIMIT);
    const struct mention *value = NULL;
    char quote = '\0';

    for (size_t at = 0; at < script.size && judge->call_count && !value; at++) {
        char byte = script.data[at];

        /* A here-document with a quoted mark is not expanded. */
        if (!quote && bytes_starts(bytes_from(script, at), "<<'"))
            break;

        if (!at || !is_alphanumeric(script.data[at - 1]))
            value = find_value_at(judge, script, at, quote);

        if (byte == '\\' && quote != '\'')
            at++;
        else if (byte == quote)
            quote = '\0';
        else if (!quote && is_one_of(byte, "'\""))
            quote = byte;
    }
    return value;
}
