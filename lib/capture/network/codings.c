#include "capture/network/exchange.h"

#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifdef HAVE_LIBZSTD
#include <zstd.h>
#endif
#ifdef HAVE_LIBBROTLIDEC
#include <brotli/decode.h>
#endif

#include "base/ascii.h"
#include "base/memory.h"
#include "capture/http/headers.h"

enum {
    BLOCK_SIZE = 1 << 16,
    LAYER_LIMIT = 4,
};

/* Each appends what it can to `out`, a little past BODY_LIMIT at most, and takes from `input`. */
typedef void body_decoder(struct bytes *input, struct buffer *out);

#ifdef HAVE_ZLIB
enum {
    WRAPPED_IN_GZIP = MAX_WBITS + 16,
    WRAPPED_IN_EITHER = MAX_WBITS + 32,
    UNWRAPPED = -MAX_WBITS,
    MEMORY_LEVEL = 8,
};

/* Takes one stream. */
static void inflate_as(int wrapper, struct bytes *input, struct buffer *out)
{
    z_stream stream = {.next_in = (const Bytef *)input->data, .avail_in = (uInt)input->size};
    int status = inflateInit2(&stream, wrapper);

    while (status == Z_OK && out->size <= BODY_LIMIT) {
        stream.next_out = (Bytef *)buffer_reserve(out, BLOCK_SIZE);
        stream.avail_out = BLOCK_SIZE;
        status = inflate(&stream, Z_NO_FLUSH);
        out->size += BLOCK_SIZE - stream.avail_out;
    }

    memory_require(status == Z_MEM_ERROR ? NULL : out);
    *input = bytes_from(*input, stream.total_in);
    inflateEnd(&stream);
}

static void undo_gzip(struct bytes *input, struct buffer *out)
{
    while (bytes_starts(*input, "\x1f\x8b") && out->size <= BODY_LIMIT)
        inflate_as(WRAPPED_IN_GZIP, input, out);
}

/* RFC 1950, section 2.2. */
static bool has_zlib_header(struct bytes text)
{
    const unsigned char *head = (const unsigned char *)text.data;

    return text.size > 2 && (head[0] & 0x8F) == Z_DEFLATED && (head[0] << 8 | head[1]) % 31 == 0;
}

/* Some clients leave out the wrapper that HTTP asks for. */
static void undo_deflate(struct bytes *input, struct buffer *out)
{
    inflate_as(has_zlib_header(*input) ? MAX_WBITS : UNWRAPPED, input, out);
}
#else
#define undo_gzip NULL
#define undo_deflate NULL
#endif

#ifdef HAVE_LIBZSTD
static void undo_zstd(struct bytes *input, struct buffer *out)
{
    ZSTD_DStream *stream = memory_require(ZSTD_createDStream());
    ZSTD_inBuffer from = {input->data, input->size, 0};

    for (bool has_more = true; has_more && out->size <= BODY_LIMIT;) {
        ZSTD_outBuffer to = {buffer_reserve(out, BLOCK_SIZE), BLOCK_SIZE, 0};

        has_more = !ZSTD_isError(ZSTD_decompressStream(stream, &to, &from)) &&
                   (from.pos < from.size || to.pos == to.size);
        out->size += to.pos;
    }

    *input = bytes_from(*input, from.pos);
    ZSTD_freeDStream(stream);
}
#else
#define undo_zstd NULL
#endif

#ifdef HAVE_LIBBROTLIDEC
static void undo_brotli(struct bytes *input, struct buffer *out)
{
    BrotliDecoderState *state = memory_require(BrotliDecoderCreateInstance(NULL, NULL, NULL));
    BrotliDecoderResult result = BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;
    const uint8_t *next = (const uint8_t *)input->data;
    size_t left = input->size;

    while (result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT && out->size <= BODY_LIMIT) {
        uint8_t *end = (uint8_t *)buffer_reserve(out, BLOCK_SIZE);
        size_t room = BLOCK_SIZE;

        result = BrotliDecoderDecompressStream(state, &left, &next, &room, &end, NULL);
        out->size += BLOCK_SIZE - room;
    }

    *input = bytes_from(*input, input->size - left);
    BrotliDecoderDestroyInstance(state);
}
#else
#define undo_brotli NULL
#endif

static const struct body_coding {
    const char *name;
    const char *mark; /* that its data begins with, if it has one */
    body_decoder *undo;
} codings[] = {
    {"gzip", "\x1f\x8b", undo_gzip},
    {"x-gzip", "\x1f\x8b", undo_gzip},
    {"zstd", "\x28\xb5\x2f\xfd", undo_zstd},
    {"deflate", NULL, undo_deflate},
    {"br", NULL, undo_brotli},
};

/* What follows the compressed data was sent too, so it stays. So does a body that is not. */
static bool undo_layer(struct web_message *message, const struct body_coding *coding)
{
    struct bytes rest = buffer_bytes(&message->body);
    struct buffer plain = {0};

    if (!coding->undo)
        return false;

    coding->undo(&rest, &plain);
    if (!plain.size) {
        buffer_free(&plain);
        return true;
    }

    if (plain.size <= BODY_LIMIT)
        buffer_add(&plain, rest);
    if (plain.size > BODY_LIMIT) {
        plain.size = BODY_LIMIT;
        message->is_cut = true;
    }

    buffer_free(&message->body);
    message->body = plain;
    return true;
}

