#include "seal/recipe.h"

#include "step/placeholder.h"

/* The user's hosts come first among those that a run expects. */
static json_t *given_hosts(const json_t *context, size_t count)
{
    json_t *hosts = json_array();

    for (size_t index = 0; index < count; index++)
        json_array_append(hosts, json_array_get(json_object_get(context, "expect_hosts"), index));

    return hosts;
}

static void set_if_given(json_t *recipe, const char *key, const char *option, const json_t *context)
{
    if (option)
        json_object_set(recipe, key, json_object_get(context, key));
}

json_t *recipe_write(json_t *formats, bool all, bool with_results, const struct options *options,
                     const struct extract *extract)
{
    const struct input_options *input = &options->input;
    const struct context_options *context = &options->context;
    json_t *recipe =
        json_pack("{s:O, s:b, s:b, s:s, s:b, s:b}", "formats", formats, "all", all, "with_results",
                  with_results, "redaction", options->redact.key ? "keyed" : "numbered", "policy",
                  context->policy != NULL, "merge", input->merge);

    tree_set_text(recipe, "from", bytes_of(input->from));
    tree_set_text(recipe, "clock_offset", bytes_of(input->clock_offset));
    json_object_set(recipe, "exe", extract->exe);
    if (input->pid)
        json_object_set_new(recipe, "pid", json_integer(input->pid));

    set_if_given(recipe, "project", context->project, extract->context);
    set_if_given(recipe, "home", context->home, extract->context);
    set_if_given(recipe, "server_dir", context->server_directory, extract->context);
    json_object_set_new(recipe, "expect_hosts",
                        given_hosts(extract->context, context->expected_hosts.count));

    return recipe;
}

static const char *whole_text(const json_t *value, const char *flag, struct error *error)
{
    if (placeholder_in(tree_text(value)))
        error_set(error,
                  "the bundle was sealed with %s %s; give that option without the placeholder",
                  flag, json_string_value(value));

    return json_string_value(value);
}

bool recipe_read(const json_t *recipe, struct options *options, struct error *error)
{
    struct input_options *input = &options->input;
    struct context_options *context = &options->context;
    const struct {
        const char *key;
        const char *flag;
        const char **text;
    } texts[] = {
        {"from", "--from", &input->from},
        {"clock_offset", "--clock-offset", &input->clock_offset},
        {"exe", "--exe", &input->exe},
        {"project", "--project", &context->project},
        {"home", "--home", &context->home},
        {"server_dir", "--server-dir", &context->server_directory},
    };

    for (size_t row = 0; row < COUNT_OF(texts); row++) {
        if (!*texts[row].text)
            *texts[row].text =
                whole_text(json_object_get(recipe, texts[row].key), texts[row].flag, error);
    }

    input->merge |= json_is_true(json_object_get(recipe, "merge"));
    if (!input->pid)
        input->pid = (long)json_integer_value(json_object_get(recipe, "pid"));

    const json_t *hosts =
        context->expected_hosts.count ? NULL : json_object_get(recipe, "expect_hosts");
    const json_t *host;
    size_t index;

    json_array_foreach (hosts, index, host) {
        if (json_is_string(host))
            words_add(&context->expected_hosts, whole_text(host, "--expect-host", error));
    }

    return !error_is_set(error);
}
