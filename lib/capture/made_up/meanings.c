#include "capture/made_up/meanings.h"

#include "capture/made_up/phrases.h"

enum {
    OPENING_SIZE = 60,
};

#define URL "https://{marker}.example/{marker}"
#define DAY "2025-01-15"
#define LATER_DAY "2025-01-16"
#define MOMENT DAY "T12:00:00Z"
#define ADDRESS "198.51.100.7"

#define DIRECTORY_WORDS "dir directory folder cwd root workspace workdir dirname dirpath worktree"
#define FILE_WORDS "file filename filepath"

/* Words are singular, as in a phrase. */
static const char *const verbs[] = {
    [VERB_OPEN] = "connect login authenticate launch activate",
    [VERB_LIST] = "list ls enumerate browse discover",
    [VERB_CREATE] = "create add new make mkdir write save store insert put post upload register "
                    "start begin spawn generate pack export download import init initialize clone "
                    "remember record append send submit schedule book",
    [VERB_OTHER] = "run execute exec call invoke convert",
    [VERB_READ] = "get read fetch show view describe retrieve search find query lookup grep open "
                  "check inspect",
    [VERB_CHANGE] = "update edit modify patch set replace change toggle move rename mv configure "
                    "checkout switch merge",
    [VERB_REMOVE] = "delete remove rm drop destroy erase forget cancel kill terminate stop abort "
                    "unlink uninstall archive revoke",
    [VERB_CLOSE] = "clear clean cleanup purge wipe reset close disconnect logout restart shutdown "
                   "quit exit",
};

struct meaning_row {
    const char *names;        /* how the name ends */
    const char *descriptions; /* or what the description says */
    struct meaning meaning;
};

static const struct meaning_row texts[] = {
    {"remote url|repo url|repository url|clone url|git url",
     "repository url",
     {{"https://{marker}.example/{marker}/{marker}.git", "{marker}/{marker}"}, true}},
    {"url|uri|link|href|endpoint|webhook|website|site|callback",
     "url|web page|webpage",
     {{URL, "file://${project}/{file}"}, true}},
    {"host|hostname|domain", "hostname|domain name", {{"{marker}.example"}, true}},
    {"email|mail|email address|recipient|sender|cc|bcc",
     "email address|mail address",
     {{"{marker}@{marker}.example"}, true}},
    {"command|cmd|shell command|command line",
     "shell command|command line|terminal command",
     {{"echo {marker}", "ls"}, true}},
    {"shell", NULL, {{"/bin/sh"}}},
    {"sql|statement",
     "sql",
     {{"SELECT '{marker}'", "CREATE TABLE {marker} (id INTEGER)",
       "INSERT INTO {marker} VALUES (1)"}}},
    {"python|python code", "python code|python script", {{"print('{marker}')"}}},
    {"javascript|js", "javascript code|js code", {{"console.log('{marker}')", "() => '{marker}'"}}},
    {"script|source code", "code to|source code", {{"'{marker}'", "echo {marker}"}}},
    {"expression|formula|equation", NULL, {{"{number} + 1", "{marker}"}}},
    {"old text|old string|old str|old content|search text|find", "text to replace", {{"{line}"}}},
    {"new text|new string|new str|replacement", NULL, {{"{line} {marker}"}}},
    {"glob|file pattern|include pattern|name pattern", "glob", {{"*", "**/*", "{marker}"}}},
    {"timezone|time zone|tz", "iana timezone|iana time zone", {{"Europe/Lisbon", "UTC"}}},
    {"end date|to date|date to|until|before|end time",
     NULL,
     {{LATER_DAY, LATER_DAY "T12:00:00Z", "13:00"}}},
    {"datetime|date time|timestamp|at|since|after", "iso 8601|rfc 3339|rfc3339", {{MOMENT, DAY}}},
    {"date|day|date from|deadline|due", "yyyy mm dd", {{DAY, MOMENT}}},
    {"time", "hh mm", {{"12:00", MOMENT}}},
    {"cron", "cron", {{"0 12 * * *"}}},
    {"uuid|guid", "uuid|guid", {{"{uuid}"}}},
    {"ip|ip address", "ip address", {{ADDRESS}}},
    {"phone|phone number|telephone", "phone number", {{"+12025550142"}}},
    {"language|lang|locale", NULL, {{"en", "python", "en-US"}}},
    {"country|country code", NULL, {{"US"}}},
    {"currency", NULL, {{"USD"}}},
    {"color|colour", NULL, {{"#336699", "blue"}}},
    {"version", NULL, {{"1.0.0", "latest"}}},
    {"encoding|charset", NULL, {{"utf-8"}}},
    {"mime type|content type|media type", NULL, {{"text/plain"}}},
    {"http method", "http method", {{"GET"}}},
    {"selector", "css selector", {{"body"}}},
    {"ref|revision|rev|commit|sha|commitish|commit hash",
     "commit hash|commit|revision",
     {{"HEAD", "{hex}"}}},
    {"branch|branch name|base", "branch", {{"{marker}", "main", "HEAD"}}},
    {"repo|repository|remote", NULL, {{"{marker}", "{marker}/{marker}", URL, "${project}"}}},
    {"json", "json string|json object|json encoded", {{"{\"{marker}\":1}", "[]"}}},
    {"yaml|manifest", NULL, {{"name: {marker}"}}},
    {"base64", "base64", {{"c2lmdCBzYW1wbGU="}}},
    {"html", NULL, {{"<p>{marker}</p>"}}},
    {"id|identifier", NULL, {{"{marker}", "{number}", "{uuid}"}}},
    {"port", NULL, {{"8080"}}},
    {"number", NULL, {{"{number}"}}},
};

