/* The servers that a log names, and the connections to them, within each of which ids are paired.
 */
#include "assemble/protocol/state.h"
#include "base/memory.h"

enum {
    CONNECTION_LIMIT = 100000,
    NAMES_SIZE_LIMIT = 16 << 20,
};

static struct bytes key_of(struct conversation *conversation, struct bytes label, struct bytes name)
{
    struct buffer *key = &conversation->key;

    buffer_set(key, TABLE_KEY(label.size));
    buffer_add(key, label);
    buffer_add(key, name);
    return buffer_bytes(key);
}

static struct table_entry *add(struct conversation *conversation, struct bytes label,
                               struct bytes name)
{
    struct table_entry *entry =
        table_put(&conversation->connections, key_of(conversation, label, name));

    if (entry->value)
        return entry;

    struct table_entry *server = table_put(&conversation->servers, label);
    struct connection *connection = memory_new(sizeof *connection);

    if (!server->value)
        server->value = memory_new(sizeof(struct server));

    connection->number = (int64_t)conversation->connections.count;
    connection->server = server->value;
    connection->server->label = server->key;

    conversation->connections_size += entry->key.size;
    entry->value = connection;
    return entry;
}

/* Past the limit, new sessions share their server's ids, and new servers share one label. */
static struct table_entry *share(struct conversation *conversation, const struct event *event,
                                 struct bytes label)
{
    const struct gap_event gap = {
        .kind = "limit",
        .message = BYTES("more than 100,000 servers and sessions, or 16 MiB of their names; "
                         "later ones are not told apart"),
    };

    if (!conversation->has_shared_connection)
        block_gap(conversation->block, event->at, event->when, &gap);
    conversation->has_shared_connection = true;
    coverage_lower(&conversation->block->ceiling, ASPECT_PROTOCOL, EXTENT_PARTIAL);

    return add(conversation, table_find(&conversation->servers, label) ? label : BYTES("others"),
               BYTES_ABSENT);
}

struct connection *conversation_connect(struct conversation *conversation,
                                        const struct event *event, struct bytes server,
                                        struct bytes name)
{
    struct bytes label = server.size ? server : BYTES("server");
    struct bytes key = key_of(conversation, label, name);
    struct table_entry *entry = conversation->last_connection;
    bool is_full = conversation->connections.count >= CONNECTION_LIMIT ||
                   conversation->connections_size > NAMES_SIZE_LIMIT;

    if (!entry || !bytes_equal(entry->key, key))
        entry = table_find(&conversation->connections, key);
    if (!entry)
        entry = is_full ? share(conversation, event, label) : add(conversation, label, name);

    conversation->last_connection = entry;
    return entry->value;
}
