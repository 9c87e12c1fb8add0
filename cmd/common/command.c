#include "command.h"

#include <getopt.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>

#include "base/escape.h"
#include "base/memory.h"
#include "base/spelling.h"
#include "base/terminal.h"
#include "flags.h"

enum {
    /* What getopt_long returns for an operand, and for the first flag that has no letter. */
    CODE_OPERAND = 1,
    CODE_FIRST_FLAG = 256,
};

void command_print(const struct command *command, const char *message)
{
    struct buffer text = {0};

    buffer_printf(&text, "mcpsift%s%s: ", *command->name ? " " : "", command->name);
    for (struct bytes rest = bytes_of(message); rest.size;) {
        escape_terminal(&text, bytes_cut(&rest, '\n'));
        buffer_add_string(&text, rest.size ? "\n  " : "\n");
    }

    fputs(buffer_string(&text), stderr);
    buffer_free(&text);
}

void command_warn(const struct command *command, const char *format, ...)
{
    struct error warning;
    va_list arguments;

    va_start(arguments, format);
    error_format(&warning, format, arguments);
    va_end(arguments);
    command_print(command, warning.message);
}

void command_refuse(struct command *command, const char *format, ...)
{
    char message[sizeof command->error.message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    command_warn(command, "%s\nSee mcpsift%s%s --help.", message, *command->name ? " " : "",
                 command->name);
    exit(STATUS_TROUBLE);
}

bool command_takes_color(void)
{
    return terminal_takes_color(stdout);
}

int command_finish(struct command *command, enum status status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        error_set_system(&command->error, "cannot write the output");

    free(command->operands.items);
    free(command->options.context.expected_hosts.items);

    if (!error_is_set(&command->error))
        return (int)status;

    command_print(command, command->error.message);
    return STATUS_TROUBLE;
}

static double parse_number(struct command *command, const struct flag *flag, const char *value)
{
    char *end;
    double number = strtod(value, &end);
    bool valid = end != value && !*end && number >= 0 && number < 1e15;

    if (flag->number && (!valid || number < 1 || number != floor(number)))
        command_refuse(command, "--%s takes a whole number above zero, not '%s'", flag->name,
                       value);
    if (!valid)
        command_refuse(command, "--%s takes a number of seconds, not '%s'", flag->name, value);
    return number;
}

static void check_choice(struct command *command, const struct flag *flag, const char *value)
{
    struct buffer choices = {0};

    if (!flag->choices || bytes_among(bytes_of(value), flag->choices))
        return;

    flag_write_choices(&choices, flag);
    command_refuse(command, "--%s cannot be '%s'; choose from %s", flag->name, value,
                   buffer_string(&choices));
}

static void apply(struct command *command, const struct flag *flag, int argc, char **argv)
{
    check_choice(command, flag, optarg);

    if (flag->on) {
        *flag->on = true;
    } else if (flag->split) {
        *flag->split = command->operands.count;
    } else if (flag->text) {
        *flag->text = optarg;
    } else if (flag->number) {
        *flag->number = (long)parse_number(command, flag, optarg);
    } else if (flag->seconds) {
        *flag->seconds = parse_number(command, flag, optarg);
    } else if (flag->words) {
        words_add(flag->words, optarg);
    } else if (optind < argc && strcmp(argv[optind], "--") != 0) {
        words_add(flag->pairs, optarg);
        words_add(flag->pairs, argv[optind++]);
    } else {
        command_refuse(command, "--%s takes two values: %s", flag->name, flag->argument);
    }
}

static int code_of(const struct flags *flags, size_t index)
{
    char letter = flags->items[index].letter;

    return letter ? letter : CODE_FIRST_FLAG + (int)index;
}

static struct option *describe_for_getopt(const struct flags *flags, struct buffer *letters)
{
    struct option *options = memory_new((flags->count + 1) * sizeof *options);

    /* Operands come in their place, since --vs divides them, and mistakes come without a word. */
    buffer_add_string(letters, "-:");

    for (size_t index = 0; index < flags->count; index++) {
        const struct flag *flag = &flags->items[index];
        bool has_value = !flag->on && !flag->split;

        options[index] = (struct option){flag->name, has_value, NULL, code_of(flags, index)};
        if (flag->letter)
            buffer_printf(letters, "%c%s", flag->letter, has_value ? ":" : "");
    }
    return options;
}

static _Noreturn void refuse_word(struct command *command, const struct flags *flags, int code,
                                  const char *word)
{
    struct words names = {0};
    struct bytes rest = bytes_of(word);

    if (code == ':')
        command_refuse(command, "%s needs a value", word);
    if (!bytes_skip(&rest, "--"))
        command_refuse(command, "unknown option -%c", optopt);
    if (optopt)
        command_refuse(command, "--%.*s takes no value", (int)strcspn(rest.data, "="), rest.data);

    for (size_t index = 0; index < flags->count; index++)
        words_add(&names, flags->items[index].name);
    words_add(&names, NULL);

    command_refuse(command, "unknown option %s; the nearest is --%s", word,
                   spelling_nearest(bytes_cut(&rest, '='), names.items));
}

static void read_words(struct command *command, const struct flags *flags, int argc, char **argv)
{
    struct buffer letters = {0};
    struct option *options = describe_for_getopt(flags, &letters);
    int code;

    while ((code = getopt_long(argc, argv, buffer_string(&letters), options, NULL)) != -1) {
        size_t index = 0;

        while (index < flags->count && code_of(flags, index) != code)
            index++;

        if (code == CODE_OPERAND)
            words_add(&command->operands, optarg);
        else if (index < flags->count)
            apply(command, &flags->items[index], argc, argv);
        else
            refuse_word(command, flags, code, argv[optind - 1]);
    }

    for (; optind < argc; optind++)
        words_add(&command->operands, argv[optind]);

    free(options);
    buffer_free(&letters);
}

void command_parse(struct command *command, int argc, char **argv)
{
    struct flags flags = {0};

    /* A parent that ignores SIGPIPE must not turn `| head` into an error message. */
    if (command->shared & FLAGS_INPUT)
        signal(SIGPIPE, SIG_DFL);

    memory_adopt_libraries();
    memory_keep_freed();
    flags_gather(&flags, command);
    read_words(command, &flags, argc, argv);

    if (flags.wants_help)
        flags_print_help(&flags, command);
    else if (flags.wants_version)
        printf("mcpsift%s%s " MCPSIFT_VERSION "\n", *command->name ? " " : "", command->name);

    free(flags.items);
    if (flags.wants_help || flags.wants_version)
        exit(command_finish(command, STATUS_CLEAN));
}
