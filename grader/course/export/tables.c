#include "grader/course/export/tables.h"

#include <stdlib.h>

#include "grader/course/gradebook/standing.h"
#include "grader/course/roster/table.h"
#include "grader/render/markup.h"
#include "grader/result/result.h"

json_t *export_whole(Gradebook *book, const json_t *labs) {
  json_t *students = gradebook_students(book, labs), *listed = json_array(), *item;
  size_t index;
  json_array_foreach (students, index, item) json_object_del(item, "student");
  json_array_foreach (labs, index, item)
    json_array_append_new(listed, json_pack("{ss ss sb}", "lab", text_at(item, "lab"), "title",
                                            text_at(item, "title"), "closed",
                                            (int)integer_at(item, "is_closed")));
  char *seed = gradebook_setting(book, "seed");
  json_t *whole = json_pack("{si sI so so}", "format", RESULT_FORMAT, "seed",
                            strtoll(seed, NULL, 10), "labs", listed, "students", students);
  free(seed);
  return whole;
}

static void add_number(StringList *row, bool is_known, double number) {
  if (is_known)
    list_add_format(row, "%g", number);
  else
    list_add(row, "");
}

static void add_sentences(StringList *row, const json_t *entry, const char *key) {
  char *joined = join_sentences(entry, key);
  list_add(row, joined);
  free(joined);
}

static void append_entry_row(Text *text, const json_t *student, const json_t *entry) {
  StringList row = {0};
  list_add(&row, text_at(student, "id"));
  list_add(&row, text_at(student, "name"));
  list_add(&row, text_at(entry, "lab"));
  list_add(&row, is_set_at(entry, "excused") ? "excused" : text_at(entry, "verdict"));
  add_number(&row, is_set_at(entry, "points"), number_at(entry, "points"));
  add_number(&row, is_set_at(entry, "points"), number_at(entry, "max_points"));
  add_number(&row, is_set_at(entry, "speedup"), number_at(entry, "speedup"));
  list_add(&row, text_at(student, "roster"));
  list_add(&row, text_at(student, "roster_id"));
  add_sentences(&row, entry, "review");
  add_sentences(&row, entry, "intake");
  append_csv_row(text, &row, ',');
  list_free(&row);
}

void export_csv(Text *text, const json_t *book) {
  text_append(text,
              "id,name,lab,verdict,points,max_points,speedup,roster,roster_id,review,notes\n");
  const json_t *students = json_object_get(book, "students");
  for (size_t i = 0; i < json_array_size(students); i++) {
    const json_t *student = json_array_get(students, i),
                 *entries = json_object_get(student, "labs");
    for (size_t j = 0; j < json_array_size(entries); j++)
      append_entry_row(text, student, json_array_get(entries, j));
  }
}

static void append_totals_row(Text *text, const json_t *student) {
  const json_t *total = json_object_get(student, "total"), *entry;
  StringList row = {0};
  list_add(&row, text_at(student, "id"));
  list_add(&row, text_at(student, "name"));
  size_t index;
  json_array_foreach (json_object_get(student, "labs"), index, entry) {
    if (is_set_at(entry, "points") && !why_not_final(entry))
      list_add_format(&row, "%.2f",
                      100 * number_at(entry, "points") / number_at(entry, "max_points"));
    else
      list_add(&row, why_not_final(entry) ? "undecided" : grade_label(entry).text);
  }
  list_add(&row, "");
  char *percent = format_string("%.2f", number_at(total, "percent"));
  if (is_set_at(total, "percent")) set_cell(&row, row.count - 1, percent);
  free(percent);
  add_sentences(&row, total, "dropped");
  append_csv_row(text, &row, ',');
  list_free(&row);
}

void export_totals(Text *text, const json_t *book) {
  StringList header = {0};
  list_add_words(&header, "id name");
  size_t index;
  const json_t *item;
  json_array_foreach (json_object_get(book, "labs"), index, item)
    list_add(&header, text_at(item, "lab"));
  list_add_words(&header, "total dropped");
  append_csv_row(text, &header, ',');
  list_free(&header);
  json_array_foreach (json_object_get(book, "students"), index, item) append_totals_row(text, item);
}

typedef enum { CASE_PASSED, CASE_FAILED, CASE_ERROR, CASE_SKIPPED, CASE_KIND_COUNT } CaseKind;

static CaseKind kind_of_case(const json_t *entry) {
  if (is_in_state(entry, "missing") || is_set_at(entry, "excused")) return CASE_SKIPPED;
  if (!is_set_at(entry, "points")) return CASE_ERROR;
  return verdict_at(entry) == VERDICT_PASS ? CASE_PASSED : CASE_FAILED;
}

static void append_attribute(Text *text, const char *name, const char *value) {
  text_append(text, " %s=\"", name);
  append_markup_text(text, value);
  text_append(text, "\"");
}

static void append_case(Text *text, const json_t *student, const json_t *entry) {
  static const char *const ELEMENTS[CASE_KIND_COUNT] = {"system-out", "failure", "error",
                                                        "skipped"};
  CaseKind kind = kind_of_case(entry);
  text_append(text, "    <testcase");
  append_attribute(text, "classname", text_at(student, "id"));
  append_attribute(text, "name", text_at(entry, "lab"));
  text_append(text, "><%s", ELEMENTS[kind]);
  if (kind != CASE_PASSED) append_attribute(text, "message", text_at(entry, "verdict"));
  text_append(text, ">");
  Text feedback = {0};
  render_entry(&feedback, entry);
  append_markup_text(text, text_string(&feedback));
  text_free(&feedback);
  text_append(text, "</%s></testcase>\n", ELEMENTS[kind]);
}

static void append_suite(Text *text, const json_t *student) {
  const json_t *entries = json_object_get(student, "labs");
  size_t counts[CASE_KIND_COUNT] = {0};
  for (size_t i = 0; i < json_array_size(entries); i++)
    counts[kind_of_case(json_array_get(entries, i))]++;
  text_append(text, "  <testsuite");
  append_attribute(text, "name", student_label(student).text);
  text_append(text, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
              json_array_size(entries), counts[CASE_FAILED], counts[CASE_ERROR],
              counts[CASE_SKIPPED]);
  for (size_t i = 0; i < json_array_size(entries); i++)
    append_case(text, student, json_array_get(entries, i));
  text_append(text, "  </testsuite>\n");
}

void export_junit(Text *text, const json_t *book) {
  text_append(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
  const json_t *students = json_object_get(book, "students");
  for (size_t i = 0; i < json_array_size(students); i++)
    append_suite(text, json_array_get(students, i));
  text_append(text, "</testsuites>\n");
}
