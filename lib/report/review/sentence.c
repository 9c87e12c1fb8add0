/* An item in words: who did what, where and why that needs review, and all that it touches. */
#include "base/memory.h"
#include "base/path.h"
#include "judge/compare/wording.h"
#include "judge/rules/catalog.h"
#include "report/review/review.h"
#include "step/brief.h"
#include "step/request.h"

enum {
    NAMES_IN_TITLE = 2,
    PLACES_SHOWN = 4,
    REQUESTS_SHOWN = 3,
    NAMES_IN_DETAIL = 40,
    STEPS_TOLD = 12,
    NAME_LIMIT = 80,
};

/* The members of an item that are those of its gravest step. */
static const char *const inherited[] = {"kind", "rule",  "level", "id",   "call_id", "at",
                                        "next", "count", "seen",  "runs", "side",    "reason"};

/* Each is a set while the steps are gathered, and then a list. */
enum subject_list {
    SUBJECT_TOOLS,
    SUBJECT_HOSTS,
    SUBJECT_FILES,
    SUBJECT_CARRIES,
    SUBJECT_SENDS,
    SUBJECT_PHASES, /* of the steps outside calls, in words */
    SUBJECT_PROGRAMS,
    SUBJECT_FIELDS, /* of requests */
    SUBJECT_DONE,   /* the targets of the steps that are like the gravest */
    SUBJECT_CLAIMS, /* the rules of findings beside effects */
    SUBJECT_COUNT,
};

/* Those that the report has. */
static const char *const subject_names[] = {"tools", "hosts", "files", "carries", "sends"};

struct account {
    struct builder *builder;
    struct buffer *out;
    const struct review_item *item;
    const struct review_step *gravest;
    json_t *object;
    json_t *lists[SUBJECT_COUNT];
    json_t *said; /* each sentence -> the set of the other names that it holds for */
};

static size_t count_of(const struct account *account, enum subject_list list)
{
    return json_array_size(account->lists[list]);
}

/* Whether the sentence about the gravest step holds for this one too. */
static bool is_like_gravest(const struct account *account, const struct review_step *step)
{
    const struct compared *own = step->thing;
    const struct compared *other = account->gravest->thing;

    if (step->kind != account->gravest->kind || step->kind != REVIEW_EFFECT)
        return step->kind == account->gravest->kind;
    if (own->ok != other->ok ||
        (step->gravity == GRAVITY_FLOW) != (account->gravest->gravity == GRAVITY_FLOW))
        return false;
    return own->op == other->op ||
           (operation_changes_files(own->op) && operation_changes_files(other->op));
}

static void gather_step(struct account *account, const struct review_step *step)
{
    json_t **sets = account->lists;
    struct bytes tool = tree_get_text(step->entry, "tool");

    set_add(sets[SUBJECT_TOOLS], tool);
    set_add(sets[SUBJECT_HOSTS], review_step_host(step));
    set_add(sets[SUBJECT_FILES], review_step_file(step));
    set_add_all(sets[SUBJECT_CARRIES], json_object_get(step->entry, "carries"));
    set_add_all(sets[SUBJECT_SENDS], json_object_get(step->tree, "sends"));
    set_add(sets[SUBJECT_PROGRAMS], path_name(tree_get_text(step->tree, "program")));

    set_add_all(sets[SUBJECT_FIELDS], json_object_get(step->tree, "fields"));
    if (!tool.size)
        set_add(sets[SUBJECT_PHASES], tree_get_text(step->entry, "where"));
    if (is_like_gravest(account, step))
        set_add(sets[SUBJECT_DONE], tree_get_text(step->entry, "target"));
    else if (step->kind == REVIEW_FINDING)
        set_add(sets[SUBJECT_CLAIMS], tree_get_text(step->entry, "rule"));
}

/* A folder that was made or listed on the way to a file adds nothing to it. */
static void drop_folders(json_t *paths)
{
    json_t *folders = json_object();

    TREE_EACH_MEMBER (key, unused, paths) {
        for (struct bytes path = path_parent(bytes_of(key)); !review_folder_is_broad(path);
             path = path_parent(path))
            set_add(folders, path);
    }
    TREE_EACH_MEMBER (key, unused, folders)
        json_object_del(paths, key);
    json_decref(folders);
}

