// What is known before a download is read.
#pragma once

#include <jansson.h>

#include "grader/lab/catalog.h"

typedef struct {
  const Catalog *kit; // every lab

  // Whether the roster has the sender (sender.h) beyond doubt. NULL if there is no roster.
  bool (*is_enrolled)(const json_t *sender, const void *roster);
  const void *roster;
} Expectations;

static inline bool is_expected(const Expectations *expected, const json_t *sender) {
  return expected->is_enrolled && expected->is_enrolled(sender, expected->roster);
}
