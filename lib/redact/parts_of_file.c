/*
 * One tolerant reading serves .env, INI, TOML, YAML, JSON and XML. It only has to tell each value
 * from its name, and a file may be cut anywhere.
 */
#include "base/path.h"
#include "redact/looks.h"
#include "redact/names.h"
#include "redact/parts.h"

enum {
    NAME_LIMIT = 128,
    QUOTED_LIMIT = 16 << 10,
};

/* Each line is fields between colons, of which the last is the password. */
static const char *const login_tables[] = {".pgpass", "pgpass.conf", ".htpasswd", NULL};

struct file_reading {
    struct secret_parts *parts;
    struct bytes rest;
    /* In YAML, the name whose value is the lines below it, and how far that name is indented. */
    struct bytes block_name;
    size_t block_indent;
};

/* What lies between the quote at the front of `rest` and its partner. Absent if it has none. */
static struct bytes take_quoted(struct bytes *rest)
{
    struct bytes quote = bytes_head(*rest, bytes_starts(*rest, "\\") ? 2 : 1);
    struct bytes inside = bytes_from(*rest, quote.size);

    for (size_t size = 0; size < inside.size && size < QUOTED_LIMIT; size++) {
        if (bytes_equal(bytes_head(bytes_from(inside, size), quote.size), quote)) {
            *rest = bytes_from(inside, size + quote.size);
            return bytes_head(inside, size);
        }
        size += inside.data[size] == '\\' && *quote.data == '"';
    }

    return BYTES_ABSENT;
}

void parts_of_json(struct secret_parts *parts, struct bytes name, struct bytes text)
{
    for (struct bytes before = {0}; text.size;) {
        bool is_string = bytes_starts(text, "\"") || bytes_starts(text, "\\\"");
        struct bytes token = is_string ? take_quoted(&text) : looks_take_word(text, ".");

        if (is_string && !token.data) {
            parts_of_variable(parts, name, bytes_from(text, 1));
            return;
        }
        if (!is_string)
            text = bytes_from(text, token.size ? token.size : 1);
        if (!token.size)
            continue;

        looks_skip_any(&text, " \t\r\n");
        if (bytes_skip(&text, ":"))
            name = token;
        else if (bytes_is(name, "args") || bytes_is(name, "command"))
            parts_of_argument(parts, before, token);
        else if (is_string || (looks_numeric(token) && names_secrecy(name, NULL).suspicion))
            parts_of_variable(parts, name, token);
        before = token;
    }
}

/* A line with no NAME=VALUE in it: a login of .netrc, a URL, a bare key, or a sentence. */
static void take_words(struct file_reading *reading, struct bytes line)
{
    for (struct bytes before = {0}; line.size; looks_skip_any(&line, " \t")) {
        struct bytes word = bytes_head(line, 0);

        while (word.size < line.size && !is_blank(line.data[word.size]))
            word.size++;
        line = bytes_from(line, word.size ? word.size : 1);

        if (looks_listed(before, " password passwd ") && (!looks_plain(word) || !line.size))
            parts_of_variable(reading->parts, before, word);
        else
            parts_of_argument(reading->parts, before, word);
        before = word;
    }
}

static struct bytes before_comment(struct bytes value)
{
    const char *comment = bytes_find(value, BYTES(" #"));

    return bytes_trim(comment ? bytes_between(value.data, comment) : value);
}

/* `value` is the rest of its line. A quoted one may go on over later lines. */
static void take_value(struct file_reading *reading, struct bytes name, struct bytes value)
{
    struct bytes ahead = bytes_between(value.data, bytes_end(reading->rest));
    bool is_triple = bytes_skip(&ahead, "\"\"\"") || bytes_skip(&ahead, "'''");
    struct bytes whole;

    if (is_triple)
        ahead = bytes_between(ahead.data - 1, bytes_end(ahead));
    if (is_one_of(*ahead.data, "\"'`"))
        whole = take_quoted(&ahead);
    else if ((whole = parts_private_key(ahead)).data)
        ahead = bytes_from(ahead, whole.size);

    parts_of_variable(reading->parts, name, whole.data ? whole : before_comment(value));
    if (whole.data && ahead.data > reading->rest.data)
        reading->rest = ahead;
}

/* The name at the front of `line`, which moves on to its value. Absent if it has none. */
static struct bytes take_name(struct bytes *line)
{
    struct bytes rest = *line;
    bool is_quoted = looks_skip_any(&rest, "\"'");
    /* npm's names hold a registry's address, as in //host/:_authToken=x. */
    struct bytes name =
        looks_take_word(bytes_head(rest, NAME_LIMIT), bytes_starts(rest, "//") ? "_-./:@" : "_-.");

    rest = bytes_from(rest, name.size);
    if (is_quoted)
        looks_skip_any(&rest, "\"'");
    looks_skip_any(&rest, " \t");

    /* Base64 ends with equals signs, and a URL or a login has a colon too. */
    bool is_joined = bytes_starts(rest, ":") ? is_quoted || rest.size == 1 || is_blank(rest.data[1])
                                             : bytes_starts(rest, "=") && !looks_like_key(name);

