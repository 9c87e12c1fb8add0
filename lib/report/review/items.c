/*
 * Gathers the steps that show one fact. An item is known under keys, such as its host or its
 * folder, and a step joins the first item that one of its own keys leads to. The gravest steps come
 * first, so the read of a key finds the request that carried it.
 */
#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/key.h"
#include "judge/compare/names.h"
#include "report/review/review.h"

enum {
    /* More of one sort wait for all other sorts, since most formats show only the first items. */
    SHARE_OF_A_SORT = 20,
};

static const char *const broad_folders[] = {
    "",
    "/",
    "/etc",
    "/home",
    "/media",
    "/mnt",
    "/opt",
    "/run",
    "/srv",
    "/tmp",
    "/usr",
    "/usr/local",
    "/var",
    "/var/lib",
    "/var/run",
    "/var/tmp",
    "$PROJECT",
    "$HOME",
    "$HOME/.cache",
    "$HOME/.config",
    "$HOME/.local",
    "$HOME/.local/share",
    "$HOME/.local/state",
    NULL,
};

enum item_key {
    BY_HOST,
    BY_REQUEST, /* a host and a rule */
    BY_SOURCE,  /* a file that is carried, or a folder above it */
    BY_FILE,    /* a kind of access and a target */
    BY_FOLDER,  /* a kind of access, a folder and a reason */
    BY_CONTENT, /* a folder above what is changed */
    BY_RESULT,  /* what reached the client, or the tool that gave it */
    BY_RULE,
};

struct item_index {
    const struct comparison *comparison;
    const struct review_step *step; /* that is being placed */
    struct table by_key;
    struct buffer key;
    struct buffer steady;
    struct {
        struct review_item **items;
        size_t count;
        size_t capacity;
    } all;
};

bool review_folder_is_broad(struct bytes folder)
{
    return !folder.size || bytes_among(folder, broad_folders);
}

struct bytes review_folder_of(struct bytes path)
{
    struct bytes folder = path_parent(path);

    while (!review_folder_is_broad(folder) && !review_folder_is_broad(path_parent(folder)))
        folder = path_parent(folder);
    return folder;
}

/* Where the item under this key is kept. Servers that were merged share no fact. */
static struct review_item **slot_for(struct item_index *grouping, enum item_key by,
                                     uintptr_t access, struct bytes subject, struct bytes detail)
{
    struct buffer *key = &grouping->key;

    buffer_clear(key);
    key_add_number(key, by);
    key_add_number(key, access);
    key_add_text(key, grouping->comparison->has_several_servers ? grouping->step->thing->server
                                                                : BYTES(""));
    key_add_text(key, subject);
    key_add_text(key, detail);
    return (struct review_item **)&table_put(&grouping->by_key, buffer_bytes(key))->value;
}

static struct review_item *begin_item(struct item_index *grouping)
{
    struct review_item *item = memory_new(sizeof *item);

    LIST_ADD(&grouping->all, item);
    return item;
}

static void offer(struct review_item **slot, struct review_item *item)
{
    if (!*slot)
        *slot = item;
}

/* The item in the first slot that has one, or a new one. The empty slots then lead to it too. */
static struct review_item *share_item(struct item_index *grouping, struct review_item **slots[],
                                      size_t count)
{
    struct review_item *item = NULL;

    for (size_t index = 0; index < count && !item; index++)
        item = *slots[index];
    if (!item)
        item = begin_item(grouping);

    for (size_t index = 0; index < count; index++)
        offer(slots[index], item);
    return item;
}

/* Reads and probes are one kind of access, and so are all changes. */
static uintptr_t access_of(const struct review_step *step)
{
    enum operation op = vocabulary_find(operation_names, tree_get_text(step->entry, "op"));

    if (operation_has(op, OPERATION_ONLY_LOOKS))
        return OP_READ;
    return operation_changes_files(op) ? OP_WRITE : op;
}

/* All that goes to a stranger is one fact. At a host that the server has reason to use, each
 * rule's. */
static struct review_item *place_contact(struct item_index *grouping, struct bytes host)
{
    const struct review_step *step = grouping->step;
    struct review_item **by_host = slot_for(grouping, BY_HOST, 0, host, BYTES(""));

