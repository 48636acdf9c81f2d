#include "grader/judge/trial/picture.h"

#include <math.h>
#include <string.h>

#include "grader/judge/trial/elements.h"
#include "grader/judge/trial/mismatch.h"
#include "grader/judge/trial/trial.h"

enum { PICTURE_LINES = PICTURE_ROWS / 2 };

static const char SHADES[] = " .:-=+*#@";

// How characters cover an image: each stands for a cell of pixels.
typedef struct {
  size_t rows, columns, channels, cell_rows, cell_columns, lines, width;
} Tiling;

// What the pixels of one cell hold.
typedef struct {
  double sum;
  size_t pixels, wrong, unwritten;
} PixelCell;

typedef PixelCell Cells[PICTURE_LINES][PICTURE_COLUMNS];

typedef struct {
  double least, most;
} Range;

typedef struct {
  const char *title;
  char marks[PICTURE_LINES][PICTURE_COLUMNS];
} Panel;

static bool is_image(const Buffer *buffer) { return buffer->count > 0 && buffer->columns > 0; }

static size_t pieces(size_t count, size_t piece) { return (count + piece - 1) / piece; }

static Tiling tiling_of(const Buffer *image) {
  Tiling tiling = {.rows = pieces(image->count, image->columns),
                   .columns = image->columns,
                   .channels = values_per_element(image)};
  // Two rows to a line keep a circle round, but a low image is clearer with a line for each row.
  tiling.cell_rows = pieces(tiling.rows, PICTURE_LINES);
  tiling.cell_columns = pieces(tiling.columns, PICTURE_COLUMNS);
  tiling.lines = pieces(tiling.rows, tiling.cell_rows);
  tiling.width = pieces(tiling.columns, tiling.cell_columns);
  return tiling;
}

// The channels of a colour are averaged.
static PixelCell *add_pixel(Cells cells, Tiling tiling, size_t index, double value) {
  size_t pixel = index / tiling.channels, row = pixel / tiling.columns,
         column = pixel % tiling.columns;
  PixelCell *cell = &cells[row / tiling.cell_rows][column / tiling.cell_columns];
  cell->sum += value;
  cell->pixels++;
  return cell;
}

static void widen(Range *range, double value) {
  *range = (Range){fmin(range->least, value), fmax(range->most, value)};
}

static char shade(const PixelCell *cell, Range range) {
  double mean = cell->sum / (double)cell->pixels, span = range.most - range.least;
  if (!isfinite(mean)) return '?';
  double level = span > 0 ? fmin(1, fmax(0, (mean - range.least) / span)) : 0.5;
  return SHADES[lround(level * (double)(strlen(SHADES) - 1))];
}

static Panel shaded_panel(const char *title, Cells cells, Tiling tiling, Range range) {
  Panel panel = {.title = title};
  for (size_t line = 0; line < tiling.lines; line++)
    for (size_t x = 0; x < tiling.width; x++) panel.marks[line][x] = shade(&cells[line][x], range);
  return panel;
}

static Panel error_panel(Cells cells, Tiling tiling) {
  Panel panel = {0};
  for (size_t line = 0; line < tiling.lines; line++)
    for (size_t x = 0; x < tiling.width; x++) {
      const PixelCell *cell = &cells[line][x];
      panel.marks[line][x] = cell->wrong == 0 ? '.' : cell->unwritten == cell->wrong ? '?' : 'X';
    }
  return panel;
}

static void draw_side_by_side(Text *text, const Panel *left, const Panel *right, Tiling tiling) {
  int width = (int)tiling.width, frame = width + 2, title = (int)strlen(left->title);
  int gap = 2 + (title > frame ? title - frame : 0);
  text_append(text, "\n  %-*s%s", frame + gap, left->title, right->title);
  for (size_t line = 0; line < tiling.lines; line++)
    text_append(text, "\n  |%.*s|%*s|%.*s|", width, left->marks[line], gap, "", width,
                right->marks[line]);
}

static void describe_grid(Text *text, Tiling tiling) {
  text_append(text, "Each character is %zu by %zu pixels (high by wide), and @ is brightest.",
              tiling.cell_rows, tiling.cell_columns);
}

void draw_input_and_output(Text *text, const Buffer *input, const Buffer *output) {
  if (!is_image(output) || value_count(input) != value_count(output)) return;
  Tiling tiling = tiling_of(output);
  Cells given = {0}, made = {0};
  Range range = {INFINITY, -INFINITY};
  for (size_t i = 0; i < value_count(output); i++) {
    double value = value_at(input, input->before, i);
    widen(&range, value);
    add_pixel(given, tiling, i, value);
    add_pixel(made, tiling, i, value_at(output, output->after, i));
  }
  Panel left = shaded_panel(input->name, given, tiling, range);
  Panel right = shaded_panel(output->name, made, tiling, range);
  describe_grid(text, tiling);
  draw_side_by_side(text, &left, &right, tiling);
}

void draw_output_and_errors(Text *text, const Buffer *image, Reference *reference,
                            const void *context) {
  if (!is_image(image)) return;
  Tiling tiling = tiling_of(image);
  Cells cells = {0}, wanted = {0};
  Range range = {INFINITY, -INFINITY}; // of the right answer, so that one wild pixel hides nothing
  for (size_t i = 0; i < value_count(image); i++) {
    double value = value_at(image, image->after, i);
    Expected expected = reference(i, context);
    widen(&range, expected.value);
    add_pixel(wanted, tiling, i, expected.value);
    PixelCell *cell = add_pixel(cells, tiling, i, value);
    if (element_matches(value, expected)) continue;
    cell->wrong++;
    cell->unwritten += is_untouched(image, i);
  }
  Panel expected = shaded_panel("expected", wanted, tiling, range);
  Panel actual = shaded_panel(image->name, cells, tiling, range),
        errors = error_panel(cells, tiling);
  describe_grid(text, tiling);
  draw_side_by_side(text, &expected, &actual, tiling);
  text_append(text, "\nWhere they differ, X is wrong and ? was never written.");
  for (size_t line = 0; line < tiling.lines; line++)
    text_append(text, "\n  |%.*s|", (int)tiling.width, errors.marks[line]);
}

bool expect_picture(Trial *trial, const Buffer *image, Reference *reference, const void *context) {
  if (trial_has_failed(trial)) return false;
  if (expect_each(trial, image, reference, context)) return true;
  Text picture = {0};
  draw_output_and_errors(&picture, image, reference, context);
  case_advise(trial, "%s", text_string(&picture));
  text_free(&picture);
  return false;
}

void note_pictures(Trial *trial, const Buffer *input, const Buffer *output) {
  // One pass is enough, and the other's last bits could make a second, nearly equal picture.
  if (trial_has_failed(trial) || !trial_is_checked(trial)) return;
  Text picture = {0};
  draw_input_and_output(&picture, input, output);
  if (picture.length > 0) trial_note(trial, "%s", text_string(&picture));
  text_free(&picture);
}
