/* The expected verdicts are read from the two drafts of JSON Schema and from RFC 3986. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "judge/schema/model.h"
#include "judge/schema/schema.h"

#define DRAFT_07 "'$schema':'http://json-schema.org/draft-07/schema#',"

/* JSON here is written with single quotes. */
struct example {
    const char *schema;
    const char *passing;
    const char *failing;
    const char *complaint; /* the path and the reason */
};

static struct bytes requote(struct buffer *out, const char *text)
{
    for (; *text; text++)
        buffer_add_byte(out, (char)(*text == '\'' ? '"' : *text));

    return buffer_bytes(out);
}

/* An empty `complaint` is part of any. */
static void expect(const char *source, const char *instance, enum schema_verdict wanted,
                   const char *complaint)
{
    struct buffer texts[4] = {{0}};
    struct wire_scanner scanner = {0};
    struct schema_report report = {0};
    struct schema *schema = schema_new(requote(&texts[0], source), SCHEMA_2020_12);
    const struct wire *value = wire_parse(&scanner, requote(&texts[1], instance));

    assert_non_null(value);

    enum schema_verdict verdict = schema_validate(schema, value, &report);

    buffer_printf(&texts[2], "%s %s", buffer_string(&report.path), buffer_string(&report.reason));
    requote(&texts[3], complaint);

    if (verdict != wanted || !strstr(buffer_string(&texts[2]), buffer_string(&texts[3])))
        fail_msg("%.200s on %.200s gave %d: %s", source, instance, verdict, texts[2].data);

    for (size_t index = 0; index < COUNT_OF(texts); index++)
        buffer_free(&texts[index]);
    schema_report_free(&report);
    wire_scanner_free(&scanner);
    schema_free(schema);
}

static void expect_examples(const struct example *examples, size_t count,
                            enum schema_verdict otherwise)
{
    for (size_t index = 0; index < count; index++) {
        if (examples[index].passing)
            expect(examples[index].schema, examples[index].passing, SCHEMA_VALID, "");
        expect(examples[index].schema, examples[index].failing, otherwise,
               examples[index].complaint);
    }
}

/* Each of these takes time in the square of the text's size if it runs to its end. */
static void a_search_is_bounded_by_its_text(void **state)
{
    static const char *const slow[] = {"{'pattern':'(?:ab)*\\\\d'}",
                                       "{'pattern':'^x|(?:ab)*\\\\d'}",
                                       "{'pattern':'^(?:(?=[a-z]*$).)*\\\\d'}"};
    struct buffer text = {0};

    (void)state;
    buffer_add_byte(&text, '\'');
    while (text.size < 40000)
        buffer_add_string(&text, "ab");
    buffer_add_byte(&text, '\'');

    for (size_t index = 0; index < COUNT_OF(slow); index++)
        expect(slow[index], buffer_string(&text), SCHEMA_UNDECIDED, "too much work");

    expect("{'pattern':'^[A-Za-z0-9+/]*={0,2}$'}", buffer_string(&text), SCHEMA_VALID, "");
    expect("{'pattern':'\\\\S'}", buffer_string(&text), SCHEMA_VALID, "");
    expect("{'pattern':'^a|b$'}", "'x\\nb'", SCHEMA_VALID, "");
    expect("{'pattern':'^a|b$'}", "'x\\nab\\n'", SCHEMA_INVALID, "");
    expect("{'pattern':'a)|(b'}", "'b'", SCHEMA_UNDECIDED, "cannot be compiled");
    buffer_free(&text);
}

static void a_malformed_count_of_matches_blames_no_value(void **state)
{
    (void)state;
    expect("{'contains':true,'minContains':1.5}", "[1]", SCHEMA_UNDECIDED, "minContains");
    expect("{'contains':true,'maxContains':-1}", "[1]", SCHEMA_UNDECIDED, "maxContains");
}

