/* Reading a step stream back. */
#ifndef PIPELINE_STREAM_H
#define PIPELINE_STREAM_H

#include "input/source.h"
#include "mcpsift/sink.h"

/* Whether the start of some text is a step stream. */
bool stream_recognise(struct bytes head);

/*
 * Passes the steps on. Every block reaches `sink` from `run` to `end`: one that lacks either gets
 * it, with a gap and lowered coverage. Returns whether any block was of a recording that is not
 * empty.
 */
bool stream_read(struct source *source, struct sink *sink, struct error *error);

#endif
