// Compares an output with its reference, and says what pattern the wrong elements make.
#pragma once

#include "common/base/text.h"
#include "common/check/check.h"

bool element_matches(double actual, Expected expected);
bool all_match(const Buffer *buffer, Reference *reference, const void *context);

// A sentence on the pattern, then the first few wrong elements.
void describe_mismatch(Text *text, const Buffer *buffer, Reference *reference, const void *context);
