// The elements that findings speak of, on their way from the device to the grader.
#pragma once

#include <jansson.h>

#include "common/diag/finding.h"

// An array that is parallel to the findings.
json_t *elements_to_json(const Findings *findings);

// Leaves out any that is malformed.
void elements_from_json(const json_t *array, Findings *findings);
