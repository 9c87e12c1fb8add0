/* Dialects, identifiers and anchors, and the references that point at them. */
#include "base/memory.h"
#include "base/url.h"
#include "judge/schema/model.h"

enum {
    URI_LIMIT = 1024,
    RESOURCE_LIMIT = 5000,

    /* How many members all of a schema's pointers together may pass over. */
    POINTER_BUDGET = 10000000,
};

static const struct {
    const char *uri;
    enum schema_dialect dialect;
} dialects[] = {
    {"json-schema.org/draft/2020-12/schema", SCHEMA_2020_12},
    {"json-schema.org/draft-07/schema", SCHEMA_DRAFT_07},
};

/* Takes `out` back to just after its last slash, but not into the first `floor` bytes. */
static void drop_to_slash(struct buffer *out, size_t floor)
{
    while (out->size > floor && out->data[out->size - 1] != '/')
        out->size--;
}

static void add_segments(struct buffer *out, size_t floor, struct bytes path)
{
    while (path.size) {
        struct bytes whole = path;
        struct bytes segment = bytes_head(whole, bytes_cut(&path, '/').size + 1);

        if (bytes_is(segment, "..") || bytes_is(segment, "../")) {
            if (out->size > floor + 1)
                out->size--;
            drop_to_slash(out, floor);
        } else if (!bytes_is(segment, ".") && !bytes_is(segment, "./")) {
            buffer_add(out, segment);
        }
    }
}

static void add_part(struct buffer *out, const char *before, struct bytes part, const char *after)
{
    if (!part.data)
        return;

    buffer_add_string(out, before);
    buffer_add(out, part);
    buffer_add_string(out, after);
}

void uri_resolve(struct buffer *out, struct bytes base_text, struct bytes reference_text)
{
    struct url base = url_split(base_text);
    struct url reference = url_split(reference_text);
    bool is_rooted = reference.scheme.data || reference.authority.data;

    buffer_clear(out);
    add_part(out, "", reference.scheme.data ? reference.scheme : base.scheme, ":");
    add_part(out, "//", is_rooted ? reference.authority : base.authority, "");

    size_t floor = out->size;

    if (!is_rooted && !reference.path.size) {
        buffer_add(out, base.path);
        add_part(out, "?", reference.query.data ? reference.query : base.query, "");
        return;
    }

    if (!is_rooted && !bytes_starts(reference.path, "/")) {
        buffer_add(out, base.authority.data ? url_web_path(&base) : base.path);
        drop_to_slash(out, floor);
    }

    add_segments(out, floor, reference.path);
    add_part(out, "?", reference.query, "");
}

struct resource *resource_new(struct schema *schema, struct bytes uri, const struct wire *root,
                              enum schema_dialect dialect)
{
    struct resource *resource = arena_new(&schema->arena, sizeof *resource);
    struct table_entry *entry = table_put(&schema->resources, uri);

    *resource = (struct resource){.uri = entry->key, .root = root, .dialect = dialect};
    if (!entry->value)
        entry->value = resource;

    LIST_ADD(&schema->tables, &resource->anchors);
    LIST_ADD(&schema->tables, &resource->dynamic_anchors);
    return resource;
}

/* Leaves `dialect` alone if the node names none. False if it names one that is not known. */
static bool read_dialect(struct schema *schema, const struct node *node,
                         enum schema_dialect *dialect)
{
    struct bytes rest = wire_text(wire_get(node->source, "$schema"), &schema->arena);

    if (!rest.data)
        return true;

    if (!bytes_skip(&rest, "http://"))
        bytes_skip(&rest, "https://");

    struct bytes uri = bytes_cut(&rest, '#');

    for (size_t index = 0; index < COUNT_OF(dialects); index++) {
        if (bytes_is(uri, dialects[index].uri)) {
            *dialect = dialects[index].dialect;
            return true;
        }
    }

    return false;
}

static void add_anchor(struct table *anchors, struct bytes name, struct node *node)
{
    if (name.size)
        table_put(anchors, name)->value = node;
}

static void enter_resource(struct schema *schema, struct node *node, struct bytes identifier,
                           enum schema_dialect dialect)
{
    struct buffer uri = {0};

    uri_resolve(&uri, node->resource->uri, identifier);

    if (uri.size > URI_LIMIT || schema->resources.count > RESOURCE_LIMIT)
        node->flaw = "the schema's identifiers are too long or too many";
    else
        node->resource = resource_new(schema, buffer_bytes(&uri), node->source, dialect);

    buffer_free(&uri);
}

