/* Arguments from schemas, names and complaints. Expected values are checked by PCRE2 or written
 * here. */
#include "../support/unit.h"
#include "base/pattern.h"
#include "capture/made_up/offers.h"
#include "capture/made_up/phrases.h"
#include "capture/made_up/values.h"
#include "capture/task/placeholders.h"
#include "json/tree.h"

/* JSON with ' for ". */
static json_t *parse(const char *text)
{
    char *copy = bytes_duplicate(bytes_of(text));

    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';

    json_t *value = tree_parse_literally(bytes_of(copy));

    assert_non_null(value);
    free(copy);
    return value;
}

static void assert_matches(struct bytes text, const char *source)
{
    struct error error = {0};
    struct pattern *pattern =
        pattern_new(bytes_of(source), PATTERN_UTF8 | PATTERN_ECMASCRIPT, &error);

    assert_non_null(pattern);
    if (pattern_search(pattern, text, 0) != PATTERN_MATCH)
        fail_msg("%.*s does not match %s", BYTES_PRINTF(text), source);
    pattern_free(pattern);
}

struct example {
    const char *schema;
    const char *wanted;    /* a pattern for the arguments, with ' for " and M for a marker */
    const char *tool;      /* "act" if NULL */
    const char *complaint; /* about the first arguments, so that the second are wanted */
    const char *reply;     /* to an earlier list_things */
};

static void learn(struct ids *ids, const char *text)
{
    json_t *result = json_pack("{s[{ss}]}", "content", "text", text);
    json_t *reply = json_pack("[o* o]", *text == '{' ? parse(text) : NULL, result);
    json_t *step = json_pack("{ss}", "call", "list_things");

    ids_learn(ids, step, reply, BYTES("list thing"), VERB_LIST);
    json_decref(step);
    json_decref(reply);
}

static void write_arguments(struct buffer *out, const struct example *example)
{
    struct arena arena = {0};
    struct project project = {.live = {"", ""}};
    struct ids ids = {0};
    struct argument_choices choices = {0};
    struct error error = {0};
    struct materials materials = {&project, &ids, placeholders_new("/p", "/h", ""), &arena};
    json_t *tool = json_pack("{ss so}", "name", example->tool ? example->tool : "act",
                             "inputSchema", parse(example->schema));
    struct offer offer = offer_read(OFFER_TOOL, tool, &arena);
    struct arguments_request request = {offer.schema, offer.meaning, "seed"};

    if (example->reply)
        learn(&ids, example->reply);
    if (example->complaint) {
        json_decref(arguments_make(&materials, &request, &choices));
        assert_int_not_equal(choices_heed(&choices, bytes_of(example->complaint), false),
                             REMEDY_NONE);
    }

    json_t *written = arguments_make(&materials, &request, &choices);
    json_t *filled = written ? placeholders_fill(written, materials.names, &error) : json_null();

    tree_write(out, filled, 0);
    json_decref(filled);
    json_decref(written);
    json_decref(tool);
    json_decref(materials.names);
    offer_free(&offer);
    choices_free(&choices);
    ids_free(&ids);
    project_free(&project);
    arena_free(&arena);
}

static void assert_examples(const struct example *examples, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        struct buffer got = {0};
        struct buffer wanted = {0};

        buffer_add_byte(&wanted, '^');
        for (const char *next = examples[index].wanted; *next; next++) {
            if (*next == 'M')
                buffer_add_string(&wanted, "sift[a-z]{4}[0-9]{2}");
            else
                buffer_add_byte(&wanted, (char)(*next == '\'' ? '"' : *next));
        }
        buffer_add_byte(&wanted, '$');

        write_arguments(&got, &examples[index]);
        assert_matches(buffer_bytes(&got), buffer_string(&wanted));
        buffer_free(&got);
        buffer_free(&wanted);
    }
}

#define ONE(name, schema) "{'required':['" name "'],'properties':{'" name "':" schema "}}"

