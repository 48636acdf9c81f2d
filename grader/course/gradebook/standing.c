#include "grader/course/gradebook/standing.h"

#include <string.h>

#include "grader/course/gradebook/adjustments.h"
#include "grader/course/gradebook/entry.h"
#include "grader/course/gradebook/labs.h"
#include "grader/course/gradebook/questions.h"
#include "grader/course/gradebook/students.h"
#include "grader/course/gradebook/term.h"
#include "grader/result/result.h"

static bool has_detail(const json_t *hand_in, const char *key) {
  return is_set_at(json_object_get(hand_in, "details"), key);
}

// The hand-in's last grade; or with `any_try`, whatever came last of trying for one.
static json_t *last_grade(const LabRecord *record, json_int_t hand_in, bool any_try) {
  for (size_t i = json_array_size(record->grades); i-- > 0;) {
    json_t *grade = json_array_get(record->grades, i);
    if (integer_at(grade, "hand_in") == hand_in && (any_try || integer_at(grade, "is_grade")))
      return grade;
  }
  return NULL;
}

// A restored grade follows later changes of points, and gives way to a regrade.
static json_t *restored_grade(const LabRecord *record, const json_t *restoration) {
  json_t *grade = row_numbered(record->grades, "grade",
                               integer_at(json_object_get(restoration, "value"), "grade"));
  json_t *standing = json_copy(grade), *later;
  size_t index;
  json_array_foreach (record->grades, index, later) {
    if (!grade || integer_at(later, "hand_in") != integer_at(grade, "hand_in") ||
        !integer_at(later, "is_grade") || integer_at(later, "run") < integer_at(restoration, "run"))
      continue;
    if (strcmp(text_at(later, "why"), "a regrade") == 0) json_object_update(standing, later);
    json_object_set(standing, "points", json_object_get(later, "points"));
  }
  return standing;
}

// That of the latest hand-in that has one: a later one that has none yet takes nothing away. But a
// starter's grade does not stand for work that may be in a later hand-in. The caller frees it.
static json_t *standing_grade(const LabRecord *record) {
  const json_t *restoration = adjustment_in_force(record, "restore"), *hand_in;
  size_t index;
  json_array_foreach (record->hand_ins, index, hand_in) {
    json_t *grade = restoration && integer_at(hand_in, "run") < integer_at(restoration, "run")
                        ? restored_grade(record, restoration)
                        : NULL;
    if (!grade) grade = json_incref(last_grade(record, integer_at(hand_in, "hand_in"), false));
    bool is_beside_work =
        index > 0 && has_detail(hand_in, "is_starter") &&
        integer_at(hand_in, "run") == integer_at(json_array_get(record->hand_ins, 0), "run");
    if (grade && (restoration || !is_beside_work)) return grade;
    json_decref(grade);
  }
  return NULL;
}

static const char *why_no_grade(const json_t *result) {
  const json_t *tasks = json_object_get(result, "tasks");
  if (result_awaits_timing(result))
    return text_at(json_object_get(json_object_get(result, "parts"), "fast"), "why");
  for (size_t i = 0; i < json_array_size(tasks); i++)
    if (!verdict_is_grade(verdict_at(json_array_get(tasks, i))))
      return text_at(json_array_get(tasks, i), "explanation");
  return is_set_at(result, "explanation") ? text_at(result, "explanation")
                                          : "No result has come back.";
}

// Format 1 stored such a result as a grade.
static bool has_doubted_time(const json_t *result) {
  const json_t *fast = json_object_get(json_object_get(result, "parts"), "fast");
  return is_set_at(result, "points") && strcmp(text_at(fast, "state"), "not measured") == 0 &&
         strcmp(text_at(result, "backend"), "emulator") != 0 &&
         !is_set_at(json_object_get(result, "graded"), "lab_version");
}

