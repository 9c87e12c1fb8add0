#include "redact/shapes.h"

#include "base/memory.h"
#include "mcpsift/bytes.h"
#include "redact/looks.h"
#include "redact/suspects.h"

enum {
    SIGNATURE_REACH = 64,
};

enum caution {
    ANYWHERE,      /* the prefix is so rare that it may be glued to other text */
    AT_WORD_START, /* no letter or digit may precede it */
    IF_RANDOM,     /* ...and the rest must not be made of words, as in "sk-learn-style-estimator" */
    IF_FILLED_IN,  /* a person chooses it, so it may be a stand-in such as `$PASSWORD` */
    INSIDE,        /* the prefix is a signature in the middle of the token */
    NEVER,         /* no token: passed over, so that it is not searched again from within */
};

/* `rest` is a pattern for what follows the prefix. If it has a group, only that is secret. */
struct secret_shape {
    const char *kind;
    const char *prefix;
    const char *rest;
    enum caution caution;
};

#define ALNUM "[A-Za-z0-9]"
#define HEX "[0-9a-fA-F]"
#define URL64 "[\\w-]"
#define BASE64 "[A-Za-z0-9+/=]"
#define WORD "[^\\s\"'`]{1,256}+"
#define SQL_VALUE "(?|'([^'\\n]{1,256}+)|\"([^\"\\n]{1,256}+)|([\\w$#]{1,256}+))"

/* USER/PASSWORD. A password with other signs in it is quoted. */
#define ORACLE_LOGIN "[\\w$#]{1,128}+/(?|\"([^\"\\n]{1,256}+)\"|([^\\s@\"']{1,256}+))"

/* A key that was cut short has no END line, and then runs as far as its base64 does. */
#define PEM_REST                                                                                   \
    "[A-Z0-9 ]{0,40}PRIVATE KEY[A-Z ]{0,9}-{4,5}(?:[^-]++|-(?!---)){0,64}+"                        \
    "-{4,5} ?END[A-Z0-9 ]{0,60}-{4,5}"
#define CUT_PEM_REST                                                                               \
    "[A-Z0-9 ]{0,40}PRIVATE KEY[A-Z ]{0,9}-{4,5}(?:\\s*+[\\w-]++: [^\\n]{1,80}+){0,4}+"            \
    "(?:(?:\\s|\\\\[nr])*+" BASE64 "{16,}+)++(?:\\n" BASE64 "++)?"

