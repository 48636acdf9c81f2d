// A hint about what went wrong in one particular result.
#pragma once

#include <jansson.h>

#include "common/base/text.h"

// Appends nothing if the result calls for no advice beyond the lab's own hints.
void advise_on_result(Text *advice, const json_t *result);
