/* A step's struct and its line agree, whichever came first, and the process table follows pids. */
#include <math.h>

#include "../support/unit.h"
#include "step/fields.h"
#include "step/step.h"

struct bench {
    struct wire_scanner scanner;
    struct step step;
    struct step other;
    struct buffer line;
    struct buffer out;
};

static int set_up(void **state)
{
    *state = calloc(1, sizeof(struct bench));
    return 0;
}

static int tear_down(void **state)
{
    struct bench *bench = *state;

    wire_scanner_free(&bench->scanner);
    step_free(&bench->step);
    step_free(&bench->other);
    buffer_free(&bench->line);
    buffer_free(&bench->out);
    free(bench);
    return 0;
}

static struct step *parse(struct bench *bench, const char *line)
{
    assert_true(step_from_wire(&bench->step, wire_parse(&bench->scanner, bytes_of(line))));
    return &bench->step;
}

static struct bytes spelt(struct bench *bench, const struct step *step)
{
    buffer_clear(&bench->out);
    step_write(&bench->out, step);
    return bytes_trim(buffer_bytes(&bench->out));
}

static void a_line_is_decoded_into_members(void **state)
{
    const struct effect *effect = step_effect(
        parse(*state, "{\"type\":\"effect\",\"run\":\"r\",\"verdict\":\"review\",\"time\":1.5,"
                      "\"op\":\"write\",\"target\":\"/a\\nb\",\"ok\":false,\"errno\":\"EROFS\","
                      "\"created\":true,\"phase\":\"call\",\"call\":7,\"argv\":[\"x\"]}"));

    assert_int_equal(effect->op, OP_WRITE);
    assert_bytes(effect->target, "/a\nb");
    assert_true(effect_failed(effect) && effect->created && !effect->append);
    assert_bytes(effect->error, "EROFS");
    assert_bytes(effect->argv, "[\"x\"]");
    assert_int_equal(effect->verdict, VERDICT_REVIEW);
    assert_int_equal(effect->class, CLASS_UNKNOWN);
    assert_int_equal(effect->head.phase, PHASE_CALL);
    assert_int_equal(effect->head.call, 7);
    assert_true(seconds_value(effect->head.time) == 1.5);
    assert_null(effect->source.data);
}

static void odd_values_are_blank_and_pass_through(void **state)
{
#define ODD                                                                                        \
    "{\"type\":\"effect\",\"x\":{\"y\":1},\"run\":\"r\",\"op\":\"teleport\",\"target\":5,"         \
    "\"ok\":\"no\",\"pid\":1e99,\"phase\":null,\"time\":\"noon\",\"created\":false,\"\":0"
    struct step *step = parse(*state, ODD "}");
    struct effect effect = *step_effect(step);

    assert_int_equal(effect.op, OP_UNKNOWN);
    assert_null(effect.target.data);
    assert_int_equal(effect.ok, TRUTH_UNSTATED);
    assert_int_equal(effect.pid, 0);
    assert_int_equal(effect.head.phase, PHASE_UNKNOWN);
    assert_true(isnan(seconds_value(effect.head.time)));

    effect.verdict = VERDICT_REVIEW;
    step_update_effect(step, &effect);
    assert_bytes(spelt(*state, step), ODD ",\"verdict\":\"review\"}");
}

static void a_change_to_either_form_shows_in_the_other(void **state)
{
    struct step *step =
        parse(*state, "{\"type\":\"effect\",\"run\":\"r\",\"target\":\"/a\",\"fold\":\"f\"}");
    const struct effect *effect = step_effect(step);

    step_set_string(step, "target", "/b");
    step_set_integer(step, "call", 3);
    step_remove(step, "fold");
    assert_bytes(effect->target, "/b");
    assert_int_equal(effect->head.call, 3);
    assert_null(effect->fold.data);

    struct effect changed = *effect;

    changed.target = BYTES("/\"c\"");
    changed.head.call = 0;
    step_update_effect(step, &changed);
    assert_bytes(spelt(*state, step),
                 "{\"type\":\"effect\",\"run\":\"r\",\"target\":\"/\\\"c\\\"\"}");
}

static void a_struct_holds_the_text_that_a_pipe_would_give(void **state)
{
    struct bench *bench = *state;
    struct process process = blank_process;

    process.head.run = BYTES("r");
    process.head.time = step_spell_seconds(&bench->step, -1050000000);
    process.exe = BYTES("/\xff\x1b");
    process.status = 0;
    step_begin_process(&bench->step, &process);

    assert_bytes(step_process(&bench->step)->exe, "/\xef\xbf\xbd\x1b");
    assert_true(bench->step.is_unspelt);
    assert_bytes(spelt(bench, &bench->step),
                 "{\"type\":\"process\",\"run\":\"r\",\"time\":-1.05,"
                 "\"exe\":\"/\xef\xbf\xbd\\u001b\",\"phase\":\"unknown\",\"status\":0}");
}

