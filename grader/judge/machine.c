#include "grader/judge/machine.h"

#include <omp.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "common/diag/json_values.h"
#include "grader/os/usage.h"
#include "grader/result/result.h"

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

static json_t *ceilings_json(const Session *session, const Backend *backend) {
  const Ceilings *ceilings = NULL;
  for (size_t i = 0; i < MAX_BACKENDS; i++)
    if (session->probes[i].backend == backend) ceilings = &session->probes[i].ceilings;
  if (!ceilings || ceilings->copy_bytes_per_s <= 0) return json_null();
  json_t *object =
      json_pack("{so so}", "copy_bytes_per_s", json_of_number(ceilings->copy_bytes_per_s),
                "flops_per_s", json_of_number(ceilings->flops_per_s));
  if (ceilings->two_way_bytes_per_s > 0)
    json_object_set_new(object, "two_way_bytes_per_s",
                        json_of_number(ceilings->two_way_bytes_per_s));
  return object;
}

void run_add_measurements(json_t *run, const Session *session) {
  json_t *ceilings = json_object();
  for (const Backend *const *each = BACKENDS; *each; each++)
    if ((*each)->can_time)
      json_object_set_new(ceilings, (*each)->name, ceilings_json(session, *each));
  json_object_set_new(run, "ceilings", ceilings);
  json_t *rows = json_array();
  for (size_t i = 0; i < session->full_run_count; i++)
    json_array_append_new(
        rows, json_pack("{so so}", "label", report_json_string(session->full_runs[i].label),
                        "seconds", json_of_number(session->full_runs[i].seconds)));
  json_object_set_new(run, "full", rows);
}