static void gather(struct account *account)
{
    for (size_t list = 0; list < SUBJECT_COUNT; list++)
        account->lists[list] = json_object();
    for (size_t index = 0; index < account->item->count; index++)
        gather_step(account, account->item->items[index]);

    drop_folders(account->lists[SUBJECT_FILES]);
    if (!json_object_size(account->lists[SUBJECT_HOSTS]))
        drop_folders(account->lists[SUBJECT_DONE]);
    for (size_t list = 0; list < SUBJECT_COUNT; list++)
        account->lists[list] = set_to_list(account->lists[list]);
}

struct bytes review_common_folder(const json_t *paths)
{
    struct bytes folder = path_parent(tree_text(json_array_get(paths, 0)));

    TREE_EACH (path, paths) {
        while (!review_folder_is_broad(folder) && !path_is_within(tree_text(path), folder))
            folder = path_parent(folder);
    }
    return review_folder_is_broad(folder) ? BYTES("") : folder;
}

/* The title */

static void write_actor(struct account *account)
{
    size_t tools = count_of(account, SUBJECT_TOOLS);

    if (!tools || count_of(account, SUBJECT_PHASES))
        buffer_add_string(account->out, "The server");
    else if (tools == 1)
        brief_text(account->out, tree_text(json_array_get(account->lists[SUBJECT_TOOLS], 0)),
                   NAME_LIMIT);
    else
        brief_count(account->out, tools, "tool");
}

static void write_verb(struct account *account, const char *did, const char *to_do)
{
    /* To look for a file in vain is still to look. */
    bool worked = account->gravest->thing->ok || account->gravest->thing->op == OP_PROBE;

    say(account->out, " {}{} ", worked ? "" : "tried to ", worked ? did : to_do);
}

static void write_contact(struct account *account)
{
    enum operation op = account->gravest->thing->op;
    json_t **lists = account->lists;
    struct buffer *out = account->out;
    struct piece targets = listed(lists[SUBJECT_DONE], NAMES_IN_TITLE);
    struct piece receiver = op == OP_CONNECT ? targets : PIECE(review_step_host(account->gravest));

    if (!count_of(account, SUBJECT_CARRIES) && !count_of(account, SUBJECT_SENDS) &&
        op != OP_REQUEST) {
        write_verb(account, operation_meanings[op].did, operation_meanings[op].to_do);
        say(out, "{}", targets);
        return;
    }

    if (report_is(account->gravest->entry, "rule", "unasked-address") &&
        !count_of(account, SUBJECT_CARRIES)) {
        write_verb(account, "put", "put");
        say(out, "an address that nobody gave in a request to {}", receiver);
        return;
    }

    write_verb(account, "sent", "send");
    if (count_of(account, SUBJECT_CARRIES))
        say(out, "{} to {}", listed(lists[SUBJECT_CARRIES], NAMES_IN_TITLE), receiver);
    else if (count_of(account, SUBJECT_SENDS))
        say(out, "{} to {}", written(request_write_sends, lists[SUBJECT_SENDS]), receiver);
    else
        say(out, "requests to {}", receiver);
}

static bool has_one_op(const struct account *account)
{
    for (size_t index = 0; index < account->item->count; index++) {
        const struct review_step *step = account->item->items[index];

        if (is_like_gravest(account, step) && step->thing->op != account->gravest->thing->op)
            return false;
    }
    return true;
}

static void write_access(struct account *account)
{
    const struct operation_meaning *meaning = &operation_meanings[account->gravest->thing->op];
    const json_t *targets = account->lists[SUBJECT_DONE];
    struct bytes folder = review_common_folder(targets);
    struct buffer *out = account->out;
    bool is_plain = has_one_op(account);

    /* The gravest step may be the listing of a folder on the way to the file. */
    bool is_gravest_named =
        bytes_equal(tree_text(json_array_get(targets, 0)), review_step_file(account->gravest));

    write_verb(account, is_plain ? meaning->did : "changed", is_plain ? meaning->to_do : "change");

    if (json_array_size(targets) <= 1 && is_plain && is_gravest_named) {
        buffer_add(out, tree_get_text(account->gravest->tree, "text"));
    } else if (json_array_size(targets) > NAMES_IN_TITLE && folder.size) {
        say(out, "{} under {}", counted(json_array_size(targets), "file"), folder);
    } else {
        wording_list(out, targets, NAMES_IN_TITLE);
    }

    say(out, "{, with bytes of %}", listed(account->lists[SUBJECT_CARRIES], NAMES_IN_TITLE));
}

