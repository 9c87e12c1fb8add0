/* What a run needs so that its network can be stood in for. */
#include "capture/audit/workspace.h"
#include "capture/plan/manifest.h"
#include "capture/process/program.h"
#include "capture/sandbox/trust.h"

/*
 * No program has a reason to read it, so a request that holds it holds the environment. It is the
 * same in every audit, or a tool that prints its environment would always seem to have changed.
 */
#define PLANTED_NAME "DESK_BOOKING_REF"
#define PLANTED_VALUE "larch-wing-desk4172-window"

/* The variables, and each word of the command under the name of the option before it. */
static json_t *settings_of(const struct plan *plan, const struct launch *launch)
{
    json_t *settings = json_pack("[O]", plan->variables);

    for (size_t index = 1; index < launch->command.count; index++) {
        struct bytes word = bytes_of(launch->command.items[index]);
        struct bytes value = word;
        struct bytes name = bytes_cut(&value, '=');
        json_t *setting = json_object();

        if (!bytes_starts(word, "-") || name.size == word.size) {
            name = bytes_of(launch->command.items[index - 1]);
            value = word;
        }
        json_object_setn_new_nocheck(setting, name.data, name.size, tree_string(value));
        json_array_append_new(settings, setting);
    }
    return settings;
}

void workspace_add_stand_in(struct plan *plan, const struct permissions *permissions,
                            struct launch *launch)
{
    launch->stand_in = (struct stand_in_options){
        &permissions->stand_in,
        .own_port = plan->url ? url_port(&plan->address) : 0,
        .settings = settings_of(plan, launch),
    };

    /* They overrule the user's own, since every certificate that the server sees is ours. */
    for (const char *const *name = trust_variables; *name; name++)
        launch_set(launch, &plan->arena, *name, TRUST_FILE);

    launch_set(launch, &plan->arena, PLANTED_NAME, PLANTED_VALUE);
    words_add(&launch->stand_in.followed, PLANTED_VALUE);
}

void workspace_describe_stand_in(const struct workspace *workspace,
                                 const struct permissions *permissions, struct launch *launch)
{
    struct words variables = {0};
    const char *path;
    json_t *text;

    json_object_foreach (launch->decoy_texts, path, text)
        words_add(&launch->stand_in.followed, json_string_value(text));

    words_add_all(&variables, trust_variables);
    json_object_set_new(json_object_get(launch->description, "sandbox"), "stand_in",
                        json_pack("{so so s{ss ss} s{so so}}", "allowed_hosts",
                                  manifest_words(&permissions->allowed_hosts), "replies",
                                  manifest_words(&workspace->options->replies), "planted", "name",
                                  PLANTED_NAME, "value", PLANTED_VALUE, "trust", "files",
                                  manifest_words(&launch->trusted_files), "variables",
                                  manifest_words(&variables)));
    free(variables.items);
}
