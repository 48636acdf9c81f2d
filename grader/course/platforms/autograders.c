#include "grader/course/platforms/autograders.h"

#include <string.h>

#include "common/base/memory.h"
#include "grader/course/gradebook/entry.h"
#include "grader/result/result.h"

// PrairieLearn takes 1 MiB in all.
enum { MAX_FEEDBACK_BYTES = 24 << 10 };

static json_t *feedback_of(const json_t *result) {
  Text text = {0};
  render_entry(&text, result);
  if (text.length > MAX_FEEDBACK_BYTES) {
    const char *line_end = memrchr(text.bytes, '\n', MAX_FEEDBACK_BYTES);
    text.length = line_end ? (size_t)(line_end - text.bytes) : 0;
    text_append(&text, "\n[the rest is left out]\n");
  }
  json_t *feedback = json_stringn(text_string(&text), text.length);
  text_free(&text);
  return feedback ? feedback : json_string("");
}

// The first result that is no grade, or NULL. No platform may be told a score then.
static const json_t *find_ungraded(const json_t *results) {
  for (size_t i = 0; i < json_array_size(results); i++)
    if (!is_set_at(json_array_get(results, i), "points")) return json_array_get(results, i);
  return NULL;
}

// With no score and no tests, Gradescope reports that the autograder failed.
static json_t *to_gradescope(const json_t *results) {
  const json_t *ungraded = find_ungraded(results);
  if (ungraded)
    return json_pack("{so ss}", "output", feedback_of(ungraded), "output_format", "text");
  json_t *tests = json_array();
  for (size_t i = 0; i < json_array_size(results); i++) {
    const json_t *result = json_array_get(results, i);
    json_array_append_new(tests,
                          json_pack("{ss so so ss so ss}", "name", text_at(result, "lab"), "score",
                                    json_of_number(number_at(result, "points")), "max_score",
                                    json_of_number(number_at(result, "max_points")), "status",
                                    verdict_at(result) == VERDICT_PASS ? "passed" : "failed",
                                    "output", feedback_of(result), "output_format", "text"));
  }
  return json_pack("{so}", "tests", tests);
}

// Autolab mangles a colon inside any string, and a lab's name has none.
static json_t *to_autolab(const json_t *results) {
  json_t *scores = json_object();
  for (size_t i = 0; i < json_array_size(results); i++) {
    const json_t *result = json_array_get(results, i);
    if (is_set_at(result, "points"))
      json_object_set(scores, text_at(result, "lab"), json_object_get(result, "points"));
  }
  return json_pack("{so}", "scores", scores);
}

static bool has_any_files(const json_t *results) {
  for (size_t i = 0; i < json_array_size(results); i++)
    if (*text_at(json_array_get(results, i), "source_hash")) return true;
  return false;
}

// Files that are missing, ambiguous or unreadable must not use up an attempt.
static json_t *to_prairielearn(const json_t *results) {
  const json_t *ungraded =
      has_any_files(results) ? find_ungraded(results) : json_array_get(results, 0);
  if (ungraded)
    return json_pack("{sb s[o]}", "gradable", false, "format_errors", feedback_of(ungraded));
  json_t *tests = json_array();
  double earned = 0, possible = 0;
  for (size_t i = 0; i < json_array_size(results); i++) {
    const json_t *result = json_array_get(results, i);
    earned += number_at(result, "points");
    possible += number_at(result, "max_points");
    json_array_append_new(tests,
                          json_pack("{ss ss so so ss so}", "name", text_at(result, "lab"),
                                    "description", text_at(result, "title"), "points",
                                    json_of_number(number_at(result, "points")), "max_points",
                                    json_of_number(number_at(result, "max_points")), "message",
                                    text_at(result, "verdict"), "output", feedback_of(result)));
  }
  return json_pack("{sb so so}", "gradable", true, "score",
                   json_of_number(possible > 0 ? earned / possible : 0), "tests", tests);
}

const Platform *platform_named(const char *name) {
  static const Platform PLATFORMS[] = {
      {"gradescope", to_gradescope}, {"autolab", to_autolab}, {"prairielearn", to_prairielearn}};
  for (size_t i = 0; i < COUNT_OF(PLATFORMS); i++)
    if (strcmp(PLATFORMS[i].name, name) == 0) return &PLATFORMS[i];
  return NULL;
}
