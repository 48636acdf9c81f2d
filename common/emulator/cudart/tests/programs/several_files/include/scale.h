// What the C, C++ and CUDA files of one program share.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

void scale_on_gpu(float *x, int n, float factor);
float sum_in_cpp(const float *x, int n);

#ifdef __cplusplus
}
#endif
