#include "assemble/http/parts.h"

#ifdef HAVE_ZLIB
#include <zlib.h>
#endif

#include "base/ascii.h"
#include "base/encoding.h"
#include "base/randomness.h"
#include "base/url.h"
#include "base/utf8.h"

enum {
    /* How often a value is opened again, as with JSON in a form's field. */
    LAYER_LIMIT = 4,
    NAME_LIMIT = 200,
    KEY_SIZE = 12,
    ENCODED_SIZE = 8,
    TARGET_LIMIT = 2048,
    CHUNK_DIGITS_LIMIT = 7,

    /* Of all that is unpacked from one request. */
    UNPACKED_LIMIT = 16 << 20,
};

struct request_walk {
    request_visitor *visit;
    void *owner;
    enum request_place place;
    struct buffer name;
    size_t unpacked;
    unsigned layer;
};

static void take_value(struct request_walk *walk, struct bytes value);

/* Some part of a name of short words, such as "fieldIdOrName", looks like a jumble too. */
static bool is_id(struct bytes name)
{
    int64_t number;

    if (!bytes_has_any(name, DIGITS) && randomness_of(name) == RANDOMNESS_WORDS)
        return false;
    return bytes_to_integer(name, &number) || randomness_has_jumble(name, KEY_SIZE);
}

/* A map's keys may be ids, which would make every request's fields its own. */
static size_t enter(struct request_walk *walk, struct bytes name)
{
    size_t before = walk->name.size;

    if (before < NAME_LIMIT) {
        buffer_add_string(&walk->name, before ? "." : "");
        buffer_add(&walk->name, is_id(name) ? BYTES("*") : bytes_head(name, NAME_LIMIT));
    }
    return before;
}

static void show(struct request_walk *walk, struct bytes value)
{
    walk->visit(walk->owner, &(struct request_part){walk->place, buffer_bytes(&walk->name), value});
}

static void take_named(struct request_walk *walk, struct bytes name, struct bytes value)
{
    size_t before = enter(walk, name);

    take_value(walk, value);
    walk->name.size = before;
}

static void take_json(struct request_walk *walk, const struct wire *value, struct arena *arena)
{
    WIRE_EACH_ELEMENT (element, value)
        take_json(walk, element, arena);

    WIRE_EACH_MEMBER (key, value) {
        size_t before = enter(walk, wire_text(key, arena));

        take_json(walk, key + 1, arena);
        walk->name.size = before;
    }

    if (value->type == WIRE_STRING)
        take_value(walk, wire_text(value, arena));
    else if (value->type < WIRE_ARRAY || !value->count)
        show(walk, wire_source(value));
}

/* False unless it is JSON, or a line of JSON after another. */
static bool open_json(struct request_walk *walk, struct bytes text)
{
    struct wire_scanner scanner = {0};
    struct arena arena = {0};
    const struct wire *value = wire_parse(&scanner, text);
    bool is_json = value != NULL;

    if (value)
        take_json(walk, value, &arena);

    for (struct bytes lines = value ? BYTES("") : text; lines.size; arena_reset(&arena)) {
        if ((value = wire_parse(&scanner, bytes_cut(&lines, '\n'))))
            take_json(walk, value, &arena);
        is_json |= value != NULL;
    }

    wire_scanner_free(&scanner);
    arena_free(&arena);
    return is_json;
}

/* gzip's mark, or zlib's at each of its four levels. */
static bool is_packed(struct bytes value)
{
    static const char *const zlib_marks[] = {"x\x01", "x\x5E", "x\x9C", "x\xDA", NULL};

    return bytes_starts(value, "\x1F\x8B\x08") || bytes_among(bytes_head(value, 2), zlib_marks);
}