/* Issuers lengthen their tokens, so most sizes are minimums. */
static const struct secret_shape table[] = {
    {"private-key", "BEGIN ", PEM_REST, ANYWHERE},
    {"private-key", "BEGIN ", CUT_PEM_REST, ANYWHERE},
    {"private-key", "Private-Lines: ", "\\d++\\s++((?:" BASE64 "++\\s*+)+?)Private-MAC", ANYWHERE},
    {"private-key", "AGE-SECRET-KEY-", "[A-Z0-9-]{50,}+", ANYWHERE},
    {"jwt", "eyJ", URL64 "{7,}+(?:\\." URL64 "*+){2}(?:\\." URL64 "{16,}+){0,2}", AT_WORD_START},
    {"jwt", "eyJ", URL64 "{64,}+", NEVER},

    {"github-token", "ghp_", "\\w{30,}+", ANYWHERE},
    {"github-token", "gho_", "\\w{30,}+", ANYWHERE},
    {"github-token", "ghu_", "\\w{30,}+", ANYWHERE},
    {"github-token", "ghs_", "(?:\\d++_eyJ[\\w.-]{30,}+|\\w{30,}+)", IF_RANDOM},
    {"github-token", "ghs_", ALNUM "{36,}+", ANYWHERE},
    {"github-token", "ghr_", "\\w{30,}+", ANYWHERE},
    {"github-token", "github_pat_", "\\w{40,}+", ANYWHERE},
    {"gitlab-token", "glpat-", URL64 "{20,}+(?:\\.\\w++){0,2}", ANYWHERE},
    {"gitlab-token", "glrt-", URL64 "{20,}+(?:\\.\\w++){0,2}", AT_WORD_START},
    {"gitlab-token", "glrtr-", URL64 "{20,}+(?:\\.\\w++){0,2}", AT_WORD_START},
    {"gitlab-token", "glwt-", URL64 "{20,}+", AT_WORD_START},
    {"gitlab-token", "GR1348941", URL64 "{20,}+", AT_WORD_START},
    {"gitlab-token", "gldt-", URL64 "{20,}+", AT_WORD_START},
    {"gitlab-token", "gloas-", URL64 "{20,}+", AT_WORD_START},
    {"gitlab-token", "glcbt-", URL64 "{20,}+(?:\\." URL64 "++){0,2}", AT_WORD_START},
    {"gitlab-token", "glptt-", URL64 "{20,}+", AT_WORD_START},
    {"gitlab-token", "glft-", URL64 "{20,}+", AT_WORD_START},
    {"gitlab-token", "glimt-", URL64 "{20,}+", AT_WORD_START},
    {"gitlab-token", "glagent-", URL64 "{20,}+", AT_WORD_START},
    {"gitlab-token", "glsoat-", URL64 "{20,}+", AT_WORD_START},
    {"gitlab-token", "glffct-", URL64 "{20,}+", AT_WORD_START},
    {"atlassian-token", "ATATT", "[\\w=-]{40,}+", AT_WORD_START},
    {"atlassian-token", "BBDC-", "[\\w+/-]{40,}+", AT_WORD_START},
    {"sourcegraph-token", "sgp_", "\\w{40,}+", IF_RANDOM},
    {"sonarqube-token", "sqa_", HEX "{40}", AT_WORD_START},
    {"sonarqube-token", "sqp_", HEX "{40}", AT_WORD_START},
    {"sonarqube-token", "squ_", HEX "{40}", AT_WORD_START},
    {"circleci-token", "CCIP", "(?:AT|RJ)_\\w{60,}+", ANYWHERE},
    {"buildkite-token", "bkua_", ALNUM "{40,}+", AT_WORD_START},
    {"linear-key", "lin_api_", ALNUM "{32,}+", ANYWHERE},
    {"notion-token", "ntn_", ALNUM "{40,}+", AT_WORD_START},
    {"notion-token", "secret_", ALNUM "{43}\\b", AT_WORD_START},
    {"figma-token", "figd_", URL64 "{36,}+", AT_WORD_START},
    {"airtable-token", "pat", ALNUM "{14}\\." HEX "{64}", AT_WORD_START},
    {"contentful-token", "CFPAT-", URL64 "{43,}+", ANYWHERE},
    {"hubspot-token", "pat-", "(?:eu|na)\\d-[0-9a-f-]{36}", AT_WORD_START},
    {"salesforce-token", "00D", ALNUM "{12,15}!([\\w.]{60,}+)", AT_WORD_START},
    {"apify-token", "apify_api_", ALNUM "{36,}+", ANYWHERE},

    {"aws-key-id", "AKIA", "[A-Z0-9]{16}(?![A-Z0-9])", AT_WORD_START},
    {"aws-key-id", "ASIA", "[A-Z0-9]{16}(?![A-Z0-9])", AT_WORD_START},
    {"aws-key-id", "ABIA", "[A-Z2-7]{16}(?![A-Z0-9])", AT_WORD_START},
    {"aws-key-id", "ACCA", "[A-Z2-7]{16}(?![A-Z0-9])", AT_WORD_START},
    {"aws-secret", "AKIA", "[A-Z0-9]{16}[\\s,:;\"']{1,6}([A-Za-z0-9+/]{40})(?![\\w+/])", ANYWHERE},
    {"aws-secret", "ABSK", BASE64 "{100,}+", AT_WORD_START},
    {"aws-secret", "bedrock-api-key-", BASE64 "{28,}+", ANYWHERE},
    {"google-key", "AIza", URL64 "{35,}+", AT_WORD_START},
    {"google-key", "AQ.Ab8R", URL64 "{46,}+", AT_WORD_START},
    {"google-token", "ya29.", "(?:[a-z]\\.)?" URL64 "{20,}+", AT_WORD_START},
    {"google-token", "1//0", URL64 "{40,}+", IF_RANDOM},
    {"google-secret", "GOCSPX-", URL64 "{24,}+", ANYWHERE},
    {"azure-key", "JQQJ9", "[9DH]" ALNUM "{26,}+={0,2}", INSIDE},
    {"azure-secret", "7Q~", "[\\w~.-]{31,}+", INSIDE},
    {"azure-secret", "8Q~", "[\\w~.-]{31,}+", INSIDE},
    {"alibaba-key", "LTAI", ALNUM "{12,20}\\b", IF_RANDOM},
    {"digitalocean-token", "dop_v1_", HEX "{64}", ANYWHERE},
    {"digitalocean-token", "doo_v1_", HEX "{64}", ANYWHERE},
    {"digitalocean-token", "dor_v1_", HEX "{64}", ANYWHERE},
    {"heroku-key", "HRKU-", URL64 "{36,}+", ANYWHERE},
    {"fly-token", "fo1_", URL64 "{43}", AT_WORD_START},
    {"fly-token", "fm1", "[ar]_" BASE64 "{100,}+", AT_WORD_START},
    {"fly-token", "fm2_", BASE64 "{100,}+", AT_WORD_START},
    {"supabase-key", "sbp_", "(?:oauth_)?" HEX "{40}", AT_WORD_START},
    {"supabase-key", "sb_secret_", URL64 "{20,}+", IF_RANDOM},
    {"planetscale-token", "pscale_", "(?:tkn|oauth|pw)_[\\w=.-]{32,}+", ANYWHERE},
    {"databricks-token", "dapi", HEX "{32}(?:-\\d)?", AT_WORD_START},
    {"mongodb-key", "mdb_sa_sk_", URL64 "{30,}+", ANYWHERE},
    {"prefect-key", "pnu_", ALNUM "{36,}+", AT_WORD_START},
    {"tailscale-key", "tskey-", "[a-z]++-" URL64 "{20,}+", IF_RANDOM},
    {"openshift-token", "sha256~", URL64 "{43}", AT_WORD_START},
    {"vault-token", "hvs.", URL64 "{24,}+", IF_RANDOM},
    {"vault-token", "hvb.", URL64 "{24,}+", IF_RANDOM},
    {"vault-token", "hvr.", URL64 "{24,}+", IF_RANDOM},
    {"terraform-token", ".atlasv1.", "([\\w=-]{60,}+)", ANYWHERE},
    {"pulumi-token", "pul-", HEX "{40}", AT_WORD_START},
    {"doppler-token", "dp.",
     "(?:pt|st|ct|sa|said|scim|audit)\\.(?:[\\w-]{1,35}\\.)?" ALNUM "{40,}+", AT_WORD_START},
    {"onepassword-token", "ops_eyJ", "[\\w+/=-]{100,}+", ANYWHERE},

    {"anthropic-key", "sk-ant-", "[a-z]++\\d\\d-" URL64 "{20,}+", ANYWHERE},
    {"openai-key", "sk-", "(?:proj|svcacct|admin)-" URL64 "{30,}+", AT_WORD_START},
    {"api-key", "sk-", ALNUM "{32,}+", AT_WORD_START},
    {"api-key", "sk-", URL64 "{20,}+", IF_RANDOM},
    {"huggingface-token", "hf_", ALNUM "{34,}+", AT_WORD_START},
    {"huggingface-token", "hf_oauth_", "[\\w.-]{30,}+", IF_RANDOM},
    {"huggingface-token", "api_org_", ALNUM "{34,}+", AT_WORD_START},
    {"nvidia-key", "nvapi-", URL64 "{60,}+", AT_WORD_START},
    {"groq-key", "gsk_", ALNUM "{40,}+", AT_WORD_START},
    {"xai-key", "xai-", ALNUM "{40,}+", AT_WORD_START},
    {"perplexity-key", "pplx-", ALNUM "{40,}+", AT_WORD_START},
    {"replicate-token", "r8_", ALNUM "{37}\\b", AT_WORD_START},
    {"langsmith-key", "lsv2_", "(?:pt|sk)_\\w{32,}+", AT_WORD_START},
    {"pinecone-key", "pcsk_", "\\w{40,}+", IF_RANDOM},
    {"tavily-key", "tvly-", URL64 "{24,}+", IF_RANDOM},

    {"npm-token", "npm_", ALNUM "{36,}+", AT_WORD_START},
    {"npm-token", "npms_", ALNUM "{36,}+", AT_WORD_START},
    {"crates-token", "cio", ALNUM "{32}\\b", IF_RANDOM},
    {"nuget-key", "oy2", "[a-z0-9]{43}\\b", AT_WORD_START},
    {"pypi-token", "pypi-AgE", URL64 "{40,}+", ANYWHERE},
    {"rubygems-key", "rubygems_", HEX "{48}", ANYWHERE},
    {"docker-token", "dckr_", "[po]at_" URL64 "{20,}+", ANYWHERE},
    {"artifactory-key", "AKCp", ALNUM "{60,}+", AT_WORD_START},
    {"artifactory-key", "cmVmd", ALNUM "{59}\\b", AT_WORD_START},

    {"slack-token", "xox", "(?:e\\.xox)?[abeoprscd]-[A-Za-z0-9%-]{16,}+", AT_WORD_START},
    {"slack-token", "xapp-", "\\d-[A-Za-z0-9-]{16,}+", AT_WORD_START},
    {"webhook", "hooks.slack.com", "/(?:services|workflows|triggers)/([\\w/]{20,}+)", ANYWHERE},
    {"webhook", "discord", "(?:app)?\\.com/api/(?:v\\d++/)?webhooks/\\d++/(" URL64 "{40,}+)",
     ANYWHERE},
    {"webhook", "webhook.office.com", "/webhookb2/([\\w@/-]{40,}+)", ANYWHERE},
    {"telegram-token", ":AA", "(?<=\\d{8}:AA)(" URL64 "{32,}+)", ANYWHERE},
    {"sendgrid-key", "SG.", URL64 "{16,32}+\\." URL64 "{32,}+", AT_WORD_START},
    {"brevo-key", "xkeysib-", URL64 "{64,}+", ANYWHERE},
    {"mailgun-key", "key-", HEX "{32}(?<![\\w-]key-.{32})\\b", AT_WORD_START},

    {"stripe-key", "sk_", "(?:live|test|prod)_" ALNUM "{10,}+", AT_WORD_START},
    {"stripe-key", "rk_", "(?:live|test|prod)_" ALNUM "{10,}+", AT_WORD_START},
    {"stripe-key", "rkcs_", "(?:live|test)_" ALNUM "{10,}+", AT_WORD_START},
    {"webhook-secret", "whsec_", BASE64 "{24,}+", AT_WORD_START},
    {"square-token", "sq0", "(?:atp|csp)-" URL64 "{22,}+", AT_WORD_START},
    {"shopify-token", "shp", "(?:at|ca|pa|ss)_" HEX "{32}", AT_WORD_START},

    {"sentry-token", "sntry", "[aimsu]_[\\w+/=]{40,}+", AT_WORD_START},
    {"grafana-token", "glsa_", "\\w{32,}+", AT_WORD_START},
    {"grafana-token", "glc_", BASE64 "{32,}+", AT_WORD_START},
    {"grafana-token", "eyJrIjoi", BASE64 "{70,}+", AT_WORD_START},
    {"posthog-key", "phx_", ALNUM "{43,}+", AT_WORD_START},
    {"dynatrace-token", "dt0", "[cs]\\d\\d\\." ALNUM "{24}\\." ALNUM "{64}", AT_WORD_START},
    {"newrelic-key", "NRAK-", "[A-Z0-9]{27}", AT_WORD_START},
    {"postman-key", "PMAK-", HEX "{24}-" HEX "{34}", ANYWHERE},

    {"password-hash", "$2a$", "\\d\\d\\$[./A-Za-z0-9]{53}", ANYWHERE},
    {"password-hash", "$2b$", "\\d\\d\\$[./A-Za-z0-9]{53}", ANYWHERE},
    {"password-hash", "$2y$", "\\d\\d\\$[./A-Za-z0-9]{53}", ANYWHERE},
    {"password-hash", "$1$", "[\\w./]{1,8}\\$[\\w./]{22}", ANYWHERE},
    {"password-hash", "$apr1$", "[\\w./]{1,8}\\$[\\w./]{22}", ANYWHERE},
    {"password-hash", "$5$", "[\\w./=$]{45,}+", ANYWHERE},
    {"password-hash", "$6$", "[\\w./=$]{80,}+", ANYWHERE},
    {"password-hash", "$7$", "[\\w./$]{55,}+", ANYWHERE},
    {"password-hash", "$y$", "[\\w./$]{60,}+", ANYWHERE},
    {"password-hash", "$argon2", "[\\w+/=,$]{40,}+", ANYWHERE},
    {"password-hash", "pbkdf2_sha", "\\d{1,3}\\$[\\w+/=$]{40,}+", ANYWHERE},
    {"password-hash", "SCRAM-SHA-256$", "[\\w+/=:$]{80,}+", ANYWHERE},

    {"password", "IDENTIFIED ", "(?:WITH \\w++ )?BY (?!RANDOM|VALUES|PASSWORD)" SQL_VALUE,
     IF_FILLED_IN},
    {"password", "identified ", "(?:with \\w++ )?by '([^'\\n]{1,256}+)';", IF_FILLED_IN},
    {"password", "jdbc:oracle:", "\\w{1,8}+:" ORACLE_LOGIN "@", IF_FILLED_IN},
    {"password", "sqlplus ", "(?:-\\w ){0,4}+" ORACLE_LOGIN "(?:@|\\s|$)", IF_FILLED_IN},
    {"password", "machine ", WORD "\\s++login " WORD "\\s++password (" WORD ")", IF_FILLED_IN},
    {"password", ":5432:", "(?:[\\w*-]{1,64}+:){2}(" WORD ")", IF_FILLED_IN},
    {"password", "redis-cli ", "(?i:auth) (?:" WORD " )?(" WORD ")(?:\\r?\\n|$)", IF_FILLED_IN},
    {"password", "htpasswd ", "-(?![a-zA-Z]*n)[a-zA-Z]*b\\w*+ (?:" WORD " ){2}(" WORD ")",
     IF_FILLED_IN},
    {"password", "smbclient ", "(?:" WORD " ){0,4}?-U ?[\\w./\\\\]{1,64}+%(" WORD ")",
     IF_FILLED_IN},
};

