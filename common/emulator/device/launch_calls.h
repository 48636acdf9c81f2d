// Answers the requests that run a kernel or ask how it would fit.
#pragma once

#include "common/emulator/device/machine.h"

// What kernels print beyond this, before the program next waits for them, is lost.
enum { MAX_WAITING_OUTPUT_BYTES = 64 << 20 };

CudaStatus launch_kernel(const ApiCall *call);
CudaStatus launch_get_occupancy(const ApiCall *call);
CudaStatus launch_send_output(const ApiCall *call);
