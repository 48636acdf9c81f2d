// The calls that nvcc's generated host code makes. The toolkit declares them only for C++.
#pragma once

#include "common/emulator/cudart/shim.h"

void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
char __cudaInitModule(void **handle);

// Each of these has further arguments, which tell nothing that the PTX does not.
void __cudaRegisterFunction(void **handle, const char *function, char *unused, const char *name);
void __cudaRegisterVar(void **handle, char *variable, char *unused, const char *name, int is_extern,
                       size_t bytes);
void __cudaRegisterManagedVar(void **handle, void **pointer, char *unused, const char *name);

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, void *stream);

// From 13.0 on. A kernel's handle here is its host function.
cudaError_t __cudaGetKernel(const void **kernel, const void *function);
cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream);
