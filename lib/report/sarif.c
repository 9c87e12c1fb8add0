/* SARIF 2.1.0, of a report or of its findings alone. */
#include <ctype.h>

#include "base/escape.h"
#include "judge/rules/catalog.h"
#include "report/document.h"
#include "report/render.h"
#include "step/vocabulary.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

enum {
    STEPS_LOCATED = 20,
};

struct sarif_log {
    const json_t *report;
    json_t *by_id;
    json_t *rules;
    json_t *rule_places; /* an id -> its place in `rules` */
    json_t *results;
    struct buffer text;
};

/* A plain-text message in which nothing reads as a link or a placeholder. */
static json_t *sarif_message(struct bytes text)
{
    struct buffer visible = {0};
    struct buffer plain = {0};

    escape_terminal(&visible, text);

    /* Section 3.11.5 doubles braces, and 3.11.6 reads [text](target) as a link. */
    for (size_t index = 0; index < visible.size; index++) {
        char byte = visible.data[index];

        if (byte == '(' && index && visible.data[index - 1] == ']')
            buffer_add_byte(&plain, ' ');
        if (byte == '{' || byte == '}')
            buffer_add_byte(&plain, byte);
        buffer_add_byte(&plain, byte);
    }

    json_t *message = json_pack("{so}", "text", tree_string(buffer_bytes(&plain)));

    buffer_free(&visible);
    buffer_free(&plain);
    return message;
}

/* A relative path stays relative, since code scanning reads it from the repository's root. */
static json_t *uri_of(struct bytes path)
{
    struct buffer uri = {0};

    while (bytes_skip(&path, "./"))
        continue;
    if (bytes_starts(path, "/"))
        buffer_add_string(&uri, "file://");

    for (size_t index = 0; index < path.size; index++) {
        unsigned char byte = (unsigned char)path.data[index];

        if (isalnum(byte) || (byte && strchr("/-._~", byte)))
            buffer_add_byte(&uri, (char)byte);
        else
            buffer_printf(&uri, "%%%02X", byte);
    }

    return tree_adopt(&uri);
}

static json_t *sarif_location(struct bytes file, int64_t line)
{
    return json_pack("{s{s{so}s{sI}}}", "physicalLocation", "artifactLocation", "uri", uri_of(file),
                     "region", "startLine", (json_int_t)(line > 0 ? line : 1));
}

/* From FILE:LINE. NULL if `at` is empty. */
static json_t *sarif_location_at(struct bytes at)
{
    size_t digits = at.size;
    int64_t line = 0;

    while (digits && isdigit((unsigned char)at.data[digits - 1]))
        digits--;

    if (digits > 1 && at.data[digits - 1] == ':' && bytes_to_integer(bytes_from(at, digits), &line))
        return sarif_location(bytes_head(at, digits - 1), line);

    return at.size ? sarif_location(at, 1) : NULL;
}

/* A row of the verdict table is a kind of `review-effect`, with an id and advice of its own. */
static struct rule rule_of(const json_t *claim, const json_t *step)
{
    struct bytes id = tree_get_text(claim, "rule");
    struct bytes help = tree_get_text(step, "help");
    struct rule rule = report_rules[REPORT_RULE_EFFECT];

    if (report_is(claim, "kind", "effect")) {
        rule.id = id.data;
        rule.next = json_object_get(claim, "next") ? tree_get_text(claim, "next").data : rule.next;
        return rule;
    }

    for (size_t index = 0; index < REPORT_RULE_COUNT; index++) {
        if (bytes_is(id, report_rules[index].id))
            return report_rules[index];
    }
    if (rule_find(id))
        return *rule_find(id);

    return (struct rule){
        .id = id.data,
        .group = "Policy",
        .level = vocabulary_find(level_names, tree_get_text(claim, "level")),
        .summary = id.data,
        .help = help.size ? help.data : "A rule of the policy that this run was checked against.",
    };
}

static json_t *sarif_rule(struct rule rule)
{
    struct buffer text = {0};

    say(&text, "{}{ %}{ Basis: %.}", rule.help, rule.next, rule.basis);

    json_t *descriptor = json_pack(
        "{sssososos{ss}s{s[s]}}", "id", rule.id, "shortDescription",
        sarif_message(bytes_of(rule.summary)), "fullDescription",
        sarif_message(bytes_of(rule.help)), "help", sarif_message(buffer_bytes(&text)),
        "defaultConfiguration", "level", level_names[rule.level], "properties", "tags", rule.group);

    buffer_free(&text);
    return descriptor;
}

