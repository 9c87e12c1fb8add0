#include "capture/network/stand_in.h"

#include "capture/network/connection.h"

#if HAS_STAND_IN
#include <errno.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "base/url.h"
#include "capture/network/addresses.h"
#include "capture/process/system.h"

enum {
    CONNECTION_LIMIT = 1024,
    QUERY_SIZE_LIMIT = 4096,
    EVENTS_AT_ONCE = 64,
};

/* A connection and the thread that serves it. */
struct connection_thread {
    struct client_connection connection;
    pthread_t thread;
    atomic_bool has_ended;
};

struct stand_in {
    struct connection_setting setting;
    struct served_addresses *addresses;
    struct run *run;

    int events;
    int resolver; /* its event has no pointer */
    int stop;     /* its event points to the stand-in */
    pthread_t thread;
    bool is_running;

    /* Only that thread touches these. */
    struct connection_thread *connections[CONNECTION_LIMIT];
    size_t connection_count;
};

/* A name that holds a secret keeps its case, or the secret would be stored in lower case. */
static struct in_addr resolve(void *owner, const char *asked)
{
    struct stand_in *stand_in = owner;
    char *name = bytes_duplicate(bytes_of(asked));

    if (!scrubber_replaces(stand_in->setting.scrubber, bytes_of(name))) {
        for (char *next = name; *next; next++)
            *next = to_lower(*next);
    }

    struct in_addr address = addresses_resolve(stand_in->addresses, name);

    free(name);
    return address;
}

static void serve_named(void *addresses, struct bytes host, uint16_t port)
{
    addresses_add(addresses, host, port);
}

static void answer_query(struct stand_in *stand_in)
{
    char query[QUERY_SIZE_LIMIT];
    union socket_address asker;
    socklen_t asker_size = sizeof asker;
    ssize_t size = recvfrom(stand_in->resolver, query, sizeof query, 0, &asker.any, &asker_size);
    struct buffer reply = {0};

    if (size > 0 && dns_answer((struct bytes){query, (size_t)size}, resolve, stand_in, &reply))
        sendto(stand_in->resolver, reply.data, reply.size, 0, &asker.any, asker_size);
    buffer_free(&reply);
}

static void *serve_connection(void *owner)
{
    struct connection_thread *served = owner;

    connection_serve(&served->connection);
    descriptor_close(&served->connection.socket);
    served->has_ended = true;
    return NULL;
}

static void join_connections(struct stand_in *stand_in, bool waits)
{
    size_t kept = 0;

    for (size_t index = 0; index < stand_in->connection_count; index++) {
        struct connection_thread *served = stand_in->connections[index];

        if (waits || served->has_ended) {
            pthread_join(served->thread, NULL);
            free(served);
        } else {
            stand_in->connections[kept++] = served;
        }
    }
    stand_in->connection_count = kept;
}

/* Descriptors have run out. While the server lives, one of its connections may yet end. */
static void wait_or_give_up(struct stand_in *stand_in, const struct served_port *port)
{
    struct archived_connection ends = {port->host, port->port, .started = clock_timestamp()};

    if (!stand_in->setting.is_stopping) {
        clock_nap(1);
        return;
    }
    epoll_ctl(stand_in->events, EPOLL_CTL_DEL, port->socket, NULL);
    archive_add_unopened(stand_in->setting.archive, &ends, UNOPENED_CONNECTIONS, BYTES(""));
}

static void accept_connection(struct stand_in *stand_in, const struct served_port *port)
{
    union socket_address client = {0};
    int socket = accept4(port->socket, &client.any, &(socklen_t){sizeof client},
                         SOCK_NONBLOCK | SOCK_CLOEXEC);

    if (socket < 0) {
        wait_or_give_up(stand_in, port);
        return;
    }

    struct connection_thread *served = memory_new(sizeof *served);

    served->connection = (struct client_connection){
        &stand_in->setting,
        {port->host, port->port, socket_address_port(&client), clock_timestamp(),
         addresses_client_inode(stand_in->addresses, port, &client)},
        socket,
    };
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    join_connections(stand_in, false);

    if (stand_in->connection_count < CONNECTION_LIMIT &&
        pthread_create(&served->thread, NULL, serve_connection, served) == 0) {
        stand_in->connections[stand_in->connection_count++] = served;
        return;
    }

    archive_add_unopened(stand_in->setting.archive, &served->connection.ends, UNOPENED_CONNECTIONS,
                         BYTES(""));
    close(socket);
    free(served);
}

/* Told to stop, it still takes the connections that are waiting. */
static void *listen_to_all(void *owner)
{
    struct stand_in *stand_in = owner;
    struct epoll_event events[EVENTS_AT_ONCE];

    for (bool is_done = false; !is_done;) {
        int count = epoll_wait(stand_in->events, events, EVENTS_AT_ONCE, -1);

        for (int index = 0; index < count; index++) {
            if (events[index].data.ptr == stand_in)
                is_done = count == 1;
            else if (events[index].data.ptr)
                accept_connection(stand_in, events[index].data.ptr);
            else
                answer_query(stand_in);
        }
    }

    join_connections(stand_in, true);
    return NULL;
}

