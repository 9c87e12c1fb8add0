/* Bytes on their way from a file to a source: the file itself, and what undoes its encodings. */
#ifndef INPUT_FEED_H
#define INPUT_FEED_H

#include "base/digest.h"

/* What all the feeds of one source share. */
struct supply {
    const char *name;
    struct error *error;
    bool follow;

    void (*notice_wait)(void *owner);
    void *owner;

    uint64_t size; /* read so far, as stored */
    struct hasher hasher;
    const char *damage;
};

struct feed {
    /* Gives between one and `room` bytes, or none at the end or on an error. */
    size_t (*read)(struct feed *feed, char *out, size_t room);

    /* Releases what the feed holds, but not the feed or the one inside it. May be NULL. */
    void (*close)(struct feed *feed);

    struct supply *supply;
    struct feed *inner;

    /* What was taken from `inner`, and the part of it that is not used yet. */
    struct buffer input;
    struct bytes unused;
};

/* "-" is standard input. NULL, with the error set, if it cannot be opened. */
struct feed *feed_open_file(struct supply *supply);
struct feed *feed_open_text(struct supply *supply, struct bytes text);

/*
 * Each returns a feed that decodes `inner`, if `head`, which was already taken from it, has the
 * mark of an encoding that it knows. Otherwise it returns NULL, with the error set if this build
 * lacks the library for that mark.
 */
struct feed *feed_decompress(struct feed *inner, struct bytes head);
struct feed *feed_from_utf16(struct feed *inner, struct bytes head);

/* For decoders: a zeroed feed of `size` bytes over `inner`, and a way to add to its `unused`. */
void *feed_wrap(size_t size, struct feed *inner, struct bytes head);
bool feed_refill(struct feed *feed);

void feed_close(struct feed *feed);

#endif
