// What the answerers of requests share: the caller's place, and how a call fails.
#pragma once

#include "common/emulator/device/machine.h"

uint32_t call_site(const ApiCall *call);

// Takes over the finding, and drops it if the checks are off.
void call_report(const ApiCall *call, Finding finding);

// Starts the finding "cudaMemcpy fails with cudaErrorInvalidValue: ...".
Finding call_failure(const ApiCall *call, FindingKind kind, CudaStatus status, const char *format,
                     ...) PRINTF_LIKE(4);

// Reports that finding as an api-error, and returns `status`.
CudaStatus call_misuse(const ApiCall *call, CudaStatus status, const char *format, ...)
    PRINTF_LIKE(3);

// Records what the emulator cannot do, and stops the program.
CudaStatus call_unsupported(const ApiCall *call, Place place, const char *feature);

// A copy of the string in the window, with control characters replaced. The caller frees it.
char *call_window_string(const ApiCall *call, size_t max_bytes);

void clean_string(char *string, size_t capacity);
