// The sections and keys of lab.ini.
#pragma once

#include "grader/lab/lab.h"

// Returns false with "FILE:LINE: cause" in `error`. Call lab_free either way.
bool lab_load(Lab *lab, const char *kit, const char *folder, Text *error);
