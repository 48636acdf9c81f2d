#include "common/emulator/device/call.h"

#include <stdlib.h>

#include "common/base/memory.h"

static const char *status_name(CudaStatus status) {
  switch (status) {
  case STATUS_INVALID_VALUE: return "cudaErrorInvalidValue";
  case STATUS_INVALID_CONFIGURATION: return "cudaErrorInvalidConfiguration";
  case STATUS_INVALID_PITCH: return "cudaErrorInvalidPitchValue";
  case STATUS_INVALID_SYMBOL: return "cudaErrorInvalidSymbol";
  case STATUS_INVALID_DIRECTION: return "cudaErrorInvalidMemcpyDirection";
  case STATUS_INVALID_FUNCTION: return "cudaErrorInvalidDeviceFunction";
  case STATUS_INVALID_HANDLE: return "cudaErrorInvalidResourceHandle";
  case STATUS_OUT_OF_RESOURCES: return "cudaErrorLaunchOutOfResources";
  case STATUS_ALREADY_REGISTERED: return "cudaErrorHostMemoryAlreadyRegistered";
  case STATUS_NOT_REGISTERED: return "cudaErrorHostMemoryNotRegistered";
  case STATUS_COOPERATIVE_TOO_LARGE: return "cudaErrorCooperativeLaunchTooLarge";
  default: return "an error";
  }
}

uint32_t call_site(const ApiCall *call) {
  return host_sites_number(&call->machine->sites, &call->request->stack);
}

void call_report(const ApiCall *call, Finding finding) {
  if (!call->machine->setup.skip_checks)
    findings_add(&call->machine->findings, finding);
  else
    finding_free(&finding);
}

__attribute__((format(printf, 4, 0))) static Finding failure(const ApiCall *call, FindingKind kind,
                                                             CudaStatus status, const char *format,
                                                             va_list arguments) {
  Text reason = {0};
  text_append_list(&reason, format, arguments);
  Finding finding = finding_make(kind, place_on_host(call_site(call)), "%s fails with %s: %s",
                                 call->request->call, status_name(status), text_string(&reason));
  text_free(&reason);
  return finding;
}

Finding call_failure(const ApiCall *call, FindingKind kind, CudaStatus status, const char *format,
                     ...) {
  va_list arguments;
  va_start(arguments, format);
  Finding finding = failure(call, kind, status, format, arguments);
  va_end(arguments);
  return finding;
}

CudaStatus call_misuse(const ApiCall *call, CudaStatus status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Finding finding = failure(call, FINDING_API_ERROR, status, format, arguments);
  va_end(arguments);
  finding_set_remedy(&finding, "A call that fails does nothing, and says so only in its result. "
                               "Check the result of every CUDA call.");
  call_report(call, finding);
  return status;
}

CudaStatus call_unsupported(const ApiCall *call, Place place, const char *feature) {
  findings_add(&call->machine->unsupported, finding_make(FINDING_API_ERROR, place, "%s", feature));
  call->reply->must_stop = true;
  return STATUS_NOT_SUPPORTED;
}

void clean_string(char *string, size_t capacity) {
  string[capacity - 1] = '\0';
  for (; *string; string++)
    if ((unsigned char)*string < ' ' || *string == '\x7f') *string = '?';
}

char *call_window_string(const ApiCall *call, size_t max_bytes) {
  const char *window = (const char *)call->machine->window;
  size_t length = strnlen(window, max_bytes);
  char *string = allocate(length + 1, 1);
  memcpy(string, window, length);
  clean_string(string, length + 1);
  return string;
}