static json_t *ungraded_entry(const json_t *lab, const char *state) {
  return json_pack("{ss ss ss sn sn ss}", "lab", text_at(lab, "lab"), "title",
                   text_at(lab, "title"), "verdict", state, "points", "max_points", "state", state);
}

static const char *state_without_grade(const json_t *latest) {
  if (!latest) return "missing";
  if (!is_set_at(latest, "source")) return text_at(latest, "state");
  return is_set_at(json_object_get(latest, "link"), "is_withheld") ? "ambiguous" : "pending";
}

static json_t *describe_hand_in(const json_t *hand_in) {
  const json_t *details = json_object_get(hand_in, "details"),
               *sender = json_object_get(details, "sender");
  const char *time =
      text_at(*text_at(details, "time") ? details : json_object_get(hand_in, "link"), "time");
  if (!hand_in) return json_null();
  return json_pack("{sI ss ss ss ss sO? ss sb}", "number", integer_at(hand_in, "hand_in"),
                   "platform", text_at(sender, "platform"), "id", text_at(sender, "id"), "name",
                   text_at(sender, "name"), "order", text_at(details, "order"), "source",
                   json_object_get(hand_in, "source"), "time", time, "marked_late",
                   is_set_at(details, "is_late"));
}

static void note_origin(json_t *entry, const json_t *lab, const LabRecord *record,
                        const json_t *grade) {
  const json_t *latest = json_array_get(record->hand_ins, 0);
  const json_t *graded = row_numbered(record->hand_ins, "hand_in", integer_at(grade, "hand_in"));
  json_array_extend(json_object_get(entry, "intake"), json_object_get(graded, "notes"));
  const char *version = text_at(json_object_get(entry, "graded"), "lab_version");
  if (is_set_at(lab, "version") && strcmp(version, text_at(lab, "version")) != 0)
    add_note(entry, EARLIER_VERSION_NOTE);
  const json_t *restoration = adjustment_in_force(record, "restore");
  if (integer_at(restoration, "run") > integer_at(latest, "run")) {
    add_note(entry, "The instructor restored this grade: %s", text_at(restoration, "why"));
  } else if (graded != latest) {
    add_note(entry, "This is the grade of an earlier hand-in, as the latest has none.");
    json_array_extend(json_object_get(entry, "intake"), json_object_get(latest, "notes"));
  }
}

static json_t *entry_from(Gradebook *book, const json_t *lab, const LabRecord *record,
                          const json_t *rival) {
  const json_t *latest = json_array_get(record->hand_ins, 0);
  json_t *grade = rival && has_detail(latest, "is_starter") ? NULL : standing_grade(record);
  json_t *last_try = last_grade(record, integer_at(latest, "hand_in"), true);
  const char *state = state_without_grade(latest);
  bool is_unfinished = strcmp(state, "pending") == 0 && !integer_at(last_try, "is_grade");
  json_t *failure = is_unfinished && last_try ? result_of_grade(book, last_try) : NULL;
  json_t *entry = grade                                      ? result_of_grade(book, grade)
                  : failure && !is_set_at(failure, "points") ? json_copy(failure)
                                                             : NULL;
  if (entry)
    json_object_set_new(entry, "state", json_string("graded"));
  else
    entry = ungraded_entry(lab, rival && latest && !is_unfinished ? "ambiguous" : state);
  if (failure && !grade) json_object_set(entry, "review", json_object_get(failure, "review"));
  json_object_set_new(entry, "intake", json_array());
  if (grade)
    note_origin(entry, lab, record, grade);
  else
    json_array_extend(json_object_get(entry, "intake"), json_object_get(latest, "notes"));
  if (is_set_at(json_object_get(latest, "link"), "is_withheld"))
    add_note(entry, "It has no grade until the instructor says whose it is.");
  json_object_set_new(entry, "hand_in",
                      describe_hand_in(grade ? row_numbered(record->hand_ins, "hand_in",
                                                            integer_at(grade, "hand_in"))
                                             : latest));
  json_object_set_new(entry, "handed_in",
                      json_boolean(rival || (latest && !has_detail(latest, "is_empty"))));
  json_object_set_new(entry, "unfinished",
                      is_unfinished             ? json_string(why_no_grade(failure))
                      : has_doubted_time(entry) ? json_string("Its time was doubted; --regrade "
                                                              "measures it again.")
                                                : json_null());
  json_object_set_new(entry, "contested",
                      rival ? json_sprintf("%s may be this student's work.", text_at(rival, "id"))
                            : json_null());
  json_decref(failure);
  json_decref(grade);
  return entry;
}

