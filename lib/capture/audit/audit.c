/* An audit from its options to its report: of one server, or of each in a configuration. */
#include "capture/audit/audit.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/ascii.h"
#include "base/file.h"
#include "base/table.h"
#include "base/utf8.h"
#include "capture/config/config_file.h"
#include "capture/process/program.h"
#include "capture/sandbox/directory.h"
#include "mcpsift/pipeline.h"
#include "mcpsift/summary.h"
#include "pipeline/summary_operands.h"
#include "seal/bundle.h"
#include "json/tree.h"

const char *audit_temporary_directory(struct arena *arena, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    char *path = (char *)arena_printf(arena, "%s/mcpsift-XXXXXX", parent ? parent : "/tmp").data;

    if (mkdtemp(path))
        return program_real_path(arena, path);

    error_set_system(error, "cannot make %s", path);
    return NULL;
}

enum status audit_report(const struct audit_options *options, const struct audit_runs *runs,
                         FILE *stream, struct error *error)
{
    struct options analysis = options->analysis;
    enum status status = STATUS_TROUBLE;

    /* They are in the manifests, so that `report` says the same of these runs later. */
    analysis.context.expected_hosts = (struct words){0};
    analysis.input.right_from = runs->varied_from;

    pipeline_run(&analysis, &runs->paths, REPORT_STAGES,
                 report_new(&options->report, stream, &status, error), error);
    return error_is_set(error) ? STATUS_TROUBLE : status;
}

static enum status finish(const struct audit_options *options, struct audit_runs *runs,
                          FILE *stream, struct error *error)
{
    const struct capture_options *capture = &options->capture;

    if (!runs->paths.count) {
        error_set(error, "interrupted");
        return STATUS_TROUBLE;
    }

    enum status status = audit_report(options, runs, stream, error);

    if (capture->tell)
        capture->tell(
            capture->listener,
            arena_printf(&runs->arena, "the runs are in %s; they are not redacted", runs->directory)
                .data);

    return runs->interrupted && status == STATUS_CLEAN ? STATUS_INCONCLUSIVE : status;
}

enum status audit_run(const struct audit_options *given, FILE *stream, struct error *error)
{
    struct audit_options options = *given;
    struct audit_runs runs = {.listing = STATUS_INCONCLUSIVE};
    enum status status = STATUS_TROUBLE;
    bool temporary = !options.capture.output && options.capture.list;

    if (temporary)
        options.capture.output = audit_temporary_directory(&runs.arena, error);

    if (!error_is_set(error) && audit_record(&options, &runs, stream, error))
        status = options.capture.list ? runs.listing : finish(&options, &runs, stream, error);

    /* It stays only if a message points into it. */
    if (temporary && options.capture.output && !strstr(error->message, options.capture.output))
        copy_remove(options.capture.output);

    audit_runs_free(&runs);
    return status;
}

/* The audit of every server in a configuration, one after another. */

enum {
    DIRECTORY_NAME_LIMIT = 100,
};

struct fleet {
    const struct audit_options *options;
    const char *output;
    const char *server; /* the one in hand */

    struct words directories;
    struct table taken; /* their names */
    size_t failures;
    bool interrupted;
    struct arena arena;
};

/* Which servers */

/* These can mean only one server. So can a pipe, which gives its text once. */
static bool is_for_one_server(const struct capture_options *options)
{
    return !options->config || !file_is_regular(options->config) || options->server ||
           options->command.count || options->url || options->headers.count || options->list;
}

/* A mistake in the file is left for the audit of one server to tell. */
static void list_servers(struct fleet *fleet, struct words *names)
{
    const struct capture_options *options = &fleet->options->capture;
    json_t *given = json_object();
    struct config_file file = {
        .arena = &fleet->arena,
        .directory = program_real_path(&fleet->arena, options->project ? options->project : "."),
        .given = given,
    };

    if (file.directory && config_file_open(&file, options->config, &(struct error){0})) {
        TREE_EACH_MEMBER (name, unused, file.servers)
            words_add(names, arena_copy(&fleet->arena, bytes_of(name)).data);
    }

    config_file_close(&file);
    json_decref(given);
}

