/* SARIF 2.1.0 for `check`. A report's SARIF is render_sarif, in report/render.h. */
#ifndef REPORT_SARIF_SARIF_H
#define REPORT_SARIF_SARIF_H

#include "mcpsift/sink.h"

/*
 * The end of a pipeline, for steps that have passed REPORT_STAGES. When it is closed it writes the
 * findings alone, with the fingerprints that a report gives them, unless `error` is set by then.
 */
struct sink *sarif_findings_new(FILE *stream, struct error *error);

#endif