static void scalars_are_checked(void **state)
{
    static const struct example examples[] = {
        {"false", NULL, "1", "$ is not allowed"},
        {"{'type':'integer'}", "2.0", "2.5", "$ is a number, not an integer"},
        {"{'type':['string','null']}", "null", "true", "is a boolean, not null or a string"},
        {"{'type':'string','type':'number'}", "1", "'a'", "is a string, not a number"},
        {"{'const':{'a':1,'b':[2]}}", "{'b':[2.0],'a':1}", "{'a':1}", "is not the constant"},
        {"{'enum':[0,'é']}", "'\\u00e9'", "false", "is not one of [0,'é']"},
        {"{'multipleOf':0.1}", "0.3", "0.35", "is not a multiple of 0.1"},
        {"{'multipleOf':3}", "9007199254740990", "9007199254740991", "multiple"},
        {"{'multipleOf':0.3}", "'text'", "1e308", "multiple"},
        {"{'minimum':0}", "0", "-1", "is below the minimum of 0"},
        {"{'maximum':1.5}", "1.5", "2", "is above the maximum of 1.5"},
        {"{'exclusiveMinimum':0}", "0.1", "0", "is not above 0"},
        {"{'exclusiveMaximum':0}", "-1", "0", "is not below 0"},
        {"{'minLength':2}", "'ab'", "'\\ud83d\\ude00'", "has fewer characters than 2"},
        {"{'maxLength':1}", "'é'", "'a\\u0000'", "has more characters than 1"},
        {"{'pattern':'^a+$'}", "'aa'", "'aa\\n'", "does not match '^a+$'"},
        {"{'pattern':'^\\\\s[\\\\s]\\\\S$'}", "'\\u00a0\\ufeffx'", "'  \\u2003'", "does not match"},
        {"{'pattern':'^\\\\p{Letter}\\\\d$'}", "'é1'", "'é٣'", "does not match"},
        {"{'format':'email','type':'string'}", "'no address'", "[]", "is an array"},
    };

    (void)state;
    expect_examples(examples, COUNT_OF(examples), SCHEMA_INVALID);
}

static void containers_are_checked_and_faults_have_a_path(void **state)
{
    static const struct example examples[] = {
        {"{'minItems':1,'maxItems':2}", "[1]", "[1,2,3]", "has more items than 2"},
        {"{'prefixItems':[true,{'type':'null'}],'items':false}", "[1]", "[1,null,3]",
         "$[2] is not"},
        {"{'prefixItems':[false,true]}", "[]", "[1,2]", "$[0] is not allowed"},
        {"{" DRAFT_07 "'items':[true],'additionalItems':false}", "[1]", "[1,2]", "$[1]"},
        {"{" DRAFT_07 "'items':{'type':'null'},'additionalItems':false}", "[null]", "[1]", "$[0]"},
        {"{'contains':{'const':1}}", "[2,1]", "[]", "has no item that matches"},
        {"{'contains':{'const':1},'minContains':2}", "[1,1]", "[1,2]", "fewer matching items"},
        {"{'contains':{'const':1},'minContains':0,'maxContains':1}", "[]", "[1,1]",
         "more matching"},
        {"{'uniqueItems':true}", "[1,true,'1']", "[{'a':1,'b':2},{'b':2,'a':1.0}]", "twice"},
        {"{'uniqueItems':false,'maxItems':2}", "[1,1]", "[1,1,1]", "more items"},
        {"{'required':['a']}", "{'\\u0061':null}", "{'b':1}", "$ lacks the required 'a'"},
        {"{'minProperties':1}", "{'a':1}", "{}", "has fewer properties than 1"},
        {"{'properties':{'a b':{'items':{'properties':{'c':false}}}}}", "{'a b':[{}]}",
         "{'x':[1],'a b':[{},{'c':1}]}", "$['a b'][1].c is not allowed"},
        {"{'properties':{'a':true},'patternProperties':{'^x':{'type':'null'}},"
         "'additionalProperties':false}",
         "{'a':1,'x1':null}", "{'a':1,'y':2}", "$.y is not"},
        {"{'patternProperties':{'^x':{'type':'null'}}}", "{'y':1}", "{'x':1}", "$.x is an integer"},
        {"{'propertyNames':{'maxLength':1}}", "{'a':1}", "{'a':1,'bc':2}", "$.bc has a name"},
        {"{'dependentRequired':{'a':['b']}}", "{'b':1}", "{'a':1}", "lacks the required 'b'"},
        {"{'dependentSchemas':{'a':{'maxProperties':1}}}", "{'a':1}", "{'a':1,'b':2}", "more"},
        {"{" DRAFT_07 "'dependencies':{'a':['b'],'c':false}}", "{'a':1,'b':2}", "{'c':1}", "$ is"},
    };

    (void)state;
    expect_examples(examples, COUNT_OF(examples), SCHEMA_INVALID);
}

static void schemas_combine(void **state)
{
    static const struct example examples[] = {
        {"{'allOf':[{'minimum':1},{'maximum':2}]}", "2", "3", "above the maximum"},
        {"{'anyOf':[{'type':'string'},{'type':'null'}]}", "null", "1", "matches none of"},
        {"{'anyOf':[{'items':{'minimum':0}, 'type':'array'},{'type':'null'}]}", "null", "[0,-1]",
         "$[1] is below"},
        {"{'oneOf':[{'properties':{'k':{'const':1}},'required':['a']},"
         "{'properties':{'k':{'enum':[2]}},'required':['b']}]}",
         "{'k':1,'a':0}", "{'k':2}", "lacks the required 'b'"},
        {"{'oneOf':[{'minimum':1},{'maximum':2}]}", "3", "2", "more than one alternative"},
        {"{'not':{'type':'null'}}", "1", "null", "must not match"},
        {"{'if':{'minimum':5},'then':{'multipleOf':5}}", "4", "6", "multiple of 5"},
        {"{'if':{'minimum':5},'else':false}", "6", "4", "not allowed"},
        {"{'anyOf':[{'properties':{'a':true}},{'properties':{'b':{'const':1}}}],"
         "'unevaluatedProperties':false}",
         "{'a':1,'b':1}", "{'a':1,'b':2}", "$.b is not allowed"},
        {"{'allOf':[{'prefixItems':[true]}],'contains':{'const':7},'unevaluatedItems':false}",
         "[1,7]", "[1,7,8,9]", "$[2] is not allowed"},
    };

    (void)state;
    expect_examples(examples, COUNT_OF(examples), SCHEMA_INVALID);
}

