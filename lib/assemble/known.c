#include "assemble/known.h"

#include "base/file.h"
#include "step/contents.h"
#include "json/tree.h"

enum {
    LIST_LIMIT = 16 << 20,
};

/* It is no line of the stream, so requests that are in flight need not be written before it. */
static void put(struct block *block, struct step *step)
{
    step_lend(step, BYTES("type"), BYTES(STEP_CONTENTS));
    sink_put(block->sink, step);
    step_free(step);
}

void known_tell_watching(struct block *block)
{
    put(block, &(struct step){0});
}

void known_tell_read(struct block *block, struct bytes path, struct bytes text, size_t offset,
                     bool is_likely)
{
    struct step step = {0};

    step_set_text(&step, "source", path);
    step_set_text(&step, "text", text);
    step_set_boolean(&step, "continued", offset > 0);
    step_set_boolean(&step, "likely", is_likely);
    put(block, &step);
}

static bool tell_line(struct block *block, struct bytes line)
{
    json_t *note = tree_parse(line);
    struct step step = {0};
    bool is_note = tree_get_text(note, "value").data != NULL;

    step_set_tree(&step, "listed", note);
    put(block, &step);
    json_decref(note);
    return is_note;
}

void known_tell_listed(struct block *block, const char *directory)
{
    struct buffer path = {0};
    struct buffer text = {0};
    struct error error = {0};

    if (!directory)
        return;

    buffer_printf(&path, "%s/" KNOWN_FILE, directory);

    struct place at = {buffer_string(&path), 0};
    bool is_whole = !file_is_regular(at.file) || file_read(at.file, LIST_LIMIT, &text, &error);

    for (struct bytes rest = buffer_bytes(&text); rest.size;) {
        struct bytes line = bytes_trim(bytes_cut(&rest, '\n'));

        bytes_skip(&line, "\xEF\xBB\xBF");
        at.line += is_whole;
        is_whole &= !line.size || tell_line(block, line);
    }

    if (!is_whole)
        block_gap(block, at, (struct moment){0},
                  &(struct gap_event){"not-understood",
                                      BYTES("the list of this run's secrets is damaged, so "
                                            "redaction may not know them all")});
    buffer_free(&path);
    buffer_free(&text);
}
