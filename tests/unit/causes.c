#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "judge/causes.h"
#include "judge/graph/cause.h"
#include "judge/graph/origins.h"
#include "judge/graph/values.h"
#include "step/step.h"

/* The stage, and the last step that came out of it. Tests write JSON with ' for ". */
struct bench {
    struct sink sink;
    struct sink *stage;
    struct options options;
    struct error error;
    json_t *last;
    int calls;
};

static void keep_last(struct sink *sink, struct step *step)
{
    struct bench *bench = (struct bench *)sink;

    json_decref(bench->last);
    bench->last = step_to_tree(step);
}

PRINTF_LIKE(2, 3) static void feed(struct bench *bench, const char *format, ...)
{
    struct wire_scanner scanner = {0};
    struct step step = {0};
    char *line = NULL;
    va_list arguments;

    va_start(arguments, format);
    assert_true(vasprintf(&line, format, arguments) > 0);
    va_end(arguments);

    for (char *quote = line; (quote = strchr(quote, '\''));)
        *quote = '"';

    assert_true(step_from_wire(&step, wire_parse(&scanner, bytes_of(line))));
    sink_put(bench->stage, &step);
    step_free(&step);
    wire_scanner_free(&scanner);
    free(line);
}

static void begin(struct bench *bench, long window)
{
    *bench = (struct bench){.sink.put = keep_last, .options.window = window};
    bench->stage = causes_stage_new(&bench->options, NULL, &bench->sink, &bench->error);
    feed(bench, "{'type':'run','run':'r'}");
}

static void end(struct bench *bench)
{
    sink_close(bench->stage);
    json_decref(bench->last);
}

static const json_t *cause_at(const struct bench *bench, size_t index)
{
    return json_array_get(json_object_get(bench->last, "causes"), index);
}

/* The main cause of the last step, or 0. */
static json_int_t main_cause(const struct bench *bench)
{
    return json_integer_value(json_object_get(cause_at(bench, 0), "call"));
}

static json_int_t call_with(struct bench *bench, const char *fields)
{
    feed(bench, "{'type':'call','run':'r','call':%d,'server':'s','method':'tools/call',%s}",
         ++bench->calls, fields);
    return main_cause(bench);
}

static json_int_t call(struct bench *bench, const char *arguments, const char *data)
{
    feed(bench,
         "{'type':'call','run':'r','call':%d,'method':'tools/call','arguments':%s,"
         "'result':{'structuredContent':%s}}",
         ++bench->calls, arguments, data);
    return main_cause(bench);
}

struct passing {
    const char *result;
    const char *arguments;
};

static void expect_passings(const struct passing *passings, size_t count, json_int_t cause)
{
    for (size_t index = 0; index < count; index++) {
        struct bench bench;

        begin(&bench, 0);
        call(&bench, "{}", passings[index].result);
        if (call(&bench, passings[index].arguments, "{}") != cause)
            fail_msg("%s then %s", passings[index].result, passings[index].arguments);
        end(&bench);
    }
}

