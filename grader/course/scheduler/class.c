#include "grader/course/scheduler/class.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "grader/backend/isolation.h"
#include "grader/course/scheduler/enrolment.h"
#include "grader/course/scheduler/rounds.h"
#include "grader/course/scheduler/wrap_up.h"
#include "grader/judge/machine.h"
#include "grader/os/errors.h"
#include "grader/os/files.h"

typedef struct {
  const Paths *paths;
  ClassOptions *options;
  Catalog kit;
  Roster roster;
  Intake intake;
  StringList labs; // the names of those to grade
  int lock;
  sqlite3 *gradebook;
  Text error;
} Class;

static int fail(Class *class, int status) {
  fault_error("%s", text_string(&class->error));
  return status;
}

static int load_labs(Class *class) {
  const char *kit = class->paths->kit;
  if (catalog_load(&class->kit, kit, NULL, 0, &class->error) != CATALOG_LOADED)
    return fail(class, EXIT_FAULT);
  const StringList *names = &class->options->labs;
  if (names->count == 0) return EXIT_PASSED;
  Catalog named;
  bool loaded =
      catalog_load(&named, kit, names->items, names->count, &class->error) == CATALOG_LOADED;
  for (size_t i = 0; i < named.count; i++) list_add(&class->labs, named.labs[i].name);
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

// The folder holds the seed and everyone's code, so a new one is private.
static int open_out(Class *class) {
  const char *out = class->options->out;
  bool is_new = !is_folder(out);
  char *work = path_join(out, "work"), *lock_path = path_join(out, ".lock");
  if (make_folders(out) && (!is_new || chmod(out, S_IRWXU) == 0) &&
      (mkdir(work, S_IRWXU) == 0 || errno == EEXIST) &&
      (class->options->plan.work = realpath(work, NULL)))
    class->lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  free(lock_path);
  free(work);
  if (class->lock < 0) return fault_error("cannot write to %s: %s", out, strerror(errno));
  // Some cluster file systems have no locks, which is no reason to refuse.
  if (lockf(class->lock, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES))
    return fault_error("another `gpulab class` is at work in %s", out);
  class->gradebook = gradebook_open(out, true, &class->error);
  return class->gradebook ? EXIT_PASSED : fail(class, EXIT_FAULT);
}

static int read_roster(Class *class) {
  const ClassOptions *options = class->options;
  if (options->roster)
    return roster_read(&class->roster, options->roster, &class->error) ? EXIT_PASSED
                                                                       : fail(class, EXIT_USAGE);
  bool is_good = !gradebook_exists(options->out) ||
                 gradebook_roster(options->out, &class->roster, &class->error);
  return is_good ? EXIT_PASSED : fail(class, EXIT_FAULT);
}

static const Roster *roster_of(const Class *class) {
  return class->roster.count > 0 ? &class->roster : NULL;
}

static int take_in(Class *class) {
  const char *download = class->options->submissions;
  if (is_inside(class->options->out, download))
    return usage_error("--out must be outside %s, or it would be taken for a student", download);
  if (!intake_class(&class->intake, &class->kit, download, roster_of(class), &class->error))
    return fail(class, class->intake.spool_error ? EXIT_FAULT : EXIT_USAGE);
  if (class->intake.count == 0)
    return usage_error("found no students in %s. It must hold a folder or an archive for each, or "
                       "be the download of Canvas, Moodle or Blackboard",
                       download);
  for (size_t i = 0; i < class->kit.count && class->options->labs.count == 0; i++)
    if (is_handed_in(&class->intake, &class->kit.labs[i]))
      list_add(&class->labs, class->kit.labs[i].name);
  if (class->labs.count > 0) return EXIT_PASSED;
  return usage_error("no file in %s is a lab's with work done on it; name the lab with --lab",
                     download);
}

// The first run's seed is kept, so that late and resumed work meets the same inputs.
static int settle_seed(Class *class) {
  Plan *plan = &class->options->plan;
  char *kept = gradebook_setting(class->gradebook, "seed", &class->error);
  if (!kept) return fail(class, EXIT_FAULT);
  if (!class->options->has_seed) plan->seed = *kept ? strtoull(kept, NULL, 10) : fresh_seed();
  char *seed = format_string("%" PRIu64, plan->seed);
  bool is_set = gradebook_set(class->gradebook, "seed", seed, &class->error);
  free(seed);
  free(kept);
  return is_set ? EXIT_PASSED : fail(class, EXIT_FAULT);
}

static int enrol_class(Class *class) {
  Hash *editions = allocate(class->kit.count, sizeof *editions);
  Enrolment enrolment = {.intake = &class->intake,
                         .roster = roster_of(class),
                         .labs = allocate(class->kit.count, sizeof(Lab *)),
                         .editions = editions,
                         .regrades = class->options->regrades};
  for (size_t i = 0; i < class->kit.count; i++) {
    const Lab *lab = &class->kit.labs[i];
    if (!list_contains(&class->labs, lab->name)) continue;
    editions[enrolment.lab_count] = lab_fingerprint(&class->options->plan, class->paths, lab);
    enrolment.labs[enrolment.lab_count++] = lab;
  }
  int status = EXIT_PASSED;
  if (!enrol(class->gradebook, &enrolment, &class->error))
    status = fault_error("cannot write to the gradebook: %s", text_string(&class->error));
  free(enrolment.labs);
  free(editions);
  return status;
}

static int grade_and_wrap_up(Class *class) {
  ClassOptions *options = class->options;
  StringList strays = class->intake.strays;
  class->intake.strays = (StringList){0};
  intake_free(&class->intake);
  size_t graded = 0;
  int status = options->is_dry
                   ? EXIT_PASSED
                   : grade_in_rounds(class->paths, &options->plan, class->gradebook, &class->labs,
                                     options->uses_slurm ? &options->slurm_options : NULL, &graded);
  if (status == EXIT_PASSED)
    status = class_wrap_up(class->gradebook, options, &strays, graded);
  else
    fputs("What was graded is kept. Mend the cause, and run the same command again.\n", stderr);
  list_free(&strays);
  return status;
}

int class_grade(const Paths *paths, ClassOptions *options) {
  int (*const steps[])(Class *) = {load_labs, read_roster, take_in,     check_sandbox,
                                   open_out,  settle_seed, enrol_class, grade_and_wrap_up};
  Class class = {.paths = paths, .options = options, .lock = -1};
  int status = EXIT_PASSED;
  for (size_t i = 0; i < COUNT_OF(steps) && status == EXIT_PASSED; i++) status = steps[i](&class);
  sqlite3_close(class.gradebook);
  if (class.lock >= 0) close(class.lock);
  text_free(&class.error);
  list_free(&class.labs);
  intake_free(&class.intake);
  roster_free(&class.roster);
  catalog_free(&class.kit);
  return status;
}