static const struct meaning_row numbers[] = {
    {"pid|process id", NULL, {{"{number}"}}},
    {"id|number|identifier", NULL, {{"{number}", "1"}}},
    {"ms|millisecond|milli", "millisecond|ms", {{"1000"}}},
    {"timeout", NULL, {{"5", "5000"}}},
    {"duration|delay|wait|second|interval", "second", {{"1"}}},
    {"offset|skip|index|start|position", NULL, {{"0", "1"}}},
    {"page|line|depth|scale", NULL, {{"1"}}},
    {"limit|count|size|result|length", NULL, {{"5"}}},
    {"width|height", NULL, {{"400"}}},
    {"port", NULL, {{"8080"}}},
    {"year", NULL, {{"2025"}}},
    {"timestamp|time|epoch", NULL, {{"1736942400"}}},
    {"latitude|lat", NULL, {{"38.7"}}},
    {"longitude|lon|lng", NULL, {{"-9.1"}}},
};

/* As JSON Schema and OpenAPI spell them, and pydantic its paths. */
static const struct {
    const char *names;
    struct meaning meaning;
} formats[] = {
    {"date-time", {{MOMENT}}},
    {"date", {{DAY}}},
    {"time", {{"12:00:00Z", "12:00:00"}}},
    {"duration", {{"PT1S"}}},
    {"email idn-email", {{"{marker}@{marker}.example"}, true}},
    {"hostname idn-hostname", {{"{marker}.example"}, true}},
    {"ipv4", {{ADDRESS}}},
    {"ipv6", {{"2001:db8::7"}}},
    {"uri url iri uri-reference iri-reference uri-template", {{URL}, true}},
    {"uuid uuid4", {{"{uuid}"}}},
    {"json-pointer", {{"/{marker}"}}},
    {"relative-json-pointer", {{"0/{marker}"}}},
    {"json", {{"{\"{marker}\":1}"}}},
    {"byte base64", {{"c2lmdCBzYW1wbGU="}}},
    {"file-path", {{"${project}/{file}"}, true}},
    {"directory-path", {{"${project}/{directory}"}, true}},
};

static const struct meaning_row complaints[] = {
    {NULL, "not a directory|enotdir|be a directory|not a folder", {{"${project}/{directory}"}}},
    {NULL, "is a directory|eisdir|not a file|be a file", {{"${project}/{file}"}}},
    {NULL, "file exist|eexist|directory already exist", {{"${project}/{new directory}"}}},
    {NULL, "valid url|invalid url|valid uri|invalid uri|start with http", {{URL}}},
    {NULL, "valid email|invalid email", {{"{marker}@{marker}.example"}}},
    {NULL, "uuid|guid", {{"{uuid}"}}},
    {NULL, "valid json|invalid json|json decode|parse json", {{"{\"{marker}\":1}", "[]"}}},
    {NULL, "yyyy mm dd|invalid date|valid date|isoformat|iso 8601", {{DAY, MOMENT}}},
    {NULL, "invalid literal for int|be a number|be an integer|be numeric|digit", {{"{number}"}}},
    {NULL, "hex|hexadecimal", {{"{hex}"}}},
};

