// Gradescope's export has a folder submission_N for each hand-in, and says whose it is in a file.
#pragma once

#include <jansson.h>

#include "common/base/text.h"

#define GRADESCOPE_METADATA "submission_metadata.yml"

// Returns [{"folder", "owner"}], with each owner as platform_names.h has it. It is empty if the
// text is not Gradescope's, so that the folders are left without owners.
json_t *read_gradescope_metadata(const Text *yaml);
