#include "redact/finder.h"

#include "base/encoding.h"
#include "base/hash_map.h"
#include "base/memory.h"
#include "base/unescape.h"
#include "redact/addresses.h"
#include "redact/assignments.h"
#include "redact/carried.h"
#include "redact/commands.h"
#include "redact/looks.h"
#include "redact/shapes.h"
#include "redact/suspects.h"
#include "redact/tables.h"
#include "redact/yaml.h"
#include "json/wire.h"

enum {
    LAYER_LIMIT = 12,
    BASE64_MINIMUM = 16,
    EDGE_SIZE = 3,
    CUTS_LIMIT = 64,
};

struct finder {
    struct marks marks;
    struct buffer project;
    struct homes homes;
    struct cues cues;
    struct shapes *shapes;

    struct hash_map harmless; /* values in which FIND_NEW has found nothing */
    unsigned tasks;
    bool in_key;
    struct finder_layer {
        struct buffer text;
        struct wire_scanner scanner;
    } layers[LAYER_LIMIT];
};

/* Adds the marks in text that was decoded at `depth`, for the search that is under way. */
static void search_layers(struct finder *finder, struct bytes text, unsigned depth);

/* Text that has no structure: each cue goes to the code that knows what follows */

struct text_search {
    struct finder *finder;
    struct bytes text;
    unsigned depth;

    /* For each kind of cue, where the last one's text ended. This keeps the search linear. */
    const char *resume[CUE_KIND_COUNT];
    const char *last_shape;
    const char *table_end;
};

static void add_cues(struct cues *cues, const struct redact_settings *settings)
{
    names_add_cues(cues, &settings->keys);
    assignments_add_cues(cues);
    yaml_add_cues(cues);
    tables_add_cues(cues);
    commands_add_cues(cues);
    homes_add_cues(cues);

    cues_add(cues, "://", CUE_URL, 0);
    cues_add(cues, "eyJ", CUE_BASE64, 0);
    cues_add(cues, "ewog", CUE_BASE64, 0);
    cues_add(cues, "ZXlK", CUE_BASE64, 0);
    cues_add(cues, "LS0tLS1CRUdJTi", CUE_BASE64, 0);

    /* An at sign and a slash, as a URL writes them. */
    cues_add(cues, "%40", CUE_OTHER, 0);
    cues_add(cues, "%2F", CUE_OTHER, 0);
    cues_add(cues, "%2f", CUE_OTHER, 0);

    /* A JSON Web Key, and escapes of JSON that could hide a cue. */
    cues_add(cues, "kty", CUE_OTHER, 0);
    cues_add(cues, "\\u00", CUE_OTHER, 0);
    cues_add(cues, ":\\/", CUE_OTHER, 0);
}

/* Takes either alphabet, padded or not. A last character that spells no byte is dropped. */
static bool decode_base64(struct buffer *out, struct bytes text)
{
    struct buffer standard = {0};

    for (size_t index = 0; index < text.size - (text.size % 4 == 1); index++) {
        char byte = text.data[index];

        buffer_add_byte(&standard, (char)(byte == '-' ? '+' : byte == '_' ? '/' : byte));
    }

    while (standard.size % 4)
        buffer_add_byte(&standard, '=');

    buffer_clear(out);

    bool decoded = base64_decode(out, buffer_bytes(&standard));

    buffer_free(&standard);
    return decoded;
}

/* Base64 that holds a secret goes whole, since its parts cannot be replaced one by one. */
static const char *search_base64(struct text_search *search, const char *place)
{
    struct finder *finder = search->finder;
    struct bytes rest = bytes_between(place, bytes_end(search->text));
    struct bytes run = looks_take_word(rest, "+/_-");
    size_t first = finder->marks.count;

    /* The parts of a JWT are marked already. */
    if (first && finder->marks.items[first - 1].start <= place &&
        place < finder->marks.items[first - 1].end)
        return bytes_end(run);

    if (run.size < BASE64_MINIMUM || search->depth == LAYER_LIMIT ||
        !decode_base64(&finder->layers[search->depth].text, run))
        return bytes_end(run);

    search_layers(finder, buffer_bytes(&finder->layers[search->depth].text), search->depth + 1);
    if (finder->marks.count == first)
        return bytes_end(run);

    while (run.size < rest.size && rest.data[run.size] == '=')
        run.size++;

    finder->marks.count = first;
    marks_add_new(&finder->marks, search->text, run, "secret", SECRET_SPREADS);
    return bytes_end(run);
}

