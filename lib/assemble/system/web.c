#include "assemble/system/web.h"

#include <inttypes.h>

#include "assemble/http/provenance.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/url.h"

enum {
    FIELD_LIMIT = 300,
    UNASKED_LIMIT = 10,
    UNASKED_SIZE_LIMIT = 300,
    REPLY_LIMIT = 256 << 10,

    /* Sockets whose writers are remembered, and how many writers each. */
    SOCKET_LIMIT = 2048,
    WRITER_LIMIT = 8,

    /* Plain requests that are being written, and how much of each is kept. */
    UNFINISHED_LIMIT = 64,
    PLAIN_SIZE_LIMIT = 1 << 20,
    FIRST_FINAL_STATUS = 200,
};

/* Who wrote to a socket, from when on. An HTTP log has its entries in the order of their ends. */
struct socket_writers {
    struct {
        const struct author *author;
        int64_t since;
        struct arena arena;
    } items[WRITER_LIMIT];
    size_t count; /* of all so far; the items are a ring */
};

struct plain_request {
    const struct author *author;
    struct place at;
    struct moment when;
    struct bytes endpoint;
    struct buffer text;
    struct arena arena;
};

struct web {
    struct provenance provenance;
    struct table writers;    /* by the client's end, and by each name of the other end */
    struct table unfinished; /* by socket */
};

/* What one request turns out to hold. The three are objects. */
struct request_survey {
    struct system *system;
    struct bytes path;
    json_t *fields;
    json_t *sends;
    json_t *unasked;
};

struct web *web_new(const struct system_options *options)
{
    struct web *web = memory_new(sizeof *web);
    const json_t *manifest = options->manifest;
    const json_t *planted = json_object_get(
        json_object_get(json_object_get(manifest, "sandbox"), "stand_in"), "planted");
    const char *name;
    json_t *value;
    size_t index;

    json_object_foreach (json_object_get(manifest, "environment"), name, value)
        provenance_add_setting(&web->provenance, bytes_of(name), tree_text(value));
    json_array_foreach (json_object_get(manifest, "command"), index, value)
        provenance_add_addresses(&web->provenance, tree_text(value));

    provenance_add_setting(&web->provenance, tree_get_text(planted, "name"),
                           tree_get_text(planted, "value"));
    return web;
}

void web_take_arguments(struct system *system, const struct wire *arguments)
{
    provenance_add_arguments(&system->web->provenance, arguments);
}

/* Results are most of a recording, so they are kept only where there are requests to explain. */
void web_take_result(struct system *system, struct step *step, const struct wire *message)
{
    if (system->log.options.has_http_log && step_head(step)->tool.size)
        provenance_add_result(&system->web->provenance, step_head(step)->tool,
                              wire_get(message, "result"));
}

/* The user's files give addresses, as settings do. Those that come with the server give none. */
void web_take_read(struct system *system, enum file_sort sort, struct bytes path, struct bytes data)
{
    const struct system_options *options = &system->log.options;

    if (options->has_http_log && sort >= SORT_ORDINARY &&
        (sort >= SORT_HIDDEN ||
         path_is_within(path, tree_get_text(options->manifest, "directory"))))
        provenance_add_addresses(&system->web->provenance, data);
}

/* The effect */

