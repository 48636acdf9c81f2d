static __global__ void own(float *x) { x[threadIdx.x] = 9; }

void launch_others(float *x) { own<<<1, 11>>>(x); }
