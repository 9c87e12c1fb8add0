/* SipHash-1-3. OpenSSL has it only behind a context that costs more than hashing a short key. */
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/table.h"

static uint64_t secret[2];

__attribute__((constructor)) static void choose_secret(void)
{
    if (getentropy(secret, sizeof secret) != 0)
        secret[0] = (uint64_t)time(NULL) ^ (uintptr_t)&secret;
}

static inline uint64_t rotate(uint64_t word, unsigned bits)
{
    return word << bits | word >> (64 - bits);
}

static inline void mix(uint64_t state[4])
{
    state[0] += state[1];
    state[2] += state[3];
    state[1] = rotate(state[1], 13) ^ state[0];
    state[3] = rotate(state[3], 16) ^ state[2];
    state[0] = rotate(state[0], 32);

    state[2] += state[1];
    state[0] += state[3];
    state[1] = rotate(state[1], 17) ^ state[2];
    state[3] = rotate(state[3], 21) ^ state[0];
    state[2] = rotate(state[2], 32);
}

static inline void absorb(uint64_t state[4], uint64_t word)
{
    state[3] ^= word;
    mix(state);
    state[0] ^= word;
}

uint64_t table_hash(struct bytes key)
{
    uint64_t state[4] = {
        secret[0] ^ UINT64_C(0x736f6d6570736575),
        secret[1] ^ UINT64_C(0x646f72616e646f6d),
        secret[0] ^ UINT64_C(0x6c7967656e657261),
        secret[1] ^ UINT64_C(0x7465646279746573),
    };
    uint64_t word;
    size_t offset = 0;

    for (; offset + sizeof word <= key.size; offset += sizeof word) {
        memcpy(&word, key.data + offset, sizeof word);
        absorb(state, word);
    }

    word = (uint64_t)key.size << 56;
    for (unsigned shift = 0; offset < key.size; offset++, shift += 8)
        word |= (uint64_t)(unsigned char)key.data[offset] << shift;
    absorb(state, word);

    state[2] ^= 0xff;
    mix(state);
    mix(state);
    mix(state);
    return state[0] ^ state[1] ^ state[2] ^ state[3];
}