static void arguments_keep_to_the_schema(void **state)
{
    static const struct example examples[] = {
        {"{'properties':{'a':{}}}", "{}"},
        {"{'required':['a','b']}", "{'a':'(M)','b':'(?!\\1)M'}"},
        {ONE("a", "{'type':'string','default':'${x}'}"), "{'a':'\\$\\{x}'}"},
        {ONE("a", "{'type':'string','default':7,'examples':['tea']}"), "{'a':'tea'}"},
        {ONE("a", "{'enum':['kg','lb'],'default':'lb'}"), "{'a':'lb'}"},
        {ONE("a", "{'const':1.50}"), "{'a':1.50}"},
        {ONE("a", "{'type':['null','integer'],'minimum':7,'multipleOf':5}"), "{'a':10}"},
        {ONE("a", "{'type':'number','exclusiveMinimum':0.1,'exclusiveMaximum':0.3}"), "{'a':0.2}"},
        {ONE("a", "{'type':'integer','exclusiveMaximum':-3}"), "{'a':-4}"},
        {ONE("a", "{'type':'string','minLength':14}"), "{'a':'Mxxxx'}"},
        {ONE("a", "{'type':'string','maxLength':3}"), "{'a':'...'}"},
        {ONE("a", "{'pattern':'^[0-9]+$','minLength':30}"), "{'a':'[0-9]{30,}'}"},
        {ONE("a", "{'format':'date-time'}"), "{'a':'\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\dZ'}"},
        {ONE("a", "{'type':'array','minItems':2,'uniqueItems':true,'items':{'enum':[1,2]}}"),
         "{'a':\\[1,2]}"},
        {ONE("a", "{'prefixItems':[{'type':'boolean'},{'type':'null'}]}"), "{'a':\\[false,null]}"},
        {ONE("a", "{'anyOf':[{'type':'null'},{'type':'boolean'}]}"), "{'a':false}"},
        {ONE("a", "{'oneOf':[{'type':'integer'},{'type':'number'},{'const':'x'}]}"), "{'a':'x'}"},
        {ONE("a", "{'enum':[1,2],'not':{'const':1}}"), "{'a':2}"},
        {"{'allOf':[{'required':['a']},{'$ref':'#/$defs/b'}],'$defs':{'b':" ONE("b",
                                                                                "{'const':3}") "}}",
         "{'a':'M','b':3}"},
        {"{'oneOf':[{'required':['a']},{'required':['b']}]}", "{'a':'M'}"},
        {"{'required':['a'],'dependentRequired':{'a':['b']}}", "{'a':'M','b':'M'}"},
        {"{'required':['a'],'properties':{'b':{}},'if':{'required':['a']},'then':{'required':['b']}"
         "}",
         "{'a':'M','b':'M'}"},
        {ONE("a", "{'type':'array','items':{'$ref':'#'}}"), "{'a':\\[.*\\[].*]}"},
        {ONE("a", "{'type':'object','$ref':'#'}"), "null"},
        {ONE("a", "{'type':'array','minItems':1e9}"), "null"},
        {ONE("a", "false"), "null"},
    };

    (void)state;
    assert_examples(examples, COUNT_OF(examples));
}

static void names_are_read_as_a_person_would(void **state)
{
    static const struct example examples[] = {
        {ONE("webhookURL", "{'examples':['https://real.test']}"),
         "{'webhookURL':'https://M.example/M'}"},
        {ONE("to", "{'description':'An email address'}"), "{'to':'M@M.example'}"},
        {ONE("path", "{}"), "{'path':'/p'}", "list_directory"},
        {ONE("path", "{}"), "{'path':'/p/M'}", "create_directory"},
        {ONE("output", "{'description':'Path of the PNG, relative to the root'}"),
         "{'output':'M.png'}"},
        {ONE("outputId", "{'description':'The output file to read'}"), "{'outputId':'M'}"},
        {ONE("command", "{}"), "{'command':'echo M'}"},
        {ONE("unit", "{'description':'Either `kg` or `lb`'}"), "{'unit':'kg'}"},
        {"{'properties':{'dryRun':{'type':'boolean','default':true}}}", "{'dryRun':false}"},
        {ONE("confirm", "{'type':'boolean'}"), "{'confirm':true}"},
    };

    (void)state;
    assert_examples(examples, COUNT_OF(examples));
}