static bool watch(struct stand_in *stand_in, int descriptor, void *pointer)
{
    return epoll_ctl(stand_in->events, EPOLL_CTL_ADD, descriptor,
                     &(struct epoll_event){EPOLLIN, {.ptr = pointer}}) == 0;
}

static void serve_allowed_and_replayed(struct stand_in *stand_in)
{
    const struct audit_network *network = stand_in->setting.network;

    for (size_t index = 0; index < network->allowed.count; index++)
        addresses_add(stand_in->addresses, bytes_of(network->allowed.items[index].name),
                      network->allowed.items[index].port);

    TABLE_EACH (origin, &network->replies.by_origin) {
        struct bytes text = origin->key;

        bytes_cut(&text, ' ');

        struct url url = url_split(text);

        addresses_add(stand_in->addresses, url.host, url_port(&url));
    }
}

static bool start_listening(struct stand_in *stand_in, pid_t resident,
                            const struct stand_in_options *options)
{
    stand_in->addresses = addresses_open(resident, stand_in->events, options->own_port);
    if (!stand_in->addresses)
        return false;

    stand_in->setting.named = (struct named_sink){serve_named, stand_in->addresses};
    stand_in->resolver = addresses_open_resolver(stand_in->addresses);
    if (stand_in->resolver < 0 || !watch(stand_in, stand_in->resolver, NULL) ||
        !watch(stand_in, stand_in->stop, stand_in))
        return false;

    serve_allowed_and_replayed(stand_in);
    stand_in_serve_named(stand_in, options->settings);
    errno = pthread_create(&stand_in->thread, NULL, listen_to_all, stand_in);
    return stand_in->is_running = errno == 0;
}

struct stand_in *stand_in_start(const struct stand_in_options *options, pid_t resident,
                                struct run *run, struct error *error)
{
    const struct audit_network *network = options->network;
    struct log_file *log = run_add_log(run, RUN_HTTP, error);

    if (!log)
        return NULL;

    struct stand_in *stand_in = memory_new(sizeof *stand_in);
    struct connection_setting *setting = &stand_in->setting;

    setting->network = network;
    setting->archive = archive_begin(log, &options->followed, network->allowed.count > 0);
    setting->scrubber = run->scrubber;
    setting->used_replies = memory_new(network->replies.count + 1);
    pthread_mutex_init(&setting->lock, NULL);

    stand_in->run = run;
    stand_in->events = epoll_create1(EPOLL_CLOEXEC);
    stand_in->stop = eventfd(0, EFD_CLOEXEC);
    stand_in->resolver = -1;

    if (start_listening(stand_in, resident, options))
        return stand_in;

    error_set(error,
              "the stand-in cannot start in the sandbox's network: %s; let this user enter and "
              "configure the namespaces that it makes, or audit with --no-net",
              strerror(errno));
    stand_in_stop(&stand_in);
    return NULL;
}

void stand_in_serve_named(struct stand_in *stand_in, json_t *values)
{
    if (stand_in)
        named_in_values(stand_in->setting.named, values);
}

size_t stand_in_requests(const struct stand_in *stand_in)
{
    return stand_in ? stand_in->setting.answered : 0;
}

void stand_in_stop(struct stand_in **running)
{
    struct stand_in *stand_in = *running;

    if (!stand_in)
        return;

    struct connection_setting *setting = &stand_in->setting;

    setting->is_stopping = true;
    if (stand_in->is_running) {
        eventfd_write(stand_in->stop, 1);
        pthread_join(stand_in->thread, NULL);
        json_object_set_new(json_object_get(run_section(stand_in->run, "sandbox"), "stand_in"),
                            "ports", addresses_ports(stand_in->addresses));
    }

    archive_end(setting->archive);
    addresses_free(stand_in->addresses);
    free(setting->used_replies);
    pthread_mutex_destroy(&setting->lock);
    descriptor_close(&stand_in->resolver);
    descriptor_close(&stand_in->stop);
    descriptor_close(&stand_in->events);
    free(stand_in);
    *running = NULL;
}

#else

struct stand_in *stand_in_start(const struct stand_in_options *options, pid_t resident,
                                struct run *run, struct error *error)
{
    (void)options;
    (void)resident;
    (void)run;
    error_set(error, STAND_IN_MISSING);
    return NULL;
}

void stand_in_serve_named(struct stand_in *stand_in, json_t *values)
{
    (void)stand_in;
    (void)values;
}

size_t stand_in_requests(const struct stand_in *stand_in)
{
    (void)stand_in;
    return 0;
}

void stand_in_stop(struct stand_in **running)
{
    (void)running;
}

#endif
