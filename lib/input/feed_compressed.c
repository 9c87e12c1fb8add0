#include "base/memory.h"
#include "input/feed.h"

#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifdef HAVE_LIBZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

/* Real logs shrink to between a tenth and a hundredth. */
enum {
    EXPANSION_ALLOWANCE = 256 << 20,
    EXPANSION_RATIO = 200,
};

enum progress {
    PROGRESS_INSIDE,
    PROGRESS_AT_BOUNDARY, /* a member or frame is complete, so the input may end here */
    PROGRESS_DAMAGED,
};

struct codec {
    const char *mark;
    const char *name;
    const char *package;

    /* All NULL in a build without the library. */
    void *(*begin)(void);
    enum progress (*step)(void *state, struct bytes *input, struct buffer *out);
    void (*end)(void *state);
};

struct compressed_feed {
    struct feed feed;
    const struct codec *codec;
    void *state;
    enum progress progress;
    uint64_t produced;
};

#ifdef HAVE_ZLIB
static void *gzip_begin(void)
{
    z_stream *stream = memory_new(sizeof *stream);

    /* Adding 16 asks for the gzip wrapper. */
    memory_require(inflateInit2(stream, MAX_WBITS + 16) == Z_OK ? stream : NULL);
    return stream;
}

static enum progress gzip_step(void *state, struct bytes *input, struct buffer *out)
{
    z_stream *stream = state;

    stream->next_in = (const Bytef *)input->data;
    stream->avail_in = (uInt)input->size;
    stream->next_out = (Bytef *)out->data;
    stream->avail_out = (uInt)out->capacity;

    int status = inflate(stream, Z_NO_FLUSH);

    *input = bytes_from(*input, input->size - stream->avail_in);
    out->size = out->capacity - stream->avail_out;

    memory_require(status == Z_MEM_ERROR ? NULL : stream);
    if (status == Z_STREAM_END && inflateReset(stream) == Z_OK)
        return PROGRESS_AT_BOUNDARY;
    return status == Z_OK || status == Z_BUF_ERROR ? PROGRESS_INSIDE : PROGRESS_DAMAGED;
}

static void gzip_end(void *state)
{
    inflateEnd(state);
    free(state);
}
#define GZIP_FUNCTIONS gzip_begin, gzip_step, gzip_end
#else
#define GZIP_FUNCTIONS NULL, NULL, NULL
#endif

#ifdef HAVE_LIBZSTD
static void *zstd_begin(void)
{
    return memory_require(ZSTD_createDStream());
}

static enum progress zstd_step(void *state, struct bytes *input, struct buffer *out)
{
    ZSTD_inBuffer from = {input->data, input->size, 0};
    ZSTD_outBuffer to = {out->data, out->capacity, 0};
    size_t status = ZSTD_decompressStream(state, &to, &from);

    *input = bytes_from(*input, from.pos);
    out->size = to.pos;

    memory_require(ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation ? NULL : state);
    if (ZSTD_isError(status))
        return PROGRESS_DAMAGED;
    return status ? PROGRESS_INSIDE : PROGRESS_AT_BOUNDARY;
}

static void zstd_end(void *state)
{
    ZSTD_freeDStream(state);
}
#define ZSTD_FUNCTIONS zstd_begin, zstd_step, zstd_end
#else
#define ZSTD_FUNCTIONS NULL, NULL, NULL
#endif

static const struct codec codecs[] = {
    {"\x1f\x8b", "gzip", "zlib1g-dev", GZIP_FUNCTIONS},
    {"\x28\xb5\x2f\xfd", "zstd", "libzstd-dev", ZSTD_FUNCTIONS},
};

static size_t check_expansion(struct compressed_feed *compressed, size_t size)
{
    struct supply *supply = compressed->feed.supply;

    compressed->produced += size;
    if (compressed->produced <= EXPANSION_ALLOWANCE + EXPANSION_RATIO * supply->size)
        return size;

    error_set(supply->error,
              "%s: expands past the limit of 256 MiB plus %d times its size; "
              "if you trust it, decompress it into a pipe",
              supply->name, EXPANSION_RATIO);
    return 0;
}

static size_t read_compressed(struct feed *feed, char *out, size_t room)
{
    struct compressed_feed *compressed = (struct compressed_feed *)feed;
    struct buffer text = {out, 0, room};

    while (!text.size && compressed->progress != PROGRESS_DAMAGED) {
        /* Inside a stream, the library may still hold output when all the input is used. */
        if (feed->unused.size || compressed->progress == PROGRESS_INSIDE)
            compressed->progress = compressed->codec->step(compressed->state, &feed->unused, &text);

        if (!text.size && !feed->unused.size && !feed_refill(feed))
            break;
    }

    if (compressed->progress == PROGRESS_DAMAGED)
        feed->supply->damage = "the compressed data is damaged";
    else if (!text.size && compressed->progress == PROGRESS_INSIDE)
        feed->supply->damage = "the compressed data is cut short";

    return check_expansion(compressed, text.size);
}

static void close_compressed(struct feed *feed)
{
    struct compressed_feed *compressed = (struct compressed_feed *)feed;

    compressed->codec->end(compressed->state);
}

struct feed *feed_decompress(struct feed *inner, struct bytes head)
{
    const struct codec *codec = codecs;

    while (!bytes_starts(head, codec->mark)) {
        if (++codec == codecs + COUNT_OF(codecs))
            return NULL;
    }

    if (!codec->begin) {
        error_set(inner->supply->error, "%s: this build cannot read %s; install %s and build again",
                  inner->supply->name, codec->name, codec->package);
        return NULL;
    }

    struct compressed_feed *compressed = feed_wrap(sizeof *compressed, inner, head);

    compressed->feed.read = read_compressed;
    compressed->feed.close = close_compressed;
    compressed->codec = codec;
    compressed->state = codec->begin();
    return &compressed->feed;
}
