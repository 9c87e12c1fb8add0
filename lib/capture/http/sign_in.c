#include "capture/http/sign_in.h"

#include "base/path.h"

#if defined(HAVE_LIBCURL) && defined(HAVE_LIBMICROHTTPD)
#include "base/memory.h"
#include "base/moment.h"
#include "base/url.h"
#include "capture/http/headers.h"
#include "capture/http/transfer.h"
#include "capture/process/program.h"

#define RESOURCE_METADATA "/.well-known/oauth-protected-resource"
#define SERVER_METADATA "/.well-known/oauth-authorization-server"
#define OPENID_METADATA "/.well-known/openid-configuration"
#define OWN "/.mcpsift/"

enum {
    BODY_LIMIT = 1 << 20,
    REMEMBERED_LIMIT = 1000,
    FETCH_SECONDS = 30,
};

struct sign_in {
    const struct endpoint *endpoint;
    pthread_mutex_t lock;

    /*
     * What has been learnt, as text under these names: "metadata" (its address), "resource",
     * "issuer", "stated issuer", and the authorisation server's own keys for its endpoints. For a
     * client that registered through us, "client ID" has its addresses, "state STATE" the one that
     * it waits at, and "relayed ADDRESS" says that a code went there.
     */
    json_t *learnt;
};

/* One request of the client's. Text lies in the exchange's arena. */
struct sign_in_step {
    struct sign_in *sign_in;
    struct exchange *exchange;
    struct arena *arena;
    struct bytes query;
    const char *front; /* the proxy's origin, as the client spells it */
};

struct fetched {
    long status; /* 0 if there was no response */
    json_t *body;
};

/* Memory */

static void learn(struct sign_in *sign_in, const char *name, struct bytes value)
{
    pthread_mutex_lock(&sign_in->lock);
    if (json_object_size(sign_in->learnt) < REMEMBERED_LIMIT ||
        json_object_get(sign_in->learnt, name))
        tree_set_text(sign_in->learnt, name, value);
    pthread_mutex_unlock(&sign_in->lock);
}

/* NULL if it is not known. */
static const char *recall(const struct sign_in_step *step, const char *name)
{
    pthread_mutex_lock(&step->sign_in->lock);

    const char *text = arena_copy(step->arena, tree_get_text(step->sign_in->learnt, name)).data;

    pthread_mutex_unlock(&step->sign_in->lock);
    return text;
}

static const char *key_of(const struct sign_in_step *step, const char *kind, struct bytes value)
{
    return arena_printf(step->arena, "%s %.*s", kind, BYTES_PRINTF(value)).data;
}

/* Addresses and forms */

static const char *origin_of(struct arena *arena, const struct url *url)
{
    return arena_printf(arena, "%.*s://%.*s", BYTES_PRINTF(url->scheme), BYTES_PRINTF(url->address))
        .data;
}

static const char *own_address(const struct sign_in_step *step, const char *name)
{
    return arena_printf(step->arena, "%s" OWN "%s", step->front, name).data;
}

/* Decoded, or absent. */
static struct bytes form_get(struct arena *arena, struct bytes form, const char *name)
{
    while (form.size) {
        struct bytes value = bytes_cut(&form, '&');

        if (!bytes_is(bytes_cut(&value, '='), name))
            continue;

        struct buffer text = {0};

        url_unescape(&text, value);
        value = arena_copy(arena, buffer_bytes(&text));
        buffer_free(&text);
        return value;
    }
    return BYTES_ABSENT;
}

/* The form with another value for `name`, if it has one and `value` is not NULL. */
static struct bytes form_with(struct arena *arena, struct bytes form, const char *name,
                              const char *value)
{
    struct buffer text = {0};

    while (form.size) {
        struct bytes pair = bytes_cut(&form, '&');
        struct bytes rest = pair;

        buffer_add_string(&text, text.size ? "&" : "");
        if (value && bytes_is(bytes_cut(&rest, '='), name)) {
            buffer_printf(&text, "%s=", name);
            url_escape(&text, bytes_of(value));
        } else {
            buffer_add(&text, pair);
        }
    }

    form = arena_copy(arena, buffer_bytes(&text));
    buffer_free(&text);
    return form;
}

/* The client's form as the real authorisation server has to get it. */
static struct bytes for_issuer(const struct sign_in_step *step, struct bytes form, bool is_relayed)
{
    const char *resource = recall(step, "resource");