static void a_step_of_another_type_has_only_a_head(void **state)
{
    struct step *gap =
        parse(*state, "{\"type\":\"gap\",\"run\":\"r\",\"at\":\"f:1\",\"method\":\"ping\"}");

    assert_bytes(step_head(gap)->at, "f:1");
    assert_null(step_call(gap)->method.data);

    step_set_type(gap, STEP_REQUEST);
    assert_bytes(step_call(gap)->method, "ping");
}

static const char *const texts[] = {"\"\"", "\"a\"", "\"/x y/\\\"z\\\"\\n\"", "\"é\\u202e\""};
static const char *const values[] = {"null", "[]", "{\"a\":[1]}", "0.25", "\"a\"", "false", "-7"};

#define ANY_OF(list, seed) (list)[chance_below(seed, COUNT_OF(list))]

static void add_fitting_value(struct buffer *line, const struct field *field, uint64_t *seed)
{
    static const char *const numbers[] = {"0", "1700000000.000000001", "-0.5", "1e-7"};
    static const char *const truths[] = {"true", "false"};

    if (field->kind == FIELD_TEXT)
        buffer_add_string(line, ANY_OF(texts, seed));
    else if (field->kind == FIELD_JSON)
        buffer_add_string(line, ANY_OF(values, seed));
    else if (field->kind == FIELD_SECONDS)
        buffer_add_string(line, ANY_OF(numbers, seed));
    else if (field->kind == FIELD_INTEGER)
        buffer_add_integer(line, 1 + (int64_t)chance_below(seed, INT64_MAX));
    else if (field->kind == FIELD_WORD)
        buffer_printf(line, "\"%s\"",
                      field->words[chance_below(seed, vocabulary_find(field->words, BYTES("")))]);
    else
        buffer_add_string(line, field->kind == FIELD_FLAG ? "true" : ANY_OF(truths, seed));
}

/* Known fields in their order. A hostile line also has unknown ones, and values of any kind. */
static struct step *make_line(struct bench *bench, uint64_t *seed, bool is_hostile)
{
    static const enum step_type types[] = {STEP_EFFECT, STEP_CALL, STEP_PROCESS, STEP_GAP};
    enum step_type type = ANY_OF(types, seed);
    const struct field_table *table = field_table_of(type);

    buffer_clear(&bench->line);
    buffer_printf(&bench->line, "{\"type\":\"%s\"", step_type_names[type]);

    for (size_t row = 0; row < table->count; row++) {
        const struct field *field = &table->fields[row];

        if (row && field->words != phase_names && chance_below(seed, 2))
            continue;
        if (is_hostile && !chance_below(seed, 4))
            buffer_printf(&bench->line, ",\"%s_\":%s", field->name, ANY_OF(values, seed));

        buffer_printf(&bench->line, ",\"%s\":", field->name);
        if (is_hostile && chance_below(seed, 2))
            buffer_add_string(&bench->line, ANY_OF(values, seed));
        else
            add_fitting_value(&bench->line, field, seed);
    }

    buffer_add_byte(&bench->line, '}');
    return parse(bench, buffer_string(&bench->line));
}

static void decoding_and_then_spelling_gives_the_same_line(void **state)
{
    struct bench *bench = *state;
    struct buffer packed = {0};
    uint64_t seed = 1;

    for (int round = 0; round < 2000; round++) {
        struct step *step = make_line(bench, &seed, false);

        step_clear(&bench->other);
        step_begin_typed(&bench->other, step->type, step_head(step));
        buffer_clear(&packed);
        step_pack(&packed, &bench->other);
        assert_bytes(spelt(bench, &bench->other), bench->line.data);

        struct bytes rest = buffer_bytes(&packed);

        step_unpack(&bench->other, &rest);
        assert_int_equal(rest.size, 0);
        assert_true(bench->other.is_unspelt);
        assert_bytes(spelt(bench, &bench->other), bench->line.data);
    }
    buffer_free(&packed);
}

