#include "base/url.h"

#include "../support/unit.h"

static void assert_part(struct bytes got, const char *wanted)
{
    assert_int_equal(got.data != NULL, wanted != NULL);
    assert_bytes(got, wanted ? wanted : "");
}

static void text_is_split_as_rfc_3986_says(void **state)
{
    static const struct {
        const char *text, *scheme, *user, *host, *port, *path, *query, *fragment;
    } rows[] = {
        {"foo://example.com:8042/over/there?name=ferret#nose", "foo", NULL, "example.com", "8042",
         "/over/there", "name=ferret", "nose"},
        {"urn:example:animal", "urn", NULL, NULL, NULL, "example:animal", NULL, NULL},
        {"https://me:a@b@example.com?x=/y", "https", "me:a@b", "example.com", NULL, "", "x=/y",
         NULL},
        {"http://[::1]:81/", "http", NULL, "::1", "81", "/", NULL, NULL},
        {"http://a.example#@localhost", "http", NULL, "a.example", NULL, "", NULL, "@localhost"},
        {"file:///etc/passwd", "file", NULL, "", NULL, "/etc/passwd", NULL, NULL},
        {"//a.example/b", NULL, NULL, "a.example", NULL, "/b", NULL, NULL},
        {"/next?to=http://a.example", NULL, NULL, NULL, NULL, "/next", "to=http://a.example", NULL},
        {"", NULL, NULL, NULL, NULL, "", NULL, NULL},
    };

    (void)state;
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        struct url url = url_split(bytes_of(rows[row].text));

        assert_part(url.scheme, rows[row].scheme);
        assert_part(url.user, rows[row].user);
        assert_part(url.host, rows[row].host);
        assert_part(url.port, rows[row].port);
        assert_part(url.path, rows[row].path);
        assert_part(url.query, rows[row].query);
        assert_part(url.fragment, rows[row].fragment);
    }
}

static void text_may_begin_with_its_authority(void **state)
{
    (void)state;
    assert_bytes(url_split_at_authority(BYTES("a.example:8080/b")).address, "a.example:8080");
    assert_bytes(url_split_at_authority(BYTES("git@a.example:b/c.git")).host, "a.example");
    assert_bytes(url_split_at_authority(BYTES("a.example\\@b.example")).host, "a.example");
}

static void only_a_url_that_every_client_reads_alike_is_of_the_web(void **state)
{
    static const struct {
        const char *text;
        uint16_t port; /* 0 if it is not */
        bool is_loopback;
    } rows[] = {
        {"https://a.example", 443, false},
        {"HTTP://LocalHost:/", 80, true},
        {"http://[::1]/mcp?x", 80, true},
        {"http://localhost@a.example:81", 81, false},
        {"http://localhost.a.example", 80, false},
        {"http://localhost\\@a.example", 0, false},
        {"http://[::1]a.example", 0, false},
        {"http://a.example:65536/", 0, false},
        {"http:///mcp", 0, false},
        {"ftp://a.example:21", 0, false},
    };

    (void)state;
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        struct url url = url_split(bytes_of(rows[row].text));

        assert_int_equal(url_is_web(&url) ? url_port(&url) : 0, rows[row].port);
        assert_int_equal(url_is_web(&url) && url_is_loopback(&url), rows[row].is_loopback);
    }
}

static void escapes_are_undone_and_broken_ones_stay(void **state)
{
    struct buffer out = {0};

    (void)state;
    url_unescape(&out, BYTES("a%20b%2fc%zz%4%41"));
    assert_bytes(buffer_bytes(&out), "a b/c%zz%4A");
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_split_as_rfc_3986_says),
        cmocka_unit_test(text_may_begin_with_its_authority),
        cmocka_unit_test(only_a_url_that_every_client_reads_alike_is_of_the_web),
        cmocka_unit_test(escapes_are_undone_and_broken_ones_stay),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
