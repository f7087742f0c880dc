/* The compact timeline of the text and Markdown report. */
#pragma once

#include "output/document.h"

/* Draws nothing for a run that has no times. `run` is as in slices.h; `title` may be NULL. */
void tare_draw_timeline(struct tare_document *document, const struct tare_profile *profile,
                        const struct tare_scope *run, const char *title);