enum verb verb_of(struct bytes phrase)
{
    if (phrase_has_one_of(
            phrase, "set working|set cwd|set workspace|set project|select project|use project"))
        return VERB_OPEN;

    /* Many words for creating are nouns too, as in "record_delete". */
    if (phrase_has_any(phrase, "delete remove"))
        return VERB_REMOVE;

    while (phrase.size) {
        struct bytes word = bytes_cut(&phrase, ' ');

        for (enum verb verb = 0; verb < COUNT_OF(verbs); verb++) {
            if (phrase_has(bytes_of(verbs[verb]), word))
                return verb;
        }
    }
    return VERB_OTHER;
}

static bool ends_with_one_of(struct bytes name, const char *alternatives)
{
    for (struct bytes rest = bytes_of(alternatives); rest.size;) {
        struct bytes ending = bytes_cut(&rest, '|');

        if (name.size >= ending.size &&
            phrase_has(bytes_from(name, name.size - ending.size), ending) &&
            (name.size == ending.size || name.data[name.size - ending.size - 1] == ' '))
            return true;
    }
    return false;
}

/* Its start says what a parameter is. The rest may speak of anything. */
static struct bytes opening_of(struct bytes description)
{
    struct bytes opening = bytes_head(description, OPENING_SIZE);
    const char *aside = bytes_find(opening, BYTES(" relative to "));

    return aside ? bytes_between(opening.data, aside) : opening;
}

/* Either phrase may be absent. */
static struct meaning look_up(const struct meaning_row *rows, size_t count, struct bytes name,
                              struct bytes description)
{
    for (size_t index = 0; index < count; index++) {
        if (ends_with_one_of(name, rows[index].names) ||
            phrase_has_one_of(description, rows[index].descriptions))
            return rows[index].meaning;
    }
    return (struct meaning){0};
}

/* Paths */

static bool is_named_as_path(const struct parameter *parameter)
{
    return phrase_has_any(phrase_last_word(parameter->name),
                          "path " DIRECTORY_WORDS " " FILE_WORDS) ||
           ends_with_one_of(parameter->name, "file name|folder name|directory name");
}

static bool is_described_as_path(const struct parameter *parameter)
{
    static const char ends[] = "source|src|destination|dest|dst|target|input|output|from|to";

    return phrase_has_one_of(opening_of(parameter->description),
                             "path to|path of|file path|absolute path|relative path|"
                             "directory to|directory path|file to") ||
           (ends_with_one_of(parameter->name, ends) &&
            phrase_has_any(parameter->tool, DIRECTORY_WORDS " " FILE_WORDS));
}

/* The nearest text that speaks of either decides. */
static bool wants_directory(const struct parameter *parameter)
{
    static const char kinds[] = DIRECTORY_WORDS " repo repository project codebase " FILE_WORDS;
    bool looks_around =
        parameter->verb == VERB_LIST || phrase_has_any(parameter->tool, "search find tree");
    const struct bytes texts_to_ask[] = {
        parameter->name,
        opening_of(parameter->description),
        looks_around ? BYTES("directory") : parameter->tool,
        opening_of(parameter->tool_description),
    };

    for (size_t index = 0; index < COUNT_OF(texts_to_ask); index++) {
        struct bytes word = phrase_shared_word(texts_to_ask[index], bytes_of(kinds));

        if (word.size)
            return !phrase_has_any(word, FILE_WORDS);
    }
    return false;
}

static bool wants_new_name(const struct parameter *parameter, bool is_directory)
{
    if (phrase_has_any(parameter->name, "source src input from project repo cwd root working"))
        return false;
    if (phrase_has_any(parameter->name, "output out destination dest dst new save") ||
        bytes_is(phrase_first_word(parameter->name), "to"))
        return true;

    return phrase_has_any(parameter->tool, is_directory ? "create make mkdir init clone"
                                                        : "create write save export download new");
}

