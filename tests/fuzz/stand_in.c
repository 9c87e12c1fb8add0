/*
 * What the stand-in reads: the input is tried as a DNS query, a body, arguments, a file of replies,
 * and all that a client sends on a connection. The archive has to come out as JSON with no secret.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "capture/network/addresses.h"
#include "capture/network/connection.h"
#include "capture/network/exchange.h"
#include "capture/process/system.h"
#include "json/tree.h"

#define SECRET "s3cretS3CRETs3cret"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct in_addr resolve(void *unused, const char *name)
{
    (void)unused;
    return (struct in_addr){(in_addr_t)strlen(name)};
}

static void serve_nothing(void *unused, struct bytes host, uint16_t port)
{
    (void)unused;
    (void)port;
    free(bytes_duplicate(host));
}

static void try_parts(struct bytes input, struct scrubber *scrubber)
{
    struct web_message message = {0};
    struct buffer reply = {0};
    json_t *values = tree_parse(input);

    dns_answer(input, resolve, NULL, &reply);
    named_in_values((struct named_sink){serve_nothing}, values);
    named_in_reply((struct named_sink){serve_nothing}, NULL, input);

    buffer_set(&message.body, input);
    codings_undo(&message);
    codings_scrub_within(&message.body, scrubber);

    buffer_free(&message.body);
    buffer_free(&reply);
    json_decref(values);
}

#if HAS_STAND_IN
static struct bytes path_of(struct arena *arena, int file)
{
    return arena_printf(arena, "/proc/self/fd/%d", file);
}

static void try_connection(struct connection_setting *setting, struct bytes sent)
{
    struct served_host host = {"a.example", {.four = {AF_INET}}, "198.18.0.2"};
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair) != 0)
        abort();

    descriptor_write(pair[0], sent);
    close(pair[0]);
    connection_serve(&(struct client_connection){setting, {&host, 443}, pair[1]});
    close(pair[1]);
}

static void check_archive(const char *path)
{
    struct buffer text = {0};
    struct error error = {0};

    file_read(path, SIZE_MAX, &text, &error);

    json_t *archive = tree_parse(buffer_bytes(&text));

    if (!archive || bytes_contains(buffer_bytes(&text), SECRET))
        abort();
    json_decref(archive);
    buffer_free(&text);
}

/* After a GET, what follows a form feed is the file of replies. */
static void try_stand_in(struct bytes input, struct scrubber *scrubber)
{
    static struct audit_network network;
    struct error error = {0};
    struct arena arena = {0};
    struct bytes sent = bytes_starts(input, "GET") ? bytes_cut(&input, '\f') : input;
    struct log_file log = {"archive", scrubber, memfd_create("archive", 0), .limit = SIZE_MAX};
    int replies = memfd_create("replies", 0);

    if (!network.authority &&
        !network_open(&network, &(struct words){0}, &(struct words){0}, &error))
        abort();

    descriptor_write(replies, input);
    replies_load(&network.replies, path_of(&arena, replies).data, &error);

    struct connection_setting setting = {
        &network,
        {serve_nothing},
        archive_begin(&log, &(struct words){0}, sent.size % 2),
        scrubber,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .used_replies = memory_new(network.replies.count),
    };

    try_connection(&setting, sent);
    archive_end(setting.archive);
    check_archive(path_of(&arena, log.file).data);

    replies_free(&network.replies);
    network.replies = (struct recorded_replies){0};
    free(setting.used_replies);
    close(replies);
    close(log.file);
    arena_free(&arena);
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};
    struct scrubber *scrubber = scrubber_new();

    signal(SIGPIPE, SIG_IGN);
    scrubber_add(scrubber, BYTES("KEY"), BYTES(SECRET));
    try_parts(input, scrubber);
#if HAS_STAND_IN
    try_stand_in(input, scrubber);
#endif
    scrubber_free(scrubber);
    return 0;
}