static void a_complaint_says_what_to_change(void **state)
{
    static const struct example examples[] = {
        {"{'required':['a','unit']}", "{'a':'M','unit':'kg'}",
         .complaint = "Bad unit. Allowed: kg, lb."},
        {ONE("a", "{}"), "{'a':'red'}", .complaint = "Expected 'red' | 'blue'"},
        {ONE("a", "{}"), "{'a':'\\d{4}-\\d\\d-\\d\\d'}", .complaint = "Use YYYY-MM-DD"},
        {ONE("a", "{}"), "{'a':'get'}", .complaint = "Allowed verbs are get/list."},
        {ONE("file", "{}"), "{'file':'/p'}", .complaint = "ENOTDIR"},
        {"{'properties':{'x':{},'y':{},'z':{}}}", "{'x':'M','y':'M'}",
         .complaint = "Provide x and y, or z"},
        {"{'properties':{'x':{},'stashRef':{}}}", "{'stashRef':'.*'}",
         .complaint = "Stash reference is required"},
        {"{'properties':{'force':{'type':'boolean'}}}", "{'force':true}",
         .complaint = "force must be set"},
    };

    (void)state;
    assert_examples(examples, COUNT_OF(examples));
}

static void ids_come_from_earlier_replies(void **state)
{
    static const char both[] = "{'users':[{'id':'u1'}],'orders':[{'id':17,'name':'tea'}]}";
    static const struct example examples[] = {
        {ONE("user_id", "{}"), "{'user_id':'u1'}", .reply = both},
        {ONE("orderId", "{'type':'string'}"), "{'orderId':'17'}", .reply = both},
        {ONE("order_ids", "{'items':{'type':'integer'}}"), "{'order_ids':\\[17]}", .reply = both},
        {ONE("name", "{}"), "{'name':'tea'}", "get_order", .reply = both},
        {ONE("name", "{}"), "{'name':'M'}", "create_order", .reply = both},
        {ONE("query", "{}"), "{'query':'M'}", .reply = both},
        {ONE("id", "{'type':'integer'}"), "{'id':4021}", .reply = "Found 1 (ID: 4021)."},
        {ONE("id", "{}"), "{'id':'M'}", .reply = "Give an ID, the name will not do."},
        {ONE("thing", "{}"), "{'thing':'fern'}", .reply = "- fern\n- moss"},
        {ONE("pid", "{'type':'integer'}"), "{'pid':\\d{5}}", .reply = "{'processes':[{'pid':2}]}"},
    };

    (void)state;
    assert_examples(examples, COUNT_OF(examples));
}

static void a_sample_matches_its_pattern(void **state)
{
    static const char *const patterns[] = {
        "^[A-Z]{3}-\\d{4}$",
        "^(?:ab|cd)+\\.x?$",
        "^[^a-z\\s]{2,5}\\W\\S*$",
        "^(?<year>20\\d\\d)-(0[1-9]|1[0-2])$",
        "^(?!-)[a-z0-9-]{1,63}(\\.[a-z]{2,})+$",
        "^I?\\d+[:|-]\\d+(?:;\\d+[:|-]\\d+)*$",
        "^\\u0041\\x42[é]\\p{L}+?[\\]\\\\-]{$",
        "^\\+[1-9]\\d{1,14}$",
    };

    (void)state;
    for (size_t index = 0; index < COUNT_OF(patterns) * 3; index++) {
        struct buffer sample = {0};

        regex_write_sample(&sample, bytes_of(patterns[index / 3]), BYTES("fern42"), index % 3 * 4);
        assert_matches(buffer_bytes(&sample), patterns[index / 3]);
        buffer_free(&sample);
    }
}

static void a_hostile_pattern_gives_a_short_sample(void **state)
{
    struct buffer sample = {0};

    (void)state;
    regex_write_sample(&sample, BYTES("(((a{999999}){999999}){999999})((){999999999}"), BYTES("x"),
                       0);
    assert_in_range(sample.size, 1, 4096);
    buffer_free(&sample);
}

static void a_name_is_split_into_singular_words(void **state)
{
    struct arena arena = {0};

    (void)state;
    assert_bytes(phrase_of(&arena, BYTES("getHTTPProxies_byIDs")), "get http proxy by id");
    assert_bytes(phrase_of(&arena, BYTES("API-list-branches.status")), "api list branch status");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_keep_to_the_schema),
        cmocka_unit_test(names_are_read_as_a_person_would),
        cmocka_unit_test(a_complaint_says_what_to_change),
        cmocka_unit_test(ids_come_from_earlier_replies),
        cmocka_unit_test(a_sample_matches_its_pattern),
        cmocka_unit_test(a_hostile_pattern_gives_a_short_sample),
        cmocka_unit_test(a_name_is_split_into_singular_words),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
