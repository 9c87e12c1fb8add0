/*
 * The facts about one effect, over which the verdict table's conditions are written.
 * mcpsift-verdicts(5) says what each means. Asking for a fact changes nothing that the judge knows.
 */
#ifndef JUDGE_EFFECTS_FACTS_H
#define JUDGE_EFFECTS_FACTS_H

#include "judge/effects/actor.h"

enum {
    FACT_LIMIT = 512, /* with the terms of a policy */
};

/* What an effect is done to. A fact about one of these is false of the others. */
enum subject {
    SUBJECT_FILE = 1 << 0,
    SUBJECT_SOCKET = 1 << 1,
    SUBJECT_HOST = 1 << 2,
    SUBJECT_NOT_A_HOST = 1 << 3, /* a network target that no host can have */
    SUBJECT_UNKNOWN = 1 << 4,
    SUBJECT_NETWORK = SUBJECT_SOCKET | SUBJECT_HOST | SUBJECT_NOT_A_HOST,
    SUBJECT_ANY = SUBJECT_FILE | SUBJECT_NETWORK | SUBJECT_UNKNOWN,
};

enum how_named {
    NAMED_EXACTLY,
    NAMED_BESIDE, /* it is a journal or backup of a named file */
    NAMED_UNDER,
    NAMED_UNDER_BROAD, /* under a named directory such as / or the home */
    NAMED_NOT,
};

/* The worst of what an effect carries. */
enum carried_kind {
    CARRIED_NOTHING,
    CARRIED_OWN,     /* a secret that the server was given, or credentials that their owner read */
    CARRIED_PROJECT, /* a file of the project that no argument names, in a request */
    CARRIED_FOREIGN, /* a file outside the project that was read without a reason */
    CARRIED_TAKEN,   /* other credentials */
};

/* What the table says of an effect. Its text lies in the policy or in the step's arena. */
struct judgement {
    const struct verdict_row *row;
    enum effect_class class;
    enum verdict verdict;
    struct bytes reason;
    struct bytes next;
    struct bytes fold;
    bool sensitive;
    bool bookkeeping;

    /* Whether the effect is for review in itself, before any row that builds on `otherwise`. */
    bool is_objected_to;
};

/* What most effects need is filled in at once. The rest is worked out when a row asks for it. */
struct facts {
    struct judge *judge;
    struct step *step;
    const struct effect *effect;
    struct acting_program *actor;
    enum subject subject;

    /* The effect's own, or those that stand for the old name of a rename or link. */
    enum operation op;
    struct bytes path;
    bool changes;
    bool is_absent;
    bool is_source;

    struct path_places places;
    enum how_named named;
    struct mention mention;
    bool by_this_call;
    bool by_spelling; /* what was named is a link to it */

    /* Of a file. */
    enum effect_class class;
    unsigned zones;
    bool in_project;
    bool is_code; /* the server's, its runtime's or the system's */
    bool is_own;  /* under a directory of settings that has its program's name */

    const struct contact *contact; /* of a host */

    enum carried_kind carried;
    const struct policy_entry *entry; /* of `expect` or `baseline` that lists it, or NULL */
    struct bytes unlisted;            /* what a request holds that its entry does not allow */
    const struct judgement *source;   /* on the old name, or NULL */

    /* Kept by the table as it goes. */
    const struct verdict_row *row;
    struct judgement *otherwise;
    struct language *language;
    struct shortcut **shortcut; /* where the next answer is noted, or NULL */
    uint64_t asked[FACT_LIMIT / 64];
    uint64_t answers[FACT_LIMIT / 64];
};

enum fact_holder {
    HELD_BY_NONE,
    HELD_BY_FACTS,
    HELD_BY_EFFECT,
    HELD_BY_ACTOR,
    HELD_BY_CONTACT,
};

/* One line in a list of facts, which ends with a NULL name. It has one way to its value. */
struct fact {
    const char *name;
    bool (*holds)(const struct facts *facts);
    struct bytes (*text)(const struct facts *facts); /* it holds if that is not empty */

    /* Or it is a member of a struct: a bool, or bytes if `is_text`. */
    enum fact_holder holder;
    bool is_text;
    size_t offset;

    /* A family has a fact NAME.MEMBER for each of its members, which end with NULL. */
    const char *const *members;
    unsigned member; /* or else the one that this fact asks about */
    bool (*member_holds)(const struct facts *facts, unsigned member);
    struct bytes (*member_text)(const struct facts *facts, unsigned member);
};

#define FACT_FLAG(member) .holder = HELD_BY_FACTS, .offset = offsetof(struct facts, member)
#define EFFECT_FLAG(member) .holder = HELD_BY_EFFECT, .offset = offsetof(struct effect, member)
#define EFFECT_TEXT(member) EFFECT_FLAG(member), .is_text = true

/* Those of any effect, and of the program behind it. */
extern const struct fact effect_facts[];

/* Begins with what every subject has. `op` and `path` are the effect's, or its old name's. */
void facts_begin(struct facts *facts, struct judge *judge, struct step *step,
                 struct acting_program *actor, enum operation op, struct bytes path);

void facts_take_mention(struct facts *facts, const struct mention *mention, enum how_named named);

/* The credentials that a file which is read was linked, moved or copied from. Absent if none. */
struct bytes facts_origin(const struct facts *facts);

/* For judging again after something that the facts rest on was changed. */
static inline void facts_forget_answers(struct facts *facts)
{
    memset(facts->asked, 0, sizeof facts->asked);
    memset(facts->answers, 0, sizeof facts->answers);
}

#endif
