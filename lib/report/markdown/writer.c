#include "report/markdown/writer.h"

#include "base/escape.h"
#include "report/render.h"
#include "step/brief.h"

void md_add(struct md_writer *writer, const char *markup)
{
    buffer_add_string(writer->out, markup);
}

struct bytes md_shorten(struct md_writer *writer, struct bytes text)
{
    buffer_clear(&writer->cut);
    brief_text(&writer->cut, text, writer->detail->text);
    return buffer_bytes(&writer->cut);
}

void md_prose(struct md_writer *writer, struct bytes text, enum markup_place place)
{
    markup_prose(writer->out, md_shorten(writer, text), place);
}

void md_code(struct md_writer *writer, struct bytes text, enum markup_place place)
{
    markup_code(writer->out, md_shorten(writer, text), place);
}

void md_text(struct md_writer *writer)
{
    md_prose(writer, buffer_bytes(&writer->text), MARKUP_IN_LINE);
    buffer_clear(&writer->text);
}

void md_place(struct md_writer *writer, const json_t *claim, const char *key,
              enum markup_place place)
{
    md_code(writer, report_short_place(writer->report, tree_get_text(claim, key)), place);
}

size_t md_shown(const json_t *array, size_t limit)
{
    return json_array_size(array) < limit ? json_array_size(array) : limit;
}

void md_left_out(struct md_writer *writer, const json_t *array, size_t limit, const char *noun)
{
    if (json_array_size(array) <= limit)
        return;

    md_add(writer, "\n*Left out to fit: ");
    brief_count(writer->out, json_array_size(array) - limit, noun);
    md_add(writer, ". The HTML and JSON reports list them.*\n");
}

void md_item(struct md_writer *writer, const char *opening, struct bytes text)
{
    if (!text.size)
        return;

    md_add(writer, opening);
    md_prose(writer, text, MARKUP_IN_LINE);
    md_add(writer, "\n");
}

void md_items(struct md_writer *writer, const char *opening, const json_t *sentences)
{
    for (size_t index = 0; index < md_shown(sentences, writer->detail->sentences); index++)
        md_item(writer, opening, tree_text(json_array_get(sentences, index)));

    md_left_out(writer, sentences, writer->detail->sentences, "line");
}

/* Indented code cannot be ended from inside, as a fence could be. */
void md_verbatim(struct md_writer *writer, const char *opening, const json_t *lines)
{
    md_add(writer, json_array_size(lines) ? "\n" : "");

    for (size_t index = 0; index < md_shown(lines, writer->detail->sentences); index++) {
        md_add(writer, opening);
        escape_terminal(writer->out, md_shorten(writer, tree_text(json_array_get(lines, index))));
        md_add(writer, "\n");
    }
    md_left_out(writer, lines, writer->detail->sentences, "line");
}
