#include "grader/render/terminal/curves.h"

#include <math.h>
#include <string.h>

#include "grader/render/terminal/style.h"
#include "grader/result/result.h"

enum { SIZE_COLUMN = 12, LEAST_WIDTH = 8 };

static int column_width(const char *series) {
  return strlen(series) > LEAST_WIDTH ? (int)strlen(series) : LEAST_WIDTH;
}

static double next_size(const json_t *points, double after) {
  double next = INFINITY;
  size_t index;
  const json_t *point;
  json_array_foreach (points, index, point) {
    if (number_at(point, "size") > after) next = fmin(next, number_at(point, "size"));
  }
  return next;
}

static Figure cell(const json_t *points, const char *series, double size) {
  size_t index;
  const json_t *point;
  json_array_foreach (points, index, point) {
    if (number_at(point, "size") == size && strcmp(text_at(point, "series"), series) == 0)
      return format_figure(number_at(point, "value"));
  }
  return (Figure){"-"};
}

void render_curves(Text *text, const json_t *points) {
  const json_t *point = json_array_get(points, 0);
  if (!point) return;
  text_append(text, "  In %s, %s:\n  %*s", text_at(point, "unit"),
              is_set_at(point, "modelled") ? "modelled by the emulator and not measured"
                                           : "measured",
              SIZE_COLUMN, "size");
  StringList series = {0};
  size_t index;
  json_array_foreach (points, index, point) {
    const char *name = text_at(point, "series");
    if (list_contains(&series, name)) continue;
    list_add(&series, name);
    text_append(text, "  %*s", column_width(name), name);
  }
  double size = next_size(points, -1);
  while (isfinite(size)) {
    text_append(text, "\n  %*.0f", SIZE_COLUMN, size);
    for (size_t i = 0; i < series.count; i++)
      text_append(text, "  %*s", column_width(series.items[i]),
                  cell(points, series.items[i], size).text);
    size = next_size(points, size);
  }
  text_append(text, "\n");
  list_free(&series);
}
