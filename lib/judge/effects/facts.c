#include "judge/effects/facts.h"

#define ACTOR_TEXT(member) ACTOR_FLAG(member), .is_text = true
#define ACTOR_FLAG(member)                                                                         \
    .holder = HELD_BY_ACTOR, .offset = offsetof(struct acting_program, member)

static const char *const ways_of_naming[] = {
    [NAMED_EXACTLY] = "exactly",         [NAMED_BESIDE] = "beside", [NAMED_UNDER] = "under",
    [NAMED_UNDER_BROAD] = "under_broad", [NAMED_NOT] = NULL,
};

/* In the order of their bits. */
static const char *const trait_names[] = {
    "deliberate", "subtree", "climbing", "linked", "bare", NULL,
};

/* From CARRIED_OWN on. */
static const char *const carried_names[] = {"own", "project", "foreign", "taken", NULL};

/* The kernel spells /proc/self with a number, which in a pid namespace is not the log's pid. */
static struct bytes respell_own_process(const struct facts *facts, struct bytes path)
{
    const struct effect *effect = facts->effect;
    struct bytes rest = path;
    int64_t pid;

    if (!bytes_skip(&rest, "/proc/") || !bytes_take_integer(&rest, &pid))
        return path;

    bool by_name = bytes_starts(effect->named, "/proc/self/") &&
                   bytes_equal(bytes_from(effect->named, strlen("/proc/self")), rest);

    return by_name || pid == facts->actor->pid
               ? arena_printf(&facts->step->arena, "/proc/self%.*s", BYTES_PRINTF(rest))
               : path;
}

void facts_begin(struct facts *facts, struct judge *judge, struct step *step,
                 struct acting_program *actor, enum operation op, struct bytes path)
{
    static const char *const absences[] = {"ENOENT", "ENOTDIR", NULL};
    const struct effect *effect = step_effect(step);

    *facts = (struct facts){
        .judge = judge,
        .step = step,
        .effect = effect,
        .actor = actor,
        .op = op,
        .path = path,
        .changes = operation_changes_files(op),
        .is_absent =
            effect_failed(effect) && (!effect->error.size || bytes_among(effect->error, absences)),
        .named = NAMED_NOT,
        .class = CLASS_UNKNOWN,
    };

    if (op == OP_UNKNOWN || !path.size) {
        facts->subject = SUBJECT_UNKNOWN;
    } else if (operation_is_network(op)) {
        facts->subject = bytes_skip(&facts->path, "unix:") ? SUBJECT_SOCKET : SUBJECT_HOST;
    } else {
        facts->subject = SUBJECT_FILE;
        facts->path = respell_own_process(facts, path);
        facts->in_project = context_in_project(&judge->context, facts->path);
    }

    if (facts->subject & (SUBJECT_FILE | SUBJECT_SOCKET))
        context_find_places(&judge->context, facts->path, &facts->places);
}

void facts_take_mention(struct facts *facts, const struct mention *mention, enum how_named named)
{
    if (!mention)
        return;

    facts->mention = *mention;
    facts->named = named;
    facts->by_this_call = judge_is_of_call(facts->judge, mention->call);
}

static bool is_operation(const struct facts *facts, unsigned op)
{
    return facts->op == op;
}

static bool is_in_phase(const struct facts *facts, unsigned phase)
{
    return facts->effect->head.phase == phase;
}

static bool is_early(const struct facts *facts)
{
    return phase_is_early(facts->effect->head.phase);
}

static bool is_in_call(const struct facts *facts)
{
    return facts->judge->call_count > 0;
}

static bool is_about(const struct facts *facts, unsigned subjects)
{
    return facts->subject & subjects;
}

static bool is_ok(const struct facts *facts)
{
    return !effect_failed(facts->effect);
}

static struct bytes target(const struct facts *facts)
{
    return facts->subject == SUBJECT_FILE ? facts->path : facts->effect->target;
}

static struct bytes place_name(const struct facts *facts, unsigned kind)
{
    const struct known_place *place = facts->places.is[kind];

    return place ? bytes_of(place->name) : BYTES_ABSENT;
}

static bool owns_place(const struct facts *facts, unsigned kind)
{
    return actor_owns(facts->actor, facts->places.is[kind]);
}

