#include "grader/judge/machine.h"

#include <omp.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "common/diag/json_values.h"
#include "grader/os/usage.h"
#include "grader/result/remedies.h"
#include "grader/result/result.h"

static bool has_cuda_lab(const Catalog *catalog) {
  for (size_t i = 0; i < catalog->count; i++)
    if (catalog->labs[i].is_cuda) return true;
  return false;
}

static void append_remedy(Text *message) {
  const char *remedy = remedy_for_message(text_string(message));
  if (remedy) text_append(message, "\n%s", remedy);
}

bool machine_prepare(Session *session, const Catalog *catalog, GpuPolicy policy, Text *message) {
  bool wants_gpu = policy != USE_NO_GPU && has_cuda_lab(catalog);
  if (wants_gpu) session->gpu = gpu_find();
  session->toolchain = toolchain_find(session->paths);
  if (!wants_gpu) return true;
  if (!session->gpu.found) {
    // With no driver, or no card for it, the emulator is the expected choice and needs no word.
    const char *why_not = session->gpu.why_not, *remedy = remedy_for_message(why_not);
    if (policy == USE_GPU_OR_FAIL || (remedy && remedy != remedy_for(TROUBLE_NO_DEVICE)))
      text_append(message, "there is no GPU to use: %s", why_not);
    append_remedy(message);
    return policy != USE_GPU_OR_FAIL;
  }
  // Measuring the card also proves that this toolkit, this driver and this card work together.
  Text cause = {0};
  session->gpu.found = measured_ceilings(session, TARGET_GPU, &cause) != NULL;
  if (!session->gpu.found)
    text_append(message, "the %s cannot be used%s: %s", session->gpu.name,
                policy == USE_GPU_IF_ANY ? ", so the emulator is" : "", text_string(&cause));
  append_remedy(message);
  text_free(&cause);
  return session->gpu.found || policy == USE_GPU_IF_ANY;
}

uint64_t fresh_seed(void) {
  enum { SEED_BITS = 48 }; // few enough for any reader of JSON to keep them all
  uint64_t seed;
  if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
    seed = ((uint64_t)time(NULL) * 1000003 + (uint64_t)getpid()) << (64 - SEED_BITS);
  return seed >> (64 - SEED_BITS);
}

json_t *run_describe(const Session *session) {
  struct utsname system = {0};
  uname(&system);
  time_t now = time(NULL);
  struct tm parts;
  char started[sizeof "2000-01-01T00:00:00Z"];
  strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
  char *processor = processor_name();
  json_t *machine =
      json_pack("{so so si so so}", "host", report_json_string(system.nodename), "processor",
                report_json_string(processor), "cores", omp_get_num_procs(), "gpu",
                report_json_string(session->gpu.found ? session->gpu.name : NULL), "toolkit",
                report_json_string(session->toolchain.nvcc_version));
  free(processor);
  return json_pack("{si ss sI so s[]}", "format", RESULT_FORMAT, "time", started, "seed",
                   (json_int_t)session->seed, "machine", machine, "labs");
}

static json_t *ceilings_json(const Ceilings *ceilings) {
  if (ceilings->copy_bytes_per_s <= 0) return json_null();
  json_t *object =
      json_pack("{so so}", "copy_bytes_per_s", json_of_number(ceilings->copy_bytes_per_s),
                "flops_per_s", json_of_number(ceilings->flops_per_s));
  if (ceilings->two_way_bytes_per_s > 0)
    json_object_set_new(object, "two_way_bytes_per_s",
                        json_of_number(ceilings->two_way_bytes_per_s));
  return object;
}

void run_add_measurements(json_t *run, const Session *session) {
  json_object_set_new(run, "ceilings",
                      json_pack("{so so}", "cpu", ceilings_json(&session->cpu_ceilings), "gpu",
                                ceilings_json(&session->gpu_ceilings)));
  json_t *rows = json_array();
  for (size_t i = 0; i < session->full_run_count; i++)
    json_array_append_new(
        rows, json_pack("{so so}", "label", report_json_string(session->full_runs[i].label),
                        "seconds", json_of_number(session->full_runs[i].seconds)));
  json_object_set_new(run, "full", rows);
}
