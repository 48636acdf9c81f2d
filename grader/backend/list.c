#include "grader/backend/list.h"

#include "common/base/memory.h"
#include "grader/backend/cpu.h"
#include "grader/backend/emulator.h"
#include "grader/backend/gpu.h"

// The first that can take a lab gets it, so a more special one goes first.
const Backend *const BACKENDS[] = {&GPU_BACKEND, &EMULATOR_BACKEND, &CPU_BACKEND, NULL};
_Static_assert(COUNT_OF(BACKENDS) <= MAX_BACKENDS, "raise MAX_BACKENDS");

const Backend *checking_backend(const Lab *lab) {
  for (const Backend *const *each = BACKENDS; *each; each++)
    if ((*each)->can_check && (*each)->can_check(lab)) return *each;
  return NULL;
}

const Backend *timing_backend(const Lab *lab, const Gpu *gpu) {
  for (const Backend *const *each = BACKENDS; *each; each++)
    if ((*each)->can_time && (*each)->can_time(lab, gpu)) return *each;
  return NULL;
}
