// The thread's last error, and the names and descriptions that the real runtime gives errors.
#include "common/emulator/abi/hooks.h"
#include "common/emulator/cudart/shim.h"

static _Thread_local cudaError_t last_error;
static bool hides_errors;

void gpulab_hide_errors(bool is_on) { hides_errors = is_on; }

cudaError_t shim_set_error(cudaError_t error) {
  if (hides_errors) return cudaSuccess;
  if (error != cudaSuccess) last_error = error;
  return error;
}

cudaError_t cudaPeekAtLastError(void) {
  return shim_device_count() == 0 ? cudaErrorNoDevice : last_error;
}

cudaError_t cudaGetLastError(void) {
  cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}

typedef struct {
  cudaError_t error;
  const char *name, *description;
} ErrorText;

#define NAMED(error) error, #error
static const ErrorText error_texts[] = {
    {NAMED(cudaSuccess), "no error"},
    {NAMED(cudaErrorInvalidValue), "invalid argument"},
    {NAMED(cudaErrorMemoryAllocation), "out of memory"},
    {NAMED(cudaErrorInitializationError), "initialization error"},
    {NAMED(cudaErrorCudartUnloading), "driver shutting down"},
    {NAMED(cudaErrorInvalidConfiguration), "invalid configuration argument"},
    {NAMED(cudaErrorInvalidPitchValue), "invalid pitch argument"},
    {NAMED(cudaErrorInvalidSymbol), "invalid device symbol"},
    {NAMED(cudaErrorInvalidDevicePointer), "invalid device pointer"},
    {NAMED(cudaErrorInvalidMemcpyDirection), "invalid copy direction for memcpy"},
    {NAMED(cudaErrorInsufficientDriver),
     "CUDA driver version is insufficient for CUDA runtime version"},
    {NAMED(cudaErrorDevicesUnavailable), "CUDA-capable device(s) is/are busy or unavailable"},
    {NAMED(cudaErrorMissingConfiguration), "__global__ function call is not configured"},
    {NAMED(cudaErrorInvalidDeviceFunction), "invalid device function"},
    {NAMED(cudaErrorNoDevice), "no CUDA-capable device is detected"},
    {NAMED(cudaErrorInvalidDevice), "invalid device ordinal"},
    {NAMED(cudaErrorInvalidKernelImage), "device kernel image is invalid"},
    {NAMED(cudaErrorNoKernelImageForDevice),
     "no kernel image is available for execution on the device"},
    {NAMED(cudaErrorECCUncorrectable), "uncorrectable ECC error encountered"},
    {NAMED(cudaErrorPeerAccessUnsupported),
     "peer access is not supported between these two devices"},
    {NAMED(cudaErrorInvalidPtx), "a PTX JIT compilation failed"},
    {NAMED(cudaErrorUnsupportedPtxVersion),
     "the provided PTX was compiled with an unsupported toolchain."},
    {NAMED(cudaErrorInvalidResourceHandle), "invalid resource handle"},
    {NAMED(cudaErrorIllegalState), "the operation cannot be performed in the present state"},
    {NAMED(cudaErrorSymbolNotFound), "named symbol not found"},
    {NAMED(cudaErrorNotReady), "device not ready"},
    {NAMED(cudaErrorIllegalAddress), "an illegal memory access was encountered"},
    {NAMED(cudaErrorLaunchOutOfResources), "too many resources requested for launch"},
    {NAMED(cudaErrorLaunchTimeout), "the launch timed out and was terminated"},
    {NAMED(cudaErrorPeerAccessAlreadyEnabled), "peer access is already enabled"},
    {NAMED(cudaErrorPeerAccessNotEnabled), "peer access has not been enabled"},
    {NAMED(cudaErrorSetOnActiveProcess), "cannot set while device is active in this process"},
    {NAMED(cudaErrorAssert), "device-side assert triggered"},
    {NAMED(cudaErrorHostMemoryAlreadyRegistered),
     "part or all of the requested memory range is already mapped"},
    {NAMED(cudaErrorHostMemoryNotRegistered),
     "pointer does not correspond to a registered memory region"},
    {NAMED(cudaErrorIllegalInstruction), "an illegal instruction was encountered"},
    {NAMED(cudaErrorMisalignedAddress), "misaligned address"},
    {NAMED(cudaErrorInvalidAddressSpace), "operation not supported on global/shared address space"},
    {NAMED(cudaErrorInvalidPc), "invalid program counter"},
    {NAMED(cudaErrorLaunchFailure), "unspecified launch failure"},
    {NAMED(cudaErrorCooperativeLaunchTooLarge), "too many blocks in cooperative launch"},
    {NAMED(cudaErrorNotPermitted), "operation not permitted"},
    {NAMED(cudaErrorNotSupported), "operation not supported"},
    {NAMED(cudaErrorUnknown), "unknown error"},
};

static ErrorText text_of(cudaError_t error) {
  for (size_t i = 0; i < sizeof error_texts / sizeof *error_texts; i++)
    if (error_texts[i].error == error) return error_texts[i];
  return (ErrorText){error, "unrecognized error code", "unrecognized error code"};
}

const char *cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char *cudaGetErrorString(cudaError_t error) { return text_of(error).description; }
