#include "base/buffer.h"
#include "base/table.h"
#include "base/url.h"
#include "capture/network/addresses.h"
#include "capture/process/program.h"
#include "redact/looks.h"
#include "json/tree.h"

/* A URL on the loopback under such a name is where the server itself means to listen. */
static const char *const own_address_names[] = {
    "redirect", "callback", "listen", "bind", "public", "origin", "issuer", NULL,
};

struct port_search {
    struct named_sink sink;
    bool is_in_reply;
    bool may_be_own; /* the value in hand */

    /*
     * The keys are ports. One that is also given by itself, as in PORT=3000, may be the
     * server's.
     */
    struct table bare_ports;
};

typedef void value_reader(struct port_search *search, const char *name, struct bytes text);

/* What comes before the first colon of "14:30" or "2026-09-21T14:30". */
static bool is_time(struct bytes host)
{
    return bytes_has_only(host, DIGITS "-T");
}

/* The loopback is the server's to use, so only what is plainly another web service is served. */
static bool is_local_service(const struct port_search *search, const struct url *url)
{
    uint16_t port = url_port(url);

    return url_is_web(url) && !search->is_in_reply && !search->may_be_own &&
           !table_find(&search->bare_ports, TABLE_KEY(port));
}

/* A URL, or HOST:PORT. FILE:LINE has that form too, and costs only a socket. */
static void read_word(struct port_search *search, struct bytes word)
{
    const char *mark = bytes_find(word, BYTES("://"));
    struct url url = mark ? url_split(word) : url_split_at_authority(word);

    /* As in jdbc:postgresql://host:5432. */
    if (mark && !url.host.size)
        url = url_split_at_authority(bytes_between(mark + strlen("://"), bytes_end(word)));

    bool is_pair = !search->is_in_reply && url_port(&url) && !is_time(url.host);

    if (url.host.size && (url_is_loopback(&url) ? is_local_service(search, &url) : mark || is_pair))
        search->sink.serve(search->sink.owner, url.host, url_port(&url));
}

static void read_words(struct port_search *search, struct bytes text)
{
    while (text.size) {
        struct bytes word = looks_take_word(text, "-._~:/@[]%+!$*");

        if (bytes_contains(word, ":"))
            read_word(search, word);
        text = bytes_from(text, word.size ? word.size : 1);
    }
}

static void read_bare_port(struct port_search *search, const char *name, struct bytes text)
{
    size_t size = strlen(name);
    uint16_t port;

    if (size >= strlen("port") && strcasecmp(name + size - strlen("port"), "port") == 0 &&
        url_read_port(text, &port)) {
        table_put(&search->bare_ports, TABLE_KEY(port));
        search->sink.serve(search->sink.owner, BYTES(""), port);
    }
}

static void read_hosts(struct port_search *search, const char *name, struct bytes text)
{
    search->may_be_own = false;
    EACH_STRING (own, own_address_names)
        search->may_be_own |= strcasestr(name, own) != NULL;

    if (bytes_has_only(text, DIGITS ".") && !bytes_starts(text, "127."))
        search->sink.serve(search->sink.owner, text, 0);
    else
        read_words(search, text);
}

static void read_each(struct port_search *search, const char *name, json_t *value,
                      value_reader *read)
{
    char room[INTEGER_SIZE];

    if (json_is_integer(value))
        read(search, name, integer_spell(room, json_integer_value(value)));
    else if (json_is_string(value))
        read(search, name, tree_text(value));

    TREE_EACH (inner, value)
        read_each(search, name, inner, read);
    TREE_EACH_MEMBER (key, inner, value)
        read_each(search, key, inner, read);
}

void named_in_values(struct named_sink sink, json_t *values)
{
    struct port_search search = {sink};

    read_each(&search, "", values, read_bare_port);
    read_each(&search, "", values, read_hosts);
    table_free(&search.bare_ports, NULL);
}

void named_in_reply(struct named_sink sink, const struct words *headers, struct bytes body)
{
    struct port_search search = {sink, .is_in_reply = true};

    for (size_t index = 0; headers && index < headers->count; index++)
        read_words(&search, bytes_of(headers->items[index]));
    read_words(&search, body);
}
