#include "report/rule_list.h"

#include "base/terminal.h"
#include "base/utf8.h"

enum {
    LINE_WIDTH = 80,
    INDENT = 6,
};

/* The built-in rules come first. */
static struct rule rule_at(const struct settings *settings, size_t place)
{
    if (place < RULE_COUNT) {
        struct rule rule = rule_catalog[place];

        rule.level = settings->levels[place];
        return rule;
    }

    const struct custom_rule *custom = &settings->custom[place - RULE_COUNT];

    return (struct rule){
        .id = custom->id,
        .group = "From the policy",
        .level = custom->level,
        .summary = custom->response ? "A step was not followed by the response that it needs"
                                    : "A step that the policy forbids occurred",
        .help = custom->description,
    };
}

static const char *level_word(enum level level)
{
    return level == LEVEL_OFF ? "off" : level_names[level];
}

static void add_wrapped(struct buffer *out, struct bytes text)
{
    size_t column = 0;

    while (text.size) {
        struct bytes word = bytes_cut(&text, ' ');

        if (column && column + 1 + utf8_width(word) <= LINE_WIDTH) {
            buffer_add_byte(out, ' ');
            column++;
        } else {
            buffer_printf(out, "\n%*s", INDENT, "");
            column = INDENT;
        }

        terminal_add(out, false, STYLE_PLAIN, word);
        column += utf8_width(word);
    }
}

void rule_list_write_text(struct buffer *out, const struct settings *settings, bool color)
{
    struct buffer paragraph = {0};
    const char *group = "";

    for (size_t place = 0; place < RULE_COUNT + settings->custom_count; place++) {
        struct rule rule = rule_at(settings, place);

        if (strcmp(rule.group, group) != 0) {
            buffer_add_string(out, place ? "\n" : "");
            terminal_add(out, color, STYLE_CYAN, bytes_of(rule.group));
            buffer_add_byte(out, '\n');
            group = rule.group;
        }

        buffer_add_string(out, "\n  ");
        terminal_add(out, color, STYLE_BOLD, bytes_of(rule.id));
        buffer_printf(out, " (%s)", level_word(rule.level));

        buffer_clear(&paragraph);
        buffer_printf(&paragraph, "%s. %s %s", rule.summary, rule.help ? rule.help : "",
                      rule.next ? rule.next : "");
        add_wrapped(out, buffer_bytes(&paragraph));
        add_wrapped(out, bytes_of(rule.basis));
        buffer_add_byte(out, '\n');
    }

    buffer_free(&paragraph);
}

void rule_list_write_json(struct buffer *out, const struct settings *settings)
{
    for (size_t place = 0; place < RULE_COUNT + settings->custom_count; place++) {
        struct rule rule = rule_at(settings, place);
        json_t *line = json_object();

        tree_set_text(line, "type", BYTES("rule"));
        tree_set_text(line, "rule", bytes_of(rule.id));
        tree_set_text(line, "group", bytes_of(rule.group));
        tree_set_text(line, "level", bytes_of(level_word(rule.level)));
        tree_set_text(line, "summary", bytes_of(rule.summary));
        tree_set_text(line, "help", bytes_of(rule.help));
        tree_set_text(line, "next", bytes_of(rule.next));
        tree_set_text(line, "basis", bytes_of(rule.basis));

        tree_write(out, line, 0);
        buffer_add_byte(out, '\n');
        json_decref(line);
    }
}
