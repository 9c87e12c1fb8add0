#include "capture/network/relay.h"

#ifdef HAVE_LIBSSL
#include <errno.h>
#include <openssl/err.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/moment.h"
#include "capture/process/system.h"

enum {
    NOT_YET = -1,
    BLOCK_SIZE = 1 << 14, /* that of a TLS record */
    LOOK_MILLISECONDS = 100,
};

struct relay_direction {
    struct relay_end *from;
    struct relay_end *to;
    struct bytes pending;
    bool has_ended;
    char block[BLOCK_SIZE];
};

/* Each of these gives a size, RELAY_ENDED, or NOT_YET with what to wait for noted in the end. */

static ssize_t tls_outcome(struct relay_end *end, int result)
{
    int cause = SSL_get_error(end->tls, result);

    if (cause != SSL_ERROR_WANT_READ && cause != SSL_ERROR_WANT_WRITE)
        return result > 0 ? result : RELAY_ENDED;

    end->awaited |= cause == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    return NOT_YET;
}

static ssize_t plain_outcome(struct relay_end *end, ssize_t result, int event)
{
    if (result >= 0 || errno != EAGAIN)
        return result > 0 ? result : RELAY_ENDED;

    end->awaited |= event;
    return NOT_YET;
}

static ssize_t receive(struct relay_end *end, char *out, size_t room, bool peeks)
{
    if (!end->tls)
        return plain_outcome(end, recv(end->socket, out, room, peeks ? MSG_PEEK : 0), POLLIN);

    ERR_clear_error();
    return tls_outcome(end, (peeks ? SSL_peek : SSL_read)(end->tls, out, (int)room));
}

static ssize_t transmit(struct relay_end *end, struct bytes data)
{
    if (!end->tls)
        return plain_outcome(end, send(end->socket, data.data, data.size, MSG_NOSIGNAL), POLLOUT);

    ERR_clear_error();
    return tls_outcome(end, SSL_write(end->tls, data.data, (int)data.size));
}

/* False if neither end became ready in time. `second` may be `first`. */
static bool await(struct relay_end *first, struct relay_end *second, struct patience patience)
{
    struct pollfd ends[] = {
        {first->awaited ? first->socket : -1, (short)first->awaited, 0},
        {second->awaited ? second->socket : -1, (short)second->awaited, 0},
    };
    double began = moment_steady();

    first->awaited = second->awaited = 0;
    while (poll(ends, COUNT_OF(ends), LOOK_MILLISECONDS) <= 0) {
        double waited = moment_steady() - began;

        if (waited > patience.seconds || (*patience.is_stopping && waited > 1))
            return false;
    }
    return true;
}

bool relay_shake_hands(struct relay_end *end, struct patience patience)
{
    ssize_t outcome;

    do {
        ERR_clear_error();
        outcome = tls_outcome(end, SSL_do_handshake(end->tls));
    } while (outcome == NOT_YET && await(end, end, patience));

    return outcome > 0;
}

ssize_t relay_peek(struct relay_end *end, char *out, size_t room, struct patience patience)
{
    ssize_t size;

    while ((size = receive(end, out, room, true)) == NOT_YET) {
        if (!await(end, end, patience))
            return RELAY_TIMED_OUT;
    }
    return size;
}

/* Returns what came, which is absent if nothing happened. */
static struct bytes fill(struct relay_direction *direction)
{
    if (direction->pending.size || direction->has_ended)
        return BYTES_ABSENT;

    ssize_t size = receive(direction->from, direction->block, BLOCK_SIZE, false);

    if (size == NOT_YET)
        return BYTES_ABSENT;

    direction->has_ended = size == RELAY_ENDED;
    if (direction->has_ended && direction->to->tls)
        SSL_shutdown(direction->to->tls);
    if (direction->has_ended)
        shutdown(direction->to->socket, SHUT_WR);

    return direction->pending = (struct bytes){direction->block, (size_t)size};
}

/* What nobody is left to take is dropped, so that the other side is still heard out. */
static bool drain(struct relay_direction *direction)
{
    ssize_t size = direction->pending.size ? transmit(direction->to, direction->pending) : NOT_YET;

    if (size != NOT_YET)
        direction->pending = bytes_from(direction->pending, size ? (size_t)size : BLOCK_SIZE);
    return size != NOT_YET;
}

void relay_run(struct relay_end *client, struct relay_end *other, struct patience patience,
               void (*notice)(void *owner, struct bytes piece), void *owner)
{
    struct relay_direction out = {client, other};
    struct relay_direction back = {other, client};

    /* Once the server has gone, an endless reply has no reader. */
    while (!out.has_ended || !(back.has_ended || (*patience.is_stopping && back.pending.size))) {
        client->awaited = other->awaited = 0;

        struct bytes piece = fill(&out);

        if (piece.size)
            notice(owner, piece);

        bool has_moved = piece.data != NULL;

        has_moved |= drain(&out);
        has_moved |= drain(&back);
        has_moved |= fill(&back).data != NULL;
        if (!has_moved && !await(client, other, patience))
            return;
    }
}

void relay_end_free(struct relay_end *end)
{
    SSL_free(end->tls);
    end->tls = NULL;
    descriptor_close(&end->socket);
}

#endif
