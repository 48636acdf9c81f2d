// What a check expects of an output.
#include <math.h>

#include "grader/judge/trial/elements.h"
#include "grader/judge/trial/mismatch.h"
#include "grader/judge/trial/trial.h"

double rounding_bound(size_t roundings) {
  return expm1((double)roundings * log1p(FLOAT_ROUNDOFF)); // (1 + u)^roundings - 1
}

bool expect_each(Trial *trial, const Buffer *buffer, Reference *reference, const void *context) {
  if (trial_has_failed(trial)) return false;
  if (trial->pass.rehearsal || all_match(buffer, reference, context)) return true;
  Text description = {0};
  describe_mismatch(&description, buffer, reference, context);
  case_fail(trial, "%s", text_string(&description));
  text_free(&description);
  return false;
}

static Expected exact_element(size_t index, const void *context) {
  const Buffer *wanted = context;
  return (Expected){element_at(wanted->type, wanted->after, index), 0};
}

bool expect_equal(Trial *trial, const Buffer *buffer, const void *elements) {
  if (trial_has_failed(trial)) return false;
  size_t bytes = buffer_bytes(buffer);
  return trial->pass.rehearsal || first_difference(buffer->after, elements, bytes) == bytes ||
         expect_each(trial, buffer, exact_element,
                     &(Buffer){.type = buffer->type, .after = elements});
}
