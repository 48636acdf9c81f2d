// A result's curves as a table: a row for each size and a column for each series.
#pragma once

#include <jansson.h>

#include "common/base/text.h"

void render_curves(Text *text, const json_t *points);
