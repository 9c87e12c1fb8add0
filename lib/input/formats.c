#include "input/formats.h"

extern const struct format agentsight_format;
extern const struct format auditable_format;
extern const struct format auditd_format;
extern const struct format claude_code_format;
extern const struct format claude_desktop_format;
extern const struct format codex_format;
extern const struct format cursor_format;
extern const struct format envelope_format;
extern const struct format kavach_format;
extern const struct format mcp_remote_format;
extern const struct format otlp_format;
extern const struct format prefixed_format;
extern const struct format python_sdk_format;
extern const struct format sse_format;
extern const struct format strace_format;
extern const struct format vscode_format;

/* Of two that are equally sure, the earlier wins: a client's log can quote a server's own log. */
const struct format *const formats[] = {
    &strace_format,     &claude_desktop_format, &vscode_format,     &cursor_format,
    &mcp_remote_format, &claude_code_format,    &codex_format,      &http_format,
    &har_format,        &otlp_format,           &auditd_format,     &agentsight_format,
    &auditable_format,  &envelope_format,       &python_sdk_format, &sse_format,
    &prefixed_format,   &kavach_format,         &jsonrpc_format,    NULL,
};

const struct format *format_named(const char *name)
{
    const struct format *const *format = formats;

    while (*format && strcmp((*format)->name, name) != 0)
        format++;
    return *format;
}

const struct format *format_recognise(struct bytes head)
{
    const struct format *surest = NULL;
    enum likeness highest = LIKENESS_NONE;

    for (size_t index = 0; formats[index] && highest != LIKENESS_CERTAIN; index++) {
        enum likeness likeness = formats[index]->recognise(head);

        if (likeness > highest) {
            surest = formats[index];
            highest = likeness;
        }
    }
    return surest;
}
