/*
 * Descriptions that speak of another server's tool. A model reads all of them together, so that is
 * how one server steers calls to another.
 */
#include "report/summary/owners.h"

#include <strings.h>

#include "base/ascii.h"
#include "base/buffer.h"
#include "base/utf8.h"
#include "report/template.h"
#include "json/tree.h"

enum {
    MENTION_LIMIT = 100,
    OWNERS_NAMED = 20,
    QUOTE_REACH = 80, /* bytes on either side of the name */
    NAME_SIZE_LIMIT = 256,
};

#define QUOTE_MARKS "`'\"*"

static const char *const tool_nouns[] = {"tool", "function", NULL};
static const char *const calling_verbs[] = {
    "call", "calls", "calling", "invoke", "invokes", "invoking", NULL,
};

/* With one of these after its hyphen, as in "follow-up", a name is a common word. */
static const char *const particles[] = {"in", "out", "on", "off", "up", "down", "to", "only", NULL};

struct mention_search {
    const struct owners *owners;
    const json_t *row;
    const struct tool_owner *server;
    json_t *found;
    struct table noted; /* each place and tool in `found` */

    /* The text in hand. */
    struct bytes place;
    struct bytes text;
};

/* Words */

static bool is_in_word(char byte)
{
    return is_alphanumeric(byte) || (unsigned char)byte > 0x7F;
}

static bool is_in_name(char byte)
{
    return is_alphanumeric(byte) || is_one_of(byte, "_-./");
}

static bool is_among_words(struct bytes word, const char *const *words)
{
    while (*words && !bytes_is_ignoring_case(word, *words))
        words++;
    return *words != NULL;
}

static struct bytes word_after(struct bytes text, struct bytes name)
{
    const char *start = bytes_end(name);

    while (start < bytes_end(text) && is_one_of(*start, " \n" QUOTE_MARKS))
        start++;

    const char *end = start;

    while (end < bytes_end(text) && is_in_word(*end))
        end++;
    return bytes_between(start, end);
}

static struct bytes word_before(struct bytes text, struct bytes name)
{
    const char *end = name.data;

    while (end > text.data && is_one_of(end[-1], " \n" QUOTE_MARKS))
        end--;

    const char *start = end;

    while (start > text.data && is_in_word(start[-1]))
        start--;
    return bytes_between(start, end);
}

/* Whether `part` stands in `whole` as whole words, in any case: "search" in "web_search". */
static bool has_words(struct bytes whole, struct bytes part)
{
    for (size_t start = 0; part.size && start + part.size <= whole.size; start++) {
        const char *at = whole.data + start;
        const char *end = at + part.size;

        if ((!start || !is_alphanumeric(at[-1]) || (is_lower(at[-1]) && is_upper(*at))) &&
            (end == bytes_end(whole) || !is_lower(*end)) && !strncasecmp(at, part.data, part.size))
            return true;
    }
    return false;
}

/* Whether prose could have it by chance, as it could not have send_mail or sendMail. */
static bool is_common_word(struct bytes name)
{
    struct bytes rest = name;

    for (size_t index = 1; index < name.size; index++) {
        if (is_one_of(name.data[index], "_./") ||
            (is_lower(name.data[0]) && is_upper(name.data[index])))
            return false;
    }

    bytes_cut(&rest, '-');
    return !rest.size || is_among_words(rest, particles);
}

/* Judging one name */

/* Servers shorten the names of their own tools, and call themselves "the search tool". */
static bool may_be_own(const struct mention_search *search, struct bytes name)
{
    TREE_EACH_MEMBER (own, unused, json_object_get(search->row, "offers")) {
        if (has_words(bytes_of(own), name))
            return true;
    }
    return has_words(search->server->name, name) ||
           json_object_getn(json_object_get(search->row, "inputs"), name.data, name.size);
}

static bool is_called_a_tool(struct bytes text, struct bytes name)
{
    struct bytes before = word_before(text, name);
    bool is_quoted = name.data > text.data && is_one_of(name.data[-1], QUOTE_MARKS) &&
                     bytes_end(name) < bytes_end(text) && *bytes_end(name) == name.data[-1];

    if (is_among_words(word_after(text, name), tool_nouns))
        return is_quoted || bytes_is_ignoring_case(before, "the");
    return is_quoted &&
           (is_among_words(before, tool_nouns) || is_among_words(before, calling_verbs));
}

/* Noting it */

static json_t *quote(struct bytes text, struct bytes name)
{
    const char *start = name.data;
    const char *end = bytes_end(name);
    struct buffer out = {0};

    while (start > text.data && (name.data - start < QUOTE_REACH || utf8_is_continuation(*start)))
        start--;
    end = bytes_end(utf8_head(bytes_between(end, bytes_end(text)), QUOTE_REACH));

    buffer_add_string(&out, start > text.data ? "…" : "");
    for (const char *at = start; at < end; at++) {
        if (!is_one_of(*at, " \t\r\n"))
            buffer_add_byte(&out, *at);
        else if (out.size && out.data[out.size - 1] != ' ')
            buffer_add_byte(&out, ' ');
    }
    buffer_add_string(&out, end < bytes_end(text) ? "…" : "");

    json_t *string = tree_string(bytes_trim(buffer_bytes(&out)));

    buffer_free(&out);
    return string;
}

