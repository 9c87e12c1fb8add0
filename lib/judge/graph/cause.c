#include "judge/graph/cause.h"

#include "base/escape.h"
#include "step/vocabulary.h"

const char *const grade_names[] = {"inferred", "declared", "observed", NULL};

enum grade grade_of(struct bytes name)
{
    unsigned place = vocabulary_find(grade_names, name);

    return grade_names[place] ? (enum grade)place : GRADE_INFERRED;
}

/* Of two equal causes, the later call is the nearer one. */
static bool outranks(const struct cause *left, const struct cause *right)
{
    if (left->grade != right->grade)
        return left->grade > right->grade;
    if (left->weight != right->weight)
        return left->weight > right->weight;

    return left->call > right->call;
}

void causes_add(struct causes *causes, const struct cause *cause)
{
    size_t place = 0;

    while (place < causes->count && causes->items[place].call != cause->call)
        place++;

    if (place == CAUSE_LIMIT) {
        causes->overflowed = true;
        place--;
    }

    if (place == causes->count)
        causes->count++;
    else if (!outranks(cause, &causes->items[place]))
        return;

    for (; place && outranks(cause, &causes->items[place - 1]); place--)
        causes->items[place] = causes->items[place - 1];
    causes->items[place] = *cause;
}

void causes_write(struct buffer *out, const struct causes *causes)
{
    buffer_add_byte(out, '[');

    for (size_t index = 0; index < causes->count; index++) {
        const struct cause *cause = &causes->items[index];

        buffer_add_string(out, index ? ",{\"call\":" : "{\"call\":");
        buffer_add_integer(out, cause->call);
        buffer_add_string(out, ",\"grade\":\"");
        buffer_add_string(out, grade_names[cause->grade]);
        buffer_add_string(out, "\",\"via\":\"");
        buffer_add_string(out, cause->via);
        buffer_add_string(out, "\",\"evidence\":");
        escape_json(out, bytes_of(cause->evidence));

        if (cause->value) {
            buffer_add_string(out, ",\"value\":");
            buffer_add_integer(out, cause->value);
        }
        buffer_add_byte(out, '}');
    }

    buffer_add_byte(out, ']');
}
