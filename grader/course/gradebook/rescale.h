// A stored result under other points. `points` has each part's, by its name in lab.ini.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// Whether a result's "parts" already have these points.
bool is_scaled_to(const json_t *parts, const json_t *points);

// Each part keeps the share that it earned. One that the lab did not have when the result was
// made stays out of the maximum.
void rescale_result(json_t *result, const json_t *points);
