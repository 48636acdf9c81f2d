// gpulab watch
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/exit_status.h"
#include "grader/cli/labs.h"
#include "grader/os/child.h"
#include "grader/os/files.h"
#include "grader/os/hash.h"
#include "grader/os/streams.h"
#include "grader/render/terminal/style.h"
#include "grader/result/result.h"
#include "grader/tools/workspace/keyboard.h"
#include "grader/tools/workspace/workspace.h"

enum { POLL_MS = 200, FILE_SAVED = -2, END_OF_INPUT_KEY = 4 };

typedef struct {
  const Paths *paths;
  Catalog catalog;
  const char *backend;
  char *work;
  size_t current;
  Hash graded; // the files as they were when last graded
} Watch;

// Reading the files is the one test that works with every editor and file system: events go missing
// on WSL and NFS, and a time stamp may be too coarse.
static Hash hash_files(const Watch *watch) {
  const Lab *lab = &watch->catalog.labs[watch->current];
  char *folder = path_join(watch->work, lab->name);
  Hash hash = submission_hash(lab, folder);
  free(folder);
  return hash;
}

// A change counts once it has stood for one round, so that half of a save is never graded.
static int wait_for_key_or_save(const Watch *watch) {
  keyboard_take();
  Hash seen = watch->graded;
  int event;
  while ((event = keyboard_wait(POLL_MS)) == NO_KEY || !strchr("hnprq\4", event) || event == 0) {
    if (output_has_lost_its_reader()) {
      event = 'q';
      break;
    }
    Hash now = hash_files(watch);
    if (strcmp(now.hex, seen.hex) == 0 && strcmp(now.hex, watch->graded.hex) != 0) {
      event = FILE_SAVED;
      break;
    }
    seen = now;
  }
  keyboard_release();
  return event;
}

// Each grade is a process of its own, so that it finds the machine afresh and leaves nothing
// behind.
static void run_gpulab(const Watch *watch, const char *command, bool takes_backend) {
  ChildOptions options = {.attached = true};
  list_add_format(&options.arguments, "%s/gpulab", watch->paths->programs);
  list_add(&options.arguments, command);
  list_add(&options.arguments, watch->catalog.labs[watch->current].name);
  if (takes_backend) list_add_format(&options.arguments, "--backend=%s", watch->backend);
  fflush(stdout);
  Child child;
  if (!child_run(&child, &options, INFINITY))
    fault_error("cannot run %s", options.arguments.items[0]);
  child_free(&child);
  child_options_free(&options);
}

static void show_progress(const Watch *watch) {
  json_t *rows = load_history(watch->paths);
  size_t passed = 0;
  bool current_has_passed = false;
  printf("\n[");
  for (size_t i = 0; i < watch->catalog.count; i++) {
    bool has_passed =
        verdict_at(latest_own_result(rows, watch->paths, &watch->catalog.labs[i])) == VERDICT_PASS;
    passed += has_passed;
    if (i == watch->current) current_has_passed = has_passed;
    putchar(has_passed ? '#' : i == watch->current ? '>' : '.');
  }
  const Lab *lab = &watch->catalog.labs[watch->current];
  printf("] %zu of %zu labs passed. Handout: %s/%s/README.md\n", passed, watch->catalog.count,
         watch->work, lab->name);
  if (current_has_passed && watch->current + 1 < watch->catalog.count)
    printf("This lab passes. Press n for %s.\n", watch->catalog.labs[watch->current + 1].name);
  printf("Save %s to grade it. Keys: h hint, n next, p previous, r grade again, q quit\n",
         lab->files.items[0]);
  fflush(stdout);
  json_decref(rows);
}

static void grade_current(Watch *watch) {
  if (palette_for(stdout) != &PLAIN_PALETTE) printf("\033[H\033[2J"); // clears the screen
  watch->graded = hash_files(watch);
  run_gpulab(watch, "grade", true);
}

static void watch_labs(Watch *watch) {
  int event = FILE_SAVED;
  while (event != 'q' && event != END_OF_INPUT_KEY) {
    if (event == 'n' && watch->current + 1 < watch->catalog.count) watch->current++;
    if (event == 'p' && watch->current > 0) watch->current--;
    if (event == 'h')
      run_gpulab(watch, "hint", false);
    else
      grade_current(watch);
    show_progress(watch);
    event = wait_for_key_or_save(watch);
  }
}

static int choose_first_lab(Watch *watch, int argc, char **argv) {
  Catalog named = {0};
  int status = optind < argc ? load_named_labs(&named, watch->paths, argc, argv) : EXIT_PASSED;
  const Lab *first =
      named.count > 0 ? named.labs : first_unpassed_lab(&watch->catalog, watch->paths);
  for (size_t i = 0; first && i < watch->catalog.count; i++)
    if (strcmp(watch->catalog.labs[i].name, first->name) == 0) watch->current = i;
  catalog_free(&named);
  return status;
}

static int watch_command(const Paths *paths, int argc, char **argv) {
  Watch watch = {.paths = paths};
  BackendChoice unused;
  if (!parse_only_value(argc, argv, "backend", &watch.backend)) return EXIT_USAGE;
  if (!watch.backend) watch.backend = "auto";
  if (!parse_backend(watch.backend, &unused)) return EXIT_USAGE;
  if (argc - optind > 1) return usage_error("watch starts at one lab");
  watch.work = default_work_folder(paths);
  Text error = {0};
  int status = can_work_in(watch.work, &error) ? load_all_labs(&watch.catalog, paths)
                                               : usage_error("%s", text_string(&error));
  text_free(&error);
  if (status == EXIT_PASSED) status = choose_first_lab(&watch, argc, argv);
  if (status == EXIT_PASSED) watch_labs(&watch);
  catalog_free(&watch.catalog);
  free(watch.work);
  return status;
}

const Command WATCH_COMMAND = {
    "watch", "work through the course, graded at every save",
    "usage: gpulab watch [LAB] [--backend auto|gpu|emulator]\n\n"
    "Grades a lab whenever you save it, starting with LAB or the first that you have not passed.\n"
    "Keys: h shows a hint, n and p go to the next and the previous lab, r grades again, q "
    "quits.\n\n"
    "Example:\n"
    "  gpulab watch\n",
    watch_command};