size_t shapes_prefix_size(struct bytes value)
{
    size_t longest = 0;

    for (size_t row = 0; row < COUNT_OF(table); row++) {
        if (strlen(table[row].prefix) > longest && bytes_starts(value, table[row].prefix))
            longest = strlen(table[row].prefix);
    }

    return longest;
}

/* Matching */

struct shapes {
    struct pattern *patterns[COUNT_OF(table)];
};

struct shapes *shapes_new(struct cues *cues)
{
    for (size_t row = 0; row < COUNT_OF(table); row++)
        cues_add(cues, table[row].prefix, CUE_SHAPE, row);

    return memory_new(sizeof(struct shapes));
}

void shapes_free(struct shapes *shapes)
{
    for (size_t row = 0; row < COUNT_OF(table); row++)
        pattern_free(shapes->patterns[row]);

    free(shapes);
}

static struct pattern *pattern_of(struct shapes *shapes, size_t row)
{
    if (!shapes->patterns[row]) {
        struct buffer source = {0};
        struct error error = {0};

        /* Without this, PCRE2 first searches the whole text for a character that a match needs. */
        buffer_printf(&source, "(*NO_START_OPT)\\G%s", table[row].rest);
        shapes->patterns[row] = memory_require(pattern_new(buffer_bytes(&source), 0, &error));
        buffer_free(&source);
    }