    if (step->thing->op != OP_REQUEST || !report_is(step->tree, "class", "service"))
        return share_item(grouping, &by_host, 1);

    struct review_item **slots[] = {
        slot_for(grouping, BY_REQUEST, 0, host, tree_get_text(step->entry, "rule")), by_host};

    if (!*slots[0] && *by_host && (*by_host)->items[0]->thing->op == OP_REQUEST)
        *slots[0] = begin_item(grouping);
    return share_item(grouping, slots, COUNT_OF(slots));
}

static struct review_item *place_access(struct item_index *grouping, struct bytes file)
{
    const struct review_step *step = grouping->step;
    uintptr_t access = access_of(step);
    struct bytes reason = tree_get_text(step->entry, "reason");
    struct bytes source = tree_get_text(step->tree, "source");
    struct review_item *carrier = *slot_for(grouping, BY_SOURCE, 0, file, BYTES(""));

    if (carrier && access == OP_READ)
        return carrier;

    struct review_item *filler = *slot_for(grouping, BY_CONTENT, 0, file, BYTES(""));

    if (filler && step->thing->op == OP_MKDIR)
        return filler;

    /* Folders that differ only in their random names are one. */
    buffer_clear(&grouping->steady);
    (access == OP_WRITE ? names_write_steady : buffer_set)(&grouping->steady,
                                                           review_folder_of(file));

    struct review_item **slots[] = {
        slot_for(grouping, BY_FILE, access, file, BYTES("")),
        slot_for(grouping, BY_FILE, access, step->thing->op == OP_RENAME ? source : file,
                 BYTES("")),
        slot_for(grouping, BY_FOLDER, access, file, reason),
        slot_for(grouping, BY_FOLDER, access, buffer_bytes(&grouping->steady), reason),
    };

    return share_item(grouping, slots, COUNT_OF(slots));
}

static struct review_item *place_flow(struct item_index *grouping)
{
    const json_t *entry = grouping->step->entry;
    struct bytes source = tree_text(json_array_get(json_object_get(entry, "carries"), 0));
    struct review_item **slots[] = {
        slot_for(grouping, BY_RESULT, 0, source, BYTES("")),
        slot_for(grouping, BY_RESULT, 0, BYTES(""), tree_get_text(entry, "tool")),
    };

    return share_item(grouping, slots, COUNT_OF(slots));
}

/* The effect that breaks a claim may be an item already. */
static struct review_item *find_cause(struct item_index *grouping)
{
    const struct review_step *step = grouping->step;
    struct bytes target = tree_get_text(step->entry, "target");
    struct bytes host = review_step_host(step);

    if (host.size && !report_is(step->entry, "op", "request"))
        return *slot_for(grouping, BY_HOST, 0, host, BYTES(""));
    return target.size ? *slot_for(grouping, BY_FILE, access_of(step), target, BYTES("")) : NULL;
}

static struct review_item *find_item(struct item_index *grouping)
{
    const struct review_step *step = grouping->step;
    struct bytes host = review_step_host(step);

    if (step->kind == REVIEW_EFFECT)
        return host.size ? place_contact(grouping, host)
                         : place_access(grouping, review_step_file(step));
    if (step->kind == REVIEW_FLOW)
        return place_flow(grouping);
    if (step->kind == REVIEW_LIMIT)
        return begin_item(grouping);

    struct review_item *cause = step->kind == REVIEW_FINDING ? find_cause(grouping) : NULL;
    struct review_item **by_rule =
        slot_for(grouping, BY_RULE, 0, tree_get_text(step->entry, "rule"), BYTES(""));

    return cause ? cause : share_item(grouping, &by_rule, 1);
}

static void offer_folders(struct item_index *grouping, enum item_key by, struct bytes path,
                          struct review_item *item)
{
    for (; !review_folder_is_broad(path); path = path_parent(path))
        offer(slot_for(grouping, by, 0, path, BYTES("")), item);
}

