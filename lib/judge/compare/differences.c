#include "judge/compare/differences.h"

#include "judge/compare/details.h"
#include "judge/compare/wording.h"

/* Whether its absence is no evidence: the runs without it could not show it. */
static bool is_only_unseen(const struct comparison *comparison, const struct compared *item)
{
    enum aspect aspect =
        item->type == STEP_EFFECT ? operation_meanings[item->op].aspect : ASPECT_PROTOCOL;
    const size_t *blind = comparison->blind[aspect];
    size_t able_and_seen = 0;

    if (!blind[SET_LEFT] && !blind[SET_RIGHT])
        return false;

    for (size_t index = 0; index < item->seen; index++)
        able_and_seen += compared_run_extent(&comparison->runs.items[item->sightings[index].run],
                                             aspect) != EXTENT_NONE;

    return item->seen < comparison->runs.count &&
           able_and_seen + blind[SET_LEFT] + blind[SET_RIGHT] == comparison->runs.count &&
           able_and_seen > 0;
}

static enum standing judge_presence(size_t occasions, const size_t seen[SET_BOTH])
{
    if (seen[SET_LEFT] + seen[SET_RIGHT] == occasions || seen[SET_LEFT] + seen[SET_RIGHT] == 0)
        return STANDING_SAME;

    return seen[SET_LEFT] && seen[SET_RIGHT] ? STANDING_UNSTEADY : STANDING_DIFFERENT;
}

static enum standing higher(enum standing first, enum standing second)
{
    return first > second ? first : second;
}

/* By which runs have it, and in which of them it carries something. */
static enum standing judge_sightings(const struct comparison *comparison,
                                     const struct compared *item)
{
    size_t seen[SET_BOTH] = {0};
    size_t carrying[SET_BOTH] = {0};
    size_t occasions = compared_occasions(comparison, item, SET_BOTH);
    enum run_set side = compared_set(comparison, item);
    bool other_side_ended_otherwise =
        side != SET_BOTH && occasions == compared_occasions(comparison, item, side);

    if (is_only_unseen(comparison, item) || other_side_ended_otherwise)
        return STANDING_UNSEEN;

    for (size_t index = 0; index < item->seen; index++) {
        enum run_set set = comparison->runs.items[item->sightings[index].run].set;

        seen[set]++;
        carrying[set] += item->sightings[index].carries;
    }
    return higher(judge_presence(occasions, seen), judge_presence(occasions, carrying));
}

static enum standing judge_divergence(const struct divergence *divergence)
{
    if (divergence->differs)
        return STANDING_DIFFERENT;

    return divergence->unsteady ? STANDING_UNSTEADY : STANDING_SAME;
}

static json_t *describe_answer(const struct comparison *comparison, const struct sighting *sighting)
{
    const struct compared_value *answer = sighting->answer;
    json_t *result = json_object();
    struct buffer text = {0};

    tree_set_text(result, "outcome", bytes_of(outcome_names[answer->outcome]));
    tree_set_text(result, "digest", answer->digest);
    if (answer->size >= 0)
        json_object_set_new(result, "size", json_integer(answer->size));

    comparison_normalise(comparison, sighting->run, &text, answer->failure);
    if (text.size)
        wording_set(result, "failure", &text);

    wording_answer(&text, answer);
    wording_set(result, "summary", &text);
    file_line_set(result, "at", sighting->reply_at.file ? sighting->reply_at : sighting->at);
    if (comparison_has_sides(comparison))
        tree_set_text(result, "side",
                      bytes_of(run_set_names[comparison->runs.items[sighting->run].set]));

    buffer_free(&text);
    return result;
}

/* Each different answer of each set of runs, with how many runs got it. */
static json_t *list_answers(const struct comparison *comparison, const struct compared *call)
{
    json_t *results = json_array();
    struct table listed = {0};

    for (size_t index = 0; index < call->seen; index++) {
        const struct sighting *sighting = &call->sightings[index];
        enum run_set set = comparison->runs.items[sighting->run].set;
        const uintptr_t key[] = {(uintptr_t)sighting->answer, set};

        if (!sighting->answer)
            continue;

        struct table_entry *entry = table_put(&listed, TABLE_KEY(key));

        if (!entry->value) {
            entry->value = describe_answer(comparison, sighting);
            json_array_append_new(results, entry->value);
        }

        json_int_t before = json_integer_value(json_object_get(entry->value, "seen"));

        compared_set_stability(entry->value, (size_t)before + 1, comparison->set_size[set]);
    }
    table_free(&listed, NULL);
    return results;
}

static void set_paths(json_t *line, const char *key, json_t *paths)
{
    json_object_del(line, key);
    if (json_array_size(paths))
        json_object_set(line, key, paths);
}

/* What some runs lack is never the same in all, also where that is no difference. */
static enum standing with_presence(enum standing of_content, enum standing of_presence)
{
    return of_content <= STANDING_ALIKE && of_presence < STANDING_SAME
               ? of_presence
               : higher(of_content, of_presence);
}

static struct rating rate_effect(const struct comparison *comparison, const struct compared *effect,
                                 json_t *line)
{
    if (compared_is_routine(effect))
        return (struct rating){STANDING_FOLDED};

    struct divergence details = details_compare(comparison, effect);

    set_paths(line, "differences", details.paths);
    divergence_free(&details);
    return (struct rating){
        with_presence(judge_divergence(&details), judge_sightings(comparison, effect))};
}

