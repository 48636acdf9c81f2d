// The instructor's word on whose work a hand-in is: a CSV file with the columns Name and Student.
#pragma once

#include <jansson.h>

#include "common/base/text.h"

// In the Student column, for work that is to count for no one.
#define NO_STUDENT "-"

// Returns, under each name as the download has it, an array of {"student", "line"}; or NULL with
// the cause in `error`. A row with no student yet is left out.
json_t *settlements_read(const char *path, Text *error);

// Those for a sender (intake/sender.h), by its name or else its id; or NULL.
const json_t *settlements_for(const json_t *settlements, const json_t *sender);
