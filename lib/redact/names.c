#include "redact/names.h"

#include "redact/looks.h"
#include "step/placeholder.h"

enum {
    NAME_LIMIT = 96,
    BASE64_NAME_MINIMUM = 20,
};

struct secret_word {
    const char *word;
    struct secrecy secrecy;
    bool glued; /* it also counts at the end of a longer word, as in PGPASSWORD */
};

static const struct secret_word secret_words[] = {
    {"password", {SUSPECT_ALWAYS, "password"}, true},
    {"passwords", {SUSPECT_ALWAYS, "password"}, true},
    {"passwd", {SUSPECT_ALWAYS, "password"}, true},
    {"passphrase", {SUSPECT_ALWAYS, "password"}, true},
    {"passcode", {SUSPECT_ALWAYS, "password"}, false},
    {"passwort", {SUSPECT_ALWAYS, "password"}, true},
    {"kennwort", {SUSPECT_ALWAYS, "password"}, true},
    {"wachtwoord", {SUSPECT_ALWAYS, "password"}, true},
    {"senha", {SUSPECT_ALWAYS, "password"}, false},
    {"mnemonic", {SUSPECT_ALWAYS, "password"}, false},
    {"pass", {SUSPECT_UNLESS_COUNT, "password"}, false},
    {"dbpass", {SUSPECT_ALWAYS, "password"}, true},
    {"rootpw", {SUSPECT_ALWAYS, "password"}, false},
    {"bindpw", {SUSPECT_ALWAYS, "password"}, false},
    {"pw", {SUSPECT_UNLESS_COUNT, "password"}, false},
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
    {"verifier", {SUSPECT_IF_RANDOM_TEXT, "token"}, false},
    {"pat", {SUSPECT_IF_RANDOM, "token"}, false},
    {"apikey", {SUSPECT_ALWAYS, "key"}, true},
    {"accesskey", {SUSPECT_ALWAYS, "key"}, true},
    {"secretkey", {SUSPECT_ALWAYS, "key"}, true},
    {"privatekey", {SUSPECT_ALWAYS, "key"}, true},
    {"key", {SUSPECT_IF_RANDOM, "key"}, false},
    {"keys", {SUSPECT_IF_RANDOM_TEXT, "key"}, false},
};

/* Two words that name a secret only together. The rarer one is the cue. */
static const struct {
    const char *first;
    const char *second;
    const char *cue;
} secret_pairs[] = {
    {" backup mnemonic pass recovery secret seed ", " phrase ", "phrase"},
    {" recovery ", " code codes ", "recovery"},
    {" backup ", " code codes ", "backup"},
};

/* "Password" in other languages, where it cannot be split into ASCII words. It ends the name. */
static const char *const foreign_words[] = {
    "traseña", "密码", "密碼", "パスワード", "비밀번호", "пароль", "Пароль",
};

/* "pw" is too short for a cue, so it is looked for with what can follow a name. */
static const char *const short_cues[] = {"pw=", "pw:", "pw\"", "pw'",  "pw\\",
                                         "pw ", "pw,", "pw\t", "pw\n", "pw\r"};

/* Before a secret word, these make the name that of an action or a question. */
static const char verbs[] =
    " ask change delete forgot get has hide is list need needs read require "
    "requires reset rotate show use validate verify ";

/* Before "key" or "token", these leave no doubt... */
static const char guarding[] =
    " access account admin api app auth bearer bot client consumer csrf decryption deploy "
    "encryption functions hmac license licence master oauth personal private refresh secret "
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
    " account age alg algorithm arn at attempts command count created date description digest dir "
    "domain email enabled encoding encryption endpoint enum env error exp expires expiry field "
    "file filename fingerprint format hasher header hint host hostname id ids in input issuer kind "
    "label length limit login max message method min mode name names param path pattern policy "
    "port "
    "prefix prompt provider ref regex region required role rule rules schema scheme scope scopes "
    "size source status stdin store time timeout timestamp title ttl type uri url user username "
    "var version ";

/* Like those, these end the name of a setting that people choose in words. */
static const char setting_words[] =
    " addr address app backend branch browser bucket channel class cluster context currency "
    "database db debug directory driver editor engine environment features flags folder home "
    "hosts image index lang language level locale location logname model namespace options "
    "origin origins owner package paths platform profile project protocol repo repository root "
    "server service shell stage table term theme timezone tools toolsets transport tz zone ";

/* The members of an object that hold the value of the thing that the object is. */
static const char holding[] = " const data default example examples secretvalue stringvalue text "
                              "value values ";

/* Each cue slows the search, and "privatekey" is found by its "key". */
static bool needs_cue(struct bytes word)
{
    return bytes_is(word, "key") || bytes_is(word, "pass") ||
           !(bytes_ends(word, "key") || bytes_ends(word, "pass") || bytes_ends(word, "pw"));
}

