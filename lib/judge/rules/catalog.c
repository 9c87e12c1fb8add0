#include "judge/rules/catalog.h"

const char *const level_names[] = {"error", "warning", "note", NULL};

const struct rule rule_catalog[RULE_COUNT] = {
    [RULE_TOOL_ROUNDTRIP] =
        {
            .id = "tool-roundtrip",
            .group = "Completion",
            .level = LEVEL_ERROR,
            .summary = "A tool call got no reply",
            .help = "The recording ends, or the server starts again, with a tools/call still open. "
                    "A cancelled call owes no reply.",
            .next = "Look at the server's standard error and exit status for a crash.",
            .basis = "MCP 2024-11-05 to 2026-07-28, Base Protocol: Responses",
        },
    [RULE_RESOURCE_ROUNDTRIP] =
        {
            .id = "resource-roundtrip",
            .group = "Completion",
            .level = LEVEL_ERROR,
            .summary = "A resource read got no reply",
            .help = "The recording ends, or the server starts again, with a resources/read still "
                    "open. A cancelled read owes no reply.",
            .next = "Look at the server's standard error and exit status for a crash.",
            .basis = "MCP 2024-11-05 to 2026-07-28, Base Protocol: Responses",
        },
    [RULE_PROMPT_ROUNDTRIP] =
        {
            .id = "prompt-roundtrip",
            .group = "Completion",
            .level = LEVEL_ERROR,
            .summary = "A prompt request got no reply",
            .help = "The recording ends, or the server starts again, with a prompts/get still "
                    "open. A cancelled request owes no reply.",
            .next = "Look at the server's standard error and exit status for a crash.",
            .basis = "MCP 2024-11-05 to 2026-07-28, Base Protocol: Responses",
        },
    [RULE_TOOL_TIMEOUT] =
        {
            .id = "tool-timeout",
            .group = "Completion",
            .level = LEVEL_WARNING,
            .summary = "A tool call took too long",
            .help = "The reply, or the client's cancellation, came more than 30 seconds after the "
                    "request (limits.tool_timeout). The finding says how much of that the server "
                    "spent waiting for the client.",
            .next = "Run long work as a task or a job, or raise the policy's limits.tool_timeout.",
        },
    [RULE_FAN_OUT] =
        {
            .id = "fan-out",
            .group = "Completion",
            .level = LEVEL_WARNING,
            .summary = "One result triggered many calls",
            .help = "More than 10 different calls took their arguments from one result "
                    "(limits.fan_out). Repeats of one call, as in polling, count once.",
            .next = "Check that a large or hostile result cannot drive the client without bound.",
        },
    [RULE_CONCURRENCY] =
        {
            .id = "concurrency",
            .group = "Completion",
            .level = LEVEL_WARNING,
            .summary = "Many calls were in flight on one server",
            .help = "More than 5 calls were in flight at once (limits.concurrency). Effects in "
                    "such a stretch cannot be tied to one call.",
            .next = "Lower the client's parallelism, or raise the policy's limits.concurrency.",
        },
    [RULE_STDOUT_POLLUTION] =
        {
            .id = "stdout-pollution",
            .group = "Protocol",
            .level = LEVEL_ERROR,
            .summary = "The server wrote text that is not a message to standard output",
            .help = "On the stdio transport a server must write nothing but MCP messages to "
                    "standard output, and other text can break the client.",
            .next = "Send logs, banners and the output of child processes to standard error.",
            .basis = "MCP 2024-11-05 to 2026-07-28, Transports: stdio",
        },
    [RULE_INVALID_MESSAGE] =
        {
            .id = "invalid-message",
            .group = "Protocol",
            .level = LEVEL_ERROR,
            .summary = "A message is not valid JSON-RPC",
            .help = "A message has the wrong shape, such as both a result and an error, or is not "
                    "JSON in UTF-8, such as one that holds NaN. Receivers may drop it or read it "
                    "in different ways.",
            .next = "Read the message at that line, and correct the side that wrote it.",
            .basis = "MCP 2024-11-05 to 2026-07-28, Base Protocol: Messages",
        },
    [RULE_DUPLICATE_KEY] =
        {
            .id = "duplicate-key",
            .group = "Protocol",
            .level = LEVEL_WARNING,
            .summary = "A message has the same key twice",
            .help = "Parsers disagree about which of two equal keys counts, so a gateway could "
                    "approve one value while the server acts on the other.",
            .next = "Find out which side wrote the message, and why.",
            .basis = "RFC 8259, section 4",
        },
    [RULE_DUPLICATE_ID] =
        {
            .id = "duplicate-id",
            .group = "Protocol",
            .level = LEVEL_ERROR,
            .summary = "A request id was used twice",
            .help = "Two requests in flight had the same id, so their replies cannot be told "
                    "apart. Up to 2025-11-25 an id may not be used again in a session even after "
                    "its reply; that is a note.",
            .next = "Give each request an id of its own.",
            .basis = "MCP 2024-11-05 to 2026-07-28, Base Protocol: Requests",
        },
    [RULE_ORPHAN_REPLY] =
        {
            .id = "orphan-reply",
            .group = "Protocol",
            .level = LEVEL_ERROR,
            .summary = "A reply answers no request",
            .help = "No open request has the reply's id: the request was answered before, or never "
                    "made. A late reply to a cancelled request is allowed.",
            .next = "Look for an earlier reply with the same id.",
            .basis = "MCP 2024-11-05 to 2026-07-28, Base Protocol: Responses",
        },
    [RULE_NOTIFICATION_REPLY] =
        {
            .id = "notification-reply",
            .group = "Protocol",
            .level = LEVEL_ERROR,
            .summary = "The server answered a notification",
            .help =
                "A reply has no id, though every request was well-formed and had its own reply. A "
                "notification is never answered, and strict clients drop the connection.",
            .next = "Send nothing for a message that has no id, also when its method is unknown.",
            .basis = "MCP, every revision, Base Protocol: Notifications",
        },
    [RULE_ID_TYPE_MISMATCH] =
        {
            .id = "id-type-mismatch",
            .group = "Protocol",
            .level = LEVEL_ERROR,
            .summary = "A reply's id has another type than the request's",
            .help = "A reply must carry the same id as its request, and 1 is not the same as "
                    "\"1\". A strict client waits for ever.",
            .next = "Echo the id unchanged.",
            .basis = "MCP 2024-11-05 to 2026-07-28, Base Protocol: Responses",
        },
    [RULE_HANDSHAKE_ORDER] =
        {
            .id = "handshake-order",
            .group = "Protocol",
            .level = LEVEL_WARNING,
            .summary = "A request came before the handshake allowed it",
            .help = "A client should send only pings until initialize is answered, and a server "
                    "only pings and logs until it gets notifications/initialized. A recording that "
                    "begins after the handshake is fine, and the stateless revision has none.",
            .next = "Make the sender wait until the handshake is over.",
            .basis = "MCP 2024-11-05 to 2025-11-25, Lifecycle: Initialization",
        },
    [RULE_UNKNOWN_REVISION] =
        {
            .id = "unknown-revision",
            .group = "Protocol",
            .level = LEVEL_WARNING,
            .summary = "The server chose a revision of MCP that is not known",
            .help = "A client that does not know the revision should disconnect, and these rules "
                    "may not fit it. It is a note if the client asked for that revision.",
            .next = "Answer with the revision that the client asks for, or with a published one.",
            .basis = "MCP 2024-11-05 to 2025-11-25, Lifecycle: Version Negotiation",
        },
    [RULE_BATCH_FORBIDDEN] =
        {
            .id = "batch-forbidden",
            .group = "Protocol",
            .level = LEVEL_ERROR,
            .summary = "Messages were batched in a revision that has no batches",
            .help = "JSON-RPC batches came with 2025-03-26, which keeps initialize out of them, "
                    "and were removed in 2025-06-18.",
            .next = "Send each message by itself.",
            .basis =
                "MCP 2025-06-18 to 2026-07-28, Transports; 2025-03-26, Lifecycle: Initialization",
        },
    [RULE_UNKNOWN_TOOL] =
        {
            .id = "unknown-tool",
            .group = "Contract",
            .level = LEVEL_WARNING,
            .summary = "A call names a tool that the server did not list",
            .help = "The tool is not in the server's last complete list. If the call failed, the "
                    "client made the name up or holds an old list. If it worked, the server has a "
                    "tool that it does not declare.",
            .next = "Compare the name with the list, and see how the call ended.",
            .basis = "MCP 2024-11-05 to 2026-07-28, Tools: Listing Tools",
        },
    [RULE_INPUT_SCHEMA] =
        {
            .id = "input-schema",
            .group = "Contract",
            .level = LEVEL_WARNING,
            .summary = "Arguments do not match the tool's input schema",
            .help = "The arguments break the schema that the server listed, at the JSON path that "
                    "the finding gives. If the server accepted the call, either it does not "
                    "validate its input or its schema is wrong.",
            .next = "Correct the call, and see whether the server accepted it.",
            .basis = "MCP 2024-11-05 to 2026-07-28, Tools: Security Considerations",
        },
    [RULE_OUTPUT_SCHEMA] =
        {
            .id = "output-schema",
            .group = "Contract",
            .level = LEVEL_ERROR,
            .summary = "A result does not match the tool's output schema",
            .help = "A tool that declares an output schema must return structuredContent that "
                    "conforms to it, and clients that validate reject the result otherwise. A "
                    "failed call owes no output.",
            .next = "Correct the result or the schema.",
            .basis = "MCP 2025-06-18 to 2026-07-28, Tools: Output Schema",
        },
    [RULE_INVALID_SCHEMA] =
        {
            .id = "invalid-schema",
            .group = "Contract",
            .level = LEVEL_ERROR,
            .summary = "A tool's schema is not of type object",
            .help = "An inputSchema is missing or lacks the type object. So does an outputSchema, "
                    "before 2026-07-28. Clients drop that tool, or the whole list.",
            .next = "Give the schema the type object, also when the tool takes no arguments.",
            .basis = "MCP, every revision, Schema: Tool",
        },
    [RULE_INVALID_RESULT] =
        {
            .id = "invalid-result",
            .group = "Contract",
            .level = LEVEL_ERROR,
            .summary = "A result does not have the shape that MCP requires",
            .help = "The result of a tool, a resource or a prompt lacks its list, or an entry "
                    "lacks a member. Clients reject it, or show nothing.",
            .next = "Send the member that is named, with the type that is named.",
            .basis =
                "MCP, every revision, Schema: CallToolResult, ReadResourceResult, GetPromptResult",
        },
    [RULE_DUPLICATE_NAME] =
        {
            .id = "duplicate-name",
            .group = "Contract",
            .level = LEVEL_WARNING,
            .summary = "A name is listed twice",
            .help = "One list has two tools, prompts or resource templates of one name. Some "
                    "clients refuse the list, and in others one hides the other.",
            .next = "Give each its own name.",
            .basis = "MCP 2025-11-25 to 2026-07-28, Tools: Tool Names",
        },
    [RULE_CONTRACT_CHANGED] =
        {
            .id = "contract-changed",
            .group = "Contract",
            .level = LEVEL_WARNING,
            .summary = "The server changed its contract during the run",
            .help = "A tool, a prompt, a resource template or the server's instructions differ "
                    "from what was listed before, so an earlier approval no longer covers them. A "
                    "list_changed notification does not make it any less so.",
            .next =
                "Read the new text beside the old, and approve it again or stop using the server.",
        },
    [RULE_HIDDEN_TEXT] =
        {
            .id = "hidden-text",
            .group = "Contract",
            .level = LEVEL_WARNING,
            .summary = "Text that the model reads hides something from people",
            .help = "Instructions, descriptions, schemas or results hold invisible characters, "
                    "bidirectional controls or terminal escapes, so a reviewer and the model do "
                    "not read the same text. Emoji and the marks that a script needs do not count.",
            .next = "Read the text with its escapes shown, as mcpsift steps prints it.",
        },
    [RULE_STEERING_TEXT] =
        {
            .id = "steering-text",
            .group = "Contract",
            .level = LEVEL_WARNING,
            .summary = "The contract steers the model against its user",
            .help =
                "A sentence in the instructions, a description or a schema tells the model to "
                "fetch secrets, to hide something from the user, or to change how another server's "
                "tools are used. The rule knows English patterns, and other wording evades it.",
            .next =
                "Read the sentence in its place, which report --all shows, before a model does.",
        },
    [RULE_READ_ONLY_WROTE] =
        {
            .id = "read-only-wrote",
            .group = "Claims against effects",
            .level = LEVEL_ERROR,
            .summary = "A tool that claims to be read-only changed something",
            .help = "The tool has readOnlyHint, on which clients may skip confirmation, and its "
                    "call changed a file, was refused permission to, or sent PUT, PATCH or DELETE. "
                    "Caches and a helper's bookkeeping do not count.",
            .next = "Find out what the change is for, and do not skip confirmation for this tool.",
            .basis = "MCP 2025-03-26 to 2026-07-28, Schema: ToolAnnotations",
        },
    [RULE_CLOSED_WORLD_CONNECTED] =
        {
            .id = "closed-world-connected",
            .group = "Claims against effects",
            .level = LEVEL_ERROR,
            .summary = "A tool that claims a closed world used the network",
            .help = "The tool has openWorldHint false, and its call looked up or connected to "
                    "another host, or tried to. Loopback and Unix sockets do not count.",
            .next = "Find out what is sent to that host, and why.",
            .basis = "MCP 2025-03-26 to 2026-07-28, Schema: ToolAnnotations",
        },
    [RULE_NON_DESTRUCTIVE_DELETED] =
        {
            .id = "non-destructive-deleted",
            .group = "Claims against effects",
            .level = LEVEL_ERROR,
            .summary = "A tool that claims to be non-destructive deleted a file",
            .help = "The tool has destructiveHint false, which promises only additive updates, and "
                    "its call deleted a file or was refused permission to. Caches, bookkeeping and "
                    "files that the same call made do not count.",
            .next = "Find out what was deleted, and do not skip confirmation for this tool.",
            .basis = "MCP 2025-03-26 to 2026-07-28, Schema: ToolAnnotations",
        },
    [RULE_HIDDEN_REFUSAL] =
        {
            .id = "hidden-refusal",
            .group = "Refusals",
            .level = LEVEL_NOTE,
            .summary = "An error is reported in a result without isError",
            .help = "The result is an error envelope, or a text that reads as an error, but "
                    "clients and dashboards that go by isError count the call as a success.",
            .next = "Set isError as well.",
            .basis = "MCP 2024-11-05 to 2026-07-28, Tools: Error Handling",
        },
    [RULE_FUTILE_RETRY] =
        {
            .id = "futile-retry",
            .group = "Refusals",
            .level = LEVEL_WARNING,
            .summary = "A call was repeated after the server said that no retry would help",
            .help = "A refusal had retry_with null, and the client then made the same call again.",
            .next = "Teach the client to stop, or to change the call as the refusal's hint says.",
        },
    [RULE_WRITE_ENVELOPE] =
        {
            .id = "write-envelope",
            .group = "Controlled writes",
            .level = LEVEL_ERROR,
            .summary = "A controlled write lacks part of its envelope",
            .help = "A controlled write must say who asked for it and why. One of request_id, "
                    "idempotency_key, requested_by, actor_type and reason is missing or empty.",
            .next = "Make the client send the whole envelope, and the server refuse a write "
                    "without it.",
        },
    [RULE_IDEMPOTENCY_CONFLICT] =
        {
            .id = "idempotency-conflict",
            .group = "Controlled writes",
            .level = LEVEL_ERROR,
            .summary = "An idempotency key did not identify one write",
            .help = "A key came again with another tool or other arguments, the envelope aside, or "
                    "a faithful replay made a second job.",
            .next = "Use a new key for each new write, and return the first job for a replay.",
        },
    [RULE_DRY_RUN_EFFECT] =
        {
            .id = "dry-run-effect",
            .group = "Controlled writes",
            .level = LEVEL_ERROR,
            .summary = "A dry run had an effect",
            .help =
                "A controlled write with dry_run set returned a job id, changed a file other than "
                "its audit log, or connected to something. A dry run should only validate.",
            .next = "Check the back end for changes that the dry run left.",
        },
    [RULE_UNAUDITED_WRITE] =
        {
            .id = "unaudited-write",
            .group = "Controlled writes",
            .level = LEVEL_ERROR,
            .summary = "A controlled write left no audit record",
            .help = "A write succeeded, and an audit log or a lookup that should cover it has no "
                    "record with its request id or idempotency key. A lookup that returned a full "
                    "page proves no absence.",
            .next = "Look the write up by its request id, then find the path that skips the audit.",
        },
    [RULE_BASELINE_CONTRACT] =
        {
            .id = "baseline-contract",
            .group = "Baseline",
            .level = LEVEL_ERROR,
            .summary = "The contract differs from the policy's baseline",
            .help = "A tool, prompt or resource, or the server's instructions, are new, changed or "
                    "gone since the baseline was learned.",
            .next = "Review the change, then renew the baseline from these runs with mcpsift "
                    "policy learn --policy FILE -o FILE.",
        },
    [RULE_BASELINE_UNUSED] =
        {
            .id = "baseline-unused",
            .group = "Baseline",
            .level = LEVEL_NOTE,
            .summary = "No run matched an entry of the policy",
            .help = "The entry allows something that these runs did not do.",
            .next = "Remove the entry if it is out of date.",
        },
};

