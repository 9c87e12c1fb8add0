#include "judge/effects/mentions.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/url.h"
#include "base/utf8.h"
#include "judge/effects/endpoint.h"
#include "step/step.h"

enum {
    HELD_LIMIT = 8 << 20,
    LAUNCH_LIMIT = 4096,
    WAITING_LIMIT = 1 << 20,
    ENTRY_COST = sizeof(struct table_entry) + sizeof(struct mention),
    NAME_SIZE_LIMIT = 4096,
    SEARCHED_SIZE_LIMIT = 64 << 10,
    REQUEST_SIZE_LIMIT = 1024,
    PARENT_LIMIT = 32,
    PORT_LIMIT = 65535,
};

/* What a text is for. Only some uses make "/" or "src" stand for everything under it. */
enum text_style {
    STYLE_OF_PROSE,
    STYLE_OF_PATH,
    STYLE_OF_PROCESS,
    STYLE_OF_COMMAND,
    STYLE_OF_SETTING,
};

/* In `waiting`, each is followed by its JSON text. */
struct waiting_call {
    int64_t call;
    size_t size;
};

void mentions_free(struct mentions *mentions)
{
    for (size_t index = 0; index < mentions->root_count; index++)
        buffer_free(&mentions->roots[index]);

    table_free(&mentions->by_calls, free);
    table_free(&mentions->at_launch, free);
    buffer_free(&mentions->waiting);
    buffer_free(&mentions->key);
    buffer_free(&mentions->path);
    wire_scanner_free(&mentions->scanner);
    arena_free(&mentions->arena);
}

static struct bytes key_for(struct mentions *mentions, enum mention_kind kind, struct bytes text)
{
    buffer_clear(&mentions->key);
    buffer_add_byte(&mentions->key, (char)kind);
    buffer_add(&mentions->key, text);
    return buffer_bytes(&mentions->key);
}

void mentions_add(struct mentions *mentions, enum mention_kind kind, struct bytes text,
                  const struct mention *mention)
{
    struct table *table = mention->call ? &mentions->by_calls : &mentions->at_launch;

    if (!mention->call && table->count >= LAUNCH_LIMIT)
        return;

    struct table_entry *entry = table_put(table, key_for(mentions, kind, text));
    struct mention *held = entry->value;

    if (held && held->call == mention->call) {
        held->traits |= mention->traits;
        return;
    }

    if (!held) {
        entry->value = held = memory_new(sizeof *held);
        mentions->bytes_held += mention->call ? ENTRY_COST + entry->key.size : 0;
    }

    *held = *mention;
    table_touch(table, entry);
    mentions->has_tails |= kind == MENTION_TAIL;

    while (mentions->bytes_held > HELD_LIMIT) {
        mentions->bytes_held -= ENTRY_COST + mentions->by_calls.oldest->key.size;
        free(table_remove(&mentions->by_calls, mentions->by_calls.oldest));
    }
}

const struct mention *mentions_find(struct mentions *mentions, enum mention_kind kind,
                                    struct bytes text)
{
    if (!mentions->by_calls.count)
        return NULL;

    return table_get(&mentions->by_calls, key_for(mentions, kind, text));
}

const struct mention *mentions_find_at_launch(struct mentions *mentions, enum mention_kind kind,
                                              struct bytes text)
{
    return table_get(&mentions->at_launch, key_for(mentions, kind, text));
}

bool mentions_in_roots(const struct mentions *mentions, struct bytes path)
{
    for (size_t index = 0; index < mentions->root_count; index++) {
        if (path_is_within(path, buffer_bytes(&mentions->roots[index])))
            return true;
    }

    return false;
}

static void add_root(struct mentions *mentions, struct bytes directory)
{
    if (mentions->root_count < ROOT_LIMIT && !mentions_in_roots(mentions, directory))
        buffer_set(&mentions->roots[mentions->root_count++], directory);
}

/* Sets `by` to `name`, shortened if need be, between two marks. */
static void credit(struct mention *mention, const char *before, struct bytes name,
                   const char *after)
{
    snprintf(mention->by, sizeof mention->by, "%s%.*s%s", before,
             BYTES_PRINTF(utf8_head(name, sizeof mention->by - 3)), after);
}

static struct bytes unescape(struct arena *arena, struct bytes text)
{
    struct buffer plain = {0};

    url_unescape(&plain, text);
    return arena_adopt(arena, &plain);
}