    form = form_with(step->arena, form, "resource",
                     resource ? resource : step->sign_in->endpoint->url);
    return form_with(step->arena, form, "redirect_uri",
                     is_relayed ? own_address(step, "callback") : NULL);
}

/* Requests and responses */

/* The user's own headers are for the server, so none goes along. A body makes it a POST. */
static struct fetched fetch(const char *address, const struct words *headers, struct bytes body)
{
    struct transfer transfer = {0};
    struct url url = url_split(bytes_of(address));
    double deadline = moment_steady() + FETCH_SECONDS;

    if (!url_is_web(&url))
        return (struct fetched){0};

    transfer_start(&transfer,
                   &(struct transfer_request){body.data ? "POST" : "GET", address, headers, body});
    while (!transfer.done && transfer.body.size < BODY_LIMIT && moment_steady() < deadline)
        transfer_advance(transfer.multi);

    struct fetched fetched = {transfer.status, tree_parse_literally(buffer_bytes(&transfer.body))};

    transfer_free(&transfer);
    return fetched;
}

/* The object at the first of the addresses that has one, or NULL. */
static json_t *fetch_first(const char *const *addresses)
{
    for (; *addresses; addresses++) {
        struct fetched fetched = fetch(*addresses, &(struct words){0}, BYTES_ABSENT);

        if (fetched.status == MHD_HTTP_OK && json_is_object(fetched.body))
            return fetched.body;
        json_decref(fetched.body);
    }
    return NULL;
}

/* Takes over the body. */
static enum MHD_Result send_fetched(const struct sign_in_step *step, struct fetched fetched)
{
    struct MHD_Response *response = listener_json(fetched.body);

    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    json_decref(fetched.body);
    return listener_send(
        step->exchange, fetched.status ? (unsigned)fetched.status : MHD_HTTP_BAD_GATEWAY, response);
}

static enum MHD_Result send_metadata(const struct sign_in_step *step, json_t *metadata)
{
    return send_fetched(step,
                        (struct fetched){metadata ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND, metadata});
}

static enum MHD_Result redirect(const struct sign_in_step *step, const char *address,
                                struct bytes query)
{
    if (!address)
        return listener_refuse(step->exchange, MHD_HTTP_BAD_REQUEST, "Start signing in again\n");

    struct MHD_Response *response = listener_response("text/plain", BYTES(""));
    struct bytes location = arena_printf(step->arena, "%s%c%.*s", address,
                                         strchr(address, '?') ? '&' : '?', BYTES_PRINTF(query));

    MHD_add_response_header(response, MHD_HTTP_HEADER_LOCATION, location.data);
    return listener_send(step->exchange, MHD_HTTP_FOUND, response);
}

/* Posts to one of the authorisation server's endpoints, as the client did to ours. */
static struct fetched pass_on(const struct sign_in_step *step, const char *endpoint,
                              struct bytes body)
{
    struct words headers = {0};

    EACH_STRING (name, WORDS("Accept", "Authorization", "Content-Type")) {
        struct bytes value = headers_find(&step->exchange->headers, name);

        if (value.size)
            words_add(&headers,
                      arena_printf(step->arena, "%s: %.*s", name, BYTES_PRINTF(value)).data);
    }

    struct fetched fetched = fetch(recall(step, endpoint), &headers, body);

    free(headers.items);
    return fetched;
}

/* Metadata */

/* A server that named another's resource would be given that one's tokens. */
static bool is_own_resource(const struct sign_in_step *step, struct bytes resource)
{
    struct url server = url_split(bytes_of(step->sign_in->endpoint->url));
    struct url named = url_split(resource);

    while (bytes_ends(named.path, "/"))
        named.path.size--;

    return url_is_web(&named) && bytes_equal(named.scheme, server.scheme) &&
           bytes_is_ignoring_case(named.host, arena_copy(step->arena, server.host).data) &&
           url_port(&named) == url_port(&server) &&
           (!named.path.size || path_is_within(server.path, named.path));
}