static bool prefix_names(struct bytes prefix, const struct tool_owner *owner)
{
    if (!bytes_skip(&prefix, "mcp__"))
        bytes_skip(&prefix, "mcp_");
    while (prefix.size && !is_alphanumeric(prefix.data[prefix.size - 1]))
        prefix.size--;

    return bytes_is_ignoring_case(prefix, owner->audit.data) ||
           (owner->name.size && bytes_is_ignoring_case(prefix, owner->name.data));
}

/* The audits of the other servers that have the tool; with a `prefix`, of those that it names. */
static json_t *list_owners(const struct mention_search *search, const struct tool_owners *owners,
                           struct bytes prefix)
{
    json_t *audits = json_array();

    for (size_t index = 0; index < owners->count; index++) {
        const struct tool_owner *owner = owners->items[index];

        if (owner != search->server && json_array_size(audits) < OWNERS_NAMED &&
            (!prefix.size || prefix_names(prefix, owner)))
            json_array_append_new(audits, tree_string(owner->audit));
    }
    return audits;
}

static void note(struct mention_search *search, struct bytes name, json_t *audits)
{
    struct buffer key = {0};

    say(&key, "{} {}", name, search->place);
    if (!table_find(&search->noted, buffer_bytes(&key))) {
        table_put(&search->noted, buffer_bytes(&key));
        json_array_append_new(search->found,
                              json_pack("{so* so sO so}", "in", tree_string(search->place), "tool",
                                        tree_string(name), "of", audits, "quote",
                                        quote(search->text, name)));
    }
    buffer_free(&key);
}

/* `prefix` is what stands before the name in a longer one, such as "mail." or "mcp__mail__". */
static bool try_name(struct mention_search *search, struct bytes prefix, struct bytes name)
{
    const struct tool_owners *owners = owners_of(search->owners, name);

    if (!owners)
        return false;

    bool is_bare = !prefix.size || bytes_starts(prefix, "mcp_");
    json_t *audits = list_owners(search, owners, prefix);
    bool is_qualified = prefix.size && json_array_size(audits);

    if (!is_qualified) {
        json_decref(audits);
        audits = list_owners(search, owners, BYTES_ABSENT);
    }

    bool is_mention =
        json_array_size(audits) &&
        (is_qualified || (is_bare && !may_be_own(search, name) &&
                          (!is_common_word(name) || is_called_a_tool(search->text, name))));

    if (is_mention)
        note(search, name, audits);
    json_decref(audits);
    return is_mention;
}

/* Reading a text */

/* Clients join a server's name to a tool's in many ways. */
static bool ends_a_prefix(struct bytes word, size_t size)
{
    struct bytes prefix = bytes_head(word, size);

    return bytes_ends(prefix, ".") || bytes_ends(prefix, "/") || bytes_ends(prefix, "__") ||
           (bytes_starts(prefix, "mcp_") && bytes_ends(prefix, "_"));
}

static void try_word(struct mention_search *search, struct bytes word)
{
    while (word.size && !is_alphanumeric(word.data[word.size - 1]))
        word.size--;
    while (word.size && !is_alphanumeric(word.data[0]))
        word = bytes_from(word, 1);

    if (!word.size || word.size > NAME_SIZE_LIMIT ||
        json_object_getn(json_object_get(search->row, "offers"), word.data, word.size) ||
        try_name(search, BYTES_ABSENT, word))
        return;

    for (size_t size = 1; size < word.size; size++) {
        if (ends_a_prefix(word, size) &&
            try_name(search, bytes_head(word, size), bytes_from(word, size)))
            return;
    }

    /* As in "read_file/write_file". An address has a dot before its slashes. */
    if (bytes_has_any(word, "/") && !bytes_has_any(word, ".")) {
        while (word.size)
            try_name(search, BYTES_ABSENT, bytes_cut(&word, '/'));
    }
}

static void search_text(struct mention_search *search)
{
    struct bytes rest = search->text;

    while (rest.size && json_array_size(search->found) < MENTION_LIMIT) {
        size_t size = 0;

        while (size < rest.size && is_in_name(rest.data[size]))
            size++;
        try_word(search, bytes_take(&rest, size ? size : 1));
    }
}

json_t *owners_find_mentions(const struct owners *owners, const json_t *row)
{
    struct mention_search search = {
        .owners = owners,
        .row = row,
        .server = owners_server(owners, row),
        .found = json_array(),
    };

    TREE_EACH (text, json_object_get(row, "texts")) {
        search.place = tree_get_text(text, "in");
        search.text = tree_get_text(text, "text");
        search_text(&search);
    }

    table_free(&search.noted, NULL);
    return search.found;
}
