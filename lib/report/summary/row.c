#include "report/summary/row.h"

#include "report/document.h"
#include "report/model.h"
#include "json/tree.h"

enum {
    SERVERS_NAMED = 3,
};

const struct row_result_words row_results[ROW_RESULT_COUNT] = {
    [ROW_UNREADABLE] = {"unreadable", "unreadable", STATUS_TROUBLE},
    [ROW_REVIEW] = {"review", "to review", STATUS_REVIEW},
    [ROW_INCONCLUSIVE] = {"inconclusive", "inconclusive", STATUS_INCONCLUSIVE},
    [ROW_CLEAN] = {"nothing-to-review", "nothing to review", STATUS_CLEAN},
};

const char *const row_sources[] = {
    "result", "scope", "review", "accepted", "hosts", "capture", "contract", NULL,
};
const char *const row_call_sources[] = {"tool", "argument_keys", "contract", NULL};

static const char *const tool_lists[] = {"exercised", "failed", "not_called"};

/* NULL unless the member is a string. */
static json_t *copy_text(const json_t *from, const char *key)
{
    return tree_string(tree_get_text(from, key));
}

/* A client's log may hold several servers. They share a row, which then has no version. */
static void add_server(json_t *row, const json_t *servers)
{
    json_t *names = json_array();

    TREE_EACH (server, servers) {
        if (tree_get_text(server, "name").size)
            json_array_append(names, json_object_get(server, "name"));
    }

    if (json_array_size(names))
        say_as(row, "name", "{}", listed(names, SERVERS_NAMED));
    if (json_array_size(servers) == 1)
        json_object_set_new(row, "version", copy_text(json_array_get(servers, 0), "version"));

    json_decref(names);
}

/* A server chooses its own name, and may take another's. So its command counts too. */
static void add_identity(json_t *row, const json_t *scope)
{
    json_t *parts = json_pack("[O*]", json_object_get(row, "name"));

    TREE_EACH (fact, json_object_get(scope, "facts")) {
        if (report_is(fact, "label", "Server"))
            json_array_append(parts, json_object_get(fact, "text"));
    }

    if (json_object_get(row, "name"))
        tree_set_text(row, "identity", bytes_of(tree_digest(parts).hex));
    json_decref(parts);
}

static void add_tools(json_t *row, const json_t *scope)
{
    const json_t *tools = json_object_get(scope, "tools");
    bool is_qualified = report_size(scope, "servers") > 1;
    json_t *offers = json_object();
    size_t total = 0;

    for (size_t list = 0; list < COUNT_OF(tool_lists); list++) {
        TREE_EACH (tool, json_object_get(tools, tool_lists[list])) {
            struct bytes name = tree_text(tool);

            if (is_qualified)
                bytes_cut(&name, '/');
            set_add(offers, name);
            total++;
        }
    }

    json_t *counts = json_pack("{sI}", "exercised", (json_int_t)report_size(tools, "exercised"));

    if (json_integer_value(json_object_get(tools, "listed")) > 0)
        json_object_set_new(counts, "total", json_integer((json_int_t)total));
    json_object_set_new(row, "tools", counts);
    json_object_set_new(row, "offers", offers);
}

/* An empty list says that none was seen, so there is no list if none could have been. */
static void add_hosts(json_t *row, const json_t *report)
{
    const json_t *coverage = json_object_get(json_object_get(report, "capture"), "coverage");
    const json_t *given = json_object_get(report, "hosts");
    json_t *hosts = json_array();

    TREE_EACH (host, given) {
        /* The registry that a server was installed from is no host of the server's. */
        if (json_object_get(host, "setup_only") && !report_flag(host, "review") &&
            !json_object_get(host, "accepted"))
            continue;
        json_array_append_new(hosts, json_pack("{so* so* sb}", "host", copy_text(host, "host"),
                                               "role", copy_text(host, "role"), "review",
                                               report_flag(host, "review")));
    }

    if (json_array_size(hosts) || (given && report_is(coverage, "network", "full")))
        json_object_set(row, "hosts", hosts);
    json_decref(hosts);
}

