// A case's life: its buffers, and what a check says about it.
#include <string.h>
#include <sys/mman.h>

#include "common/base/memory.h"
#include "grader/judge/trial/elements.h"
#include "grader/judge/trial/trial.h"

void case_free(Case *current) {
  free(current->label);
  for (size_t i = 0; i < current->scratch_count; i++) free(current->scratch[i]);
  free(current->scratch);
  emulation_report_free(&current->report);
  *current = (Case){0};
}

bool case_begin(Trial *trial, const char *format, ...) {
  const Rehearsal *rehearsal = trial->pass.rehearsal;
  if (trial_has_failed(trial) || (rehearsal && !rehearsal->running)) return false;
  case_free(&trial->current);
  Text label = {0};
  va_list arguments;
  va_start(arguments, format);
  text_append_list(&label, format, arguments);
  va_end(arguments);
  if (trial->threads > 0) text_append(&label, ", threads = %d", trial->threads);
  if (trial->has_small_card) text_append(&label, ", on a card with 2 SMs");
  trial->current.label = text_release(&label);
  return true;
}

// Filling a gigabyte takes a third of the time with huge pages.
static void prefer_huge_pages(char *memory, size_t bytes) {
  enum { HUGE_PAGE = 2 << 20 };
  size_t to_boundary = HUGE_PAGE - (uintptr_t)memory % HUGE_PAGE;
  if (bytes > 2 * HUGE_PAGE) madvise(memory + to_boundary, bytes - HUGE_PAGE, MADV_HUGEPAGE);
}

void *case_scratch(Trial *trial, size_t count, size_t item_bytes) {
  void *memory = allocate(count, item_bytes);
  prefer_huge_pages(memory, count * item_bytes);
  *APPEND(trial->current.scratch, trial->current.scratch_count) = memory;
  return memory;
}

Buffer *case_buffer(Trial *trial, const char *name, Role role, ElementType type, size_t count,
                    Location location) {
  Case *current = &trial->current;
  if (current->buffer_count == MAX_BUFFERS)
    trial_fail(trial, VERDICT_FAULT, "check.c makes more than %d buffers.", MAX_BUFFERS);
  else
    current->buffer_count++;
  Buffer *buffer = &current->buffers[current->buffer_count - 1];
  *buffer =
      (Buffer){.name = name, .type = type, .role = role, .location = location, .count = count};
  buffer->before = case_scratch(trial, count, element_bytes(type));
  if (starts_poisoned(buffer)) fill_with_poison(buffer->before, buffer_bytes(buffer));
  return buffer;
}

double case_result(const Trial *trial) { return trial->current.reply.result; }
double case_seconds(const Trial *trial) { return trial->current.reply.seconds; }

void case_fail(Trial *trial, const char *format, ...) {
  if (trial->pass.rehearsal) return;
  Text *explanation = outcome_fail(trial->outcome, VERDICT_WRONG, trial->current.label);
  if (!explanation) return;
  va_list arguments;
  va_start(arguments, format);
  Text reason = {0};
  text_append_list(&reason, format, arguments);
  va_end(arguments);
  append_naming_poison(explanation, text_string(&reason));
  text_free(&reason);
  if (trial->current.reply.message[0]) {
    text_append(explanation, "\nA CUDA call or launch failed, and nothing checked it: ");
    source_append_clean(explanation, trial->current.reply.message);
    text_append(explanation, ".");
  }
}

void case_advise(Trial *trial, const char *format, ...) {
  Outcome *outcome = trial->outcome;
  if (outcome->verdict != VERDICT_WRONG) return;
  Text given = {0}, advice = {0};
  va_list arguments;
  va_start(arguments, format);
  text_append_list(&given, format, arguments);
  va_end(arguments);
  append_naming_poison(&advice, text_string(&given));
  text_free(&given);
  if (!strstr(text_string(&outcome->explanation), text_string(&advice)))
    text_append(&outcome->explanation, "\n%s", text_string(&advice));
  text_free(&advice);
}
