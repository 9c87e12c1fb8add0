#include "redact/marks.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "redact/looks.h"
#include "step/placeholder.h"

enum {
    /* Longer than a date with its hour, which is not made of words either. */
    WORD_MINIMUM = 14,
};

static bool lies_in_placeholder(struct bytes text, struct bytes place)
{
    const char *open = place.data;

    while (*open != '[' && open > text.data && place.data - open < PLACEHOLDER_LIMIT)
        open--;

    struct bytes placeholder = placeholder_at(bytes_between(open, bytes_end(text)));

    return placeholder.data && bytes_end(place) <= bytes_end(placeholder);
}

struct mark *marks_add(struct marks *marks, struct bytes text, struct bytes place,
                       struct secret *secret)
{
    if (place.size == 0 || lies_in_placeholder(text, place))
        return NULL;

    struct mark mark = {place.data, bytes_end(place), secret, (uint32_t)marks->count, 0};

    for (int step = 0; step < 3 && mark.start > text.data && utf8_is_continuation(*mark.start);
         step++)
        mark.start--;
    for (int step = 0; step < 3 && mark.end < bytes_end(text) && utf8_is_continuation(*mark.end);
         step++)
        mark.end++;

    LIST_ADD(marks, mark);
    return &marks->items[marks->count - 1];
}

struct mark *marks_add_new(struct marks *marks, struct bytes text, struct bytes value,
                           const char *kind, unsigned traits)
{
    if (value.size == 0 || lies_in_placeholder(text, value) ||
        redact_settings_keep(marks->settings, value) ||
        (marks->settings->keeps_people && looks_listed(bytes_of(kind), " email user ")))
        return NULL;

    return marks_add(marks, text, value, secrets_add(marks->secrets, value, kind, traits));
}

void marks_learn_words(struct marks *marks, struct bytes value, const char *kind)
{
    for (struct bytes rest = value; rest.size;) {
        struct bytes placeholder = placeholder_at(rest);
        struct bytes word = looks_take_word(rest, "+/_-");

        if (word.size < value.size && word.size >= WORD_MINIMUM && looks_random(word) &&
            !looks_numeric(word) && !looks_like_path(word) &&
            !redact_settings_keep(marks->settings, word))
            secrets_add(marks->secrets, word, kind, SECRET_SPREADS);

        rest = bytes_from(rest, placeholder.size ? placeholder.size : word.size ? word.size : 1);
    }
}

/* Of two marks on the same text, the later was found with more escapes undone. */
static int compare_marks(const void *left_pointer, const void *right_pointer)
{
    const struct mark *left = left_pointer;
    const struct mark *right = right_pointer;

    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;

    return (left->order < right->order) - (left->order > right->order);
}

/* Sorts the marks from `first` on, and makes one of those that overlap. The longest names it. */
static void marks_settle(struct marks *marks, size_t first)
{
    if (marks->count - first < 2)
        return;

    qsort(marks->items + first, marks->count - first, sizeof *marks->items, compare_marks);

    struct mark *last = marks->items + first;
    ptrdiff_t longest = last->end - last->start;

    for (size_t index = first + 1; index < marks->count; index++) {
        struct mark mark = marks->items[index];

        if (mark.start >= last->end) {
            *++last = mark;
            longest = mark.end - mark.start;
            continue;
        }

        if (mark.end - mark.start > longest) {
            longest = mark.end - mark.start;
            last->secret = mark.secret;
        }

        if (mark.end > last->end)
            last->end = mark.end;
    }

    marks->count = (size_t)(last - marks->items) + 1;
    for (size_t index = first; index < marks->count; index++)
        marks->items[index].order = (uint32_t)index;
}

void marks_move_out(struct marks *marks, size_t first, struct bytes plain, struct bytes text,
                    enum escaping escaping)
{
    if (marks->count == first)
        return;

    struct unescape_cursor cursor = unescape_cursor_of(text, escaping, plain.data);

    marks_settle(marks, first);
    for (size_t index = first; index < marks->count; index++) {
        struct mark *mark = &marks->items[index];

        mark->start = unescape_cursor_move(&cursor, mark->start, false);
        mark->end = unescape_cursor_move(&cursor, mark->end, true);
    }
}

static void add_quote(struct buffer *out, uint32_t quoting)
{
    if (quoting == 0)
        return;

    for (size_t count = (size_t)1 << (quoting - 1); count > 1; count--)
        buffer_add_byte(out, '\\');
    buffer_add_byte(out, '"');
}

void marks_apply(struct marks *marks, struct bytes text, struct buffer *out)
{
    const char *done = text.data;

    marks_settle(marks, 0);
    for (size_t index = 0; index < marks->count; index++) {
        const struct mark *mark = &marks->items[index];

        buffer_add(out, bytes_between(done, mark->start));
        add_quote(out, mark->quoting);
        buffer_add(out, secrets_placeholder(marks->secrets, mark->secret));
        add_quote(out, mark->quoting);
        done = mark->end;
    }

    buffer_add(out, bytes_between(done, bytes_end(text)));
}
