#include "capture/task/placeholders.h"

#include "base/pattern.h"

struct filler {
    const json_t *names;
    bool only_checking;
    struct error *error;
};

json_t *placeholders_new(const char *project, const char *home, const char *unique)
{
    return json_pack("{s[o] s[o] s[s]}", "project", tree_string(bytes_of(project)), "home",
                     tree_string(bytes_of(home)), "unique", unique);
}

static json_t *child(const json_t *parent, struct bytes token)
{
    struct buffer key = {0};
    int64_t index;

    if (json_is_array(parent))
        return bytes_to_integer(token, &index) ? json_array_get(parent, (size_t)index) : NULL;

    while (token.size) {
        if (bytes_skip(&token, "~1"))
            buffer_add_byte(&key, '/');
        else if (bytes_skip(&token, "~0"))
            buffer_add_byte(&key, '~');
        else
            buffer_add(&key, bytes_take(&token, 1));
    }

    json_t *member = json_object_get(parent, buffer_string(&key));

    buffer_free(&key);
    return member;
}

json_t *placeholders_look_up(const json_t *sources, struct bytes pointer)
{
    TREE_EACH (value, sources) {
        struct bytes rest = pointer;

        bytes_skip(&rest, "/");
        while (value && rest.size)
            value = child(value, bytes_cut(&rest, '/'));
        if (value)
            return value;
    }
    return NULL;
}

void placeholders_write_value(struct buffer *out, const json_t *value)
{
    if (tree_text(value).data)
        buffer_add(out, tree_text(value));
    else if (value)
        tree_write(out, value, 0);
}

/* A new reference, or NULL if it is no number and should be. */
static json_t *convert(json_t *value, struct bytes conversion)
{
    struct buffer text = {0};

    if (!value || !conversion.size)
        return json_deep_copy(value);

    placeholders_write_value(&text, value);
    value = bytes_is(conversion, "|text") ? tree_string(buffer_bytes(&text))
                                          : tree_parse_literally(buffer_bytes(&text));
    buffer_free(&text);

    if (bytes_is(conversion, "|text") || json_is_number(value) || tree_literal(value).data)
        return value;

    json_decref(value);
    return NULL;
}

static struct bytes take_conversion(struct bytes *reference)
{
    const char *conversion = bytes_ends(*reference, "|text")     ? "|text"
                             : bytes_ends(*reference, "|number") ? "|number"
                                                                 : "";

    reference->size -= strlen(conversion);
    return bytes_of(conversion);
}

/* A new reference. */
static json_t *resolve(const struct filler *filler, struct bytes reference)
{
    struct bytes pointer = reference;
    struct bytes conversion = take_conversion(&pointer);
    struct bytes name = bytes_cut(&pointer, '/');
    json_t *sources = json_object_getn(filler->names, name.data, name.size);
    json_t *value = filler->only_checking
                        ? json_incref(sources)
                        : convert(placeholders_look_up(sources, pointer), conversion);

    if (!value && filler->only_checking)
        error_set(filler->error,
                  "${%.*s} is not project, home, unique or the name of an earlier step; "
                  "write $${ for a plain ${",
                  BYTES_PRINTF(name));
    else if (!value)
        error_set(filler->error, "the earlier result has no ${%.*s}", BYTES_PRINTF(reference));
    return value;
}

static json_t *fill_string(const struct filler *filler, struct bytes text)
{
    struct buffer out = {0};
    json_t *whole = NULL;

    for (struct bytes rest = text; rest.size;) {
        if (bytes_skip(&rest, "$${")) {
            buffer_add_string(&out, "${");
        } else if (bytes_starts(rest, "${") && bytes_contains(rest, "}")) {
            bytes_skip(&rest, "${");
            struct bytes reference = bytes_cut(&rest, '}');
            json_t *value = resolve(filler, reference);

            /* A placeholder that is the whole string keeps its value's type. */
            if (reference.size + strlen("${}") == text.size)
                whole = json_incref(value);

            placeholders_write_value(&out, value);
            json_decref(value);
        } else {
            buffer_add(&out, bytes_take(&rest, 1));
        }
    }

    json_t *filled = whole ? whole : tree_string(buffer_bytes(&out));

    buffer_free(&out);
    return filled;
}

static json_t *quote_string(struct bytes text)
{
    struct buffer out = {0};

    for (; text.size; text = bytes_from(text, 1)) {
        buffer_add_string(&out, bytes_starts(text, "${") ? "$" : "");
        buffer_add_byte(&out, text.data[0]);
    }

    return tree_adopt(&out);
}

/* With no filler, it quotes. */
static json_t *fill(const struct filler *filler, const json_t *value)
{
    if (tree_text(value).data)
        return filler ? fill_string(filler, tree_text(value)) : quote_string(tree_text(value));

    json_t *copy = json_copy((json_t *)value);
    json_t *part;
    const char *key;
    size_t index;

    json_array_foreach (copy, index, part)
        json_array_set_new(copy, index, fill(filler, part));
    json_object_keylen_foreach (copy, key, index, part)
        json_object_setn_new(copy, key, index, fill(filler, part));
    return copy;
}

bool placeholders_check(const json_t *value, const json_t *names, struct error *error)
{
    json_decref(fill(&(struct filler){names, true, error}, value));
    return !error_is_set(error);
}

json_t *placeholders_fill(const json_t *value, const json_t *names, struct error *error)
{
    json_t *filled = fill(&(struct filler){names, false, error}, value);

    if (!error_is_set(error))
        return filled;

    json_decref(filled);
    return NULL;
}

json_t *placeholders_quote(const json_t *value)
{
    return fill(NULL, value);
}

void placeholders_write_text(struct buffer *out, const json_t *reply)
{
    const json_t *whole = json_array_get(reply, json_array_size(reply) - 1);
    json_t *block;
    size_t index;

    buffer_add(out, tree_get_text(whole, "message"));
    json_array_foreach (json_object_get(whole, "content"), index, block) {
        buffer_add_string(out, index ? "\n" : "");
        buffer_add(out, tree_get_text(block, "text"));
    }
}

json_t *placeholders_take(struct bytes pattern, struct bytes text)
{
    struct pattern *compiled = pattern_new(pattern, 0, &(struct error){0});
    bool matches = compiled && pattern_search(compiled, text, 0) == PATTERN_MATCH;
    json_t *taken = matches ? tree_string(pattern_group(compiled, 1)) : NULL;

    pattern_free(compiled);
    return taken;
}

void placeholders_name_reply(json_t *names, const json_t *step, json_t *reply)
{
    const char *name = tree_get_text(step, "name").data;
    struct buffer text = {0};

    if (!name)
        return;

    json_t *sources = json_copy(reply);
    json_t *taken = json_object();

    placeholders_write_text(&text, reply);
    TREE_EACH_MEMBER (key, pattern, json_object_get(step, "take"))
        json_object_set_new(taken, key, placeholders_take(tree_text(pattern), buffer_bytes(&text)));

    json_array_append_new(sources, taken);
    json_object_set_new(names, name, sources);
    buffer_free(&text);
}
