#include "redact/names.h"

#include "base/digest.h"
#include "redact/looks.h"
#include "step/placeholder.h"

enum {
    NAME_LIMIT = 96,
    CODE_MINIMUM = 4,
    UNLESS_PLAIN_MINIMUM = 6,
    KEY_MINIMUM = 16,
};

struct secret_word {
    const char *word;
    struct sense sense;
    bool glued; /* it also counts at the end of a longer word, as in PGPASSWORD */
};

static const struct secret_word secret_words[] = {
    {"password", {SUSPECT_ALWAYS, "password"}, true},
    {"passwords", {SUSPECT_ALWAYS, "password"}, true},
    {"passwd", {SUSPECT_ALWAYS, "password"}, true},
    {"passphrase", {SUSPECT_ALWAYS, "password"}, true},
    {"passcode", {SUSPECT_ALWAYS, "password"}, false},
    {"pass", {SUSPECT_ALWAYS, "password"}, false},
    {"sshpass", {SUSPECT_IF_RANDOM, "password"}, false},
    {"storepass", {SUSPECT_ALWAYS, "password"}, true},
    {"keypass", {SUSPECT_ALWAYS, "password"}, true},
    {"requirepass", {SUSPECT_ALWAYS, "password"}, false},
    {"pwd", {SUSPECT_ALWAYS, "password"}, true},
    {"psk", {SUSPECT_UNLESS_PLAIN, "password"}, false},
    {"pin", {SUSPECT_IF_CODE, "pin"}, false},
    {"otp", {SUSPECT_IF_CODE, "pin"}, true},
    {"cvv", {SUSPECT_ALWAYS, "pin"}, false},
    {"cvc", {SUSPECT_ALWAYS, "pin"}, false},
    {"secret", {SUSPECT_ALWAYS, "secret"}, true},
    {"secrets", {SUSPECT_UNLESS_PLAIN, "secret"}, false},
    {"credential", {SUSPECT_UNLESS_PLAIN, "secret"}, false},
    {"credentials", {SUSPECT_UNLESS_PLAIN, "secret"}, false},
    {"creds", {SUSPECT_UNLESS_PLAIN, "secret"}, false},
    {"authorization", {SUSPECT_UNLESS_PLAIN, "authorization"}, false},
    {"auth", {SUSPECT_IF_RANDOM, "authorization"}, false},
    {"bearer", {SUSPECT_UNLESS_PLAIN, "authorization"}, false},
    {"cookie", {SUSPECT_UNLESS_PLAIN, "cookie"}, false},
    {"cookies", {SUSPECT_UNLESS_PLAIN, "cookie"}, false},
    {"jsessionid", {SUSPECT_IF_RANDOM, "cookie"}, false},
    {"phpsessid", {SUSPECT_IF_RANDOM, "cookie"}, false},
    {"token", {SUSPECT_UNLESS_PLAIN, "token"}, true},
    {"tokens", {SUSPECT_IF_RANDOM, "token"}, false},
    {"jwt", {SUSPECT_IF_RANDOM, "token"}, false},
    {"pat", {SUSPECT_IF_RANDOM, "token"}, false},
    {"apikey", {SUSPECT_ALWAYS, "key"}, true},
    {"accesskey", {SUSPECT_ALWAYS, "key"}, true},
    {"secretkey", {SUSPECT_ALWAYS, "key"}, true},
    {"privatekey", {SUSPECT_ALWAYS, "key"}, true},
    {"key", {SUSPECT_IF_RANDOM, "key"}, false},
    {"keys", {SUSPECT_IF_RANDOM_TEXT, "key"}, false},
};

/* Before "key" or "token", these leave no doubt... */
static const char guarding[] =
    " access account admin api app auth bearer bot client consumer csrf decryption deploy "
    "encryption functions hmac id license licence master oauth personal private refresh secret "
    "security service session signing ssh subscription xsrf ";

/* ...and these say that it only names or orders something. */
static const char harmless[] =
    " bos bucket cache cancel cancellation change continuation cursor dedup dedupe delta end eos "
    "first foreign group hash host idempotence idempotency index issue item last lookup map max "
    "message next node object pad page pagination parent partition prev previous primary progress "
    "project pub public publishable range record resource resume resumption routing row second "
    "shard site sort start stop sync unique unk ";

/* After a secret word, these change nothing... */
static const char neutral[] = " b base confirm confirmation data dev hash hex live new old pem "
                              "plain prod production raw staging str string test text value ";

