// What ptxas allotted to a kernel, read from the machine code that lies beside the PTX.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Each is 0 if the cubin is damaged, or does not say.
typedef struct {
  uint32_t registers, frame_bytes; // for each thread; the frame holds local arrays and spills
  uint32_t barriers;
} CubinKernel;

CubinKernel cubin_kernel(const void *cubin, size_t count, const char *name);

// The stack frame of a function that the kernel calls, or 0.
uint32_t cubin_frame_bytes(const void *cubin, size_t count, const char *kernel,
                           const char *function);
