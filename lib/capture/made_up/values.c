#include "capture/made_up/values.h"

#include <math.h>
#include <stdlib.h>

#include "base/digest.h"
#include "base/pattern.h"
#include "base/utf8.h"
#include "capture/made_up/phrases.h"
#include "capture/process/program.h"
#include "capture/task/placeholders.h"
#include "capture/task/task.h"
#include "json/tree.h"

enum {
    LONGEST_TEXT = 1 << 16,
    QUOTED_EXAMPLES = 2,
    SEARCH_STEPS = 100000,
};

/* Values are offered from the likeliest on, until as many fit as the request passes over. */
struct value_search {
    const struct materials *materials;
    const struct value_request *request;
    struct pattern *pattern;
    bool is_number;
    bool is_integer;

    json_t *fitting; /* as they will be sent */
    json_t *written; /* the last of them, unless that is `id` */
    const struct earlier_id *id;
};

/* Markers */

static unsigned digit_at(const struct digest *digest, size_t index)
{
    return (unsigned)hex_digit_value(digest->hex[index]);
}

struct bytes value_marker(struct arena *arena, const char *seed)
{
    static const char consonants[] = "bdfghjklmnprstvz";
    static const char vowels[] = "aeio";
    struct digest digest = digest_of(bytes_of(seed));

    return arena_printf(arena, "sift%c%c%c%c%02u", consonants[digit_at(&digest, 0)],
                        vowels[digit_at(&digest, 1) % 4], consonants[digit_at(&digest, 2)],
                        consonants[digit_at(&digest, 3)],
                        (digit_at(&digest, 4) * 16 + digit_at(&digest, 5)) % 100);
}

static struct bytes marker_of(const struct value_search *search)
{
    return value_marker(search->materials->arena, search->request->seed);
}

/* Forms */

static struct bytes hints_of(const struct value_search *search)
{
    const struct parameter *parameter = &search->request->parameter;

    return arena_printf(search->materials->arena, "%s %s %s", parameter->name.data,
                        parameter->tool.data, parameter->description.data);
}

static const struct project_entry *pick(const struct value_search *search, bool is_directory)
{
    const struct parameter *parameter = &search->request->parameter;
    bool consumes =
        parameter->verb >= VERB_REMOVE || phrase_has_any(parameter->tool, "move rename mv");

    /* Any other call can have the whole project. */
    if (is_directory && !(consumes && phrase_has_any(parameter->tool, "directory dir folder")))
        return NULL;

    return project_pick(search->materials->project, is_directory, consumes, hints_of(search));
}

static struct bytes new_name(const struct value_search *search, bool is_directory)
{
    struct bytes name = marker_of(search);

    if (!is_directory)
        name = arena_printf(search->materials->arena, "%s.%s", name.data,
                            project_extension(hints_of(search)));

    project_expect(search->materials->project, name, is_directory);
    return name;
}

/* What a word in braces stands for, or an absent span. */
static struct bytes expand_word(const struct value_search *search, struct bytes word)
{
    struct arena *arena = search->materials->arena;
    struct digest digest = digest_of(bytes_of(search->request->seed));
    const char *hex = digest.hex;

    if (bytes_is(word, "marker"))
        return marker_of(search);
    if (bytes_is(word, "number"))
        return arena_printf(arena, "%ld", 40000 + strtol(hex + 58, NULL, 16) % 20000);
    if (bytes_is(word, "hex"))
        return arena_printf(arena, "%.40s", hex);
    if (bytes_is(word, "uuid"))
        return arena_printf(arena, "%.8s-%.4s-4%.3s-a%.3s-%.12s", hex, hex + 8, hex + 12, hex + 15,
                            hex + 18);
    if (bytes_is(word, "new file") || bytes_is(word, "new directory"))
        return new_name(search, bytes_is(word, "new directory"));
    if (!bytes_among(word, WORDS("file", "directory", "line")))
        return BYTES_ABSENT;

    const struct project_entry *entry = pick(search, bytes_is(word, "directory"));

    if (bytes_is(word, "line"))
        return entry && entry->line.size && !bytes_contains(entry->line, "${") ? entry->line
                                                                               : marker_of(search);
    if (entry)
        return bytes_of(entry->path);

    return bytes_is(word, "file") ? new_name(search, false) : BYTES(".");
}

static struct bytes expand(const struct value_search *search, struct bytes form)
{
    struct buffer text = {0};

    while (form.size) {
        struct bytes rest = form;
        struct bytes meant =
            bytes_skip(&rest, "{") ? expand_word(search, bytes_cut(&rest, '}')) : BYTES_ABSENT;

        buffer_add(&text, meant.data ? meant : bytes_head(form, 1));
        form = meant.data ? rest : bytes_from(form, 1);
    }

    text.size -= bytes_ends(buffer_bytes(&text), "}/.") ? 2 : 0;

    return arena_adopt(search->materials->arena, &text);
}

/* Offers */

static double bound(const struct value_search *search, const char *keyword, double otherwise)
{
    return task_number(search->request->schema, keyword, otherwise);
}