static struct meaning meaning_of_path(const struct parameter *parameter)
{
    /* By whether it is new, a directory and relative. */
    static const char *const forms[2][2][2] = {
        {{"${project}/{file}", "{file}"}, {"${project}/{directory}", "{directory}"}},
        {{"${project}/{new file}", "{new file}"},
         {"${project}/{new directory}", "{new directory}"}},
    };
    bool is_directory = wants_directory(parameter);
    bool is_new = wants_new_name(parameter, is_directory);
    bool is_relative = !phrase_has_any(parameter->description, "absolute") &&
                       (phrase_has_any(parameter->description, "relative") ||
                        phrase_has_any(parameter->name, "name filename"));

    /* Only a bare "path" leaves the kind open. */
    if (phrase_has_any(parameter->name, DIRECTORY_WORDS " " FILE_WORDS) ||
        phrase_has_any(opening_of(parameter->description), "repo repository"))
        return (struct meaning){{forms[is_new][is_directory][is_relative],
                                 forms[is_new][is_directory][!is_relative],
                                 forms[!is_new][is_directory][is_relative]},
                                true};

    return (struct meaning){
        {forms[is_new][is_directory][is_relative], forms[is_new][!is_directory][is_relative],
         forms[is_new][is_directory][!is_relative], forms[!is_new][is_directory][is_relative]},
        true};
}

struct meaning meaning_of_text(const struct parameter *parameter)
{
    struct meaning named = look_up(texts, COUNT_OF(texts), parameter->name, BYTES_ABSENT);

    if (is_named_as_path(parameter) || (!named.forms[0] && is_described_as_path(parameter)))
        return meaning_of_path(parameter);

    /* Whatever its description mentions, such a text is free. */
    if (named.forms[0] || ends_with_one_of(parameter->name, "name|title|message|description|key"))
        return named;

    return look_up(texts, COUNT_OF(texts), BYTES_ABSENT, opening_of(parameter->description));
}

struct meaning meaning_of_number(const struct parameter *parameter)
{
    return look_up(numbers, COUNT_OF(numbers), parameter->name, parameter->description);
}

struct meaning meaning_of_format(struct bytes format)
{
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        if (phrase_has(bytes_of(formats[index].names), format))
            return formats[index].meaning;
    }
    return (struct meaning){0};
}

struct meaning meaning_of_complaint(struct bytes complaint)
{
    return look_up(complaints, COUNT_OF(complaints), BYTES_ABSENT, complaint);
}

bool complaint_is_hopeless(struct bytes complaint)
{
    return phrase_has_one_of(
        complaint, "eacce|erof|read only file system|please install|not installed|"
                   "command not found|econnrefused|enotfound|eai again|getaddrinfo|"
                   "connection refused|could not resolve|name resolution|not implemented");
}

bool complaint_is_about_rate(struct bytes complaint)
{
    return phrase_has_one_of(complaint,
                             "rate limit|rate limited|ratelimit|rate exceeded|throttled|"
                             "too many request|too many call|slow down|try again in|retry after");
}

bool name_is_free_text(struct bytes name)
{
    return ends_with_one_of(name, "text|content|body|message|description|query|pattern|input|data|"
                                  "value|string|prompt|comment|type");
}

bool name_is_incidental(struct bytes name)
{
    return phrase_has_any(name,
                          "limit offset cursor sort max min timeout count verbose pretty skip "
                          "exclude ignore dry") ||
           ends_with_one_of(name, "page|page size|page token|order|order by|direction|line");
}

bool name_fixes_flag(struct bytes name, bool *value)
{
    *value = phrase_has_any(name, "confirm confirmed confirmation acknowledge accept");
    return *value || phrase_has_any(name, "dry dryrun preview simulate");
}

bool name_chooses_action(struct bytes name)
{
    return ends_with_one_of(name, "action|operation|op|mode|command|subcommand|method");
}

bool word_is_id(struct bytes word)
{
    return phrase_has_any(word, "id pid uuid guid identifier handle number sha hash token");
}

bool word_is_name(struct bytes word)
{
    return phrase_has_any(word, "name key slug title uri filename");
}
