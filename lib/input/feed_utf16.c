/* UTF-16 with its byte-order mark, as PowerShell's > writes it. */
#include <errno.h>
#include <iconv.h>

#include "base/utf8.h"
#include "input/feed.h"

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