static bool number_fits(const struct value_search *search, struct bytes text)
{
    json_t *parsed = tree_parse(text);
    double number = json_is_number(parsed) ? json_number_value(parsed) : NAN;
    double step = bound(search, "multipleOf", 0);

    json_decref(parsed);
    return number >= bound(search, "minimum", -INFINITY) &&
           number <= bound(search, "maximum", INFINITY) &&
           number > bound(search, "exclusiveMinimum", -INFINITY) &&
           number < bound(search, "exclusiveMaximum", INFINITY) &&
           (!search->is_integer || number == floor(number)) &&
           (step <= 0 || fabs(remainder(number, step)) < step / 1e9);
}

static bool text_fits(const struct value_search *search, struct bytes text)
{
    double characters = 0;

    for (size_t index = 0; index < text.size; index++)
        characters += !utf8_is_continuation(text.data[index]);

    return characters >= bound(search, "minLength", 0) &&
           characters <= bound(search, "maxLength", INFINITY) &&
           (!search->pattern || pattern_search(search->pattern, text, 0) == PATTERN_MATCH);
}

static bool is_settled(const struct value_search *search)
{
    return json_object_size(search->fitting) > search->request->choice;
}

/* Whether a value that will be sent as `value` is the new choice. */
static bool accept(struct value_search *search, const json_t *value)
{
    struct buffer text = {0};

    placeholders_write_value(&text, value);

    struct bytes spelt = buffer_bytes(&text);
    bool fits = value && !is_settled(search) &&
                !json_object_getn(search->fitting, spelt.data, spelt.size) &&
                (search->is_number ? number_fits(search, spelt) : text_fits(search, spelt)) &&
                !(search->request->avoids_default &&
                  json_equal(value, json_object_get(search->request->schema, "default")));

    if (fits)
        json_object_setn_new_nocheck(search->fitting, spelt.data, spelt.size, json_true());
    buffer_free(&text);
    return fits;
}

/* Takes over `written`, which may be NULL. */
static void offer(struct value_search *search, json_t *written)
{
    json_t *value = placeholders_fill(written, search->materials->names, &(struct error){0});

    if (accept(search, value)) {
        json_decref(search->written);
        search->written = json_incref(written);
        search->id = NULL;
    }
    json_decref(value);
    json_decref(written);
}

static void offer_form(struct value_search *search, struct bytes form)
{
    if (is_settled(search))
        return;

    struct bytes text = expand(search, form);

    offer(search, search->is_number ? tree_parse_literally(text) : tree_string(text));
}

static void offer_meaning(struct value_search *search, const struct meaning *meaning, size_t from,
                          size_t to)
{
    for (size_t index = from; index < to && meaning->forms[index]; index++)
        offer_form(search, bytes_of(meaning->forms[index]));
}

static void offer_ids(struct value_search *search, const struct id_matches *matches, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        const struct earlier_id *id = matches->items[index];
        bool keeps_its_type =
            id->pointer || id->pattern || json_is_integer(id->value) == search->is_number;

        if (keeps_its_type && accept(search, id->value))
            search->id = id;
    }
}

static void offer_literal(struct value_search *search, const json_t *value)
{
    bool is_text = tree_text(value).size > 0;
    bool is_number = json_is_number(value) || tree_literal(value).size;

    if (search->is_number ? is_number : is_text)
        offer(search, placeholders_quote(value));
}

static void offer_given(struct value_search *search)
{
    const json_t *schema = search->request->schema;

    offer_literal(search, json_object_get(schema, "default"));
    offer_literal(search, json_array_get(json_object_get(schema, "examples"), 0));
    offer_literal(search, json_object_get(schema, "example"));
}

static void offer_suggested(struct value_search *search)
{
    for (size_t index = 0; index < json_array_size(search->request->suggested); index++)
        offer_form(search, tree_text(json_array_get(search->request->suggested, index)));
}

/* What the description quotes, as in: one of 'kg' or 'lb'. Its paths and URLs lead nowhere. */
static void offer_quoted(struct value_search *search, bool is_place)
{
    json_t *examples = phrase_quotations(search->request->description, QUOTED_EXAMPLES);

    TREE_EACH (example, examples) {
        if (!is_place || !strpbrk(json_string_value(example), "/.~"))
            offer_literal(search, example);
    }
    json_decref(examples);
}

static void offer_marker(struct value_search *search)
{
    struct bytes marker = marker_of(search);
    size_t fewest = (size_t)fmin(fmax(bound(search, "minLength", 0), 0), LONGEST_TEXT);
    size_t most = (size_t)fmin(fmax(bound(search, "maxLength", LONGEST_TEXT), 0), LONGEST_TEXT);
    struct buffer text = {0};

    /* Its end is what tells it from others. */
    buffer_add(&text, bytes_from(marker, most < marker.size ? marker.size - most : 0));
    while (text.size < fewest)
        buffer_add_byte(&text, 'x');

    offer(search, tree_adopt(&text));
}

