#include "judge/policy/glob.h"

/* The first place from `start` on where what follows a star could begin to match. */
static size_t next_chance(char wanted, struct bytes text, size_t start)
{
    if (glob_is_special(wanted))
        return start;

    const char *found = memchr(text.data + start, wanted, text.size - start);

    return found ? (size_t)(found - text.data) : text.size;
}

bool glob_match(struct bytes pattern, struct bytes text)
{
    size_t at = 0;
    size_t after_star = 0;
    size_t star_reach = 0;

    for (size_t taken = 0; taken < text.size;) {
        bool more = at < pattern.size;

        if (more && pattern.data[at] == '*') {
            after_star = ++at;
            if (after_star == pattern.size)
                return true;

            taken = star_reach = next_chance(pattern.data[at], text, taken);
            continue;
        }

        size_t escape = more && pattern.data[at] == '\\' && at + 1 < pattern.size;

        if (more && (pattern.data[at] == '?' || pattern.data[at + escape] == text.data[taken])) {
            at += escape + 1;
            taken++;
        } else if (after_star) {
            at = after_star;
            taken = star_reach = next_chance(pattern.data[at], text, star_reach + 1);
        } else {
            return false;
        }
    }

    while (at < pattern.size && pattern.data[at] == '*')
        at++;
    return at == pattern.size;
}

void glob_escape(struct buffer *out, struct bytes text)
{
    for (size_t index = 0; index < text.size; index++) {
        if (glob_is_special(text.data[index]))
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, text.data[index]);
    }
}
