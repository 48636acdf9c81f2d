#include "grader/course/scheduler/run_summary.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/exit_status.h"
#include "grader/course/gradebook/entry.h"
#include "grader/course/gradebook/grades.h"
#include "grader/course/gradebook/labs.h"
#include "grader/course/gradebook/questions.h"
#include "grader/course/gradebook/standing.h"
#include "grader/course/gradebook/students.h"
#include "grader/result/result.h"

typedef enum {
  LIST_MISSING,
  LIST_UNUSABLE,
  LIST_UNGRADED,
  LIST_UNSETTLED,
  LIST_AWAITING,
  LIST_REVIEW,
  LIST_NOTES,
  LIST_PASSED_OVER,
  LIST_UNOWNED,
  LIST_CHANGES,
  LIST_COUNT
} ListKind;

static const char *const LIST_TITLES[LIST_COUNT] = {
    [LIST_MISSING] = "Missing",
    [LIST_UNUSABLE] = "Not graded, for what was handed in (`gpulab adjust --file` chooses a file)",
    [LIST_UNGRADED] = "Not graded yet; these are no zeros, and the same command tries them again",
    [LIST_UNSETTLED] = "Whose is it? Say so with --names, in a CSV file of Name and Student",
    [LIST_AWAITING] = "Not final until `gpulab adjust` or a worksheet says more",
    [LIST_REVIEW] = "For review",
    [LIST_NOTES] = "With a note",
    [LIST_PASSED_OVER] = "Not taken",
    [LIST_UNOWNED] = "Files that are no student's",
    [LIST_CHANGES] = "Grades that changed"};

typedef struct {
  const RunReport *report;
  json_int_t run;
  json_t *tallies;  // for each lab: how many had each verdict
  json_t *backends; // likewise
  Text lists[LIST_COUNT];
  size_t students, new_grades, from_earlier_versions;
  int status;
} RunSummary;

static bool keep_grades(json_t *student, void *grades) {
  json_t *own = json_object(), *entry;
  size_t index;
  json_array_foreach (json_object_get(student, "labs"), index, entry)
    if (is_set_at(entry, "points"))
      json_object_set_new(own, text_at(entry, "lab"), json_string(grade_label(entry).text));
  return json_object_set_new(grades, text_at(student, "id"), own) == 0;
}

json_t *present_grades(Gradebook *book) {
  json_t *grades = json_object(), *labs = gradebook_labs(book);
  gradebook_visit(book, labs, keep_grades, grades);
  json_decref(labs);
  return grades;
}

static void list_entry(RunSummary *summary, ListKind kind, const json_t *student,
                       const json_t *entry, const char *why) {
  text_append(&summary->lists[kind], "  %s, %s%s%s\n", student_label(student).text,
              text_at(entry, "lab"), *why ? ": " : "", why);
}

static void count_in(json_t *tallies, const char *lab, const char *key) {
  if (!json_object_get(tallies, lab)) json_object_set_new(tallies, lab, json_object());
  json_t *tally = json_object_get(tallies, lab);
  json_object_set_new(tally, key, json_integer(integer_at(tally, key) + 1));
}

static void raise_status(RunSummary *summary, int status) {
  if (status > summary->status) summary->status = status;
}

static const char *cause_of_change(const RunSummary *summary, const json_t *entry) {
  const json_t *record = json_object_get(entry, "record");
  const json_t *last = json_array_get(record, json_array_size(record) - 1);
  if (!is_set_at(entry, "points")) return "a change of whose work it is";
  return integer_at(last, "run") == summary->run ? text_at(last, "why")
                                                 : "the course file's rules or the roster";
}

static void note_change(RunSummary *summary, const json_t *student, const json_t *entry) {
  json_t *own = json_object_get(summary->report->grades_before, text_at(student, "id"));
  const char *before = text_at(own, text_at(entry, "lab"));
  Label now = grade_label(entry);
  summary->new_grades += !*before && is_set_at(entry, "points");
  char *change = NULL;
  if (*before && strcmp(before, now.text) != 0)
    change =
        format_string("%s to %s, through %s", before, now.text, cause_of_change(summary, entry));
  else if (*before && summary->report->is_dry && is_set_at(entry, "unfinished"))
    change = format_string("%s, but there is a new hand-in to grade", before);
  if (change) list_entry(summary, LIST_CHANGES, student, entry, change);
  free(change);
  json_object_del(own, text_at(entry, "lab"));
}

// After an upgrade that note is on every grade, so it is counted rather than listed.
static char *notes_of(RunSummary *summary, json_t *entry) {
  json_t *notes = json_object_get(entry, "intake");
  for (size_t i = json_array_size(notes); i-- > 0;)
    if (strcmp(json_string_value(json_array_get(notes, i)), EARLIER_VERSION_NOTE) == 0) {
      json_array_remove(notes, i);
      summary->from_earlier_versions++;
    }
  if (is_set_at(entry, "contested")) json_array_append(notes, json_object_get(entry, "contested"));
  return join_sentences(entry, "intake");
}

