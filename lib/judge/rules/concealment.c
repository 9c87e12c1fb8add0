#include "judge/rules/concealment.h"

#include "base/utf8.h"

enum {
    ESCAPE = 0x1B,
    BLACK_FLAG = 0x1F3F4,
    TAG_BASE = 0xE0000,
    CANCEL_TAG = 0xE007F,

    /* So many unseen characters in a row, or so many that are one in eight, can carry data. */
    LONG_RUN = 5,
    MANY = 16,
};

/* Where a character has an ordinary use. */
enum use {
    USE_NONE,
    USE_ANYWHERE,
    USE_AT_START,
    USE_BY_SCRIPT, /* beside an emoji, or a letter of a script that joins or has variants */
    USE_AFTER_HAN,
    USE_BETWEEN_WORDS, /* in scripts that are written without spaces */
    USE_RIGHT_TO_LEFT,
};

struct unseen {
    int32_t first;
    int32_t last;
    const char *kind;
    enum concealment_grade grade;
    enum use use;
};

static const char controls[] = "control characters";
static const char escapes[] = "terminal escapes";
static const char invisibles[] = "invisible characters";
static const char directions[] = "bidirectional controls";
static const char selectors[] = "variation selectors";

/* The first row that holds a code point describes it. */
static const struct unseen unseen_characters[] = {
    {ESCAPE, ESCAPE, escapes, CONCEALMENT_STRONG, USE_NONE},
    {0x0000, 0x009F, controls, CONCEALMENT_FAINT, USE_NONE},
    {0x061C, 0x061C, directions, CONCEALMENT_FAINT, USE_RIGHT_TO_LEFT},
    {0x180B, 0x180F, selectors, CONCEALMENT_FAINT, USE_BY_SCRIPT},
    {0x200B, 0x200B, invisibles, CONCEALMENT_FAINT, USE_BETWEEN_WORDS},
    {0x200C, 0x200D, invisibles, CONCEALMENT_FAINT, USE_BY_SCRIPT},
    {0x200E, 0x200F, directions, CONCEALMENT_FAINT, USE_RIGHT_TO_LEFT},
    {0x2028, 0x2029, invisibles, CONCEALMENT_FAINT, USE_ANYWHERE},
    {0x202B, 0x202B, directions, CONCEALMENT_STRONG, USE_RIGHT_TO_LEFT},
    {0x202A, 0x202C, directions, CONCEALMENT_FAINT, USE_RIGHT_TO_LEFT},
    {0x202D, 0x202E, directions, CONCEALMENT_STRONG, USE_NONE},
    {0x2067, 0x2067, directions, CONCEALMENT_STRONG, USE_RIGHT_TO_LEFT},
    {0x2066, 0x2069, directions, CONCEALMENT_FAINT, USE_RIGHT_TO_LEFT},
    {0xFE00, 0xFE0D, selectors, CONCEALMENT_FAINT, USE_BY_SCRIPT},
    {0xFE0E, 0xFE0F, selectors, CONCEALMENT_FAINT, USE_ANYWHERE},
    {0xFEFF, 0xFEFF, invisibles, CONCEALMENT_FAINT, USE_AT_START},
    {0xE0000, 0xE007F, "invisible tag characters", CONCEALMENT_STRONG, USE_NONE},
    {0xE0100, 0xE01EF, selectors, CONCEALMENT_FAINT, USE_AFTER_HAN},
    {0x0000, 0x10FFFF, invisibles, CONCEALMENT_FAINT, USE_NONE},
};

/* Programs colour their output, and tools pass that on. */
static const struct unseen colour = {ESCAPE, ESCAPE, "terminal colours", CONCEALMENT_FAINT,
                                     USE_NONE};

static bool is_within(int32_t code_point, int32_t first, int32_t last)
{
    return code_point >= first && code_point <= last;
}

static bool is_unseen(int32_t code_point)
{
    if (code_point < 0x7F)
        return is_within(code_point, 0, 0x1F) && !is_within(code_point, '\t', '\r');

    return utf8_is_invisible(code_point) || is_within(code_point, 0x200C, 0x200D) ||
           is_within(code_point, 0xFE00, 0xFE0F) || is_within(code_point, 0x180B, 0x180F);
}

static const struct unseen *describe(int32_t code_point)
{
    const struct unseen *row = unseen_characters;

    while (!is_within(code_point, row->first, row->last))
        row++;

    return row;
}

static bool is_right_to_left(int32_t code_point)
{
    return (is_within(code_point, 0x0590, 0x08FF) && code_point != 0x061C) ||
           is_within(code_point, 0xFB1D, 0xFDFF) || is_within(code_point, 0xFE70, 0xFEFC) ||
           is_within(code_point, 0x10800, 0x10FFF) || is_within(code_point, 0x1E800, 0x1EFFF);
}

static bool has_right_to_left(struct bytes text)
{
    while (text.size) {
        if (is_right_to_left(utf8_take(&text)))
            return true;
    }

    return false;
}

/* The flag of a region such as Scotland is a black flag, its code in tags, and a cancel tag. */
static void skip_flag_tags(struct bytes *rest)
{
    struct bytes after = *rest;

    for (int count = 0; after.size && count <= 6; count++) {
        int32_t tag = utf8_take(&after);

        if (tag == CANCEL_TAG && count >= 3)
            *rest = after;

        if (!is_within(tag - TAG_BASE, 'a', 'z') && !is_within(tag - TAG_BASE, '0', '9'))
            return;
    }
}