static bool undo_named(struct web_message *message, struct bytes name)
{
    for (size_t index = 0; index < COUNT_OF(codings); index++) {
        if (bytes_is_ignoring_case(name, codings[index].name))
            return undo_layer(message, &codings[index]);
    }

    /* S3's chunks leave the data readable, and some clients name their character set here. */
    return bytes_is_ignoring_case(name, "identity") || bytes_is_ignoring_case(name, "utf-8") ||
           bytes_is_ignoring_case(name, "aws-chunked") || bytes_starts(name, "amz-") || !name.size;
}

static const struct body_coding *coding_by_mark(struct bytes body)
{
    for (size_t index = 0; index < COUNT_OF(codings); index++) {
        if (codings[index].mark && bytes_starts(body, codings[index].mark))
            return &codings[index];
    }
    return NULL;
}

bool codings_undo(struct web_message *message)
{
    struct bytes names = headers_find(&message->headers, "Content-Encoding");
    bool is_known = true;
    size_t layers = 0;

    if (!message->body.size)
        return true;

    /* They are listed in the order in which they were applied. */
    for (; names.size && is_known; layers++) {
        const char *comma = memrchr(names.data, ',', names.size);
        size_t start = comma ? (size_t)(comma + 1 - names.data) : 0;

        is_known =
            layers < LAYER_LIMIT && undo_named(message, bytes_trim(bytes_from(names, start)));
        names = bytes_head(names, start ? start - 1 : 0);
    }

    for (const struct body_coding *coding; is_known && layers < LAYER_LIMIT &&
                                           (coding = coding_by_mark(buffer_bytes(&message->body)));
         layers++)
        is_known = undo_layer(message, coding);

    if (!is_known)
        buffer_clear(&message->body);
    return is_known;
}

#ifdef HAVE_ZLIB
/* One search through a body. Its budget keeps a body full of small bombs from taking hours. */
struct packed_search {
    struct scrubber *scrubber;
    size_t budget;
};

static void deflate_as(int wrapper, struct bytes plain, struct buffer *out)
{
    z_stream stream = {.next_in = (const Bytef *)plain.data, .avail_in = (uInt)plain.size};
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, wrapper, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);

    memory_require(status == Z_OK ? out : NULL);
    stream.avail_out = (uInt)deflateBound(&stream, plain.size);
    stream.next_out = (Bytef *)buffer_reserve(out, stream.avail_out);
    deflate(&stream, Z_FINISH);
    out->size += stream.total_out;
    deflateEnd(&stream);
}

/* If the stream at the front of `rest` holds a secret, takes it and appends it with none. */
static bool repack(struct packed_search *search, struct bytes *rest, struct buffer *out)
{
    bool is_gzip = bytes_starts(*rest, "\x1f\x8b\x08");
    struct bytes after = *rest;
    struct buffer plain = {0};

    if (!search->budget || !(is_gzip || (bytes_starts(*rest, "\x78") && has_zlib_header(*rest))))
        return false;

    inflate_as(WRAPPED_IN_EITHER, &after, &plain);

    size_t cost = plain.size + (rest->size - after.size) + BLOCK_SIZE / 64;
    bool has_secret = scrubber_replaces(search->scrubber, buffer_bytes(&plain));

    search->budget -= cost < search->budget ? cost : search->budget;
    if (has_secret) {
        scrubber_apply(search->scrubber, plain.data, plain.size);
        deflate_as(is_gzip ? WRAPPED_IN_GZIP : MAX_WBITS, buffer_bytes(&plain), out);
        *rest = after;
    }

    buffer_free(&plain);
    return has_secret;
}

/* The same for a word in base64, of either alphabet. The whole word is taken in any case. */
static void repack_base64(struct packed_search *search, struct bytes *rest, struct buffer *out)
{
    struct buffer text = {0};
    struct buffer packed = {0};
    struct buffer scrubbed = {0};
    struct bytes word = {rest->data, 0};

    for (; word.size < rest->size; word.size++) {
        char byte = word.data[word.size];

        if (!is_alphanumeric(byte) && !is_one_of(byte, "+/-_="))
            break;
        buffer_add_byte(&text, (char)(byte == '-' ? '+' : byte == '_' ? '/' : byte));
    }
    while (text.size % 4)
        buffer_add_byte(&text, '=');

    base64_decode(&packed, buffer_bytes(&text));

    struct bytes data = buffer_bytes(&packed);

    if (repack(search, &data, &scrubbed))
        base64_encode(out, buffer_bytes(&scrubbed));
    else
        buffer_add(out, word);

    *rest = bytes_from(*rest, word.size);
    buffer_free(&scrubbed);
    buffer_free(&packed);
    buffer_free(&text);
}

/* How gzip, and zlib at each of its levels, begin in base64. */
static bool starts_packed_base64(struct bytes text)
{
    return bytes_starts(text, "H4sI") ||
           (text.size > 2 && *text.data == 'e' && is_one_of(text.data[1], "AFJN"));
}

void codings_scrub_within(struct buffer *body, struct scrubber *scrubber)
{
    struct packed_search search = {scrubber, (size_t)LAYER_LIMIT * BODY_LIMIT};
    struct buffer scrubbed = {0};

    for (struct bytes rest = buffer_bytes(body); rest.size;) {
        if (starts_packed_base64(rest) &&
            (rest.data == body->data || !is_alphanumeric(rest.data[-1]))) {
            repack_base64(&search, &rest, &scrubbed);
        } else if (!repack(&search, &rest, &scrubbed)) {
            buffer_add(&scrubbed, bytes_take(&rest, 1));
        }
    }

    buffer_free(body);
    *body = scrubbed;
}
#else
void codings_scrub_within(struct buffer *body, struct scrubber *scrubber)
{
    (void)body;
    (void)scrubber;
}
#endif