// Under each student's number and then each lab, a hand-in that is likely theirs.
static json_t *find_rivals(Gradebook *book, const json_t *students) {
  json_t *questions = open_questions(book, students), *rivals = json_object(), *question, *student;
  size_t index, student_index;
  json_array_foreach (questions, index, question) {
    if (!is_set_at(question, "is_uncertain")) continue;
    json_array_foreach (json_object_get(question, "candidates"), student_index, student) {
      RowKey key = row_key(integer_at(student, "student"));
      if (!json_object_get(rivals, key.text)) json_object_set_new(rivals, key.text, json_object());
      json_object_set(json_object_get(rivals, key.text), text_at(question, "lab"), question);
    }
  }
  json_decref(questions);
  return rivals;
}

// Grace days and the total depend on every lab, so all are worked out and the `wanted` are kept.
static json_t *student_with_entries(Gradebook *book, const json_t *listed, const json_t *all_labs,
                                    const json_t *wanted, const json_t *rivals) {
  json_int_t number = integer_at(listed, "student");
  json_t *student = json_copy((json_t *)listed), *entries = json_array(), *lab;
  size_t index;
  json_array_foreach (all_labs, index, lab) {
    LabRecord record = record_read(book, number, text_at(lab, "lab"));
    json_t *entry = entry_from(book, lab, &record, json_object_get(rivals, text_at(lab, "lab")));
    apply_adjustments(entry, &record);
    if (lab_called(wanted, text_at(lab, "lab")))
      json_object_set_new(entry, "record", record_describe(book, &record));
    json_array_append_new(entries, entry);
    record_free(&record);
  }
  json_object_set_new(student, "total", apply_course(book->course, number, entries));
  for (size_t i = json_array_size(entries); i-- > 0;)
    if (!lab_called(wanted, text_at(json_array_get(entries, i), "lab")))
      json_array_remove(entries, i);
  json_object_set_new(student, "labs", entries);
  return student;
}

json_t *standing_entry(Gradebook *book, const json_t *student, const char *lab) {
  json_t *labs = gradebook_labs(book),
         *whole = student_with_entries(book, student, labs, labs, NULL);
  json_t *entry = json_incref(lab_called(json_object_get(whole, "labs"), lab));
  json_decref(whole);
  json_decref(labs);
  return entry;
}

bool gradebook_visit(Gradebook *book, const json_t *labs, StudentVisitor *visit, void *context) {
  json_t *students = list_students(book), *rivals = find_rivals(book, students),
         *all_labs = gradebook_labs(book);
  bool goes_on = gradebook_is_good(book);
  for (size_t i = 0; i < json_array_size(students) && goes_on; i++) {
    const json_t *listed = json_array_get(students, i);
    json_t *student =
        student_with_entries(book, listed, all_labs, labs,
                             json_object_get(rivals, row_key(integer_at(listed, "student")).text));
    goes_on = gradebook_is_good(book) && visit(student, context);
    json_decref(student);
  }
  json_decref(all_labs);
  json_decref(rivals);
  json_decref(students);
  return goes_on;
}

static bool keep_student(json_t *student, void *students) {
  return json_array_append(students, student) == 0;
}

json_t *gradebook_students(Gradebook *book, const json_t *labs) {
  json_t *students = json_array();
  gradebook_visit(book, labs, keep_student, students);
  return students;
}
