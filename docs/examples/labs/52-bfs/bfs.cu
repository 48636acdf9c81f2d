#include "bfs.h"

void bfs(const int *d_edges, int n, int degree, int *d_parent) {
  // TODO: keep a level for each vertex, and launch until no new one is reached.
}
