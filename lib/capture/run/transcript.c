#include "capture/run/transcript.h"

#include "base/digest.h"
#include "base/escape.h"
#include "capture/process/system.h"

/* Escapes can make it six times as long, and a reader has a limit on its lines. */
enum {
    STRAY_TEXT_LIMIT = 16 << 20,
};

void transcript_begin(struct transcript *transcript, struct log_file *log, const char *transport)
{
    *transcript = (struct transcript){.log = log, .transport = transport};
    pthread_mutex_init(&transcript->lock, NULL);
}

void transcript_free(struct transcript *transcript)
{
    pthread_mutex_destroy(&transcript->lock);
    wire_scanner_free(&transcript->scanner);
    buffer_free(&transcript->line);
}

static bool is_message(struct transcript *transcript, struct bytes text)
{
    enum wire_type type = wire_type_of(wire_parse(&transcript->scanner, text));

    return type == WIRE_OBJECT || type == WIRE_ARRAY;
}

/* The body of an HTTP message may be laid out over many lines. */
static void add_on_one_line(struct buffer *out, struct bytes text)
{
    size_t start = out->size;

    buffer_add(out, text);
    for (size_t index = start; index < out->size; index++) {
        if (out->data[index] == '\n' || out->data[index] == '\r')
            out->data[index] = ' ';
    }
}

static void add_carrier(struct buffer *line, const struct carrier *carrier)
{
    if (carrier->session.size)
        buffer_printf(line, ",\"session\":\"%.12s\"", digest_of(carrier->session).hex);
    if (carrier->exchange)
        buffer_printf(line, ",\"exchange\":%lu", carrier->exchange);
    if (carrier->status)
        buffer_printf(line, ",\"status\":%ld", carrier->status);
}

void transcript_add(struct transcript *transcript, enum side from, const struct carrier *carrier,
                    struct bytes text)
{
    struct buffer *line = &transcript->line;

    text = bytes_trim(text);
    if (!transcript->log || (!text.size && !(carrier && carrier->status)))
        return;

    pthread_mutex_lock(&transcript->lock);
    buffer_clear(line);
    buffer_printf(line, "{\"time\":\"%s\",\"direction\":\"%s\",", clock_timestamp().text,
                  from == SIDE_CLIENT ? "client_to_server" : "server_to_client");
    buffer_printf(line, "\"server\":\"server\",\"transport\":\"%s\"", transcript->transport);
    if (carrier)
        add_carrier(line, carrier);

    buffer_add_string(line, text.size ? ",\"message\":" : "");
    if (is_message(transcript, text))
        add_on_one_line(line, text);
    else if (text.size)
        escape_json(line, bytes_head(text, STRAY_TEXT_LIMIT));
    buffer_add_string(line, "}\n");

    log_write(transcript->log, line->data, line->size);
    pthread_mutex_unlock(&transcript->lock);
}

void transcript_add_lines(struct transcript *transcript, enum side from, struct buffer *pending,
                          size_t searched, bool last)
{
    struct bytes fresh = bytes_from(buffer_bytes(pending), searched);
    const char *newline = memrchr(fresh.data, '\n', fresh.size);
    size_t whole = newline ? (size_t)(newline + 1 - pending->data) : 0;

    if (last || pending->size > WIRE_SIZE_LIMIT)
        whole = pending->size;
    if (!whole)
        return;

    for (struct bytes rest = bytes_head(buffer_bytes(pending), whole); rest.size;)
        transcript_add(transcript, from, NULL, bytes_cut(&rest, '\n'));
    buffer_drop(pending, whole);
}
