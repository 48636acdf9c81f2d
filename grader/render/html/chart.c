#include "grader/render/html/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/render/html/html.h"
#include "grader/render/markup.h"
#include "grader/render/terminal/style.h"

// In the SVG's own units.
enum { WIDTH = 440, HEIGHT = 290, LEFT = 62, RIGHT = 420, TOP = 16, BOTTOM = 240, MOST_TICKS = 7 };

// Told apart by most kinds of colour vision, on light and dark paper. Later series change their
// mark.
static const char *const COLOURS[] = {"#2a7fc9", "#e07b00", "#12a079",
                                      "#c7569a", "#8a8f99", "#b3a300"};
static const char *const MARKS[] = {"&#9679;", "&#9632;", "&#9650;"};

typedef struct {
  double low, high; // in decades, if it is logarithmic
  bool is_logarithmic;
  double from, to; // on the page
} Axis;

void chart_add(Chart *chart, const char *series, double x, double y) {
  if (!(x > 0 && y > 0 && isfinite(x * y))) return;
  size_t index = 0;
  while (index < chart->series.count && strcmp(chart->series.items[index], series) != 0) index++;
  if (index == chart->series.count) list_add(&chart->series, series);
  *APPEND(chart->points, chart->point_count) = (ChartPoint){index, x, y};
}

static Axis fit_axis(const Chart *chart, bool is_x) {
  Axis axis = {INFINITY, -INFINITY, !is_x || !chart->x_is_count, is_x ? LEFT : BOTTOM,
               is_x ? RIGHT : TOP};
  for (size_t i = 0; i < chart->point_count; i++) {
    double value = is_x ? chart->points[i].x : chart->points[i].y;
    if (axis.is_logarithmic) value = log10(value);
    axis.low = fmin(axis.low, floor(value));
    axis.high = fmax(axis.high, ceil(value));
  }
  if (axis.high == axis.low) axis.high++;
  return axis;
}

static double place(const Axis *axis, double value) {
  if (axis->is_logarithmic) value = log10(value);
  return axis->from + (axis->to - axis->from) * (value - axis->low) / (axis->high - axis->low);
}

static Figure tick_label(double value) {
  const char *prefixes[] = {"", "k", "M", "G", "T"};
  size_t prefix = 0;
  for (; value >= 1000 && prefix + 1 < COUNT_OF(prefixes); prefix++) value /= 1000;
  Figure label;
  snprintf(label.text, sizeof label.text, "%.3g%s", value, prefixes[prefix]);
  return label;
}

static void draw_ticks(Text *page, const Axis *axis, bool is_x) {
  int span = (int)(axis->high - axis->low), step = span / MOST_TICKS + 1;
  for (int tick = 0; tick <= span; tick += step) {
    double value = axis->is_logarithmic ? pow(10, axis->low + tick) : axis->low + tick;
    double at = place(axis, value);
    if (is_x)
      text_append(page,
                  "<path class=\"grid\" d=\"M%.1f %dV%d\"/><text x=\"%.1f\" y=\"%d\" "
                  "text-anchor=\"middle\">%s</text>\n",
                  at, TOP, BOTTOM, at, BOTTOM + 18, tick_label(value).text);
    else
      text_append(page,
                  "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" "
                  "text-anchor=\"end\">%s</text>\n",
                  LEFT, at, RIGHT, LEFT - 6, at + 4, tick_label(value).text);
  }
}

static void begin_figure(Text *page, const char *title, const char *x_label, const char *y_label) {
  text_append(page, "<figure>");
  html_element(page, "figcaption", title);
  text_append(page, "<svg viewBox=\"0 0 %d %d\" role=\"img\">", WIDTH, HEIGHT);
  html_element(page, "title", title);
  text_append(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">", (LEFT + RIGHT) / 2,
              HEIGHT - 10);
  append_markup_text(page, x_label);
  text_append(page,
              "</text><text transform=\"translate(13 %d) rotate(-90)\" text-anchor=\"middle\">",
              (TOP + BOTTOM) / 2);
  append_markup_text(page, y_label);
  text_append(page, "</text>\n");
}

static const char *colour_of(size_t series) { return COLOURS[series % COUNT_OF(COLOURS)]; }
static const char *mark_of(size_t series) {
  return MARKS[series / COUNT_OF(COLOURS) % COUNT_OF(MARKS)];
}

static void draw_series(Text *page, const Chart *chart, size_t series, const Axis *x,
                        const Axis *y) {
  Text line = {0};
  for (size_t i = 0; i < chart->point_count; i++) {
    const ChartPoint *point = &chart->points[i];
    if (point->series != series) continue;
    double across = place(x, point->x), down = place(y, point->y);
    text_append(&line, "%.1f,%.1f ", across, down);
    text_append(page,
                "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\" dominant-baseline=\"central\" "
                "style=\"fill:%s\">%s<title>%s, %s</title></text>\n",
                across, down, colour_of(series), mark_of(series), format_figure(point->x).text,
                format_figure(point->y).text);
  }
  text_append(page, "<polyline fill=\"none\" stroke-width=\"2\" stroke=\"%s\" points=\"%s\"/>\n",
              colour_of(series), text_string(&line));
  text_free(&line);
}

static void draw_chart(Text *page, const Chart *chart) {
  Axis x = fit_axis(chart, true), y = fit_axis(chart, false);
  begin_figure(page, chart->title, chart->x_label, chart->y_label);
  draw_ticks(page, &x, true);
  draw_ticks(page, &y, false);
  for (size_t i = 0; i < chart->series.count; i++) draw_series(page, chart, i, &x, &y);
  text_append(page, "</svg>\n<p>");
  for (size_t i = 0; i < chart->series.count; i++) {
    text_append(page, "<span class=\"key\"><span style=\"color:%s\">%s</span> ", colour_of(i),
                mark_of(i));
    append_markup_text(page, chart->series.items[i]);
    text_append(page, "</span>");
  }
  text_append(page, "</p>\n");
  for (size_t i = 0; i < chart->notes.count; i++) html_element(page, "p", chart->notes.items[i]);
  text_append(page, "</figure>\n");
}

void chart_finish(Text *page, Chart *chart) {
  if (chart->point_count > 0) draw_chart(page, chart);
  list_free(&chart->series);
  list_free(&chart->notes);
  free(chart->points);
}

void draw_histogram(Text *page, const char *title, const size_t counts[HISTOGRAM_BARS]) {
  size_t most = 1;
  for (size_t i = 0; i < HISTOGRAM_BARS; i++) most = counts[i] > most ? counts[i] : most;
  double width = (double)(RIGHT - LEFT) / HISTOGRAM_BARS;
  begin_figure(page, title, "per cent of the points", "students");
  for (size_t i = 0; i <= HISTOGRAM_BARS; i++) {
    double left = LEFT + width * (double)i;
    text_append(page, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%zu</text>\n", left,
                BOTTOM + 18, 100 * i / HISTOGRAM_BARS);
    if (i == HISTOGRAM_BARS || counts[i] == 0) continue;
    double height = (BOTTOM - TOP - 6) * (double)counts[i] / (double)most;
    text_append(page,
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>"
                "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"middle\">%zu</text>\n",
                left + 1, BOTTOM - height, width - 2, height, colour_of(0), left + width / 2,
                BOTTOM - height - 5, counts[i]);
  }
  text_append(page, "<path class=\"grid\" d=\"M%d %dH%d\"/></svg></figure>\n", LEFT, BOTTOM, RIGHT);
}
