#include "capture/network/exchange.h"

#include "base/url.h"
#include "capture/http/headers.h"
#include "json/wire.h"

#define JSON "application/json"

enum {
    STATUS_OK = 200,
};

/* Each part that is set has to be in the request. The first row that fits gives the reply. */
static const struct made_up_kind {
    const char *in_url;
    const char *in_body;
    const char *accepts; /* and neither JSON nor anything at all */
    const char *media_type;
    const char *body;
} kinds[] = {
#define TOKEN_REPLY                                                                                \
    "{\"access_token\":\"" MADE_UP_TOKEN "\",\"token_type\":\"Bearer\",\"expires_in\":3600}"
    {.in_body = "grant_type", .media_type = JSON, TOKEN_REPLY},
    {"grant_type=", .media_type = JSON, TOKEN_REPLY},

    /* An empty repository. */
    {"/info/refs?service=git-upload-pack",
     .media_type = "application/x-git-upload-pack-advertisement",
     "001e# service=git-upload-pack\n00000000"},

    {"graphql", .media_type = JSON, "{\"data\":{}}"},
    {.accepts = "text/event-stream", "text/event-stream", ""},
    {.accepts = "text/html", "text/html", "<!DOCTYPE html><html><body></body></html>"},
    {.accepts = "xml", "application/xml", "<?xml version=\"1.0\"?><response/>"},
    {.media_type = JSON, "{}"},
};

static bool fits(const struct made_up_kind *kind, const struct web_exchange *exchange)
{
    struct bytes accept = headers_find(&exchange->request.headers, "Accept");

    return (!kind->in_url || strstr(exchange->url, kind->in_url)) &&
           (!kind->in_body ||
            bytes_contains(buffer_bytes(&exchange->request.body), kind->in_body)) &&
           (!kind->accepts || (bytes_contains(accept, kind->accepts) &&
                               !bytes_contains(accept, "json") && !bytes_contains(accept, "*/*")));
}

/* A JSON-RPC client waits until it sees its id. */
static bool answer_call(struct web_exchange *exchange)
{
    struct wire_scanner scanner = {0};
    struct bytes body = buffer_bytes(&exchange->request.body);
    const struct wire *call =
        bytes_contains(body, "\"jsonrpc\"") ? wire_parse(&scanner, body) : NULL;
    bool is_call = wire_get(call, "jsonrpc") && wire_get(call, "method") && wire_get(call, "id");

    if (is_call)
        buffer_printf(&exchange->response.body, "{\"jsonrpc\":\"2.0\",\"id\":%.*s,\"result\":{}}",
                      BYTES_PRINTF(wire_source(wire_get(call, "id"))));

    wire_scanner_free(&scanner);
    return is_call;
}

void made_up_reply(struct web_exchange *exchange)
{
    const char *media_type = JSON;

    if (!answer_call(exchange)) {
        const struct made_up_kind *kind = kinds;

        while (!fits(kind, exchange))
            kind++;

        media_type = kind->media_type;
        buffer_add_string(&exchange->response.body, kind->body);
    }

    exchange->status = STATUS_OK;
    exchange->replied = "stand-in";
    words_add(&exchange->response.headers,
              arena_printf(&exchange->arena, "Content-Type: %s", media_type).data);
}
