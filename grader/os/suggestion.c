#include "grader/os/suggestion.h"

#include <ctype.h>
#include <string.h>

enum { MAX_LETTERS = 40 };

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

// How many letters must be added, dropped, changed or swapped with a neighbour.
static size_t typing_distance(const char *a, const char *b) {
  size_t rows = strnlen(a, MAX_LETTERS), columns = strnlen(b, MAX_LETTERS);
  size_t cost[MAX_LETTERS + 1][MAX_LETTERS + 1];
  for (size_t i = 0; i <= rows; i++) {
    for (size_t j = 0; j <= columns; j++) {
      cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      bool differs = tolower((unsigned char)a[i - 1]) != b[j - 1];
      cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differs);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[rows][columns];
}

const char *nearest_word(const char *word, const StringList *choices) {
  const char *nearest = NULL;
  size_t best = strlen(word) / 3 + 1;
  for (size_t i = 0; i < choices->count; i++) {
    bool is_part = strlen(word) >= 3 && strcasestr(choices->items[i], word);
    size_t distance = is_part ? 1 : typing_distance(word, choices->items[i]);
    if (distance >= best) continue;
    best = distance;
    nearest = choices->items[i];
  }
  return nearest;
}
