#include "input/common/open_flags.h"

#include "input/system_event.h"

enum {
    LINUX_ACCESS_MODE = 03,
    LINUX_CREAT = 0100,
    LINUX_EXCL = 0200,
    LINUX_PATH = 010000000,
};

static const uint32_t access_modes[] = {
    SYSTEM_READS,
    SYSTEM_WRITES,
    SYSTEM_READS | SYSTEM_WRITES,
    0,
};

static const struct {
    uint32_t bits;
    uint32_t flag;
} meanings[] = {
    {LINUX_CREAT, SYSTEM_CREATES},    {LINUX_CREAT | LINUX_EXCL, SYSTEM_CREATED},
    {01000, SYSTEM_TRUNCATES},        {02000, SYSTEM_APPENDS},
    {02000000, SYSTEM_CLOSE_ON_EXEC}, {020000000, SYSTEM_NAMELESS},
};

uint32_t open_flags_decode(uint64_t flags)
{
    if (flags & LINUX_PATH)
        return 0;

    uint32_t decoded = access_modes[flags & LINUX_ACCESS_MODE];

    for (size_t index = 0; index < COUNT_OF(meanings); index++) {
        if ((flags & meanings[index].bits) == meanings[index].bits)
            decoded |= meanings[index].flag;
    }
    return decoded;
}
