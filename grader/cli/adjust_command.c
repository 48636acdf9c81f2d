// gpulab adjust
#include "common/base/exit_status.h"
#include "grader/cli/gradebooks.h"
#include "grader/cli/labs.h"
#include "grader/course/gradebook/decisions.h"
#include "grader/course/gradebook/feedback_files.h"

static bool parse_options(int argc, char **argv, Decision *decision) {
  const struct option known[] = {{"points", required_argument, NULL, 'p'},
                                 {"restore", required_argument, NULL, 'r'},
                                 {"why", required_argument, NULL, 'w'},
                                 {0}};
  for (int option; (option = next_option(argc, argv, "", known)) != OPTIONS_END;) {
    switch (option) {
    case 'p': decision->points = optarg; break;
    case 'r': decision->restore = optarg; break;
    case 'w': decision->why = optarg; break;
    default: return false;
    }
  }
  return true;
}

static int adjust_in(Gradebook *book, const char *folder, const Decision *decision) {
  Text report = {0}, error = {0};
  StringList remarks = {0};
  gradebook_begin(book, "adjust");
  Decider decider = decider_begin(book);
  if (decide(&decider, decision, &report, &error) && is_a_change(decision) &&
      gradebook_commit(book))
    write_feedback_files(book, folder, &remarks);
  decider_end(&decider);
  int status = status_after(book, &error);
  if (status == EXIT_PASSED) print_text(&report, stdout);
  for (size_t i = 0; i < remarks.count; i++) puts(remarks.items[i]);
  list_free(&remarks);
  text_free(&report);
  return status;
}

static int adjust(const Paths *paths, int argc, char **argv) {
  (void)paths;
  Decision decision = {0};
  if (!parse_options(argc, argv, &decision)) return EXIT_USAGE;
  if (argc - optind != 3) return usage_error("adjust takes a class's folder, a student and a lab");
  const char *folder = argv[optind];
  decision.student = argv[optind + 1];
  decision.lab = argv[optind + 2];
  Gradebook book;
  int status = open_class_folder(&book, folder, is_a_change(&decision) ? FOR_WRITING : FOR_READING);
  if (status == EXIT_PASSED) status = adjust_in(&book, folder, &decision);
  gradebook_close(&book);
  return status;
}

const Command ADJUST_COMMAND = {
    "adjust", "show how a student's grade came about, or change it",
    "usage: gpulab adjust DIR STUDENT LAB [--points N | --restore GRADE] [--why TEXT]\n\n"
    "With no option, lists every grade that the student has had for the lab: when, why and from\n"
    "which download. STUDENT is an id, a login or a name. Nothing is ever deleted.\n\n"
    "  --points N       set the lab's points; they outlast regrades and later hand-ins\n"
    "  --restore GRADE  let the grade of that number stand again, in place of any points set\n"
    "  --why TEXT       the reason, which the student sees too\n\n"
    "Examples:\n"
    "  gpulab adjust grades jroe saxpy\n"
    "  gpulab adjust grades jroe saxpy --points 6 --why 'right but for a typo'\n",
    adjust};
