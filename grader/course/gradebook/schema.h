// The gradebook's tables, in each format that has been released.
#pragma once

#include "grader/result/history/database.h"

enum { GRADEBOOK_FORMAT = 2 };

extern const Schema GRADEBOOK_SCHEMA;
