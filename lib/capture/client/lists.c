/* The server's contract, as its lists give it, and the news that one of them has changed. */
#include <stddef.h>

#include "capture/client/client.h"
#include "capture/client/protocol.h"
#include "capture/http/headers.h"

enum {
    PAGE_LIMIT = 1000,
};

static const struct listing_method {
    const char *capability;
    const char *method;
    const char *key;
    const char *notice;
    const char *subscription;
} lists[] = {
    {"tools", "tools/list", "tools", "notifications/tools/list_changed", "toolsListChanged"},
    {"resources", "resources/list", "resources", "notifications/resources/list_changed",
     "resourcesListChanged"},
    {"resources", "resources/templates/list", "resourceTemplates",
     "notifications/resources/list_changed", "resourcesListChanged"},
    {"prompts", "prompts/list", "prompts", "notifications/prompts/list_changed",
     "promptsListChanged"},
};

struct paging {
    json_t *items;
    json_t *cursor; /* of the next page, or NULL after the last */
    size_t size;
    size_t values;
};

static const json_t *offer_of(const struct client *client, const char *capability)
{
    return json_object_get(json_object_get(client->greeting, "capabilities"), capability);
}

/* A server that declares nothing has usually just forgotten to declare its tools. */
static bool is_offered(const struct client *client, const struct listing_method *list)
{
    return offer_of(client, list->capability) ||
           (list == lists && !offer_of(client, "resources") && !offer_of(client, "prompts"));
}

/* An empty cursor is a cursor, but some servers put one on their only page, and send that again. */
static void fetch_page(struct client *client, const struct listing_method *list,
                       struct paging *paging, struct error *problem)
{
    struct client_reply reply = client_request(
        client, list->method, paging->cursor ? json_pack("{sO}", "cursor", paging->cursor) : NULL);
    json_t *next = json_object_get(reply.result, "nextCursor");
    json_t *page = json_object_get(reply.result, list->key);
    bool is_empty_again = json_equal(next, paging->cursor) && !json_string_length(next);

    paging->size += reply.size;
    paging->values += reply.values;
    if (reply.outcome == OUTCOME_UNANSWERED)
        error_set(problem, "%s", reply.silence.message);
    else if (paging->size > WIRE_SIZE_LIMIT || paging->values > CLIENT_VALUE_LIMIT)
        error_set(problem, "%s has more than %d MiB or %d values", list->method,
                  WIRE_SIZE_LIMIT >> 20, CLIENT_VALUE_LIMIT);

    if (!is_empty_again || !json_equal(page, paging->items))
        json_array_extend(paging->items, page);

    json_decref(paging->cursor);
    paging->cursor = json_is_string(next) && !is_empty_again ? json_incref(next) : NULL;
    reply_free(&reply);
}

/* Over HTTP a tool can ask for headers, and one that asks wrongly must not be used. */
static void drop_unusable_tools(json_t *tools)
{
    for (size_t index = json_array_size(tools); index-- > 0;) {
        if (!headers_can_mirror(json_array_get(tools, index)))
            json_array_remove(tools, index);
    }
}

/* A list that the server refuses is left as far as it got. */
static bool fetch_list(struct client *client, const struct listing_method *list,
                       struct error *problem)
{
    struct paging paging = {.items = json_array()};
    size_t pages = 0;

    do
        fetch_page(client, list, &paging, problem);
    while (paging.cursor && !error_is_set(problem) && ++pages < PAGE_LIMIT);

    if (paging.cursor)
        error_set(problem, "%s has more than %d pages", list->method, PAGE_LIMIT);
    if (list == lists && client->stateless && client->channel->is_http)
        drop_unusable_tools(paging.items);

    json_decref(paging.cursor);
    json_object_set_new(client->contract, list->key, paging.items);
    client->channel->tools = client_tools(client);
    return !error_is_set(problem);
}

void client_note_change(struct client *client, const struct wire *method)
{
    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        if (wire_is(method, lists[index].notice))
            client->changed_lists |= 1U << index;
    }
}

bool client_refresh(struct client *client, struct error *problem)
{
    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        if (client->changed_lists & 1U << index && is_offered(client, &lists[index]) &&
            !fetch_list(client, &lists[index], problem))
            return false;

        /* A change that is announced before the reply is in the reply. */
        client->changed_lists &= ~(1U << index);
    }
    return true;
}

bool client_list_again(struct client *client, struct error *problem)
{
    client->changed_lists = ~0U;
    return client_refresh(client, problem);
}

/* A stateless server tells of changes only when it is asked to. */
static void subscribe(struct client *client)
{
    json_t *wanted = json_object();

    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        if (json_is_true(json_object_get(offer_of(client, lists[index].capability), "listChanged")))
            json_object_set_new(wanted, lists[index].subscription, json_true());
    }

    if (json_object_size(wanted))
        client->subscription =
            client_send_request(client, METHOD_LISTEN, json_pack("{sO}", "notifications", wanted));
    json_decref(wanted);
}

bool client_list(struct client *client, struct error *problem)
{
    client->contract = json_object();
    if (!client_list_again(client, problem))
        return false;

    if (client->stateless)
        subscribe(client);
    return true;
}