static void take_home(struct text_search *search, struct bytes cue)
{
    struct finder *finder = search->finder;
    struct bytes name = homes_mark(&finder->marks, search->text, cue);

    /* A step that is looked at again may be of an earlier run. */
    if (!(finder->tasks & FIND_KNOWN))
        homes_assume(&finder->homes, name);
}

static void take_cue(void *owner, const struct cue *cue, const char *place)
{
    struct text_search *search = owner;
    struct marks *marks = &search->finder->marks;
    struct bytes text = search->text;
    struct bytes word = {place, cue->text.size};
    const char **resume = search->resume;
    const char *end = place;

    /* Several shapes can share a prefix, as a key's id and the secret that follows it do. */
    if (place < resume[cue->kind] && !(cue->kind == CUE_SHAPE && place == search->last_shape))
        return;

    switch (cue->kind) {
    case CUE_SHAPE:
        search->last_shape = place;
        end = shapes_mark(search->finder->shapes, marks, text, cue, place);

        /* What precedes this at sign is a password, and no address. */
        if (end > place && end[-1] == '@')
            resume[CUE_AT_SIGN] = end;
        break;
    case CUE_NAME:
        if (place >= search->table_end)
            search->table_end = tables_mark(marks, text, place);
        end = assignments_mark(marks, text, word);
        break;
    case CUE_INSERT:
        end = tables_mark_insert(marks, text, word);
        break;
    case CUE_CLUSTER_OBJECT:
        yaml_mark_cluster_secret(marks, text, place);
        break;
    case CUE_COMMAND:
        end = commands_mark(marks, text, place);
        break;
    case CUE_PIPE:
        commands_mark_piped(marks, text, place);
        break;
    case CUE_URL:
        end = resume[CUE_AT_SIGN] = addresses_mark_url(marks, text, place);
        break;
    case CUE_AT_SIGN:
        end = addresses_mark_at_sign(marks, text, place);
        break;
    case CUE_HOME:
        take_home(search, word);
        break;
    case CUE_BASE64:
        end = search_base64(search, place);
        break;
    default:
        break;
    }

    if (end > resume[cue->kind])
        resume[cue->kind] = end;
}

/* The digits at either edge hold some bits of the secret too. */
static struct bytes with_edges(struct bytes digits, struct bytes text)
{
    size_t offset = (size_t)(digits.data - text.data);
    const char *limit = digits.data - (offset < EDGE_SIZE ? offset : EDGE_SIZE);
    struct bytes after = bytes_head(bytes_between(bytes_end(digits), bytes_end(text)), EDGE_SIZE);

    return bytes_between(looks_take_word_before(limit, digits.data, "+").data,
                         bytes_end(looks_take_word(after, "+=")));
}

/* A project made by mktemp has a random name, and hidden results repeat its paths. */
static bool is_project_path(const struct text_search *search, struct bytes match)
{
    struct bytes project = buffer_bytes(&search->finder->project);
    const char *start = match.data;
    bool shares_one = false;

    /* A match may begin inside the path. */
    while (start > search->text.data && (size_t)(match.data - start) < project.size &&
           !is_one_of(start[-1], " \"'=:"))
        start--;

    struct bytes text = bytes_between(start, bytes_end(match));

    if (!bytes_skip(&project, "/") || !bytes_skip(&text, "/"))
        return false;

    for (struct bytes rest = text; project.size && rest.size; text = rest) {
        if (!bytes_equal(bytes_cut(&project, '/'), bytes_cut(&rest, '/')))
            break;
        shares_one = true;
    }
    return shares_one && !looks_random(text) && !bytes_has_any(text, " \n=:");
}

static bool is_copy(const struct text_search *search, const struct searcher_match *match)
{
    struct bytes value = secret_value(match->value);

    if (match->form != FORM_PLAIN)
        return true;
    if (!strcmp(secret_kind(match->value), KIND_CONTENTS) && is_project_path(search, match->text))
        return false;
    if (match->size < match->whole_size)
        return looks_random(match->text);
    if (value.size >= SEARCHER_DISTINCT && !looks_plain(value) && !looks_numeric(value))
        return true;

    /* An ordinary word that someone chose as a password is still not the key of the same name. */
    return !search->finder->in_key && looks_apart(search->text, match->text);
}

