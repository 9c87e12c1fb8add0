#include <signal.h>
#include <sys/wait.h>

#include "../support/unit.h"

#include "capture/process/tracer.h"

static void only_bubblewraps_own_routine_is_dropped(void **state)
{
    static const struct {
        bool kept;
        const char *text;
    } lines[] = {
        {false, "70    1.0 execve(\"/usr/bin/bwrap\", [\"bwrap\"], 0x1 /* 0 vars */) = 0 <0.1>"},
        {false, "71    1.1 mount(\"proc\", \"/newroot/proc\", \"proc\", 0, NULL) = 0 <0.1>"},
        {false, "72    1.2 close(3</proc>) = 0 <0.1>"},
        {true, "72    1.3 execve(\"/bin/server\", [\"= 0\"], 0x1 /* 8 vars */ <unfinished ...>"},
        {false, "71    1.4 close(5</proc/1/fd>) = 0 <0.1>"},
        {true, "72    1.5 <... execve resumed>) = 0 <0.1>"},
        {false, "71    1.6 wait4(-1,  <unfinished ...>"},
        {true, "73    1.7 +++ exited with 3 +++"},
        {true, "71    1.8 write(6</tmp/eventless>, \"eventfd\", 7) = 7 <0.1>"},
        {true, "71    1.8 openat(AT_FDCWD</>, \"/root/.netrc\", O_RDONLY) = 6 <0.1>"},
        {true, "a line of another shape"},
        {true, "72    1.9 +++ killed by SIGSEGV (core dumped) +++"},
        {false, "71    2.0 write(4<anon_inode:[eventfd]>, \"\\1\", 8) = 8 <0.1>"},
        {false, "70    2.1 +++ exited with 139 +++"},
    };
    struct tracer tracer = {.sandboxed = true};

    (void)state;
    for (size_t index = 0; index < COUNT_OF(lines); index++)
        assert_int_equal(tracer_take(&tracer, bytes_of(lines[index].text)), lines[index].kept);

    assert_true(tracer.server == 72 && tracer.server_started && tracer.server_ended);
    assert_true(WIFSIGNALED(tracer.status) && WTERMSIG(tracer.status) == SIGSEGV);
}

static void a_failed_exec_is_no_start(void **state)
{
    struct tracer tracer = {0};

    (void)state;
    tracer_take(&tracer, BYTES("5 1.0 execve(\"/a\", [\"= 0\"], 0x1) = -1 ENOENT (No such file)"));
    tracer_take(&tracer, BYTES("5 1.1 write(2, \"x\", 0) = 0"));
    tracer_take(&tracer, BYTES("5 1.2 +++ exited with 1 +++"));

    assert_false(tracer.server_started);
    assert_true(WIFEXITED(tracer.status) && WEXITSTATUS(tracer.status) == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_bubblewraps_own_routine_is_dropped),
        cmocka_unit_test(a_failed_exec_is_no_start),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
