#include "grader/course/scheduler/class.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "grader/backend/isolation.h"
#include "grader/course/gradebook/course.h"
#include "grader/course/gradebook/enrolment.h"
#include "grader/course/gradebook/feedback_files.h"
#include "grader/course/roster/match.h"
#include "grader/course/roster/settlements.h"
#include "grader/course/scheduler/import.h"
#include "grader/course/scheduler/out_folder.h"
#include "grader/course/scheduler/rounds.h"
#include "grader/course/scheduler/run_summary.h"
#include "grader/judge/machine.h"
#include "grader/os/errors.h"
#include "grader/os/files.h"

typedef struct {
  const Paths *paths;
  ClassOptions *options;
  Catalog kit;
  StringList named_labs;
  Roster roster; // the given one, or else the stored
  json_t *settlements;
  Intake intake;
  Import import;
  OutFolder out;
  Gradebook book; // a copy until the input has proved good, and throughout a dry run
  RunReport report;
  Text error;
} Class;

static int fail(Class *class, int status) {
  fault_error("%s", text_string(&class->error));
  return status;
}

static int check_gradebook(Class *class) {
  return gradebook_is_good(&class->book) ? EXIT_PASSED
                                         : fault_error("%s", text_string(&class->book.error));
}

static int load_labs(Class *class) {
  const char *kit = class->paths->kit;
  if (!course_add_own_labs(class->options->out, &class->error)) return fail(class, EXIT_USAGE);
  if (catalog_load(&class->kit, kit, NULL, 0, &class->error) != CATALOG_LOADED)
    return fail(class, EXIT_FAULT);
  const StringList *names = &class->options->labs;
  if (names->count == 0) return EXIT_PASSED;
  Catalog named;
  bool loaded =
      catalog_load(&named, kit, names->items, names->count, &class->error) == CATALOG_LOADED;
  for (size_t i = 0; i < named.count; i++) list_add(&class->named_labs, named.labs[i].name);
  catalog_free(&named);
  return loaded ? EXIT_PASSED : fail(class, EXIT_USAGE);
}

static int check_sandbox(Class *class) {
  if (class->options->is_dry) return EXIT_PASSED;
  if (class->options->uses_slurm) return EXIT_PASSED; // each node has its own
  Sandbox sandbox;
  int status = prepare_sandbox(&sandbox, class->options->plan.isolation, class->paths,
                               class->options->submissions);
  if (status == EXIT_PASSED) fprintf(stderr, "Sandbox: %s.\n", ISOLATION_NAMES[sandbox.isolation]);
  class->options->plan.isolation = sandbox.isolation;
  sandbox_free(&sandbox);
  return status;
}

static bool is_inside(const char *path, const char *folder) {
  char *parent = path_folder(path), *real = realpath(is_folder(path) ? path : parent, NULL);
  char *real_folder = realpath(folder, NULL);
  bool is_within = real && real_folder && starts_with(real, real_folder) &&
                   strchr("/", real[strlen(real_folder)]);
  free(real_folder);
  free(real);
  free(parent);
  return is_within;
}

static int read_lists(Class *class) {
  const ClassOptions *options = class->options;
  if (!gradebook_open_copy(&class->book, options->out)) return check_gradebook(class);
  if (!options->roster) stored_roster(&class->book, &class->roster);
  if (options->roster &&
      !roster_read(&class->roster, options->roster, options->roster_columns, &class->error))
    return fail(class, EXIT_USAGE);
  if (options->names && !(class->settlements = settlements_read(options->names, &class->error)))
    return fail(class, EXIT_USAGE);
  if (!course_load(&class->book, options->out, class->paths->kit, &class->error))
    return fail(class, EXIT_USAGE);
  return check_gradebook(class);
}

