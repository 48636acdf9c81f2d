#include "grader/backend/choice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "grader/backend/gpu.h"
#include "grader/backend/session.h"
#include "grader/os/errors.h"
#include "grader/result/remedies.h"

static bool any_lab_needs_gpu(const Catalog *catalog) {
  for (size_t i = 0; i < catalog->count; i++)
    if (!timing_backend(&catalog->labs[i], &(Gpu){.found = false})) return true;
  return false;
}

static void append_remedy(Text *message) {
  const char *remedy = remedy_for_message(text_string(message));
  if (remedy) text_append(message, "\n%s", remedy);
}

// Returns false with the cause in `message`; on success, that may say why a GPU goes unused.
static bool find_machine(Session *session, const Catalog *catalog, BackendChoice choice,
                         Text *message) {
  bool wants_gpu = choice != BACKEND_EMULATOR && any_lab_needs_gpu(catalog);
  if (wants_gpu) session->gpu = gpu_find();
  session->toolchain = toolchain_find(session->paths);
  if (!wants_gpu) return true;
  if (!session->gpu.found) {
    // With no driver, or no card for it, the emulator is the expected choice and needs no word.
    const char *why_not = session->gpu.why_not, *remedy = remedy_for_message(why_not);
    if (choice == BACKEND_GPU || (remedy && remedy != remedy_for(TROUBLE_NO_DEVICE)))
      text_append(message, "there is no GPU to use: %s", why_not);
    append_remedy(message);
    return choice != BACKEND_GPU;
  }
  // Measuring the card also proves that this toolkit, this driver and this card work together.
  Text cause = {0};
  session->gpu.found = measured_ceilings(session, &GPU_BACKEND, &cause) != NULL;
  if (!session->gpu.found)
    text_append(message, "the %s cannot be used%s: %s", session->gpu.name,
                choice == BACKEND_AUTO ? ", so the emulator is" : "", text_string(&cause));
  append_remedy(message);
  text_free(&cause);
  return session->gpu.found || choice == BACKEND_AUTO;
}

int prepare_machine(Session *session, const Catalog *catalog, BackendChoice choice) {
  Text message = {0};
  int status = EXIT_PASSED;
  if (!find_machine(session, catalog, choice, &message))
    status = fault_error("%s", text_string(&message));
  else if (message.length > 0)
    fprintf(stderr, "gpulab: warning: %s\n", text_string(&message));
  text_free(&message);
  return status;
}

int choose_device(Session *session, const char *name) {
  if (!name) return EXIT_PASSED;
  Text error = {0};
  int status = emulation_load_profile(session->paths, name, &session->card, &error)
                   ? EXIT_PASSED
                   : usage_error("%s", text_string(&error));
  // A file must still be found from another folder.
  if (strcmp(name, DEFAULT_PROFILE) != 0)
    session->device = ends_with(name, ".ini") ? realpath(name, NULL) : copy_string(name);
  text_free(&error);
  return status;
}

int measure_machine(Session *session, const Catalog *catalog) {
  Text error = {0};
  int status = EXIT_PASSED;
  for (size_t i = 0; i < catalog->count && status == EXIT_PASSED; i++) {
    const Lab *lab = &catalog->labs[i];
    const Backend *backend = timing_backend(lab, &session->gpu);
    if (backend && lab->points[PART_FAST] > 0 && !measured_ceilings(session, backend, &error))
      status = fault_error("%s", text_string(&error));
  }
  text_free(&error);
  return status;
}