static void unpack(struct request_walk *walk, struct bytes packed)
{
#ifdef HAVE_ZLIB
    struct buffer text = {0};
    z_stream stream = {.next_in = (Bytef *)packed.data, .avail_in = (uInt)packed.size};
    char piece[1 << 14];

    /* Adding 32 asks for either wrapper. */
    for (int state = inflateInit2(&stream, MAX_WBITS + 32);
         state == Z_OK && walk->unpacked < UNPACKED_LIMIT;
         walk->unpacked += sizeof piece - stream.avail_out) {
        stream.next_out = (Bytef *)piece;
        stream.avail_out = sizeof piece;
        state = inflate(&stream, Z_NO_FLUSH);
        buffer_add(&text, (struct bytes){piece, sizeof piece - stream.avail_out});
    }

    inflateEnd(&stream);
    take_value(walk, buffer_bytes(&text));
    buffer_free(&text);
#else
    (void)walk;
    (void)packed;
#endif
}

/* Any word is valid base64 of something, so only text and packed data count. */
static bool is_meant(struct bytes decoded)
{
    for (struct bytes rest = decoded; rest.size;) {
        int32_t character = utf8_take(&rest);

        if (character < ' ' && character != '\t' && character != '\r' && character != '\n')
            return is_packed(decoded);
    }
    return true;
}

static bool decode_hex(struct buffer *out, struct bytes text)
{
    for (int32_t byte; (byte = hex_read(text, 2)) >= 0; text = bytes_from(text, 2))
        buffer_add_byte(out, (char)byte);
    return !text.size;
}

/* In either alphabet, with or without padding. */
static bool decode_base64(struct buffer *out, struct bytes text)
{
    struct buffer standard = {0};

    for (size_t index = 0; index < text.size; index++) {
        char byte = text.data[index];

        buffer_add_byte(&standard, (char)(byte == '-' ? '+' : byte == '_' ? '/' : byte));
    }
    while (standard.size % 4)
        buffer_add_byte(&standard, '=');

    bool is_decoded = base64_decode(out, buffer_bytes(&standard));

    buffer_free(&standard);
    return is_decoded;
}

static bool decode(struct buffer *out, struct bytes value)
{
    if (value.size < ENCODED_SIZE)
        return false;
    if (decode_hex(out, value) && is_meant(buffer_bytes(out)))
        return true;

    buffer_clear(out);
    return decode_base64(out, value) && is_meant(buffer_bytes(out));
}

static void take_value(struct request_walk *walk, struct bytes value)
{
    struct bytes trimmed = bytes_trim(value);
    struct buffer decoded = {0};
    bool is_opened = false;

    if (walk->layer++ < LAYER_LIMIT) {
        if (bytes_starts(trimmed, "{") || bytes_starts(trimmed, "["))
            is_opened = open_json(walk, trimmed);
        else if (is_packed(value))
            unpack(walk, value);
        else if (decode(&decoded, trimmed))
            take_value(walk, buffer_bytes(&decoded));
    }

    if (!is_opened)
        show(walk, value);

    walk->layer--;
    buffer_free(&decoded);
}

static void set_unescaped(struct buffer *out, struct bytes text)
{
    buffer_clear(out);
    for (const char *plus; (plus = bytes_find(text, BYTES("+")));) {
        url_unescape(out, bytes_between(text.data, plus));
        buffer_add_byte(out, ' ');
        text = bytes_between(plus + 1, bytes_end(text));
    }
    url_unescape(out, text);
}

static void take_form(struct request_walk *walk, struct bytes form)
{
    struct buffer name = {0};
    struct buffer value = {0};

    while (form.size) {
        struct bytes pair = bytes_cut(&form, '&');
        bool has_name = bytes_contains(pair, "=");

        set_unescaped(&name, has_name ? bytes_cut(&pair, '=') : BYTES(""));
        set_unescaped(&value, pair);
        take_named(walk, buffer_bytes(&name), buffer_bytes(&value));
    }

    buffer_free(&name);
    buffer_free(&value);
}

/* The value of the first header with that name, or absent. */
static struct bytes request_header(struct bytes headers, const char *name)
{
    while (headers.size) {
        struct bytes value = bytes_cut(&headers, '\n');

        if (bytes_is_ignoring_case(bytes_cut(&value, ':'), name))
            return bytes_trim(value);
    }
    return BYTES_ABSENT;
}

