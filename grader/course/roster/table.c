#include "grader/course/roster/table.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

typedef struct {
  Table *table;
  StringList row;
} TableReader;

static void end_cell(void *bytes, size_t count, void *context) {
  TableReader *reader = context;
  list_add_format(&reader->row, "%.*s", (int)count, bytes ? (const char *)bytes : "");
}

static void end_row(int terminator, void *context) {
  (void)terminator;
  TableReader *reader = context;
  *APPEND(reader->table->rows, reader->table->count) = reader->row;
  reader->row = (StringList){0};
}

// Not a tab, which may be the separator.
static int is_padding(unsigned char byte) { return byte == ' '; }

bool table_parse(Table *table, const char *text, char separator) {
  *table = (Table){.separator = separator};
  TableReader reader = {.table = table};
  struct csv_parser parser;
  if (csv_init(&parser, CSV_REPALL_NL) != 0) return false;
  csv_set_delim(&parser, (unsigned char)separator);
  csv_set_space_func(&parser, is_padding);
  csv_parse(&parser, text, strlen(text), end_cell, end_row, &reader);
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  bool is_whole = csv_fini(&parser, end_cell, end_row, &reader) == 0;
  csv_free(&parser);
  list_free(&reader.row);
  return is_whole;
}

void table_free(Table *table) {
  for (size_t i = 0; i < table->count; i++) list_free(&table->rows[i]);
  free(table->rows);
  *table = (Table){0};
}

const char *cell_at(const StringList *row, size_t column) {
  return column < row->count ? row->items[column] : "";
}

void set_cell(StringList *row, size_t column, const char *value) {
  while (row->count <= column) list_add(row, "");
  free(row->items[column]);
  row->items[column] = copy_string(value);
}

static bool is_formula(const char *cell) {
  cell += strspn(cell, " \t\n\r");
  bool is_number = cell[0] == '-' && !cell[1 + strspn(cell + 1, "0123456789.,")];
  return cell[0] && strchr("=+-@", cell[0]) && !is_number;
}

void append_csv_row(Text *text, const StringList *row, char separator) {
  for (size_t i = 0; i < row->count; i++) {
    char *cell = format_string("%s%s", is_formula(row->items[i]) ? "'" : "", row->items[i]);
    if (i > 0) text_append(text, "%c", separator);
    // Any separator is quoted, as a spreadsheet may split at another than ours.
    if (strpbrk(cell, ",;\t|\"\n\r")) {
      size_t bytes = csv_write(NULL, 0, cell, strlen(cell));
      char *quoted = allocate(bytes, 1);
      csv_write(quoted, bytes, cell, strlen(cell));
      text_append_bytes(text, quoted, bytes);
      free(quoted);
    } else {
      text_append(text, "%s", cell);
    }
    free(cell);
  }
  text_append(text, "\n");
}
