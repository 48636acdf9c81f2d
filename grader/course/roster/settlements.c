#include "grader/course/roster/settlements.h"

#include <stdlib.h>

#include "grader/course/intake/names.h"
#include "grader/course/roster/table.h"
#include "grader/os/user_text.h"
#include "grader/result/result.h"

enum { MAX_SETTLEMENTS_BYTES = 4 << 20 };

static const char NAME_HEADINGS[] = "name names", STUDENT_HEADINGS[] = "student students";

static size_t count_headings(const StringList *row, const void *context) {
  (void)context;
  return find_column(row, NAME_HEADINGS) != NO_COLUMN &&
         find_column(row, STUDENT_HEADINGS) != NO_COLUMN;
}

static json_t *settlements_in(const Table *table, size_t header) {
  json_t *settlements = json_object();
  size_t names = find_column(&table->rows[header], NAME_HEADINGS);
  size_t students = find_column(&table->rows[header], STUDENT_HEADINGS);
  for (size_t row = header + 1; row < table->count; row++) {
    char *name = id_folded(cell_at(&table->rows[row], names));
    char *student = trimmed_copy(cell_at(&table->rows[row], students));
    if (*name && *student) {
      if (!json_object_get(settlements, name)) json_object_set_new(settlements, name, json_array());
      json_array_append_new(json_object_get(settlements, name),
                            json_pack("{ss sI}", "student", student + (*student == '\''), "line",
                                      (json_int_t)table->lines[row]));
    }
    free(student);
    free(name);
  }
  return settlements;
}

json_t *settlements_read(const char *path, Text *error) {
  Text text = {0}, cause = {0};
  Table table = {0};
  size_t header = 0;
  json_t *settlements = NULL;
  if (read_user_names(path, MAX_SETTLEMENTS_BYTES, &text, &cause) &&
      table_read(&table, &header, text_string(&text), count_headings, NULL,
                 "the columns Name and Student", &cause))
    settlements = settlements_in(&table, header);
  else
    text_append(error, "cannot use %s: %s", path, text_string(&cause));
  table_free(&table);
  text_free(&cause);
  text_free(&text);
  return settlements;
}

const json_t *settlements_for(const json_t *settlements, const json_t *sender) {
  char *id = id_folded(text_at(sender, "id")), *name = id_folded(text_at(sender, "name"));
  const json_t *found = json_object_get(settlements, name);
  if (!found) found = json_object_get(settlements, id);
  free(name);
  free(id);
  return found;
}
