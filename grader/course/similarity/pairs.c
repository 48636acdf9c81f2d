#include "grader/course/similarity/pairs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/gradebook/entry.h"
#include "grader/course/gradebook/grades.h"
#include "grader/course/gradebook/standing.h"
#include "grader/course/similarity/sim.h"
#include "grader/lab/search_path.h"
#include "grader/lab/submission.h"
#include "grader/os/files.h"
#include "grader/os/user_text.h"
#include "grader/result/result.h"

static const double LEAST_SCORE = 0.3;

// One lab's texts: the hand-ins, and after them the solutions.
typedef struct {
  Gradebook *book;
  json_t *authors; // [{"id", "name", "text"}] or [{"solution", "text"}]
  json_t *seen;    // the hand-ins' numbers
  StringList files;
} LabTexts;

static bool add_hand_in(json_t *student, void *context) {
  LabTexts *texts = context;
  const json_t *hand_in =
      json_object_get(json_array_get(json_object_get(student, "labs"), 0), "hand_in");
  RowKey key = row_key(integer_at(hand_in, "number"));
  if (!is_set_at(hand_in, "source") || json_object_get(texts->seen, key.text)) return true;
  json_object_set_new(texts->seen, key.text, json_true());
  json_t *files = source_files(texts->book, text_at(hand_in, "source")), *file;
  Text text = {0};
  const char *name;
  json_object_foreach (files, name, file) {
    text_append(&text, "%s\n", json_string_value(file));
    if (!list_contains(&texts->files, name)) list_add(&texts->files, name);
  }
  json_array_append_new(texts->authors,
                        json_pack("{ss ss ss}", "id", text_at(student, "id"), "name",
                                  student_label(student).text, "text", text_string(&text)));
  text_free(&text);
  json_decref(files);
  return true;
}

// Those of the files that the folder has, one after another. The caller frees it.
static char *joined_files(const char *folder, const StringList *files) {
  Text text = {0}, ignored = {0};
  for (size_t i = 0; i < files->count; i++) {
    char *path = path_join(folder, files->items[i]);
    if (read_user_text(path, MAX_SOURCE_BYTES, &text, &ignored)) text_append(&text, "\n");
    free(path);
  }
  text_free(&ignored);
  return text_release(&text);
}

static void add_solution(LabTexts *texts, const char *kit, const char *path, const char *folder,
                         const StringList *files) {
  char *whole = path_join(kit, folder), *text = joined_files(whole, files);
  if (*text)
    json_array_append_new(texts->authors, json_pack("{ss ss}", "solution", path, "text", text));
  free(text);
  free(whole);
}

static void add_solutions(LabTexts *texts, const char *kit, const char *lab) {
  char *readable = path_join("solutions", lab), *tuned = path_join(readable, "fast");
  char *others = path_join(readable, "others"), *others_path = path_join(kit, others);
  add_solution(texts, kit, readable, readable, &texts->files);
  add_solution(texts, kit, tuned, tuned, &texts->files);
  StringList paths = {0};
  list_folder(others_path, "", &paths);
  for (size_t i = 0; i < paths.count; i++) {
    char *name = (char *)path_name(paths.items[i]), *path = path_join(others, name);
    add_solution(texts, kit, path, others, &(StringList){&name, 1});
    free(path);
  }
  list_free(&paths);
  free(others_path);
  free(others);
  free(tuned);
  free(readable);
}

// Among equals a solution comes first, as it explains the pairs that follow.
static int by_closeness(const void *left, const void *right) {
  const SimilarTexts *a = left, *b = right;
  if (a->score != b->score) return a->score < b->score ? 1 : -1;
  if (a->other != b->other) return a->other < b->other ? 1 : -1;
  return (a->one > b->one) - (a->one < b->one);
}

static json_t *describe_pair(const char *lab, const json_t *authors, SimilarTexts pair) {
  json_t *students = json_array(), *names = json_array(), *texts = json_array();
  const json_t *sides[] = {json_array_get(authors, pair.one), json_array_get(authors, pair.other)};
  for (size_t i = 0; i < COUNT_OF(sides); i++) {
    json_array_append(students, json_object_get(sides[i], "id"));
    json_array_append(names,
                      json_object_get(sides[i], is_set_at(sides[i], "id") ? "name" : "solution"));
    json_array_append(texts, json_object_get(sides[i], "text"));
  }
  return json_pack("{ss so so so sO? so}", "lab", lab, "students", students, "score",
                   json_of_number(round(pair.score * 100) / 100), "names", names, "solution",
                   json_object_get(sides[1], "solution"), "texts", texts);
}

// Each student is paired with the closest solution only.
static void add_pairs(json_t *pairs, const char *lab, const json_t *authors, size_t hand_ins,
                      SimReport *report) {
  if (report->count > 0) qsort(report->pairs, report->count, sizeof *report->pairs, by_closeness);
  bool *has_solution = allocate(hand_ins, sizeof(bool));
  for (size_t i = 0, added = 0; i < report->count && added < MAX_PAIRS_OF_A_LAB; i++) {
    SimilarTexts pair = report->pairs[i];
    if (pair.one >= hand_ins || (pair.other >= hand_ins && has_solution[pair.one])) continue;
    has_solution[pair.one] |= pair.other >= hand_ins;
    json_array_append_new(pairs, describe_pair(lab, authors, pair));
    added++;
  }
  free(has_solution);
}

static bool compare_lab(json_t *pairs, Gradebook *book, json_t *lab, const char *kit, Text *error) {
  LabTexts lab_texts = {book, json_array(), json_object(), {0}};
  json_t *only = json_pack("[O]", lab);
  gradebook_visit(book, only, add_hand_in, &lab_texts);
  size_t hand_ins = json_array_size(lab_texts.authors);
  char *root = root_of_lab(kit, text_at(lab, "lab"));
  add_solutions(&lab_texts, root, text_at(lab, "lab"));
  StringList texts = {0};
  for (size_t i = 0; i < json_array_size(lab_texts.authors); i++)
    list_add(&texts, text_at(json_array_get(lab_texts.authors, i), "text"));
  char *folder = format_string("%s/labs/%s", root, text_at(lab, "lab"));
  char *starter = joined_files(folder, &lab_texts.files);
  SimReport report;
  bool is_compared = sim_compare(&report, &texts, starter, LEAST_SCORE, error);
  add_pairs(pairs, text_at(lab, "lab"), lab_texts.authors, hand_ins, &report);
  free(report.pairs);
  free(starter);
  free(folder);
  free(root);
  list_free(&texts);
  json_decref(only);
  list_free(&lab_texts.files);
  json_decref(lab_texts.seen);
  json_decref(lab_texts.authors);
  return is_compared;
}

json_t *similar_pairs(Gradebook *book, const json_t *labs, const char *kit, Text *error) {
  json_t *found = json_array(), *pairs = json_array(), *pair;
  bool is_good = true;
  for (size_t i = 0; i < json_array_size(labs) && is_good; i++)
    is_good = compare_lab(found, book, json_array_get(labs, i), kit, error);
  size_t index;
  for (long hundredths = 100; hundredths >= 0; hundredths--)
    json_array_foreach (found, index, pair)
      if (lround(number_at(pair, "score") * 100) == hundredths) json_array_append(pairs, pair);
  json_decref(found);
  if (is_good) return pairs;
  json_decref(pairs);
  return NULL;
}
