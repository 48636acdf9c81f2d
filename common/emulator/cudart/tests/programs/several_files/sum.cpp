#include <numeric>

#include "scale.h"

float sum_in_cpp(const float *x, int n) { return std::accumulate(x, x + n, 0.0f); }