static json_t *place_of_rule(struct sarif_log *log, struct bytes id, const json_t *claim,
                             const json_t *step)
{
    if (!json_object_get(log->rule_places, id.data)) {
        json_object_set_new(log->rule_places, id.data,
                            json_integer((json_int_t)json_array_size(log->rules)));
        json_array_append_new(log->rules, sarif_rule(rule_of(claim, step)));
    }

    return json_object_get(log->rule_places, id.data);
}

/* Code scanning shows a result in a committed file, and recordings are seldom committed. */
static json_t *home_of(const struct sarif_log *log, const json_t *claim, const json_t *step)
{
    const json_t *scope = json_object_get(log->report, "scope");
    struct bytes policy = tree_get_text(scope, "policy_file");
    struct bytes task = tree_get_text(scope, "task_file");
    json_int_t line = json_integer_value(json_object_get(step, "policy_line"));

    if (policy.size && (line || !task.size))
        return sarif_location(policy, line);
    if (task.size)
        return sarif_location(task, 1);

    json_t *evidence = sarif_location_at(tree_get_text(claim, "at"));
    const json_t *run = json_array_get(json_object_get(log->report, "runs"), 0);

    return evidence ? evidence : sarif_location(tree_get_text(run, "name"), 1);
}

static json_t *message_of(struct sarif_log *log, const json_t *claim)
{
    struct buffer *text = &log->text;
    struct bytes title = tree_get_text(claim, "title");
    struct bytes reason = tree_get_text(claim, "reason");

    buffer_clear(text);
    report_write_sentence(text, "", title);
    report_write_sentence(text, "", tree_get_text(claim, "message"));
    report_write_sentence(text, "Where: ", tree_get_text(claim, "where"));
    if (!bytes_equal(bytes_head(reason, title.size), title))
        report_write_sentence(text, "Why: ", reason);
    TREE_EACH (detail, json_object_get(claim, "details"))
        report_write_sentence(text, "", tree_text(detail));

    if (report_count(claim, "runs") > 1)
        say(text, " Seen in {} of {} runs.", member(claim, "seen"), member(claim, "runs"));
    report_write_sentence(text, "Next: ", tree_get_text(claim, "next"));
    return sarif_message(buffer_bytes(text));
}

/* A note is not among the things to review, which have their fingerprints in the report. */
static json_t *fingerprint_of(const json_t *claim)
{
    static const char *const lasting[] = {"rule",   "server", "tool", "op",
                                          "target", "path",   "where"};

    if (json_object_get(claim, "fingerprint"))
        return json_incref(json_object_get(claim, "fingerprint"));

    if (json_object_get(claim, "identity"))
        return json_incref(json_object_get(claim, "identity"));

    json_t *identity = json_object();

    for (size_t index = 0; index < COUNT_OF(lasting); index++)
        json_object_set(identity, lasting[index], json_object_get(claim, lasting[index]));
    if (!json_object_get(claim, "tool"))
        json_object_set(identity, "message", json_object_get(claim, "message"));

    struct digest digest = tree_digest(identity);

    json_decref(identity);
    return json_string(digest.hex);
}

/* The first steps of an item, or else the claim's own line. */
static json_t *related_locations(const json_t *claim)
{
    const json_t *steps = json_object_get(claim, "steps");
    json_t *locations = json_array();

    for (size_t index = 0; index < (steps ? json_array_size(steps) : 1) && index < STEPS_LOCATED;
         index++) {
        const json_t *step = steps ? json_array_get(steps, index) : claim;
        json_t *location = sarif_location_at(tree_get_text(step, "at"));

        if (!location)
            continue;
        json_object_set_new(location, "id", json_integer((json_int_t)index + 1));
        json_object_set_new(
            location, "message",
            sarif_message(steps ? tree_get_text(step, "title") : BYTES("The evidence.")));
        json_array_append_new(locations, location);
    }
    return locations;
}

/* `claim` is an item, one of that item's steps, or a finding that is in no item. */
static void add_result(struct sarif_log *log, const json_t *claim, const json_t *item)
{
    const json_t *step = json_object_get(log->by_id, tree_get_text(claim, "id").data);
    struct bytes rule = tree_get_text(claim, "rule");
    json_t *evidence = related_locations(claim);
    json_t *fingerprint = fingerprint_of(claim);

    /* GitHub reads only primaryLocationLineHash, and without it hashes a line that results share.
     */
    json_t *result = json_pack(
        "{sosOsosos[o]s{sOso}}", "ruleId", tree_string(rule), "ruleIndex",
        place_of_rule(log, rule, claim, step), "level", tree_string(tree_get_text(claim, "level")),
        "message", message_of(log, claim), "locations", home_of(log, claim, step),
        "partialFingerprints", "mcpsift/v1", fingerprint, "primaryLocationLineHash", fingerprint);

    if (json_array_size(evidence))
        json_object_set(result, "relatedLocations", evidence);
    if (json_object_get(item, "note"))
        json_object_set_new(result, "suppressions",
                            json_pack("[{sssssO}]", "kind", "external", "status", "accepted",
                                      "justification", json_object_get(item, "note")));
    json_decref(evidence);
    json_array_append_new(log->results, result);
}

