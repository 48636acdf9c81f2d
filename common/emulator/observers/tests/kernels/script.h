// A script of accesses and barriers, which script.cu acts out and random_races_test.c reasons
// about.
#pragma once

enum { SCRIPT_BLOCKS = 2, SCRIPT_THREADS = 64, SCRIPT_BYTES = 4096 };
enum { ACT_END, ACT_LOAD, ACT_STORE, ACT_ATOMIC, ACT_BARRIER, ACT_SYNCWARP };

// In the chosen blocks, `count` threads from `first` on touch `width` bytes each. Thread t takes
// element (t ^ flip) * stride + base.
typedef struct {
  int action, is_shared, blocks, first, count;
  int width, flip, stride, base;
} Act;
