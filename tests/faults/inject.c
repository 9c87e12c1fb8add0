/*
 * Preloaded into a tool, this makes one allocation or one write fail. FAIL_ALLOCATION or FAIL_WRITE
 * says which, counting from 1. It creates the file FAULT_MARK when it strikes,
 * so that a test can tell when it has counted past the end.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#pragma GCC visibility push(default)

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static atomic_long allocations_left;
static atomic_long writes_left;

static long number_from(const char *variable)
{
    const char *text = getenv(variable);

    return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void arm(void)
{
    allocations_left = number_from("FAIL_ALLOCATION");
    writes_left = number_from("FAIL_WRITE");
}

static bool strikes(atomic_long *left, int fault)
{
    if (atomic_fetch_sub(left, 1) != 1)
        return false;

    const char *mark = getenv("FAULT_MARK");

    if (mark)
        close(creat(mark, 0600));
    errno = fault;
    return true;
}

void *malloc(size_t size)
{
    return strikes(&allocations_left, ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return strikes(&allocations_left, ENOMEM) ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return strikes(&allocations_left, ENOMEM) ? NULL : __libc_realloc(ptr, size);
}

ssize_t write(int fd, const void *buf, size_t n)
{
    return strikes(&writes_left, ENOSPC) ? -1 : syscall(SYS_write, fd, buf, n);
}

/* The C library's own streams do not go through the write above. */
size_t fwrite(const void *ptr, size_t size, size_t n, FILE *s)
{
    if (s != stderr && strikes(&writes_left, ENOSPC)) {
        s->_flags |= _IO_ERR_SEEN;
        return 0;
    }
    return (fwrite_unlocked)(ptr, size, n, s);
}