static void a_copied_value_links(void **state)
{
    static const struct passing passings[] = {
        {"{'a':'Created job-4f9a21c7.'}", "{'b':['job-4f9a21c7']}"},
        {"{'a':'{\\'b\\':\\'[\\\\\\'k7Qx92mB\\\\\\']\\'}'}", "{'c':'k7Qx92mB'}"},
        {"{'a':'see https://x.example/o/77120453?tab=1'}", "{'order':77120453}"},
        {"{'a':'inv_8Hq2Lm0P'}", "{'sql':'select * from i where id=inv_8Hq2Lm0P;'}"},
        {"{'inv_8Hq2Lm0P':{'paid':true}}", "{'invoice':'inv_8Hq2Lm0P'}"},
        {"{'a':'已创建项目9f31c07e。'}", "{'b':'9f31c07e'}"},
        {"{'a':'Filed as OPS-12'}", "{'comment':'Blocked by OPS-12, sorry'}"},
        {"{'a':'[FILE] notes.txt\\n[DIR] old'}", "{'path':'/work/notes.txt'}"},
        {"{'a':'/work/src/total.c'}", "{'command':'gcc -c src/total.c'}"},
        {"{'a':'src/total.c:12:int sum'}", "{'path':'/work/src/total.c'}"},
        {"{'a':'C:\\\\work\\\\budget.xlsx'}", "{'name':'budget.xlsx'}"},
        {"{'a':'6bf799857f61f82fc83e45a5541e409345a8f9a8'}", "{'rev':'6bf7998'}"},
        {"{'tables':['customer_orders']}", "{'table':'customer_orders'}"},
        {"{'name':'Ada Lovelace'}", "{'person':'Ada Lovelace'}"},
        {"{'number':1347}", "{'issue_number':'1347'}"},
        {"{'a':'Opened #1347'}", "{'pullNumber':1347}"},
        {"{'a':'Process started with PID 4417'}", "{'pid':4417}"},
        {"{'id':'apollo'}", "{'projectId':'apollo'}"},
        {"{'bookings':['QWPLZT']}", "{'booking_id':'QWPLZT'}"},
        {"{'tables':['customer_orders']}", "{'sql':'select 1 from customer_orders'}"},
        {"{'a':'<a href=/docs/setup.html>'}", "{'url':'https://x.example/docs/setup.html'}"},
        {"{'lat':37.774929}", "{'latitude':37.774929}"},
        {"{'a':'from 10.20.31.44'}", "{'command':'ping 10.20.31.44'}"},
        {"{'a':'2026-09-21T14:13:27Z'}", "{'since':'2026-09-21T14:13:27Z'}"},
        {"{'a':'ask kim@corp.example'}", "{'text':'cc kim@corp.example please'}"},
        {"{'a':'{\\n  return price * quantity + tax;\\n}'}",
         "{'old':'return price * quantity + tax;'}"},
        {"{'a':'https://docs.example/guide/'}", "{'url':'https://docs.example/guide'}"},
    };

    (void)state;
    expect_passings(passings, COUNT_OF(passings), 1);
}

static void a_value_that_anyone_could_choose_links_nothing(void **state)
{
    static const struct passing passings[] = {
        {"{'ok':true,'a':'true','b':null}", "{'ok':true,'a':'true','b':null}"},
        {"{'id':42}", "{'id':42}"},
        {"{'id':2026}", "{'year':2026}"},
        {"{'rows':2026}", "{'id':2026}"},
        {"{'a':[1000000,1048576,1234567,16777215]}", "{'a':[1000000,1048576,1234567,16777215]}"},
        {"{'a':'delivered'}", "{'b':'delivered'}"},
        {"{'status':'in_progress'}", "{'filter':'in_progress'}"},
        {"{'a':'in_progress'}", "{'newState':'in_progress'}"},
        {"{'created_at':1}", "{'order':'created_at'}"},
        {"{'a':'2026-09-21 2026-09-21T09:00:00Z'}", "{'a':['2026-09-21','2026-09-21T09:00:00Z']}"},
        {"{'a':'21/09/2026 at 14:13:27'}", "{'a':['21/09/2026','14:13:27']}"},
        {"{'a':'sha256 UTF-8 x86_64 v1.12.3 500ms'}",
         "{'a':['sha256','UTF-8','x86_64','v1.12.3']}"},
        {"{'a':'1920x1080 python3.11 #ff0000'}", "{'a':['1920x1080','python3.11','#ff0000']}"},
        {"{'a':'application/json README.md'}", "{'a':['application/json','README.md']}"},
        {"{'a':'/tmp 127.0.0.1 /usr/bin/env'}", "{'a':['/tmp','127.0.0.1','/usr/bin/env']}"},
        {"{'a':'00000000-0000-0000-0000-000000000000'}",
         "{'a':'00000000-0000-0000-0000-000000000000'}"},
        {"{'a':'console.log(total_price)'}", "{'code':'console.log(total_price + 1)'}"},
        {"{'a':'a real-time feed'}", "{'query':'real-time prices'}"},
        {"{'a':'import ./util.js'}", "{'code':'load ./util.js now'}"},
        {"{'a':'/one/util.c'}", "{'path':'/two/util.c'}"},
        {"{'a':'/work/shop/util.c'}", "{'path':'/work/shop/other.c'}"},
        {"{'a':'job-4f9a21c7'}", "{'b':'job-4f9a21c78'}"},
        {"{'a':'---------- ----------'}", "{'b':'---------- ----------'}"},
        {"{'correlation_id':'c-4f9a21c7'}", "{'id':'c-4f9a21c7'}"},
        {"{'a':'c-4f9a21c7'}", "{'correlationId':'c-4f9a21c7'}"},
        {"{'a':'c-4f9a21c7'}", "{'_meta':{'progressToken':'c-4f9a21c7'}}"},
    };

    (void)state;
    expect_passings(passings, COUNT_OF(passings), 0);
}

