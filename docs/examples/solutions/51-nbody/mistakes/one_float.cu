// One variable is a float.
// Verdict: wrong
// Says: out[0].vz: expected
#include "nbody.h"

__global__ void pull(const Body *in, Body *out, int n, double dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Body own = in[i];
  for (int j = 0; j < n; j++) {
    double dx = in[j].x - own.x, dy = in[j].y - own.y, dz = in[j].z - own.z;
    float inverse = rsqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
    double strength = dt * in[j].mass * inverse * inverse * inverse;
    own.vx += strength * dx;
    own.vy += strength * dy;
    own.vz += strength * dz;
  }
  out[i] = own;
}

void accelerate(const Body *d_in, Body *d_out, int n, double dt) {
  if (n > 0) pull<<<divide_rounding_up(n, 32), 32>>>(d_in, d_out, n, dt);
}
