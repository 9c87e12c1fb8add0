/* The tables that drive both decoding and spelling. A new field is a member and a row. */
#include "step/fields.h"

#include "step/call.h"
#include "step/effect.h"
#include "step/process.h"

#define HEAD(member) offsetof(struct step_head, member)
#define EFFECT(member) offsetof(struct effect, member)
#define CALL(member) offsetof(struct call, member)
#define PROCESS(member) offsetof(struct process, member)

/* Effects */

const struct effect blank_effect = {
    .head.phase = PHASE_UNKNOWN,
    .op = OP_UNKNOWN,
    .class = CLASS_UNKNOWN,
    .verdict = VERDICT_UNKNOWN,
};

static const struct field effect_fields[] = {
    {"run", FIELD_TEXT, EFFECT(head.run)},
    {"at", FIELD_TEXT, EFFECT(head.at)},
    {"time", FIELD_SECONDS, EFFECT(head.time)},
    {"op", FIELD_WORD, EFFECT(op), operation_names},
    {"target", FIELD_TEXT, EFFECT(target)},
    {"ok", FIELD_TRUTH, EFFECT(ok)},
    {"named", FIELD_TEXT, EFFECT(named)},
    {"source", FIELD_TEXT, EFFECT(source)},
    {"temporary", FIELD_TEXT, EFFECT(temporary)},
    {"listed_in", FIELD_TEXT, EFFECT(listed_in)},
    {"errno", FIELD_TEXT, EFFECT(error)},
    {"change", FIELD_TEXT, EFFECT(change)},
    {"mode", FIELD_TEXT, EFFECT(mode)},
    {"umask", FIELD_TEXT, EFFECT(umask)},
    {"syscall", FIELD_TEXT, EFFECT(syscall)},
    {"action", FIELD_TEXT, EFFECT(action)},
    {"address", FIELD_TEXT, EFFECT(address)},
    {"named_by", FIELD_TEXT, EFFECT(named_by)},
    {"claimed", FIELD_TEXT, EFFECT(claimed)},
    {"protocol", FIELD_TEXT, EFFECT(protocol)},
    {"resolver", FIELD_TEXT, EFFECT(resolver)},
    {"proxy", FIELD_TEXT, EFFECT(proxy)},
    {"argv", FIELD_JSON, EFFECT(argv)},
    {"method", FIELD_TEXT, EFFECT(method)},
    {"route", FIELD_TEXT, EFFECT(route)},
    {"status", FIELD_JSON, EFFECT(status)},
    {"replied", FIELD_TEXT, EFFECT(replied)},
    {"fields", FIELD_JSON, EFFECT(fields)},
    {"sends", FIELD_JSON, EFFECT(sends)},
    {"unasked", FIELD_JSON, EFFECT(unasked)},
    {"in_trace", FIELD_FLAG, EFFECT(in_trace)},
    {"of_request", FIELD_FLAG, EFFECT(of_request)},
    {"created", FIELD_FLAG, EFFECT(created)},
    {"directory", FIELD_FLAG, EFFECT(directory)},
    {"append", FIELD_FLAG, EFFECT(append)},
    {"truncate", FIELD_FLAG, EFFECT(truncate)},
    {"symbolic", FIELD_FLAG, EFFECT(symbolic)},
    {"mount", FIELD_FLAG, EFFECT(mount)},
    {"reused", FIELD_FLAG, EFFECT(reused)},
    {"opened_only", FIELD_FLAG, EFFECT(opened_only)},
    {"scratch", FIELD_FLAG, EFFECT(scratch)},
    {"holds_secret", FIELD_FLAG, EFFECT(holds_secret)},
    {"mode_replaced", FIELD_FLAG, EFFECT(mode_replaced)},
    {"sent", FIELD_FLAG, EFFECT(sent)},
    {"count", FIELD_INTEGER, EFFECT(count)},
    {"pid", FIELD_INTEGER, EFFECT(pid)},
    {"program", FIELD_TEXT, EFFECT(program)},
    {"exe", FIELD_TEXT, EFFECT(exe)},
    {"phase", FIELD_WORD, EFFECT(head.phase), phase_names},
    {"call", FIELD_INTEGER, EFFECT(head.call)},
    {"server", FIELD_TEXT, EFFECT(head.server)},
    {"tool", FIELD_TEXT, EFFECT(head.tool)},
    {"after", FIELD_INTEGER, EFFECT(head.after)},
    {"calls", FIELD_JSON, EFFECT(head.calls)},
    {"during", FIELD_INTEGER, EFFECT(head.during)},
    {"carries", FIELD_JSON, EFFECT(head.carries)},
    {"flows", FIELD_JSON, EFFECT(head.flows)},
    {"class", FIELD_WORD, EFFECT(class), class_names},
    {"verdict", FIELD_WORD, EFFECT(verdict), verdict_names},
    {"reason", FIELD_TEXT, EFFECT(reason)},
    {"rule", FIELD_TEXT, EFFECT(rule)},
    {"fold", FIELD_TEXT, EFFECT(fold)},
    {"next", FIELD_TEXT, EFFECT(next)},
    {"host_role", FIELD_TEXT, EFFECT(host_role)},
    {"telemetry", FIELD_FLAG, EFFECT(telemetry)},
    {"sensitive", FIELD_FLAG, EFFECT(sensitive)},
    {"bookkeeping", FIELD_FLAG, EFFECT(bookkeeping)},
    {"policy", FIELD_TEXT, EFFECT(policy)},
    {"policy_line", FIELD_INTEGER, EFFECT(policy_line)},
    {"note", FIELD_TEXT, EFFECT(note)},
    {"folded_targets", FIELD_JSON, EFFECT(folded_targets)},
};

