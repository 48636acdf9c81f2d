// The shape of a warp and of the largest block, which is the same on every card.
#pragma once

enum { WARP_LANES = 32, MAX_BLOCK_WARPS = 32, MAX_BLOCK_THREADS = 1024, BARRIER_COUNT = 16 };
