// Answers the requests that allocate, free and describe memory.
#pragma once

#include "common/emulator/device/machine.h"

CudaStatus memory_allocate(const ApiCall *call);
CudaStatus memory_free(const ApiCall *call);
CudaStatus memory_get_free_bytes(const ApiCall *call);
CudaStatus memory_describe_pointer(const ApiCall *call);
CudaStatus memory_name_allocation(const ApiCall *call);
CudaStatus memory_mark_unwritten(const ApiCall *call);

// Frees what the program and its kernels have allocated on the request's card.
void memory_reset_card(const ApiCall *call);

void memory_report_leaks(Machine *machine);