static void take_match(void *owner, const struct searcher_match *match)
{
    struct text_search *search = owner;
    struct bytes place = match->text;

    if (is_copy(search, match))
        marks_add(&search->finder->marks, search->text,
                  form_has_edges(match->form) ? with_edges(place, search->text) : place,
                  match->value);
}

/* The first ellipsis, of one character or three, or NULL. */
static const char *next_cut(struct bytes text)
{
    const char *dots = bytes_find(text, BYTES("..."));
    const char *sign = bytes_find(dots ? bytes_between(text.data, dots) : text, BYTES("…"));

    return sign ? sign : dots;
}

/* Messages, ours and a server's, shorten what they quote, and may stop inside a secret. */
static void search_cuts(struct marks *marks, struct bytes text)
{
    struct bytes rest = text;
    const char *cut;
    size_t size;

    for (int count = 0; count < CUTS_LIMIT && (cut = next_cut(rest)); count++) {
        struct secret *secret =
            secrets_find_cut(marks->secrets, bytes_between(text.data, cut), &size);

        if (secret && (cut - size == text.data || !is_alphanumeric(*(cut - size - 1))))
            marks_add(marks, text, (struct bytes){cut - size, size}, secret);
        rest = bytes_between(cut + strlen("..."), bytes_end(text));
    }
}

static void search_user_pattern(struct marks *marks, struct bytes text,
                                const struct user_pattern *user)
{
    for (size_t offset = 0; offset < text.size;) {
        enum pattern_result result = pattern_search(user->pattern, text, offset);

        /* Text that could not be searched is not known to be harmless. */
        if (result == PATTERN_GAVE_UP)
            marks_add_new(marks, text, bytes_from(text, offset), user->kind, 0);

        struct bytes match = pattern_group(user->pattern, 0);
        struct bytes group = pattern_group(user->pattern, 1);

        if (!match.data)
            return;

        marks_add_new(marks, text, group.data ? group : match, user->kind,
                      SECRET_BY_SHAPE | SECRET_SPREADS);

        size_t end = (size_t)(bytes_end(match) - text.data);

        offset = end > offset ? end : offset + 1;
    }
}

/* Adds to the finder's marks. Layers from `depth` on are free to use. */
static void search_text(struct finder *finder, struct bytes text, unsigned depth)
{
    struct text_search search = {
        .finder = finder, .text = text, .depth = depth, .table_end = text.data};
    const struct user_patterns *patterns = &finder->marks.settings->patterns;

    if (finder->tasks & FIND_KNOWN) {
        searcher_find(&finder->marks.secrets->searcher, text, take_match, &search);
        homes_mark_learned(&finder->homes, &finder->marks, text);
        if (finder->marks.secrets->known.count)
            search_cuts(&finder->marks, text);
    }

    if (!(finder->tasks & FIND_NEW))
        return;

    for (size_t kind = 0; kind < CUE_KIND_COUNT; kind++)
        search.resume[kind] = text.data;

    for (size_t index = 0; index < patterns->count; index++)
        search_user_pattern(&finder->marks, text, &patterns->items[index]);

    cues_find(&finder->cues, text, take_cue, &search);
}

/* What a JSON value's name, and the members and elements beside it, say about it */

/* What some members of an object say about the others. */
struct siblings {
    struct secrecy outer;    /* the object's own name */
    struct secrecy labelled; /* a member names the `value` */
    struct secrecy typed;    /* a member names the control that gets the `text` */
    bool is_web_key;
    bool is_cluster_secret;
    const struct wire *headings; /* of rows in another member, or NULL */
};

/* A string as it is written, or nothing for another value. */
static struct bytes inside_quotes(const struct wire *value)
{
    return wire_type_of(value) == WIRE_STRING ? (struct bytes){value->data + 1, value->size - 2}
                                              : BYTES("");
}

/* Under one of these a sibling names the `value`, as in HAR headers and Kubernetes variables. */
static const char *const naming_keys[] = {"name",  "key",      "Name",    "Key",   "header",
                                          "field", "variable", "setting", "label", NULL};

/* Under one of these, a tool that drives a browser names the control that it types into. */
static const char *const control_keys[] = {"selector", "element", "locator", NULL};

