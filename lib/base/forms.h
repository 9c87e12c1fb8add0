/*
 * The forms in which bytes may hide in a text: plain, in base64, hex or base32 from any place in a
 * group, or in base64 inside base64 or hex. One table serves both directions. A few values are
 * written in every form and looked for, by searcher.h. Whole files are too much for that, so there
 * the text is read back from every form.
 */
#ifndef BASE_FORMS_H
#define BASE_FORMS_H

#include "base/buffer.h"

/* Forms are numbered, the likely ones first. */
enum {
    FORM_PLAIN,
    FORM_FIRST_UNLIKELY = 5,
};

/* Whether it may stand between the digits of some form. A host name has its dots. */
static inline bool form_is_separator(char byte)
{
    static const bool separators[256] = {
        ['\n'] = true, ['\r'] = true, [' '] = true, [':'] = true, ['.'] = true};

    return separators[(unsigned char)byte];
}

/*
 * Replaces `out` with one form of `value`, less the digits at either end that depend on the bytes
 * around it. Values of one size have forms of one size. False past the last form.
 */
bool form_write(struct buffer *out, size_t form, struct bytes value);

/* Whether the digits that form_write leaves out can hold some bits of the value. */
bool form_has_edges(size_t form);

struct form_reader;

struct form_reader *form_reader_new(void);
void form_reader_free(struct form_reader *reader);

/* `encoding` is the outermost: "plain", "url", "base64", "hex" or "base32". */
typedef void form_visitor(void *owner, struct bytes reading, const char *encoding);

/*
 * Calls `visit` with `text`, with each layer of its escapes undone, and with all that its runs of
 * digits could mean. That takes up to forty times its size in memory.
 */
void form_reader_read(struct form_reader *reader, struct bytes text, form_visitor *visit,
                      void *owner);

#endif
