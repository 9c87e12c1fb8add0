/*
 * Each step is looked at twice. On the way in, its secrets are learned. After a delay,
 * they are replaced, along with every secret that was learned elsewhere in the meantime.
 */
#include "redact/redact.h"

#include "base/memory.h"
#include "redact/carried.h"
#include "redact/finder.h"
#include "redact/given.h"
#include "redact/known.h"
#include "redact/looks.h"
#include "step/placeholder.h"
#include "step/step.h"

enum {
    HELD_SIZE = 8 << 20, /* at least so much is held back, and at most twice that */
    LAST_NOTED_FIELD = 63,
    OWN_WORD_LIMIT = 40,
    QUOTED_DIGEST_SIZE = 2 * SHA256_DIGEST_LENGTH + 2,
};

/* What the first look at a step found. */
struct first_look {
    uint64_t fields; /* a bit for each field that holds a secret; the last stands for all later */
    enum carrying carries;
};

struct redactor {
    struct sink sink;
    struct redact_settings settings;
    struct secrets secrets;
    struct finder *finder;
    struct given given;
    struct carried carried;

    /* The steps that are held back, each as its first look and then its packed form. */
    struct buffer older;
    struct buffer newer;
    struct step unpacked;

    /* About the block that is coming in. */
    bool is_live;

    struct buffer scratch;
};

/* A payload's digest lets a short secret in it be guessed, so it goes when the payload changes. */
static const struct {
    const char *digest;
    const char *payloads[3];
} digest_fields[] = {
    {"arguments_digest", {"arguments"}},
    {"params_digest", {"params"}},
    {"result_digest", {"result"}},
    {"error_digest", {"result", "error"}},
    {"digest", {NULL}}, /* of a whole line of the contract */
};

/* Numbers, lists of them and digests are passed over unread. */
static inline bool may_hold_text(const struct step_field *field, struct first_look look)
{
    struct bytes json = field->json;

    if (json.data[0] == '"')
        return json.size != QUOTED_DIGEST_SIZE || !bytes_ends(field->name, "digest");

    return json.data[0] == '{' ||
           (json.data[0] == '[' && (look.carries || memchr(json.data, '"', json.size)));
}

/* Our own words stay, or a server could hide a verdict by calling it a password. */
static bool is_own_field(const struct step_field *field)
{
    static const char words[] = " class errno format from kind level method op outcome phase rule "
                                "transport type verdict ";

    if (looks_listed(field->name, " checked coverage lines redacted redaction "))
        return true;

    return field->json.size <= OWN_WORD_LIMIT && looks_listed(field->name, words) &&
           !bytes_has_any(field->json, DIGITS "@");
}

/* A server chooses the methods that it sends, so one may be a secret that we know. */
static bool stays(const struct step_field *field, const struct marks *marks)
{
    return is_own_field(field) &&
           !(bytes_is(field->name, "method") && secret_is_known(marks->items[0].secret));
}

static uint64_t field_bit(const struct step *step, const struct step_field *field)
{
    ptrdiff_t index = field - step->fields;

    return UINT64_C(1) << (index < LAST_NOTED_FIELD ? index : LAST_NOTED_FIELD);
}

static struct marks *search_field(struct redactor *redactor, struct step *step,
                                  const struct step_field *field, unsigned tasks,
                                  enum carrying carries)
{
    struct marks *marks = finder_search(redactor->finder, field->json, tasks);

    if (carries)
        carried_mark(marks, step, field, carries);
    return marks;
}

static void reserve_placeholders(struct redactor *redactor, struct bytes json)
{
    for (struct bytes found; (found = placeholder_find(json)).data;) {
        secrets_reserve(&redactor->secrets, found);
        json = bytes_between(bytes_end(found), bytes_end(json));
    }
}

static struct first_look learn(struct redactor *redactor, struct step *step)
{
    struct first_look look = {.carries = carried_take(&redactor->carried, step)};

    given_take(&redactor->given, step);

    if (step->type == STEP_CONTEXT) {
        homes_learn(&redactor->finder->homes, step_text(step, "home"));
        buffer_set(&redactor->finder->project, step_text(step, "project"));
    }

    STEP_EACH_FIELD (field, step) {
        if (redactor->carried.was_redacted)
            reserve_placeholders(redactor, field->json);

        if (!may_hold_text(field, look))
            continue;

        if (search_field(redactor, step, field, FIND_NEW, look.carries)->count)
            look.fields |= field_bit(step, field);
    }

    return look;
}

static void hide_digest(struct redactor *redactor, struct step *step, const char *name)
{
    struct bytes digest = step_text(step, name);

    if (digest.size == 0 || placeholder_at(digest).data)
        return;

    struct secret *secret = secrets_add(&redactor->secrets, digest, "digest", SECRET_UNCOUNTED);

    step_set_text(step, name, secrets_placeholder(&redactor->secrets, secret));
}

static void hide_digests_of(struct redactor *redactor, struct step *step, struct bytes changed)
{
    for (size_t row = 0; row < COUNT_OF(digest_fields); row++) {
        const char *const *payloads = digest_fields[row].payloads;

        if (payloads[0] ? bytes_among(changed, payloads)
                        : !bytes_is(changed, "at") && !bytes_is(changed, "run"))
            hide_digest(redactor, step, digest_fields[row].digest);
    }
}