/* Under one of these are the headings for a sibling's rows. */
static const char *const heading_keys[] = {"columns", "column_names", "columnNames", "cols",
                                           "fields",  "headers",      "header",      NULL};

/* The private parts of a JSON Web Key, from RFC 7518. */
static const char private_key_parts[] = " d p q dp dq qi k ";

static struct secrecy secrecy_of(const struct finder *finder, const struct wire *name)
{
    if (wire_type_of(name) != WIRE_STRING ||
        (!(name->traits & WIRE_ESCAPED) &&
         !cues_find(&finder->cues, wire_source(name), NULL, NULL)))
        return (struct secrecy){0};

    struct arena arena = {0};
    struct secrecy secrecy = names_secrecy(wire_text(name, &arena), &finder->marks.settings->keys);

    arena_free(&arena);
    return secrecy;
}

static struct secrecy secrecy_of_label(const struct finder *finder, const struct wire *object,
                                       const char *const *keys)
{
    const struct wire *label = wire_get_any(object, keys);

    return secrecy_stronger(secrecy_of(finder, label),
                            names_secrecy_of_control(inside_quotes(label)));
}

static struct siblings read_siblings(const struct finder *finder, const struct wire *object,
                                     struct secrecy outer)
{
    struct secrecy typed = secrecy_of_label(finder, object, control_keys);

    return (struct siblings){
        .outer = outer,
        .labelled = secrecy_stronger(typed, secrecy_of_label(finder, object, naming_keys)),
        .typed = typed,
        .is_web_key = wire_get(object, "kty") != NULL,
        .is_cluster_secret = wire_is(wire_get(object, "kind"), "Secret"),
        .headings = wire_get_any(object, heading_keys),
    };
}

static struct secrecy secrecy_of_member(const struct finder *finder,
                                        const struct siblings *siblings, const struct wire *key)
{
    struct bytes name = inside_quotes(key);
    struct secrecy secrecy =
        secrecy_stronger(secrecy_of(finder, key), names_inherit(siblings->outer, name));

    if (siblings->labelled.suspicion && looks_listed(name, " val value "))
        return secrecy_stronger(secrecy, siblings->labelled);

    if (bytes_is(name, "text"))
        return secrecy_stronger(secrecy, siblings->typed);

    if (siblings->is_web_key && looks_listed(name, private_key_parts))
        return (struct secrecy){SUSPECT_ALWAYS, "private-key"};

    if (siblings->is_cluster_secret && looks_listed(name, " data stringdata "))
        return (struct secrecy){SUSPECT_ALWAYS, "secret"};

    return secrecy;
}

/* What an element of a list says about the next, if it is a name. */
static struct secrecy secrecy_of_next(const struct finder *finder, const struct wire *element)
{
    struct secrecy secrecy = secrecy_of(finder, element);
    struct bytes name = inside_quotes(element);

    return secrecy.suspicion && (looks_plain(name) || bytes_is(name, "pw")) ? secrecy
                                                                            : (struct secrecy){0};
}

/* Fills `columns` from a list of names, or of objects that have one. */
static void read_headings(const struct finder *finder, const struct wire *headings,
                          struct secret_columns *columns)
{
    WIRE_EACH_ELEMENT (heading, headings) {
        const struct wire *name = wire_get(heading, "name");

        secret_columns_add(columns, secrecy_of_next(finder, name ? name : heading));
    }
}

/* Layers and JSON */

/* What the surroundings of a value say about it. */
struct around_value {
    struct secrecy secrecy;
    struct command_line *line; /* of which it is an argument, or the list of them */
    const struct secret_columns
        *columns;     /* of the table of which it is a row, or the list of rows */
    bool lists_names; /* so a list of two is not a name and its value */
};

static void search_value(struct finder *finder, const struct wire *value,
                         struct around_value around, unsigned depth);

