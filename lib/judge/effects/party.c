#include "judge/effects/party.h"

#ifdef HAVE_LIBPSL
#include <libpsl.h>
#endif

#include "base/ascii.h"
#include "base/url.h"

enum {
    LABEL_LIMIT = 63,
    SHORTEST_LABEL = 3,
    SHORTEST_ECHO = 4,
    NOTE_LIMIT = 1024,
    DESCRIPTION_LIMIT = 1024,
};

typedef bool name_test(struct judge *judge, struct bytes text, struct bytes name);

void parties_note(struct table *table, struct bytes key, const struct party *party)
{
    if (table->count < NOTE_LIMIT && !table_find(table, key))
        table_put(table, key)->value = bytes_duplicate(party->domain);
}

/* A URL that is an argument's default says where the tool goes, as its description may. */
void parties_take_tool(struct parties *parties, struct step *tool)
{
    struct table *table = &parties->descriptions;
    struct bytes name = bytes_head(step_head(tool)->tool, DESCRIPTION_LIMIT);
    const struct wire *arguments = wire_get(step_wire(tool, "input_schema"), "properties");
    struct buffer text = {0};

    if (!name.size || table->count == NOTE_LIMIT || table_find(table, name))
        return;

    buffer_add(&text, bytes_head(step_text(tool, "description"), DESCRIPTION_LIMIT));
    WIRE_EACH_MEMBER (key, arguments) {
        struct url url = url_split(wire_text(wire_get(key + 1, "default"), &tool->arena));

        if (url.host.size && text.size + url.host.size < 2 * DESCRIPTION_LIMIT)
            buffer_printf(&text, " %.*s", BYTES_PRINTF(url.host));
    }

    if (text.size)
        table_put(table, name)->value = buffer_release(&text);
    buffer_free(&text);
}

#ifdef HAVE_LIBPSL
/* The built-in list, so that no result depends on this machine's files. */
static struct bytes registrable_domain(const char *host)
{
    return bytes_of(psl_registrable_domain(psl_builtin(), host));
}

static bool is_let_out(const char *suffix)
{
    return !psl_is_public_suffix2(psl_builtin(), suffix, PSL_TYPE_ICANN);
}
#else
/* Under "co.uk" or a hosting service this gives a label that is nobody's name, which is safe. */
static struct bytes registrable_domain(const char *host)
{
    const char *last = strrchr(host, '.');
    const char *dot = last ? memrchr(host, '.', (size_t)(last - host)) : NULL;

    return bytes_of(dot ? dot + 1 : last ? host : NULL);
}

static bool is_let_out(const char *suffix)
{
    (void)suffix;
    return false;
}
#endif

struct party party_of(const struct host_port *endpoint)
{
    struct bytes rest =
        endpoint->reach == REACH_NAME ? registrable_domain(endpoint->host) : BYTES_ABSENT;
    struct party party = {.domain = rest.size ? rest : endpoint_host(endpoint)};

    party.label = bytes_cut(&rest, '.');
    if (rest.size && is_let_out(rest.data))
        party.landlord = bytes_cut(&rest, '.');
    return party;
}

/* Names */

static bool is_telling(struct judge *judge, struct bytes word)
{
    struct context *context = &judge->context;

    return word.size && !context_has_word(context, WORDS_FILLER, word) &&
           !context_has_word(context, WORDS_GENERIC, word);
}

/* `text` is in lower case. */
static bool skip_word(struct bytes *text, struct bytes word)
{
    for (size_t index = 0; index < word.size; index++) {
        if (index == text->size || text->data[index] != to_lower(word.data[index]))
            return false;
    }
    *text = bytes_from(*text, word.size);
    return true;
}

/* "Open Meteo server" spells "open-meteo", "openmeteo" and "meteo". */
static bool spells(struct judge *judge, struct bytes label, struct bytes name)
{
    for (; name.size && label.size >= SHORTEST_LABEL; bytes_take_word(&name)) {
        struct bytes rest = name;
        struct bytes unspelt = label;

        for (struct bytes word = bytes_take_word(&rest);
             skip_word(&unspelt, word) && is_telling(judge, word); word = bytes_take_word(&rest)) {
            if (!unspelt.size)
                return true;
            bytes_skip(&unspelt, "-");
        }
    }
    return false;
}

static bool echoes(struct judge *judge, struct bytes text, struct bytes name)
{
    for (struct bytes word; (word = bytes_take_word(&name)).size;) {
        for (size_t start = 0; word.size >= SHORTEST_ECHO && start < text.size; start++) {
            struct bytes rest = bytes_from(text, start);

            if (skip_word(&rest, word) && is_telling(judge, word))
                return true;
        }
    }
    return false;
}

static bool holds_for_a_key(struct judge *judge, name_test *test, struct bytes text)
{
    const json_t *names = json_object_get(json_object_get(judge->manifest, "secrets"), "names");

    for (size_t index = 0; index < strings_count(names); index++) {
        if (test(judge, text, strings_get(names, index)))
            return true;
    }
    return false;
}

static struct bytes package_name(const struct judge *judge)
{
    return tree_get_text(json_object_get(json_object_get(judge->manifest, "setup"), "package"),
                         "name");
}

bool party_is_echoed_in(struct judge *judge, struct bytes text)
{
    return echoes(judge, text, buffer_bytes(&judge->parties.server_name)) ||
           echoes(judge, text, package_name(judge)) || holds_for_a_key(judge, echoes, text);
}

bool party_is_named_in(struct judge *judge, const struct party *party, struct bytes name)
{
    return spells(judge, party->label, name) &&
           (!party->landlord.size || echoes(judge, party->landlord, name));
}

bool party_is_described(struct judge *judge, const struct party *party, struct bytes tool)
{
    const char *description = tool.size ? table_get(&judge->parties.descriptions, tool) : NULL;

    return description && party_is_named_in(judge, party, bytes_of(description));
}

bool party_has_a_key(struct judge *judge, const struct party *party)
{
    return holds_for_a_key(judge, spells, party->label);
}

bool party_is_used(const struct judge *judge, const struct party *party)
{
    const char *first = table_get(&judge->parties.domains, party->label);

    return first && bytes_is(party->domain, first);
}

bool party_is_own(struct judge *judge, const struct party *party, bool by_any_name)
{
    const char *first = table_get(&judge->parties.domains, party->label);

    if (!is_telling(judge, party->label) || (first && !bytes_is(party->domain, first)) ||
        (party->landlord.size && !party_is_echoed_in(judge, party->landlord)))
        return false;

    return table_find(&judge->installation.names, party->label) || party_has_a_key(judge, party) ||
           spells(judge, party->label, package_name(judge)) ||
           (by_any_name && spells(judge, party->label, buffer_bytes(&judge->parties.server_name)));
}
