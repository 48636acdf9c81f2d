#include "grader/tools/doctor/proof.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "grader/os/child.h"
#include "grader/os/files.h"
#include "grader/render/terminal/style.h"
#include "grader/result/remedies.h"

enum { DETAIL_MARGIN = 17, MAX_OUTPUT_BYTES = 4 << 20 };

// Slow is not broken: on a cluster's shared file system, a first compile can take minutes.
static bool run_patiently(const ChildOptions *options, Text *output) {
  enum { USUAL_SECONDS = 30, MOST_MINUTES = 20 };
  Child child;
  if (!child_start(&child, options)) {
    text_append(output, "cannot start %s: %s\n", options->arguments.items[0], strerror(errno));
    return false;
  }
  child_poll(&child, -1, USUAL_SECONDS);
  if (child.state == CHILD_RUNNING) {
    fputs("gpulab: still at work; a busy machine or a slow file system takes longer\n", stderr);
    child_wait(&child, -1, MOST_MINUTES * 60);
  }
  text_append(output, "%s", text_string(&child.output));
  if (child.state == CHILD_OVER_TIME)
    text_append(output, "stopped after %d minutes\n", MOST_MINUTES);
  bool succeeded = child_succeeded(&child);
  child_free(&child);
  return succeeded;
}

// Goes through `gpulab run`, as a user's program would.
static void try_a_kernel(Diagnosis *diagnosis, const Paths *paths, bool on_gpu) {
  ChildOptions options = {.max_output_bytes = MAX_OUTPUT_BYTES};
  list_add_format(&options.environment, "GPULAB_CACHE=%s", paths->cache);
  list_add_format(&options.arguments, "%s/gpulab", paths->programs);
  list_add_words(&options.arguments, on_gpu ? "run --backend gpu" : "run --backend emulator");
  list_add_format(&options.arguments, "-I%s", paths->kit);
  list_add_format(&options.arguments, "%s/common/probe/first_kernel.cu", paths->kit);
  Text output = {0};
  const char *where = on_gpu ? "the GPU" : "the emulator";
  if (run_patiently(&options, &output))
    diagnosis_add(diagnosis, HEALTH_GOOD, "kernel", NULL, "compiled, and ran on %s", where);
  else
    diagnosis_add(diagnosis, HEALTH_BAD, "kernel", remedy_for_message(text_string(&output)),
                  "did not run on %s", where);
  append_indented(&diagnosis->text, DETAIL_MARGIN, text_string(&output));
  text_free(&output);
  child_options_free(&options);
}

// Grading checks host code with these, which `gpulab run` does not use.
static void try_the_sanitizers(Diagnosis *diagnosis, const Paths *paths,
                               const Toolchain *toolchain) {
  ChildOptions options = {
      .folder = paths->cache, .max_output_bytes = MAX_OUTPUT_BYTES, .fixed_addresses = true};
  list_add(&options.environment, "ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0");
  list_add_words(&options.arguments, "sh -c");
  list_add(
      &options.arguments,
      "echo 'int main(void) { return 0; }' >empty.c && \"$0\" \"$@\" empty.c -o empty && ./empty");
  list_add(&options.arguments, toolchain->nvcc);
  list_add_words(&options.arguments,
                 "-Wno-deprecated-gpu-targets -cudart=none -cudadevrt=none --no-device-link "
                 "-Xcompiler=-fopenmp -Xcompiler=-fsanitize=address "
                 "-Xcompiler=-fsanitize=undefined -Xcompiler=-no-pie");
  Text output = {0};
  if (run_patiently(&options, &output)) {
    diagnosis_add(diagnosis, HEALTH_GOOD, "host code", NULL,
                  "compiled, and ran with ASan and UBSan");
  } else {
    diagnosis_add(diagnosis, HEALTH_BAD, "host code", remedy_for_message(text_string(&output)),
                  "did not run with ASan and UBSan");
    append_indented(&diagnosis->text, DETAIL_MARGIN, text_string(&output));
  }
  text_free(&output);
  child_options_free(&options);
}

void prove_by_running(Diagnosis *diagnosis, const Paths *paths, const Toolchain *toolchain,
                      const Survey *survey) {
  // A cache that is thrown away, so that everything is really compiled.
  Paths fresh = *paths;
  fresh.cache = make_scratch_folder(survey->temporary_folder);
  if (!fresh.cache) {
    diagnosis_add(diagnosis, HEALTH_BAD, "kernel", remedy_for(TROUBLE_TEMPORARY_FOLDER),
                  "cannot write to %s: %s", survey->temporary_folder, strerror(errno));
    return;
  }
  // With a GPU too, grading looks for races and invalid accesses on the emulator.
  try_a_kernel(diagnosis, &fresh, false);
  if (diagnosis->bad_count == 0 && survey->smi_works) try_a_kernel(diagnosis, &fresh, true);
  if (diagnosis->bad_count == 0) try_the_sanitizers(diagnosis, &fresh, toolchain);
  if (diagnosis->bad_count == 0)
    diagnosis_add(diagnosis, HEALTH_GOOD, "versions", NULL, "they fit each other");
  remove_tree(fresh.cache);
  free(fresh.cache);
}
