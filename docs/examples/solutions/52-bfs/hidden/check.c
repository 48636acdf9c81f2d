#include "graphs.h"

// It has as many levels as vertices.
static void path_case(Trial *trial, int n) {
  if (!case_begin(trial, "a path of %d", n)) return;
  Buffer *edges = case_buffer(trial, "edges", INPUT, INT32, n, ON_DEVICE);
  edges->columns = 1;
  for (int v = 0; v < n; v++) ((int *)edges->before)[v] = (v + 1) % n;
  search_graph(trial, edges);
}

static void check_paths(Trial *trial) {
  path_case(trial, 2);
  path_case(trial, 77);
}

const LabCheck HIDDEN_CHECK = {.tasks = {{.name = "all reachable", .run = check_paths}}};
