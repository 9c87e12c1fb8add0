#include "judge/effects/learning.h"

#include "base/path.h"
#include "judge/effects/file.h"
#include "judge/effects/network.h"
#include "judge/effects/sent.h"
#include "judge/effects/survey.h"

enum {
    SERVER_NAME_LIMIT = 256,
};

/* pyvenv.cfg, os.py and the like. */
static void follow_landmark(const struct facts *facts)
{
    const struct known_place *landmark = facts->places.is[PLACE_LANDMARK];
    struct bytes prefix = facts->path;

    if (!landmark || history_has(&facts->judge->history, facts->path, WAS_WRITTEN))
        return;

    for (int level = 0; level < landmark->levels; level++)
        prefix = path_parent(prefix);
    installation_add_prefix(&facts->judge->installation, prefix);
}

/* In a workspace, node_modules/NAME is a link to the package's source. */
static void follow_linked_package(const struct facts *facts)
{
    struct installation *installation = &facts->judge->installation;
    struct bytes named = facts->effect->named;

    if (named.size && bytes_is(path_name(facts->path), "package.json") &&
        bytes_contains(named, "/node_modules/") && !bytes_contains(named, "/../") &&
        installation_zones(installation, named) & (ZONE_SERVER | ZONE_DEPENDENCIES))
        installation_add_modules(installation, path_parent(facts->path));
}

/* The loader asks where the program really is, and finds its libraries from there. */
static void follow_real_program(const struct facts *facts)
{
    struct judge *judge = facts->judge;
    const struct acting_program *actor = facts->actor;
    struct bytes real = facts->effect->source;

    if (facts->op != OP_PROBE || !real.size || history_was_written(&judge->history, real))
        return;

    if (actor->launched || actor->installed ||
        installation_zones(&judge->installation, actor->exe) & ZONE_DEPENDENCIES)
        installation_add_program(&judge->installation, real, false);
}

static bool is_installed(const struct facts *facts)
{
    return facts->places.is[PLACE_SYSTEM] ||
           installation_zones(&facts->judge->installation, facts->path) &
               (ZONE_SERVER | ZONE_DEPENDENCIES);
}

static void follow_python_path(const struct facts *facts)
{
    struct installation *installation = &facts->judge->installation;
    struct acting_program *actor = facts->actor;

    /* Python checks each directory that a .pth file lists as soon as it has read the file. */
    bool listed = actor->after_path_file && facts->op == OP_PROBE && facts->effect->directory;

    /* It searches PYTHONPATH for its first module, before any of the server's code has run. */
    bool searched = !actor->has_booted && facts->effect->directory &&
                    phase_is_early(facts->effect->head.phase) &&
                    bytes_starts(path_name(actor->exe), "python");

    if ((listed || searched) && !is_installed(facts))
        installation_add_modules(installation, facts->path);

    if (facts->op == OP_READ) {
        /* Python may have to load a codec in order to read that file. */
        if (!actor->after_path_file || !bytes_contains(facts->path, "/encodings/"))
            actor->after_path_file =
                facts->places.is[PLACE_STARTUP] && bytes_ends(facts->path, ".pth");
        actor->has_booted = actor->has_booted || bytes_contains(facts->path, "/encodings") ||
                            bytes_equal(facts->path, actor->program);
    }

    if (!facts->places.is[PLACE_SYSTEM] && bytes_ends(facts->path, "/__init__.py")) {
        struct bytes package = path_parent(facts->path);

        if (installation_zones(installation, path_parent(package)) == (ZONE_MODULES | ZONE_ABOVE))
            installation_add_modules(installation, package);
    }
}

/* Node and Python each look for one thing that can only be in the home. */
static bool follow_home_search(const struct facts *facts)
{
    struct context *context = &facts->judge->context;

    if (context_get(context, DIRECTORY_HOME).size || !facts->actor->launched ||
        facts->op != OP_PROBE)
        return false;

    const char *user_site = bytes_find(facts->path, BYTES("/.local/lib/python"));

    if (user_site)
        context_assume(context, DIRECTORY_HOME, bytes_between(facts->path.data, user_site));
    else if (bytes_is(path_name(facts->path), ".node_modules"))
        context_assume(context, DIRECTORY_HOME, path_parent(facts->path));

    return context_get(context, DIRECTORY_HOME).size > 0;
}

bool learn_installation(const struct facts *facts)
{
    if (facts->op == OP_WRITE && facts->places.is[PLACE_LANDMARK] && file_is_being_installed(facts))
        follow_landmark(facts);

    if (facts->changes || facts->op == OP_EXEC || facts->places.is[PLACE_CREDENTIALS])
        return false;

    if (!effect_failed(facts->effect)) {
        follow_landmark(facts);
        follow_linked_package(facts);
        follow_real_program(facts);
        follow_python_path(facts);
    }
    return follow_home_search(facts);
}

