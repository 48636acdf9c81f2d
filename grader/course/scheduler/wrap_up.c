#include "grader/course/scheduler/wrap_up.h"

#include <errno.h>
#include <string.h>

#include "common/base/exit_status.h"
#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/course/gradebook/entry.h"
#include "grader/os/errors.h"
#include "grader/os/files.h"
#include "grader/result/result.h"

typedef enum {
  LIST_MISSING,
  LIST_UNUSABLE,
  LIST_UNGRADED,
  LIST_UNMATCHED,
  LIST_REVIEW,
  LIST_NOTES,
  LIST_COUNT
} ListKind;

static const char *const LIST_TITLES[LIST_COUNT] = {
    [LIST_MISSING] = "Missing",
    [LIST_UNUSABLE] = "Not graded, for what was handed in",
    [LIST_UNGRADED] = "Not graded yet; these are no zeros, and the next run tries them again",
    [LIST_UNMATCHED] = "Unmatched with the roster, so left out of its sheet",
    [LIST_REVIEW] = "For review",
    [LIST_NOTES] = "Graded, with a note"};

typedef struct {
  const ClassOptions *options;
  char *feedback;  // the folder
  json_t *tallies; // for each lab: how many had each verdict
  json_t *backends;
  Text lists[LIST_COUNT];
  size_t students;
  int status;
} WrapUp;

// Any id gives a harmless name, and two ids never give the same.
static char *feedback_name(const char *id) {
  enum { MAX_BYTES = 100, HASH_DIGITS = 8 };
  char *safe = copy_string(id);
  size_t length = strlen(safe) < MAX_BYTES ? strlen(safe) : MAX_BYTES;
  while ((safe[length] & 0xc0) == 0x80) length--; // not in the middle of a character
  safe[length] = '\0';
  for (char *at = safe; *at; at++)
    if (strchr("/\\:*?\"<>|$`'&;!", *at) || (at == safe && strchr(".-~", *at))) *at = '_';
  Hasher hasher = hash_begin();
  hash_string(&hasher, id);
  char *name = strcmp(safe, id) == 0
                   ? format_string("%s.txt", id)
                   : format_string("%s-%.*s.txt", safe, HASH_DIGITS, hash_end(&hasher).hex);
  free(safe);
  return name;
}

static bool write_feedback(WrapUp *wrap_up, const json_t *student) {
  enum { MAX_FEEDBACK_BYTES = 16 << 20 };
  Text text = {0}, before = {0};
  text_append(&text, "%s\n", student_label(student).text);
  const json_t *entries = json_object_get(student, "labs");
  for (size_t i = 0; i < json_array_size(entries); i++) {
    text_append(&text, "\n");
    render_entry(&text, json_array_get(entries, i));
  }
  char *name = feedback_name(text_at(student, "id")), *path = path_join(wrap_up->feedback, name);
  bool is_current = read_file(path, MAX_FEEDBACK_BYTES, &before) &&
                    strcmp(text_string(&before), text_string(&text)) == 0;
  bool written = is_current || replace_file(path, text_string(&text), text.length);
  free(path);
  free(name);
  text_free(&before);
  text_free(&text);
  return written;
}

static void list_entry(WrapUp *wrap_up, ListKind kind, const json_t *student, const json_t *entry,
                       const char *why) {
  text_append(&wrap_up->lists[kind], "  %s, %s%s%s\n", student_label(student).text,
              text_at(entry, "lab"), *why ? ": " : "", why);
}

static const char *why_ungraded(const json_t *entry) {
  const json_t *tasks = json_object_get(entry, "tasks");
  for (size_t i = 0; i < json_array_size(tasks); i++)
    if (!verdict_is_grade(verdict_at(json_array_get(tasks, i))))
      return text_at(json_array_get(tasks, i), "explanation");
  return is_set_at(entry, "explanation") ? text_at(entry, "explanation")
                                         : "No result came back; with --slurm, see work/logs/.";
}

static void count_in(json_t *tallies, const char *lab, const char *key) {
  if (!json_object_get(tallies, lab)) json_object_set_new(tallies, lab, json_object());
  json_t *tally = json_object_get(tallies, lab);
  json_object_set_new(tally, key, json_integer((json_int_t)number_at(tally, key) + 1));
}

