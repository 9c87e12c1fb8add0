/*
 * Programs list interfaces, routes and sockets over netlink, and with privileges they can change
 * nearly any setting of the kernel the same way. Only the questions are told apart.
 */
#include "assemble/system/connection.h"
#include "assemble/system/outside.h"
#include "assemble/system/state.h"

enum {
    REQUEST_LIMIT = 1 << 16,
    HEADER_SIZE = 16,
    FIRST_REQUEST = 16, /* the types below it only end or pad a message */
    LAST_DIAGNOSIS = 20,
};

/* Routing types come in fours: new, delete, get and set. */
static bool is_question(uint32_t flags, unsigned long type)
{
    return type < FIRST_REQUEST || (flags & SYSTEM_ROUTING && type % 4 == 2) ||
           (flags & SYSTEM_DIAGNOSING && type <= LAST_DIAGNOSIS);
}

/* strace decodes the headers of what is sent, with a name for each type that it can place. */
static bool are_decoded_questions(uint32_t flags, struct bytes printed)
{
    static const char member[] = "nlmsg_type=";

    for (const char *found; (found = bytes_find(printed, bytes_of(member)));) {
        printed = bytes_between(found + strlen(member), printed.data + printed.size);

        struct bytes type = bytes_cut(&printed, ',');
        char digits[8] = "";

        memcpy(digits, type.data, bytes_head(type, sizeof digits - 1).size);
        if (bytes_starts(type, "0")
                ? !is_question(flags, strtoul(digits, NULL, 0))
                : !bytes_contains(type, "_GET") && !bytes_starts(type, "NLMSG_") &&
                      !bytes_is(type, "SOCK_DIAG_BY_FAMILY"))
            return false;
    }

    return true;
}

/* A header starts with the message's size and type, here in little-endian order. */
static bool are_raw_questions(uint32_t flags, struct bytes data)
{
    while (data.size >= HEADER_SIZE) {
        const uint8_t *header = (const uint8_t *)data.data;
        size_t size = header[0] | (size_t)header[1] << 8;

        if (size < HEADER_SIZE || !is_question(flags, header[4] | (unsigned)header[5] << 8))
            return false;
        data = bytes_from(data, (size + 3) / 4 * 4);
    }

    return true;
}

void netlink_take_bytes(struct system *system, struct process *process,
                        const struct bytes_event *bytes)
{
    if (!system->has_netlink || !bytes->written || bytes->failed)
        return;

    const struct handle *handle = handle_find(system, process, bytes->descriptor);
    uint32_t flags = handle && handle->socket ? handle->socket->flags : 0;

    if (!(flags & SYSTEM_NETLINK))
        return;

    buffer_clear(&system->data);
    bytes_event_decode(bytes, REQUEST_LIMIT, &system->data);

    bool asks = bytes_contains(bytes_head(bytes->printed, 32), "{nlmsg_len=")
                    ? are_decoded_questions(flags, bytes->printed)
                    : bytes->size <= system->data.size &&
                          are_raw_questions(flags, buffer_bytes(&system->data));

    if (!asks)
        sight_admit(system, BLIND_FACILITY, BYTES("a netlink request that is not a question"));
}
