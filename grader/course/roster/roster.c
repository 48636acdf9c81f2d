#include "grader/course/roster/roster.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/names.h"
#include "grader/os/user_text.h"

enum { MAX_ROSTER_BYTES = 32 << 20, MAX_TITLE_ROWS = 30 };

typedef enum { FIELD_ID, FIELD_NAME, FIELD_FIRST_NAME, FIELD_LAST_NAME, FIELD_COUNT } Field;

// Folded headings. Of the ids, the first that a roster has is the one that it goes by.
static const char *const HEADINGS[FIELD_COUNT] = {
    [FIELD_ID] = "identifier id userid studentid sid sisuserid idnumber studentnumber studentno "
                 "sisloginid loginid login username netid user githubusername github email "
                 "emailaddress studentemail mail",
    [FIELD_NAME] = "student name fullname studentname",
    [FIELD_FIRST_NAME] = "firstname givenname first",
    [FIELD_LAST_NAME] = "lastname surname familyname last"};

typedef struct {
  size_t *columns[FIELD_COUNT];
  size_t counts[FIELD_COUNT], total;
} Columns;

static size_t find_heading(const StringList *row, const char *heading) {
  char *wanted = name_folded(heading);
  size_t found = NO_COLUMN;
  for (size_t i = 0; i < row->count && found == NO_COLUMN; i++) {
    char *folded = name_folded(row->items[i]);
    if (strcmp(folded, wanted) == 0) found = i;
    free(folded);
  }
  free(wanted);
  return found;
}

size_t roster_column(const Roster *roster, const char *heading) {
  return find_heading(&roster->table.rows[roster->header], heading);
}

static Columns recognise_columns(const StringList *row) {
  Columns found = {0};
  for (Field field = 0; field < FIELD_COUNT; field++) {
    StringList headings = {0};
    list_add_words(&headings, HEADINGS[field]);
    for (size_t i = 0; i < headings.count; i++) {
      size_t column = find_heading(row, headings.items[i]);
      if (column != NO_COLUMN) *APPEND(found.columns[field], found.counts[field]) = column;
    }
    found.total += found.counts[field];
    list_free(&headings);
  }
  return found;
}

static void columns_free(Columns *columns) {
  for (Field field = 0; field < FIELD_COUNT; field++) free(columns->columns[field]);
}

// The header is the row with the most known headings, under whichever separator shows the most.
static bool find_header(Roster *roster, Text *error) {
  size_t most = 0;
  bool is_whole = true;
  for (const char *separator = ",;\t|"; *separator; separator++) {
    Table table;
    bool parsed = table_parse(&table, roster->text, *separator), is_better = false;
    for (size_t row = 0; row < table.count && row < MAX_TITLE_ROWS; row++) {
      Columns columns = recognise_columns(&table.rows[row]);
      if (columns.total > most) {
        most = columns.total;
        roster->header = row;
        is_better = true;
      }
      columns_free(&columns);
    }
    table_free(is_better ? &roster->table : &table);
    if (is_better) roster->table = table;
    if (is_better) is_whole = parsed;
  }
  if (most == 0)
    text_append(error, "it has no header row with a column such as ID, Identifier, Login, "
                       "Username, Email or Name");
  else if (!is_whole)
    text_append(error, "row %zu opens a quotation that is never closed", roster->table.count + 1);
  return most > 0 && is_whole;
}

static char *field_of(const StringList *row, const Columns *columns, Field field) {
  for (size_t i = 0; i < columns->counts[field]; i++) {
    char *value = trimmed_copy(cell_at(row, columns->columns[field][i]));
    if (*value) return value;
    free(value);
  }
  return copy_string("");
}

static char *name_of(const StringList *row, const Columns *columns) {
  char *whole = field_of(row, columns, FIELD_NAME), *last = field_of(row, columns, FIELD_LAST_NAME);
  char *first = field_of(row, columns, FIELD_FIRST_NAME);
  char *joined = *whole ? copy_string(whole) : format_string("%s %s", first, last);
  char *trimmed = trimmed_copy(joined), *name = clean_name(trimmed);
  free(trimmed);
  free(joined);
  free(first);
  free(last);
  free(whole);
  return name;
}

// Moodle writes "Participant 5120", with that word in the user's language.
static char *own_id(const Roster *roster, const char *cell) {
  const char *digits = cell + strcspn(cell, "0123456789");
  if (roster->is_moodle && is_all_digits(digits))
    return format_string(PARTICIPANT_PREFIX "%s", digits);
  return clean_name(cell);
}

static bool is_one_of(const char *text, const char *folded_words) {
  StringList words = {0};
  list_add_words(&words, folded_words);
  char *folded = name_folded(text);
  bool is_listed = list_contains(&words, folded);
  free(folded);
  list_free(&words);
  return is_listed;
}

