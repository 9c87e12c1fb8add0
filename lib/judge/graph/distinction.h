/* How unlikely it is that a client would come up with a piece of text by itself. */
#ifndef JUDGE_GRAPH_DISTINCTION_H
#define JUDGE_GRAPH_DISTINCTION_H

#include "mcpsift/bytes.h"

enum distinction {
    DISTINCTION_NONE,  /* "true", 12, "utf-8", "README.md", a date */
    DISTINCTION_WORD,  /* "apollo", 1347: links only when both sides call it an identifier */
    DISTINCTION_NAME,  /* "notes.txt", "Ada Lovelace": links only as a whole argument */
    DISTINCTION_UNIQUE /* "ds-7f3a91c2", "src/cart/total.c": links wherever it appears */
};

enum {
    SHORTEST_NAME = 5, /* a shorter token is a word at most */
};

/* For text without white space. */
enum distinction distinction_of_token(struct bytes token);

/* For text with white space in it: a title, a line or a whole document. */
enum distinction distinction_of_phrase(struct bytes phrase);

/* What a key says about the value under it. */
enum role {
    ROLE_PLAIN,
    ROLE_IDENTIFIER, /* "id", "issue_number", "nextCursor" */
    ROLE_CATEGORY,   /* "status", "mimeType": one of a few choices, which the client may know */
    ROLE_COMMAND,    /* "command", "sql": the names of files and tables in it are its arguments */
    ROLE_GROUPING,   /* "correlation_id": it groups calls and says nothing of cause */
};

enum role role_of_key(struct bytes key);

/* Every byte of every result is looked up here. */
enum byte_kind {
    BYTE_MARK, /* punctuation that is none of the others */
    BYTE_DOT,
    BYTE_SLASH,
    BYTE_JOINER,
    BYTE_DIGIT,
    BYTE_FOREIGN, /* outside ASCII */
    BYTE_CAPITAL,

    /* Plain words are made of these two, and only they have the bit of BYTE_SMALL. */
    BYTE_SMALL = 8,
    BYTE_SEPARATOR, /* ends a token */
};

extern const uint8_t byte_kinds[256];

static inline enum byte_kind byte_kind(char byte)
{
    return (enum byte_kind)byte_kinds[(unsigned char)byte];
}

/* How many bytes at the front are small letters and separators. */
size_t distinction_plain_prefix(struct bytes text);

#endif
