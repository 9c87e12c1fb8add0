#include "judge/effects/mentions.h"

#include "base/memory.h"
#include "base/path.h"
#include "judge/effects/naming.h"

enum {
    HELD_LIMIT = 8 << 20,
    LAUNCH_LIMIT = 4096,
    WAITING_LIMIT = 1 << 20,
    ENTRY_COST = sizeof(struct table_entry) + sizeof(struct mention),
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

/* The client's answer to roots/list. */
static void take_listed_roots(struct mentions *mentions, struct step *step)
{
    const struct wire *result = step_wire(step, "result", &mentions->scanner);
    struct mention mention = {.by = "the client's roots"};

    WIRE_EACH_ELEMENT (root, wire_get(result, "roots")) {
        struct bytes uri = wire_text(wire_get(root, "uri"), &step->arena);

        naming_take(mentions, uri, STYLE_OF_PATH, &mention);
        if (naming_resolve(mentions, uri))
            add_root(mentions, buffer_bytes(&mentions->path));
    }
}

static void index_arguments(struct mentions *mentions, int64_t call, struct bytes json)
{
    naming_take_arguments(mentions, call, wire_parse(&mentions->scanner, json));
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
    int64_t call = step_integer(step, "call", 0);

    if (step_is(step, "from", "server")) {
        if (step_is(step, "method", "roots/list"))
            take_listed_roots(mentions, step);
        return;
    }

    /* A `call` line repeats its `request` line. */
    if (call <= mentions->newest_call)
        return;

    struct bytes json = step_json(step, "arguments");

    if (!json.size && method_does_work(step_text(step, "method")))
        json = step_json(step, "params");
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
        naming_take(mentions, strings_get(words, index), STYLE_OF_COMMAND, &mention);

    arena_reset(&mentions->arena);
}

void mentions_take_settings(struct mentions *mentions, json_t *variables)
{
    struct context *context = mentions->context;
    const char *name;
    json_t *value;

    json_object_foreach (variables, name, value) {
        struct mention mention = {0};

        if (policy_has_word(context->policy, WORDS_IGNORED_VARIABLES, bytes_of(name),
                            &context->matches))
            continue;

        naming_credit(&mention, "$", bytes_of(name), "");
        naming_take(mentions, tree_text(value), STYLE_OF_SETTING, &mention);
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

        bool is_operand = !option.size || policy_has_word(context->policy, WORDS_ROOT_OPTIONS,
                                                          option, &context->matches);

        /* A launcher may have added words, and only the user's count. */
        if (is_operand && naming_resolve(mentions, word) && looks_like_directory(mentions, word) &&
            mentions_find_at_launch(mentions, MENTION_PATH, buffer_bytes(&mentions->path)))
            add_root(mentions, buffer_bytes(&mentions->path));

        option = BYTES_ABSENT;
    }
    arena_reset(&mentions->arena);
}
