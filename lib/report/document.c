#include "report/document.h"

#include "judge/compare/compared.h"
#include "step/request.h"

static void add_phases(json_t *groups, const json_t *report, bool early)
{
    static const char *const early_phases[] = {"install", "startup", NULL};

    TREE_EACH (phase, json_object_get(report, "phases")) {
        if (bytes_among(tree_get_text(phase, "phase"), early_phases) == early)
            json_array_append(groups, phase);
    }
}

json_t *report_groups(const json_t *report)
{
    json_t *groups = json_array();

    add_phases(groups, report, true);
    json_array_extend(groups, json_object_get(report, "calls"));
    json_array_extend(groups, json_object_get(report, "server_requests"));
    add_phases(groups, report, false);
    return groups;
}

static void add_to_index(json_t *by_id, const json_t *items)
{
    TREE_EACH (item, items)
        json_object_set(by_id, tree_get_text(item, "id").data, item);
}

json_t *report_index(const json_t *report)
{
    json_t *groups = report_groups(report);
    json_t *by_id = json_object();

    add_to_index(by_id, groups);
    add_to_index(by_id, json_object_get(report, "findings"));
    TREE_EACH (group, groups) {
        add_to_index(by_id, json_object_get(group, "processes"));
        add_to_index(by_id, json_object_get(group, "effects"));
    }

    json_decref(groups);
    return by_id;
}

struct bytes report_short_place(const json_t *report, struct bytes at)
{
    return evidence_shorten(tree_get_text(json_object_get(report, "capture"), "directory"), at);
}

struct bytes report_outcome(const json_t *call)
{
    bool is_late = json_is_true(json_object_get(json_object_get(call, "result"), "late"));

    return is_late ? BYTES("too late") : tree_get_text(call, "outcome");
}

bool report_is_housekeeping(const json_t *effect)
{
    return bytes_is(tree_get_text(effect, "class"), "cache") ||
           json_is_true(json_object_get(effect, "bookkeeping"));
}

bool report_concerns_findings(const json_t *step)
{
    struct bytes kind = tree_get_text(step, "kind");

    return bytes_is(kind, "finding") ||
           (bytes_is(kind, "limit") && bytes_contains(tree_get_text(step, "title"), "finding"));
}

bool report_has_open_findings(const json_t *report)
{
    TREE_EACH (item, json_object_get(report, "review")) {
        TREE_EACH (step, json_object_get(item, "steps")) {
            if (report_concerns_findings(step))
                return true;
        }
    }
    return false;
}

void report_write_request(struct buffer *out, const json_t *effect)
{
    struct url url = network_target_split(tree_get_text(effect, "target"));

    say(out, "{} {}", member(effect, "method"), url_web_path(&url));
}

size_t report_count(const json_t *object, const char *key)
{
    json_int_t count = json_integer_value(json_object_get(object, key));

    return count > 0 ? (size_t)count : 0;
}

size_t report_size(const json_t *object, const char *key)
{
    return json_array_size(json_object_get(object, key));
}

bool report_is(const json_t *object, const char *key, const char *text)
{
    return bytes_is(tree_get_text(object, key), text);
}

bool report_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

void report_write_share(struct buffer *out, const json_t *claim)
{
    say(out, "{}/{}", report_count(claim, "seen"), report_count(claim, "runs"));
    if (tree_get_text(claim, "side").size && !report_is(claim, "side", "both"))
        say(out, " of set {}", report_is(claim, "side", "left") ? 1 : 2);
}

void report_write_fate(struct buffer *out, const json_t *process)
{
    say(out, report_flag(process, "arguments_vary") ? "arguments vary between runs{, %}" : "{}",
        member(process, "ending"));
}

void report_write_unlisted(struct buffer *out, const json_t *fold)
{
    if (report_count(fold, "count") > report_size(fold, "items"))
        say(out, "and {} more, which mcpsift effects lists",
            report_count(fold, "count") - report_size(fold, "items"));
}

void report_write_sentence(struct buffer *out, const char *opening, struct bytes sentence)
{
    if (sentence.size)
        say(out, "{}{}{}{}", out->size ? " " : "", opening, sentence,
            bytes_ends(sentence, ".") ? "" : ".");
}

void set_add(json_t *set, struct bytes text)
{
    if (text.size)
        json_object_setn_new_nocheck(set, text.data, text.size, json_null());
}

void set_add_all(json_t *set, const json_t *strings)
{
    TREE_EACH (string, strings)
        set_add(set, tree_text(string));
}

json_t *set_to_list(json_t *set)
{
    json_t *list = json_array();

    TREE_EACH_MEMBER (text, unused, set)
        json_array_append_new(list, tree_string(bytes_of(text)));
    json_decref(set);
    return list;
}

void set_finish(json_t *object, const char *key)
{
    json_object_set_new(object, key, set_to_list(json_incref(json_object_get(object, key))));
}

static struct bytes shared_directory(struct bytes directory, struct bytes name)
{
    size_t size = 0;

    if (!directory.data)
        directory = name;

    for (size_t index = 0; index < directory.size && index < name.size; index++) {
        if (directory.data[index] != name.data[index])
            break;
        if (name.data[index] == '/')
            size = index + 1;
    }
    return bytes_head(directory, size);
}

struct bytes evidence_directory(const struct comparison *comparison)
{
    struct bytes directory = BYTES_ABSENT;

    for (size_t run = 0; run < comparison->runs.count; run++) {
        TREE_EACH (source, json_object_get(comparison->runs.items[run].end, "sources"))
            directory = shared_directory(directory, tree_get_text(source, "name"));
    }
    return directory.size > 1 ? directory : BYTES_ABSENT;
}

struct bytes evidence_shorten(struct bytes directory, struct bytes at)
{
    return bytes_equal(bytes_head(at, directory.size), directory) ? bytes_from(at, directory.size)
                                                                  : at;
}
