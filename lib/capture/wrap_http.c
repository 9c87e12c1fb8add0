#include "capture/drive.h"
#include "capture/http/proxy.h"
#include "capture/plan/manifest.h"
#include "capture/process/clock.h"
#include "capture/process/signals.h"
#include "capture/wrap.h"

static void serve(struct plan *plan, struct log_file *log, struct server_process *server,
                  const char *port, struct error *error)
{
    struct endpoint endpoint = {plan->url, .headers = &plan->headers};
    struct transcript transcript;
    uint16_t bound;

    transcript_begin(&transcript, log, "http");
    struct proxy *proxy = proxy_start(port, &endpoint, &transcript, plan->scrubber, &bound, error);

    if (proxy) {
        plan_tell(plan, "point the client at http://127.0.0.1:%u%.*s and end with Ctrl-C", bound,
                  BYTES_PRINTF(url_web_path(&plan->address)));
        while (!signals_interrupted() && !(server && server_has_ended(server)))
            clock_nap(5 * CLOCK_TICK_MILLISECONDS);
        proxy_stop(proxy);
    }
    transcript_free(&transcript);
}

bool wrap_http(struct plan *plan, struct launch *launch, struct run *run, const char *port,
               struct error *error)
{
    struct server_options options = {.streams = SERVER_DETACHED, .tracing = TRACING_WRAPPED};
    struct log_file *log = run_add_log(run, RUN_TRANSCRIPT, error);
    struct server_process *server = NULL;
    struct error problem = {0};

    if (!log || !manifest_begin(run, plan, launch, "proxy", error) ||
        !run_write(run, RUN_MANIFEST, run->manifest, error))
        return false;
    if (plan->command.count && (!drive_check_port(plan, launch, error) ||
                                !(server = launch_start(launch, options, run, error))))
        return false;

    if (!server || drive_await_port(plan, launch, server, &problem))
        serve(plan, log, server, port, error);
    if (server && server_has_ended(server) && !signals_interrupted())
        wrap_note_early_end(run, server);

    if (server) {
        server_stop(server);
        manifest_add_wrapped_ending(run, plan, server);
        server_check_capture(server, error);
    }
    if (error_is_set(&problem))
        error_set(error, "%s; see %s/stderr.txt", problem.message, run->path);

    server_free(server);
    run_check_writes(run, error);
    return wrap_finish(plan, run, error) && !error_is_set(error);
}
