// What the answers to requests share: the caller's place, its handles, and how a call fails.
#pragma once

#include "common/emulator/device/state.h"

// One request being answered. Its device number is valid and its strings are clean.
typedef struct {
  Driver *driver;
  DeviceContext *context;
  const DeviceRequest *request;
  DeviceReply *reply;
} ApiCall;

// They are defined in calls/ and commands/.
#define REQUEST(kind, name, need) CudaStatus answer_##name(const ApiCall *call);
#include "common/emulator/abi/requests.def"
#undef REQUEST

uint32_t call_site(const ApiCall *call);

// Starts the finding "cudaMemcpy fails with cudaErrorInvalidValue: ...".
Finding call_failure(const ApiCall *call, FindingKind kind, CudaStatus status, const char *format,
                     ...) PRINTF_LIKE(4);

// Reports that finding as an api-error, and returns `status`.
CudaStatus call_misuse(const ApiCall *call, CudaStatus status, const char *format, ...)
    PRINTF_LIKE(3);

// What the request names. Each reports a bad one and returns NULL.
Stream *call_stream(const ApiCall *call);
Event *call_event(const ApiCall *call, uint64_t number);
LoadedKernel *call_kernel(const ApiCall *call);
MemoryRegion *call_region_to_free(const ApiCall *call, CudaStatus *failure);

// A copy of the string in the window, with control characters replaced. The caller frees it.
char *call_window_string(const ApiCall *call, size_t max_bytes);

void clean_string(char *string, size_t capacity);
