#include "base/path.h"
#include "redact/looks.h"
#include "redact/suspects.h"
#include "redact/syntax.h"

enum {
    OPTION_LIMIT = 64,
    PIPE_REACH = 512,
};

enum option_trait {
    ATTACHED = 1 << 0, /* -pSECRET */
    SEPARATE = 1 << 1, /* -p SECRET */
    HAS_USER = 1 << 2, /* the value is USER:PASSWORD */
    ONCE = 1 << 3,     /* later options belong to another program */
};

struct password_option {
    const char *program;
    const char *options; /* with a space on both sides of each */
    unsigned traits;
};

/* "login" stands for the subcommand of docker, podman, helm, az, oc and others. */
static const struct password_option table[] = {
    {"curl", " -u -U --user --proxy-user ", ATTACHED | SEPARATE | HAS_USER},
    {"mysql", " -p ", ATTACHED},
    {"mysqldump", " -p ", ATTACHED},
    {"mysqladmin", " -p ", ATTACHED},
    {"mariadb", " -p ", ATTACHED},
    {"mariadb-dump", " -p ", ATTACHED},
    {"cqlsh", " -p ", SEPARATE},
    {"mongo", " -p ", SEPARATE},
    {"mongoexport", " -p ", SEPARATE},
    {"mongoimport", " -p ", SEPARATE},
    {"mongosh", " -p ", SEPARATE},
    {"mongodump", " -p ", SEPARATE},
    {"mongorestore", " -p ", SEPARATE},
    {"redis-cli", " -a ", SEPARATE},
    {"sqlcmd", " -P ", ATTACHED | SEPARATE},
    {"sshpass", " -p ", ATTACHED | SEPARATE | ONCE},
    {"ldapsearch", " -w ", SEPARATE},
    {"ldapmodify", " -w ", SEPARATE},
    {"ldapadd", " -w ", SEPARATE},
    {"ipmitool", " -P ", SEPARATE},
    {"mosquitto_pub", " -P ", SEPARATE},
    {"mosquitto_sub", " -P ", SEPARATE},
    {"ssh-keygen", " -N -P ", SEPARATE},
    {"unrar", " -p ", ATTACHED},
    {"openssl", " -k -K ", SEPARATE},
    {"zip", " -P ", SEPARATE},
    {"unzip", " -P ", SEPARATE},
    {"login", " -p ", SEPARATE},
};

void commands_add_cues(struct cues *cues)
{
    for (size_t row = 0; row < COUNT_OF(table); row++)
        cues_add(cues, table[row].program, CUE_COMMAND, row);
}

static const struct password_option *find_program(struct bytes word)
{
    struct bytes name = path_name(word);

    for (size_t row = 0; row < COUNT_OF(table); row++) {
        if (bytes_is(name, table[row].program))
            return &table[row];
    }

    return NULL;
}

static bool takes_password(const struct password_option *program, struct bytes option)
{
    for (struct bytes options = bytes_of(program->options); options.size;) {
        if (bytes_equal(bytes_cut(&options, ' '), option))
            return true;
    }

    return false;
}

static void expect_password(struct command_line *line)
{
    line->next = (struct secrecy){SUSPECT_ALWAYS, "password"};
    line->next_has_user = line->program->traits & HAS_USER;
}

static void mark_value(struct command_line *line, struct marks *marks, struct bytes text,
                       struct bytes value)
{
    /* With no password, the user is the secret, as in `curl -u KEY:`. */
    if (line->next_has_user) {
        struct bytes user = bytes_cut(&value, ':');

        if (value.size == 0)
            suspects_mark(marks, text, user, (struct secrecy){SUSPECT_IF_RANDOM, "token"});
    }

    suspects_mark(marks, text, value, line->next);
    *line = (struct command_line){.program = line->program};
}

static void take_option(struct command_line *line, struct marks *marks, struct bytes text,
                        struct bytes word)
{
    const struct password_option *program = line->program;
    struct bytes value = bytes_from(word, 2);
    struct bytes option = bytes_head(word, 2);

