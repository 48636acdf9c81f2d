// A source file with its findings and counters below the lines that they belong to.
#pragma once

#include <jansson.h>

#include "common/base/text.h"

void append_listing(Text *page, const json_t *result, const char *file_name, const char *source);
