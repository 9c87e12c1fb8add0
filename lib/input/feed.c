#include "input/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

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
