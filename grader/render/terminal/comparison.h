// Two results of one lab, side by side.
#pragma once

#include <jansson.h>

#include "grader/render/terminal/style.h"

// The columns are headed A and B.
void render_comparison(Text *text, const json_t *a, const json_t *b, const Palette *palette);