static void add_notice(json_t *notices, const char *level, struct bytes text)
{
    if (text.size)
        json_array_append_new(notices,
                              json_pack("{ssso}", "level", level, "message", sarif_message(text)));
}

static void add_last_words(json_t *notices, const json_t *lines)
{
    struct buffer text = {0};

    for (size_t index = 0; index < json_array_size(lines); index++) {
        buffer_add_string(&text, index ? " | " : "The server's standard error ends: ");
        buffer_add(&text, tree_text(json_array_get(lines, index)));
    }

    add_notice(notices, "note", buffer_bytes(&text));
    buffer_free(&text);
}

static void add_doubts(json_t *notices, const char *level, const json_t *doubts)
{
    struct buffer text = {0};

    TREE_EACH (doubt, doubts) {
        buffer_clear(&text);
        report_write_sentence(&text, "Inconclusive: ", tree_get_text(doubt, "text"));
        add_notice(notices, level, buffer_bytes(&text));
    }
    buffer_free(&text);
}

/* An inconclusive log has no results either, and must not pass for a clean one. */
static json_t *invocation_of(const json_t *report, bool findings_only, bool has_review)
{
    const json_t *capture = json_object_get(report, "capture");
    const json_t *result = json_object_get(report, "result");
    bool inconclusive = !has_review && json_object_get(result, "doubts");
    const char *level = inconclusive ? "error" : "note";
    json_t *notices = json_array();

    if (findings_only)
        add_doubts(notices, level, json_object_get(result, "doubts"));
    else
        add_notice(notices, level, tree_get_text(result, "summary"));

    add_last_words(notices, json_object_get(report, "stderr"));
    TREE_EACH (sentence, json_object_get(report, "advice"))
        add_notice(notices, "note", tree_text(sentence));

    add_notice(notices, "note", tree_get_text(capture, "summary"));
    TREE_EACH (sentence, json_object_get(capture, "limits"))
        add_notice(notices, "note", tree_text(sentence));

    return json_pack("{sbso}", "executionSuccessful", !inconclusive, "toolExecutionNotifications",
                     notices);
}

/* check knows no items: each distinct finding is a result, whichever item holds it. */
static void add_findings_of(struct sarif_log *log, const json_t *item, json_t *seen)
{
    TREE_EACH (step, json_object_get(item, "steps")) {
        struct bytes identity = tree_get_text(step, "identity");

        if (!report_concerns_findings(step) ||
            (identity.size && json_object_get(seen, identity.data)))
            continue;

        if (identity.size)
            json_object_set(seen, identity.data, json_true());
        add_result(log, identity.size ? step : item, item);
    }
}

static void add_items(struct sarif_log *log, const char *key, bool findings_only)
{
    json_t *seen = json_object();

    TREE_EACH (item, json_object_get(log->report, key)) {
        if (findings_only)
            add_findings_of(log, item, seen);
        else
            add_result(log, item, item);
    }
    json_decref(seen);
}

static void write_log(struct buffer *out, const json_t *report, bool findings_only)
{
    struct sarif_log log = {report,        report_index(report), json_array(),
                            json_object(), json_array(),         {0}};

    add_items(&log, "review", findings_only);

    json_t *invocation = invocation_of(report, findings_only, json_array_size(log.results) > 0);

    add_items(&log, "accepted", findings_only);
    TREE_EACH (claim, json_object_get(report, "findings")) {
        if (report_is(claim, "level", "note"))
            add_result(&log, claim, NULL);
    }

    json_t *driver = json_pack("{sssssssO}", "name", "mcpsift", "version", MCPSIFT_VERSION,
                               "semanticVersion", MCPSIFT_VERSION, "rules", log.rules);
    json_t *document =
        json_pack("{sssss[{s{so}s[o]sO}]}", "$schema", SCHEMA, "version", "2.1.0", "runs", "tool",
                  "driver", driver, "invocations", invocation, "results", log.results);

    tree_write(out, document, 2);
    buffer_add_byte(out, '\n');

    json_decref(document);
    json_decref(log.by_id);
    json_decref(log.rules);
    json_decref(log.rule_places);
    json_decref(log.results);
    buffer_free(&log.text);
}

void render_sarif(struct buffer *out, const json_t *report, const struct report_options *options)
{
    (void)options;
    write_log(out, report, false);
}

void render_sarif_findings(struct buffer *out, const json_t *report,
                           const struct report_options *options)
{
    (void)options;
    write_log(out, report, true);
}