static void search_layers(struct finder *finder, struct bytes text, unsigned depth)
{
    if (depth == LAYER_LIMIT) {
        search_text(finder, text, depth);
        return;
    }

    struct finder_layer *layer = &finder->layers[depth];
    struct bytes trimmed = bytes_trim(text);
    bool may_be_json = bytes_starts(trimmed, "{") || bytes_starts(trimmed, "[");
    const struct wire *json = may_be_json ? wire_parse(&layer->scanner, text) : NULL;

    if (json) {
        search_value(finder, json, (struct around_value){0}, depth + 1);
        return;
    }

    enum escaping escaping = unescape_outermost(&layer->text, text);

    /* Base64 is opened in the last layer only, or its own layers would multiply with these. */
    search_text(finder, text, escaping ? LAYER_LIMIT : depth);
    if (!escaping)
        return;

    size_t first = finder->marks.count;

    search_layers(finder, buffer_bytes(&layer->text), depth + 1);
    marks_move_out(&finder->marks, first, buffer_bytes(&layer->text), text, escaping);
}

/* `depth` is at most the limit. At the limit a string is searched as it is written. */
static void search_string(struct finder *finder, const struct wire *string,
                          struct around_value around, unsigned depth)
{
    struct marks *marks = &finder->marks;
    struct bytes written = inside_quotes(string);
    struct bytes text = written;
    size_t first = marks->count;

    if (depth < LAYER_LIMIT && string->traits & WIRE_ESCAPED &&
        unescape_layer(&finder->layers[depth].text, written, ESCAPING_BACKSLASH))
        text = buffer_bytes(&finder->layers[depth++].text);

    search_layers(finder, text, depth);

    if (finder->tasks & FIND_NEW) {
        suspects_mark(marks, text, text, around.secrecy);
        if (around.line)
            commands_take_word(around.line, marks, text, text);
    }

    if (text.data != written.data)
        marks_move_out(marks, first, text, written, ESCAPING_BACKSLASH);

    for (size_t index = first; index < marks->count; index++)
        marks->items[index].quoting += marks->items[index].quoting > 0;
}

/* In a list of lists, the first may be headings. But in [["password", "x"]] it is a pair. */
static const struct secret_columns *read_first_row(struct finder *finder, const struct wire *array,
                                                   struct secret_columns *columns)
{
    if (array->count > 1)
        read_headings(finder, array + 1, columns);

    return columns->count && (columns->width != 2 || columns->secret[0].place > 0) ? columns : NULL;
}

static void search_array(struct finder *finder, const struct wire *array, struct around_value outer,
                         unsigned depth)
{
    /* ["Authorization", "Bearer x"] is a header, and ["password", "user"] a list of names. */
    enum suspicion most =
        array->count == 2 && !outer.lists_names ? SUSPECT_UNLESS_PLAIN : SUSPECT_IF_RANDOM_TEXT;
    bool detects = finder->tasks & FIND_NEW;
    bool is_row = outer.columns && array->count == outer.columns->width;
    struct command_line line = {0};
    struct secret_columns own = {0};
    const struct secret_columns *columns = outer.columns;
    struct secrecy named = {0};
    size_t place = 0;

    WIRE_EACH_ELEMENT (element, array) {
        struct around_value around = {.secrecy = secrecy_stronger(outer.secrecy, named)};

        if (element->type == WIRE_ARRAY)
            around.columns = columns;
        else if (is_row)
            around.secrecy =
                secrecy_stronger(around.secrecy, secret_columns_get(outer.columns, place));

        if (element->type == WIRE_STRING)
            around.line = outer.line ? outer.line : &line;

        search_value(finder, element, around, depth);

        if (detects && !is_row)
            named = secrecy_at_most(secrecy_of_next(finder, element), most);
        if (place++ == 0 && detects && !columns)
            columns = read_first_row(finder, array, &own);
    }
}

static void search_object(struct finder *finder, const struct wire *object, struct secrecy outer,
                          unsigned depth)
{
    bool detects = finder->tasks & FIND_NEW;
    struct siblings siblings =
        detects ? read_siblings(finder, object, outer) : (struct siblings){0};
    struct secret_columns columns = {0};

    /* In {"command": "mysql", "args": [...]} the program and its options are siblings. */
    struct command_line line = {0};

    read_headings(finder, siblings.headings, &columns);

    WIRE_EACH_MEMBER (key, object) {
        struct bytes name = inside_quotes(key);
        const struct wire *value = key + 1;
        bool has_rows = wire_type_of(wire_first(value, WIRE_ARRAY)) == WIRE_ARRAY;
        struct around_value around = {
            .secrecy = detects ? secrecy_of_member(finder, &siblings, key) : outer,
            .line = bytes_is(name, "command") || bytes_is(name, "args") ? &line : NULL,
            .columns = columns.count && has_rows && value != siblings.headings ? &columns : NULL,
            .lists_names = bytes_is(name, "required") || bytes_is(name, "columns"),
        };

        finder->in_key = true;
        search_string(finder, key, (struct around_value){0}, depth);
        finder->in_key = false;

        line.next = (struct secrecy){0};
        search_value(finder, value, around, depth);
    }
}