static void survey_part(void *owner, const struct request_part *part)
{
    struct request_survey *survey = owner;
    struct provenance *provenance = &survey->system->web->provenance;
    json_t *name = tree_string(part->name.data ? part->name : BYTES(""));

    if (part->name.size && json_object_size(survey->fields) < FIELD_LIMIT)
        json_object_set_new(survey->fields, json_string_value(name), json_null());

    flows_search(survey->system->flows, part->value);
    provenance_find(provenance, part, survey->sends);

    struct bytes unasked = provenance_find_unasked(provenance, survey->path, part);

    if (unasked.size && json_object_size(survey->unasked) < UNASKED_LIMIT)
        tree_set_text(survey->unasked, json_string_value(name),
                      bytes_head(unasked, UNASKED_SIZE_LIMIT));
    json_decref(name);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Takes over the value. Absent if it is empty. */
static struct bytes spell(struct arena *arena, json_t *value)
{
    struct buffer text = {0};

    if (json_object_size(value) || json_array_size(value))
        tree_write(&text, value, 0);

    json_decref(value);
    return text.size ? arena_adopt(arena, &text) : BYTES_ABSENT;
}

/* The same for an object's keys, in order. */
static struct bytes spell_keys(struct arena *arena, json_t *object)
{
    const char **names = memory_new((json_object_size(object) + 1) * sizeof *names);
    json_t *list = json_array();
    size_t count = 0;
    const char *name;
    json_t *value;

    json_object_foreach (object, name, value)
        names[count++] = name;
    qsort(names, count, sizeof *names, by_name);

    for (size_t index = 0; index < count; index++)
        json_array_append_new(list, tree_string(bytes_of(names[index])));

    free(names);
    json_decref(object);
    return spell(arena, list);
}

/* A secret's flow is named after its variable, with a dollar sign. */
static void add_secrets(json_t *sends, const struct flow_list *found, struct arena *arena)
{
    for (size_t index = 0; index < found->count; index++) {
        struct bytes name = found->items[index].source;

        if (bytes_skip(&name, "$") && !bytes_contains(name, "/"))
            json_object_set_new_nocheck(
                sends, arena_printf(arena, "secret:%.*s", BYTES_PRINTF(name)).data, json_null());
    }
}

static void add_request(struct system *system, const struct author *author, struct place at,
                        struct moment when, const struct http_event *request)
{
    struct arena arena = {0};
    struct request_survey survey = {system, url_split(request->url).path, json_object(),
                                    json_object(), json_object()};
    struct effect effect = blank_effect;
    const struct flow_list *found = flows_begin_search(system->flows, at);

    /* A callback to the host that is being asked tells nobody else. */
    effect.target = request_target(&arena, request->url);
    provenance_add_addresses(&system->web->provenance, effect.target);

    flows_search(system->flows, request->url);
    flows_search(system->flows, request->body);
    request_visit(request, survey_part, &survey);
    add_secrets(survey.sends, found, &arena);

    effect.op = OP_REQUEST;
    effect.ok = TRUTH_TRUE;
    effect.in_trace = !system->log.options.has_http_log;
    effect.method = request->method;
    effect.route = provenance_route(&system->web->provenance, &arena, effect.target);
    effect.replied = request->status ? request->replied : BYTES_ABSENT;
    effect.status =
        request->status > 0 ? arena_printf(&arena, "%" PRId64, request->status) : BYTES_ABSENT;
    effect.fields = spell_keys(&arena, survey.fields);
    effect.sends = spell_keys(&arena, survey.sends);
    effect.unasked = spell(&arena, survey.unasked);

    struct pending_step *held = pending_add_postponed(
        &system->pending, &(struct postponed_effect){author, at, when, effect});

    pending_add_flows(&system->pending, held, found);
    provenance_add_addresses(&system->web->provenance, bytes_head(request->reply, REPLY_LIMIT));
    arena_free(&arena);
}

/* Requests from a log */

static void free_writers(void *value)
{
    struct socket_writers *writers = value;

    for (size_t index = 0; index < WRITER_LIMIT; index++)
        arena_free(&writers->items[index].arena);
    free(writers);
}

static void note_writer(struct system *system, struct bytes key, const struct author *author)
{
    struct table *all = &system->web->writers;
    struct table_entry *entry = table_put(all, key);
    struct socket_writers *writers = entry->value ? entry->value : memory_new(sizeof *writers);
    const struct author *last = writers->items[(writers->count - 1) % WRITER_LIMIT].author;

    entry->value = writers;
    table_touch(all, entry);

    if (!last || last->identity != author->identity || last->pid != author->pid) {
        size_t next = writers->count++ % WRITER_LIMIT;

        arena_reset(&writers->items[next].arena);
        writers->items[next].author = author_copy(author, &writers->items[next].arena);
        writers->items[next].since = system->log.when.nanoseconds;
    }

    if (all->count > SOCKET_LIMIT)
        free_writers(table_remove(all, all->oldest));
}

/* The last to begin writing before the event in hand, or else the first that is remembered. */
static const struct author *writer_of(struct system *system, struct bytes key)
{
    const struct socket_writers *writers = table_get(&system->web->writers, key);
    const struct author *author = NULL;

    for (size_t age = 1; writers && age <= writers->count && age <= WRITER_LIMIT; age++) {
        size_t index = (writers->count - age) % WRITER_LIMIT;

        author = writers->items[index].author;
        if (writers->items[index].since <= system->log.when.nanoseconds)
            break;
    }
    return author;
}

/* ":PORT" from "TCP:[ADDRESS:PORT->…]". In another network, strace shows only "TCP:[INODE]". */
static struct bytes client_end_of(struct bytes shown)
{
    const char *arrow = bytes_find(shown, BYTES("->"));
    const char *colon = arrow ? memrchr(shown.data, ':', (size_t)(arrow - shown.data)) : NULL;

    if (colon)
        return bytes_between(colon, arrow);

    bytes_cut(&shown, '[');
    return bytes_cut(&shown, ']');
}

static void note_writers(struct system *system, const struct author *author,
                         const struct socket *socket, const struct bytes_event *bytes)
{
    struct bytes end = client_end_of(bytes->descriptor.shown);

    if (end.size)
        note_writer(system, end, author);
    note_writer(system, socket->connection.effect.target, author);
    note_writer(system,
                host_endpoint(&system->log.arena, buffer_bytes(&socket->peer), socket->peer_port),
                author);
}

/* Those that were written out already keep a verdict of their own. */
static void explain_contact(struct system *system, const struct author *author, enum operation op,
                            struct bytes target)
{
    for (enum truth ok = TRUTH_FALSE; ok <= TRUTH_TRUE; ok++) {
        for (struct pending_step *held = pending_find(&system->pending, author, op, ok, target);
             held; held = held->variant)
            PENDING_SET(&system->pending, held, of_request, true);
    }
}

void web_take_logged(struct system *system, const struct http_event *request)
{
    struct arena *arena = &system->log.arena;
    struct url url = url_split(request->url);
    const struct bytes keys[] = {
        arena_printf(arena, "%" PRId64, request->client_inode),
        arena_printf(arena, ":%" PRId64, request->client_port),
        host_endpoint(arena, url.host, url_port(&url)),
        host_endpoint(arena, request->address, url_port(&url)),
    };
    const struct author *author = NULL;

    for (size_t index = 0; index < COUNT_OF(keys) && !author; index++)
        author = writer_of(system, keys[index]);

    if (author) {
        explain_contact(system, author, OP_LOOKUP, url.host);
        explain_contact(system, author, OP_CONNECT, host_endpoint(arena, url.host, url_port(&url)));
    }

    /* With no process to go by, it belongs to whatever call is in flight. */
    struct author nobody = {0};

    if (!author) {
        nobody.occasion.attribution =
            *conversation_attribute(system->log.conversation, system->log.when);
        nobody.identity =
            table_hash(arena_printf(arena, "%d %" PRId64, nobody.occasion.attribution.phase,
                                    nobody.occasion.attribution.calls[0]));
        nobody.occasion.mark = nobody.identity | 1;
    }
    add_request(system, author ? author : &nobody, system->log.at, system->log.when, request);
}

/* Plain requests */

static void free_plain(void *value)
{
    struct plain_request *plain = value;

    buffer_free(&plain->text);
    arena_free(&plain->arena);
    free(plain);
}

static void finish_plain(struct system *system, struct table_entry *entry, struct bytes response)
{
    struct plain_request *plain = table_remove(&system->web->unfinished, entry);
    struct http_event request =
        plain_http_read(&plain->arena, buffer_bytes(&plain->text), plain->endpoint);

    request.status = plain_http_status(response);
    request.reply = response;
    request.replied = BYTES("host");
    add_request(system, plain->author, plain->at, plain->when, &request);
    free_plain(plain);
}

static struct table_entry *begin_plain(struct system *system, const struct author *author,
                                       const struct socket *socket)
{
    struct table *unfinished = &system->web->unfinished;
    struct plain_request *plain = memory_new(sizeof *plain);

    if (unfinished->count == UNFINISHED_LIMIT)
        finish_plain(system, unfinished->oldest, BYTES(""));

    plain->author = author_copy(author, &plain->arena);
    plain->at = system->log.at;
    plain->when = system->log.when;
    plain->endpoint = arena_copy(&plain->arena, socket->connection.effect.target);

    struct table_entry *entry = table_put(unfinished, TABLE_KEY(socket));

    entry->value = plain;
    return entry;
}

void web_take_sent(struct system *system, struct live_process *process, const struct socket *socket,
                   const struct bytes_event *bytes, struct bytes data)
{
    if (socket->family != ADDRESS_INTERNET || bytes->failed)
        return;

    if (system->log.options.has_http_log) {
        note_writers(system, process_author(process), socket, bytes);
        return;
    }

    struct table_entry *entry = table_find(&system->web->unfinished, TABLE_KEY(socket));

    if (plain_http_begins(data)) {
        if (entry)
            finish_plain(system, entry, BYTES(""));
        entry = begin_plain(system, process_author(process), socket);
    }

    struct plain_request *plain = entry ? entry->value : NULL;

    if (plain)
        buffer_add(&plain->text, bytes_head(data, PLAIN_SIZE_LIMIT - plain->text.size));
}

void web_take_received(struct system *system, const struct socket *socket,
                       const struct bytes_event *bytes)
{
    struct table *unfinished = &system->web->unfinished;
    struct table_entry *entry =
        unfinished->count && bytes->size ? table_find(unfinished, TABLE_KEY(socket)) : NULL;

    if (!entry)
        return;

    struct bytes response = system_decode(system, bytes, REPLY_LIMIT);
    int64_t status = plain_http_status(response);

    if (!status || status >= FIRST_FINAL_STATUS)
        finish_plain(system, entry, response);
}

void web_settle(struct system *system)
{
    while (system->web->unfinished.oldest)
        finish_plain(system, system->web->unfinished.oldest, BYTES(""));
}

void web_free(struct web *web)
{
    provenance_free(&web->provenance);
    table_free(&web->writers, free_writers);
    table_free(&web->unfinished, free_plain);
    free(web);
}
