/* The pages that a summary's index links to. */
#ifndef PIPELINE_SUMMARY_SITE_H
#define PIPELINE_SUMMARY_SITE_H

#include "pipeline/summary_operands.h"
#include "report/summary/roster.h"

/* A directory of pages. Set `directory`, and zero the rest. */
struct site {
    const char *directory;
    struct table pages;
};

/* Makes the directory, unless it is there and empty. */
bool site_open(struct site *site, struct error *error);
void site_free(struct site *site);

/* Writes the report's page, and gives the row a `link` to it. */
void site_add_page(struct site *site, json_t *row, const json_t *report, struct error *error);
void site_add_index(struct site *site, struct roster *roster, bool all);

/* Without a site: gives the row a `link` to a page that lies with its operand, if there is one. */
void site_link_in_place(json_t *row, const struct audit_operand *operand);

#endif
