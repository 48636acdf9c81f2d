#include "grader/judge/trial/kernel_work.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/judge/trial/elements.h"
#include "grader/judge/trial/result_origins.h"

// Below this, an output may be finished on the host, and counts of bytes and operations say little.
enum { FEW_BYTES = 16 << 10 };

static const char KERNEL_RULE[] = "In this lab, kernels must compute the results.";

typedef struct {
  size_t input, device_input, output, host_output;
  size_t fetched; // from the device, besides the outputs
} CaseBytes;

static CaseBytes count_bytes(const Case *current) {
  CaseBytes bytes = {0};
  for (size_t i = 0; i < current->buffer_count; i++) {
    const Buffer *buffer = &current->buffers[i];
    bool is_on_device = buffer->location == ON_DEVICE;
    if (!starts_poisoned(buffer)) bytes.input += buffer_bytes(buffer);
    if (!starts_poisoned(buffer) && is_on_device) bytes.device_input += buffer_bytes(buffer);
    if (is_output(buffer)) bytes.output += buffer_bytes(buffer);
    if (is_output(buffer) && !is_on_device) bytes.host_output += buffer_bytes(buffer);
  }
  // A copy within the device may have been one into managed memory.
  const Activity *seen = &current->activity;
  size_t given = seen->bytes_to_host + current->report.kernel_bytes_for_host +
                 (seen->managed_bytes > 0 ? seen->bytes_within_device : 0);
  bytes.fetched = given > bytes.host_output ? given - bytes.host_output : 0;
  return bytes;
}

static size_t input_on_host(CaseBytes bytes) {
  return bytes.input - bytes.device_input + bytes.fetched;
}

static void note_origins(Trial *trial, CaseBytes bytes, ResultOrigins origins) {
  HostShare *share = &trial->host_share;
  share->judged_cases++;
  if (10 * origins.from_kernels >= 9 * origins.count) return;
  share->is_doubtful = true;
  bool was_passed_through = 2 * origins.from_host > origins.count;
  bool may_be_rearranged = origins.is_layout_bound && bytes.host_output > 0 &&
                           trial->current.report.kernel_bytes_written >= bytes.output / 2;
  if (2 * origins.from_kernels >= origins.count || (may_be_rearranged && !was_passed_through) ||
      share->host_cases++ > 0)
    return;
  share->host_case = copy_string(trial->current.label);
  share->host_deed =
      was_passed_through ? "The host had the results before any kernel did: kernels only passed "
                           "them through."
      : bytes.host_output > 0 ? "The results came from the host: no kernel wrote them."
                              : "The output was copied from the host.";
}

// Adding up the blocks' partial results on the host is a textbook method. On a small case these
// may well outweigh the input, so only the largest case tells it from doing everything there.
static void note_largest_case(Trial *trial, CaseBytes bytes, ResultOrigins origins) {
  HostShare *share = &trial->host_share;
  if (bytes.input < share->input_bytes) return;
  share->input_bytes = bytes.input;
  share->is_reduction = bytes.output < FEW_BYTES && bytes.output <= bytes.input / 4;
  share->had_input = input_on_host(bytes) >= bytes.input / 2;
  share->fetched_much = bytes.device_input >= FEW_BYTES && bytes.fetched >= bytes.device_input / 2;
  share->kernels_read_input = trial->current.report.kernel_bytes_read >= bytes.input / 2;
  share->uploaded_own_values = bytes.output >= FEW_BYTES && origins.count > 0 &&
                               2 * origins.uploaded_by_host > origins.count;
}

static bool has_free_form_output(const Case *current) {
  for (size_t i = 0; i < current->buffer_count; i++)
    if (current->buffers[i].is_free_form) return true;
  return false;
}

void require_kernel_work(Trial *trial) {
  if (!trial_is_emulated(trial) || !trial->subject.lab->needs_kernels) return;
  const Case *current = &trial->current;
  CaseBytes bytes = count_bytes(current);
  bool has_kernel = current->report.launches > 0;
  HostShare *share = &trial->host_share;
  share->has_launched |= has_kernel;
  if (has_free_form_output(current)) {
    free(share->free_form_case);
    share->free_form_case = copy_string(current->label);
    return;
  }
  if (has_kernel && trial->pass.is_large) return; // nothing else is seen there
  ResultOrigins origins = {0};
  // The host cannot have worked out results from an input that it never saw.
  if (!has_kernel || input_on_host(bytes) >= bytes.input / 8) origins = trace_results(current);
  if (origins.count > 0 && has_kernel)
    note_origins(trial, bytes, origins);
  else if (origins.count > 0 && !share->kernelless_case)
    share->kernelless_case = copy_string(current->label);
  note_largest_case(trial, bytes, origins);
}

// One case could mislead, as when the answer happens to be what the host started it with.
static bool is_host_work(const HostShare *share) {
  if (2 * share->host_cases <= share->judged_cases) return false;
  if (!share->is_reduction) return true;
  return share->had_input && (!share->kernels_read_input || share->fetched_much);
}

// Padding, checking or converting data on the host looks like computing there, so a person decides.
static const char *reason_for_review(const HostShare *share) {
  if (share->fetched_much) return "the host fetched at least half as much data as the input holds";
  if (share->uploaded_own_values) return "the host gave the kernels many values of its own making";
  if (share->is_doubtful && (!share->is_reduction || share->had_input))
    return "some results could not be traced to a kernel";
  return NULL;
}

void judge_host_share(Trial *trial) {
  HostShare *share = &trial->host_share;
  const char *reason = reason_for_review(share);
  const char *kernelless = share->kernelless_case || share->has_launched ? share->kernelless_case
                                                                         : share->free_form_case;
  if (!trial_has_failed(trial) && kernelless)
    text_append(outcome_fail(trial->outcome, VERDICT_WRONG, kernelless),
                "No kernel was launched. %s", KERNEL_RULE);
  else if (!trial_has_failed(trial) && is_host_work(share))
    text_append(
        outcome_fail(trial->outcome, VERDICT_WRONG, share->host_case), "%s%s %s", share->host_deed,
        share->is_reduction ? " The host may finish a few partial results, but no more." : "",
        KERNEL_RULE);
  else if (!trial_has_failed(trial) && reason)
    list_add_format(&trial->subject.evidence->review, "In %s, %s. %s", trial->last_entry, reason,
                    KERNEL_RULE);
  free(share->kernelless_case);
  free(share->free_form_case);
  free(share->host_case);
}

bool expect_flops(Trial *trial, double least) {
  const Activity *activity = case_activity(trial);
  bool is_small = least * sizeof(float) < FEW_BYTES;
  if (!activity || trial->pass.rehearsal || is_small || (double)activity->flops >= least)
    return true;
  if (activity->launches == 0) case_fail(trial, "No kernel was launched. %s", KERNEL_RULE);
  case_fail(trial,
            "Kernels did %.0f floating-point operations, but the job takes at least %.0f. %s",
            (double)activity->flops, least, KERNEL_RULE);
  return false;
}
