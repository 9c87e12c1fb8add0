#include <stdlib.h>

#include "../support/unit.h"

#include "base/file.h"
#include "capture/process/program.h"
#include "capture/run/run.h"
#include "capture/sandbox/directory.h"
#include "capture/sandbox/layouts.h"

/* Of "abc", from RFC 1321. */
#define MD5 "900150983cd24fb0d6963f7d28e17f72"

static void only_a_scripts_settings_that_nobody_changed_are_shown(void **state)
{
    static const char *const files[][2] = {
        {"usr/bin/browser", "#!/bin/sh\n"},
        {"usr/bin/daemon", "\177ELF"},
        {"etc/browser.d/flags", "abc"},
        {"etc/browser.d/keys", "KEY=mine"},
        {"etc/browser.d/added", "abc"},
        {"etc/browser/deep/first-run", "abc"},
        {"etc/daemon/settings", "abc"},
        {"var/lib/dpkg/status", "Package: browser\nConffiles:\n"
                                " /etc/browser.d/flags " MD5 "\n"
                                " /etc/browser.d/keys " MD5 "\n"
                                " /etc/browser.d/removed " MD5 "\n"
                                " /etc/browser/deep/first-run " MD5 " obsolete\n"
                                " /etc/daemon/settings " MD5 "\n"
                                "Description: none\n /etc/browser.d/added\n"},
    };
    char root[] = "/tmp/mcpsift-test-XXXXXX";
    struct arena arena = {0};
    struct words shown = {0};

    (void)state;
    assert_non_null(mkdtemp(root));
    for (size_t index = 0; index < COUNT_OF(files); index++) {
        const char *path = program_path(&arena, root, files[index][0]);

        run_make_directories(program_parent(&arena, path));
        assert_true(file_replace(path, bytes_of(files[index][1]), 0600, &(struct error){0}));
    }

    layout_add_shipped_settings(&arena, root, &shown);
    copy_remove(root);

    assert_int_equal(shown.count, 2);
    assert_string_equal(shown.items[0] + strlen(root), "/etc/browser.d/flags");
    assert_string_equal(shown.items[1] + strlen(root), "/etc/browser/deep/first-run");
    free(shown.items);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_scripts_settings_that_nobody_changed_are_shown),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
