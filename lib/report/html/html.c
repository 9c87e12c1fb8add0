#include "report/html/html.h"

#include <stdarg.h>

#include "base/escape.h"

static const char *const entities[256] = {
    ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;", ['\''] = "&#39;",
};

static const struct {
    const char *tone;
    const char *const words[10];
} tones[] = {
    {"good", {"necessary", "ok", "nothing-to-review"}},
    {"fair", {"partial", "none", "warning", "inconclusive", "cancelled", "input_required"}},
    {"bad",
     {"review", "error", "tool_error", "protocol_error", "refused", "unanswered", "too late"}},
};

/* Controls and bidi marks move text in a browser too, so they are spelt out as on a terminal. */
static void escape_html(struct html *html, struct bytes text)
{
    buffer_clear(&html->visible);
    escape_terminal(&html->visible, text);

    for (size_t index = 0; index < html->visible.size; index++) {
        const char *entity = entities[(unsigned char)html->visible.data[index]];

        if (entity)
            buffer_add_string(html->out, entity);
        else
            buffer_add_byte(html->out, html->visible.data[index]);
    }
}

static void add_value(struct html *html, const json_t *value)
{
    if (json_is_integer(value))
        buffer_add_integer(html->out, json_integer_value(value));
    else
        escape_html(html, tree_text(value));
}

void html_write(struct html *html, const char *markup, ...)
{
    va_list arguments;
    const char *slot = NULL;
    const json_t *object = NULL;

    va_start(arguments, markup);
    for (; (slot = strchr(markup, '{')); markup = slot + strlen("{x}")) {
        buffer_add(html->out, bytes_between(markup, slot));

        switch (slot[1]) {
        case 's':
            escape_html(html, bytes_of(va_arg(arguments, const char *)));
            break;
        case 'b':
            escape_html(html, va_arg(arguments, struct bytes));
            break;
        case 'j':
            add_value(html, va_arg(arguments, const json_t *));
            break;
        case 'k':
            object = va_arg(arguments, const json_t *);
            add_value(html, json_object_get(object, va_arg(arguments, const char *)));
            break;
        case 'i':
            buffer_printf(html->out, "%zu", va_arg(arguments, size_t));
            break;
        default:
            buffer_printf(html->out, "%.2f", va_arg(arguments, double));
        }
    }

    buffer_add_string(html->out, markup);
    va_end(arguments);
}

void html_write_member(struct html *html, const char *markup, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    if (json_is_integer(value) || tree_text(value).size)
        html_write(html, markup, value);
}

void html_write_each(struct html *html, const char *markup, const json_t *object, const char *key)
{
    TREE_EACH (element, json_object_get(object, key))
        html_write(html, markup, element);
}

size_t html_size(const json_t *object, const char *key)
{
    return json_array_size(json_object_get(object, key));
}

const char *html_tone(struct bytes word)
{
    for (size_t index = 0; index < COUNT_OF(tones); index++) {
        if (bytes_among(word, tones[index].words))
            return tones[index].tone;
    }

    return "calm";
}
