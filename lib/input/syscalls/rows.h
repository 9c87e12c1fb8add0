/* Short forms for the rows of table.c and commands.c. */
#ifndef INPUT_SYSCALLS_ROWS_H
#define INPUT_SYSCALLS_ROWS_H

#include "input/syscalls/syscalls.h"

#define CHANGES_FILE(what) .action = SYSTEM_CHMOD, .text = (what)

/* `file` stands for what the call acts on, and is where Linux shows that if it does. */
#define READS(file, words)                                                                         \
    .action = SYSTEM_USE, .flags = SYSTEM_READS, .path = (file), .text = (words)
#define WRITES(file, words)                                                                        \
    .action = SYSTEM_USE, .flags = SYSTEM_WRITES, .path = (file), .text = (words)
#define CHANGES_KERNEL(words) WRITES("/sys/kernel", words)

#define CHANGES_PROCESS(words) .action = SYSTEM_REACH, .flags = SYSTEM_WRITES, .text = (words)

/* `file` is under the process's directory in /proc. */
#define ENTERS_PROCESS(access, file, words)                                                        \
    .action = SYSTEM_REACH, .flags = (access) | SYSTEM_INTRUDES, .path = (file), .text = (words)

#endif