static void note_entry(WrapUp *wrap_up, const json_t *student, const json_t *entry) {
  count_in(wrap_up->tallies, text_at(entry, "lab"),
           is_in_state(entry, "missing") ? "not handed in" : text_at(entry, "verdict"));
  char *notes = join_sentences(entry, "intake"), *review = join_sentences(entry, "review");
  int status = verdict_at(entry) == VERDICT_PASS ? EXIT_PASSED : EXIT_WORK_FAILED;
  if (is_in_state(entry, "missing")) {
    list_entry(wrap_up, LIST_MISSING, student, entry, notes);
  } else if (is_in_state(entry, "ambiguous") || is_in_state(entry, "unreadable")) {
    list_entry(wrap_up, LIST_UNUSABLE, student, entry, notes);
  } else if (is_set_at(entry, "points") || wrap_up->options->is_dry) {
    if (*notes) list_entry(wrap_up, LIST_NOTES, student, entry, notes);
    if (*review) list_entry(wrap_up, LIST_REVIEW, student, entry, review);
    if (is_set_at(entry, "points"))
      count_in(wrap_up->backends, text_at(entry, "lab"), text_at(entry, "backend"));
    else
      status = EXIT_PASSED;
  } else {
    list_entry(wrap_up, LIST_UNGRADED, student, entry, why_ungraded(entry));
    status = EXIT_FAULT;
  }
  if (status > wrap_up->status) wrap_up->status = status;
  free(review);
  free(notes);
}

static bool wrap_up_student(json_t *student, void *context, Text *error) {
  WrapUp *wrap_up = context;
  wrap_up->students++;
  const json_t *entries = json_object_get(student, "labs");
  for (size_t i = 0; i < json_array_size(entries); i++)
    note_entry(wrap_up, student, json_array_get(entries, i));
  const char *match = text_at(student, "roster");
  if (*match && strcmp(match, "matched") != 0)
    text_append(&wrap_up->lists[LIST_UNMATCHED], "  %s: %s\n", student_label(student).text,
                strcmp(match, "unmatched") == 0   ? "no one there has this id, login or name"
                : is_set_at(student, "roster_id") ? "another hand-in is this person's too"
                                                  : "several people there fit");
  if (write_feedback(wrap_up, student)) return true;
  text_append(error, "cannot write to %s: %s", wrap_up->feedback, strerror(errno));
  return false;
}

static void print_tallies(const WrapUp *wrap_up) {
  const char *lab, *verdict;
  json_t *tally, *count;
  json_object_foreach (wrap_up->tallies, lab, tally) {
    const char *separator = ": ";
    fputs(lab, stdout);
    json_object_foreach (tally, verdict, count) {
      printf("%s%d %s", separator, (int)json_integer_value(count), verdict);
      separator = ", ";
    }
    puts(json_object_size(json_object_get(wrap_up->backends, lab)) > 1
             ? ". Only some had a GPU; --regrade puts all on one footing."
             : ".");
  }
}

static void print_summary(const WrapUp *wrap_up, const StringList *strays, size_t graded) {
  printf("Students: %zu. Submissions graded in this run: %zu.\n", wrap_up->students, graded);
  print_tallies(wrap_up);
  for (ListKind kind = 0; kind < LIST_COUNT; kind++)
    if (wrap_up->lists[kind].length > 0)
      printf("\n%s:\n%s", LIST_TITLES[kind], wrap_up->lists[kind].bytes);
  if (strays->count > 0) puts("\nFiles that are no student's:");
  for (size_t i = 0; i < strays->count; i++) printf("  %s\n", strays->items[i]);
  printf("\nFeedback is in %s. `gpulab export` writes the grades.\n", wrap_up->feedback);
}

int class_wrap_up(sqlite3 *gradebook, const ClassOptions *options, const StringList *strays,
                  size_t graded) {
  WrapUp wrap_up = {options, path_join(options->out, "feedback"), json_object(),
                    .backends = json_object()};
  Text error = {0};
  make_folders(wrap_up.feedback); // a failure shows with the first file
  if (gradebook_visit(gradebook, wrap_up_student, &wrap_up, &error))
    print_summary(&wrap_up, strays, graded);
  else
    wrap_up.status = fault_error("%s", text_string(&error));
  text_free(&error);
  for (ListKind kind = 0; kind < LIST_COUNT; kind++) text_free(&wrap_up.lists[kind]);
  json_decref(wrap_up.backends);
  json_decref(wrap_up.tallies);
  free(wrap_up.feedback);
  return wrap_up.status;
}
