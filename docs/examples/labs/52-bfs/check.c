#include "graphs.h"

static int *find_levels(Trial *trial, const int *edges, int n, int degree) {
  int *levels = case_scratch(trial, n, sizeof(int)), *queue = case_scratch(trial, n, sizeof(int));
  for (int v = 1; v < n; v++) levels[v] = -1;
  for (int head = 0, tail = 1; head < tail; head++)
    for (int e = queue[head] * degree; e < (queue[head] + 1) * degree; e++) {
      if (levels[edges[e]] >= 0) continue;
      levels[edges[e]] = levels[queue[head]] + 1;
      queue[tail++] = edges[e];
    }
  return levels;
}

static bool leads_to(const int *edges, int degree, int from, int to) {
  for (int e = from * degree; e < (from + 1) * degree; e++)
    if (edges[e] == to) return true;
  return false;
}

// Many answers are right, so each is tested for what it must be, and not against one reference.
void search_graph(Trial *trial, const Buffer *edges) {
  int degree = (int)edges->columns, n = (int)edges->count / degree;
  Buffer *parent = case_buffer(trial, "parent", OUTPUT, INT32, n, ON_DEVICE);
  if (!CALL(trial, "bfs", buffer_argument(edges), integer_argument(n), integer_argument(degree),
            buffer_argument(parent)))
    return;
  const int *levels = find_levels(trial, edges->before, n, degree);
  for (int v = 0; v < n; v++) {
    int p = ((const int *)parent->after)[v];
    bool is_right = levels[v] <= 0 ? p == levels[v]
                                   : p >= 0 && p < n && levels[p] == levels[v] - 1 &&
                                         leads_to(edges->before, degree, p, v);
    if (!is_right) case_fail(trial, "parent[%d] is %d, which it cannot be.", v, p);
  }
}

static void random_graph(Trial *trial, int n, int reachable) {
  enum { DEGREE = 8 };
  if (!case_begin(trial, "%d vertices, with edges to the first %d", n, reachable)) return;
  Buffer *edges = case_buffer(trial, "edges", INPUT, INT32, (size_t)n * DEGREE, ON_DEVICE);
  edges->columns = DEGREE;
  fill_integers(trial, edges, 0, reachable - 1);
  // A ring through those vertices makes sure that each is reached.
  for (size_t v = 0; v < (size_t)reachable; v++)
    ((int *)edges->before)[v * DEGREE] = (int)(v + 1) % reachable;
  search_graph(trial, edges);
}

static void check_reachable(Trial *trial) {
  random_graph(trial, 1, 1);
  random_graph(trial, 7, 7);
  random_graph(trial, 3000, 3000);
}

static void check_unreachable(Trial *trial) { random_graph(trial, 3000, 100); }

const LabCheck LAB_CHECK = {.tasks = {{.name = "all reachable", .run = check_reachable},
                                      {.name = "some unreachable", .run = check_unreachable}}};
