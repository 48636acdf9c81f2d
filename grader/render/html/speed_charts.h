// The charts of a student's report.
#pragma once

#include <jansson.h>

#include "common/base/text.h"

// `rows` are the student's history, and `results` the latest for each lab, each with its "run".
void draw_speed_charts(Text *page, const json_t *rows, const json_t *results);