static void search_number(struct finder *finder, struct bytes number, struct secrecy secrecy)
{
    bool is_named =
        secrecy.suspicion >= SUSPECT_UNLESS_COUNT || secrecy.suspicion == SUSPECT_IF_CODE;
    struct secret *known = finder->tasks & FIND_KNOWN && number.size >= SEARCHER_DISTINCT
                               ? secrets_find(finder->marks.secrets, number)
                               : NULL;
    struct mark *mark = NULL;

    if (known)
        mark = marks_add(&finder->marks, number, number, known);
    else if (is_named && looks_numeric(number))
        mark = suspects_mark(&finder->marks, number, number, secrecy);

    if (mark)
        mark->quoting = 1;
}

static void search_value(struct finder *finder, const struct wire *value,
                         struct around_value around, unsigned depth)
{
    if (value->type == WIRE_STRING)
        search_string(finder, value, around, depth);
    else if (value->type == WIRE_ARRAY)
        search_array(finder, value, around, depth);
    else if (value->type == WIRE_OBJECT)
        search_object(finder, value, around.secrecy, depth);
    else if (value->type == WIRE_NUMBER)
        search_number(finder, wire_source(value), around.secrecy);
}

/* The tasks that could find something, judged from the JSON as it is written. */
static unsigned worthwhile_tasks(const struct finder *finder, struct bytes json, unsigned tasks)
{
    struct searcher *searcher = &finder->marks.secrets->searcher;

    if (tasks & FIND_NEW && !finder->marks.settings->patterns.count &&
        !cues_find(&finder->cues, json, NULL, NULL))
        tasks &= ~(unsigned)FIND_NEW;

    if (tasks != FIND_KNOWN || homes_are_named_in(&finder->homes, json))
        return tasks;

    bool may_hide = !searcher_is_empty(searcher) &&
                    (memchr(json.data, '\\', json.size) || memchr(json.data, '%', json.size) ||
                     memchr(json.data, '&', json.size) || next_cut(json));

    return may_hide || searcher_find(searcher, json, NULL, NULL) ? tasks : 0;
}

struct marks *finder_search(struct finder *finder, struct bytes json, unsigned tasks)
{
    finder->marks.count = 0;
    finder->tasks = worthwhile_tasks(finder, json, tasks);

    /* Every run lists the same tools, and what is new depends on nothing but the text. */
    bool may_recur = finder->tasks == FIND_NEW;
    uint64_t hash = may_recur ? table_hash(json) : 0;

    if (!finder->tasks || (may_recur && hash_map_has(&finder->harmless, hash)))
        return &finder->marks;

    const struct wire *value = wire_parse(&finder->layers[0].scanner, json);

    if (value)
        search_value(finder, value, (struct around_value){.lists_names = true}, 1);
    if (may_recur && !finder->marks.count)
        hash_map_note(&finder->harmless, hash);

    return &finder->marks;
}

void finder_set_project(struct finder *finder, struct bytes project)
{
    buffer_set(&finder->project, project);
}

struct homes *finder_homes(struct finder *finder)
{
    return &finder->homes;
}

struct finder *finder_new(struct secrets *secrets, const struct redact_settings *settings)
{
    struct finder *finder = memory_new(sizeof *finder);

    finder->marks = (struct marks){.secrets = secrets, .settings = settings};
    finder->shapes = shapes_new(&finder->cues);
    add_cues(&finder->cues, settings);

    return finder;
}

void finder_free(struct finder *finder)
{
    for (size_t depth = 0; depth < LAYER_LIMIT; depth++) {
        buffer_free(&finder->layers[depth].text);
        wire_scanner_free(&finder->layers[depth].scanner);
    }

    shapes_free(finder->shapes);
    cues_free(&finder->cues);
    homes_free(&finder->homes);
    hash_map_free(&finder->harmless);
    free(finder->marks.items);
    buffer_free(&finder->project);
    free(finder);
}