void names_add_cues(struct cues *cues, const struct words *user_keys)
{
    for (size_t row = 0; row < COUNT_OF(secret_words); row++) {
        if (needs_cue(bytes_of(secret_words[row].word)))
            cues_add(cues, secret_words[row].word, CUE_NAME, row);
    }

    for (size_t row = 0; row < COUNT_OF(secret_pairs); row++)
        cues_add(cues, secret_pairs[row].cue, CUE_NAME, row);

    for (size_t row = 0; row < COUNT_OF(foreign_words); row++)
        cues_add(cues, foreign_words[row], CUE_NAME, row);

    for (size_t row = 0; row < COUNT_OF(short_cues); row++)
        cues_add(cues, short_cues[row], CUE_NAME, row);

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

static bool is_secret_pair(struct bytes first, struct bytes second)
{
    for (size_t row = 0; row < COUNT_OF(secret_pairs); row++) {
        if (looks_listed(second, secret_pairs[row].second) &&
            looks_listed(first, secret_pairs[row].first))
            return true;
    }

    return false;
}

static struct secrecy qualify(const struct secret_word *entry, struct bytes before)
{
    struct secrecy secrecy = entry->secrecy;
    bool is_key = secrecy_is(secrecy, "key");
    bool is_token = strcmp(entry->word, "token") == 0;

    if (looks_listed(before, verbs))
        return secrecy_at_most(secrecy, SUSPECT_UNLESS_PLAIN);

    if (secrecy.suspicion == SUSPECT_ALWAYS)
        return secrecy;

    if (looks_listed(before, harmless))
        secrecy.suspicion = SUSPECT_NEVER;
    else if (((is_key || is_token) && looks_listed(before, guarding)) ||
             (secrecy.suspicion == SUSPECT_UNLESS_COUNT && before.size))
        secrecy.suspicion = SUSPECT_ALWAYS;
    else if (is_key && before.size == 0)
        secrecy.suspicion = SUSPECT_IF_RANDOM_TEXT;

    return secrecy;
}

static struct secrecy sense_of_words(struct bytes name)
{
    struct secrecy secrecy = {0};
    struct bytes before = {0};

    for (struct bytes word; (word = name_take_word(&name)).size; before = word) {
        const struct secret_word *entry = find_word(word);

        if (entry)
            secrecy = qualify(entry, before);
        else if (is_secret_pair(before, word))
            secrecy = (struct secrecy){SUSPECT_ALWAYS, "password"};
        else if (secrecy.suspicion && looks_listed(word, describing))
            secrecy.suspicion = SUSPECT_NEVER;
        else if (secrecy.suspicion && !looks_listed(word, neutral))
            secrecy =
                secrecy_at_most(secrecy, secrecy_is(secrecy, "password") ? SUSPECT_UNLESS_PLAIN
                                                                         : SUSPECT_IF_RANDOM);
    }

    return secrecy;
}

/* A key can be a sentence, a path, a placeholder or base64, and then it names nothing. */
static bool can_be_name(struct bytes name)
{
    return name.size <= NAME_LIMIT && !bytes_starts(name, "/") && !placeholder_at(name).data &&
           (name.size < BASE64_NAME_MINIMUM || bytes_has_any(name, "_-.") || !looks_random(name));
}

struct secrecy names_secrecy(struct bytes name, const struct words *user_keys)
{
    for (size_t index = 0; user_keys && index < user_keys->count; index++) {
        if (bytes_is_ignoring_case(name, user_keys->items[index]))
            return (struct secrecy){SUSPECT_ALWAYS, "secret"};
    }

    /* A shell's own variables hold directories. */
    if (!can_be_name(name) || bytes_is(name, "PWD") || bytes_is(name, "OLDPWD"))
        return (struct secrecy){0};

    for (size_t row = 0; row < COUNT_OF(foreign_words); row++) {
        if (bytes_ends(name, foreign_words[row]))
            return (struct secrecy){SUSPECT_ALWAYS, "password"};
    }

    return sense_of_words(name);
}

struct secrecy names_secrecy_of_control(struct bytes label)
{
    struct bytes name = {0};
    bool is_control = false;

    for (struct bytes word, rest = bytes_head(label, NAME_LIMIT);
         (word = name_take_word(&rest)).size;) {
        is_control = looks_listed(word, " box field input text textbox ");
        if (!is_control)
            name = bytes_between(label.data, bytes_end(word));
    }

    return is_control && name.size ? names_secrecy(name, NULL) : (struct secrecy){0};
}

struct bytes names_last_word(struct bytes name)
{
    struct bytes last = {0};

    for (struct bytes word; (word = name_take_word(&name)).size;)
        last = word;

    return last;
}

struct secrecy names_inherit(struct secrecy outer, struct bytes name)
{
    if (outer.suspicion == SUSPECT_NEVER || looks_listed(name, holding))
        return outer;

    if (outer.suspicion < SUSPECT_UNLESS_PLAIN || looks_listed(names_last_word(name), describing))
        return (struct secrecy){0};

    return (struct secrecy){SUSPECT_UNLESS_PLAIN, outer.kind};
}

bool names_is_setting(struct bytes name)
{
    struct bytes last = names_last_word(name);

    return looks_listed(last, describing) || looks_listed(last, setting_words);
}

bool names_is_phrase(struct bytes name)
{
    for (struct bytes word; (word = name_take_word(&name)).size;) {
        if (looks_listed(word, " mnemonic passphrase phrase "))
            return true;
    }

    return false;
}