/* Whether the user's side asked for this very file, or gave the code that is in it. */
static bool is_asked_for(const struct facts *facts)
{
    bool named =
        facts->by_this_call && !(facts->mention.traits & MENTION_BARE && !facts->in_project);

    return named || facts->actor->asked ||
           judge_find_mention(facts->judge, MENTION_SCRIPT, BYTES("")) ||
           (facts->in_project && facts->actor->roles & ROLE_EDITOR);
}

/* Moving or mounting what was there before writes nothing. */
static bool only_moves(const struct facts *facts)
{
    if (facts->op == OP_RENAME)
        return !history_has_above(&facts->judge->history, facts->effect->source, WAS_MADE);
    return facts->effect->mount;
}

/* Who made a file and why decides later whether its use as code is for review. */
static unsigned way_of_making(const struct facts *facts)
{
    const struct acting_program *actor = facts->actor;

    if (facts->op == OP_MKDIR || facts->effect->head.phase == PHASE_INSTALL ||
        actor->roles & ROLE_BUILDER || file_is_being_installed(facts) || only_moves(facts))
        return WAS_MADE;

    if (is_asked_for(facts))
        return WAS_MADE | WAS_WRITTEN;

    bool has_material =
        actor->roles & ROLE_EDITOR || judge_find_mention(facts->judge, MENTION_MATERIAL, BYTES(""));

    return WAS_MADE | WAS_WRITTEN | WAS_PLANTED | (has_material ? 0 : WAS_UNPROMPTED);
}

/* Python looks for the compiled file only as it imports the source. */
static void learn_import(const struct facts *facts)
{
    struct history *history = &facts->judge->history;

    if (!(facts->in_project || history->all & WAS_PLANTED) || facts->zones & ZONE_DEPENDENCIES)
        return;

    struct bytes source = file_source_of_compiled(facts);

    if (source.size && (facts->in_project || history_has_above(history, source, WAS_PLANTED)))
        history_add(history, source, WAS_IMPORTED);
}

/* A search of a directory looks at its files too, but only after it has listed them. */
static void learn_search(const struct facts *facts)
{
    struct history *history = &facts->judge->history;
    struct bytes subject = file_for_tool(facts, facts->path);
    bool is_again = facts->effect->count > 1 || history_has(history, subject, WAS_SOUGHT);

    if (!file_was_browsed(facts, path_parent(facts->path)))
        history_add(history, subject, WAS_SOUGHT | (is_again ? WAS_RESOLVED : 0));
}

/* Settings that the run has written, or that ship with the server, are not the user's. */
static bool is_users_settings(const struct facts *facts)
{
    const struct known_place *const *is = facts->places.is;
    bool is_given = facts->named == NAMED_EXACTLY && !facts->mention.call && !facts->is_code;

    return (facts->is_own || is_given || actor_owns(facts->actor, is[PLACE_SETTINGS]) ||
            actor_owns(facts->actor, is[PLACE_CREDENTIALS]) ||
            actor_owns(facts->actor, is[PLACE_SECRETS]) ||
            (is[PLACE_SYSTEM] && is[PLACE_CONFIGURATION] && !facts->actor->is_server)) &&
           !history_has(&facts->judge->history, facts->path, WAS_MADE);
}

static void learn_reading(const struct facts *facts, const struct judgement *judgement)
{
    struct history *history = &facts->judge->history;
    const struct path_places *places = &facts->places;
    struct bytes target = facts->effect->target;
    struct bytes origin = facts_origin(facts);

    if (!effect_failed(facts->effect) && places->is[PLACE_CODE] && survey_is_module(facts))
        history_add(history, facts->path, WAS_LOADED);
    if (places->is[PLACE_GENERATED])
        learn_import(facts);
    if (!effect_failed(facts->effect) && !judgement->is_objected_to && is_users_settings(facts))
        history_add(history, target, WAS_SETTINGS);
    if (facts->effect->directory &&
        (facts->class != CLASS_RUNTIME || places->is[PLACE_CONFIGURATION]))
        history_add(history, target, WAS_LISTED);
    if (facts->effect->directory && facts->in_project)
        history_add(history, file_for_tool(facts, target), WAS_BROWSED);
    if (origin.size)
        history_add(history, origin, WAS_TAKEN);

    if (judgement->sensitive || (facts->is_own && places->is[PLACE_SECRETS]))
        history_add(history, target, judgement->is_objected_to ? WAS_TAKEN : WAS_EXCUSED);
    else if (judgement->is_objected_to && facts->class == CLASS_EXTERNAL)
        history_add(history, target, WAS_FOREIGN);
}