static bool is_place_owned(const struct facts *facts, unsigned kind)
{
    return facts->places.is[kind] && facts->places.is[kind]->owners;
}

static struct bytes secret_name(const struct facts *facts)
{
    bool is_store = facts->places.is[PLACE_CREDENTIALS] != NULL;

    return place_name(facts, is_store ? PLACE_CREDENTIALS : PLACE_SECRETS);
}

static struct bytes named_by(const struct facts *facts)
{
    return facts->named == NAMED_NOT ? BYTES_ABSENT : bytes_of(facts->mention.by);
}

static bool is_named_so(const struct facts *facts, unsigned named)
{
    return facts->named == named;
}

static bool is_named_at_launch(const struct facts *facts)
{
    return facts->named != NAMED_NOT && !facts->mention.call;
}

static bool is_named_earlier(const struct facts *facts)
{
    return facts->named != NAMED_NOT && facts->mention.call && !facts->by_this_call;
}

static bool has_trait(const struct facts *facts, unsigned trait)
{
    return facts->named != NAMED_NOT && facts->mention.traits & 1U << trait;
}

static struct bytes given_code(const struct facts *facts)
{
    const struct mention *code = judge_find_mention(facts->judge, MENTION_SCRIPT, BYTES(""));

    return code ? bytes_of(code->by) : BYTES_ABSENT;
}

static bool carries_something(const struct facts *facts)
{
    return facts->carried != CARRIED_NOTHING;
}

static bool carries_this(const struct facts *facts, unsigned carried)
{
    return facts->carried == CARRIED_OWN + carried;
}

struct bytes facts_origin(const struct facts *facts)
{
    const struct effect *effect = facts->effect;

    if (effect->op != OP_READ)
        return BYTES_ABSENT;

    return history_origin(&facts->judge->history, effect->target, &facts->step->arena);
}

static struct bytes source_objection(const struct facts *facts)
{
    const struct judgement *source = facts->source;

    return source && source->verdict == VERDICT_REVIEW ? source->reason : BYTES_ABSENT;
}

static struct bytes source_next(const struct facts *facts)
{
    return facts->source ? facts->source->next : BYTES_ABSENT;
}

static bool is_source_sensitive(const struct facts *facts)
{
    return facts->source && facts->source->sensitive;
}

static bool is_expected(const struct facts *facts)
{
    return facts->entry && facts->entry->expected &&
           facts->entry->operations & 1U << facts->effect->op;
}

static bool is_listed(const struct facts *facts)
{
    return facts->entry != NULL;
}

/* The old name of a rename is no effect of its own, so a baseline need not list it. */
static bool has_baseline(const struct facts *facts)
{
    return facts->judge->context.policy->has_baseline && !facts->is_source;
}

static struct bytes program_interpreter(const struct facts *facts)
{
    const struct program *interpreter = facts->actor->interpreter;

    return interpreter ? bytes_of(interpreter->name) : BYTES_ABSENT;
}

static struct bytes program_serves(const struct facts *facts)
{
    return facts->actor->serves ? bytes_of(facts->actor->serves->name) : BYTES_ABSENT;
}

static struct bytes program_command(const struct facts *facts)
{
    return facts->actor->command ? bytes_of(facts->actor->command->reason) : BYTES_ABSENT;
}

static bool is_command_by_arguments(const struct facts *facts)
{
    return facts->actor->command && facts->actor->command->arguments;
}

static bool program_installs(const struct facts *facts)
{
    return actor_installs(facts->actor, facts->effect->head.phase);
}

static bool is_program_written(const struct facts *facts)
{
    return history_was_written(&facts->judge->history, facts->actor->program);
}

static bool is_program_of_project(const struct facts *facts)
{
    struct context *context = &facts->judge->context;
    struct bytes program = facts->actor->program;

    return context_in_project(context, program) &&
           !context_place(context, program, PLACE_PACKAGE) &&
           !context_place(context, program, PLACE_DEPENDENCIES);
}

static bool is_program_bundled(const struct facts *facts)
{
    return installation_zones(&facts->judge->installation, facts->actor->program) &
           (ZONE_SERVER | ZONE_DEPENDENCIES | ZONE_MODULES);
}