static void offer_sample(struct value_search *search)
{
    size_t fewest = (size_t)fmin(fmax(bound(search, "minLength", 0), 0), LONGEST_TEXT);
    const size_t stretches[] = {5, 2, 1, 0, fewest / 2, fewest - 1, fewest};
    size_t before = json_object_size(search->fitting);
    struct buffer text = {0};

    for (size_t index = 0;
         index < COUNT_OF(stretches) && json_object_size(search->fitting) == before; index++) {
        buffer_clear(&text);
        regex_write_sample(&text, tree_get_text(search->request->schema, "pattern"),
                           bytes_from(marker_of(search), strlen("sift")), stretches[index]);

        json_t *sample = tree_string(buffer_bytes(&text));

        offer_literal(search, sample);
        json_decref(sample);
    }
    buffer_free(&text);

    /* A pattern that looks ahead usually asks for one character of each kind. */
    if (json_object_size(search->fitting) == before)
        offer_form(search, BYTES("A{marker}!"));
}

static json_t *conclude(struct value_search *search, json_t *otherwise)
{
    const struct materials *materials = search->materials;
    json_t *chosen =
        search->id ? ids_refer(materials->ids, search->id, search->is_number, materials->names)
                   : json_incref(search->written ? search->written : otherwise);

    pattern_free(search->pattern);
    json_decref(search->fitting);
    json_decref(search->written);
    json_decref(otherwise);
    return chosen;
}

static bool lists_choices(const struct value_request *request)
{
    return phrase_has_one_of(
        request->parameter.description,
        "one of|must be|either|valid value|allowed value|possible value|option");
}

json_t *value_make_text(const struct materials *materials, const struct value_request *request)
{
    struct bytes source = tree_get_text(request->schema, "pattern");
    struct value_search search = {materials, request, .fitting = json_object()};
    struct meaning format = meaning_of_format(tree_get_text(request->schema, "format"));
    struct meaning meaning = format.forms[0] ? format : meaning_of_text(&request->parameter);
    struct id_matches ids = ids_match(materials->ids, &request->parameter);

    if (source.data)
        search.pattern = pattern_new(source, PATTERN_UTF8 | PATTERN_ECMASCRIPT, &(struct error){0});
    if (search.pattern)
        pattern_set_limit(search.pattern, SEARCH_STEPS);

    offer_suggested(&search);
    offer_meaning(&search, &meaning, 0, meaning.is_place ? 2 : 0);
    offer_ids(&search, &ids, ids.likely < 2 ? ids.likely : 2);
    if (meaning.is_place)
        offer_meaning(&search, &meaning, 0, FORM_LIMIT);
    offer_given(&search);
    if (lists_choices(request) && !meaning.forms[0])
        offer_quoted(&search, false);

    offer_meaning(&search, &meaning, 0, FORM_LIMIT);
    if (!format.forms[0] && !meaning.is_place)
        offer_marker(&search);
    offer_quoted(&search, meaning.is_place);
    if (search.pattern)
        offer_sample(&search);
    if (!format.forms[0])
        offer_ids(&search, &ids, meaning.is_place ? ids.related : ids.count);
    if (!json_object_size(search.fitting))
        offer_marker(&search);

    return conclude(&search, tree_string(marker_of(&search)));
}

static void offer_number(struct value_search *search, double number)
{
    if (isfinite(number))
        offer_form(search, arena_printf(search->materials->arena, "%.15g", number));
}

static void offer_within_bounds(struct value_search *search)
{
    double low =
        fmax(bound(search, "minimum", -INFINITY), bound(search, "exclusiveMinimum", -INFINITY));
    double high =
        fmin(bound(search, "maximum", INFINITY), bound(search, "exclusiveMaximum", INFINITY));
    double step = bound(search, "multipleOf", 1);

    /* A whole number of steps need not be a whole number. */
    for (int steps = 0; steps < 10; steps++) {
        offer_number(search, (ceil(low / step) + steps) * step);
        offer_number(search, (floor((isfinite(low) ? NAN : high) / step) - steps) * step);
        offer_number(search, (steps + 1) * step);
    }
    offer_number(search, (low + high) / 2);
}

json_t *value_make_number(const struct materials *materials, const struct value_request *request,
                          bool is_integer)
{
    struct value_search search = {materials, request, .is_number = true, .is_integer = is_integer,
                                  .fitting = json_object()};
    struct meaning meaning = meaning_of_number(&request->parameter);
    struct id_matches ids = ids_match(materials->ids, &request->parameter);
    bool is_id = word_is_id(phrase_last_word(request->parameter.name));

    offer_suggested(&search);
    offer_ids(&search, &ids, is_id ? ids.likely : 0);
    offer_given(&search);
    offer_meaning(&search, &meaning, 0, FORM_LIMIT);
    if (is_id && json_object_size(search.fitting))
        return conclude(&search, NULL);

    offer_number(&search, 2);
    offer_number(&search, 1);
    offer_within_bounds(&search);
    offer_number(&search, 0);
    return conclude(&search, json_integer(1));
}
