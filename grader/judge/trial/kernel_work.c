#include "grader/judge/trial/kernel_work.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/judge/trial/elements.h"

// On smaller cases it is fair to skip the GPU, and an output may rightly stay as it was set up.
enum { LEAST_BYTES_FOR_KERNELS = 16 << 10 };

static const char KERNEL_RULE[] = "In this lab, kernels must compute the results.";

typedef struct {
  size_t input, device_input, host_output;
} CaseBytes;

static bool is_output(const Buffer *buffer) {
  return buffer->role == OUTPUT || buffer->role == IN_OUT;
}

static CaseBytes count_bytes(const Case *current) {
  CaseBytes bytes = {0};
  for (size_t i = 0; i < current->buffer_count; i++) {
    const Buffer *buffer = &current->buffers[i];
    bool is_input = buffer->role == INPUT || buffer->role == IN_OUT;
    if (is_input) bytes.input += buffer_bytes(buffer);
    if (is_input && buffer->location == ON_DEVICE) bytes.device_input += buffer_bytes(buffer);
    if (is_output(buffer) && buffer->location != ON_DEVICE)
      bytes.host_output += buffer_bytes(buffer);
  }
  return bytes;
}

static void require_traffic(Trial *trial, CaseBytes bytes) {
  const EmulationReport *report = &trial->current.report;
  size_t read = report->kernel_bytes_read, written = report->kernel_bytes_written;
  if (report->launches == 0)
    case_fail(trial, "No kernel was launched. %s", KERNEL_RULE);
  else if (read < bytes.input / 2)
    case_fail(trial, "Kernels read only %zu of the %zu bytes of input. %s", read, bytes.input,
              KERNEL_RULE);
  else if (written < bytes.host_output / 2)
    case_fail(trial, "Kernels wrote only %zu of the %zu bytes of output. %s", written,
              bytes.host_output, KERNEL_RULE);
}

// Returns whether a small output came from the host, which may be fair. A large one fails the case.
static bool check_origin(Trial *trial, const Buffer *buffer) {
  const EmulationReport *report = &trial->current.report;
  // Results may fairly reach a pinned output by way of the host, as they do a pageable one.
  if (buffer->location != ON_DEVICE || trial->current.activity.bytes_to_device == 0) return false;
  for (size_t i = 0; i < report->allocation_count; i++) {
    const NamedAllocation *seen = &report->allocations[i];
    if (strcmp(seen->name, buffer->name) != 0 || seen->from_host <= seen->bytes / 2) continue;
    if (seen->bytes < LEAST_BYTES_FOR_KERNELS) return seen->from_kernels == 0; // not just cleared
    case_fail(trial, "%s was copied from the host. %s", buffer->name, KERNEL_RULE);
  }
  return false;
}

// A copy within the device may have been one into managed memory.
static uint64_t bytes_given_to_host(const Case *current) {
  const Activity *seen = &current->activity;
  return seen->bytes_to_host + current->report.kernel_bytes_for_host +
         (seen->managed_bytes > 0 ? seen->bytes_within_device : 0);
}

// Adding up the blocks' partial results on the host is a textbook method. On a small case these
// may well outweigh the input, so only the largest case tells it from doing everything there.
static void note_host_share(Trial *trial, CaseBytes bytes, bool gave_output) {
  HostShare *share = &trial->host_share;
  if (bytes.device_input <= share->input_bytes) return;
  free(share->label);
  *share = (HostShare){.label = copy_string(trial->current.label),
                       .input_bytes = bytes.device_input,
                       .saw_input = bytes_given_to_host(&trial->current) >=
                                    bytes.host_output + bytes.device_input / 2,
                       .gave_output = gave_output};
}

void require_kernel_work(Trial *trial) {
  if (!trial_is_emulated(trial) || !trial->subject.lab->needs_kernels) return;
  const Case *current = &trial->current;
  CaseBytes bytes = count_bytes(current);
  if (bytes.input < LEAST_BYTES_FOR_KERNELS) return;
  require_traffic(trial, bytes);
  bool gave_output = false;
  for (size_t i = 0; i < current->buffer_count; i++)
    if (is_output(&current->buffers[i])) gave_output |= check_origin(trial, &current->buffers[i]);
  note_host_share(trial, bytes, gave_output);
}

// Padding or checking the input on the host looks just like computing there, so a person decides.
void judge_host_share(Trial *trial) {
  HostShare *share = &trial->host_share;
  if (share->saw_input && !trial_has_failed(trial)) {
    if (share->gave_output)
      text_append(outcome_fail(trial->outcome, VERDICT_WRONG, share->label),
                  "The output was copied from the host, which may finish a few partial results but "
                  "no more. %s",
                  KERNEL_RULE);
    else
      list_add_format(&trial->subject.evidence->review,
                      "In %s, the host fetched at least half as much data as the input holds. %s",
                      trial->last_entry, KERNEL_RULE);
  }
  free(share->label);
}

bool expect_flops(Trial *trial, double least) {
  const Activity *activity = case_activity(trial);
  bool is_small = least * sizeof(float) < LEAST_BYTES_FOR_KERNELS;
  if (!activity || trial->pass.rehearsal || is_small || (double)activity->flops >= least)
    return true;
  case_fail(trial,
            "Kernels did %.0f floating-point operations, but the job takes at least %.0f. %s",
            (double)activity->flops, least, KERNEL_RULE);
  return false;
}