static enum standing judge_call(const struct comparison *comparison, const struct compared *call,
                                const struct divergence *input, const struct divergence *answer)
{
    enum standing content = judge_divergence(answer);
    enum standing presence = judge_sightings(comparison, call);

    if (call->kind == CALL_ROUTINE &&
        (call->sightings->answer->outcome == OUTCOME_OK || bytes_is(call->method, "ping")))
        return STANDING_FOLDED;

    /* Between two sets of runs, arguments that differ are an input. */
    if (!comparison_has_sides(comparison))
        content = higher(content, judge_divergence(input));
    else if (input->differs && content == STANDING_SAME)
        content = STANDING_FOLDED;

    if (content == STANDING_SAME &&
        (json_array_size(input->incidental) || json_array_size(answer->incidental)))
        content = STANDING_ALIKE;

    /* How often a call is repeated is no difference. */
    if (call->repeat && !call->flows && presence != STANDING_SAME)
        presence = STANDING_FOLDED;

    return presence == STANDING_SAME ? content : with_presence(content, presence);
}

static struct rating rate_call(const struct comparison *comparison, const struct compared *call,
                               json_t *line)
{
    struct divergence input = divergence_find(comparison, call, PART_INPUT);
    struct divergence answer = divergence_find(comparison, call, PART_ANSWER);
    struct rating rating = {judge_call(comparison, call, &input, &answer), answer.differs};

    if (line) {
        json_object_set_new(line, "results", list_answers(comparison, call));
        json_object_set_new(line, "result_differs", json_boolean(answer.differs));
        set_paths(line, "argument_differences", input.paths);
        set_paths(line, "differences", answer.paths);
        set_paths(line, "argument_incidental", input.incidental);
        set_paths(line, "incidental", answer.incidental);
    }

    divergence_free(&input);
    divergence_free(&answer);
    return rating;
}

/* A server's name and version are no part of its contract. */
static bool is_only_renamed(const struct compared *item, const json_t *paths)
{
    static const char *const names[] = {"name", "version", NULL};

    TREE_EACH (difference, paths) {
        if (!bytes_among(tree_get_text(difference, "path"), names))
            return false;
    }
    return item->type == STEP_SERVER && json_array_size(paths);
}

static struct rating rate_declaration(const struct comparison *comparison,
                                      const struct compared *item, json_t *line)
{
    struct divergence declared = divergence_find(comparison, item, PART_ANSWER);
    bool is_renamed = is_only_renamed(item, declared.paths);
    enum standing standing =
        with_presence(judge_divergence(&declared), judge_sightings(comparison, item));

    /* Between two sets of runs, that is an input. */
    if (comparison_has_sides(comparison) && is_renamed)
        standing = STANDING_FOLDED;

    json_object_del(line, "count");
    set_paths(line, "differences", declared.paths);
    if (standing == STANDING_DIFFERENT && !is_renamed)
        tree_set_text(line, "rule", BYTES("contract-changed"));

    divergence_free(&declared);
    return (struct rating){standing};
}

/* Says how it differs in `line`, which may be NULL. */
static struct rating rate(const struct comparison *comparison, const struct compared *item,
                          json_t *line)
{
    if (item->type == STEP_EFFECT)
        return rate_effect(comparison, item, line);

    return item->type == STEP_CALL ? rate_call(comparison, item, line)
                                   : rate_declaration(comparison, item, line);
}

struct rating differences_rate(const struct comparison *comparison, const struct compared *item)
{
    return rate(comparison, item, NULL);
}

json_t *differences_line(const struct comparison *comparison, const struct compared *item)
{
    json_t *line = compared_to_tree(comparison, item);
    bool differs = rate(comparison, item, line).standing == STANDING_DIFFERENT;

    json_object_set_new(line, "differs", json_boolean(differs));
    return line;
}

static bool is_coverage_uneven(const struct comparison *comparison)
{
    const json_t *first = NULL;

    for (size_t index = 0; index < comparison->runs.count; index++) {
        const struct compared_run *run = &comparison->runs.items[index];
        const json_t *coverage = json_object_get(run->end, "coverage");

        if (!compared_run_is_whole(run) || json_object_get(run->end, "empty"))
            continue;
        if (first && !json_equal(first, coverage))
            return true;
        first = coverage;
    }
    return false;
}

json_t *differences_warnings(const struct comparison *comparison, size_t changed_inputs)
{
    json_t *warnings = json_array();
    struct buffer text = {0};

    if (changed_inputs > 1) {
        buffer_printf(&text, "%zu inputs changed, so no difference can be put down to one of them.",
                      changed_inputs);
        wording_append(warnings, &text);
    }

    if (comparison_has_sides(comparison) &&
        (comparison->set_size[SET_LEFT] == 1 || comparison->set_size[SET_RIGHT] == 1))
        json_array_append_new(warnings, json_string("A side with one run cannot show what varies "
                                                    "from run to run anyway."));

    if (is_coverage_uneven(comparison))
        json_array_append_new(warnings,
                              json_string("The recordings differ in what they could show, "
                                          "so a difference may lie in the capture."));

    if (comparison_passed_call_limit(comparison) || comparison_passed_other_limit(comparison))
        json_array_append_new(warnings,
                              json_string("There were too many calls or effects to compare "
                                          "them all one by one."));
    buffer_free(&text);
    return warnings;
}
