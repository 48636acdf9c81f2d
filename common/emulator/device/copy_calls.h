// Answers the requests that copy and set memory.
#pragma once

#include "common/emulator/device/machine.h"

CudaStatus copy_begin(const ApiCall *call);
CudaStatus copy_transfer(const ApiCall *call);
CudaStatus copy_set(const ApiCall *call);