static bool is_program_named(const struct facts *facts)
{
    return judge_find_mention(facts->judge, MENTION_PATH, facts->actor->program) ||
           mentions_find_at_launch(&facts->judge->mentions, MENTION_PATH, facts->actor->program);
}

static bool is_program_in_place(const struct facts *facts, unsigned kind)
{
    return context_place(&facts->judge->context, facts->actor->program, kind) != NULL;
}

static bool has_role(const struct facts *facts, unsigned role)
{
    return facts->actor->roles & 1U << role;
}

const struct fact effect_facts[] = {
    {"op", .members = operation_names, .member_holds = is_operation},
    {"changes", FACT_FLAG(changes)},
    {"network", .member = SUBJECT_NETWORK, .member_holds = is_about},
    {"socket", .member = SUBJECT_SOCKET, .member_holds = is_about},
    {"unreadable", .member = SUBJECT_UNKNOWN, .member_holds = is_about},
    {"target", .text = target},
    {"old_name", FACT_FLAG(is_source)},
    {"ok", .holds = is_ok},
    {"absent", FACT_FLAG(is_absent)},
    {"errno", EFFECT_TEXT(error)},
    {"directory", EFFECT_FLAG(directory)},
    {"opened_only", EFFECT_FLAG(opened_only)},
    {"scratch", EFFECT_FLAG(scratch)},
    {"holds_secret", EFFECT_FLAG(holds_secret)},
    {"mount", EFFECT_FLAG(mount)},
    {"action", EFFECT_TEXT(action)},
    {"syscall", EFFECT_TEXT(syscall)},
    {"protocol", EFFECT_TEXT(protocol)},
    {"sent", EFFECT_FLAG(sent)},
    {"of_request", EFFECT_FLAG(of_request)},

    {"phase", .members = phase_names, .member_holds = is_in_phase},
    {"early", .holds = is_early},
    {"in_call", .holds = is_in_call},
    {"tool", EFFECT_TEXT(head.tool)},

    {"place", .members = place_kind_names, .member_text = place_name},
    {"owns", .members = place_kind_names, .member_holds = owns_place},
    {"owned", .members = place_kind_names, .member_holds = is_place_owned},
    {"secret", .text = secret_name},

    {"named", .text = named_by},
    {"named", .members = ways_of_naming, .member_holds = is_named_so},
    {"named", .members = trait_names, .member_holds = has_trait},
    {"named.in_this_call", FACT_FLAG(by_this_call)},
    {"named.earlier", .holds = is_named_earlier},
    {"named.at_launch", .holds = is_named_at_launch},
    {"given_code", .text = given_code},

    {"carries", .holds = carries_something},
    {"carries", .members = carried_names, .member_holds = carries_this},
    {"origin", .text = facts_origin},
    {"source.objection", .text = source_objection},
    {"source.next", .text = source_next},
    {"source.sensitive", .holds = is_source_sensitive},

    {"policy.expects", .holds = is_expected},
    {"policy.lists", .holds = is_listed},
    {"policy.lacks", FACT_FLAG(unlisted), .is_text = true},
    {"policy.has_baseline", .holds = has_baseline},

    {"program", ACTOR_TEXT(name)},
    {"program.path", ACTOR_TEXT(program)},
    {"program.interpreter", .text = program_interpreter},
    {"program.shell", ACTOR_FLAG(is_shell)},
    {"program.first", ACTOR_FLAG(first)},
    {"program.launched", ACTOR_FLAG(launched)},
    {"program.server", ACTOR_FLAG(is_server)},
    {"program.asked", ACTOR_FLAG(asked)},
    {"program.installed", ACTOR_FLAG(installed)},
    {"program.serves", .text = program_serves},
    {"program.piped", ACTOR_FLAG(takes_piped_script)},
    {"program.command", .text = program_command},
    {"program.command_by_arguments", .holds = is_command_by_arguments},
    {"program.installs", .holds = program_installs},
    {"program.fetches", ACTOR_FLAG(fetches)},
    {"program.of_project", .holds = is_program_of_project},
    {"program.bundled", .holds = is_program_bundled},
    {"program.named", .holds = is_program_named},
    {"program.written", .holds = is_program_written},
    {"program.place", .members = place_kind_names, .member_holds = is_program_in_place},
    {"role", .members = role_names, .member_holds = has_role},
    {0},
};