/* What follows `lead` in a header, with or without quotes. */
static struct bytes parameter_of(struct bytes header, const char *lead)
{
    struct bytes rest = bytes_after(header, lead);

    return bytes_trim(bytes_cut(&rest, bytes_skip(&rest, "\"") ? '"' : ';'));
}

static void take_multipart(struct request_walk *walk, struct bytes body, struct bytes boundary)
{
    for (const char *mark; (mark = bytes_find(body, boundary));) {
        struct bytes part = bytes_between(body.data, mark);
        const char *blank_line = bytes_find(part, BYTES("\r\n\r\n"));

        if (blank_line) {
            struct bytes head = bytes_between(part.data, blank_line);
            struct bytes value = bytes_between(blank_line + strlen("\r\n\r\n"), mark);

            value.size -= bytes_ends(value, "\r\n--") ? strlen("\r\n--") : 0;
            take_named(walk, parameter_of(request_header(head, "content-disposition"), " name="),
                       value);
        }
        body = bytes_between(mark + boundary.size, bytes_end(body));
    }
}

/* Clients give a form's type to whatever they are handed, so the text has to look like one too. */
static void take_body(struct request_walk *walk, const struct http_event *request)
{
    struct bytes type = request_header(request->headers, "content-type");
    struct bytes boundary = parameter_of(type, "boundary=");
    struct bytes body = request->body;

    if (boundary.size)
        take_multipart(walk, body, boundary);
    else if (body.size && is_alphanumeric(*body.data) && bytes_contains(body, "=") &&
             bytes_contains(type, "x-www-form-urlencoded"))
        take_form(walk, body);
    else if (body.size)
        take_value(walk, body);
}

static void take_headers(struct request_walk *walk, struct bytes headers)
{
    while (headers.size) {
        struct bytes value = bytes_cut(&headers, '\n');
        buffer_add_lower_case(&walk->name, bytes_head(bytes_cut(&value, ':'), NAME_LIMIT));
        take_value(walk, bytes_trim(value));
        buffer_clear(&walk->name);
    }
}

void request_visit(const struct http_event *request, request_visitor *visit, void *owner)
{
    struct request_walk walk = {visit, owner, .place = IN_PATH};
    struct url url = url_split(request->url);
    struct buffer segment = {0};

    /* A value such as "owner/name" lies across segments. */
    url_unescape(&segment, url.path);
    show(&walk, buffer_bytes(&segment));

    while (url.path.size) {
        buffer_clear(&segment);
        url_unescape(&segment, bytes_cut(&url.path, '/'));
        take_value(&walk, buffer_bytes(&segment));
    }

    walk.place = IN_QUERY;
    take_form(&walk, url.query);
    walk.place = IN_HEADER;
    take_headers(&walk, request->headers);
    walk.place = IN_BODY;
    take_body(&walk, request);

    buffer_free(&segment);
    buffer_free(&walk.name);
}

void request_visit_json(const struct wire *value, request_visitor *visit, void *owner)
{
    struct request_walk walk = {visit, owner, .place = IN_BODY};
    struct arena arena = {0};

    if (value)
        take_json(&walk, value, &arena);
    arena_free(&arena);
    buffer_free(&walk.name);
}

struct bytes request_target(struct arena *arena, struct bytes text)
{
    struct url url = url_split(text);
    struct url usual = {.scheme = url.scheme};
    struct bytes address = url.address;
    struct buffer target = {0};

    if (url.port.data && url_port(&url) == url_port(&usual))
        address = bytes_between(address.data, url.port.data - 1);

    buffer_add_lower_case(&target, url.scheme);
    buffer_add_string(&target, "://");
    buffer_add_lower_case(&target, address);
    buffer_add(&target, url_web_path(&url));
    return bytes_head(arena_adopt(arena, &target), TARGET_LIMIT);
}

/* HTTP/1 as a trace shows it, when it is not inside TLS */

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

    return arena_adopt(arena, &body);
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
