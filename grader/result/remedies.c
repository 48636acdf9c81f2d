#include "grader/result/remedies.h"

#include <string.h>

enum { MAX_SIGNS = 5 };

// Runtime errors are known by name, since old toolkits number some of them differently.
static const struct {
  const char *signs[MAX_SIGNS];
  const char *remedy;
} TROUBLES[TROUBLE_COUNT] = {
    [TROUBLE_NVCC_NOT_FOUND] =
        {{"nvcc: not found", "nvcc: command not found"},
         "The CUDA compiler is missing, or its folder is not on PATH (sudo drops PATH too). Run "
         "`gpulab setup`, or `make setup` in the kit, or set NVCC to the path of an nvcc of CUDA "
         "12 or later."},
    [TROUBLE_DRIVER_TOO_OLD] =
        {{"cudaErrorInsufficientDriver", "driver version is insufficient"},
         "The driver is older than this toolkit needs: 525 for CUDA 12, 580 for CUDA 13. Install a "
         "newer driver, or run `gpulab setup`, which downloads a toolkit that fits."},
    [TROUBLE_GCC_TOO_NEW] =
        {{"unsupported GNU version"},
         "gcc is newer than this toolkit knows. Run `gpulab setup`; or install the g++ that the "
         "message names, say g++-13, and `export NVCC_CCBIN=g++-13`."},
    [TROUBLE_GLIBC_TOO_NEW] =
        {{"is incompatible with that of previous function \"rsqrt\"",
          "is incompatible with that of previous function \"cospi\""},
         "The C library's headers are newer than this toolkit knows: glibc 2.41 needs CUDA 13.0, "
         "and "
         "2.42 needs 13.2. Run `gpulab setup`, which downloads a toolkit that fits."},
    [TROUBLE_UNKNOWN_TARGET] =
        {{"Unsupported gpu architecture"},
         "This toolkit cannot build for the card. Run `gpulab setup`, or set NVCC to one that "
         "lists it in `nvcc --list-gpu-code`: CUDA 12 for capabilities 5.0 "
         "to 7.2, and 12.8 or later for 10.0 and up."},
    [TROUBLE_NO_CODE_FOR_GPU] =
        {{"cudaErrorNoKernelImageForDevice", "no kernel image is available"},
         "The program was built for another card. Build with `nvcc -arch=native`; with several "
         "cards, choose one with CUDA_VISIBLE_DEVICES."},
    [TROUBLE_PTX_TOO_NEW] =
        {{"cudaErrorUnsupportedPtxVersion", "unsupported toolchain"},
         "The driver is too old to translate this toolkit's PTX. gpulab builds machine code for "
         "the exact card; for your own programs, use `nvcc -arch=native`."},
    [TROUBLE_NO_CUDART] =
        {{"shared libraries: libcudart.so"},
         "The loader cannot find libcudart. Link it statically with `nvcc -cudart=static`, or add "
         "the toolkit's library folder to LD_LIBRARY_PATH."},
    [TROUBLE_NOT_REBOOTED] =
        {{"Driver/library version mismatch", "cudaErrorSystemDriverMismatch",
          "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "CompatNotSupportedOnDevice",
          "COMPAT_NOT_SUPPORTED_ON_DEVICE"},
         "The driver was updated, but the old kernel module is still loaded. Reboot."},
    [TROUBLE_NO_DEVICE] = {{"cudaErrorNoDevice", "CUDA_ERROR_NO_DEVICE"},
                           "The driver finds no card. Is CUDA_VISIBLE_DEVICES set? `gpulab doctor` "
                           "looks for the other causes."},
    [TROUBLE_WATCHDOG] = {{"cudaErrorLaunchTimeout", "launch timed out"},
                          "The card drives a display, whose watchdog stops a kernel after a few "
                          "seconds. Keep launches short, or move the display to another card."},
    [TROUBLE_TEMPORARY_FOLDER] = {{"No space left on device", "Could not open output file",
                                   "Disk quota exceeded"},
                                  "A folder for temporary files is full or missing. Free some "
                                  "space, or set TMPDIR and GPULAB_CACHE to folders that have it."},
    [TROUBLE_GPU_BUSY] = {{"cudaErrorDevicesUnavailable", "cudaErrorMemoryAllocation"},
                          "Another program holds the card or its memory; `nvidia-smi` lists them. "
                          "Wait, or grade with --backend emulator."},
    [TROUBLE_NO_SANITIZERS] = {{"cannot find -lasan", "cannot find libasan", "cannot find -lubsan"},
                               "gcc's sanitizer libraries are missing. Install your system's "
                               "libasan and libubsan packages."},
};

const char *remedy_for(Trouble trouble) { return TROUBLES[trouble].remedy; }

const char *remedy_for_message(const char *message) {
  for (Trouble trouble = 0; trouble < TROUBLE_COUNT; trouble++)
    for (size_t i = 0; i < MAX_SIGNS && TROUBLES[trouble].signs[i]; i++)
      if (strstr(message, TROUBLES[trouble].signs[i])) return TROUBLES[trouble].remedy;
  return NULL;
}
