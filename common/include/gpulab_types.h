// Lets a lab's header name CUDA's vector types and 16-bit floats, though the grader reads it as C.
#pragma once

#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#else
typedef struct {
  unsigned short bits;
} __half, half, __nv_bfloat16, nv_bfloat16;
#endif

// check.c is built without CUDA's headers, and has case_vectors instead.
#if __has_include(<vector_types.h>)
#include <vector_types.h>
#endif
