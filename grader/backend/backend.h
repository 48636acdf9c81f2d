// A back end is a place where a lab's code can run. Each fills in this table, and list.c lists
// them. A function that a back end has no use for is NULL.
#pragma once

#include "grader/backend/build/target.h"
#include "grader/backend/runner/runner.h"
#include "grader/backend/turns.h"
#include "grader/lab/lab.h"
#include "grader/os/contention.h"
#include "grader/os/gpu.h"

typedef struct {
  const char *name; // as in JSON

  // ---- Its labs ----

  bool (*can_check)(const Lab *lab);
  bool (*can_time)(const Lab *lab, const Gpu *gpu);

  // ---- Building ----

  const Target *target;
  const char *harness_sources, *probe_sources; // paths in common/, with spaces between
  int (*capability)(const Gpu *gpu);

  // If a failed build only used what this back end lacks: a message, which the caller frees.
  char *(*unsupported_in_log)(const char *log);

  // What the checks want beside the sanitized build, for RunnerOptions.unoptimized. The caller
  // frees it.
  Text (*unoptimized_code)(const Paths *paths, const Toolchain *toolchain, const Build *checked);

  // For code whose threads the sanitized build cannot watch: makes a second build look for races.
  // Returns false with the cause in `error`.
  bool (*has_threads)(const Build *checked);
  bool (*look_for_races)(const Paths *paths, Build *build, Text *error);

  // ---- Running ----

  // `devices` are the profiles that the lab's check has asked for.
  void (*configure_runner)(RunnerOptions *options, bool is_checked, const char *devices);

  // Waits until no other grader needs the hardware that this run does.
  void (*take_turn)(const Turns *turns, bool is_timed);
  void (*leave_turn)(const Turns *turns, bool is_timed);

  bool copies_buffers; // the harness has work of its own before and after each call

  // ---- What it can tell ----

  // All that the program did since the last report. Returns false with the cause in `error`.
  bool (*collect_report)(Runner *runner, EmulationReport *report, Text *error);

  // Rewords findings with the names that the source has for the elements.
  void (*name_elements)(const Paths *paths, const Toolchain *toolchain, const Build *checked,
                        Findings *findings);

  // With a timing model: the capability to build for, for an estimate on this card.
  int (*capability_for_card)(const Toolchain *toolchain, const Profile *card);

  // With a timing model: the machine code that it reads, for RunnerOptions.sass. The caller frees
  // it. Returns NULL with the cause in `error`.
  char *(*disassemble)(const Paths *paths, const Toolchain *toolchain, const char *program,
                       Text *error);

  // Whether others are using the hardware. It is asked while the student's program is stopped.
  Contention (*sample_contention)(void);

  // The name of an error in `text` for which the machine is to blame, not the program.
  const char *(*machine_error_in)(const char *text);

  // The command of its `index`-th tool for checking a program that the usual checkers cannot run.
  // Returns false if there is no such tool.
  bool (*checker_command)(StringList *command, const Toolchain *toolchain, size_t index);
  const char *checker_name;
} Backend;