void node_identify(struct schema *schema, struct node *node)
{
    const struct wire *source = node->source;
    enum schema_dialect dialect = node->resource->dialect;

    if (!read_dialect(schema, node, &dialect)) {
        node->flaw = "its schema is in a dialect other than 2020-12 and draft-07";
        return;
    }

    if (source == node->resource->root)
        node->resource->dialect = dialect;

    if (dialect == SCHEMA_DRAFT_07 && wire_get(source, "$ref"))
        return;

    struct bytes fragment = wire_text(wire_get(source, "$id"), &schema->arena);
    struct bytes identifier = bytes_cut(&fragment, '#');

    if (identifier.size)
        enter_resource(schema, node, identifier, dialect);

    struct resource *resource = node->resource;

    if (dialect == SCHEMA_DRAFT_07) {
        add_anchor(&resource->anchors, fragment, node);
        return;
    }

    struct bytes dynamic = wire_text(wire_get(source, "$dynamicAnchor"), &schema->arena);

    add_anchor(&resource->anchors, wire_text(wire_get(source, "$anchor"), &schema->arena), node);
    add_anchor(&resource->anchors, dynamic, node);
    add_anchor(&resource->dynamic_anchors, dynamic, node);
}

struct resolver {
    struct schema *schema;
    struct buffer uri;
    struct buffer fragment;
    struct buffer token;
    int64_t budget;
};

/* One step of a JSON Pointer (RFC 6901). */
static const struct wire *follow_token(struct resolver *resolver, const struct wire *container,
                                       struct bytes escaped)
{
    int64_t place;

    resolver->budget -= container->count;
    if (resolver->budget < 0)
        return NULL;

    if (container->type == WIRE_ARRAY && bytes_to_integer(escaped, &place))
        WIRE_EACH_ELEMENT (element, container) {
            if (place-- == 0)
                return element;
        }

    buffer_clear(&resolver->token);

    while (escaped.size) {
        if (bytes_skip(&escaped, "~1")) {
            buffer_add_byte(&resolver->token, '/');
        } else if (bytes_skip(&escaped, "~0")) {
            buffer_add_byte(&resolver->token, '~');
        } else {
            buffer_add_byte(&resolver->token, escaped.data[0]);
            escaped = bytes_from(escaped, 1);
        }
    }

    return wire_member(container, buffer_bytes(&resolver->token));
}

static struct node *follow_pointer(struct resolver *resolver, struct resource *resource,
                                   struct bytes pointer)
{
    struct schema *schema = resolver->schema;
    const struct wire *target = resource->root;

    while (target && bytes_skip(&pointer, "/")) {
        const struct node *passed = schema->nodes[target - schema->scanner.values];
        const char *slash = bytes_find(pointer, BYTES("/"));
        struct bytes token = slash ? bytes_between(pointer.data, slash) : pointer;

        if (passed)
            resource = passed->resource;

        target = follow_token(resolver, target, token);
        pointer = bytes_from(pointer, token.size);
    }

    return target ? node_compile(schema, target, resource) : NULL;
}

static void resolve(struct resolver *resolver, struct clause *clause)
{
    struct schema *schema = resolver->schema;
    struct resource *resource = clause->owner->resource;
    struct bytes rest = wire_text(clause->value, &schema->arena);
    struct bytes address = bytes_cut(&rest, '#');

    if (address.size) {
        uri_resolve(&resolver->uri, resource->uri, address);
        resource = table_get(&schema->resources, buffer_bytes(&resolver->uri));
    }

    if (!resource) {
        clause->flaw = "points outside the schema, and only local references are followed";
        return;
    }

    buffer_clear(&resolver->fragment);
    url_unescape(&resolver->fragment, rest);

    struct bytes fragment = buffer_bytes(&resolver->fragment);

    if (!fragment.size || bytes_starts(fragment, "/"))
        clause->node = follow_pointer(resolver, resource, fragment);
    else
        clause->node = table_get(&resource->anchors, fragment);

    if (!clause->node)
        clause->flaw = resolver->budget < 0 ? "is past the limit on references"
                                            : "points at nothing in the schema";

    const struct table_entry *dynamic = table_find(&resource->dynamic_anchors, fragment);

    if (dynamic && strcmp(clause->keyword->name, "$dynamicRef") == 0)
        clause->dynamic_anchor = dynamic->key;
}

void references_resolve(struct schema *schema)
{
    struct resolver resolver = {.schema = schema, .budget = POINTER_BUDGET};

    /* The list grows when a pointer leads to a place that had not been compiled. */
    for (size_t index = 0; index < schema->references.count; index++)
        resolve(&resolver, schema->references.items[index]);

    buffer_free(&resolver.uri);
    buffer_free(&resolver.fragment);
    buffer_free(&resolver.token);
}
