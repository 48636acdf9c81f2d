// A result's estimate: each timed case, and what limits each of its kernels.
#pragma once

#include <jansson.h>

#include "common/emulator/card/profile.h"
#include "grader/render/terminal/style.h"

void render_estimate(Text *text, const json_t *result, const Palette *palette);

// What --profile adds. The result's estimate must be for this card.
void render_estimate_profile(Text *text, const json_t *result, const Profile *card);
