#include "grader/judge/trial/mismatch.h"

#include <math.h>

#include "grader/judge/trial/elements.h"

enum { EXAMPLE_COUNT = 4 };

// Written so that a NaN on either side is a mismatch.
bool element_matches(double actual, Expected expected) {
  return actual == expected.value ||
         (isfinite(actual) && fabs(actual - expected.value) <= expected.tolerance);
}

bool all_match(const Buffer *buffer, Reference *reference, const void *context) {
  enum { FEW = 4096 }; // a reference can be costly, so threads pay off early
  size_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong) if (buffer->count > FEW)
  for (size_t i = 0; i < buffer->count; i++)
    wrong += !element_matches(element_at(buffer->type, buffer->after, i), reference(i, context));
  return wrong == 0;
}

typedef struct {
  size_t wrong, untouched, not_numbers, zeros, nearly_right;
  size_t first, last;
  size_t gap; // between wrong elements, if it is always the same
  size_t least_column, most_column;
  double worst_excess; // error over tolerance
  size_t examples[EXAMPLE_COUNT];
} Survey;

static void note_position(Survey *survey, const Buffer *buffer, size_t index) {
  size_t column = buffer->columns ? index % buffer->columns : 0;
  if (survey->wrong == 0) survey->first = index;
  if (survey->wrong == 0 || column < survey->least_column) survey->least_column = column;
  if (column > survey->most_column) survey->most_column = column;
  if (survey->wrong == 1) survey->gap = index - survey->last;
  if (survey->wrong > 1 && survey->gap != index - survey->last) survey->gap = 0;
  if (survey->wrong < EXAMPLE_COUNT) survey->examples[survey->wrong] = index;
  survey->last = index;
  survey->wrong++;
}

static Survey survey_errors(const Buffer *buffer, Reference *reference, const void *context) {
  const double near_miss = 1e4; // times the tolerance: about what half precision is off by
  Survey survey = {0};
  for (size_t i = 0; i < buffer->count; i++) {
    double actual = element_at(buffer->type, buffer->after, i);
    Expected expected = reference(i, context);
    if (element_matches(actual, expected)) continue;
    note_position(&survey, buffer, i);
    survey.untouched += is_untouched(buffer, i);
    survey.not_numbers += isnan(actual) != 0;
    survey.zeros += actual == 0;
    double error = fabs(actual - expected.value);
    if (error < near_miss * expected.tolerance && error < 0.05 * fabs(expected.value)) {
      survey.nearly_right++;
      survey.worst_excess = fmax(survey.worst_excess, error / expected.tolerance);
    }
  }
  return survey;
}

static void describe_which(Text *text, const Buffer *buffer, const Survey *survey) {
  size_t count = buffer->count, wrong = survey->wrong, columns = buffer->columns;
  bool is_one_run = survey->last - survey->first + 1 == wrong;
  if (wrong == 1)
    text_append(text, "%s",
                count == 1                  ? "The only element"
                : survey->last + 1 == count ? "The last element"
                : survey->first == 0        ? "The first element"
                                            : "One element");
  else if (wrong == count)
    text_append(text, "All %zu elements", count);
  else if (columns > 0)
    text_append(text, "%zu elements, all within rows %zu to %zu and columns %zu to %zu,", wrong,
                survey->first / columns, survey->last / columns, survey->least_column,
                survey->most_column);
  else if (is_one_run && survey->last + 1 == count)
    text_append(text, "The last %zu elements", wrong);
  else if (is_one_run && survey->first == 0)
    text_append(text, "The first %zu elements", wrong);
  else if (is_one_run)
    text_append(text, "Elements %zu to %zu", survey->first, survey->last);
  else if (survey->gap > 0 && wrong > 2)
    text_append(text, "%zu elements, one in every %zu,", wrong, survey->gap);
  else
    text_append(text, "%zu of the %zu elements", wrong, count);
  text_append(text, " of %s ", buffer->name);
}

static void describe_how(Text *text, const Buffer *buffer, const Survey *survey) {
  size_t wrong = survey->wrong;
  const char *are = wrong == 1 ? "is" : "are";
  if (survey->untouched == wrong)
    text_append(text, "%s never written.", wrong == 1 ? "was" : "were");
  else if (survey->not_numbers == wrong)
    text_append(text, "%s NaN.%s", are,
                starts_poisoned(buffer) ? " One cause is adding to an output that was not cleared."
                                        : "");
  else if (survey->zeros == wrong)
    text_append(text, "%s zero.", are);
  else if (survey->nearly_right == wrong)
    text_append(text, "%s close, but not accurate enough: off by up to %.1f times the tolerance.",
                are, survey->worst_excess);
  else
    text_append(text, "%s wrong.", are);
}

static void describe_element(Text *text, const Buffer *buffer, size_t index, Expected expected) {
  text_append(text, "\n  ");
  append_element_name(text, buffer, index);
  text_append(text, ": expected ");
  append_element_value(text, buffer->type, expected.value);
  if (expected.tolerance > 0) text_append(text, " (within %.2g)", expected.tolerance);
  if (starts_poisoned(buffer) && is_untouched(buffer, index)) {
    text_append(text, ", never written");
    return;
  }
  text_append(text, ", got ");
  append_element_value(text, buffer->type, element_at(buffer->type, buffer->after, index));
}

void describe_mismatch(Text *text, const Buffer *buffer, Reference *reference,
                       const void *context) {
  Survey survey = survey_errors(buffer, reference, context);
  size_t example_count = survey.wrong < EXAMPLE_COUNT ? survey.wrong : EXAMPLE_COUNT;
  // Some bytes are right by chance even if nothing was written.
  bool is_all_untouched =
      first_difference(buffer->before, buffer->after, buffer_bytes(buffer)) == buffer_bytes(buffer);
  if (is_all_untouched && starts_poisoned(buffer)) survey.wrong = survey.untouched = buffer->count;
  describe_which(text, buffer, &survey);
  describe_how(text, buffer, &survey);
  for (size_t i = 0; i < example_count; i++)
    describe_element(text, buffer, survey.examples[i], reference(survey.examples[i], context));
}
