// A whole run as text: where it ran, and the table of its labs.
#pragma once

#include <jansson.h>

#include "grader/render/terminal/style.h"

void render_machine(Text *text, const json_t *run);
void render_summary(Text *text, const json_t *run, const Palette *palette);

// The points and the speedup of one result, for tables; "-" where there are none.
Figure points_cell(const json_t *result);
Figure speedup_cell(const json_t *result);
