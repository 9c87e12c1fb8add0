#include <fnmatch.h>

#include "../support/unit.h"
#include "base/path.h"
#include "judge/policy/glob.h"

static void add_random(struct buffer *out, uint64_t *seed, const char *const *pieces, size_t count)
{
    for (uint64_t left = 1 + chance_below(seed, 6); left; left--)
        buffer_add_string(out, pieces[chance_below(seed, count)]);
}

static const char *const pattern_pieces[] = {"a", "b", "ab", ".", "*", "?", "\\*", "\\\\", "\\a"};
static const char *const text_pieces[] = {"a", "a", "b", "ab", ".", "*", "\\"};

static bool set_has(const struct glob_set *set, const char *path, const void *value)
{
    struct glob_matches matches = {0};
    bool found = false;

    glob_set_match(set, bytes_of(path), &matches);
    for (size_t index = 0; index < matches.count; index++)
        found |= matches.items[index] == value;

    glob_matches_free(&matches);
    return found;
}

static void a_set_of_names_agrees_with_fnmatch(void **state)
{
    enum {
        PATTERN_COUNT = 200
    };
    struct buffer patterns[PATTERN_COUNT] = {0};
    struct buffer text = {0};
    struct glob_set set = {0};
    uint64_t seed = 1;
    size_t matched = 0;

    (void)state;
    for (size_t index = 0; index < PATTERN_COUNT; index++) {
        add_random(&patterns[index], &seed, pattern_pieces, COUNT_OF(pattern_pieces));
        glob_set_add(&set, buffer_bytes(&patterns[index]), &patterns[index]);
    }

    for (int round = 0; round < 150; round++) {
        buffer_clear(&text);
        add_random(&text, &seed, text_pieces, COUNT_OF(text_pieces));

        for (size_t index = 0; index < PATTERN_COUNT; index++) {
            bool wanted = fnmatch(buffer_string(&patterns[index]), buffer_string(&text), 0) == 0;

            assert_int_equal(glob_match(buffer_bytes(&patterns[index]), buffer_bytes(&text)),
                             wanted);
            assert_int_equal(set_has(&set, buffer_string(&text), &patterns[index]), wanted);
            matched += wanted;
        }
    }
    assert_true(matched > 500);

    for (size_t index = 0; index < PATTERN_COUNT; index++)
        buffer_free(&patterns[index]);
    buffer_free(&text);
    glob_set_free(&set);
}

static void paths_match_by_component(void **state)
{
    static const struct {
        const char *pattern;
        const char *path;
        bool matches;
    } cases[] = {
        {"/a/project/**", "/a/project", true},
        {"/a/project/**", "/a/project/b/c", true},
        {"/a/project/**", "/a/project-backup/b", false},
        {"/a/*", "/a/b", true},
        {"/a/*", "/a/b/c", false},
        {"/a/*", "/a", false},
        {"/a/*/c", "/a/b/c", true},
        {"**/.env", "/.env", true},
        {"**/.env", "/a/.env/b", false},
        {"/a/**/**/z", "/a/z", true},
        {"/a/**/b/**/z", "/a/b/b/x/b/z", true},
        {"/", "/", true},
        {"/", "/a", false},
        {"*/a", "/a", false},
        {"*.example:*", "a.b.example:443", true},
    };

    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct glob_set set = {0};

        assert_false(set_has(&set, cases[index].path, cases));
        glob_set_add(&set, bytes_of(cases[index].pattern), cases);
        if (set_has(&set, cases[index].path, cases) != cases[index].matches)
            fail_msg("%s against %s", cases[index].pattern, cases[index].path);
        glob_set_free(&set);
    }
}

/* The definition, with no tree and no memory of earlier paths. */
static bool components_match(struct bytes pattern, struct bytes path)
{
    if (!pattern.size)
        return !path.size;

    struct bytes whole = pattern;
    struct bytes component = bytes_cut(&pattern, '/');

    if (bytes_is(component, "**") && components_match(pattern, path))
        return true;
    if (!path.size)
        return false;

    struct bytes name = bytes_cut(&path, '/');

    if (bytes_is(component, "**"))
        return components_match(whole, path);
    return glob_match(component, name) && components_match(pattern, path);
}

static void a_walk_does_not_depend_on_those_before(void **state)
{
    static const char *const pieces[] = {"a/", "ab/", "a*/", "*b/", "*/", "**/"};
    static const char *const names[] = {"a/", "ab/", "b/"};
    struct buffer patterns[40] = {0};
    struct buffer path = {0};
    struct glob_set set = {0};
    uint64_t seed = 2;
    size_t count = 0;

    (void)state;
    for (int round = 0; round < 2000; round++) {
        if (round % 50 == 0) {
            add_random(&patterns[count], &seed, pieces, COUNT_OF(pieces));
            glob_set_add(&set, buffer_bytes(&patterns[count]), &patterns[count]);
            count++;
        }

        /* Paths wander, to beyond the depth that a set remembers. */
        for (uint64_t up = path.size > 80 ? 40 : chance_below(&seed, 7); up && path.size; up--)
            path.size -= 1 + path_name(bytes_head(buffer_bytes(&path), path.size - 1)).size;
        add_random(&path, &seed, names, COUNT_OF(names));

        for (size_t index = 0; index < count; index++)
            assert_int_equal(set_has(&set, buffer_string(&path), &patterns[index]),
                             components_match(buffer_bytes(&patterns[index]), buffer_bytes(&path)));
    }

    for (size_t index = 0; index < count; index++)
        buffer_free(&patterns[index]);
    buffer_free(&path);
    glob_set_free(&set);
}

static void only_patterns_that_spell_the_variable_match_under_it(void **state)
{
    struct glob_set set = {0};
    struct glob_matches matches = {0};

    (void)state;
    glob_set_add(&set, BYTES("$HOME/.ssh/**"), "home");
    glob_set_add(&set, BYTES("**/.ssh/**"), "anywhere");

    glob_set_match_under(&set, BYTES("$PROJECT"), BYTES("/.ssh/key"), &matches);
    glob_set_match_under(&set, BYTES("$HOME"), BYTES("/.ssh/key"), &matches);
    assert_int_equal(matches.count, 1);
    assert_string_equal(matches.items[0], "home");

    glob_matches_free(&matches);
    glob_set_free(&set);
}

static void an_escaped_name_matches_only_itself(void **state)
{
    struct buffer pattern = {0};
    struct glob_set set = {0};

    (void)state;
    glob_escape(&pattern, BYTES("/**/a?\\"));
    glob_set_add(&set, buffer_bytes(&pattern), &set);
    assert_true(set_has(&set, "/**/a?\\", &set));
    assert_false(set_has(&set, "/x/ab\\", &set));

    glob_set_free(&set);
    buffer_free(&pattern);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_of_names_agrees_with_fnmatch),
        cmocka_unit_test(paths_match_by_component),
        cmocka_unit_test(a_walk_does_not_depend_on_those_before),
        cmocka_unit_test(only_patterns_that_spell_the_variable_match_under_it),
        cmocka_unit_test(an_escaped_name_matches_only_itself),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
