/* Which parts of a variable, a command line or a file are not plainly no secret. */
#include "../support/unit.h"

#include "base/buffer.h"
#include "redact/parts.h"

#define KEY "-----BEGIN PRIVATE KEY-----\nMC4CAQAwBQYDK2VwBCIEIA\n-----END PRIVATE KEY-----"

struct sample {
    const char *name;
    const char *text;
    const char *secrets; /* with a bar after each */
};

static void expect_parts(const struct sample *samples,
                         void (*find)(struct secret_parts *, struct bytes, struct bytes))
{
    for (const struct sample *sample = samples; sample->text; sample++) {
        struct secret_parts parts = {0};
        struct buffer found = {0};

        find(&parts, bytes_of(sample->name), bytes_of(sample->text));
        for (size_t index = 0; index < parts.count; index++)
            buffer_printf(&found, "%.*s|", BYTES_PRINTF(parts.items[index].text));

        assert_string_equal(buffer_string(&found), sample->secrets);
        buffer_free(&found);
        free(parts.items);
    }
}

static void a_variable_is_secret_unless_it_plainly_is_not(void **state)
{
    static const struct sample samples[] = {
        {"DB_PW", "hunter7", "hunter7|"},
        {"PASSWORD", "a,b;c d#e", "a,b;c d#e|"},
        {"ACME_LICENCE", "q7Zk2LmP9xWv", "q7Zk2LmP9xWv|"},
        {"DATABASE_URL", "postgres://app:s3cr3tpw@db.example/app", "s3cr3tpw|"},
        {"CONNECTION", "Server=db;Password=s3cr3tpw;Pooling=true", "s3cr3tpw|"},
        {"HEADERS", "{\"Authorization\": \"Bearer q7Zk2LmP9xWv\"}", "q7Zk2LmP9xWv|"},
        {"SIGNING", KEY, KEY "|"},
        {"PORT", "8080", ""},
        {"LOG_LEVEL", "debug", ""},
        {"NODE_ENV", "production", ""},
        {"DATA", "/var/lib/notes", ""},
        {"API_URL", "https://api.example/v1", ""},
        {"API_KEY", "${API_KEY}", ""},
        {0},
    };

    (void)state;
    expect_parts(samples, parts_of_variable);
}

static void a_command_line_gives_only_its_credentials(void **state)
{
    static const struct sample samples[] = {
        {"--token", "hunter7", "hunter7|"},
        {"node", "--api-key=q7Zk2LmP9xWv", "q7Zk2LmP9xWv|"},
        {"node", "https://hooks.example/mcp/q7Zk2LmP9xWv4RtY8uNb/sse", "q7Zk2LmP9xWv4RtY8uNb|"},
        {"--port", "8080", ""},
        {"npx", "@acme/server-k8s@1.2.3", ""},
        {"node", "/opt/server/dist/index.js", ""},
        {0},
    };

    (void)state;
    expect_parts(samples, parts_of_argument);
}

static void each_form_of_file_gives_its_values(void **state)
{
    static const struct sample samples[] = {
        {".env", "\xEF\xBB\xBF# shop\r\nPORT=80\r\n\r\nexport DB_PW='a b#c' # main\r\n", "a b#c|"},
        {".env", "# OLD_TOKEN=q7Zk2LmP9xWv\nKEY=\"" KEY "\"\n", "q7Zk2LmP9xWv|" KEY "|"},
        {"credentials", "[default]\naws_secret_access_key = q7Zk2LmP9xWv\n", "q7Zk2LmP9xWv|"},
        {"a.json", "{\"type\": \"user\", \"auth\": {\"password\": \"hunter7\"}}", "hunter7|"},
        {"a.yml", "db:\n  host: localhost\n  password: hunter7\n", "hunter7|"},
        {"a.xml", "<server>\n<password>hunter7</password>\n</server>", "hunter7|"},
        {".npmrc", "//packages.example/:_authToken=q7Zk2LmP9xWv\nfund=false", "q7Zk2LmP9xWv|"},
        {".pgpass", "localhost:5432:shop:app:hunter7\n", "hunter7|"},
        {"db_password.txt", "hunter7\n", "hunter7|"},
        {"signing.pem", KEY "\n", KEY "|"},
        {"ca.pem", "-----BEGIN CERTIFICATE-----\nMIIBq7Zk2LmP9xWv\n-----END CERTIFICATE-----\n",
         ""},
        {0},
    };

    (void)state;
    expect_parts(samples, parts_of_file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variable_is_secret_unless_it_plainly_is_not),
        cmocka_unit_test(a_command_line_gives_only_its_credentials),
        cmocka_unit_test(each_form_of_file_gives_its_values),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