static void replace(struct redactor *redactor, struct step *step, struct first_look look)
{
    STEP_EACH_FIELD (field, step) {
        if (!may_hold_text(field, look))
            continue;

        unsigned tasks = look.fields & field_bit(step, field) ? FIND_NEW | FIND_KNOWN : FIND_KNOWN;
        struct marks *marks = search_field(redactor, step, field, tasks, look.carries);

        if (marks->count == 0 || stays(field, marks))
            continue;

        buffer_clear(&redactor->scratch);
        marks_apply(marks, field->json, &redactor->scratch);
        step_lend(step, field->name, arena_copy(&step->arena, buffer_bytes(&redactor->scratch)));
        hide_digests_of(redactor, step, field->name);
    }

    /* The payload may have been left out already. */
    if (look.carries && step->type == STEP_CALL)
        hide_digests_of(redactor, step, BYTES("result"));
}

static void count_block(struct redactor *redactor, struct step *end)
{
    json_t *counts = step_tree(end, "redacted");

    if (!json_is_object(counts)) {
        json_decref(counts);
        counts = json_object();
    }

    secrets_end_block(&redactor->secrets, counts);
    step_set_tree(end, "redacted", counts);
    json_decref(counts);
}

static void release(struct redactor *redactor, struct step *step, struct first_look look)
{
    if (redactor->secrets.by_value.count || redactor->finder->homes.paths.count || look.carries ||
        look.fields)
        replace(redactor, step, look);

    if (step->type == STEP_RUN && !step_has(step, "redaction"))
        step_set_string(step, "redaction", redactor->secrets.key.data ? "keyed" : "numbered");

    /* With the rest of the policy in hand, its digest would let a pattern's secret be guessed. */
    if (step->type == STEP_CONTEXT && redactor->settings.patterns.count)
        hide_digest(redactor, step, "policy_digest");
    if (step->type == STEP_END) {
        if (redactor->secrets.forgot)
            known_admit_forgetting(redactor->sink.next, step);
        redactor->secrets.forgot = false;
        count_block(redactor, step);
    }

    sink_put(redactor->sink.next, step);
    secrets_trim(&redactor->secrets);
}

static void release_held(struct redactor *redactor, struct buffer *held)
{
    for (struct bytes rest = buffer_bytes(held); rest.size;) {
        struct first_look look;

        memcpy(&look, bytes_take(&rest, sizeof look).data, sizeof look);
        step_unpack(&redactor->unpacked, &rest);
        release(redactor, &redactor->unpacked, look);
    }

    buffer_clear(held);
}

static void release_all(struct redactor *redactor)
{
    release_held(redactor, &redactor->older);
    release_held(redactor, &redactor->newer);
}

/* A step that is too large to hold is released at once, after all the others. */
static void hold(struct redactor *redactor, struct step *step, struct first_look look)
{
    size_t size = step_size(step);

    if (size >= HELD_SIZE) {
        release_all(redactor);
        release(redactor, step, look);
        return;
    }

    if (redactor->newer.size + size >= HELD_SIZE) {
        release_held(redactor, &redactor->older);

        struct buffer emptied = redactor->older;

        redactor->older = redactor->newer;
        redactor->newer = emptied;
    }

    buffer_add(&redactor->newer, (struct bytes){(const char *)&look, sizeof look});
    step_pack(&redactor->newer, step);
}

static void redactor_put(struct sink *sink, struct step *step)
{
    struct redactor *redactor = (struct redactor *)sink;

    if (step->type == STEP_RUN) {
        redactor->is_live = step_boolean(step, "follow", false);
        redactor->finder->homes.knows_user = false;
    }

    hold(redactor, step, learn(redactor, step));

    /* Nothing is forgotten before the steps that were held back for it have been searched. */
    if (redactor->is_live || secrets_are_full(&redactor->secrets)) {
        release_all(redactor);
        secrets_make_room(&redactor->secrets);
    }
}

static void redactor_close(struct sink *sink)
{
    struct redactor *redactor = (struct redactor *)sink;

    release_all(redactor);
    buffer_free(&redactor->older);
    buffer_free(&redactor->newer);
    step_free(&redactor->unpacked);
    given_free(&redactor->given);
    table_free(&redactor->carried.suspect_calls, NULL);
    finder_free(redactor->finder);
    secrets_free(&redactor->secrets);
    redact_settings_free(&redactor->settings);
    buffer_free(&redactor->scratch);
    free(redactor);
}

struct sink *redact_stage_new(const struct options *options, const struct policy *policy,
                              struct sink *next, struct error *error)
{
    struct redactor *redactor = memory_new(sizeof *redactor);

    if (!redact_settings_load(&redactor->settings, policy_user_document(policy),
                              options->redact.key, error)) {
        redact_settings_free(&redactor->settings);
        free(redactor);
        return NULL;
    }

    redactor->sink = (struct sink){.put = redactor_put, .close = redactor_close, .next = next};
    redactor->finder = finder_new(&redactor->secrets, &redactor->settings);
    redactor->given = (struct given){&redactor->secrets, &redactor->settings, .policy = policy};
    redactor->settings.keeps_people = options->redact.keeps_people;
    if (options->redact.key)
        redactor->secrets.key = buffer_bytes(&redactor->settings.key);

    return &redactor->sink;
}
