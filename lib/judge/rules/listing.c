/* What each server has listed, and contract-changed. */
#include "judge/contract.h"
#include "judge/rules/checker.h"

enum {
    ITEM_LIMIT = 20000,
    UNHASHED_LIMIT = 1 << 20,
};

static const struct {
    const char *annotation;
    enum wire_type value;
    enum claim claim;
} claim_annotations[] = {
    {"readOnlyHint", WIRE_TRUE, CLAIM_READ_ONLY},
    {"openWorldHint", WIRE_FALSE, CLAIM_CLOSED_WORLD},
    {"destructiveHint", WIRE_FALSE, CLAIM_NON_DESTRUCTIVE},
};

static const struct {
    enum step_type type;
    const char *item; /* also the field that names one */
    const char *method;
    const char *notice;
} kinds[LIST_KIND_COUNT] = {
    {STEP_TOOL, "tool", "tools/list", "notifications/tools/list_changed"},
    {STEP_PROMPT, "prompt", "prompts/list", "notifications/prompts/list_changed"},
    {STEP_RESOURCE, "template", "resources/templates/list", "notifications/resources/list_changed"},
};

struct listed_item *listing_find_tool(struct checker *checker, const struct tracked_server *server,
                                      struct bytes name)
{
    const struct table *tools = &server->lists[LIST_TOOLS].items;
    struct listed_item *item =
        tools->count ? table_get(tools, memo_key(checker, NULL, 0, name)) : NULL;

    return item && !item->is_gone ? item : NULL;
}

static void keep_tool(struct checker *checker, struct listed_item *item)
{
    const struct wire *annotations = step_wire(checker->step, "annotations");

    item->claims = 0;
    for (size_t index = 0; index < COUNT_OF(claim_annotations); index++) {
        if (wire_type_of(wire_get(annotations, claim_annotations[index].annotation)) ==
            claim_annotations[index].value)
            item->claims |= claim_annotations[index].claim;
    }

    const struct wire *input = step_wire(checker->step, "input_schema");

    item->takes_idempotency_key = wire_get(wire_get(input, "properties"), "idempotency_key");

    bool has_input = schema_store_keep(&checker->schemas, &item->input,
                                       step_json(checker->step, "input_schema"));
    bool has_output = schema_store_keep(&checker->schemas, &item->output,
                                        step_json(checker->step, "output_schema"));

    if (!has_input || !has_output)
        finding_unchecked(checker, at_step(checker, SEVERAL_RULES),
                          "Only the first 12 MiB of a run's schemas are applied.");
}

static void item_free(void *value)
{
    struct listed_item *item = value;

    buffer_free(&item->unhashed);
    buffer_free(&item->input);
    buffer_free(&item->output);
    free(item);
}

static struct bytes item_name(const struct listed_item *item)
{
    return bytes_of((const char *)(item + 1));
}

/* Updates the hashes, and leaves the names of the fields that differ in the checker's text. */
static void compare_parts(struct checker *checker, struct listed_item *item,
                          const struct step *step)
{
    const char *const *fields = contract_fields(step->type);

    buffer_clear(&checker->text);

    for (size_t index = 0; fields[index]; index++) {
        json_t *value = contract_field(step, fields[index]);
        uint64_t hash = value ? table_hash(bytes_of(tree_digest(value).hex)) : 0;

        if (hash != item->parts[index])
            buffer_printf(&checker->text, "%s%s", checker->text.size ? ", " : "", fields[index]);

        item->parts[index] = hash;
        json_decref(value);
    }
}

/* Hashing is slow and few contracts change, so a first declaration is only kept, if there is room.
 */
static void find_changes(struct checker *checker, struct listed_item *item)
{
    if (!item->digest && checker->unhashed_size + step_size(checker->step) < UNHASHED_LIMIT) {
        step_pack(&item->unhashed, checker->step);
        checker->unhashed_size += item->unhashed.size;
        return;
    }

    if (item->unhashed.size) {
        struct bytes packed = buffer_bytes(&item->unhashed);
        struct step first = {0};

        step_unpack(&first, &packed);
        compare_parts(checker, item, &first);
        step_free(&first);
        buffer_free(&item->unhashed);
    }
    compare_parts(checker, item, checker->step);
}

static void raise_membership(struct checker *checker, const struct contract_list *list,
                             const char *kind, struct bytes name, const char *change)
{
    const struct tracked_server *server = checker_server(checker);

    /* The stateless revision announces changes only to those who subscribe. */
    bool is_announced = list->announced > list->listed || server_is_since(server, "2026-07-28");
    struct finding finding = at_step(checker, RULE_CONTRACT_CHANGED);

    finding.location.tool = list == &server->lists[LIST_TOOLS] ? name : BYTES_ABSENT;

    if (!checker->is_picked)
        finding_raise(checker, finding, "The %s %.*s was %s since the last list%s.", kind,
                      BYTES_PRINTF(name), change,
                      is_announced ? "" : ", with no list_changed notification");
}

/* Items that the list had are the newest, and those that were gone before are the oldest. */
static void complete_list(struct checker *checker, struct contract_list *list, const char *kind)
{
    for (struct table_entry *entry = list->items.newest; entry; entry = entry->older) {
        struct listed_item *item = entry->value;

        if (item->is_gone)
            break;

        item->is_gone = item->listing != list->listing;
        if (item->is_gone)
            raise_membership(checker, list, kind, item_name(item), "removed");
    }

    list->is_whole = true;
    list->listed = list->asked;
}