    return shapes->patterns[row];
}

static void mark_private_key(struct marks *marks, struct bytes text, struct bytes value)
{
    const char *start = value.data;

    while (start > text.data && start[-1] == '-')
        start--;

    /* Every PEM key begins with the same line, so only the lines of its body are looked for again.
     */
    unsigned traits = *start == '-' ? SECRET_BY_SHAPE : SECRET_BY_SHAPE | SECRET_SPREADS;

    value = bytes_between(start, bytes_end(value));
    if (marks_add_new(marks, text, value, "private-key", traits))
        marks_learn_words(marks, value, "private-key");
}

static void mark_token(struct marks *marks, struct bytes text, struct bytes value,
                       const struct secret_shape *shape)
{
    if (shape->caution == INSIDE) {
        struct bytes before = looks_line_before(text, value.data, SIGNATURE_REACH);

        value = bytes_between(looks_last_word(before, "_~.-").data, bytes_end(value));
    }

    if (shape->caution == IF_FILLED_IN)
        suspects_mark(marks, text, value, (struct secrecy){SUSPECT_ALWAYS, shape->kind});
    else if (strcmp(shape->kind, "private-key") == 0)
        mark_private_key(marks, text, value);
    else
        marks_add_new(marks, text, value, shape->kind, SECRET_BY_SHAPE | SECRET_SPREADS);
}

const char *shapes_mark(struct shapes *shapes, struct marks *marks, struct bytes text,
                        const struct cue *cue, const char *place)
{
    const struct secret_shape *shape = &table[cue->row];

    if (shape->caution != ANYWHERE && shape->caution != INSIDE && place > text.data &&
        is_alphanumeric(place[-1]) && is_alphanumeric(*place))
        return place;

    struct pattern *pattern = pattern_of(shapes, cue->row);
    size_t offset = (size_t)(place - text.data) + cue->text.size;
    enum pattern_result result = pattern_search(pattern, text, offset);

    if (result == PATTERN_NO_MATCH)
        return place;

    struct bytes rest =
        result == PATTERN_MATCH ? pattern_group(pattern, 0) : bytes_from(text, offset);
    struct bytes group = pattern_group(pattern, 1);

    if (shape->caution != NEVER && (shape->caution != IF_RANDOM || looks_random(rest)))
        mark_token(marks, text, group.data ? group : bytes_between(place, bytes_end(rest)), shape);

    return bytes_end(rest);
}