static void local_references_are_followed(void **state)
{
    static const struct example examples[] = {
        {"{'items':{'$ref':'#'},'type':'array'}", "[[[]]]", "[[[1]]]", "$[0][0][0] is an integer"},
        {"{'$ref':'#/$defs/a~1b~0%25','$defs':{'a/b~%':{'type':'null'}}}", "null", "1", "not null"},
        {"{'$ref':'#/x-parts/1','x-parts':[true,{'type':'null'}]}", "null", "1", "not null"},
        {"{'$ref':'#n','$defs':{'a':{'$anchor':'n','type':'null'}}}", "null", "1", "not null"},
        {"{'$id':'https://a.example/x/y','$ref':'../z#/$defs/n',"
         "'$defs':{'z':{'$id':'/z','$defs':{'n':{'type':'null'}}}}}",
         "null", "1", "not null"},
        {"{'$ref':'#/$defs/a','maximum':1,'$defs':{'a':true}}", "1", "2", "maximum"},
        {"{" DRAFT_07
         "'$ref':'#n','maximum':1,'other':1,'definitions':{'a':{'$id':'#n','minimum':2}}}",
         "2", "1", "minimum"},
        {"{'$ref':'list','$defs':{'item':{'$dynamicAnchor':'item','type':'null'},"
         "'list':{'$id':'list','items':{'$dynamicRef':'#item'},"
         "'$defs':{'any':{'$dynamicAnchor':'item'}}}}}",
         "[null]", "[1]", "$[0] is an integer"},
    };

    (void)state;
    expect_examples(examples, COUNT_OF(examples), SCHEMA_INVALID);
}

#define REMOTE "{'$ref':'https://a.example/s'}"

static void what_cannot_be_decided_is_neither_a_pass_nor_a_fault(void **state)
{
    static const struct example examples[] = {
        {"{'properties':{'a':" REMOTE "}}", "{'b':1}", "{'a':1}", "$.a '$ref' points outside"},
        {"{'anyOf':[" REMOTE ",{'type':'null'}]}", "null", "1", "outside"},
        {"{'oneOf':[" REMOTE ",true]}", NULL, "1", "outside"},
        {"{'not':" REMOTE "}", NULL, "1", "outside"},
        {"{'if':" REMOTE ",'then':false}", NULL, "1", "outside"},
        {"{'contains':" REMOTE ",'unevaluatedItems':false}", NULL, "[1]", "outside"},
        {"{'anyOf':[" REMOTE ",true],'unevaluatedProperties':false}", NULL, "{'a':1}", "outside"},
        {"{'allOf':[7],'unevaluatedProperties':false}", NULL, "{'a':1}", "neither an object"},
        {"{'$ref':'#/nowhere/0'}", NULL, "1", "points at nothing"},
        {"{'$ref':7}", NULL, "1", "does not allow"},
        {"{'$schema':'http://json-schema.org/draft-04/schema#'}", NULL, "1", "dialect"},
        {"{'type':'any'}", NULL, "1", "'type' has a value"},
        {"{'type':['null',1]}", NULL, "1", "'type' has a value"},
        {"{'required':true}", "1", "{}", "'required' has a value"},
        {"{'required':[1]}", "1", "{}", "'required' has a value"},
        {"{'exclusiveMinimum':true}", "'a'", "1", "'exclusiveMinimum' has a value"},
        {"{'minLength':-1,'multipleOf':0}", "[]", "'a'", "'minLength' has a value"},
        {"{'items':[false]}", "1", "[1]", "'items' has a value"},
        {"{'prefixItems':1,'items':false}", "1", "[1]", "'prefixItems' has a value"},
        {"{'properties':[],'additionalProperties':false}", "1", "{'a':1}", "'properties'"},
        {"{'patternProperties':{'(':true},'additionalProperties':false}", "{}", "{'a':1}",
         "compiled"},
        {"{'pattern':'(*LIMIT_MATCH=99999999)a'}", "1", "'a'", "compiled"},
        {"{'type':'string','nullable':true}", "'a'", "null", "nullable"},
        {"{", NULL, "1", "not JSON"},
    };

    (void)state;
    expect_examples(examples, COUNT_OF(examples), SCHEMA_UNDECIDED);

    /* A fault elsewhere is still a fault. */
    expect("{'allOf':[" REMOTE ",{'type':'null'}]}", "1", SCHEMA_INVALID, "not null");
}

