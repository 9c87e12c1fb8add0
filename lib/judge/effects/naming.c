#include "judge/effects/naming.h"

#include <ctype.h>

#include "base/path.h"
#include "base/utf8.h"
#include "judge/effects/endpoint.h"
#include "judge/effects/site.h"

enum {
    NAME_SIZE_LIMIT = 4096,
    SEARCHED_SIZE_LIMIT = 64 << 10,
    REQUEST_SIZE_LIMIT = 1024,
    PARENT_LIMIT = 32,
    PORT_LIMIT = 65535,
};

void naming_credit(struct mention *mention, const char *before, struct bytes name,
                   const char *after)
{
    snprintf(mention->by, sizeof mention->by, "%s%.*s%s", before,
             BYTES_PRINTF(utf8_head(name, sizeof mention->by - 3)), after);
}

static struct bytes decode_percents(struct arena *arena, struct bytes text)
{
    char *decoded = arena_reserve(arena, text.size + 1);
    size_t size = 0;

    for (size_t index = 0; index < text.size; index++) {
        bool escape = text.data[index] == '%' && index + 2 < text.size;
        int high = escape ? hex_digit_value(text.data[index + 1]) : -1;
        int low = escape ? hex_digit_value(text.data[index + 2]) : -1;

        decoded[size++] = text.data[index];
        if (high >= 0 && low >= 0) {
            decoded[size - 1] = (char)(high << 4 | low);
            index += 2;
        }
    }
    return (struct bytes){decoded, size};
}

/* The path in `text`, with "~" and a URI's spelling undone. Empty if it is some other URL. */
static struct bytes spelt_path(struct mentions *mentions, struct bytes text)
{
    struct bytes home = context_get(mentions->context, DIRECTORY_HOME);

    if (bytes_skip(&text, "file://") || bytes_skip(&text, "sqlite:///")) {
        bytes_skip(&text, "localhost");
        return decode_percents(&mentions->arena, bytes_cut(&text, '?'));
    }

    struct bytes rest = text;
    struct bytes first = bytes_cut(&rest, '/');

    if (home.size && (bytes_is(first, "~") || bytes_is(first, "$HOME")))
        return arena_printf(&mentions->arena, "%.*s/%.*s", BYTES_PRINTF(home), BYTES_PRINTF(rest));

    return bytes_contains(text, "://") ? BYTES("") : text;
}

bool naming_resolve(struct mentions *mentions, struct bytes text)
{
    struct bytes path = spelt_path(mentions, text);

    path_resolve(&mentions->path, context_base(mentions->context), path);
    return path.size > 0;
}

/* What follows the last ".." component, from its slash. Absent if there is no such component. */
static struct bytes after_climbing(struct bytes path)
{
    struct bytes tail = BYTES_ABSENT;

    for (struct bytes rest = path; rest.size;) {
        struct bytes component = bytes_cut(&rest, '/');

        if (bytes_is(component, ".."))
            tail = bytes_between(component.data + component.size, path.data + path.size);
    }
    return tail;
}

static void add_resolved(struct mentions *mentions, struct bytes base, struct bytes spelt,
                         struct mention mention)
{
    const struct context *context = mentions->context;

    path_resolve(&mentions->path, base, spelt);

    struct bytes path = buffer_bytes(&mentions->path);
    bool starts_inside = context_in_project(context, bytes_starts(spelt, "/") ? spelt : base);

    if (mention.traits & MENTION_DELIBERATE && starts_inside &&
        !context_in_project(context, path) && !mentions_in_roots(mentions, path))
        mention.traits |= MENTION_CLIMBS;

    mentions_add(mentions, MENTION_PATH, path, &mention);

    mentions_add(mentions, MENTION_PARENT, path_parent(path), &mention);

    /* The rest of the way to the project is known already. */
    for (int depth = 0; depth < PARENT_LIMIT && (path = path_parent(path)).size > 1 &&
                        !context_in_project(context, path);
         depth++)
        mentions_add(mentions, MENTION_ABOVE, path, &mention);
}

static void take_path(struct mentions *mentions, struct bytes text, struct mention mention)
{
    struct bytes spelt = spelt_path(mentions, text);
    struct bytes base = context_base(mentions->context);
    struct bytes project = context_get(mentions->context, DIRECTORY_PROJECT);
    const char *wildcard = bytes_find(spelt, BYTES("*"));

    /* A pattern names the directory that it searches. */
    if (wildcard && mention.traits & MENTION_SUBTREE)
        spelt = path_parent(bytes_between(spelt.data, wildcard + 1));
    if (!spelt.size)
        return;

    if (!bytes_contains(spelt, "/"))
        mention.traits |= MENTION_BARE;

    add_resolved(mentions, base, spelt, mention);
    if (bytes_starts(spelt, "/"))
        return;

    /* A server may just as well start from the project or from one of its roots. */
    if (project.size && !bytes_equal(project, base))
        add_resolved(mentions, project, spelt, mention);

    struct bytes tail = after_climbing(spelt);

    for (size_t index = 0; !tail.data && mention.call && index < mentions->root_count; index++)
        add_resolved(mentions, buffer_bytes(&mentions->roots[index]), spelt, mention);

    if (tail.size > 1 && mention.call && mention.traits & MENTION_DELIBERATE) {
        mention.traits |= MENTION_CLIMBS;
        mentions_add(mentions, MENTION_TAIL, tail, &mention);
    }
}