static void add_review(json_t *row, const json_t *report)
{
    json_t *review = json_array();

    TREE_EACH (item, json_object_get(report, "review")) {
        json_array_append_new(review, json_pack("{so* so* so*}", "title", copy_text(item, "title"),
                                                "level", copy_text(item, "level"), "fingerprint",
                                                copy_text(item, "fingerprint")));
    }
    json_object_set_new(row, "review", review);

    size_t accepted = report_size(report, "accepted");

    json_object_set_new(row, "accepted", json_integer((json_int_t)accepted));
}

static void add_text(json_t *row, struct bytes place, struct bytes text)
{
    if (text.size)
        json_array_append_new(
            json_object_get(row, "texts"),
            json_pack("{so* so}", "in", tree_string(place), "text", tree_string(text)));
}

/* A text's label is the path of the parameter that it describes, such as "options.depth". */
static void add_contract_item(json_t *row, const json_t *item)
{
    struct bytes name = tree_get_text(item, "name");
    bool is_server = report_is(item, "type", "server");

    TREE_EACH_MEMBER (label, text, json_object_get(item, "texts")) {
        add_text(row, is_server ? BYTES("instructions") : name, tree_text(text));
        for (struct bytes rest = bytes_of(label); rest.size;)
            set_add(json_object_get(row, "inputs"), bytes_cut(&rest, '.'));
    }
}

/* A report of version 1.0.0 describes only the tools that were called. */
static void add_texts(json_t *row, const json_t *report)
{
    const json_t *contract = json_object_get(report, "contract");

    json_object_set_new(row, "texts", json_array());
    json_object_set_new(row, "inputs", json_object());

    TREE_EACH (item, contract)
        add_contract_item(row, item);

    TREE_EACH (call, json_object_get(report, "calls")) {
        TREE_EACH (key, json_object_get(call, "argument_keys"))
            set_add(json_object_get(row, "inputs"), tree_text(key));
        if (!contract)
            add_text(row, tree_get_text(call, "tool"),
                     tree_get_text(json_object_get(call, "contract"), "description"));
    }

    if (!contract && json_object_size(json_object_get(row, "offers")))
        json_object_set_new(row, "lacks_contract", json_true());
}

json_t *row_of_report(struct bytes audit, const json_t *report)
{
    const json_t *scope = json_object_get(report, "scope");
    json_t *row = json_pack("{so}", "audit", tree_string(audit));
    enum status status = report_status(report);

    add_server(row, json_object_get(scope, "servers"));
    for (size_t result = 0; result < ROW_RESULT_COUNT; result++) {
        if (row_results[result].status == status)
            tree_set_text(row, "status", bytes_of(row_results[result].name));
    }

    json_object_set_new(row, "summary", copy_text(json_object_get(report, "result"), "summary"));
    add_tools(row, scope);
    add_hosts(row, report);
    add_review(row, report);
    add_identity(row, scope);
    add_texts(row, report);
    return row;
}

json_t *row_without_report(struct bytes audit, enum row_result result, struct bytes why)
{
    return json_pack("{so ss so* s[]}", "audit", tree_string(audit), "status",
                     row_results[result].name, "summary", tree_string(why), "review");
}

enum row_result row_result(const json_t *row)
{
    for (enum row_result result = 0; result < ROW_RESULT_COUNT; result++) {
        if (bytes_is(tree_get_text(row, "status"), row_results[result].name))
            return result;
    }
    return ROW_UNREADABLE;
}

void row_trim(json_t *row)
{
    static const char *const keys[] = {"identity", "offers", "texts", "inputs"};

    for (size_t index = 0; index < COUNT_OF(keys); index++)
        json_object_del(row, keys[index]);
}
