/* What is known of one path when an effect on it is judged, and the rules that judge it. */
#ifndef JUDGE_EFFECTS_FILE_H
#define JUDGE_EFFECTS_FILE_H

#include "judge/effects/process.h"

/* How a path was named. */
enum naming {
    NAMING_NONE,
    NAMING_EXACT,
    NAMING_BESIDE, /* it is a journal or backup of a named file */
    NAMING_UNDER,
    NAMING_UNDER_BROAD, /* under a named directory such as / or the home */
};

struct file {
    struct judge *judge;
    const struct effect *effect;
    const struct process *process;

    /* The effect's own, or those that stand for the old name of a rename or link. */
    enum operation op;
    struct bytes path;
    bool changes;

    struct site site;
    unsigned zones;
    bool in_project;
    bool is_code; /* the server's, its runtime's or the system's */
    bool is_own;  /* under a directory of settings that has its program's name */
    bool is_vain; /* it was not there */

    enum naming naming;
    struct mention mention;
    bool by_this_call;

    struct judgement judgement;
};

/* Fills in all but the verdict. */
void file_survey(struct file *file);

/* Notes what a runtime's own searches show of where its code is. True if they show the home. */
bool file_learn_installation(const struct file *file);

/* Each gives a verdict and returns true if one of its rules fits. They are tried in this order. */
bool file_judge_credentials(struct file *file);
bool file_find_danger(struct file *file);
bool file_find_explanation(struct file *file);

/* Whether it is the work of an installer that the user asked for, or part of a new environment. */
bool file_is_being_installed(const struct file *file);

/* The first remembers who made a file and why. The others flag its use as code. */
void file_note_making(const struct file *file);
bool file_loads_dropped(struct file *file);
bool file_runs_dropped(struct file *file);

/* Gives the verdict on a program that was run, if no danger was found. */
void file_judge_exec(struct file *file);

#endif
