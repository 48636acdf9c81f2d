#include "common/emulator/exec/tests/recording.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"

HardwareTable table_open(const char *name) {
  HardwareTable table = {0};
  char *path = format_string("common/emulator/exec/tests/hardware/%s", name);
  if (!read_file(path, SIZE_MAX, &table.contents)) {
    perror(path);
    abort();
  }
  free(path);
  table.rest = table.contents.bytes;
  strsep(&table.rest, "\n");
  return table;
}

bool table_next_row(HardwareTable *table) {
  char *row = strsep(&table->rest, "\n");
  if (!row || !row[0]) {
    text_free(&table->contents);
    return false;
  }
  for (int column = 0; column < MAX_TABLE_COLUMNS; column++)
    table->cells[column] = strsep(&row, ",");
  return true;
}

uint32_t table_number(const HardwareTable *table, int column) {
  return (uint32_t)strtoul(table->cells[column], NULL, 10);
}