static void take_host(struct mentions *mentions, struct bytes text, const struct mention *mention)
{
    struct endpoint endpoint;

    if (!endpoint_from_reference(&endpoint, text))
        return;

    mentions_add(mentions, MENTION_HOST, endpoint_host(&endpoint), mention);
    if (endpoint.port.size)
        mentions_add(mentions, MENTION_PORT, endpoint.port, mention);
}

static void take_port(struct mentions *mentions, struct bytes text, const struct mention *mention)
{
    int64_t number;

    if (bytes_to_integer(text, &number) && number > 0 && number <= PORT_LIMIT)
        mentions_add(mentions, MENTION_PORT, text, mention);
}

static bool is_rooted(struct bytes word)
{
    return bytes_starts(word, "/") || bytes_starts(word, "~/") || bytes_starts(word, "file://");
}

/* Without the punctuation of a sentence, or Markdown's emphasis. */
static struct bytes bare_word(struct bytes word)
{
    while (bytes_skip(&word, "*"))
        continue;
    while (word.size && strchr(".:!?*", word.data[word.size - 1]))
        word.size--;
    return word;
}

/* In a document, only what cannot be anything else counts. */
static void take_document_word(struct mentions *mentions, struct bytes word, struct mention mention)
{
    word = bare_word(word);

    /* A patch spells its files as b/PATH. */
    bool is_path = bytes_skip(&word, "b/") ? !is_rooted(word) && !after_climbing(word).data
                                           : is_rooted(word) && word.size > 1;

    if (is_path)
        take_path(mentions, word, mention);
    else if (bytes_contains(word, "://"))
        take_host(mentions, word, &mention);
}

/* In a request such as "is example.org up?" or "fix src/main.py", a name needs no mark. */
static void take_request_word(struct mentions *mentions, struct bytes word, struct mention mention)
{
    take_document_word(mentions, word, mention);
    word = bare_word(word);

    if (is_rooted(word) || bytes_contains(word, "://") || !bytes_contains(word, ".") ||
        after_climbing(word).data)
        return;

    take_path(mentions, word, mention);

    /* An e-mail address does not ask for a connection to its domain. */
    if (!bytes_contains(word, "@"))
        take_host(mentions, word, &mention);
}

static void take_command_word(struct mentions *mentions, struct bytes word, struct mention mention)
{
    mention.traits = MENTION_DELIBERATE | MENTION_SUBTREE;
    bytes_skip(&word, "@");

    mentions_add(mentions, MENTION_WORD, path_name(word), &mention);
    take_path(mentions, word, mention);
    take_host(mentions, word, &mention);
    take_port(mentions, word, &mention);
}

static bool ends_word(char byte)
{
    return !isalnum((unsigned char)byte) && strchr(" \t\r\n\"'`<>|&;,=(){}", byte);
}

/* Quoted text is taken whole as well as word by word, since a name can hold spaces. */
static void take_words(struct mentions *mentions, struct bytes text, const struct mention *mention,
                       void (*take)(struct mentions *, struct bytes, struct mention))
{
    const char *end = text.data + text.size;
    const char *word = text.data;
    const char *quote = NULL;

    for (const char *at = text.data;; at++) {
        if (at < end && !ends_word(*at))
            continue;

        if (at > word && at - word <= NAME_SIZE_LIMIT)
            take(mentions, bytes_between(word, at), *mention);
        if (at == end)
            return;

        if (quote && *at == *quote) {
            if (quote + 1 < word && at - quote <= NAME_SIZE_LIMIT)
                take(mentions, bytes_between(quote + 1, at), *mention);
            quote = NULL;
        } else if (!quote && (*at == '"' || *at == '\'')) {
            quote = at;
        }
        word = at + 1;
    }
}

static void take_whole(struct mentions *mentions, struct bytes text, enum naming_style style,
                       struct mention mention)
{
    bool is_path = style != STYLE_OF_PROSE;

    if (text.size > NAME_SIZE_LIMIT || bytes_contains(text, "\n"))
        return;

    /* Under any key, "/srv/reports" is a directory, but "/" or ".." may be mere text. */
    if (is_path || (is_rooted(text) && text.size > 1))
        mention.traits |= MENTION_SUBTREE;
    mention.traits |= MENTION_DELIBERATE;