StringList *roster_points_row(const Roster *roster) {
  enum { ROWS_BELOW_HEADER = 6 };
  for (size_t i = roster->header; i < roster->table.count; i++) {
    if (i > roster->header + ROWS_BELOW_HEADER) break;
    if (find_heading(&roster->table.rows[i], "Points Possible") != NO_COLUMN)
      return &roster->table.rows[i];
  }
  return NULL;
}

static void index_person(Roster *roster, const Columns *columns, size_t number) {
  const Enrolled *person = &roster->people[number];
  roster_index(roster, KEY_ID, person->id, number);
  roster_index(roster, KEY_NAME, person->name, number);
  for (size_t i = 1; i < columns->counts[FIELD_ID]; i++)
    roster_index(roster, KEY_LOGIN,
                 cell_at(&roster->table.rows[person->row], columns->columns[FIELD_ID][i]), number);
}

static bool has_no_words(const char *text) {
  StringList words = name_words(text);
  bool has_none = words.count == 0;
  list_free(&words);
  return has_none;
}

// Rows that are no one: empty ones, rules, Canvas's own, a total, and the header over again.
static bool is_person(const Enrolled *person) {
  if (has_no_words(person->id) && has_no_words(person->name)) return false;
  if (!*person->id) return !is_one_of(person->name, "pointspossible total totals");
  if (!*person->name) return !is_one_of(person->id, "total totals");
  return !is_one_of(person->id, HEADINGS[FIELD_ID]);
}

// A student in two sections is listed twice, but two students must not share an id.
static bool add_row(Roster *roster, const Columns *columns, size_t row, Text *error) {
  char *cell = field_of(&roster->table.rows[row], columns, FIELD_ID);
  Enrolled person = {row, own_id(roster, cell), name_of(&roster->table.rows[row], columns), false};
  free(cell);
  person.is_made_up = roster->is_canvas && is_one_of(person.name, "studenttest teststudent");
  size_t earlier = 0;
  bool is_new = is_person(&person), is_good = true;
  if (is_new && roster_find(roster, KEY_ID, person.id, &earlier) == MATCH_ONE) {
    is_new = false;
    is_good = strcasecmp(roster->people[earlier].name, person.name) == 0;
    if (!is_good)
      text_append(error, "rows %zu and %zu give the id %s to two different names",
                  roster->people[earlier].row + 1, row + 1, person.id);
  }
  if (is_new) {
    *APPEND(roster->people, roster->count) = person;
    index_person(roster, columns, roster->count - 1);
  } else {
    free(person.id);
    free(person.name);
  }
  return is_good;
}

static bool has_participants(const Roster *roster) {
  if (roster_column(roster, "Identifier") != NO_COLUMN)
    return roster_column(roster, "Grade") != NO_COLUMN;
  // In another language, the first column still holds a word and a number.
  if (roster->header + 1 >= roster->table.count || roster_column(roster, "ID") != 0) return false;
  const char *cell = cell_at(&roster->table.rows[roster->header + 1], 0);
  return strpbrk(cell, " /") && is_all_digits(cell + strcspn(cell, "0123456789"));
}

bool roster_parse(Roster *roster, const char *text, Text *error) {
  *roster = (Roster){.text = copy_string(text), .index = json_object()};
  if (!find_header(roster, error)) return false;
  roster->is_moodle = has_participants(roster);
  roster->is_canvas = roster_column(roster, "ID") != NO_COLUMN &&
                      roster_column(roster, "Section") != NO_COLUMN &&
                      roster_column(roster, "SIS Login ID") != NO_COLUMN;
  Columns columns = recognise_columns(&roster->table.rows[roster->header]);
  bool is_good = true;
  for (size_t row = roster->header + 1; row < roster->table.count && is_good; row++)
    is_good = add_row(roster, &columns, row, error);
  columns_free(&columns);
  if (is_good && roster->count == 0) text_append(error, "it has no students below its header");
  return is_good && roster->count > 0;
}

bool roster_read(Roster *roster, const char *path, Text *error) {
  *roster = (Roster){0};
  Text text = {0}, cause = {0};
  bool is_read = read_user_text(path, MAX_ROSTER_BYTES, &text, &cause);
  if (!is_read && (ends_with(path, ".xlsx") || ends_with(path, ".ods")))
    text_append(&cause, "; save it as CSV");
  is_read = is_read && roster_parse(roster, text_string(&text), &cause);
  if (!is_read) text_append(error, "cannot use the roster %s: %s", path, text_string(&cause));
  text_free(&cause);
  text_free(&text);
  return is_read;
}

void roster_free(Roster *roster) {
  for (size_t i = 0; i < roster->count; i++) {
    free(roster->people[i].id);
    free(roster->people[i].name);
  }
  free(roster->people);
  free(roster->text);
  table_free(&roster->table);
  json_decref(roster->index);
  *roster = (Roster){0};
}