/* Calls, requests and notifications */

const struct call blank_call = {
    .head.phase = PHASE_UNKNOWN,
    .from = SIDE_UNKNOWN,
    .outcome = OUTCOME_UNKNOWN,
    .result_size = -1,
    .listed = -1,
};

static const struct field call_fields[] = {
    {"run", FIELD_TEXT, CALL(head.run)},
    {"at", FIELD_TEXT, CALL(head.at)},
    {"time", FIELD_SECONDS, CALL(head.time)},
    {"call", FIELD_INTEGER, CALL(head.call)},
    {"server", FIELD_TEXT, CALL(head.server)},
    {"from", FIELD_WORD, CALL(from), side_names},
    {"method", FIELD_TEXT, CALL(method)},
    {"id", FIELD_JSON, CALL(id)},
    {"tool", FIELD_TEXT, CALL(head.tool)},
    {"argument_keys", FIELD_JSON, CALL(argument_keys)},
    {"arguments_digest", FIELD_TEXT, CALL(arguments_digest)},
    {"arguments", FIELD_JSON, CALL(arguments)},
    {"params_digest", FIELD_TEXT, CALL(params_digest)},
    {"params", FIELD_JSON, CALL(params)},
    {"meta", FIELD_JSON, CALL(meta)},
    {"content", FIELD_TEXT, CALL(content)},
    {"batch", FIELD_INTEGER, CALL(batch)},
    {"trace_id", FIELD_TEXT, CALL(trace_id)},
    {"span_id", FIELD_TEXT, CALL(span_id)},
    {"parent_span_id", FIELD_TEXT, CALL(parent_span_id)},
    {"span_links", FIELD_JSON, CALL(span_links)},
    {"audit", FIELD_JSON, CALL(audit)},
    {"in_flight", FIELD_INTEGER, CALL(in_flight)},
    {"duration", FIELD_SECONDS, CALL(duration)},
    {"reply_time", FIELD_SECONDS, CALL(reply_time)},
    {"reply_at", FIELD_TEXT, CALL(reply_at)},
    {"listing", FIELD_INTEGER, CALL(listing)},
    {"listed", FIELD_INTEGER, CALL(listed)},
    {"whole", FIELD_TRUTH, CALL(whole)},
    {"outcome", FIELD_WORD, CALL(outcome), outcome_names},
    {"cancelled", FIELD_FLAG, CALL(cancelled)},
    {"cancelled_after", FIELD_SECONDS, CALL(cancelled_after)},
    {"error_type", FIELD_TEXT, CALL(error_type)},
    {"failure", FIELD_TEXT, CALL(failure)},
    {"result_digest", FIELD_TEXT, CALL(result_digest)},
    {"error_digest", FIELD_TEXT, CALL(error_digest)},
    {"result_size", FIELD_INTEGER, CALL(result_size)},
    {"result", FIELD_JSON, CALL(result)},
    {"error", FIELD_JSON, CALL(error)},
    {"carries", FIELD_JSON, CALL(head.carries)},
    {"flows", FIELD_JSON, CALL(head.flows)},
    {"causes", FIELD_JSON, CALL(causes)},
    {"portable_digest", FIELD_TEXT, CALL(portable_digest)},
};

