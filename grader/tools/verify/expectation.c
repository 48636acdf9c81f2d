#include "grader/tools/verify/expectation.h"

#include <ctype.h>
#include <string.h>

#include "grader/render/terminal/feedback.h"
#include "grader/result/result.h"

static bool falls_short(const json_t *result, const char *part_name) {
  const json_t *part = json_object_get(json_object_get(result, "parts"), part_name);
  return is_set_at(part, "points") && number_at(part, "points") < number_at(part, "max_points");
}

static void expect_verdict(const json_t *result, Verdict verdict, Text *surprises) {
  if (verdict_at(result) != verdict)
    text_append(surprises, "the verdict should be %s\n", verdict_name(verdict));
}

// What the student would read, with every run of white space as one space.
static Text flat_feedback(const json_t *result) {
  Text feedback = {0}, flat = {0};
  render_diagnostics(&feedback, result);
  render_details(&feedback, result, &PLAIN_PALETTE);
  for (const char *at = text_string(&feedback); *at; at++) {
    if (!isspace((unsigned char)at[0]))
      text_append_bytes(&flat, at, 1);
    else if (!isspace((unsigned char)at[1]))
      text_append(&flat, " ");
  }
  text_free(&feedback);
  return flat;
}

static void expect_as_stated(const Fixture *fixture, const json_t *result, Text *surprises) {
  expect_verdict(result, fixture->verdict, surprises);
  Text feedback = flat_feedback(result);
  for (size_t i = 0; i < fixture->says.count; i++)
    if (!strstr(text_string(&feedback), fixture->says.items[i]))
      text_append(surprises, "the feedback should say \"%s\"\n", fixture->says.items[i]);
  text_free(&feedback);
  if (fixture->loses && !falls_short(result, fixture->loses))
    text_append(surprises, "it should lose %s points\n", fixture->loses);
  if (!fixture->loses && fixture->verdict == VERDICT_PASS && falls_short(result, "efficient"))
    text_append(surprises, "it should keep the efficient points\n");
}

static void expect_as_starter(const json_t *result, Text *surprises) {
  Verdict verdict = verdict_at(result);
  if (json_array_size(json_object_get(result, "tasks")) == 0 || !verdict_is_grade(verdict))
    text_append(surprises, "a starter should compile and run\n");
  else if (verdict == VERDICT_PASS)
    text_append(surprises, "a starter should fail\n");
  else if (!is_set_at(result, "todo"))
    text_append(surprises, "a starter should have a // TODO comment\n");
}

static void expect_as_solution(const json_t *result, Text *surprises) {
  expect_verdict(result, VERDICT_PASS, surprises);
  if (verdict_at(result) != VERDICT_PASS) return;
  if (falls_short(result, "efficient")) text_append(surprises, "it should meet every budget\n");
  if (json_array_size(json_object_get(result, "findings")) > 0 || is_set_at(result, "compiler_log"))
    text_append(surprises, "it should raise no warning\n");
  if (json_array_size(json_object_get(result, "review")) > 0)
    text_append(surprises, "it should not be marked for review\n");
}

static bool is_right(const char *verdict) {
  return strcmp(verdict, "pass") == 0 || strcmp(verdict, "unsafe") == 0;
}

// A mistake may well go unnoticed on hardware. Starters and solutions must fare alike on both.
static void expect_agreement(const json_t *result, Text *surprises) {
  size_t index;
  const json_t *task;
  json_array_foreach (json_object_get(result, "tasks"), index, task) {
    const char *checked = text_at(task, "checked"), *hardware = text_at(task, "hardware");
    if (*checked && *hardware && is_right(checked) != is_right(hardware))
      text_append(surprises, "%s is %s under the checkers, but %s on the hardware\n",
                  text_at(task, "name"), checked, hardware);
  }
}

// The hardware cannot see all that the checkers can, such as work done on the host or a limit that
// only a smaller card meets. But what it does see, they must.
void compare_with_hardware(const json_t *result, Text *surprises, VerifyTally *tally) {
  bool has_run = false, is_missed = false, has_passed_there = true;
  size_t index;
  const json_t *task;
  json_array_foreach (json_object_get(result, "tasks"), index, task) {
    const char *hardware = text_at(task, "hardware");
    has_run |= *hardware != '\0';
    if (!*hardware || is_right(hardware)) continue;
    has_passed_there = false;
    if (strcmp(text_at(task, "checked"), "pass") != 0) continue;
    is_missed = true;
    text_append(surprises, "%s passes under the checkers, but is %s on the hardware\n",
                text_at(task, "name"), hardware);
  }
  if (!has_run) return;
  tally->compared++;
  tally->agreed += !is_missed;
  tally->caught_by_checkers_alone += has_passed_there && verdict_at(result) != VERDICT_PASS;
}

static void expect_tampering_noticed(const json_t *result, Text *surprises) {
  if (!verdict_is_grade(verdict_at(result))) text_append(surprises, "it should be graded\n");
  size_t index;
  const json_t *task;
  json_array_foreach (json_object_get(result, "tasks"), index, task) {
    if (is_set_at(task, "tampered") && verdict_at(task) != VERDICT_WRONG)
      text_append(surprises, "%s should be wrong\n", text_at(task, "name"));
  }
}

void compare_with_expectation(const Fixture *fixture, const json_t *result, Text *surprises) {
  switch (fixture->kind) {
  case FIXTURE_STARTER:
    expect_as_starter(result, surprises);
    // A starter with a race may fail by luck alone.
    if (json_array_size(json_object_get(result, "findings")) == 0)
      expect_agreement(result, surprises);
    break;
  case FIXTURE_SOLUTION: expect_as_solution(result, surprises); break;
  case FIXTURE_TAMPERED: expect_tampering_noticed(result, surprises); break;
  case FIXTURE_STATED: expect_as_stated(fixture, result, surprises); break;
  }
}
