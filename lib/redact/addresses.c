#include "redact/looks.h"
#include "redact/suspects.h"
#include "redact/syntax.h"

enum {
    USER_INFO_LIMIT = 2048,
    LOCAL_PART_LIMIT = 64,
    DOMAIN_LIMIT = 255,
};

static const struct secrecy password = {SUSPECT_ALWAYS, "password"};

/*
 * People do not escape passwords, so one may hold "/" or "@". It ends at the last "@" before the
 * path. What follows the colon is a port instead if it is all digits.
 */
struct bytes addresses_user_info(struct bytes rest)
{
    const char *colon = NULL;
    const char *at_sign = NULL;

    rest = bytes_head(rest, USER_INFO_LIMIT);
    for (const char *place = rest.data; place < bytes_end(rest); place++) {
        struct bytes ahead = bytes_between(place, bytes_end(rest));

        if (is_blank(*place) || *place == '"' || bytes_starts(ahead, "://") ||
            (*place == '[' && !colon))
            break;

        if (is_one_of(*place, "/?#,'") &&
            (at_sign || !colon || looks_numeric(bytes_between(colon + 1, place))))
            break;

        if (*place == ':' && !colon)
            colon = place;
        if (*place == '@')
            at_sign = place;
    }

    return at_sign ? bytes_between(rest.data, at_sign) : BYTES_ABSENT;
}

const char *addresses_mark_url(struct marks *marks, struct bytes text, const char *place)
{
    struct bytes info = addresses_user_info(bytes_between(place + strlen("://"), bytes_end(text)));
    struct bytes secret = info;

    if (!info.data)
        return place;

    struct bytes user = bytes_cut(&secret, ':');
    const char *at_sign = memchr(user.data, '@', user.size);

    if (at_sign)
        addresses_mark_at_sign(marks, user, at_sign);
    else
        suspects_mark(marks, text, user, (struct secrecy){SUSPECT_IF_RANDOM, "token"});

    if (!bytes_is(secret, "x-oauth-basic"))
        suspects_mark(marks, text, secret, password);

    return bytes_end(info) + 1;
}

/* Letters with accents take two bytes. Scripts that take three are written without spaces. */
static struct bytes local_part_before(struct bytes text, const char *at_sign)
{
    const char *limit = looks_before(text, at_sign, LOCAL_PART_LIMIT).data;
    const char *start = looks_last_word(bytes_between(limit, at_sign), "._+-").data;

    while (start - limit >= 2 && (((unsigned char)start[-2] & 0xE0) == 0xC0 ||
                                  (start[-1] == '\'' && is_letter(start[-2]) && start < at_sign)))
        start = looks_last_word(bytes_between(limit, start - 2), "._+-").data;

    /* The n of an escaped line end is left for the layer in which that is undone. */
    if (start < at_sign && start > text.data && start[-1] == '\\' && is_one_of(*start, "nrtu"))
        start++;

    while (start < at_sign && is_one_of(*start, ".+-"))
        start++;

    return bytes_between(start, at_sign);
}

/* Absent for a version (left-pad@1.3.0), a file (icon@2x.png) or a name with no dot. */
static struct bytes domain_after(struct bytes text, const char *at_sign)
{
    struct bytes domain = looks_take_word(
        bytes_head(bytes_between(at_sign + 1, bytes_end(text)), DOMAIN_LIMIT), ".-");

    while (domain.size && !is_alphanumeric(domain.data[domain.size - 1]))
        domain.size--;

    struct bytes top = looks_last_word(domain, "-");
    struct bytes rest = domain;

    bytes_skip(&rest, "v");

    bool is_version = looks_numeric(bytes_cut(&rest, '.')) && rest.size && is_digit(rest.data[0]);

    if (is_version || top.size < 2 || top.size == domain.size || !is_letter(top.data[0]) ||
        looks_like_file_extension(top) || !is_alphanumeric(domain.data[0]))
        return BYTES_ABSENT;

    return domain;
}

/* USER:PASSWORD@tcp(HOST), as Go's MySQL driver writes it. */
static void mark_driver_password(struct marks *marks, struct bytes text, const char *at_sign)
{
    struct bytes secret =
        looks_last_word(looks_before(text, at_sign, LOCAL_PART_LIMIT), "!#$%&*+-./?@^_~");

    if (secret.data > text.data && secret.data[-1] == ':')
        suspects_mark(marks, text, secret, password);
}

const char *addresses_mark_at_sign(struct marks *marks, struct bytes text, const char *place)
{
    if (bytes_starts(bytes_between(place, bytes_end(text)), "@tcp("))
        mark_driver_password(marks, text, place);

    struct bytes domain = domain_after(text, place);
    struct bytes local = domain.data ? local_part_before(text, place) : BYTES_ABSENT;

    /* git@host is the account that everyone shares, and a@b.copy() multiplies matrices. */
    if (local.size == 0 || bytes_is(local, "git") ||
        bytes_starts(bytes_between(bytes_end(domain), bytes_end(text)), "()") ||
        (local.data > text.data && is_one_of(local.data[-1], "$%")))
        return place;

    marks_add_new(marks, text, bytes_between(local.data, bytes_end(domain)), "email", 0);
    return bytes_end(domain);
}
