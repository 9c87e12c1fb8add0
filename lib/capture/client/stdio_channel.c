#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/memory.h"
#include "capture/client/channel.h"
#include "capture/process/system.h"

struct stdio_channel {
    struct channel channel;
    struct transcript *transcript;
    int input;
    int output;
    bool ended;
    bool deaf; /* its input can no longer be written to */

    struct buffer outgoing;
    size_t sent;

    /* Up to `taken` it has been handed out, and from there up to `searched` it has no newline. */
    struct buffer incoming;
    size_t taken;
    size_t searched;
};

static void write_some(struct stdio_channel *stdio)
{
    struct bytes rest = bytes_from(buffer_bytes(&stdio->outgoing), stdio->sent);
    ssize_t size = write(stdio->input, rest.data, rest.size);

    if (size >= 0)
        stdio->sent += (size_t)size;
    else if (errno != EAGAIN)
        stdio->deaf = true;

    if (stdio->sent == stdio->outgoing.size || stdio->deaf) {
        buffer_clear(&stdio->outgoing);
        stdio->sent = 0;
    }
}

static void send_line(struct channel *channel, const json_t *message)
{
    struct stdio_channel *stdio = (struct stdio_channel *)channel;
    size_t start = stdio->outgoing.size;

    if (stdio->deaf || start > WIRE_SIZE_LIMIT)
        return;

    tree_write(&stdio->outgoing, message, 0);
    transcript_add(stdio->transcript, SIDE_CLIENT, NULL,
                   bytes_from(buffer_bytes(&stdio->outgoing), start));
    buffer_add_byte(&stdio->outgoing, '\n');
    write_some(stdio);
}

static bool take_line(struct stdio_channel *stdio, struct bytes *line)
{
    struct bytes all = buffer_bytes(&stdio->incoming);
    const char *end = memchr(all.data + stdio->searched, '\n', all.size - stdio->searched);
    size_t waiting = all.size - stdio->taken;

    stdio->searched = all.size;
    if (!end && !(waiting && stdio->ended) && waiting <= WIRE_SIZE_LIMIT)
        return false;

    *line = bytes_between(all.data + stdio->taken, end ? end + 1 : all.data + all.size);
    stdio->searched = stdio->taken += line->size;
    transcript_add(stdio->transcript, SIDE_SERVER, NULL, *line);
    return true;
}

static void read_some(struct stdio_channel *stdio)
{
    if (stdio->taken)
        buffer_drop(&stdio->incoming, stdio->taken);
    stdio->searched -= stdio->taken;
    stdio->taken = 0;
    stdio->ended = descriptor_read(stdio->output, &stdio->incoming) <= 0;
}

static enum channel_news receive_line(struct channel *channel, struct bytes *text)
{
    struct stdio_channel *stdio = (struct stdio_channel *)channel;
    struct pollfd ready[] = {
        {stdio->ended ? -1 : stdio->output, POLLIN, 0},
        {stdio->outgoing.size ? stdio->input : -1, POLLOUT, 0},
    };

    if (take_line(stdio, text))
        return CHANNEL_MESSAGE;

    poll(ready, COUNT_OF(ready), CLOCK_TICK_MILLISECONDS);
    if (ready[1].revents)
        write_some(stdio);
    if (ready[0].revents) {
        read_some(stdio);
        return CHANNEL_BUSY;
    }

    if (!stdio->ended && !stdio->deaf)
        return CHANNEL_SILENT;

    error_set(&channel->problem, "the server closed its %s", stdio->ended ? "output" : "input");
    return CHANNEL_CLOSED;
}

static void take_all_lines(struct stdio_channel *stdio)
{
    struct bytes line;

    while (take_line(stdio, &line))
        continue;
}

bool stdio_channel_drain(void *channel)
{
    struct stdio_channel *stdio = channel;

    /* A writer that was blocked needs a moment to fill the pipe again. */
    if (stdio->ended || !descriptor_is_ready(stdio->output, 1))
        return false;

    read_some(stdio);
    take_all_lines(stdio);
    return true;
}

static void close_channel(struct channel *channel)
{
    struct stdio_channel *stdio = (struct stdio_channel *)channel;

    stdio_channel_drain(stdio);
    stdio->ended = true;
    take_all_lines(stdio);

    buffer_free(&stdio->outgoing);
    buffer_free(&stdio->incoming);
    free(stdio);
}

struct channel *stdio_channel_new(int input, int output, struct transcript *transcript)
{
    struct stdio_channel *stdio = memory_new(sizeof *stdio);

    stdio->channel = (struct channel){send_line, receive_line, .close = close_channel};
    stdio->transcript = transcript;
    stdio->input = input;
    stdio->output = output;
    fcntl(input, F_SETFL, O_NONBLOCK);
    return &stdio->channel;
}