static void place_step(struct item_index *grouping, const struct review_step *step)
{
    grouping->step = step;

    struct review_item *item = find_item(grouping);

    LIST_ADD(item, step);
    if (step->kind == REVIEW_EFFECT)
        offer(slot_for(grouping, BY_FILE, access_of(step), tree_get_text(step->entry, "target"),
                       BYTES("")),
              item);

    /* Listing the folders above a file is part of taking it, and making them of writing it. */
    TREE_EACH (source, json_object_get(step->entry, "carries"))
        offer_folders(grouping, BY_SOURCE, tree_text(source), item);
    if (step->kind == REVIEW_EFFECT && access_of(step) == OP_WRITE)
        offer_folders(grouping, BY_CONTENT, path_parent(review_step_file(step)), item);
}

/* The note with which the policy accepts an item, or NULL. What is not listed cannot be accepted.
 */
static json_t *find_note(const struct builder *builder, const json_t *described)
{
    const json_t *context = builder->comparison->runs.items[0].context;

    if (report_is(described, "kind", "limit"))
        return NULL;

    TREE_EACH (entry, json_object_get(context, "accept")) {
        if (json_equal(json_object_get(entry, "fingerprint"),
                       json_object_get(described, "fingerprint")) &&
            json_is_string(json_object_get(entry, "note")))
            return json_object_get(entry, "note");
    }
    return NULL;
}

static void accept_item(struct builder *builder, const struct review_item *item, json_t *described,
                        json_t *note)
{
    json_object_set(described, "note", note);
    json_array_append_new(json_object_get(builder->report, "accepted"), described);

    for (size_t index = 0; index < item->count; index++) {
        if (item->items[index]->kind == REVIEW_EFFECT)
            json_object_set_new(builder->effects[item->items[index]->thing->index], "accepted",
                                json_true());
    }
}

static bool is_accepted(const json_t *report, const json_t *fingerprint)
{
    TREE_EACH (item, json_object_get(report, "accepted")) {
        if (json_equal(fingerprint, json_object_get(item, "fingerprint")))
            return true;
    }
    return false;
}

/* An entry that outlives its item would let the same thing pass unseen if it came back. */
static void list_unused_entries(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;
    const json_t *context = comparison->runs.count ? comparison->runs.items[0].context : NULL;
    json_t *unused = json_array();

    TREE_EACH (entry, json_object_get(context, "accept")) {
        if (!is_accepted(builder->report, json_object_get(entry, "fingerprint")))
            json_array_append_new(unused,
                                  json_pack("{so* so*}", "fingerprint",
                                            tree_string(tree_get_text(entry, "fingerprint")),
                                            "note", tree_string(tree_get_text(entry, "note"))));
    }
    if (json_array_size(unused))
        json_object_set(builder->report, "accept_unused", unused);
    json_decref(unused);
}

static bool has_had_its_share(struct table *sorts, const struct review_step *gravest)
{
    struct buffer sort = {0};

    key_add_number(&sort, gravest->gravity);
    key_add_number(&sort, gravest->thing->op);
    key_add_text(&sort, tree_get_text(gravest->entry, "rule"));

    bool has = key_count(sorts, buffer_bytes(&sort)) > SHARE_OF_A_SORT;

    buffer_free(&sort);
    return has;
}

void builder_add_review(struct builder *builder)
{
    struct review_steps steps = review_steps_find(builder);
    struct item_index grouping = {.comparison = builder->comparison};
    json_t *review = json_object_get(builder->report, "review");
    json_t *waiting = json_array();
    struct table sorts = {0};

    for (size_t index = 0; index < steps.count; index++)
        place_step(&grouping, &steps.items[index]);

    for (size_t index = 0; index < grouping.all.count; index++) {
        struct review_item *item = grouping.all.items[index];
        json_t *described = review_item_describe(builder, item);
        json_t *note = find_note(builder, described);

        if (note)
            accept_item(builder, item, described, note);
        else
            json_array_append_new(has_had_its_share(&sorts, item->items[0]) ? waiting : review,
                                  described);
        free(item->items);
        free(item);
    }

    json_array_extend(review, waiting);
    list_unused_entries(builder);
    if (!report_size(builder->report, "accepted"))
        json_object_del(builder->report, "accepted");

    json_decref(waiting);
    table_free(&sorts, NULL);
    table_free(&grouping.by_key, NULL);
    buffer_free(&grouping.key);
    buffer_free(&grouping.steady);
    free(grouping.all.items);
    review_steps_free(&steps);
}
