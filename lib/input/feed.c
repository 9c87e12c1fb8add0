#include "input/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/utf8.h"

#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifdef HAVE_LIBZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

enum {
    REFILL_SIZE = 64 << 10,
    FOLLOW_PAUSE_MILLISECONDS = 100,
};

struct file_feed {
    struct feed feed;
    int descriptor;
    bool is_regular;
};

static size_t account_for(struct supply *supply, const char *data, size_t size)
{
    supply->size += size;
    hasher_add(&supply->hasher, (struct bytes){data, size});
    return size;
}

static void announce_wait(struct supply *supply)
{
    if (supply->notice_wait)
        supply->notice_wait(supply->owner);
}

static bool wait_for_growth(struct file_feed *file)
{
    struct supply *supply = file->feed.supply;
    struct stat status;

    if (fstat(file->descriptor, &status) == 0 && (uint64_t)status.st_size < supply->size) {
        supply->damage = "the log shrank while it was being followed";
        return false;
    }

    announce_wait(supply);
    poll(NULL, 0, FOLLOW_PAUSE_MILLISECONDS);
    return !error_is_set(supply->error);
}

static size_t read_file(struct feed *feed, char *out, size_t room)
{
    struct file_feed *file = (struct file_feed *)feed;
    struct pollfd readable = {file->descriptor, POLLIN, 0};

    if (!file->is_regular && poll(&readable, 1, 0) == 0)
        announce_wait(feed->supply);

    for (;;) {
        ssize_t got = read(file->descriptor, out, room);

        if (got > 0)
            return account_for(feed->supply, out, (size_t)got);

        if (got == 0) {
            if (!feed->supply->follow || !file->is_regular || !wait_for_growth(file))
                return 0;
        } else if (errno == EAGAIN) {
            poll(&readable, 1, -1);
        } else if (errno != EINTR) {
            error_set_system(feed->supply->error, "%s", feed->supply->name);
            return 0;
        }
    }
}

static void close_file(struct feed *feed)
{
    struct file_feed *file = (struct file_feed *)feed;

    if (file->descriptor != STDIN_FILENO)
        close(file->descriptor);
}

struct feed *feed_open_file(struct supply *supply)
{
    bool is_standard = strcmp(supply->name, "-") == 0;
    int descriptor = is_standard ? STDIN_FILENO : open(supply->name, O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (descriptor < 0) {
        error_set_system(supply->error, "%s", supply->name);
        return NULL;
    }

    struct file_feed *file = memory_new(sizeof *file);

    file->feed = (struct feed){.read = read_file, .close = close_file, .supply = supply};
    file->descriptor = descriptor;
    file->is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    return &file->feed;
}

static size_t read_text(struct feed *feed, char *out, size_t room)
{
    struct bytes piece = bytes_head(feed->unused, room);

    if (piece.size)
        memcpy(out, piece.data, piece.size);
    feed->unused = bytes_from(feed->unused, piece.size);
    return account_for(feed->supply, out, piece.size);
}

struct feed *feed_open_text(struct supply *supply, struct bytes text)
{
    struct feed *feed = memory_new(sizeof *feed);

    *feed = (struct feed){.read = read_text, .supply = supply, .unused = text};
    return feed;
}

void *feed_wrap(size_t size, struct feed *inner, struct bytes head)
{
    struct feed *feed = memory_new(size);

    feed->supply = inner->supply;
    feed->inner = inner;
    buffer_set(&feed->input, head);
    feed->unused = buffer_bytes(&feed->input);
    return feed;
}

bool feed_refill(struct feed *feed)
{
    struct buffer *input = &feed->input;

    buffer_drop(input, input->size - feed->unused.size);

    size_t got = feed->inner->read(feed->inner, buffer_reserve(input, REFILL_SIZE), REFILL_SIZE);

    input->size += got;
    feed->unused = buffer_bytes(input);
    return got > 0;
}

void feed_close(struct feed *feed)
{
    while (feed) {
        struct feed *inner = feed->inner;

        if (feed->close)
            feed->close(feed);
        buffer_free(&feed->input);
        free(feed);
        feed = inner;
    }
}

/* Compression */

/* Real logs shrink to between a tenth and a hundredth. */
enum {
    EXPANSION_ALLOWANCE = 256 << 20,
    EXPANSION_RATIO = 200,
};

enum codec_progress {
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
    enum codec_progress (*step)(void *state, struct bytes *input, struct buffer *out);
    void (*end)(void *state);
};

struct compressed_feed {
    struct feed feed;
    const struct codec *codec;
    void *state;
    enum codec_progress progress;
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

static enum codec_progress gzip_step(void *state, struct bytes *input, struct buffer *out)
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

static enum codec_progress zstd_step(void *state, struct bytes *input, struct buffer *out)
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

/* UTF-16 with its byte-order mark, as PowerShell's > writes it */

struct utf16_feed {
    struct feed feed;
    iconv_t converter;
};

static size_t read_utf16(struct feed *feed, char *out, size_t room)
{
    struct utf16_feed *utf16 = (struct utf16_feed *)feed;
    char *end = out;

    do {
        char *input = (char *)feed->unused.data;
        size_t left = feed->unused.size;
        bool stopped = iconv(utf16->converter, &input, &left, &end, &room) == (size_t)-1;

        feed->unused = (struct bytes){input, left};

        /* Half of a surrogate pair must not cost the rest of the file. */
        if (stopped && errno == EILSEQ && end == out) {
            feed->unused = bytes_from(feed->unused, 2);
            end += utf8_encode(end, UTF8_REPLACEMENT);
        }
    } while (end == out && feed_refill(feed));

    if (end == out && feed->unused.size)
        feed->supply->damage = "the UTF-16 text ends inside a character";
    return (size_t)(end - out);
}

static void close_utf16(struct feed *feed)
{
    iconv_close(((struct utf16_feed *)feed)->converter);
}

struct feed *feed_from_utf16(struct feed *inner, struct bytes head)
{
    bool little_endian = bytes_skip(&head, "\xff\xfe");

    if (!little_endian && !bytes_skip(&head, "\xfe\xff"))
        return NULL;

    iconv_t converter = iconv_open("UTF-8", little_endian ? "UTF-16LE" : "UTF-16BE");

    if (converter == (iconv_t)-1) {
        error_set_system(inner->supply->error, "%s: cannot read UTF-16", inner->supply->name);
        return NULL;
    }

    struct utf16_feed *utf16 = feed_wrap(sizeof *utf16, inner, head);

    utf16->feed.read = read_utf16;
    utf16->feed.close = close_utf16;
    utf16->converter = converter;
    return &utf16->feed;
}