/* Every server gets each secret, which is harmless only while none can pass it on. */
static bool check_secrets(const struct audit_options *options, struct error *error)
{
    bool has_way_out = options->network || options->allowed_hosts.count || options->no_sandbox;

    return !options->capture.secrets.count || !has_way_out ||
           error_set(error,
                     "--secret would give its value to every server in %s, and these "
                     "options let them send it; choose one with --server",
                     options->capture.config);
}

/* One server */

static void tell_about_server(void *listener, const char *line)
{
    struct fleet *fleet = listener;
    const struct capture_options *options = &fleet->options->capture;

    if (options->tell)
        options->tell(options->listener,
                      arena_printf(&fleet->arena, "%s: %s", fleet->server, line).data);
}

/* One component that is new, that a shell's * finds, and that is no option. */
static const char *name_directory(struct fleet *fleet, const char *server)
{
    struct bytes head = utf8_head(bytes_of(*server ? server : "_"), DIRECTORY_NAME_LIMIT);
    char *stem = (char *)arena_copy(&fleet->arena, head).data;

    for (char *byte = stem; *byte; byte++) {
        if (!is_alphanumeric(*byte) && (unsigned char)*byte <= 0x7F &&
            (byte == stem || !is_one_of(*byte, "-.")))
            *byte = '_';
    }

    struct bytes name = bytes_of(stem);

    for (size_t number = 2; table_find(&fleet->taken, name); number++)
        name = arena_printf(&fleet->arena, "%s-%zu", stem, number);
    return table_put(&fleet->taken, name)->key.data;
}

/* The command that audits this server alone, with its own directory in place of the given one. */
static void narrow_invocation(struct capture_options *own, const struct capture_options *given)
{
    own->invocation = (struct words){0};

    for (size_t index = 0; index < given->invocation.count; index++) {
        const char *word = given->invocation.items[index];

        if (word == given->output)
            words_add(&own->invocation, own->output);
        else if (!given->output || given->output + strlen(given->output) != word + strlen(word))
            words_add(&own->invocation, word);

        if (index == 0) {
            words_add(&own->invocation, "--server");
            words_add(&own->invocation, own->server);
        }
    }
}

static void save_report(const struct audit_options *options, const struct audit_runs *runs,
                        const char *format, struct error *error)
{
    struct audit_options own = *options;
    struct bundle names = {runs->directory};
    const char *path = bundle_path(&names, bundle_report_name(&names, format));
    FILE *file = fopen(path, "wx");

    own.report.format = format;
    own.report.color = false;
    if (file) {
        audit_report(&own, runs, file, error);
        fclose(file);
    } else {
        error_set_system(error, "cannot write %s", path);
    }
    arena_free(&names.arena);
}

/* The first line of the message, for a summary that may be published. */
static json_t *describe_failure(const struct error *failure)
{
    struct bytes message = bytes_of(failure->message);
    struct bytes rest = bytes_cut(&message, '\n');
    struct bytes home = bytes_of(getenv("HOME"));
    struct buffer text = {0};

    for (const char *found; home.size > 1 && (found = bytes_find(rest, home));) {
        buffer_add(&text, bytes_between(rest.data, found));
        buffer_add_string(&text, "$HOME");
        rest = bytes_between(found + home.size, bytes_end(rest));
    }
    buffer_add(&text, rest);

    json_t *tree =
        json_pack("{si so}", AUDIT_FAILURE_MARK, 1, "message", tree_string(buffer_bytes(&text)));

    buffer_free(&text);
    return tree;
}

/* Without this, a later summary of the directories would pass over the server. */
static void save_failure(struct fleet *fleet, const char *directory, const struct error *failure,
                         struct error *error)
{
    json_t *tree = describe_failure(failure);
    struct buffer text = {0};