    if (!name.size || !is_joined)
        return BYTES_ABSENT;

    *line = bytes_trim(bytes_from(rest, 1));
    return looks_last_word(name, "_-.");
}

/* <name>value</name>, and name="value" within a tag. */
static void take_markup(struct file_reading *reading, struct bytes line)
{
    for (struct bytes label = {0}; line.size;) {
        bool is_tag = bytes_skip(&line, "<");
        struct bytes name = looks_take_word(line, "_-:");

        line = bytes_from(line, name.size ? name.size : !is_tag);
        if (is_tag && name.size && bytes_skip(&line, ">")) {
            struct bytes after = line;
            struct bytes value = bytes_cut(&after, '<');

            parts_of_variable(reading->parts, name, value);
            line = bytes_from(line, value.size);
        } else if (name.size && bytes_skip(&line, "=\"")) {
            struct bytes value = bytes_cut(&line, '"');

            if (looks_listed(name, " key name "))
                label = value;
            else
                parts_of_variable(reading->parts, bytes_is(name, "value") ? label : name, value);
        }
    }
}

static void take_setting(struct file_reading *reading, struct bytes line, size_t indent)
{
    struct bytes value = line;
    struct bytes name = take_name(&value);

    if (name.data && bytes_has_only(value, "|>+-[{")) {
        reading->block_name = name;
        reading->block_indent = indent;
    } else if (name.data) {
        take_value(reading, name, value);
    } else if (reading->block_name.size && indent >= reading->block_indent &&
               names_secrecy(reading->block_name, NULL).suspicion &&
               looks_take_word(line, "\"'").size) {
        take_value(reading, reading->block_name, line);
    } else {
        take_words(reading, line);
    }

    if (name.data && name.data != reading->block_name.data && indent <= reading->block_indent)
        reading->block_name = BYTES_ABSENT;
}

static void take_line(struct file_reading *reading)
{
    struct bytes whole = bytes_cut(&reading->rest, '\n');
    struct bytes line = bytes_trim(whole);
    size_t indent = line.size ? (size_t)(line.data - whole.data) : 0;

    /* An old key is often kept in a comment. */
    looks_skip_any(&line, "#; ");
    bytes_skip(&line, "- ");
    bytes_skip(&line, "export ");
    if (!line.size)
        return;

    struct bytes ahead = bytes_between(line.data, bytes_end(reading->rest));

    if (parts_private_key(ahead).data) {
        take_value(reading, BYTES(""), line);
    } else if (bytes_starts(line, "-----BEGIN ")) {
        const char *end = bytes_find(ahead, BYTES("-----END "));

        reading->rest = bytes_between(end ? end : bytes_end(ahead), bytes_end(ahead));
    } else if (bytes_starts(line, "<")) {
        take_markup(reading, line);
    } else {
        take_setting(reading, line, indent);
    }
}

static void take_login_table(struct secret_parts *parts, struct bytes text)
{
    while (text.size) {
        struct bytes line = bytes_trim(bytes_cut(&text, '\n'));
        size_t start = line.size;

        while (start &&
               (line.data[start - 1] != ':' || (start > 1 && line.data[start - 2] == '\\')))
            start--;
        if (start)
            parts_of_variable(parts, BYTES("password"), bytes_from(line, start));
    }
}

/* As in /proc/PID/environ. */
static void take_environment(struct secret_parts *parts, struct bytes text)
{
    while (text.size) {
        struct bytes value = bytes_cut(&text, '\0');
        struct bytes name = bytes_cut(&value, '=');

        parts_of_variable(parts, name, value);
    }
}

static bool is_json(struct bytes text)
{
    struct bytes rest = text;

    return looks_skip_any(&rest, "{[ \t\r\n") &&
           (bytes_starts(text, "{") || bytes_starts(rest, "\""));
}

/* A file such as db_password.txt, whose own name says what its one line is. */
static bool is_one_value(struct bytes text)
{
    struct bytes rest = text;

    return !bytes_has_any(text, "\n \t") && !(take_name(&rest).data && rest.size > 1);
}

void parts_of_file(struct secret_parts *parts, struct bytes path, struct bytes text)
{
    struct bytes name = path_name(path);

    bytes_skip(&text, "\xEF\xBB\xBF");
    text = bytes_trim(text);
    if (!text.size)
        return;

    struct file_reading reading = {parts, .rest = text};

    if (bytes_is(name, "environ"))
        take_environment(parts, text);
    else if (memchr(text.data, '\0', text.size))
        return;
    else if (bytes_among(name, login_tables))
        take_login_table(parts, text);
    else if (is_json(text))
        parts_of_json(parts, BYTES(""), text);
    else if (is_one_value(text))
        parts_of_variable(parts, bytes_ends(name, ".txt") ? bytes_head(name, name.size - 4) : name,
                          text);
    else
        while (reading.rest.size)
            take_line(&reading);
}
