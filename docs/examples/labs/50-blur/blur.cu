#include "blur.h"

void blur(const uchar3 *d_in, uchar3 *d_out, int rows, int columns) {
  // TODO: launch a thread for each pixel.
}