/* ...and these make it a fact about the secret, or about its owner. */
static const char describing[] =
    " account alg algorithm arn at count created date description digest dir domain email enabled "
    "endpoint enum env expires expiry field file filename fingerprint format header host hostname "
    "id ids in issuer kind label length limit login message method mode name names param path "
    "pattern policy port prefix provider ref region required role schema scheme scope scopes size "
    "source status stdin time timestamp title ttl type uri url user username var version ";

/* The members of an object that hold the value of the thing that the object is. */
static const char holding[] = " const data default example examples secretvalue stringvalue text "
                              "value values ";

static const char stand_ins[] =
    " any bool boolean disabled empty enabled fail false hidden include int masked n/a nil no none "
    "null number object off ok omit on optional redacted required same-origin str string true "
    "undefined unset yes ";

/* Defaults and our own words: replacing one everywhere would ruin a report and give it away. */
static const char common_values[] =
    " administrator changeme declared default development example inferred localhost mariadb "
    "mongodb observed oracle passphrase password postgres postgresql production rabbitmq secret "
    "server testing ";

void names_add_cues(struct cues *cues, const struct words *user_keys)
{
    for (size_t row = 0; row < COUNT_OF(secret_words); row++)
        cues_add(cues, secret_words[row].word, CUE_NAME, row);

    for (size_t row = 0; row < user_keys->count; row++)
        cues_add(cues, user_keys->items[row], CUE_NAME, row);
}

static const struct secret_word *find_word(struct bytes word)
{
    for (size_t row = 0; row < COUNT_OF(secret_words); row++) {
        const struct secret_word *entry = &secret_words[row];
        size_t size = strlen(entry->word);

        if (word.size >= size && (entry->glued || word.size == size) &&
            bytes_is_ignoring_case(bytes_from(word, word.size - size), entry->word))
            return entry;
    }

    return NULL;
}

static struct sense qualify(const struct secret_word *entry, struct bytes before)
{
    struct sense sense = entry->sense;
    bool is_key = strcmp(sense.kind, "key") == 0;

    if (sense.suspicion == SUSPECT_ALWAYS && strcmp(entry->word, "pass") != 0)
        return sense;

    if (looks_listed(before, harmless))
        sense.suspicion = SUSPECT_NEVER;
    else if ((is_key || strcmp(entry->word, "token") == 0) && looks_listed(before, guarding))
        sense.suspicion = SUSPECT_ALWAYS;
    else if (is_key && before.size == 0)
        sense.suspicion = SUSPECT_IF_RANDOM_TEXT;

    return sense;
}

struct sense names_sense(struct bytes name, const struct words *user_keys)
{
    struct sense sense = {0};
    struct bytes before = {0};

    for (size_t index = 0; user_keys && index < user_keys->count; index++)
        if (bytes_is_ignoring_case(name, user_keys->items[index]))
            return (struct sense){SUSPECT_ALWAYS, "secret"};

    /* A key can be a sentence or a path, and then it names nothing. */
    if (name.size > NAME_LIMIT || bytes_starts(name, "/"))
        return sense;

    for (struct bytes word; (word = looks_next_part(&name)).size; before = word) {
        const struct secret_word *entry = find_word(word);

        if (entry) {
            sense = qualify(entry, before);
        } else if (sense.suspicion && looks_listed(word, describing)) {
            sense.suspicion = SUSPECT_NEVER;
        } else if (sense.suspicion > SUSPECT_IF_RANDOM && !looks_listed(word, neutral)) {
            sense.suspicion = SUSPECT_IF_RANDOM;
        }
    }

    return sense;
}

struct sense names_sense_of_control(struct bytes label)
{
    struct bytes name = {0};
    bool is_control = false;

    for (struct bytes word, rest = bytes_head(label, NAME_LIMIT);
         (word = looks_next_part(&rest)).size;) {
        is_control = looks_listed(word, " box field input text textbox ");
        if (!is_control)
            name = bytes_between(label.data, end_of(word));
    }

    return is_control && name.size ? names_sense(name, NULL) : (struct sense){0};
}

struct sense names_inherit(struct sense outer, struct bytes name)
{
    struct bytes last = {0};

    if (outer.suspicion == SUSPECT_NEVER || looks_listed(name, holding))
        return outer;

    for (struct bytes word; (word = looks_next_part(&name)).size;)
        last = word;

    if (outer.suspicion < SUSPECT_UNLESS_PLAIN || looks_listed(last, describing))
        return (struct sense){0};

    return (struct sense){SUSPECT_UNLESS_PLAIN, outer.kind};
}

