// The frame of a report, and text made safe to put in it. A report has no script and fetches
// nothing.
#pragma once

#include "common/base/text.h"

void html_begin(Text *page, const char *title);
void html_end(Text *page);

// Anything from outside this folder's own code goes through this, or append_markup_text.

void html_element(Text *page, const char *tag, const char *text);

// A table that scrolls sideways on a narrow screen. `headings` ends in NULL.
void html_begin_table(Text *page, const char *const *headings);
void html_row(Text *page, const char *const *cells);
void html_end_table(Text *page);
