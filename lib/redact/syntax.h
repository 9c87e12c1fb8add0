/*
 * The ways in which free text gives a secret away. The finder calls each at a cue. Every `place`,
 * `word` and `value` is a part of `text`. Private to this folder.
 */
#ifndef REDACT_SYNTAX_H
#define REDACT_SYNTAX_H

#include "mcpsift/bytes.h"
#include "redact/cues.h"
#include "redact/marks.h"
#include "redact/names.h"

/*
 * assignments.c: a secret's name beside its value: `DB_PASSWORD=x`, `Authorization: Bearer x`,
 * `--api-key x`, `?token=x`, `<password>x</password>`, `'secret': 'x'`, "the password is x".
 */

/* Marks the value of the name of which `word` is a part. Returns where the next name may begin. */
const char *assignments_mark(struct marks *marks, struct bytes text, struct bytes word);

/* values.c: where a value begins and ends. Each function moves `rest` past what it takes. */

enum {
    NAME_REACH = 64,
};

/* The looser it is, the more it could be prose. */
enum separator {
    SEPARATOR_NONE,
    SEPARATOR_ELEMENT, /* <name>value</name> */
    SEPARATOR_TIGHT,   /* name=value, --name value, ${NAME:-value} */
    SEPARATOR_COLON,   /* name: value */
    SEPARATOR_SPACED,  /* name = value */
    SEPARATOR_PROSE,   /* name is value, name for someone: value, name 'value', setName("value") */
    SEPARATOR_BLANK,   /* name value, ("name", "value") */
};

/* What follows `name`. Here `rest` is only set, to where the value would begin. */
enum separator values_take_separator(struct bytes text, struct bytes name, struct bytes *rest);

/* Whether a quote comes first, or Python's `b`, `f`, `r` or `u` and then one. */
bool values_is_quoted(struct bytes text);

/* What lies between quotes, or else one word. */
struct bytes values_take(struct bytes *rest);

/* To the next blank, or to the end of the string that the value is in. */
struct bytes values_take_to_blank(struct bytes *rest);

/* Without the signs at its end that close a sentence, or a bracket that `before` opened. */
struct bytes values_without_closing(struct bytes value, struct bytes before);

/* To the end of the line, or to `quote` unless that is NUL. */
struct bytes values_take_line(struct bytes *rest, char quote);

/* These give an absent span, and leave `rest` alone, if no such value is there. */

/* At least `least` words that run to the end of the line or sentence and are not prose. */
struct bytes values_take_phrase(struct bytes *rest, size_t least);

/* The text of an XML element, which may be CDATA. */
struct bytes values_take_content(struct bytes *rest);

/* In a connection string, what precedes the next semicolon or lies in braces. */
struct bytes values_take_property(struct bytes *rest);

/* yaml.c: YAML in which the lines under a name hold its value, and Kubernetes secrets. */

/*
 * `before` is what precedes a name on its line, and `rest` what follows its colon. False if the
 * value is on that line.
 */
bool yaml_mark_block(struct marks *marks, struct bytes text, struct bytes before, struct bytes rest,
                     struct secrecy secrecy);

/* Marks the data of the Kubernetes object that begins at `place`, if that is a secret. */
void yaml_mark_cluster_secret(struct marks *marks, struct bytes text, const char *place);

/*
 * tables.c: CSV, Markdown, what database clients print, and SQL's INSERT. A secret
 * stands under a heading that names it, or in the cell after its name.
 */

enum {
    SECRET_COLUMN_LIMIT = 16,
};

/* Those whose headings name a secret. A zeroed struct has no column. */
struct secret_columns {
    size_t width; /* all of them */
    size_t count;
    struct {
        size_t place;
        struct secrecy secrecy;
    } secret[SECRET_COLUMN_LIMIT];
};

/* Adds the next column. */
void secret_columns_add(struct secret_columns *columns, struct secrecy secrecy);
struct secrecy secret_columns_get(const struct secret_columns *columns, size_t place);

/* `place` is in a word that may name a secret. Returns the end of its line, or of its table. */
const char *tables_mark(struct marks *marks, struct bytes text, const char *place);

/* `keyword` is the word VALUES in `text`. Returns where the rows end. */
const char *tables_mark_insert(struct marks *marks, struct bytes text, struct bytes keyword);

/* commands.c: on a command line, after `--api-key` or the short option of a known program. */

/* What the words so far say about the next. A zeroed struct is the start of a command line. */
struct command_line {
    const struct password_option *program;
    struct secrecy next;
    bool next_has_user; /* USER:PASSWORD */
};

void commands_add_cues(struct cues *cues);

/* Takes one argument. */
void commands_take_word(struct command_line *line, struct marks *marks, struct bytes text,
                        struct bytes word);

/* Takes the words of the command at `place` in a shell's text, and returns where it ends. */
const char *commands_mark(struct marks *marks, struct bytes text, const char *place);

/* Marks what `echo` or `printf` pipes into the command in which `place` lies. */
void commands_mark_piped(struct marks *marks, struct bytes text, const char *place);

/* addresses.c: what stands around an at sign: the password in a URL, and e-mail addresses. */

/* The USER:PASSWORD at the front of `rest`, which follows a URL's "://". Absent if it has none. */
struct bytes addresses_user_info(struct bytes rest);

/* `place` is at "://". Returns the end of the user and password, or `place` if there are none. */
const char *addresses_mark_url(struct marks *marks, struct bytes text, const char *place);

/* `place` is at "@". Returns where the next address may begin. */
const char *addresses_mark_at_sign(struct marks *marks, struct bytes text, const char *place);

#endif
