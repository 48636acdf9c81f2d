// The timing model's estimates as text.
#pragma once

#include "common/base/text.h"
#include "common/diag/estimate.h"
#include "common/emulator/card/profile.h"

// "a" or "an", as before "T4" and "H100".
const char *article_for_card(const char *name);

// What limits the kernel on that card, and what to try.
void estimate_explain_limit(Text *text, const KernelEstimate *kernel, const Profile *card);

// What `--profile` adds for each kernel, under the names that Nsight Compute uses.
void estimates_render_profile(Text *text, const Estimates *estimates, const Profile *card);