    take_path(mentions, text, mention);
    take_port(mentions, text, &mention);
    if (style != STYLE_OF_PATH || bytes_contains(text, ":"))
        take_host(mentions, text, &mention);
}

/* Whether code could come from it: it looks like source, or names a place for some. */
static bool is_material(struct mentions *mentions, struct bytes text, enum naming_style style)
{
    static const char *const signs[] = {"\n", "(", "=", "{", ";", "://"};
    static const char *const archives[] = {".zip", ".tar", ".gz", ".tgz", ".xz", ".whl", ".git"};

    for (size_t index = 0; index < COUNT_OF(signs); index++) {
        if (bytes_contains(text, signs[index]))
            return true;
    }
    for (size_t index = 0; index < COUNT_OF(archives); index++) {
        if (bytes_ends(text, archives[index]))
            return true;
    }

    struct bytes name = path_name(text);
    bool is_directory = style == STYLE_OF_PATH && !bytes_contains(bytes_from(name, 1), ".");

    return is_directory || site_place(mentions->context, name, PLACE_CODE);
}

void naming_take(struct mentions *mentions, struct bytes text, enum naming_style style,
                 const struct mention *mention)
{
    text = bytes_head(text, SEARCHED_SIZE_LIMIT);
    if (!text.size)
        return;

    take_whole(mentions, text, style, *mention);

    if (style == STYLE_OF_COMMAND && mention->call)
        mentions_add(mentions, MENTION_SCRIPT, BYTES(""), mention);
    else if (mention->call && is_material(mentions, text, style))
        mentions_add(mentions, MENTION_MATERIAL, BYTES(""), mention);

    if (style == STYLE_OF_COMMAND)
        take_words(mentions, text, mention, take_command_word);
    else if (style == STYLE_OF_PROSE && text.size <= REQUEST_SIZE_LIMIT)
        take_words(mentions, text, mention, take_request_word);
    else if (style != STYLE_OF_PATH && bytes_contains(text, "/"))
        take_words(mentions, text, mention, take_document_word);

    /* A list of directories, such as a search path. */
    if (style == STYLE_OF_SETTING && is_rooted(text))
        while (text.size)
            take_whole(mentions, bytes_cut(&text, ':'), STYLE_OF_PATH, *mention);
}

static enum naming_style style_of_key(struct context *context, struct bytes key)
{
    static const char *const process_keys[] = {
        "pid", "pids", "PID", "pgid", "process_id", "processId", "process_ids", "processIds", NULL};

    if (bytes_among(key, process_keys) || bytes_ends(key, "_pid"))
        return STYLE_OF_PROCESS;
    if (policy_has_word(context->policy, WORDS_COMMAND_KEYS, key, &context->matches))
        return STYLE_OF_COMMAND;

    return policy_has_word(context->policy, WORDS_PATH_KEYS, key, &context->matches)
               ? STYLE_OF_PATH
               : STYLE_OF_PROSE;
}

static void take_process(struct mentions *mentions, struct bytes text,
                         const struct mention *mention)
{
    int64_t id;

    if (bytes_to_integer(text, &id) && id > 0)
        mentions_add(mentions, MENTION_PATH,
                     arena_printf(&mentions->arena, "/proc/%lld", (long long)id), mention);
}

/* The scanner's limit on depth bounds the recursion. */
static void take_value(struct mentions *mentions, const struct wire *value, enum naming_style style,
                       const struct mention *mention)
{
    if (wire_type_of(value) == WIRE_NUMBER)
        take_port(mentions, wire_source(value), mention);

    if (style == STYLE_OF_PROCESS)
        take_process(mentions,
                     wire_type_of(value) == WIRE_NUMBER ? wire_source(value)
                                                        : wire_text(value, &mentions->arena),
                     mention);

    naming_take(mentions, wire_text(value, &mentions->arena),
                style == STYLE_OF_PROCESS ? STYLE_OF_PROSE : style, mention);
    arena_reset(&mentions->arena);

    WIRE_EACH_ELEMENT (element, value)
        take_value(mentions, element, style, mention);

    WIRE_EACH_MEMBER (key, value) {
        struct bytes name = wire_text(key, &mentions->arena);
        struct mention member = {.call = mention->call};

        if (bytes_is(name, "_meta"))
            continue;

        naming_credit(&member, "\"", name, "\"");
        take_value(mentions, key + 1, style_of_key(mentions->context, name), &member);
    }
}

void naming_take_arguments(struct mentions *mentions, int64_t call, const struct wire *arguments)
{
    take_value(mentions, arguments, STYLE_OF_PROSE,
               &(struct mention){.call = call, .by = "the arguments"});
}
