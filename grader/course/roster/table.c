#include "grader/course/roster/table.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/names.h"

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

static struct csv_parser new_parser(char separator, unsigned char options) {
  struct csv_parser parser;
  csv_init(&parser, options);
  csv_set_delim(&parser, (unsigned char)separator);
  csv_set_space_func(&parser, is_padding);
  return parser;
}

static bool is_well_formed(const char *row, size_t length, char separator) {
  struct csv_parser parser = new_parser(separator, CSV_STRICT | CSV_STRICT_FINI);
  bool is_good = csv_parse(&parser, row, length, NULL, NULL, NULL) == length &&
                 csv_fini(&parser, NULL, NULL, NULL) == 0;
  csv_free(&parser);
  return is_good;
}

// A stray quote within a line is only a nickname's. But a row of several lines must be well formed:
// otherwise its quotation was ended by some later row's, and the rows between are lost.
Table table_parse(const char *text, char separator) {
  Table table = {.separator = separator};
  TableReader reader = {.table = &table};
  struct csv_parser parser = new_parser(separator, CSV_REPALL_NL);
  const char *row_start = text;
  for (size_t line = 1, first_line = 1, counted = 0; *text; line++) {
    size_t length = strcspn(text, "\n");
    csv_parse(&parser, text, length, end_cell, end_row, &reader);
    csv_parse(&parser, "\n", 1, end_cell, end_row, &reader);
    text += length + (text[length] == '\n');
    bool has_ended = table.count > counted;
    if (!has_ended && *text) continue;
    if (!table.unclosed_line &&
        (!has_ended ||
         (line > first_line && !is_well_formed(row_start, (size_t)(text - row_start), separator))))
      table.unclosed_line = first_line;
    while (counted < table.count) *APPEND(table.lines, counted) = first_line;
    first_line = line + 1;
    row_start = text;
  }
  csv_free(&parser);
  list_free(&reader.row);
  return table;
}

void table_free(Table *table) {
  for (size_t i = 0; i < table->count; i++) list_free(&table->rows[i]);
  free(table->rows);
  free(table->lines);
  *table = (Table){0};
}

bool table_read(Table *table, size_t *header, const char *text, HeadingCounter *count_headings,
                const void *context, const char *wanted, Text *error) {
  enum { MAX_QUOTED_BYTES = 200 };
  *table = table_parse(text, ',');
  size_t most = 0;
  for (const char *separator = ",;\t|"; *separator; separator++) {
    Table tried = table_parse(text, *separator);
    bool is_better = false;
    for (size_t row = 0; row < tried.count; row++) {
      size_t known = count_headings(&tried.rows[row], context);
      if (known <= most) continue;
      most = known;
      *header = row;
      is_better = true;
    }
    table_free(is_better ? table : &tried);
    if (is_better) *table = tried;
  }
  if (table->unclosed_line) {
    text_append(error, "line %zu opens a quotation that is never closed", table->unclosed_line);
  } else if (most == 0) {
    text += strspn(text, "\n");
    size_t length = strcspn(text, "\n");
    char *start =
        format_string("%.*s", length < MAX_QUOTED_BYTES ? (int)length : MAX_QUOTED_BYTES, text);
    char *clean = clean_name(start);
    text_append(error, "it has no header row with %s. It starts with: %s", wanted, clean);
    free(clean);
    free(start);
  }
  return most > 0 && !table->unclosed_line;
}

size_t find_column(const StringList *header, const char *headings) {
  StringList wanted = {0};
  list_add_words(&wanted, headings);
  size_t found = NO_COLUMN;
  for (size_t i = 0; i < wanted.count; i++)
    for (size_t column = 0; column < header->count && found == NO_COLUMN; column++)
      if (is_one_of(header->items[column], wanted.items[i])) found = column;
  list_free(&wanted);
  return found;
}

double cell_number(const char *cell) {
  char *plain = trimmed_copy(cell + (cell[0] == '\'')), *end = plain;
  const char *point = strrchr(plain, '.'), *comma = strrchr(plain, ',');
  const char *mark = !point || (comma && comma > point) ? comma : point;
  for (const char *at = plain; *at; at++)
    if (at == mark || !strchr(".,", *at)) *end++ = at == mark ? '.' : *at;
  *end = '\0';
  double number = strtod(plain, &end);
  if (end == plain || *end || !isfinite(number)) number = NAN;
  free(plain);
  return number;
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
