// Users' text, made safe to show.
#pragma once

#include "common/base/text.h"

// Appends `string` with control characters and invalid UTF-8 replaced.
void source_append_clean(Text *text, const char *string);
