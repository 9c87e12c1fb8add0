#include "capture/network/addresses.h"

#include <arpa/nameser.h>

#include "assemble/system/packet.h"

/* RFC 1035, section 4.1. */
#define TYPE_A_CLASS_IN "\0\1\0\1"
#define NAME_OF_THE_QUESTION "\xC0\x0C"
#define ONE_HOUR "\0\0\x0E\x10"

enum {
    FLAG_REPLY = 0x80,
    FLAG_AUTHORITATIVE = 0x04,
    FLAG_RECURSION_DESIRED = 0x01,
    FLAG_RECURSION_AVAILABLE = 0x80,
};

/* The first question, with its type and class. Absent if it is cut or has a pointer. */
static struct bytes first_question(struct bytes query)
{
    struct bytes rest = bytes_from(query, NS_HFIXEDSZ);
    size_t size = 0;

    while (size < rest.size && rest.data[size]) {
        if ((unsigned char)rest.data[size] > NS_MAXLABEL)
            return BYTES_ABSENT;
        size += 1 + (size_t)rest.data[size];
    }
    size += 1 + NS_QFIXEDSZ;
    return size <= rest.size ? bytes_head(rest, size) : BYTES_ABSENT;
}

static void add_header(struct buffer *reply, struct bytes query, bool has_answer)
{
    buffer_set(reply, bytes_head(query, NS_INT16SZ));
    buffer_add_byte(reply, (char)(FLAG_REPLY | FLAG_AUTHORITATIVE |
                                  (query.data[NS_INT16SZ] & FLAG_RECURSION_DESIRED)));
    buffer_add_byte(reply, (char)FLAG_RECURSION_AVAILABLE);
    buffer_add(reply, has_answer ? BYTES("\0\1\0\1\0\0\0\0") : BYTES("\0\1\0\0\0\0\0\0"));
}

bool dns_answer(struct bytes query, struct in_addr (*resolve)(void *owner, const char *name),
                void *owner, struct buffer *reply)
{
    struct bytes question = first_question(query);
    struct buffer name = {0};

    if (!question.data || !packet_dns_query(query, &name)) {
        buffer_free(&name);
        return false;
    }

    bool has_answer =
        bytes_equal(bytes_from(question, question.size - NS_QFIXEDSZ), BYTES(TYPE_A_CLASS_IN));

    add_header(reply, query, has_answer);
    buffer_add(reply, question);

    if (has_answer) {
        struct in_addr address = resolve(owner, buffer_string(&name));

        buffer_add(reply, BYTES(NAME_OF_THE_QUESTION TYPE_A_CLASS_IN ONE_HOUR "\0\4"));
        buffer_add(reply, (struct bytes){(const char *)&address, sizeof address});
    }

    buffer_free(&name);
    return true;
}
