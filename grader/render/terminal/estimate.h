// A result's estimate: each timed case, and what limits each of its kernels.
#pragma once

#include <jansson.h>

#include "grader/render/terminal/style.h"

void render_estimate(Text *text, const json_t *result, const Palette *palette);