static void decoding_changes_no_hostile_line(void **state)
{
    struct bench *bench = *state;
    uint64_t seed = 2;

    for (int round = 0; round < 2000; round++) {
        struct step *step = make_line(bench, &seed, true);

        step_update_typed(step, step_head(step));
        step_copy(&bench->other, step);
        assert_bytes(spelt(bench, &bench->other), bench->line.data);
    }
}

static bool names_property(const json_t *schema, const char *name)
{
    const char *key;
    size_t index;
    json_t *part;
    bool is_named = json_object_get(json_object_get(schema, "properties"), name) != NULL;

    json_array_foreach (schema, index, part)
        is_named |= names_property(part, name);
    json_object_foreach ((json_t *)schema, key, part)
        is_named |= names_property(part, name);
    return is_named;
}

static void the_published_schema_has_every_field_that_is_ever_written(void **state)
{
    json_t *schema = json_load_file("docs/steps.schema.json", 0, NULL);

    (void)state;
    for (enum step_type type = STEP_RUN; type <= STEP_END; type++) {
        const struct field_table *table = field_table_of(type);

        for (size_t row = 0; row < table->count; row++) {
            const char *name = table->fields[row].name;

            if (!names_property(schema, name) && strcmp(name, "folded_targets") != 0)
                fail_msg("the schema lacks %s", name);
        }
    }
    json_decref(schema);
}

static struct process_news take(struct process_table *table, struct process process, char *value)
{
    struct process_news news = process_table_take(table, &process);

    if (value)
        process_table_put(table, &process, value);
    return news;
}

#define RUNNING(...) ((struct process){.status = PROCESS_RUNNING, __VA_ARGS__})

static void the_table_follows_a_pid_from_fork_to_reuse(void **state)
{
    struct process_table table = {0};
    char server[] = "server", fork[] = "fork", shell[] = "sh", git[] = "git";
    struct process_news news;

    (void)state;
    assert_int_equal(take(&table, RUNNING(.pid = 1), server).change, PROCESS_BEGINS);
    assert_int_equal(take(&table, RUNNING(.pid = 1, .speaks = true), NULL).change, PROCESS_SPEAKS);

    news = take(&table, RUNNING(.pid = 2, .parent = 1, .forked = true), fork);
    assert_true(news.change == PROCESS_BEGINS && !news.own && news.starter == server);
    news = take(&table, RUNNING(.pid = 2, .parent = 1), shell);
    assert_true(news.change == PROCESS_RUNS && news.own == fork && news.starter == server);
    news = take(&table, RUNNING(.pid = 2, .parent = 1), git);
    assert_true(news.change == PROCESS_REPLACES && news.starter == shell && news.parent == server);

    news = take(&table, (struct process){.pid = 2, .status = 0}, NULL);
    assert_true(news.change == PROCESS_ENDS && news.own == git);
    assert_ptr_equal(process_table_get(&table, BYTES_ABSENT, 2), git);
    news = take(&table, RUNNING(.pid = 2, .parent = 1), NULL);
    assert_true(news.change == PROCESS_BEGINS && !news.own && news.starter == server);
    process_table_free(&table);
}

static void strike_out(void *value)
{
    *(char *)value = '-';
}

static void the_table_keeps_servers_apart_and_forgets_the_longest_unused(void **state)
{
    struct process_table table = {.is_merged = true, .limit = 2, .release = strike_out};
    char marks[] = "abc";

    (void)state;
    take(&table, RUNNING(.pid = 1, .head.server = BYTES("a")), &marks[0]);
    assert_null(take(&table, RUNNING(.pid = 1, .head.server = BYTES("b")), &marks[1]).own);
    assert_ptr_equal(process_table_get(&table, BYTES("a"), 1), &marks[0]);

    take(&table, RUNNING(.pid = 2, .head.server = BYTES("a")), &marks[2]);
    assert_string_equal(marks, "a-c");
    process_table_free(&table);
    assert_string_equal(marks, "---");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_decoded_into_members),
        cmocka_unit_test(odd_values_are_blank_and_pass_through),
        cmocka_unit_test(a_change_to_either_form_shows_in_the_other),
        cmocka_unit_test(a_struct_holds_the_text_that_a_pipe_would_give),
        cmocka_unit_test(a_step_of_another_type_has_only_a_head),
        cmocka_unit_test(decoding_and_then_spelling_gives_the_same_line),
        cmocka_unit_test(decoding_changes_no_hostile_line),
        cmocka_unit_test(the_published_schema_has_every_field_that_is_ever_written),
        cmocka_unit_test(the_table_follows_a_pid_from_fork_to_reuse),
        cmocka_unit_test(the_table_keeps_servers_apart_and_forgets_the_longest_unused),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