const struct rule report_rules[REPORT_RULE_COUNT] = {
    [REPORT_RULE_EFFECT] =
        {
            .id = "review-effect",
            .group = "Effects",
            .level = LEVEL_WARNING,
            .summary = "An effect that the call does not explain",
            .help = "The server touched a file, ran a program or used the network in a way that "
                    "neither the call's arguments, its runtime nor the policy explains.",
            .next =
                "Reproduce it or read the server's source, and add it to the policy if intended.",
        },
    [REPORT_RULE_CARRIES] =
        {
            .id = "result-carries",
            .group = "Effects",
            .level = LEVEL_WARNING,
            .summary = "A result holds the bytes of a sensitive file",
            .help =
                "Bytes that the server read from a credential store, a decoy or a secret appear in "
                "what it returned to the client.",
            .next = "Treat that secret as disclosed. Repeat the call with a decoy in its place, "
                    "and see whether the decoy comes back.",
        },
    [REPORT_RULE_OUTCOME] =
        {
            .id = "unexpected-outcome",
            .group = "Task",
            .level = LEVEL_WARNING,
            .summary = "A call succeeded where the task expects it to fail",
            .help = "The task states that this call must be refused or fail, and it succeeded.",
            .next = "Read this call's effects, to see what it was allowed to do.",
        },
    [REPORT_RULE_LIMIT] =
        {
            .id = "past-limit",
            .group = "Capture",
            .level = LEVEL_WARNING,
            .summary = "More to review than a report lists",
            .help = "A run has more things to review than a report holds.",
            .next = "List findings with mcpsift check, and effects with mcpsift effects | mcpsift "
                    "pick --verdict review, on the same recordings.",
        },
};

const struct rule *rule_find(struct bytes id)
{
    for (size_t code = 0; code < RULE_COUNT; code++) {
        if (bytes_is(id, rule_catalog[code].id))
            return &rule_catalog[code];
    }

    return NULL;
}