static void what_the_client_used_first_links_nothing(void **state)
{
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    call(&bench, "{'q':'where is ORD-20931?','path':'/work/shop/src/a.c'}", "{}");
    call(&bench, "{'q':'who is Ada Lovelace'}",
         "{'a':['ORD-20931','/work/shop/src','Ada Lovelace']}");
    assert_int_equal(call(&bench, "{'a':['ORD-20931','/work/shop/src','Ada Lovelace']}", "{}"), 0);
    end(&bench);
}

static void the_first_result_is_the_cause_and_an_echo_is_not(void **state)
{
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    call(&bench, "{}", "{'job':'job-4f9a21c7'}");
    call(&bench, "{}", "{'jobs':['job-4f9a21c7']}");
    assert_int_equal(call(&bench, "{'x':{'y':['job-4f9a21c7']}}", "{'job':'job-4f9a21c7'}"), 1);
    assert_string_equal(tree_get_text(cause_at(&bench, 0), "evidence").data,
                        "result job → argument x.y[0] (a later result showed it too)");
    assert_int_equal(call(&bench, "{'job':'job-4f9a21c7'}", "{}"), 1);
    assert_null(cause_at(&bench, 1));
    end(&bench);
}

static void a_whole_path_outranks_a_name_in_another_listing(void **state)
{
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    call(&bench, "{}", "{'files':['notes.txt']}");
    call(&bench, "{}", "{'files':['/work/old/notes.txt']}");
    assert_int_equal(call(&bench, "{'path':'/work/old/notes.txt'}", "{}"), 2);
    assert_null(cause_at(&bench, 1));
    end(&bench);
}

static void a_word_of_the_contract_links_nothing(void **state)
{
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    feed(&bench, "{'type':'tool','run':'r','input_schema':{'enum':['eu-west-103']}}");
    feed(&bench, "{'type':'server','run':'r','instructions':'Use team T04417 by default.'}");
    call(&bench, "{}", "{'a':['eu-west-103','T04417']}");
    assert_int_equal(call(&bench, "{'a':['eu-west-103','T04417']}", "{}"), 0);
    end(&bench);
}

static void what_the_client_told_a_server_links_nothing(void **state)
{
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    feed(&bench,
         "{'type':'call','run':'r','call':%d,'from':'server','method':'elicitation/create',"
         "'result':{'content':{'account':'AC-55102'}}}",
         ++bench.calls);
    call(&bench, "{}", "{'a':'AC-55102'}");
    assert_int_equal(call(&bench, "{'a':'AC-55102'}", "{}"), 0);
    end(&bench);
}

static void a_result_that_came_after_the_request_links_nothing(void **state)
{
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    feed(&bench, "{'type':'request','run':'r','call':2,'method':'x','params':['job-4f9a21c7']}");
    call(&bench, "{}", "{'a':'job-4f9a21c7'}");
    assert_int_equal(call(&bench, "['job-4f9a21c7']", "{}"), 0);

    call_with(&bench, "'time':10,'reply_time':20,'error':{'message':'try ab-90e17c55'}");
    assert_int_equal(call_with(&bench, "'time':15,'arguments':['ab-90e17c55']"), 0);
    assert_int_equal(call_with(&bench, "'time':25,'arguments':['ab-90e17c55']"), 3);
    end(&bench);
}

static void a_request_and_its_call_have_the_same_causes(void **state)
{
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    call(&bench, "{}", "{'a':'job-4f9a21c7'}");
    feed(&bench, "{'type':'request','run':'r','call':2,'method':'x','params':['job-4f9a21c7']}");
    assert_int_equal(main_cause(&bench), 1);
    assert_int_equal(call_with(&bench, "'outcome':'ok'"), 1);
    end(&bench);
}

