// JSON strings and counts that cannot fail to be made, whatever bytes a program's names hold.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

// NULL gives null. A string that is not UTF-8 has its bytes above 127 replaced.
json_t *report_json_string(const char *string);

// Fails unless `value` is an integer from 0 to `max`.
bool report_read_count(const json_t *value, uint64_t max, uint64_t *count);
