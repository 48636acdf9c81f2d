// Images drawn in text, two side by side.
#pragma once

#include "common/base/text.h"
#include "common/check/picture.h"

void draw_input_and_output(Text *text, const Buffer *input, const Buffer *output);
void draw_output_and_errors(Text *text, const Buffer *image, Reference *reference,
                            const void *context);
