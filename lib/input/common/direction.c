#include "input/common/direction.h"

#include "base/ascii.h"

/* In lower case and without separators, so that an arrow is only its head. */
static const char *const *const words[] = {
    [DIRECTION_FROM_CLIENT] =
        (const char *const[]){"client", "c2s", "c>s", "s<c", "client>server", "server<client",
                              "clienttoserver", "fromclient", "toserver", "stdin", "client>",
                              ">server", NULL},
    [DIRECTION_FROM_SERVER] =
        (const char *const[]){"server", "s2c", "s>c", "c<s", "server>client", "client<server",
                              "servertoclient", "fromserver", "toclient", "stdout", "server>",
                              ">client", "<server", NULL},
    [DIRECTION_OUTWARD] = (const char *const[]){">", "out", "outgoing", "outbound", "output",
                                                "send", "sent", "sending", "write", "tx", NULL},
    [DIRECTION_INWARD] = (const char *const[]){"<", "in", "incoming", "inbound", "input", "recv",
                                               "receive", "received", "read", "rx", NULL},
};

static char take_letter(struct bytes *rest)
{
    if (bytes_skip(rest, "→"))
        return '>';
    if (bytes_skip(rest, "←"))
        return '<';

    char letter = to_lower(rest->data[0]);

    *rest = bytes_from(*rest, 1);
    return letter;
}

enum direction direction_named(struct bytes word)
{
    char letters[24];
    size_t size = 0;

    while (word.size && size < sizeof letters) {
        char letter = take_letter(&word);
        bool repeated_head = size && letter == letters[size - 1] && strchr("<>", letter);

        if (!strchr(" -_=", letter) && !repeated_head)
            letters[size++] = letter;
    }

    for (enum direction direction = DIRECTION_FROM_CLIENT; direction < COUNT_OF(words);
         direction++) {
        if (bytes_among((struct bytes){letters, size}, words[direction]))
            return direction;
    }
    return DIRECTION_NONE;
}

enum direction direction_reversed(enum direction direction)
{
    static const enum direction reversed[] = {
        [DIRECTION_FROM_CLIENT] = DIRECTION_FROM_SERVER,
        [DIRECTION_FROM_SERVER] = DIRECTION_FROM_CLIENT,
        [DIRECTION_OUTWARD] = DIRECTION_INWARD,
        [DIRECTION_INWARD] = DIRECTION_OUTWARD,
    };

    return reversed[direction];
}

enum side viewpoint_sender(struct viewpoint *viewpoint, enum direction direction,
                           struct bytes method)
{
    if (direction == DIRECTION_NONE)
        return SIDE_UNKNOWN;
    if (direction == DIRECTION_FROM_CLIENT || direction == DIRECTION_FROM_SERVER)
        return direction == DIRECTION_FROM_CLIENT ? SIDE_CLIENT : SIDE_SERVER;

    if (viewpoint->of_client == DIRECTION_NONE) {
        enum side sender = method.size ? method_sender(method) : SIDE_UNKNOWN;

        if (sender == SIDE_UNKNOWN)
            return SIDE_UNKNOWN;
        viewpoint->of_client = sender == SIDE_CLIENT ? direction : direction_reversed(direction);
    }
    return direction == viewpoint->of_client ? SIDE_CLIENT : SIDE_SERVER;
}
