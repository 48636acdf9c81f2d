#include "common/diag/json_values.h"

#include <stdlib.h>

#include "common/base/memory.h"

json_t *report_json_string(const char *string) {
  if (!string) return json_null();
  json_t *value = json_string(string);
  if (value) return value;
  char *ascii = copy_string(string);
  for (char *at = ascii; *at; at++)
    if ((unsigned char)*at > 127) *at = '?';
  value = json_string(ascii);
  free(ascii);
  return value;
}

bool report_read_count(const json_t *value, uint64_t max, uint64_t *count) {
  if (!json_is_integer(value) || json_integer_value(value) < 0) return false;
  *count = (uint64_t)json_integer_value(value);
  return *count <= max;
}