    if (bytes_starts(word, "--")) {
        value = word;
        option = bytes_cut(&value, '=');
    }

    if (program && takes_password(program, option) &&
        program->traits & (value.size ? ATTACHED : SEPARATE)) {
        expect_password(line);
        line->program = program->traits & ONCE ? NULL : program;
        if (value.size)
            mark_value(line, marks, text, value);
    } else if (program && bytes_is(word, "-b") && strcmp(program->program, "curl") == 0) {
        line->next = names_secrecy(BYTES("cookie"), NULL);
    } else if (word.size < OPTION_LIMIT && looks_take_word(word, "_-.").size == word.size &&
               !bytes_starts(word, "--no-")) {
        line->next = names_secrecy(word, &marks->settings->keys);

        /* A member called `key` is often an id, and an option of that name seldom. */
        if (line->next.suspicion == SUSPECT_IF_RANDOM_TEXT)
            line->next.suspicion = SUSPECT_IF_RANDOM;
    }
}

void commands_take_word(struct command_line *line, struct marks *marks, struct bytes text,
                        struct bytes word)
{
    bool is_option = bytes_starts(word, "--") || (bytes_starts(word, "-") && word.size <= 2);

    if (line->next.suspicion && !is_option) {
        mark_value(line, marks, text, word);
        return;
    }

    *line = (struct command_line){.program = line->program};

    if (bytes_starts(word, "-") && word.size > 1) {
        take_option(line, marks, text, word);
    } else if (word.size < OPTION_LIMIT) {
        const struct password_option *program = find_program(word);

        line->program = program ? program : line->program;
    }
}

/* Between two words: blanks, a continued line, or the commas of a list in Python or JSON. */
static void skip_to_word(struct bytes *rest)
{
    while (bytes_skip(rest, " ") || bytes_skip(rest, "\t") || bytes_skip(rest, ",") ||
           bytes_skip(rest, "\\\n") || bytes_skip(rest, "\\\r\n"))
        continue;
}

void commands_mark_piped(struct marks *marks, struct bytes text, const char *place)
{
    const char *limit = looks_before(text, place, PIPE_REACH).data;
    const char *bar = place;

    while (bar > limit && !is_one_of(*bar, "|;\n"))
        bar--;

    if (*bar != '|')
        return;

    for (const char *start = bar; start-- > limit && *start != '\n';) {
        struct bytes rest = bytes_trim(bytes_between(start, bar));
        struct bytes last = {0};

        if (!bytes_skip(&rest, "echo ") && !bytes_skip(&rest, "printf "))
            continue;

        for (const char *before = NULL; rest.size && rest.data != before; skip_to_word(&rest)) {
            before = rest.data;
            last = values_take(&rest);
        }

        suspects_mark(marks, text, last, (struct secrecy){SUSPECT_ALWAYS, "password"});
        return;
    }
}

const char *commands_mark(struct marks *marks, struct bytes text, const char *place)
{
    struct bytes rest = bytes_between(place, bytes_end(text));
    struct bytes name = looks_take_word(bytes_head(rest, OPTION_LIMIT), "_-");
    struct command_line line = {.program = find_program(name)};

    if (!line.program || (place > text.data && is_alphanumeric(place[-1])))
        return place;

    rest = bytes_from(rest, name.size);
    if (!bytes_skip(&rest, "',"))
        bytes_skip(&rest, "\",");

    for (;;) {
        skip_to_word(&rest);

        const char *start = rest.data;
        struct bytes word = values_take(&rest);

        if (rest.data == start || bytes_is(word, "|"))
            return start;

        commands_take_word(&line, marks, text, word);

        /* In -p'SECRET' the option ended at the quote. */
        if (line.program && rest.size && is_one_of(rest.data[0], "'\"") &&
            takes_password(line.program, word))
            expect_password(&line);
    }
}