static int take_in(Class *class) {
  const char *download = class->options->submissions;
  if (is_inside(class->options->out, download))
    return usage_error("--out must be outside %s, or it would be taken for a student", download);
  People people = people_index(class->roster.people);
  Expectations expected = {&class->kit, class->roster.people ? is_enrolled : NULL, &people};
  bool is_taken = intake_class(&class->intake, &expected, download, &class->error);
  people_free(&people);
  if (!is_taken) return fail(class, class->intake.spool_error ? EXIT_FAULT : EXIT_USAGE);
  if (class->intake.count == 0)
    return usage_error("found no students in %s. It must hold a folder or an archive for each, or "
                       "be a course platform's download",
                       download);
  class->import = (Import){.paths = class->paths,
                           .plan = &class->options->plan,
                           .intake = &class->intake,
                           .download = download,
                           .time = class->options->handed_in,
                           .roster = class->options->roster ? &class->roster : NULL,
                           .settlements = class->settlements,
                           .named = &class->named_labs,
                           .regrades = class->options->regrades};
  return import_choose_labs(&class->import, &class->book, &class->error) ? EXIT_PASSED
                                                                         : fail(class, EXIT_USAGE);
}

static int open_for_writing(Class *class) {
  if (class->options->is_dry) return EXIT_PASSED;
  int status = out_folder_open(&class->out, class->options->out);
  if (status != EXIT_PASSED) return status;
  class->options->plan.work = copy_string(class->out.work);
  gradebook_close(&class->book);
  gradebook_open(&class->book, class->options->out);
  return check_gradebook(class);
}

// The first run's seed is kept, so that late and resumed work meets the same inputs.
static void settle_seed(Class *class) {
  Plan *plan = &class->options->plan;
  char *kept = gradebook_setting(&class->book, "seed");
  if (!class->options->has_seed) plan->seed = *kept ? strtoull(kept, NULL, 10) : fresh_seed();
  char *seed = format_string("%" PRIu64, plan->seed);
  gradebook_set(&class->book, "seed", seed);
  free(seed);
  free(kept);
}

// All or nothing: closing the gradebook undoes what was not committed.
static int store_download(Class *class) {
  course_load_recorded(&class->book, class->paths->kit);
  class->report.grades_before = present_grades(&class->book);
  if (!course_load(&class->book, class->options->out, class->paths->kit, &class->error))
    return fail(class, EXIT_USAGE);
  gradebook_begin(&class->book, "class");
  course_record(&class->book);
  settle_seed(class);
  if (!import_download(&class->import, &class->book, &class->error)) return fail(class, EXIT_USAGE);
  gradebook_commit(&class->book);
  return check_gradebook(class);
}

static int grade(Class *class) {
  ClassOptions *options = class->options;
  intake_forget_hand_ins(&class->intake);
  if (options->is_dry) return EXIT_PASSED;
  int status =
      grade_in_rounds(class->paths, &options->plan, &class->book,
                      options->uses_slurm ? &options->slurm_options : NULL, &class->report.graded);
  if (status != EXIT_PASSED)
    fputs("What was graded is kept. Mend the cause, and run the same command again.\n", stderr);
  return status;
}

static int wrap_up(Class *class) {
  const ClassOptions *options = class->options;
  StringList remarks = {0};
  if (!options->is_dry) write_feedback_files(&class->book, options->out, &remarks);
  class->report.labs = &class->import.labs;
  class->report.is_dry = options->is_dry;
  class->report.unowned = &class->intake.unowned;
  class->report.passed_over = &class->import.passed_over;
  int status = print_run_summary(&class->book, &class->report);
  if (!options->is_dry && gradebook_is_good(&class->book))
    printf("Feedback is in %s/feedback. `gpulab export` writes the grades.\n", options->out);
  for (size_t i = 0; i < remarks.count; i++) puts(remarks.items[i]);
  list_free(&remarks);
  return gradebook_is_good(&class->book) ? status : check_gradebook(class);
}

int class_grade(const Paths *paths, ClassOptions *options) {
  int (*const steps[])(Class *) = {load_labs,        read_lists,     take_in, check_sandbox,
                                   open_for_writing, store_download, grade,   wrap_up};
  Class class = {.paths = paths, .options = options, .out.lock = -1};
  int status = EXIT_PASSED;
  for (size_t i = 0; i < COUNT_OF(steps) && status == EXIT_PASSED; i++) status = steps[i](&class);
  gradebook_close(&class.book);
  out_folder_close(&class.out);
  json_decref(class.report.grades_before);
  import_free(&class.import);
  intake_free(&class.intake);
  json_decref(class.settlements);
  roster_free(&class.roster);
  list_free(&class.named_labs);
  catalog_free(&class.kit);
  text_free(&class.error);
  return status;
}
