// CSV, read and written.
#pragma once

#include <stdint.h>

#include "grader/os/string_list.h"

typedef struct {
  StringList *rows; // empty ones too
  size_t *lines;    // on which each starts, from 1
  size_t count;
  char separator;
  size_t unclosed_line; // where a quotation opens that swallows the lines after it, or 0
} Table;

Table table_parse(const char *text, char separator);
void table_free(Table *table);

// Scores a row as a header: how many of its cells are known headings.
typedef size_t HeadingCounter(const StringList *row, const void *context);

// Parses under whichever separator gives the best header, and sets `header` to its row. Returns
// false with the cause in `error`, where `wanted` names the headings. Call table_free either way.
bool table_read(Table *table, size_t *header, const char *text, HeadingCounter *count_headings,
                const void *context, const char *wanted, Text *error);

#define NO_COLUMN SIZE_MAX

// The column under the first of the space-separated, folded `headings` that the row has.
size_t find_column(const StringList *header, const char *headings);

// "" beyond the end of the row.
const char *cell_at(const StringList *row, size_t column);
void set_cell(StringList *row, size_t column, const char *value);

// The number in a cell, whose last point or comma is the decimal mark; or NAN.
double cell_number(const char *cell);

// Appends one line. A cell that a spreadsheet would run as a formula gets an apostrophe in front.
void append_csv_row(Text *text, const StringList *row, char separator);
