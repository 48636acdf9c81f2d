#pragma once

#include "gpulab.h"

// Each of the n vertices, 1 to 3,000, has `degree` edges: v leads to edges[v * degree] and on. Sets
// parent[0] to 0, and any other parent to a vertex that leads there and is one step nearer to
// vertex 0, or to -1 if there is no way there.
LAB_FUNCTION void bfs(const int *d_edges, int n, int degree, int *d_parent);

#ifdef GPULAB_HARNESS
ENTRY(bfs, ARRAY(int, 0), INT(1), INT(2), ARRAY(int, 3))
#endif
