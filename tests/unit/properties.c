/* What holds for any recording, tried on all of testdata/runs and testdata/formats. */
#include <glob.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../support/recording.h"
#include "../support/unit.h"
#include "base/file.h"
#include "base/memory.h"
#include "mcpsift/pipeline.h"
#include "json/tree.h"

struct sender {
    struct bytes text;
    uint64_t seed;
    int descriptor;
};

static void load(const char *path, struct buffer *text)
{
    struct error error = {0};

    assert_true(file_read(path, 1 << 20, text, &error));
}

/* The steps as an array, or NULL if the text is refused. */
static json_t *steps_of(struct bytes text)
{
    struct buffer lines = {0};
    json_t *steps = recording_read(text, NULL, 0, collector_new(&lines)) ? json_array() : NULL;

    for (struct bytes rest = buffer_bytes(&lines); steps && rest.size;) {
        struct bytes line = bytes_cut(&rest, '\n');

        assert_int_equal(
            json_array_append_new(steps, json_loadb(line.data, line.size, JSON_ALLOW_NUL, NULL)),
            0);
    }

    buffer_free(&lines);
    return steps;
}

static size_t count_in(struct bytes text, const char *needle)
{
    size_t count = 0;

    for (const char *found; (found = bytes_find(text, bytes_of(needle))); count++)
        text = bytes_from(text, (size_t)(found - text.data) + 1);
    return count;
}

/* The calls whose reply is on one of the first `lines` lines. */
static size_t count_answered(const json_t *steps, size_t lines)
{
    size_t count = 0;

    for (size_t index = 0; index < json_array_size(steps); index++) {
        struct bytes place = tree_get_text(json_array_get(steps, index), "reply_at");
        int64_t line;

        count +=
            bytes_skip(&place, "input:") && bytes_to_integer(place, &line) && (size_t)line <= lines;
    }
    return count;
}

static bool claims_full(const json_t *steps, const char *aspect)
{
    const json_t *end = json_array_get(steps, json_array_size(steps) - 1);

    return bytes_is(tree_get_text(json_object_get(end, "coverage"), aspect), "full");
}

static void check_cuts(const char *path, const char *aspect, size_t stride)
{
    struct buffer text = {0};
    uint64_t seed = 3;

    load(path, &text);

    json_t *whole = steps_of(buffer_bytes(&text));

    assert_true(claims_full(whole, aspect));
    assert_true(count_answered(whole, SIZE_MAX) > 2);

    for (size_t size = 1; size + 2 < text.size; size += 1 + chance_below(&seed, stride)) {
        struct bytes start = {text.data, size};
        json_t *steps = steps_of(start);
        size_t lines = count_in(start, "\n");

        /* A transcript that stops between two messages cannot be told from a shorter one. */
        bool between_messages = strcmp(aspect, "protocol") == 0 &&
                                (text.data[size] == '\n' || text.data[size - 1] == '\n');

        if (count_answered(steps, lines) != count_answered(whole, lines))
            fail_msg("%s cut at byte %zu loses a call", path, size);
        if (claims_full(steps, aspect) && !between_messages)
            fail_msg("%s cut at byte %zu reads as complete", path, size);
        json_decref(steps);
    }

    json_decref(whole);
    buffer_free(&text);
}

static void a_cut_recording_keeps_its_calls_and_never_reads_as_complete(void **state)
{
    (void)state;
    check_cuts("testdata/formats/jsonrpc.jsonl", "protocol", 1);
    check_cuts("testdata/formats/envelope.jsonl", "protocol", 1);
    check_cuts("testdata/runs/leaky/run1.strace", "file", 40);
}

static glob_t find_samples(void)
{
    glob_t found;

    assert_int_equal(glob("testdata/formats/*.*", 0, NULL, &found), 0);
    assert_int_equal(glob("testdata/runs/*/run1.strace", GLOB_APPEND, NULL, &found), 0);
    return found;
}

static void any_format_cut_anywhere_gives_whole_blocks_or_a_refusal(void **state)
{
    glob_t samples = find_samples();
    struct buffer text = {0};
    uint64_t seed = 4;

    (void)state;
    for (size_t index = 0; index < samples.gl_pathc; index++) {
        load(samples.gl_pathv[index], &text);

        for (int round = 0; round < 60; round++) {
            json_t *steps = steps_of((struct bytes){text.data, chance_below(&seed, text.size)});

            if (steps)
                assert_bytes(
                    tree_get_text(json_array_get(steps, json_array_size(steps) - 1), "type"),
                    "end");
            json_decref(steps);
        }
    }

    buffer_free(&text);
    globfree(&samples);
}

static void *send_in_pieces(void *argument)
{
    struct sender *sender = argument;

    while (sender->text.size) {
        struct bytes piece =
            bytes_head(sender->text, sender->seed ? 1 + chance_below(&sender->seed, 97) : 4096);

        if (write(sender->descriptor, piece.data, piece.size) < 0)
            break;
        sender->text = bytes_from(sender->text, piece.size);
    }
    close(sender->descriptor);
    return NULL;
}

/* Each read of a packet socket gives exactly one write, so the pieces arrive as they were cut. */
static void read_in_pieces(struct bytes text, uint64_t seed, struct buffer *steps)
{
    const char *operand = "-";
    const struct words operands = {&operand, 1, 1};
    const struct options options = {0};
    struct error error = {0};
    pthread_t thread;
    int ends[2];

    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);

    struct sender sender = {text, seed, ends[1]};

    pthread_create(&thread, NULL, send_in_pieces, &sender);
    pipeline_run(&options, &operands, 0, collector_new(steps), &error);
    pthread_join(thread, NULL);
    assert_string_equal(error.message, "");
}

static void any_chunking_gives_the_same_steps(void **state)
{
    glob_t samples = find_samples();
    struct buffer text = {0};

    (void)state;
    for (size_t index = 0; index < samples.gl_pathc; index++) {
        struct buffer padded = {0}, expected = {0}, got = {0};

        /* Recognition reads the first 256 KiB at once, so the pieces matter only after that. */
        load(samples.gl_pathv[index], &text);
        while (padded.size < 300 << 10)
            buffer_add(&padded, buffer_bytes(&text));

        read_in_pieces(buffer_bytes(&padded), 0, &expected);
        read_in_pieces(buffer_bytes(&padded), index + 1, &got);
        if (!bytes_equal(buffer_bytes(&expected), buffer_bytes(&got)))
            fail_msg("%s depends on how it arrives", samples.gl_pathv[index]);

        buffer_free(&padded);
        buffer_free(&expected);
        buffer_free(&got);
    }

    buffer_free(&text);
    globfree(&samples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_recording_keeps_its_calls_and_never_reads_as_complete),
        cmocka_unit_test(any_format_cut_anywhere_gives_whole_blocks_or_a_refusal),
        cmocka_unit_test(any_chunking_gives_the_same_steps),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