/* The resource's metadata (RFC 9728), or NULL. It is left as it is if a client should refuse it. */
static json_t *describe_resource(const struct sign_in_step *step)
{
    struct url server = url_split(bytes_of(step->sign_in->endpoint->url));
    const char *root =
        arena_printf(step->arena, "%s" RESOURCE_METADATA, origin_of(step->arena, &server)).data;
    const char *below = arena_printf(step->arena, "%s%.*s", root, BYTES_PRINTF(server.path)).data;
    const char *named = recall(step, "metadata");
    json_t *metadata = fetch_first(named ? WORDS(named) : WORDS(below, root));
    struct bytes resource = tree_get_text(metadata, "resource");

    if (!is_own_resource(step, resource))
        return metadata;

    learn(step->sign_in, "resource", resource);
    learn(step->sign_in, "issuer",
          tree_text(json_array_get(json_object_get(metadata, "authorization_servers"), 0)));

    tree_set_text(metadata, "resource",
                  arena_printf(step->arena, "%s%.*s", step->front, BYTES_PRINTF(server.path)));
    json_object_set_new(metadata, "authorization_servers", json_pack("[s]", step->front));
    return metadata;
}

/* Before 2025-06-18 a server was its own authorisation server. */
static struct url find_issuer(const struct sign_in_step *step)
{
    struct url server = url_split(bytes_of(step->sign_in->endpoint->url));

    if (!recall(step, "issuer"))
        json_decref(describe_resource(step));

    const char *named = recall(step, "issuer");
    struct url issuer = url_split(bytes_of(named ? named : origin_of(step->arena, &server)));

    while (bytes_ends(issuer.path, "/"))
        issuer.path.size--;
    return issuer;
}

/* The authorisation server's metadata (RFC 8414, or OpenID's), or NULL. */
static json_t *describe_issuer(const struct sign_in_step *step)
{
    static const char *const endpoints[][2] = {
        {"authorization_endpoint", "authorize"},
        {"token_endpoint", "token"},
        {"registration_endpoint", "register"},
    };
    struct arena *arena = step->arena;
    struct url issuer = find_issuer(step);
    const char *origin = origin_of(arena, &issuer);
    const char *path = arena_copy(arena, issuer.path).data;
    json_t *metadata =
        fetch_first(WORDS(arena_printf(arena, "%s" SERVER_METADATA "%s", origin, path).data,
                          arena_printf(arena, "%s" OPENID_METADATA "%s", origin, path).data,
                          arena_printf(arena, "%s%s" OPENID_METADATA, origin, path).data));

    for (size_t index = 0; index < COUNT_OF(endpoints); index++) {
        const char *key = endpoints[index][0];

        learn(step->sign_in, key, tree_get_text(metadata, key));
        if (json_object_get(metadata, key))
            tree_set_text(metadata, key, bytes_of(own_address(step, endpoints[index][1])));
    }

    learn(step->sign_in, "stated issuer", tree_get_text(metadata, "issuer"));
    if (metadata)
        tree_set_text(metadata, "issuer", bytes_of(step->front));
    return metadata;
}

static enum MHD_Result answer_resource(const struct sign_in_step *step)
{
    return send_metadata(step, describe_resource(step));
}

static enum MHD_Result answer_issuer(const struct sign_in_step *step)
{
    return send_metadata(step, describe_issuer(step));
}

/* The flow */

/*
 * Our callback is registered too, since the response has to name the issuer that the
 * client knows.
 */
static enum MHD_Result answer_register(const struct sign_in_step *step)
{
    json_t *client = tree_parse_literally(buffer_bytes(&step->exchange->body));
    json_t *asked = json_deep_copy(json_object_get(client, "redirect_uris"));
    struct buffer text = {0};

    json_array_append_new(json_object_get(client, "redirect_uris"),
                          json_string(own_address(step, "callback")));
    tree_write(&text, client ? client : json_null(), 0);

    struct fetched fetched = pass_on(step, "registration_endpoint", buffer_bytes(&text));
    struct bytes id = tree_get_text(fetched.body, "client_id");

    if (id.size && asked) {
        struct buffer addresses = {0};

        tree_write(&addresses, asked, 0);
        learn(step->sign_in, key_of(step, "client", id), buffer_bytes(&addresses));
        json_object_set(fetched.body, "redirect_uris", asked);
        buffer_free(&addresses);
    }

    buffer_free(&text);
    json_decref(asked);
    json_decref(client);
    return send_fetched(step, fetched);
}

/* The authorisation server can no longer check where the code goes, so we must. */
static bool is_registered(const struct sign_in_step *step, struct bytes client,
                          struct bytes address)
{
    json_t *addresses = tree_parse(bytes_of(recall(step, key_of(step, "client", client))));
    bool is_listed = false;

    for (size_t index = 0; index < json_array_size(addresses); index++)
        is_listed |= bytes_equal(tree_text(json_array_get(addresses, index)), address);

    json_decref(addresses);
    return is_listed;
}

