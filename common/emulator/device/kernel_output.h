// What kernels have printed. As on a card, it reaches the program when that next waits.
#pragma once

#include <stdint.h>

#include "common/base/text.h"

enum { MAX_WAITING_OUTPUT_BYTES = 64 << 20 };

typedef struct {
  Text printed, errors; // for the program's stdout and stderr
  bool has_warned;      // of lost text, in `errors`
} KernelOutput;

// `is_cut`: the interpreter has already left some of it out. Any loss puts a warning in `errors`.
void kernel_output_add(KernelOutput *output, const char *kernel, const Text *printed, bool is_cut);

bool kernel_output_is_waiting(const KernelOutput *output);

// Moves the next `capacity` bytes at most to `to`, and returns how many.
size_t kernel_output_take(KernelOutput *output, uint8_t *to, size_t capacity, bool *is_error);

void kernel_output_free(KernelOutput *output);