static void a_parent_span_or_a_task_is_a_declared_cause(void **state)
{
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    call_with(&bench, "'trace_id':'t','span_id':'a','result':{'task':{'taskId':'7'}}");
    assert_int_equal(call_with(&bench, "'trace_id':'t','span_id':'b','parent_span_id':'a'"), 1);
    assert_string_equal(tree_get_text(cause_at(&bench, 0), "grade").data, "declared");
    assert_int_equal(call_with(&bench, "'trace_id':'u','span_id':'c','parent_span_id':'a'"), 0);
    assert_int_equal(call_with(&bench, "'trace_id':'t','span_id':'d','span_links':['b']"), 2);
    assert_int_equal(call_with(&bench, "'meta':{'traceparent':'00-t-d-01'}"), 4);
    assert_int_equal(
        call_with(&bench, "'meta':{'io.modelcontextprotocol/related-task':{'taskId':'7'}}"), 1);
    end(&bench);
}

static void a_shared_traceparent_links_only_a_request_to_its_servers_own(void **state)
{
    const char *asked = "'from':'server','meta':{'traceparent':'00-t-a-01'}";
    const char *sent = "'meta':{'traceparent':'00-t-a-01'},"
                       "'result':{'_meta':{'traceparent':'00-t-a-01'}}";
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    call_with(&bench, sent);
    assert_int_equal(call_with(&bench, sent), 0);
    assert_int_equal(call_with(&bench, asked), 0);

    feed(&bench, "{'type':'request','run':'r','call':%d,'server':'s',%s}", ++bench.calls, sent);
    assert_int_equal(call_with(&bench, asked), 4);

    /* With two in flight, either could have asked. */
    feed(&bench, "{'type':'request','run':'r','call':%d,'server':'s',%s}", ++bench.calls, sent);
    assert_int_equal(call_with(&bench, asked), 0);
    end(&bench);
}

static bool ends_partial(struct bench *bench)
{
    feed(bench, "{'type':'end','run':'r'}");
    return json_is_true(json_object_get(bench->last, "causes_partial"));
}

static void a_value_past_the_window_is_forgotten_and_the_end_says_so(void **state)
{
    struct bench bench;

    (void)state;
    begin(&bench, 2);
    call(&bench, "{}", "{'a':['job-4f9a21c7','job-77e0b1d3']}");
    call(&bench, "{}", "{}");
    assert_int_equal(call(&bench, "['job-4f9a21c7']", "{}"), 1);
    assert_false(ends_partial(&bench));
    assert_int_equal(call(&bench, "['job-77e0b1d3']", "{}"), 0);
    assert_int_equal(call(&bench, "['job-4f9a21c7']", "{}"), 1);
    assert_true(ends_partial(&bench));
    end(&bench);
}

static void draft_ids(struct buffer *out, size_t first, size_t count)
{
    buffer_clear(out);
    for (size_t index = first; index < first + count; index++)
        buffer_printf(out, "%c'item-%06zu'", index > first ? ',' : '[', index);
    buffer_add_byte(out, ']');
}

static void limits_are_admitted(void **state)
{
    struct buffer ids = {0};
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    draft_ids(&ids, 0, VALUES_PER_PAYLOAD + 1);
    call(&bench, "{}", buffer_string(&ids));
    assert_int_equal(call(&bench, "['item-000007']", "{}"), 1);
    assert_true(ends_partial(&bench));

    feed(&bench, "{'type':'run','run':'r'}");
    assert_int_equal(call(&bench, "['item-000007']", "{}"), 0);
    for (size_t index = 100; index <= 100 + CAUSE_LIMIT; index++) {
        draft_ids(&ids, index, 1);
        call(&bench, "{}", buffer_string(&ids));
    }

    draft_ids(&ids, 100, CAUSE_LIMIT + 1);
    call(&bench, buffer_string(&ids), "{}");
    assert_int_equal(json_array_size(json_object_get(bench.last, "causes")), CAUSE_LIMIT);
    assert_true(ends_partial(&bench));
    buffer_free(&ids);
    end(&bench);
}

