/* A process's table of descriptors, which its threads share and its children copy. */
#ifndef ASSEMBLE_SYSTEM_DESCRIPTORS_H
#define ASSEMBLE_SYSTEM_DESCRIPTORS_H

#include "assemble/system/handle.h"

struct descriptor_slot {
    int32_t number;
    bool close_on_exec;
    struct handle *handle;
};

/* In order of number. */
struct descriptor_table {
    size_t references;
    struct descriptor_slot *items;
    size_t count;
    size_t capacity;
    uint64_t closed; /* a bit for each low number that has been closed */
};

/* A table with the three standard streams. */
struct descriptor_table *descriptors_new(struct system *system);
struct descriptor_table *descriptors_copy(struct system *system,
                                          const struct descriptor_table *table);
void descriptors_close_on_exec(struct system *system, struct process *process);
void descriptors_release(struct system *system, struct descriptor_table *table);

/* NULL if there is none. It lasts until the table changes. */
struct descriptor_slot *descriptors_find(const struct descriptor_table *table, int32_t number);

/* Whether the number was closed, and no line has opened it since. */
bool descriptors_is_closed(const struct descriptor_table *table, int32_t number);

void descriptors_put(struct system *system, struct descriptor_table *table,
                     struct descriptor_slot slot);

/* Takes CLOSE and INHERIT. */
void descriptors_take_range(struct system *system, struct descriptor_table *table,
                            const struct system_event *event);

#endif
