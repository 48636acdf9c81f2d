// A finding as JSON: {kind, severity, file, line, message, remedy, count}, and more for each use.
#pragma once

#include <jansson.h>

#include "common/diag/finding.h"
#include "common/diag/source_view.h"

// From the device to the grader, with all else that a finding holds. Reading adds to `findings`,
// and fails on anything that writing could not have made.
json_t *findings_to_json(const Findings *findings);
bool findings_from_json(const json_t *array, Findings *findings);

// For result files: in the words that are printed, and with all of them as `text`.
json_t *findings_render_json(const Findings *findings, const SourceView *view);
