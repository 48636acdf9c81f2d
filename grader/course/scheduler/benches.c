#include "grader/course/scheduler/benches.h"

#include <errno.h>
#include <omp.h>
#include <string.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "grader/cli/isolation.h"
#include "grader/cli/labs.h"

static int load_labs(Benches *benches, const Plan *plan) {
  StringList names = {0};
  for (size_t i = 0; i < plan->labs.count; i++)
    if (!list_contains(&names, plan->labs.items[i])) list_add(&names, plan->labs.items[i]);
  Text error = {0};
  int status = EXIT_PASSED;
  if (catalog_load(&benches->catalog, benches->paths.kit, names.items, names.count, &error) !=
      CATALOG_LOADED)
    status = fault_error("%s", text_string(&error));
  text_free(&error);
  list_free(&names);
  return status;
}

// Empty where there is nothing to choose between.
static StringList list_gpus(const Plan *plan) {
  StringList gpus = {0};
  int count = plan->backend == BACKEND_EMULATOR || plan->jobs == 1 ? 0 : gpu_find().count;
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  if (count > 1 && visible) list_add_words(&gpus, visible);
  for (int i = 0; count > 1 && !visible && i < count; i++) list_add_format(&gpus, "%d", i);
  return gpus;
}

static int add_bench(Benches *benches, const Plan *plan, const char *gpu) {
  Bench *bench = APPEND(benches->benches, benches->count);
  *bench = (Bench){.session = {.paths = &benches->paths, .seed = plan->seed},
                   .gpu = gpu ? copy_string(gpu) : NULL,
                   .gpu_lock = tmpfile()};
  if (!bench->gpu_lock) return fault_error("cannot make a temporary file: %s", strerror(errno));
  if (gpu) setenv("CUDA_VISIBLE_DEVICES", gpu, true);
  // With several, falling back to the emulator for one would grade some students differently.
  return prepare_machine(&bench->session, &benches->catalog, gpu ? BACKEND_GPU : plan->backend);
}

static int add_benches(Benches *benches, const Plan *plan) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  char *before = visible ? copy_string(visible) : NULL;
  StringList gpus = list_gpus(plan);
  int status = gpus.count == 0 ? add_bench(benches, plan, NULL) : EXIT_PASSED;
  for (size_t i = 0; i < gpus.count && status == EXIT_PASSED; i++)
    status = add_bench(benches, plan, gpus.items[i]);
  if (before)
    setenv("CUDA_VISIBLE_DEVICES", before, true);
  else
    unsetenv("CUDA_VISIBLE_DEVICES");
  list_free(&gpus);
  free(before);
  return status;
}

static int measure_processor(Benches *benches) {
  bool is_needed = false;
  for (size_t i = 0; i < benches->catalog.count; i++)
    is_needed |=
        !benches->catalog.labs[i].is_cuda && benches->catalog.labs[i].points[PART_FAST] > 0;
  if (!is_needed) return EXIT_PASSED;
  Text error = {0};
  const Ceilings *ceilings = measured_ceilings(&benches->benches[0].session, TARGET_CPU, &error);
  for (size_t i = 1; ceilings && i < benches->count; i++)
    benches->benches[i].session.cpu_ceilings = *ceilings;
  int status = ceilings ? EXIT_PASSED : fault_error("%s", text_string(&error));
  text_free(&error);
  return status;
}

int benches_prepare(Benches *benches, const Paths *paths, const Plan *plan) {
  *benches = (Benches){.paths = *paths, .gate_lock = tmpfile(), .cores_lock = tmpfile()};
  benches->paths.sandbox = &benches->sandbox;
  int status = prepare_sandbox(&benches->sandbox, plan->isolation, paths, plan->work);
  benches->sandbox.compile_seconds = plan->compile_seconds;
  if (status == EXIT_PASSED &&
      (!benches->gate_lock || !benches->cores_lock || !sandbox_open(&benches->sandbox)))
    status = fault_error("cannot make temporary files: %s", strerror(errno));
  if (status == EXIT_PASSED) status = load_labs(benches, plan);
  if (status == EXIT_PASSED) status = add_benches(benches, plan);
  if (status == EXIT_PASSED) status = measure_processor(benches);
  sandbox_close(&benches->sandbox);
  omp_pause_resource_all(omp_pause_hard); // a forked task would wait for ever for our threads
  return status;
}

void benches_free(Benches *benches) {
  for (size_t i = 0; i < benches->count; i++) {
    session_free(&benches->benches[i].session);
    free(benches->benches[i].gpu);
    if (benches->benches[i].gpu_lock) fclose(benches->benches[i].gpu_lock);
  }
  free(benches->benches);
  if (benches->gate_lock) fclose(benches->gate_lock);
  if (benches->cores_lock) fclose(benches->cores_lock);
  catalog_free(&benches->catalog);
  sandbox_free(&benches->sandbox);
}
