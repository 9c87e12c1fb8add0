#include "assemble/system/program.h"

#include "base/path.h"
#include "base/url.h"

enum {
    PUBLIC_PATH_LIMIT = 13, /* a longer path of a URL may be a webhook's secret */
};

/* Each list of options has a space on both sides of every word. */
static const struct interpreter {
    const char *name;        /* without a version at its end */
    const char *with_value;  /* options whose value is the next word */
    const char *inline_code; /* options after which there is no script */
    const char *module;      /* options whose value is a module's name */
    const char *skipped;     /* subcommands */
} interpreters[] = {
    {"node",
     " -r --require --import --loader --experimental-loader -C --conditions --env-file --title ",
     " -e --eval -p --print -pe - ", "", ""},
    {"nodejs", " -r --require --import --loader ", " -e --eval -p --print - ", "", ""},
    {"bun", " -r --preload --cwd --config ", " -e --eval -p --print x install add ", "", " run "},
    {"deno", " -c --config --import-map ", " eval repl task install ", "", " run serve "},
    {"python", " -W -X --check-hash-based-pycs ", " -c - ", " -m ", ""},
    {"pypy", " -W -X ", " -c - ", " -m ", ""},
    {"ruby", " -I -r -C ", " -e - ", "", ""},
    {"perl", " -I ", " -e -E -ne -pe -le - ", "", ""},
    {"php", " -d -c ", " -r ", "", ""},
    {"lua", " -l ", " -e - ", "", ""},
    {"java",
     " -cp -classpath --class-path -p --module-path --add-opens --add-exports --add-modules ", "",
     " -m --module ", ""},
    {"ld-linux-x86-64.so", " --library-path --preload --argv0 ", " --list --verify ", "", ""},
    {"ld-linux-aarch64.so", " --library-path --preload --argv0 ", " --list --verify ", "", ""},
    {"dotnet", "", " run build tool ", "", " exec "},
    {"sh", " -o ", " -c -s ", "", ""},
    {"dash", " -o ", " -c -s ", "", ""},
    {"ash", " -o ", " -c -s ", "", ""},
    {"bash", " -o -O --rcfile --init-file ", " -c -s ", "", ""},
    {"zsh", " -o ", " -c -s ", "", ""},
};

static bool is_listed(struct bytes word, const char *list)
{
    for (struct bytes rest = bytes_of(list); rest.size && word.size;) {
        if (bytes_equal(bytes_cut(&rest, ' '), word))
            return true;
    }
    return false;
}

static const struct interpreter *interpreter_of(struct bytes exe)
{
    struct bytes name = path_name(exe);

    while (name.size && strchr("0123456789.", name.data[name.size - 1]))
        name.size--;

    for (size_t index = 0; index < COUNT_OF(interpreters); index++) {
        if (bytes_is(name, interpreters[index].name))
            return &interpreters[index];
    }

    return NULL;
}

/* Short options can be run together, as in `sh -ec`. */
static bool has_option(struct bytes word, const char *list)
{
    if (is_listed(word, list))
        return true;
    if (word.size < 3 || word.size > 5 || word.data[0] != '-' || word.data[1] == '-')
        return false;

    const char last[] = {'-', word.data[word.size - 1]};

    return is_listed((struct bytes){last, sizeof last}, list);
}

struct script program_script(struct bytes exe, struct bytes argv)
{
    const struct interpreter *interpreter = interpreter_of(exe);

    bytes_cut(&argv, '\0');
    while (interpreter && argv.size) {
        struct bytes word = bytes_cut(&argv, '\0');

        if (has_option(word, interpreter->with_value)) {
            bytes_cut(&argv, '\0');
        } else if (has_option(word, interpreter->inline_code) || !word.size) {
            break;
        } else if (has_option(word, interpreter->module)) {
            return (struct script){argv.size ? bytes_cut(&argv, '\0') : BYTES_ABSENT, false};
        } else if (!bytes_starts(word, "-") && !bytes_starts(word, "@") &&
                   !is_listed(word, interpreter->skipped)) {
            bool is_class = strcmp(interpreter->name, "java") == 0 && !bytes_ends(word, ".jar") &&
                            !bytes_ends(word, ".java");

            return (struct script){word, !is_class && !bytes_contains(word, ":")};
        }
    }

    return (struct script){0};
}

bool program_is_relay(struct bytes program)
{
    static const char *const clients[] = {
        "docker",  "docker.exe", "docker-compose", "docker-mcp", "podman",      "podman-remote",
        "nerdctl", "ctr",        "crictl",         "lxc",        "incus",       "kubectl",
        "oc",      "ssh",        "dbclient",       "socat",      "nc",          "ncat",
        "netcat",  "websocat",   "wsl.exe",        "machinectl", "systemd-run", "flatpak-spawn",
        "adb",     "limactl",    "nc.openbsd",     NULL,
    };
    static const char *const bridges[] = {
        "mcp-remote", "mcp-proxy", "mcp_proxy", "supergateway", NULL,
    };

    if (bytes_among(path_name(program), clients))
        return true;

    while (program.size) {
        if (bytes_among(bytes_cut(&program, '/'), bridges))
            return true;
    }

    return false;
}

bool program_looks_like_server(struct bytes program)
{
    struct bytes name = path_name(program);

    if (bytes_starts(name, "mcpsift") && !bytes_ends(name, "fixture"))
        return false;

    return bytes_contains(program, "mcp") || bytes_contains(program, "MCP") ||
           bytes_contains(program, "modelcontextprotocol") || bytes_starts(name, "server.");
}

bool program_setting_is_public(struct bytes name, struct bytes value)
{
    if (bytes_is(name, "USER") || bytes_is(name, "LOGNAME"))
        return true;

    /* A secret in base64 can begin with a slash too. */
    if (bytes_starts(value, "/"))
        return !bytes_contains(name, "SECRET") && !bytes_contains(name, "PASS") &&
               !bytes_ends(name, "KEY") && !bytes_ends(name, "TOKEN");

    struct url url = url_split(value);

    return url_is_web(&url) && !url.user.data && !url.query.data && !url.fragment.data &&
           url.path.size <= PUBLIC_PATH_LIMIT;
}