/* One finding's message is a sentence. Several are told by their rule, if it has a summary. */
static void write_finding(struct account *account)
{
    const struct rule *rule = rule_find(account->gravest->thing->name);
    struct bytes message = tree_get_text(account->gravest->entry, "reason");
    size_t tools = count_of(account, SUBJECT_TOOLS);

    message.size -= bytes_ends(message, ".");
    if (rule && (tools > 1 || count_of(account, SUBJECT_DONE) > 1))
        buffer_add_string(account->out, rule->summary);
    else
        buffer_add(account->out, message.size ? message : account->gravest->thing->name);

    if (tools > 1)
        say(account->out, " ({} tools)", tools);
}

static void write_title(struct account *account)
{
    const struct review_step *gravest = account->gravest;
    struct buffer *out = account->out;

    if (gravest->kind != REVIEW_FINDING && gravest->kind != REVIEW_LIMIT)
        write_actor(account);

    if (gravest->kind == REVIEW_FINDING)
        write_finding(account);
    else if (gravest->kind == REVIEW_LIMIT)
        buffer_add(out, tree_get_text(gravest->entry, "title"));
    else if (gravest->kind == REVIEW_OUTCOME)
        say(out, " succeeded where the task expected a failure");
    else if (gravest->kind == REVIEW_FLOW)
        say(out, " gave {} to the client", listed(account->lists[SUBJECT_CARRIES], NAMES_IN_TITLE));
    else if (gravest->thing->op == OP_LINGER)
        say(out, " left {} running", listed(account->lists[SUBJECT_DONE], NAMES_IN_TITLE));
    else if (review_step_host(gravest).size)
        write_contact(account);
    else
        write_access(account);

    wording_set(account->object, "title", out);
}

/* What stands under it */

static void write_where(struct account *account)
{
    const json_t *tools = account->lists[SUBJECT_TOOLS];
    const json_t *phases = account->lists[SUBJECT_PHASES];
    struct bytes first = tree_get_text(account->gravest->entry, "where");
    struct buffer *out = account->out;
    bool is_one_place = true;

    for (size_t index = 1; index < account->item->count; index++)
        is_one_place &=
            bytes_equal(first, tree_get_text(account->item->items[index]->entry, "where"));

    if (is_one_place && first.size)
        buffer_add(out, first);
    else
        say(out, json_array_size(phases) ? "{}{, and in %}" : "{}{in %}",
            listed(phases, PLACES_SHOWN), listed(tools, PLACES_SHOWN));

    if (account->builder->comparison->has_several_servers)
        say(out, out->size ? "{ of server %}" : "{in server %}",
            shortened(account->gravest->thing->server, NAME_LIMIT));
    if (out->size)
        say_as(account->object, "where", "{}{, by %}", out,
               listed(account->lists[SUBJECT_PROGRAMS], NAMES_IN_TITLE));
    buffer_clear(out);
}

/* As a whole: "a.example" is not named by "api.a.example". A path may follow a host. */
static bool is_named_in(struct bytes title, struct bytes name)
{
    const char *found = bytes_find(title, name);

    if (!found)
        return false;

    struct bytes before = bytes_between(title.data, found);
    struct bytes after = bytes_from(title, before.size + name.size);

    return (!before.size || bytes_ends(before, " ") || bytes_ends(before, "://")) &&
           (!after.size ||
            bytes_has_any(bytes_head(after, 1), bytes_ends(before, "://") ? " ,:/" : " ,:"));
}

/* Lists what the item has not named yet, so that no second host, file or secret is hidden. */
static void name_the_rest(struct account *account, const char *opening, const json_t *names)
{
    struct bytes title = tree_get_text(account->object, "title");
    struct bytes folder = json_array_size(names) > 1 ? review_common_folder(names) : BYTES("");
    bool is_folder_named = folder.size && bytes_find(title, folder) &&
                           !bytes_find(title, tree_text(json_array_get(names, 0)));
    json_t *rest = json_array();

    TREE_EACH (name, names) {
        struct bytes text = tree_text(name);
        if (!is_named_in(title, text))
            json_array_append_new(
                rest, tree_string(is_folder_named ? bytes_from(text, folder.size + 1) : text));
    }

    if (json_array_size(rest))
        say_detail(account->object, "{}{}: {}.", opening,
                   json_array_size(rest) < json_array_size(names) ? " besides" : "",
                   listed(rest, NAMES_IN_DETAIL));
    json_decref(rest);
}

