/*
 * The arguments of a system call as strace prints them. Text that is returned lies in the line, or
 * in `arena` if escapes had to be undone.
 */
#ifndef INPUT_STRACE_ARGUMENT_H
#define INPUT_STRACE_ARGUMENT_H

#include "input/system_event.h"

/* Takes the next argument, element or member, and the comma after it. */
struct bytes argument_take(struct bytes *rest);

/* The same, for an argument that is a descriptor or a string. Anything else is unknown or absent.
 */
struct descriptor argument_take_descriptor(struct bytes *rest, struct arena *arena);
struct bytes argument_take_string(struct bytes *rest, struct arena *arena);

/* What is between the brackets or braces of an array or a structure. */
struct bytes argument_inside(struct bytes argument);

/* The value of a structure's member, or absent. `name` ends with "=". */
struct bytes argument_member(struct bytes structure, const char *name);

/* What -y printed for a descriptor, without escapes and the mark of a deleted file. */
struct bytes argument_shown(struct bytes escaped, struct arena *arena);

/*
 * An array of strings as words that each end with NUL. Sets `cut` if strace shortened it. If `cut`
 * is NULL, the strings that it shortened are left out.
 */
struct bytes argument_words(struct bytes array, struct arena *arena, bool *cut);

/* The sum of `enum system_flag` for the names of constants in the text. */
uint32_t argument_flags(struct bytes text);

/* The permission bits of a mode such as 0644 or S_IFREG|S_ISUID|0755. */
uint32_t argument_mode(struct bytes text);

/* Takes the next argument, without the NAME= that newer versions can print before it. */
struct bytes argument_take_value(struct bytes *rest);

/* A number in C's notation at the start of the text. False if there is none. */
bool argument_number(struct bytes text, int64_t *number);

/* The family that a constant such as AF_INET stands for. */
enum address_family argument_family(struct bytes text);

struct address argument_address(struct bytes structure, struct arena *arena);

#endif
