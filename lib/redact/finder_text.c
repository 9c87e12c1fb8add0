/* Text that has no structure: known secrets, and each cue to the code that knows what follows. */
#include "base/encoding.h"
#include "redact/carried.h"
#include "redact/finder.h"
#include "redact/looks.h"
#include "redact/shapes.h"
#include "redact/syntax.h"

enum {
    BASE64_MINIMUM = 16,
    EDGE_SIZE = 3,
    CUTS_LIMIT = 64,
    CUES_OF_KIND = 6,
};

struct text_search {
    struct finder *finder;
    struct bytes text;
    unsigned depth;

    /* For each kind of cue, where the last one's text ended. This keeps the search linear. */
    const char *resume[CUE_KIND_COUNT];
    const char *last_shape;
    const char *table_end;
};

/* Besides those that names.c, commands.c and shapes.c draw from their tables. */
static const char *const fixed_cues[CUE_KIND_COUNT][CUES_OF_KIND + 1] = {
    /* Secret only in a URL's query: a signed link, and an OAuth authorization code. */
    [CUE_NAME] = {"sig=", "signature=", "code="},
    [CUE_PIPE] = {"--password-stdin", "--with-token", "chpasswd", "sudo -S"},
    [CUE_INSERT] = {"VALUES", "values"},
    [CUE_CLUSTER_OBJECT] = {"apiVersion:"},
    [CUE_URL] = {"://"},
    [CUE_HOME] = {"/home", "/Users", "\\Users"},
    [CUE_BASE64] = {"eyJ", "ewog", "ZXlK", "LS0tLS1CRUdJTi"},
    /* An at sign and a slash in a URL, a JSON Web Key, and escapes of JSON that could hide a cue.
     */
    [CUE_OTHER] = {"%40", "%2F", "%2f", "kty", "\\u00", ":\\/"},
};

void finder_add_cues(struct finder *finder)
{
    names_add_cues(&finder->cues, &finder->marks.settings->keys);
    commands_add_cues(&finder->cues);

    for (enum cue_kind kind = 0; kind < CUE_KIND_COUNT; kind++) {
        for (const char *const *text = fixed_cues[kind]; *text; text++)
            cues_add(&finder->cues, *text, kind, 0);
    }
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

    if (run.size < BASE64_MINIMUM || search->depth == FINDER_LAYER_LIMIT ||
        !decode_base64(&finder->layers[search->depth].text, run))
        return bytes_end(run);

    finder->decodings++;
    finder_search_layers(finder, buffer_bytes(&finder->layers[search->depth].text),
                         search->depth + 1);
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
    struct bytes before = looks_before(text, digits.data, EDGE_SIZE);
    struct bytes after = bytes_head(bytes_between(bytes_end(digits), bytes_end(text)), EDGE_SIZE);

    return bytes_between(looks_last_word(before, "+").data,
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

const char *finder_next_cut(struct bytes text)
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

    for (int count = 0; count < CUTS_LIMIT && (cut = finder_next_cut(rest)); count++) {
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

void finder_search_text(struct finder *finder, struct bytes text, unsigned depth)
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