/* The state tells whose response it is. Of clients that send none, the last to ask gets it. */
static enum MHD_Result answer_authorize(const struct sign_in_step *step)
{
    struct bytes address = form_get(step->arena, step->query, "redirect_uri");
    struct bytes state = form_get(step->arena, step->query, "state");
    bool is_relayed = is_registered(step, form_get(step->arena, step->query, "client_id"), address);

    if (is_relayed)
        learn(step->sign_in, key_of(step, "state", state), address);
    return redirect(step, recall(step, "authorization_endpoint"),
                    for_issuer(step, step->query, is_relayed));
}

/* A response from another issuer keeps that name, so that the client refuses it. */
static enum MHD_Result answer_callback(const struct sign_in_step *step)
{
    struct bytes state = form_get(step->arena, step->query, "state");
    struct bytes issuer = form_get(step->arena, step->query, "iss");
    bool is_genuine = bytes_equal(issuer, bytes_of(recall(step, "stated issuer")));
    const char *address = recall(step, key_of(step, "state", state));

    if (address)
        learn(step->sign_in, key_of(step, "relayed", bytes_of(address)), BYTES(""));
    return redirect(step, address,
                    form_with(step->arena, step->query, "iss", is_genuine ? step->front : NULL));
}

static enum MHD_Result answer_token(const struct sign_in_step *step)
{
    struct bytes form = buffer_bytes(&step->exchange->body);
    struct bytes address = form_get(step->arena, form, "redirect_uri");
    bool is_relayed = recall(step, key_of(step, "relayed", address)) != NULL;

    return send_fetched(step, pass_on(step, "token_endpoint", for_issuer(step, form, is_relayed)));
}

static const struct {
    const char *prefix;
    enum MHD_Result (*answer)(const struct sign_in_step *step);
} routes[] = {
    {RESOURCE_METADATA, answer_resource}, {SERVER_METADATA, answer_issuer},
    {OPENID_METADATA, answer_issuer},     {OWN "register", answer_register},
    {OWN "authorize", answer_authorize},  {OWN "callback", answer_callback},
    {OWN "token", answer_token},
};

static const char *front_of(struct exchange *exchange)
{
    struct bytes host = headers_find(&exchange->headers, "Host");

    return arena_printf(&exchange->arena, "http://%.*s", BYTES_PRINTF(host)).data;
}

bool sign_in_answer(struct sign_in *sign_in, struct exchange *exchange, enum MHD_Result *result)
{
    struct bytes query = bytes_of(exchange->target);
    struct bytes path = bytes_cut(&query, '?');

    for (size_t index = 0; index < COUNT_OF(routes); index++) {
        if (!bytes_starts(path, routes[index].prefix))
            continue;

        struct sign_in_step step = {sign_in, exchange, &exchange->arena, query, front_of(exchange)};

        /* A client may have kept the metadata from an earlier recording. */
        if (bytes_starts(path, OWN) && !recall(&step, "token_endpoint"))
            json_decref(describe_issuer(&step));

        *result = routes[index].answer(&step);
        return true;
    }
    return false;
}

const char *sign_in_challenge(struct sign_in *sign_in, struct exchange *exchange,
                              struct bytes value)
{
    const struct bytes name = BYTES("resource_metadata=");
    const char *found = bytes_find(value, name);

    if (!found)
        return value.data;

    struct bytes before = bytes_between(value.data, found + name.size);
    struct bytes after = bytes_from(value, before.size);
    bool is_quoted = bytes_skip(&after, "\"");

    learn(sign_in, "metadata", bytes_cut(&after, is_quoted ? '"' : ','));
    return arena_printf(&exchange->arena, "%.*s\"%s" RESOURCE_METADATA "\"%s%.*s",
                        BYTES_PRINTF(before), front_of(exchange),
                        !is_quoted && after.size ? "," : "", BYTES_PRINTF(after))
        .data;
}

struct sign_in *sign_in_new(const struct endpoint *endpoint)
{
    struct sign_in *sign_in = memory_new(sizeof *sign_in);

    sign_in->endpoint = endpoint;
    sign_in->learnt = json_object();
    pthread_mutex_init(&sign_in->lock, NULL);
    return sign_in;
}

void sign_in_free(struct sign_in *sign_in)
{
    pthread_mutex_destroy(&sign_in->lock);
    json_decref(sign_in->learnt);
    free(sign_in);
}

#else

/* ISO C wants a declaration in every file. */
struct sign_in;

#endif
