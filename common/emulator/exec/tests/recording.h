// Reads the recordings in hardware/: comma-separated values under one line of headings.
#pragma once

#include <stdint.h>

#include "common/base/text.h"

enum { MAX_TABLE_COLUMNS = 16 };

typedef struct {
  Text contents;
  char *rest;
  char *cells[MAX_TABLE_COLUMNS]; // of the current row
} HardwareTable;

HardwareTable table_open(const char *name);

// Frees the table when there is no further row.
bool table_next_row(HardwareTable *table);
uint32_t table_number(const HardwareTable *table, int column);