static struct listed_item *item_for(struct checker *checker, struct contract_list *list,
                                    struct bytes name)
{
    struct bytes key = memo_key(checker, NULL, 0, name);
    struct table_entry *entry = table_find(&list->items, key);

    if (entry) {
        table_touch(&list->items, entry);
        return entry->value;
    }

    if (checker->listed_items == ITEM_LIMIT) {
        finding_unchecked(checker, at_step(checker, SEVERAL_RULES),
                          "Only the first %d tools and prompts of a run are remembered.",
                          ITEM_LIMIT);
        return NULL;
    }

    struct listed_item *item = memo_pack(sizeof *item, &name, 1);

    checker->listed_items++;
    item->is_gone = true;
    table_put(&list->items, key)->value = item;
    return item;
}

/* Never zero. */
static uint64_t digest_in_hand(const struct checker *checker)
{
    return table_hash(step_json(checker->step, "digest")) | 1;
}

static void raise_duplicate(struct checker *checker, struct listed_item *item, const char *kind)
{
    if (!item->is_duplicate)
        finding_raise(checker, at_step(checker, RULE_DUPLICATE_NAME),
                      "The %s %s is listed twice%s.", kind, item_name(item).data,
                      item->digest == digest_in_hand(checker) ? "" : ", and not alike");

    item->is_duplicate = true;
}

static void take_item(struct checker *checker, struct contract_list *list, const char *kind)
{
    struct step *step = checker->step;
    struct bytes name = step_text(step, kind);
    struct listed_item *item = name.data ? item_for(checker, list, name) : NULL;

    /* A list that is not all remembered cannot show that a tool is unknown. */
    if (!item) {
        list->is_whole &= !name.data;
        list->lines_due = 0;
        return;
    }

    uint64_t digest = digest_in_hand(checker);
    int64_t listing = step_integer(step, "listing", 0);
    bool is_known = item->digest != 0;

    if (item->is_gone && list->is_whole)
        raise_membership(checker, list, kind, name, "added");

    if (listing && listing == item->listing) {
        if (!list->may_repeat)
            raise_duplicate(checker, item, kind);
        digest = item->digest;
    } else if (step_has(step, "content")) {
        /* What a log has cut says only that the item exists. */
        digest = item->digest;
    } else if (digest != item->digest || !step_has(step, "digest")) {
        find_changes(checker, item);

        if (is_known && checker->text.size)
            finding_raise(checker, at_step(checker, RULE_CONTRACT_CHANGED),
                          "The %s %.*s changed since it was last listed: %s.", kind,
                          BYTES_PRINTF(name), buffer_string(&checker->text));

        if (step->type == STEP_TOOL)
            keep_tool(checker, item);
    }

    item->digest = digest;
    item->listing = listing;
    item->is_gone = false;

    if (list->lines_due && --list->lines_due == 0)
        complete_list(checker, list, kind);
}

static void take_page(struct checker *checker, const struct tracked_call *call,
                      struct contract_list *list, const char *kind)
{
    bool is_last = checker->current->whole == TRUTH_TRUE;
    int64_t count = checker->current->listed;

    list->listing = checker->current->listing;
    list->asked = call->begun;
    list->may_repeat =
        wire_is(wire_get(step_scan(checker->step, checker->current->params), "cursor"), "");
    list->lines_due = is_last && count > 0 ? count : 0;

    if (is_last && count == 0)
        complete_list(checker, list, kind);
}

static void take_instructions(struct checker *checker, struct tracked_server *server)
{
    struct bytes instructions = step_text(checker->step, "instructions");

    if (!instructions.data || step_has(checker->step, "content"))
        return;

    uint64_t hash = table_hash(instructions) | 1;

    if (server->instructions && server->instructions != hash)
        finding_raise(checker, at_step(checker, RULE_CONTRACT_CHANGED),
                      "The server's instructions changed since it last gave them.");

    server->instructions = hash;
}

static void on_reply(struct checker *checker, struct tracked_call *call, enum outcome outcome)
{
    if (call->work != WORK_NONE || outcome != OUTCOME_OK)
        return;

    for (size_t kind = 0; kind < LIST_KIND_COUNT; kind++) {
        if (bytes_is(call->name, kinds[kind].method))
            take_page(checker, call, &call->server->lists[kind], kinds[kind].item);
        else if (bytes_is(call->name, "initialize"))
            call->server->lists[kind].announced = call->begun;
    }
}

static void on_step(struct checker *checker, struct step *step)
{
    bool is_relevant = *contract_fields(step->type) || step->type == STEP_NOTIFY;
    struct tracked_server *server = is_relevant ? checker_server(checker) : NULL;

    if (server && step->type == STEP_SERVER)
        take_instructions(checker, server);

    for (size_t kind = 0; server && kind < LIST_KIND_COUNT; kind++) {
        if (step->type == kinds[kind].type)
            take_item(checker, &server->lists[kind], kinds[kind].item);
        else if (bytes_is(checker->current->method, kinds[kind].notice))
            server->lists[kind].announced = checker->position;
    }
}

static void on_finish(struct checker *checker)
{
    TABLE_EACH (entry, &checker->servers) {
        struct tracked_server *server = entry->value;

        for (size_t kind = 0; kind < LIST_KIND_COUNT; kind++)
            table_free(&server->lists[kind].items, item_free);
    }

    schema_store_free(&checker->schemas);
}

const struct rule_group listing_group = {.reply = on_reply, .step = on_step, .finish = on_finish};