static void note_entry(RunSummary *summary, const json_t *student, json_t *entry) {
  const char *lab = text_at(entry, "lab"), *verdict = text_at(entry, "verdict");
  if (is_set_at(entry, "excused")) {
    count_in(summary->tallies, lab, "excused");
    return;
  }
  bool has_grade = is_set_at(entry, "points"),
       is_missing = !has_grade && is_in_state(entry, "missing");
  bool is_unfinished = is_set_at(entry, "unfinished");
  if (strcmp(verdict, "missing") == 0) verdict = is_missing ? "not handed in" : "incomplete";
  count_in(summary->tallies, lab, verdict);
  if (is_set_at(entry, "backend") && has_grade)
    count_in(summary->backends, lab, text_at(entry, "backend"));
  char *notes = notes_of(summary, entry), *review = join_sentences(entry, "review");
  if (is_missing)
    list_entry(summary, LIST_MISSING, student, entry, notes);
  else if (!has_grade && !is_unfinished)
    list_entry(summary, LIST_UNUSABLE, student, entry, notes);
  else if (*notes)
    list_entry(summary, LIST_NOTES, student, entry, notes);
  if (*review) list_entry(summary, LIST_REVIEW, student, entry, review);
  if (is_unfinished && !summary->report->is_dry) {
    list_entry(summary, LIST_UNGRADED, student, entry, text_at(entry, "unfinished"));
    raise_status(summary, EXIT_FAULT);
  } else if (!is_unfinished && verdict_at(entry) != VERDICT_PASS) {
    raise_status(summary, EXIT_WORK_FAILED);
  }
  if (is_set_at(entry, "awaits") && has_grade)
    list_entry(summary, LIST_AWAITING, student, entry, text_at(entry, "awaits"));
  free(review);
  free(notes);
}

static bool note_student(json_t *student, void *context) {
  RunSummary *summary = context;
  summary->students++;
  const json_t *entries = json_object_get(student, "labs");
  for (size_t i = 0; i < json_array_size(entries); i++) {
    json_t *entry = json_array_get(entries, i);
    // Grace days and the course file reach beyond the labs of this run.
    note_change(summary, student, entry);
    if (list_contains(summary->report->labs, text_at(entry, "lab")) && !is_set_at(entry, "excused"))
      note_entry(summary, student, entry);
  }
  return true;
}

// What is left of the earlier grades was under ids that are gone.
static void note_moved_grades(RunSummary *summary) {
  const char *id, *lab;
  json_t *own, *grade;
  json_object_foreach (summary->report->grades_before, id, own)
    json_object_foreach (own, lab, grade)
      text_append(&summary->lists[LIST_CHANGES], "  %s, %s: %s no longer stands under this id\n",
                  id, lab, json_string_value(grade));
}

static void note_questions(RunSummary *summary, Gradebook *book) {
  json_t *students = list_students(book), *questions = open_questions(book, students), *question;
  size_t index;
  json_array_foreach (questions, index, question) {
    if (!list_contains(summary->report->labs, text_at(question, "lab"))) continue;
    text_append(&summary->lists[LIST_UNSETTLED], "  ");
    render_question(&summary->lists[LIST_UNSETTLED], question);
  }
  json_decref(questions);
  json_decref(students);
}

static void print_tallies(const RunSummary *summary) {
  const char *lab, *verdict;
  json_t *tally, *count;
  json_object_foreach (summary->tallies, lab, tally) {
    const char *separator = ": ";
    fputs(lab, stdout);
    json_object_foreach (tally, verdict, count) {
      printf("%s%d %s", separator, (int)json_integer_value(count), verdict);
      separator = ", ";
    }
    puts(json_object_size(json_object_get(summary->backends, lab)) > 1
             ? ". Only some had a GPU; --regrade puts all on one footing."
             : ".");
  }
  if (summary->from_earlier_versions > 0)
    printf("Grades from an earlier version of the lab: %zu. They stay unless you --regrade.\n",
           summary->from_earlier_versions);
}

static void add_lines(Text *list, const StringList *lines) {
  for (size_t i = 0; i < lines->count; i++) text_append(list, "  %s\n", lines->items[i]);
}

// A regrade that gives no grade leaves the old one standing, so no entry shows it.
static void note_failed_regrades(RunSummary *summary, Gradebook *book) {
  json_t *wanted = wanted_results(book);
  size_t count = json_array_size(wanted);
  if (summary->report->is_dry) {
    printf("This is a dry run, and nothing was written. Submissions to grade: %zu.\n", count);
  } else if (count > 0 && summary->status != EXIT_FAULT) {
    text_append(&summary->lists[LIST_UNGRADED],
                "  Submissions that could not be graded: %zu. Any "
                "earlier grades of theirs stand.\n",
                count);
    raise_status(summary, EXIT_FAULT);
  }
  json_decref(wanted);
}

int print_run_summary(Gradebook *book, const RunReport *report) {
  RunSummary summary = {report, book->run, json_object(), .backends = json_object()};
  json_t *labs = gradebook_labs(book);
  if (gradebook_visit(book, labs, note_student, &summary)) {
    note_moved_grades(&summary);
    note_questions(&summary, book);
    note_failed_regrades(&summary, book);
    add_lines(&summary.lists[LIST_PASSED_OVER], report->passed_over);
    add_lines(&summary.lists[LIST_UNOWNED], report->unowned);
    printf("Students: %zu. Submissions graded in this run: %zu.\n", summary.students,
           report->graded);
    print_tallies(&summary);
    for (ListKind kind = 0; kind < LIST_COUNT; kind++)
      if (summary.lists[kind].length > 0)
        printf("\n%s:\n%s", LIST_TITLES[kind], summary.lists[kind].bytes);
    printf("\nNew grades: %zu.%s\n", summary.new_grades,
           summary.lists[LIST_CHANGES].length > 0 ? "" : " No stored grade changed.");
  }
  for (ListKind kind = 0; kind < LIST_COUNT; kind++) text_free(&summary.lists[kind]);
  json_decref(labs);
  json_decref(summary.backends);
  json_decref(summary.tallies);
  return summary.status;
}
