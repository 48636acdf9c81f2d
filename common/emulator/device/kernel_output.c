#include "common/emulator/device/kernel_output.h"

#include <string.h>

void kernel_output_add(KernelOutput *output, const char *kernel, const Text *printed, bool is_cut) {
  size_t room = MAX_WAITING_OUTPUT_BYTES - output->printed.length;
  size_t kept = printed->length < room ? printed->length : room;
  if (kept) text_append_bytes(&output->printed, printed->bytes, kept);
  if ((kept == printed->length && !is_cut) || output->has_warned) return;
  output->has_warned = true;
  bool ends_line =
      !output->printed.length || output->printed.bytes[output->printed.length - 1] == '\n';
  text_append(
      &output->errors,
      "%sgpulab: warning: some of what kernel %s printed was dropped. The emulator keeps %d "
      "MiB between two waits for the device, 64 KiB of one string, and fields 4096 wide.\n",
      ends_line ? "" : "\n", kernel, MAX_WAITING_OUTPUT_BYTES >> 20);
}

bool kernel_output_is_waiting(const KernelOutput *output) {
  return output->printed.length || output->errors.length;
}

size_t kernel_output_take(KernelOutput *output, uint8_t *to, size_t capacity, bool *is_error) {
  *is_error = !output->printed.length;
  Text *text = *is_error ? &output->errors : &output->printed;
  size_t count = text->length < capacity ? text->length : capacity;
  if (count) {
    memcpy(to, text->bytes, count);
    text->length -= count;
    memmove(text->bytes, text->bytes + count, text->length + 1);
  }
  if (!output->errors.length) output->has_warned = false;
  return count;
}

void kernel_output_free(KernelOutput *output) {
  text_free(&output->printed);
  text_free(&output->errors);
}