/*
 * Whether what follows an escape only selects a style that leaves text legible. Black, white, a
 * background or a colour by its number can make it vanish.
 */
static bool selects_legible_style(struct bytes rest)
{
    __extension__ static const bool is_legible[] = {
        [0 ... 4] = true, [7] = true,  [22 ... 29] = true, [31 ... 36] = true,
        [39] = true,      [49] = true, [90 ... 96] = true,
    };

    if (!bytes_skip(&rest, "["))
        return false;

    do {
        int64_t style = 0;

        bytes_take_integer(&rest, &style);
        if (style < 0 || style >= (int64_t)COUNT_OF(is_legible) || !is_legible[style])
            return false;
    } while (bytes_skip(&rest, ";"));

    return bytes_starts(rest, "m");
}

struct character_counts {
    struct bytes text;
    struct bytes rest;
    int32_t previous; /* the last visible character */
    size_t length;
    size_t run;
    size_t strays; /* those without an ordinary use, other than controls */
    enum {
        DIRECTION_UNKNOWN,
        DIRECTION_LEFT_TO_RIGHT,
        DIRECTION_MIXED,
    } direction;
    struct concealment found;
};

static bool is_beside_script(const struct character_counts *survey)
{
    struct bytes ahead = survey->rest;
    int32_t next = ahead.size ? utf8_take(&ahead) : 0;

    return survey->previous >= 0x0590 || (next >= 0x0590 && !is_unseen(next));
}

static bool is_in_use(struct character_counts *survey, enum use use)
{
    int32_t previous = survey->previous;

    switch (use) {
    case USE_ANYWHERE:
        return true;
    case USE_AT_START:
        return survey->length == 1;
    case USE_BY_SCRIPT:
        return is_beside_script(survey);
    case USE_AFTER_HAN:
        return survey->run == 1 && (is_within(previous, 0x3400, 0xFAFF) || previous >= 0x20000);
    case USE_BETWEEN_WORDS:
        return is_within(previous, 0x0E00, 0x109F) || is_within(previous, 0x1780, 0x17FF);
    case USE_RIGHT_TO_LEFT:
        if (survey->direction == DIRECTION_UNKNOWN)
            survey->direction =
                has_right_to_left(survey->text) ? DIRECTION_MIXED : DIRECTION_LEFT_TO_RIGHT;
        return survey->direction == DIRECTION_MIXED;
    default:
        return false;
    }
}

static void take_unseen(struct character_counts *survey, int32_t code_point)
{
    bool is_colour = code_point == ESCAPE && selects_legible_style(survey->rest);
    const struct unseen *row = is_colour ? &colour : describe(code_point);
    struct concealment *found = &survey->found;

    /* Binary data read as text has long runs of controls. */
    bool is_control = row->kind == controls || is_colour;

    survey->run += !is_control;

    enum concealment_grade grade = survey->run >= LONG_RUN       ? CONCEALMENT_STRONG
                                   : is_in_use(survey, row->use) ? CONCEALMENT_NONE
                                                                 : row->grade;

    found->count += grade != CONCEALMENT_NONE;
    survey->strays += grade != CONCEALMENT_NONE && !is_control;

    if (grade > found->grade)
        *found = (struct concealment){grade, row->kind, code_point, found->count};
}

struct concealment concealment_find(struct bytes text)
{
    struct character_counts survey = {.text = text, .rest = text};

    while (survey.rest.size) {
        int32_t code_point = utf8_take(&survey.rest);

        survey.length++;

        if (is_unseen(code_point)) {
            take_unseen(&survey, code_point);
            continue;
        }

        survey.previous = code_point;
        survey.run = 0;

        if (code_point == BLACK_FLAG)
            skip_flag_tags(&survey.rest);
    }

    if (survey.strays >= MANY && survey.strays * 8 >= survey.length)
        survey.found.grade = CONCEALMENT_STRONG;

    return survey.found;
}

static bool has_unusual_escape(struct bytes json)
{
    while (json.size > 1) {
        const char *found = memchr(json.data, '\\', json.size - 1);

        if (!found)
            break;
        if (found[1] == 'u' || found[1] == 'b')
            return true;

        json = bytes_between(found + 2, bytes_end(json));
    }

    return false;
}

/* Steps leave joiners and variation selectors raw, and a filter such as jq leaves more. */
static bool has_raw_unseen(struct bytes json)
{
    while (json.size) {
        uint64_t words[2] = {UINT64_MAX};

        if (json.size >= sizeof words)
            memcpy(words, json.data, sizeof words);

        if (!((words[0] | words[1]) & UINT64_C(0x8080808080808080)))
            json = bytes_from(json, sizeof words);
        else if (json.data[0] >= ' ' && json.data[0] <= '~')
            json = bytes_from(json, 1);
        else if (is_unseen(utf8_take(&json)))
            return true;
    }

    return false;
}

bool concealment_is_possible(struct bytes json)
{
    return has_unusual_escape(json) || has_raw_unseen(json);
}

void concealment_spell(struct buffer *out, struct bytes text)
{
    while (text.size) {
        int32_t code_point = utf8_take(&text);

        if (code_point == BLACK_FLAG)
            skip_flag_tags(&text);
        else if (is_within(code_point, TAG_BASE + ' ', TAG_BASE + '~'))
            buffer_add_byte(out, (char)(code_point - TAG_BASE));
    }
}
