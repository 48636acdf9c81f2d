// gpulab adjust
#include "common/base/exit_status.h"
#include "grader/cli/gradebooks.h"
#include "grader/cli/labs.h"
#include "grader/course/gradebook/course.h"
#include "grader/course/gradebook/decisions.h"
#include "grader/course/gradebook/feedback_files.h"
#include "grader/course/intake/names.h"

// Each option's value is its place here, and its name is its key in a decision.
static const struct option KNOWN[] = {
    {"points", required_argument, NULL, 0},    {"restore", required_argument, NULL, 1},
    {"written", required_argument, NULL, 2},   {"comment", required_argument, NULL, 3},
    {"file", required_argument, NULL, 4},      {"handed-in", required_argument, NULL, 5},
    {"excuse", no_argument, NULL, 6},          {"undo", no_argument, NULL, 7},
    {"why", required_argument, NULL, 8},       {"from", required_argument, NULL, 9},
    {"encoding", required_argument, NULL, 10}, {0}};

static void set_text(json_t *decision, const char *key, const char *typed) {
  char *text = clean_name(typed);
  json_object_set_new(decision, key, json_string(text));
  free(text);
}

static bool parse_options(int argc, char **argv, json_t *decision, const char **from) {
  for (int option; (option = next_option(argc, argv, "", KNOWN)) != OPTIONS_END;) {
    if (option == OPTION_REFUSED) return false;
    const char *name = KNOWN[option].name;
    if (is_one_of(name, "encoding") && !parse_encoding(optarg)) return false;
    if (is_one_of(name, "from")) *from = optarg;
    set_text(decision, name, KNOWN[option].has_arg ? optarg : "yes");
  }
  return true;
}

// All of them, or none.
static int carry_out(Gradebook *book, const char *folder, const json_t *decisions, bool writes) {
  Text report = {0}, error = {0};
  StringList remarks = {0};
  gradebook_begin(book, "adjust");
  course_record(book);
  StudentFinder finder = finder_begin(book);
  for (size_t i = 0; i < json_array_size(decisions) && error.length == 0; i++) {
    const json_t *decision = json_array_get(decisions, i);
    if (!decide(book, &finder, decision, &report, &error) && json_object_get(decision, "line"))
      text_append(&error, "\nThat is on line %d. Nothing was changed.",
                  (int)integer_at(decision, "line"));
  }
  finder_end(&finder);
  if (error.length == 0 && writes && gradebook_commit(book))
    write_feedback_files(book, folder, &remarks);
  int status = status_after(book, &error);
  if (status == EXIT_PASSED) print_text(&report, stdout);
  for (size_t i = 0; i < remarks.count; i++) puts(remarks.items[i]);
  list_free(&remarks);
  text_free(&report);
  return status;
}

static int adjust_in(const Paths *paths, const char *folder, json_t *decision, const char *from) {
  Text error = {0};
  json_t *decisions = from ? decisions_read(from, &error) : json_pack("[O]", decision);
  bool writes = from || is_a_change(decision);
  Gradebook book = {0};
  int status = status_after(&book, &error);
  if (status == EXIT_PASSED)
    status = open_class_folder(&book, paths, folder, writes ? FOR_WRITING : FOR_READING);
  if (status == EXIT_PASSED) status = carry_out(&book, folder, decisions, writes);
  gradebook_close(&book);
  json_decref(decisions);
  return status;
}

static int adjust(const Paths *paths, int argc, char **argv) {
  json_t *decision = json_object();
  const char *from = NULL;
  int status = parse_options(argc, argv, decision, &from) ? EXIT_PASSED : EXIT_USAGE;
  if (status == EXIT_PASSED && (argc - optind != (from ? 1 : 3) || (from && is_a_change(decision))))
    status =
        usage_error("adjust takes a class's folder, and then a student and a lab, or --from FILE");
  if (status == EXIT_PASSED && !from) {
    set_text(decision, "student", argv[optind + 1]);
    set_text(decision, "lab", argv[optind + 2]);
  }
  if (status == EXIT_PASSED) status = adjust_in(paths, argv[optind], decision, from);
  json_decref(decision);
  return status;
}

const Command ADJUST_COMMAND = {
    "adjust", "show how a student's grade came about, or change it",
    "usage: gpulab adjust DIR STUDENT LAB [OPTION...]\n"
    "       gpulab adjust DIR --from FILE [--encoding NAME]\n\n"
    "With no option, lists every grade that the student has had for the lab: when, why and from\n"
    "which download. STUDENT is an id, a login or a name. Adjustments outlast regrades.\n\n"
    "  --points N        set the lab's points, in place of all else\n"
    "  --excuse          let the lab not count\n"
    "  --restore GRADE   let the grade of that number stand again\n"
    "  --undo            take back any of those three\n"
    "  --why TEXT        the reason for any of those four; the student sees it\n"
    "  --written N       points for the written answers\n"
    "  --comment TEXT    for the student's feedback\n"
    "  --handed-in TIME  when the work came, such as '2026-10-02 08:30'\n"
    "  --file PATH       which file of an ambiguous hand-in to grade\n"
    "  --from FILE       a CSV file with the columns Student and Lab, and any of these options\n"
    "  --encoding NAME   that file's, where it cannot be told\n\n"
    "Examples:\n"
    "  gpulab adjust grades jroe saxpy\n"
    "  gpulab adjust grades jroe saxpy --points 6 --why 'right but for a typo'\n",
    adjust};
