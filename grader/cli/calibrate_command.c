// gpulab calibrate: measures the GPU at hand into a device profile.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/exit_status.h"
#include "grader/backend/build/build.h"
#include "grader/backend/gpu.h"
#include "grader/cli/command.h"
#include "grader/os/child.h"
#include "grader/os/files.h"
#include "grader/os/output_file.h"

static const char HELP[] =
    "usage: gpulab calibrate --out CARD.ini\n"
    "\n"
    "Measures the first GPU with small microbenchmarks, and writes its profile. With that file as\n"
    "--device, a machine with no GPU estimates times for this card. The GPU must be otherwise "
    "idle.\n"
    "\n"
    "  gpulab calibrate --out lab-card.ini\n"
    "  gpulab run saxpy.cu --device lab-card.ini\n";

enum { PATIENCE_SECONDS = 600 };

static bool is_calibration(const char *text) {
  return starts_with(text, "; Measured by `gpulab calibrate`");
}

static int build_microbenchmarks(const Paths *paths, Build *build) {
  char *folder = path_join(paths->kit, "common/calibration");
  list_folder(folder, ".cu", &build->kit_sources);
  free(folder);
  Toolchain toolchain = toolchain_find(paths);
  build_all(paths, &toolchain, &build, 1);
  toolchain_free(&toolchain);
  if (build->status == BUILD_DONE) return EXIT_PASSED;
  return fault_error("the microbenchmarks could not be built: %s", text_string(&build->log));
}

static int measure(const char *program, const OutputFile *output) {
  ChildOptions options = {0};
  list_add(&options.arguments, program);
  Child child = {0};
  Text error = {0};
  int status = EXIT_PASSED;
  if (!child_run(&child, &options, PATIENCE_SECONDS))
    status = fault_error("cannot start the microbenchmarks: %s", strerror(errno));
  else if (!child_succeeded(&child))
    status = fault_error("the microbenchmarks did not finish:\n%s", text_string(&child.output));
  else if (!output_write(output, &child.output, &error))
    status = fault_error("%s", text_string(&error));
  text_free(&error);
  child_free(&child);
  child_options_free(&options);
  return status;
}

static int check_output(const OutputFile *output) {
  Text error = {0};
  int status = EXIT_PASSED;
  if (!output->path || !ends_with(output->path, ".ini"))
    status = usage_error("calibrate needs --out and a file name that ends in .ini");
  else if (!output_is_allowed(output, &error))
    status = usage_error("%s", text_string(&error));
  text_free(&error);
  return status;
}

static int calibrate(const Paths *paths, int argc, char **argv) {
  OutputFile output = {.noun = "a calibration", .is_earlier_output = is_calibration};
  if (!parse_only_value(argc, argv, "out", &output.path)) return EXIT_USAGE;
  if (optind < argc) return usage_error("calibrate takes only --out, not \"%s\"", argv[optind]);
  int status = check_output(&output);
  if (status != EXIT_PASSED) return status;
  Gpu gpu = gpu_find();
  if (!gpu.found) return fault_error("there is no usable GPU to measure: %s", gpu.why_not);

  Build build = {.target = &TARGET_GPU, .capability = gpu.capability};
  status = build_microbenchmarks(paths, &build);
  if (status == EXIT_PASSED) status = measure(build.program, &output);
  if (status == EXIT_PASSED) printf("Wrote the profile of the %s to %s.\n", gpu.name, output.path);
  build_free(&build);
  return status;
}

const Command CALIBRATE_COMMAND = {"calibrate", "measure this GPU into a profile for estimates",
                                   HELP, calibrate};