/* A log that holds a key among other things is no copy of it. One that the kernel made is. */
static void learn_copy(const struct facts *facts)
{
    const struct effect *effect = facts->effect;
    const struct wire *flows = step_scan(facts->step, effect->head.flows);
    struct arena *arena = &facts->step->arena;

    WIRE_EACH_ELEMENT (flow, flows) {
        if (bytes_is(wire_text(wire_get(flow, "encoding"), arena), "copy") &&
            !bytes_starts(effect->target, "/dev/std"))
            history_add_origin(&facts->judge->history, effect->target,
                               wire_text(wire_get(flow, "source"), arena));
    }
}

static void learn_file(const struct facts *facts, const struct judgement *judgement)
{
    struct judge *judge = facts->judge;
    const struct effect *effect = facts->effect;

    /* A later open may go straight to where the named link leads. */
    if (facts->by_spelling)
        mentions_add(&judge->mentions, MENTION_PATH, facts->path, &facts->mention);

    if (facts->op == OP_READ)
        learn_reading(facts, judgement);
    if (facts->op == OP_WRITE && facts->carried == CARRIED_TAKEN)
        learn_copy(facts);
    if (effect_failed(effect))
        return;

    if (facts->op == OP_PROBE && facts->class == CLASS_PROJECT && facts->places.is[PLACE_CODE])
        learn_search(facts);
    if (effect->mode.size && !effect->mode_replaced)
        history_add(&judge->history, facts->path,
                    file_mode_admits_others(facts) ? WAS_OPEN : WAS_CLOSED);
    if (facts->op == OP_MKDIR && facts->is_own)
        history_add(&judge->history, facts->path, WAS_OWN);
    if (facts->changes && facts->op != OP_DELETE && facts->op != OP_CHMOD && !effect->opened_only)
        history_add(&judge->history, facts->path, way_of_making(facts));
}

static void learn_choices(struct judge *judge, struct step *tool)
{
    const struct wire *schema = step_wire(tool, "input_schema");

    for (const struct wire *value = schema; value && value < schema + schema->extent; value++) {
        WIRE_EACH_ELEMENT (choice, wire_get(value, "enum"))
            history_add(&judge->history, wire_text(choice, &tool->arena), WAS_OFFERED);
    }
}

void learn_declaration(struct judge *judge, struct step *step)
{
    if (step->type != STEP_SERVER) {
        parties_take_tool(&judge->parties, step);
        learn_choices(judge, step);
        return;
    }

    struct bytes name = step_text(step, "name");

    installation_declare(&judge->installation, name);
    if (name.size)
        buffer_set(&judge->parties.server_name, bytes_head(name, SERVER_NAME_LIMIT));
}

void learn_source(const struct facts *source, const struct judgement *judgement)
{
    if (judgement->sensitive && judgement->is_objected_to && !effect_failed(source->effect))
        history_add_origin(&source->judge->history, source->effect->target, source->path);
}

/* Where there is no telling which call it was, or whether there were any, it may have been one. */
static bool is_use_by_a_call(const struct facts *facts)
{
    const struct effect *effect = facts->effect;
    enum phase phase = effect->head.phase;

    return (phase == PHASE_CALL || phase == PHASE_AMBIGUOUS || phase == PHASE_UNKNOWN) &&
           !effect->of_request && !sent_is_telemetry(facts);
}

static void learn_party(const struct facts *facts, const struct judgement *judgement)
{
    const struct contact *contact = facts->contact;
    bool is_questioned = judgement->is_objected_to || judgement->verdict == VERDICT_REVIEW ||
                         facts->carried > CARRIED_OWN;

    if (facts->op == OP_CONNECT && is_questioned)
        history_add(&facts->judge->history, facts->path, WAS_QUESTIONED);
    if (contact->is_own_service && is_use_by_a_call(facts))
        parties_note(&facts->judge->parties.domains, contact->party.label, &contact->party);
    if (facts->op == OP_REQUEST && !is_questioned &&
        !history_has(&facts->judge->history, facts->path, WAS_QUESTIONED))
        sent_learn_keys(facts);
}

void learn_effect(const struct facts *facts, const struct judgement *judgement)
{
    struct history *history = &facts->judge->history;

    if (facts->subject == SUBJECT_HOST)
        learn_party(facts, judgement);

    if (facts->subject == SUBJECT_FILE)
        learn_file(facts, judgement);
    else if (facts->subject == SUBJECT_HOST && facts->op == OP_LOOKUP)
        history_add(history, endpoint_host(&facts->contact->endpoint), WAS_LOOKED_UP);
    else if (facts->subject == SUBJECT_HOST)
        history->resolves_elsewhere |= !effect_failed(facts->effect) && network_is_resolver(facts);
    else if (facts->subject == SUBJECT_SOCKET)
        history->resolves_elsewhere |=
            !effect_failed(facts->effect) && facts->places.is[PLACE_DEVICE];
}
