#include "report/sections.h"

extern const struct section head_section, stderr_section, advice_section, review_section,
    next_section, accepted_section, unused_section, hosts_section, tools_section, files_section,
    variation_section, scope_section, calls_section, requests_section, phases_section,
    notes_section, causes_section, contract_section, limits_section, reproduction_section;

const struct section *const report_sections[] = {
    &head_section,   &stderr_section,       &advice_section,
    &review_section, &next_section,         &accepted_section,
    &unused_section, &hosts_section,        &tools_section,
    &files_section,  &variation_section,    &scope_section,
    &calls_section,  &requests_section,     &phases_section,
    &notes_section,  &causes_section,       &contract_section,
    &limits_section, &reproduction_section, NULL,
};

void sections_write(struct layout *layout)
{
    for (const struct section *const *section = report_sections; *section; section++) {
        size_t start = layout->out->size;

        if ((*section)->is_evidence && layout->is_short)
            continue;
        if ((*section)->title)
            layout_put(layout,
                       &(struct element){ELEMENT_SECTION, .label = bytes_of((*section)->title)});

        size_t heading_end = layout->out->size;

        (*section)->write(layout);
        if (layout->out->size == heading_end)
            layout->out->size = start;
    }
}