/* The path in `text`, with "~" and a URI's spelling undone. Empty if it is some other URL. */
static struct bytes spelt_path(struct mentions *mentions, struct bytes text)
{
    struct bytes home = context_get(mentions->context, DIRECTORY_HOME);

    if (bytes_skip(&text, "file://") || bytes_skip(&text, "sqlite:///")) {
        bytes_skip(&text, "localhost");
        return unescape(&mentions->arena, bytes_cut(&text, '?'));
    }

    struct bytes rest = text;
    struct bytes first = bytes_cut(&rest, '/');

    if (home.size && (bytes_is(first, "~") || bytes_is(first, "$HOME")))
        return arena_printf(&mentions->arena, "%.*s/%.*s", BYTES_PRINTF(home), BYTES_PRINTF(rest));

    return bytes_contains(text, "://") ? BYTES("") : text;
}

/* Sets `mentions->path` to a path or file: URI as the server would take it. False if it is none. */
static bool resolve(struct mentions *mentions, struct bytes text)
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
            tail = bytes_between(bytes_end(component), bytes_end(path));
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
    struct host_port endpoint;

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
    const char *end = bytes_end(text);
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

static void take_whole(struct mentions *mentions, struct bytes text, enum text_style style,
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
static bool is_material(struct mentions *mentions, struct bytes text, enum text_style style)
{
    struct bytes name = path_name(text);
    bool is_directory = style == STYLE_OF_PATH && !bytes_contains(bytes_from(name, 1), ".");

    return bytes_has_any(text, "\n(={;") || bytes_contains(text, "://") || is_directory ||
           context_place(mentions->context, name, PLACE_CODE) ||
           context_place(mentions->context, name, PLACE_ARCHIVE);
}

/* Adds what `text` names, with the call and the credit of `mention`. */
static void take_text(struct mentions *mentions, struct bytes text, enum text_style style,
                      const struct mention *mention)
{
    text = bytes_head(text, SEARCHED_SIZE_LIMIT);
    if (!text.size)
        return;

    take_whole(mentions, text, style, *mention);
    if (mention->call && text.size <= MENTION_VALUE_LIMIT)
        mentions_add(mentions, MENTION_VALUE, text, mention);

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

static enum text_style style_of_key(struct context *context, struct bytes key)
{
    if (context_has_word(context, WORDS_PROCESS_KEYS, key))
        return STYLE_OF_PROCESS;
    if (context_has_word(context, WORDS_COMMAND_KEYS, key))
        return STYLE_OF_COMMAND;

    return context_has_word(context, WORDS_PATH_KEYS, key) ? STYLE_OF_PATH : STYLE_OF_PROSE;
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
static void take_value(struct mentions *mentions, const struct wire *value, enum text_style style,
                       const struct mention *mention)
{
    if (wire_type_of(value) == WIRE_NUMBER)
        take_port(mentions, wire_source(value), mention);

    if (style == STYLE_OF_PROCESS)
        take_process(mentions,
                     wire_type_of(value) == WIRE_NUMBER ? wire_source(value)
                                                        : wire_text(value, &mentions->arena),
                     mention);

    take_text(mentions, wire_text(value, &mentions->arena),
              style == STYLE_OF_PROCESS ? STYLE_OF_PROSE : style, mention);
    arena_reset(&mentions->arena);

    WIRE_EACH_ELEMENT (element, value)
        take_value(mentions, element, style, mention);

    WIRE_EACH_MEMBER (key, value) {
        struct bytes name = wire_text(key, &mentions->arena);
        struct mention member = {.call = mention->call};

        if (bytes_is(name, "_meta"))
            continue;

        credit(&member, "\"", name, "\"");
        take_value(mentions, key + 1, style_of_key(mentions->context, name), &member);
    }
}

/* The client's answer to roots/list. */
static void take_listed_roots(struct mentions *mentions, struct step *step)
{
    const struct wire *result = step_scan(step, step_call(step)->result);
    struct mention mention = {.by = "the client's roots"};

    WIRE_EACH_ELEMENT (root, wire_get(result, "roots")) {
        struct bytes uri = wire_text(wire_get(root, "uri"), &step->arena);

        take_text(mentions, uri, STYLE_OF_PATH, &mention);
        if (resolve(mentions, uri))
            add_root(mentions, buffer_bytes(&mentions->path));
    }
}

static void index_arguments(struct mentions *mentions, int64_t call, struct bytes json)
{
    take_value(mentions, wire_parse(&mentions->scanner, json), STYLE_OF_PROSE,
               &(struct mention){.call = call, .by = "the arguments"});
    arena_reset(&mentions->arena);
}

void mentions_update(struct mentions *mentions)
{
    for (struct bytes rest = buffer_bytes(&mentions->waiting); rest.size;) {
        struct waiting_call waiting;

        memcpy(&waiting, rest.data, sizeof waiting);
        rest = bytes_from(rest, sizeof waiting);
        index_arguments(mentions, waiting.call, bytes_head(rest, waiting.size));
        rest = bytes_from(rest, waiting.size);
    }
    buffer_clear(&mentions->waiting);
}

/* After so many arguments without any effect, the older half will not be asked about. */
static void forget_older_half(struct buffer *list)
{
    size_t dropped = 0;

    while (dropped < list->size / 2) {
        struct waiting_call waiting;

        memcpy(&waiting, list->data + dropped, sizeof waiting);
        dropped += sizeof waiting + waiting.size;
    }
    buffer_drop(list, dropped);
}

void mentions_take_call(struct mentions *mentions, struct step *step)
{
    const struct call *request = step_call(step);
    int64_t call = request->head.call;

    if (request->from == SIDE_SERVER) {
        if (bytes_is(request->method, "roots/list"))
            take_listed_roots(mentions, step);
        return;
    }

    /* A `call` line repeats its `request` line. */
    if (call <= mentions->newest_call)
        return;

    struct bytes json = request->arguments;

    if (!json.size && method_does_work(request->method))
        json = request->params;
    mentions->newest_call = call;

    if (json.size > WAITING_LIMIT / 4) {
        mentions_update(mentions);
        index_arguments(mentions, call, json);
    } else if (json.size) {
        struct waiting_call waiting = {call, json.size};

        if (mentions->waiting.size > WAITING_LIMIT)
            forget_older_half(&mentions->waiting);

        buffer_add(&mentions->waiting, TABLE_KEY(waiting));
        buffer_add(&mentions->waiting, json);
    }
}

void mentions_take_command_line(struct mentions *mentions, const json_t *words)
{
    struct mention mention = {.by = "the command line"};

    for (size_t index = 0; index < strings_count(words); index++)
        take_text(mentions, strings_get(words, index), STYLE_OF_COMMAND, &mention);

    arena_reset(&mentions->arena);
}

void mentions_take_settings(struct mentions *mentions, json_t *variables)
{
    struct context *context = mentions->context;
    const char *name;
    json_t *value;

    json_object_foreach (variables, name, value) {
        struct mention mention = {0};

        if (context_has_word(context, WORDS_IGNORED_VARIABLES, bytes_of(name)))
            continue;

        credit(&mention, "$", bytes_of(name), "");
        take_text(mentions, tree_text(value), STYLE_OF_SETTING, &mention);
    }
    arena_reset(&mentions->arena);
}

/* A recording rarely shows that a path is a directory, so its spelling has to. */
static bool looks_like_directory(const struct mentions *mentions, struct bytes word)
{
    struct bytes path = buffer_bytes(&mentions->path);

    if (bytes_equal(path, context_get(mentions->context, DIRECTORY_PROJECT)))
        return true;

    return word.size && strchr("/.~", word.data[0]) &&
           !bytes_contains(bytes_from(path_name(path), 1), ".");
}

void mentions_take_roots(struct mentions *mentions, const json_t *words, size_t first)
{
    struct context *context = mentions->context;
    struct bytes option = BYTES_ABSENT;

    for (size_t index = first; index < strings_count(words); index++) {
        struct bytes word = strings_get(words, index);

        if (bytes_skip(&word, "-")) {
            bytes_skip(&word, "-");
            option = bytes_cut(&word, '=');
            if (!word.size)
                continue;
        }

        bool is_operand = !option.size || context_has_word(context, WORDS_ROOT_OPTIONS, option);

        /* A launcher may have added words, and only the user's count. */
        if (is_operand && resolve(mentions, word) && looks_like_directory(mentions, word) &&
            mentions_find_at_launch(mentions, MENTION_PATH, buffer_bytes(&mentions->path)))
            add_root(mentions, buffer_bytes(&mentions->path));

        option = BYTES_ABSENT;
    }
    arena_reset(&mentions->arena);
}