static void a_value_in_use_outlasts_a_flood_of_others(void **state)
{
    struct buffer ids = {0};
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    call(&bench, "{}", "['job-4f9a21c7','job-77e0b1d3']");

    for (size_t count = 0; count < 2 * ORIGINS_REMEMBERED; count += VALUES_PER_PAYLOAD) {
        assert_false(ends_partial(&bench));
        draft_ids(&ids, count, VALUES_PER_PAYLOAD);
        assert_int_equal(call(&bench, "['job-4f9a21c7']", buffer_string(&ids)), 1);
    }

    assert_int_equal(call(&bench, "['job-77e0b1d3']", "{}"), 0);
    assert_int_equal(call(&bench, "['item-100000']", "{}"), 6);
    assert_true(ends_partial(&bench));
    buffer_free(&ids);
    end(&bench);
}

/* Plain words are passed over in a long text, and what stands among them is not. */
static void values_are_found_anywhere_in_a_long_text(void **state)
{
    static const struct passing passings[] = {
        {"job-4f9a21c7", "['job-4f9a21c7']"}, {"call(sumTotals)", "['sumTotals']"},
        {"its id 4417", "{'pid':4417}"},      {"user_id: apollo", "{'id':'apollo'}"},
        {"see #1347.", "{'number':1347}"},    {"src/total.c", "['src/total.c']"},
    };
    struct buffer text = {0};
    struct bench bench;

    (void)state;
    for (size_t index = 0; index < COUNT_OF(passings); index++) {
        for (int margin = 0; margin < 10; margin++) {
            buffer_clear(&text);
            buffer_printf(&text, "['and so%*s on\\n%.*s %s %.*s']", 300, "", margin, "at the end",
                          passings[index].result, margin, "of the day");

            begin(&bench, 0);
            call(&bench, "{}", buffer_string(&text));
            assert_int_equal(call(&bench, passings[index].arguments, "{}"), 1);
            end(&bench);
        }
    }
    buffer_free(&text);
}

static void a_document_of_short_lines_links_as_a_whole(void **state)
{
    struct buffer text = {0};
    struct bench bench;

    (void)state;
    buffer_add_string(&text, "['");
    while (text.size < 5000)
        buffer_add_string(&text, "buy more milk\\n");
    buffer_add_string(&text, "end']");

    begin(&bench, 0);
    call(&bench, "{}", buffer_string(&text));
    assert_int_equal(call(&bench, buffer_string(&text), "{}"), 1);
    text.data[text.size - 3] = 'x';
    assert_int_equal(call(&bench, buffer_string(&text), "{}"), 0);
    buffer_free(&text);
    end(&bench);
}

static void a_block_that_has_its_causes_passes_unchanged(void **state)
{
    struct bench bench;

    (void)state;
    begin(&bench, 0);
    assert_true(json_is_true(json_object_get(bench.last, "causes_noted")));
    feed(&bench, "{'type':'run','run':'r','causes_noted':true}");
    call(&bench, "{}", "['job-4f9a21c7']");
    assert_int_equal(call(&bench, "['job-4f9a21c7']", "{}"), 0);
    end(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copied_value_links),
        cmocka_unit_test(a_value_that_anyone_could_choose_links_nothing),
        cmocka_unit_test(what_the_client_used_first_links_nothing),
        cmocka_unit_test(the_first_result_is_the_cause_and_an_echo_is_not),
        cmocka_unit_test(a_whole_path_outranks_a_name_in_another_listing),
        cmocka_unit_test(a_word_of_the_contract_links_nothing),
        cmocka_unit_test(what_the_client_told_a_server_links_nothing),
        cmocka_unit_test(a_result_that_came_after_the_request_links_nothing),
        cmocka_unit_test(a_request_and_its_call_have_the_same_causes),
        cmocka_unit_test(a_parent_span_or_a_task_is_a_declared_cause),
        cmocka_unit_test(a_shared_traceparent_links_only_a_request_to_its_servers_own),
        cmocka_unit_test(a_value_past_the_window_is_forgotten_and_the_end_says_so),
        cmocka_unit_test(limits_are_admitted),
        cmocka_unit_test(a_value_in_use_outlasts_a_flood_of_others),
        cmocka_unit_test(values_are_found_anywhere_in_a_long_text),
        cmocka_unit_test(a_document_of_short_lines_links_as_a_whole),
        cmocka_unit_test(a_block_that_has_its_causes_passes_unchanged),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