    tree_write(&text, tree, 2);
    buffer_add_byte(&text, '\n');

    if (mkdir(directory, S_IRWXU) != 0 && errno != EEXIST)
        error_set_system(error, "cannot make %s", directory);
    else
        file_replace(arena_printf(&fleet->arena, "%s/" AUDIT_FAILURE_FILE, directory).data,
                     buffer_bytes(&text), S_IRUSR | S_IWUSR, error);

    buffer_free(&text);
    json_decref(tree);
}

/* `error` is only for what stops the others too. */
static void audit_server(struct fleet *fleet, const char *server, struct error *error)
{
    const char *format = fleet->options->report.format;
    struct audit_options own = *fleet->options;
    struct audit_runs runs = {0};
    struct error failure = {0};

    fleet->server = name_directory(fleet, server);
    own.capture.server = server;
    own.capture.output = arena_printf(&fleet->arena, "%s/%s", fleet->output, fleet->server).data;
    own.capture.tell = tell_about_server;
    own.capture.listener = fleet;
    narrow_invocation(&own.capture, &fleet->options->capture);
    words_add(&fleet->directories, own.capture.output);

    if (!fleet->interrupted)
        audit_record(&own, &runs, NULL, &failure);
    fleet->interrupted |= runs.interrupted;

    if (runs.paths.count) {
        save_report(&own, &runs, "html", &failure);
        if (format && strcmp(format, "html") != 0)
            save_report(&own, &runs, format, &failure);
    } else {
        error_set(&failure, "interrupted");
        save_failure(fleet, own.capture.output, &failure, error);
    }

    if (error_is_set(&failure)) {
        tell_about_server(fleet, failure.message);
        fleet->failures++;
    }

    free(own.capture.invocation.items);
    audit_runs_free(&runs);
}

/* All of them */

static enum status summarise(struct fleet *fleet, FILE *stream, struct error *error)
{
    const struct audit_options *options = fleet->options;
    const char *format = options->report.format;
    struct summary_options summary = {
        .format = bytes_among(bytes_of(format), summary_formats) ? format : NULL,
        .all = options->report.all,
        .color = options->report.color,
        .tell = options->capture.tell,
        .listener = options->capture.listener,
    };
    enum status status =
        summary_run(&summary, &options->analysis, &fleet->directories, stream, error);

    if (summary.tell)
        summary.tell(summary.listener,
                     arena_printf(&fleet->arena,
                                  "each server's runs and report.html are in %s; the runs are not "
                                  "redacted",
                                  fleet->output)
                         .data);

    /* What fails for every server is most likely an option, or this machine. */
    if (fleet->failures == fleet->directories.count && status != STATUS_REVIEW)
        return STATUS_TROUBLE;
    return status == STATUS_CLEAN && (fleet->failures || fleet->interrupted) ? STATUS_INCONCLUSIVE
                                                                             : status;
}

static enum status audit_all(struct fleet *fleet, const struct words *servers, FILE *stream,
                             struct error *error)
{
    if (!check_secrets(fleet->options, error))
        return STATUS_TROUBLE;

    fleet->output = audit_claim_output(fleet->options->capture.output, &fleet->arena, error);
    for (size_t index = 0; index < servers->count && !error_is_set(error); index++)
        audit_server(fleet, servers->items[index], error);

    return error_is_set(error) ? STATUS_TROUBLE : summarise(fleet, stream, error);
}

enum status audit_run_each(const struct audit_options *options, FILE *stream, struct error *error)
{
    struct fleet fleet = {options};
    struct words servers = {0};

    if (!is_for_one_server(&options->capture))
        list_servers(&fleet, &servers);

    enum status status = servers.count > 1 ? audit_all(&fleet, &servers, stream, error)
                                           : audit_run(options, stream, error);

    free(servers.items);
    free(fleet.directories.items);
    table_free(&fleet.taken, NULL);
    arena_free(&fleet.arena);
    return status;
}
