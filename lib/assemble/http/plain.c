#include "assemble/http/plain.h"

#include "assemble/http/parts.h"
#include "base/encoding.h"

enum {
    CHUNK_DIGITS_LIMIT = 7,
};

/* CONNECT asks a proxy for a tunnel, which is a connection. */
static const char *const methods[] = {
    "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", NULL,
};

bool plain_http_begins(struct bytes text)
{
    struct bytes rest = bytes_head(text, sizeof "OPTIONS http://");

    return bytes_among(bytes_cut(&rest, ' '), methods) &&
           (bytes_starts(rest, "/") || bytes_starts(rest, "http://"));
}

static struct bytes join_chunks(struct arena *arena, struct bytes text)
{
    struct buffer body = {0};

    while (text.size) {
        struct bytes line = bytes_cut(&text, '\n');
        struct bytes digits = bytes_trim(bytes_cut(&line, ';'));
        int32_t size = digits.size <= CHUNK_DIGITS_LIMIT ? hex_read(digits, digits.size) : -1;

        if (size <= 0)
            break;
        buffer_add(&body, bytes_head(text, (size_t)size));
        text = bytes_from(text, (size_t)size + strlen("\r\n"));
    }

    struct bytes joined = arena_copy(arena, buffer_bytes(&body));

    buffer_free(&body);
    return joined;
}

struct http_event plain_http_read(struct arena *arena, struct bytes text, struct bytes endpoint)
{
    struct bytes line = bytes_trim(bytes_cut(&text, '\n'));
    struct http_event request = {.method = bytes_cut(&line, ' '), .headers = text};
    struct bytes target = bytes_cut(&line, ' ');
    const char *blank_line = bytes_find(text, BYTES("\r\n\r\n"));

    request.url =
        bytes_starts(target, "/")
            ? arena_printf(arena, "http://%.*s%.*s", BYTES_PRINTF(endpoint), BYTES_PRINTF(target))
            : target;
    if (bytes_starts(text, "\r\n")) {
        request.headers = BYTES("");
    } else if (blank_line) {
        request.headers = bytes_between(text.data, blank_line);
        request.body = bytes_between(blank_line + strlen("\r\n\r\n"), bytes_end(text));
    }

    if (bytes_is_ignoring_case(request_header(request.headers, "transfer-encoding"), "chunked"))
        request.body = join_chunks(arena, request.body);
    return request;
}

int64_t plain_http_status(struct bytes text)
{
    int64_t status = 0;

    if (bytes_starts(bytes_cut(&text, ' '), "HTTP/1."))
        bytes_take_integer(&text, &status);
    return status;
}
