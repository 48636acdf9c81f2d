// Text made safe for HTML and XML.
#pragma once

#include "common/base/text.h"

// Escapes what would be markup, in an attribute too, and replaces what XML does not allow.
void append_markup_text(Text *text, const char *string);