/* Without the host, which the title has. */
static void list_requests(struct account *account)
{
    json_t *requests = json_object();

    for (size_t index = 0; index < account->item->count; index++) {
        const struct review_step *step = account->item->items[index];

        if (step->kind != REVIEW_EFFECT || step->thing->op != OP_REQUEST)
            continue;
        report_write_request(account->out, step->tree);
        set_add(requests, buffer_bytes(account->out));
        buffer_clear(account->out);
    }

    requests = set_to_list(requests);
    if (json_array_size(requests))
        say_detail(account->object, "{}{, with %}.", listed(requests, REQUESTS_SHOWN),
                   written(request_write_sends, count_of(account, SUBJECT_CARRIES)
                                                    ? account->lists[SUBJECT_SENDS]
                                                    : NULL));
    builder_add_fields(account->builder, account->object, account->lists[SUBJECT_FIELDS]);
    json_decref(requests);
}

/* The one word in which two sentences differ. Absent if there is none, or more. */
static struct bytes odd_word(struct bytes sentence, struct bytes other)
{
    struct bytes odd = BYTES_ABSENT;

    while (sentence.size || other.size) {
        struct bytes word = bytes_cut(&sentence, ' ');

        if (bytes_equal(word, bytes_cut(&other, ' ')))
            continue;
        if (odd.data)
            return BYTES_ABSENT;
        odd = word;
    }
    return odd;
}

/* Whether a step's sentence was said of another tool or quoted name. With no details, it joins
 * that. */
static bool joins_earlier(struct account *account, const struct review_step *step,
                          struct bytes sentence)
{
    if (report_size(step->entry, "details"))
        return false;

    TREE_EACH_MEMBER (earlier, names, account->said) {
        struct bytes name = odd_word(sentence, bytes_of(earlier));

        if (name.size && (bytes_equal(name, tree_get_text(step->entry, "tool")) ||
                          (bytes_starts(name, "\"") && bytes_ends(name, "\"")))) {
            set_add(names, name);
            return true;
        }
    }
    return false;
}

static void say_once(struct account *account, struct bytes sentence, bool is_shown)
{
    if (!sentence.size || json_object_getn(account->said, sentence.data, sentence.size))
        return;

    json_object_setn_new_nocheck(account->said, sentence.data, sentence.size, json_object());
    if (is_shown)
        say_detail(account->object, "{}", sentence);
}

/* What a step adds to the item in words, or nothing. A new string. */
static json_t *sentence_of(const struct account *account, const struct review_step *step)
{
    const struct review_step *gravest = account->gravest;
    bool is_other_rule =
        !json_equal(json_object_get(step->entry, "rule"), json_object_get(gravest->entry, "rule"));

    if (step->kind == REVIEW_FINDING && step->kind == gravest->kind)
        return template_string(TEMPLATE("{}", member(step->entry, "reason")));
    if (step->kind == REVIEW_EFFECT &&
        (is_other_rule || step->thing->op == OP_LINK || step->thing->op == OP_EXEC))
        return template_string(
            TEMPLATE("Also {}: {}.", member(step->entry, "title"), member(step->entry, "reason")));

    return json_string("");
}

/* The gravest step's own sentence is in the item already, unless the title is its rule's. */
static void tell_step(struct account *account, const struct review_step *step,
                      struct bytes sentence)
{
    bool is_in_title = bytes_starts(sentence, tree_get_text(account->object, "title").data);

    say_once(account, sentence,
             step != account->gravest || (step->kind == REVIEW_FINDING && !is_in_title));
    TREE_EACH (detail, json_object_get(step->entry, "details"))
        say_once(account, tree_text(detail),
                 !bytes_starts(tree_text(detail), REPORT_FIELDS_OPENING));
}

