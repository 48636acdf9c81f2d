// The ways that a CUDA set-up fails: how each shows in a message, its cause, and its remedy.
#pragma once

typedef enum {
  TROUBLE_NVCC_NOT_FOUND,
  TROUBLE_DRIVER_TOO_OLD,
  TROUBLE_GCC_TOO_NEW,
  TROUBLE_GLIBC_TOO_NEW,
  TROUBLE_UNKNOWN_TARGET,
  TROUBLE_NO_CODE_FOR_GPU,
  TROUBLE_PTX_TOO_NEW,
  TROUBLE_NO_CUDART,
  TROUBLE_NOT_REBOOTED,
  TROUBLE_NO_DEVICE,
  TROUBLE_WATCHDOG,
  TROUBLE_TEMPORARY_FOLDER,
  TROUBLE_GPU_BUSY,
  TROUBLE_NO_SANITIZERS,
  TROUBLE_COUNT
} Trouble;

// Whole sentences.
const char *remedy_for(Trouble trouble);

// The remedy for the first trouble that a tool's output shows, or NULL.
const char *remedy_for_message(const char *message);