static void hostile_schemas_end_undecided(void **state)
{
    struct buffer text = {0};

    (void)state;
    expect("{'$ref':'#'}", "1", SCHEMA_UNDECIDED, "without end");
    expect("{'not':{'anyOf':[{'$ref':'#'},{'$ref':'#'}]}}", "{}", SCHEMA_UNDECIDED, "without end");
    expect("{'pattern':'^(a|aa)+$'}", "'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!'",
           SCHEMA_UNDECIDED, "too much work");

    /* Each level doubles the work. */
    buffer_add_string(&text, "{'$ref':'#/$defs/0','$defs':{'64':true");
    for (int level = 0; level < 64; level++)
        buffer_printf(&text, ",'%d':{'allOf':[{'$ref':'#/$defs/%d'},{'$ref':'#/$defs/%d'}]}", level,
                      level + 1, level + 1);
    buffer_add_string(&text, "}}");
    expect(buffer_string(&text), "1", SCHEMA_UNDECIDED, "too much work");

    buffer_set(&text, BYTES("{'allOf':[true"));
    for (int count = 0; count <= 500; count++)
        buffer_printf(&text, ",{'pattern':'|%d'}", count);
    buffer_add_string(&text, "]}");
    expect(buffer_string(&text), "'a'", SCHEMA_UNDECIDED, "500 patterns");

    buffer_set(&text, BYTES("{'items':{'allOf':[true"));
    for (int count = 0; count < 51000; count++)
        buffer_add_string(&text, ",{'minimum':0}");
    buffer_add_string(&text, "]},'contains':true}");
    expect(buffer_string(&text), "[1]", SCHEMA_UNDECIDED, "");

    buffer_clear(&text);
    buffer_printf(&text, "{'$id':'%02000d'}", 0);
    expect(buffer_string(&text), "1", SCHEMA_UNDECIDED, "too long");

    buffer_clear(&text);
    buffer_printf(&text, "{'title':'%0*d'}", SCHEMA_SIZE_LIMIT, 0);
    expect(buffer_string(&text), "1", SCHEMA_UNDECIDED, "1 MiB");
    buffer_free(&text);
}

static void a_large_value_gets_the_work_that_it_needs(void **state)
{
    struct buffer text = {0};

    (void)state;
    buffer_add_string(&text, "[{'id':'r0'}");
    for (int row = 1; row < 50000; row++)
        buffer_printf(&text, ",{'id':'r%d'}", row);
    buffer_add_string(&text, "]");

    expect("{'uniqueItems':true,'items':{'properties':{'id':{'pattern':'^r'}},'required':['id']}}",
           buffer_string(&text), SCHEMA_VALID, "");
    buffer_free(&text);
}

/* RFC 3986, section 5.4. */
static void references_resolve_as_the_rfc_shows(void **state)
{
    static const char *const examples[][2] = {
        {"g:h", "g:h"},
        {"./g", "http://a/b/c/g"},
        {"g/", "http://a/b/c/g/"},
        {"/g", "http://a/g"},
        {"//g", "http://g"},
        {"?y", "http://a/b/c/d;p?y"},
        {"g?y/../x", "http://a/b/c/g?y/../x"},
        {"", "http://a/b/c/d;p?q"},
        {".", "http://a/b/c/"},
        {"..", "http://a/b/"},
        {"../../../g", "http://a/g"},
        {"g/../h", "http://a/b/c/h"},
        {"..g", "http://a/b/c/..g"},
    };
    struct buffer out = {0};

    (void)state;
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        uri_resolve(&out, BYTES("http://a/b/c/d;p?q"), bytes_of(examples[index][0]));
        assert_string_equal(buffer_string(&out), examples[index][1]);
    }

    uri_resolve(&out, BYTES("http://a"), BYTES("g"));
    assert_string_equal(buffer_string(&out), "http://a/g");
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_are_checked),
        cmocka_unit_test(a_search_is_bounded_by_its_text),
        cmocka_unit_test(a_malformed_count_of_matches_blames_no_value),
        cmocka_unit_test(containers_are_checked_and_faults_have_a_path),
        cmocka_unit_test(schemas_combine),
        cmocka_unit_test(local_references_are_followed),
        cmocka_unit_test(what_cannot_be_decided_is_neither_a_pass_nor_a_fault),
        cmocka_unit_test(hostile_schemas_end_undecided),
        cmocka_unit_test(a_large_value_gets_the_work_that_it_needs),
        cmocka_unit_test(references_resolve_as_the_rfc_shows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
