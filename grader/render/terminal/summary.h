// A whole run as text: where it ran, and the table of its labs.
#pragma once

#include <jansson.h>

#include "grader/render/terminal/style.h"

void render_machine(Text *text, const json_t *run);
void render_summary(Text *text, const json_t *run, const Palette *palette);

// The points and the speedup of one result, for tables; "-" where there are none.
Figure points_cell(const json_t *result);
Figure speedup_cell(const json_t *result);

// Estimates, which always have a ~: "~570x on an H100" from a result or a row of the history, and
// "~286 us" from one of an estimate's timings.
Figure estimate_cell(const json_t *result);
Figure estimated_seconds_cell(const json_t *timing);