/* Processes */

const struct process blank_process = {
    .head.phase = PHASE_UNKNOWN,
    .status = PROCESS_RUNNING,
};

static const struct field process_fields[] = {
    {"run", FIELD_TEXT, PROCESS(head.run)},
    {"at", FIELD_TEXT, PROCESS(head.at)},
    {"time", FIELD_SECONDS, PROCESS(head.time)},
    {"pid", FIELD_INTEGER, PROCESS(pid)},
    {"parent", FIELD_INTEGER, PROCESS(parent)},
    {"exe", FIELD_TEXT, PROCESS(exe)},
    {"program", FIELD_TEXT, PROCESS(program)},
    {"argv", FIELD_JSON, PROCESS(argv)},
    {"argv_cut", FIELD_FLAG, PROCESS(argv_cut)},
    {"cwd", FIELD_TEXT, PROCESS(cwd)},
    {"environment", FIELD_JSON, PROCESS(environment)},
    {"forked", FIELD_FLAG, PROCESS(forked)},
    {"speaks", FIELD_FLAG, PROCESS(speaks)},
    {"phase", FIELD_WORD, PROCESS(head.phase), phase_names},
    {"call", FIELD_INTEGER, PROCESS(head.call)},
    {"server", FIELD_TEXT, PROCESS(head.server)},
    {"tool", FIELD_TEXT, PROCESS(head.tool)},
    {"after", FIELD_INTEGER, PROCESS(head.after)},
    {"calls", FIELD_JSON, PROCESS(head.calls)},
    {"during", FIELD_INTEGER, PROCESS(head.during)},
    {"status", FIELD_INTEGER, PROCESS(status)},
    {"signal", FIELD_TEXT, PROCESS(signal)},
    {"client_left", FIELD_TRUTH, PROCESS(client_left)},
    {"carries", FIELD_JSON, PROCESS(head.carries)},
    {"flows", FIELD_JSON, PROCESS(head.flows)},
};

/* Steps of any other type */

static const struct step_head blank_head = {
    .phase = PHASE_UNKNOWN,
};

static const struct field head_fields[] = {
    {"run", FIELD_TEXT, HEAD(run)},         {"at", FIELD_TEXT, HEAD(at)},
    {"time", FIELD_SECONDS, HEAD(time)},    {"phase", FIELD_WORD, HEAD(phase), phase_names},
    {"call", FIELD_INTEGER, HEAD(call)},    {"server", FIELD_TEXT, HEAD(server)},
    {"tool", FIELD_TEXT, HEAD(tool)},       {"after", FIELD_INTEGER, HEAD(after)},
    {"calls", FIELD_JSON, HEAD(calls)},     {"during", FIELD_INTEGER, HEAD(during)},
    {"carries", FIELD_JSON, HEAD(carries)}, {"flows", FIELD_JSON, HEAD(flows)},
};

#define TABLE(fields, blank)                                                                       \
    {                                                                                              \
        (fields), COUNT_OF(fields), &(blank), sizeof(blank)                                        \
    }

const struct field_table *field_table_of(enum step_type type)
{
    static const struct field_table effect = TABLE(effect_fields, blank_effect);
    static const struct field_table call = TABLE(call_fields, blank_call);
    static const struct field_table process = TABLE(process_fields, blank_process);
    static const struct field_table head = TABLE(head_fields, blank_head);

    if (type == STEP_EFFECT)
        return &effect;
    if (step_type_has_call(type))
        return &call;
    return type == STEP_PROCESS ? &process : &head;
}
