// What the hidden cases share with check.c.
#pragma once

#include "common/check/check.h"

// Calls bfs on the graph, whose `columns` are its degree, and judges the parents.
void search_graph(Trial *trial, const Buffer *edges);