/* Each list of names follows its sentence, or comes first if that is the item's own. */
static void add_other_names(struct account *account)
{
    json_t *details = json_object_get(account->object, "details");

    TREE_EACH_MEMBER (sentence, names, account->said) {
        json_t *list = set_to_list(json_incref(names));
        size_t place = json_array_size(details);

        while (place && !bytes_is(tree_text(json_array_get(details, place - 1)), sentence))
            place--;
        if (json_array_size(list))
            json_array_insert_new(
                details, place,
                template_string(TEMPLATE("The same goes for {}.", listed(list, NAMES_IN_DETAIL))));
        json_decref(list);
    }
}

/* A step that adds a trait to the gravest is told too. Returns the traits of them all. */
static json_t *tell_steps(struct account *account)
{
    json_t *traits = json_object();
    size_t told = 0;

    account->said = json_object();
    if (account->builder->comparison->has_several_servers)
        set_add(traits, account->gravest->thing->server);

    for (size_t index = 0; index < account->item->count; index++) {
        const struct review_step *step = account->item->items[index];

        if (!review_traits_add(traits, step, account->gravest) && index)
            continue;

        json_t *sentence = sentence_of(account, step);

        if (!joins_earlier(account, step, tree_text(sentence)) && ++told <= STEPS_TOLD)
            tell_step(account, step, tree_text(sentence));
        json_decref(sentence);
    }

    add_other_names(account);
    if (told > STEPS_TOLD)
        say_detail(account->object, "Its steps show {} more that differ from these.",
                   told - STEPS_TOLD);
    json_decref(account->said);
    return traits;
}

/* A fact may fall in another call in each run, so its runs are those of all its like steps. */
static void count_runs(struct account *account)
{
    size_t run_count = account->builder->comparison->runs.count;
    bool *has_it = memory_new(run_count * sizeof *has_it);
    size_t runs = report_count(account->object, "runs");
    size_t seen = 0;

    for (size_t index = 0; index < account->item->count; index++) {
        const struct review_step *step = account->item->items[index];

        if (!is_like_gravest(account, step))
            continue;

        for (size_t place = 0; place < step->thing->seen; place++) {
            seen += !has_it[step->thing->sightings[place].run];
            has_it[step->thing->sightings[place].run] = true;
        }
        if (report_count(step->entry, "runs") > runs)
            runs = report_count(step->entry, "runs");
        if (!bytes_equal(tree_get_text(step->entry, "side"),
                         tree_get_text(account->object, "side"))) {
            tree_set_text(account->object, "side", BYTES("both"));
            runs = run_count;
        }
    }

    json_object_set_new(account->object, "seen",
                        json_integer((json_int_t)(seen < runs ? seen : runs)));
    json_object_set_new(account->object, "runs", json_integer((json_int_t)runs));
    free(has_it);
}

json_t *review_item_describe(struct builder *builder, const struct review_item *item)
{
    struct account account = {builder, &builder->text, item, item->items[0], json_object(), {0}};
    json_t *object = account.object;
    json_t *steps = json_array();

    gather(&account);
    write_title(&account);
    write_where(&account);
    for (size_t index = 0; index < COUNT_OF(inherited); index++)
        json_object_set(object, inherited[index],
                        json_object_get(account.gravest->entry, inherited[index]));
    if (account.gravest->tree)
        count_runs(&account);

    json_object_set_new(object, "details", json_array());
    list_requests(&account);
    name_the_rest(&account, "Hosts", account.lists[SUBJECT_HOSTS]);
    name_the_rest(&account, "Files", account.lists[SUBJECT_FILES]);
    name_the_rest(&account, "Carried", account.lists[SUBJECT_CARRIES]);

    json_t *traits = tell_steps(&account);

    if (count_of(&account, SUBJECT_CLAIMS))
        say_detail(object, "It breaks a claim: {}.",
                   listed(account.lists[SUBJECT_CLAIMS], PLACES_SHOWN));
    json_object_set_new(object, "fingerprint",
                        review_fingerprint(traits, item, account.lists[SUBJECT_FILES]));

    for (size_t list = 0; list < SUBJECT_COUNT; list++) {
        if (list < COUNT_OF(subject_names))
            json_object_set(object, subject_names[list], account.lists[list]);
        json_decref(account.lists[list]);
    }
    for (size_t index = 0; index < item->count; index++)
        json_array_append(steps, item->items[index]->entry);
    json_object_set_new(object, "steps", steps);
    json_decref(traits);
    return object;
}
