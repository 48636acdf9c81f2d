// One warp's memory request, drawn in text.
#pragma once

#include "common/base/text.h"
#include "common/diag/counters.h"

// The sectors that were moved, and which of their bytes the lanes wanted.
void picture_of_sectors(Text *text, const AccessSample *sample);

// The 32 banks, and how many different words each had to serve.
void picture_of_banks(Text *text, const AccessSample *sample);
