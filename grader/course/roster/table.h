// CSV, read and written.
#pragma once

#include "grader/os/string_list.h"

typedef struct {
  StringList *rows; // empty ones too, so that a row's index tells its line
  size_t count;
  char separator;
} Table;

// Returns false if a quotation is never closed. Call table_free either way.
bool table_parse(Table *table, const char *text, char separator);
void table_free(Table *table);

// "" beyond the end of the row.
const char *cell_at(const StringList *row, size_t column);
void set_cell(StringList *row, size_t column, const char *value);

// Appends one line. A cell that a spreadsheet would run as a formula gets an apostrophe in front.
void append_csv_row(Text *text, const StringList *row, char separator);