bool names_is_scheme(struct bytes word)
{
    return looks_listed(word, " apikey aws4-hmac-sha256 basic bearer bot digest dpop key negotiate "
                              "ntlm oauth ssws token ");
}

/* `$NAME`, `${NAME}`, `%s`, `<password>`, `{{secret}}`, `****`, or the name of a variable. */
static bool is_stand_in(struct bytes value)
{
    struct bytes rest = bytes_from(value, 1);
    char first = value.data[0];
    char last = value.data[value.size - 1];
    bool is_word = looks_take_word(rest, "_").size == rest.size && looks_plain(rest);
    size_t filler = 0;

    while (filler < value.size && is_one_of(value.data[filler], "*xX.?-_ []{}"))
        filler++;

    if (filler == value.size || placeholder_at(value).data || looks_listed(value, stand_ins) ||
        looks_listed(value, " %s %v [redacted] ") || bytes_starts(value, "%s:") ||
        bytes_starts(value, "{0}"))
        return true;

    if (first == '$')
        return is_word || bytes_starts(rest, "{") || bytes_starts(rest, "(");

    if ((first == '<' && last == '>') || (first == '{' && last == '}') ||
        (first == '%' && last == '%'))
        return looks_plain(bytes_head(rest, value.size - 2)) || bytes_starts(rest, "{");

    return is_word && is_upper(first) && is_upper(last) && memchr(value.data, '_', value.size) &&
           names_sense(value, NULL).suspicion;
}

static bool has_blank(struct bytes value)
{
    for (size_t index = 0; index < value.size; index++)
        if (is_blank(value.data[index]))
            return true;

    return false;
}

static bool fits(struct bytes value, struct sense sense)
{
    if (value.size == 0 || is_stand_in(value) || looks_like_path(value))
        return false;

    /* A URL has secret parts of its own, which are found as such. */
    bool is_url = bytes_contains(bytes_head(value, KEY_MINIMUM), "://");

    switch (sense.suspicion) {
    case SUSPECT_NEVER:
        return false;
    case SUSPECT_IF_CODE:
        return value.size >= CODE_MINIMUM && looks_numeric(value);
    case SUSPECT_IF_RANDOM_TEXT:
        return value.size >= KEY_MINIMUM && looks_take_word(value, "_-+=").size == value.size &&
               looks_random(value) && !looks_like_id(value) && !looks_numeric(value);
    case SUSPECT_IF_RANDOM:
        return looks_random(value) && !looks_numeric(value) && !is_url;
    case SUSPECT_UNLESS_PLAIN:
        if (has_blank(value))
            return memchr(value.data, '=', value.size) != NULL;
        return value.size >= UNLESS_PLAIN_MINIMUM && !is_url &&
               (!looks_plain(value) ||
                (value.size >= KEY_MINIMUM && looks_take_word(value, "").size == value.size));
    case SUSPECT_ALWAYS:
        break;
    }

    return !looks_numeric(value) || value.size >= CODE_MINIMUM - 1;
}

/* Basic authentication is USER:PASSWORD in base64. */
static void learn_basic_password(struct marks *marks, struct bytes value)
{
    struct buffer decoded = {0};

    if (base64_decode(&decoded, value)) {
        struct bytes password = buffer_bytes(&decoded);

        bytes_cut(&password, ':');
        if (password.size && !looks_listed(password, common_values))
            secrets_add(marks->secrets, password, "password", SECRET_SPREADS);
    }

    buffer_free(&decoded);
}

struct mark *names_mark(struct marks *marks, struct bytes text, struct bytes value,
                        struct sense sense)
{
    if (sense.suspicion == SUSPECT_NEVER)
        return NULL;

    struct bytes rest = value = bytes_trim(value);
    struct bytes scheme = bytes_cut(&rest, ' ');

    if (rest.size && names_is_scheme(scheme) && strcmp(sense.kind, "password") != 0) {
        value = bytes_trim(rest);
        if (!has_blank(value) && sense.suspicion == SUSPECT_UNLESS_PLAIN)
            sense.suspicion = SUSPECT_ALWAYS;
    }

    if (!fits(value, sense))
        return NULL;

    struct mark *mark = marks_add_new(marks, text, value, sense.kind,
                                      looks_listed(value, common_values) ? 0 : SECRET_SPREADS);

    if (mark && (has_blank(value) || strcmp(sense.kind, "cookie") == 0))
        marks_learn_words(marks, value, sense.kind);

    if (mark && strcmp(sense.kind, "authorization") == 0)
        learn_basic_password(marks, value);

    return mark;
}
