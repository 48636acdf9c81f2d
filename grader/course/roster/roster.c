#include "grader/course/roster/roster.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/names.h"
#include "grader/course/intake/sender.h"
#include "grader/os/user_text.h"
#include "grader/result/result.h"

enum { MAX_ROSTER_BYTES = 32 << 20 };

typedef enum {
  FIELD_ID,
  FIELD_NAME,
  FIELD_FIRST_NAME,
  FIELD_LAST_NAME,
  FIELD_GROUP,
  FIELD_COUNT
} RosterField;

// Folded headings. Of the ids, the first that a roster has is the one that it goes by.
static const char *const HEADINGS[FIELD_COUNT] = {
    [FIELD_ID] = "identifier identifiant identificador canvasuserid id orgdefinedid userid "
                 "studentid sid sisuserid idnumber studentnumber studentno matrikelnummer "
                 "numerodidentification numerodeid idnummer 学号 sisloginid loginid login username "
                 "netid user githubusername github email emailaddress studentemail mail "
                 "emailadresse adressedecourriel direcciondecorreo",
    [FIELD_NAME] = "student name fullname studentname nomcomplet nombrecompleto vollstandigername "
                   "姓名",
    [FIELD_FIRST_NAME] = "firstname givenname first prenom nombre vorname",
    [FIELD_LAST_NAME] = "lastname surname familyname last nom nomdefamille apellidos nachname",
    [FIELD_GROUP] = "group groupname team teamname groupe grupo gruppe"};

typedef struct {
  size_t *columns[FIELD_COUNT];
  size_t counts[FIELD_COUNT];
} RosterColumns;

size_t roster_column(const Roster *roster, const char *headings) {
  return find_column(&roster->table.rows[roster->header], headings);
}

// For each field, the folded headings that mean it.
typedef struct {
  char *words[FIELD_COUNT];
} RosterHeadings;

// `columns` is "id=Numer,name=Student": for each field that it names, it replaces the usual
// headings.
static bool choose_headings(RosterHeadings *headings, const char *columns, Text *error) {
  static const char *const FIELD_NAMES[FIELD_COUNT] = {"id login email", "name", "first", "last",
                                                       "group"};
  Text given[FIELD_COUNT] = {0};
  char *copy = copy_string(columns), *rest = *columns ? copy : NULL;
  while (rest && error->length == 0) {
    char *heading = strsep(&rest, ","), *name = strsep(&heading, "=");
    RosterField field = 0;
    while (field < FIELD_COUNT && !is_one_of(name, FIELD_NAMES[field])) field++;
    char *folded = name_folded(heading ? heading : "");
    if (field < FIELD_COUNT && *folded)
      text_append(&given[field], " %s", folded);
    else
      text_append(error,
                  "--roster-columns takes FIELD=HEADING, where a field is id, login, email, name, "
                  "first, last or group; not \"%s\"",
                  name);
    free(folded);
  }
  for (RosterField field = 0; field < FIELD_COUNT; field++)
    headings->words[field] =
        given[field].length ? text_release(&given[field]) : copy_string(HEADINGS[field]);
  free(copy);
  return error->length == 0;
}

static size_t count_headings(const StringList *row, const void *headings) {
  size_t count = 0;
  for (size_t i = 0; i < row->count; i++)
    for (RosterField field = 0; field < FIELD_GROUP; field++)
      count += is_one_of(row->items[i], ((const RosterHeadings *)headings)->words[field]);
  return count;
}

static RosterColumns find_columns(const Roster *roster, const RosterHeadings *meant, Text *error) {
  RosterColumns found = {0};
  for (RosterField field = 0; field < FIELD_COUNT; field++) {
    StringList headings = {0};
    list_add_words(&headings, meant->words[field]);
    for (size_t i = 0; i < headings.count; i++) {
      size_t column = roster_column(roster, headings.items[i]);
      if (column != NO_COLUMN) *APPEND(found.columns[field], found.counts[field]) = column;
      if (column == NO_COLUMN && strcmp(meant->words[field], HEADINGS[field]) != 0 &&
          error->length == 0) {
        text_append(error, "it has no column \"%s\". Its header is: ", headings.items[i]);
        append_csv_row(error, &roster->table.rows[roster->header], ',');
      }
    }
    list_free(&headings);
  }
  return found;
}

// Brightspace puts a # before each id, and a spreadsheet an apostrophe.
static char *clean_cell(const StringList *row, size_t column) {
  char *trimmed = trimmed_copy(cell_at(row, column));
  char *clean = clean_name(trimmed + strspn(trimmed, "#'"));
  free(trimmed);
  return clean;
}

static char *field_of(const StringList *row, const RosterColumns *columns, RosterField field) {
  for (size_t i = 0; i < columns->counts[field]; i++) {
    char *value = clean_cell(row, columns->columns[field][i]);
    if (*value) return value;
    free(value);
  }
  return copy_string("");
}

// Beside a column of first names, "Name" holds the last.
static char *name_of(const StringList *row, const RosterColumns *columns) {
  char *whole = field_of(row, columns, FIELD_NAME), *last = field_of(row, columns, FIELD_LAST_NAME);
  char *first = field_of(row, columns, FIELD_FIRST_NAME);
  char *joined = *whole && (*last || strstr(whole, first))
                     ? copy_string(whole)
                     : format_string("%s %s", first, *whole ? whole : last);
  char *name = trimmed_copy(joined);
  free(joined);
  free(first);
  free(last);
  free(whole);
  return name;
}

// Moodle writes "Participant 5120", with that word in the user's language. NULL for any other cell.
static const char *participant_number(const char *cell) {
  const char *digits = cell + strcspn(cell, "0123456789");
  char *word = format_string("%.*s", (int)(digits - cell), cell);
  bool is_moodles = is_all_digits(digits) && is_one_of(word, PARTICIPANT_WORDS);
  free(word);
  return is_moodles ? digits : NULL;
}

static json_t *keys_of(const Roster *roster, const RosterColumns *columns, const StringList *row) {
  json_t *keys = json_object();
  for (size_t i = 0; i < columns->counts[FIELD_ID]; i++) {
    size_t column = columns->columns[FIELD_ID][i];
    char *heading = name_folded(cell_at(&roster->table.rows[roster->header], column));
    char *cell = clean_cell(row, column), *key = id_folded(cell), *words = name_folded(key);
    bool is_canvas = is_one_of(heading, roster->is_canvas ? "id" : "canvasuserid");
    if (*words && !participant_number(cell) && strcmp(key, "n/a") != 0)
      json_object_set_new(keys, is_canvas ? "canvas" : heading, json_string(key));
    free(words);
    free(key);
    free(cell);
    free(heading);
  }
  return keys;
}

static json_t *person_in(const Roster *roster, const RosterColumns *columns,
                         const StringList *row) {
  char *id = field_of(row, columns, FIELD_ID), *name = name_of(row, columns);
  char *group = field_of(row, columns, FIELD_GROUP);
  const char *number = participant_number(id);
  json_t *person = json_pack(
      "{so ss so ss ss sb}", "id",
      number ? json_sprintf(PARTICIPANT_PREFIX "%s", number) : json_string(id), "name", name,
      "keys", keys_of(roster, columns, row), "group", group, "participant", number ? number : "",
      "made_up", roster->is_canvas && is_one_of(name, "studenttest teststudent"));
  free(group);
  free(name);
  free(id);
  return person;
}

const char *roster_time_of(const Roster *roster, size_t person) {
  size_t column = roster_column(roster, "lastmodifiedsubmission dernieremodificationtravailremis "
                                        "ultimamodificacionentrega zuletztgeandertabgabe");
  const char *cell = cell_at(&roster->table.rows[roster->rows[person]], column);
  return strcmp(cell, "-") == 0 ? "" : cell;
}

const StringList *roster_points_row(const Roster *roster) {
  for (size_t i = 0; i < roster->table.count; i++)
    if (find_column(&roster->table.rows[i], "pointspossible") != NO_COLUMN)
      return &roster->table.rows[i];
  return NULL;
}

// Rows that are no one: empty ones, rules, Canvas's own, a total, and the header over again.
static bool is_person(const Roster *roster, const json_t *person, size_t row) {
  const char *id = text_at(person, "id"), *name = text_at(person, "name");
  const StringList *header = &roster->table.rows[roster->header];
  size_t repeated = 0;
  for (size_t i = 0; i < header->count; i++)
    repeated += strcasecmp(header->items[i], cell_at(&roster->table.rows[row], i)) == 0;
  bool has_id =
      json_object_size(json_object_get(person, "keys")) || *text_at(person, "participant");
  if (repeated == header->count) return false;
  // Above the header is a title, unless the sheet was sorted with its header.
  if (row < roster->header)
    return *text_at(person, "participant") || (roster->is_canvas && is_all_digits(id) && *name);
  if (has_id) return *name || !is_one_of(id, "total totals");
  char *words = name_folded(name);
  bool has_name = *words && !is_one_of(name, "pointspossible total totals");
  free(words);
  return has_name;
}

// Such a cell has swallowed the rows between two stray quotes.
static bool holds_rows(const Roster *roster, const RosterColumns *columns, size_t row) {
  for (RosterField field = 0; field < FIELD_COUNT; field++)
    for (size_t i = 0; i < columns->counts[field]; i++) {
      const char *line =
          strchr(cell_at(&roster->table.rows[row], columns->columns[field][i]), '\n');
      if (line && strchr(line, roster->table.separator)) return true;
    }
  return false;
}

// A student in two sections is listed twice, but two students must not share an id.
static bool add_row(Roster *roster, const RosterColumns *columns, size_t row, json_t *by_id,
                    Text *error) {
  json_t *person = person_in(roster, columns, &roster->table.rows[row]);
  char *id = id_folded(text_at(person, "id"));
  const json_t *earlier = *id ? json_object_get(by_id, id) : NULL;
  size_t count = json_array_size(roster->people), twin = (size_t)json_integer_value(earlier);
  bool is_someone = is_person(roster, person, row);
  if (holds_rows(roster, columns, row)) {
    text_append(error, "line %zu opens a quotation that is not closed on that line",
                roster->table.lines[row]);
  } else if (is_someone && !earlier) {
    json_object_set_new(by_id, id, json_integer((json_int_t)count));
    json_array_append(roster->people, person);
    *APPEND(roster->rows, count) = row;
    roster->is_moodle |= *text_at(person, "participant") != '\0';
  } else if (is_someone && strcasecmp(text_at(json_array_get(roster->people, twin), "name"),
                                      text_at(person, "name")) != 0) {
    text_append(error, "lines %zu and %zu give the id %s to two different names",
                roster->table.lines[roster->rows[twin]], roster->table.lines[row], id);
  }
  free(id);
  json_decref(person);
  return error->length == 0;
}

static bool read_people(Roster *roster, const RosterHeadings *headings, Text *error) {
  roster->is_canvas = roster_column(roster, "id") != NO_COLUMN &&
                      (roster_column(roster, "sisloginid sisuserid") != NO_COLUMN ||
                       roster_points_row(roster) != NULL);
  RosterColumns columns = find_columns(roster, headings, error);
  json_t *by_id = json_object();
  bool is_good = error->length == 0;
  for (size_t row = 0; row < roster->table.count && is_good; row++)
    is_good = add_row(roster, &columns, row, by_id, error);
  json_decref(by_id);
  for (RosterField field = 0; field < FIELD_COUNT; field++) free(columns.columns[field]);
  if (is_good && !roster->rows) text_append(error, "it has no students below its header");
  return is_good && roster->rows;
}

bool roster_parse(Roster *roster, const char *text, const char *columns, Text *error) {
  *roster =
      (Roster){.text = copy_string(text), .columns = copy_string(columns), .people = json_array()};
  RosterHeadings headings;
  bool is_good =
      choose_headings(&headings, columns, error) &&
      table_read(&roster->table, &roster->header, text, count_headings, &headings,
                 "a column such as ID, Login, Email or Name; --roster-columns names others",
                 error) &&
      read_people(roster, &headings, error);
  for (RosterField field = 0; field < FIELD_COUNT; field++) free(headings.words[field]);
  return is_good;
}

bool roster_read(Roster *roster, const char *path, const char *columns, Text *error) {
  *roster = (Roster){0};
  Text text = {0}, cause = {0};
  bool is_read = read_user_names(path, MAX_ROSTER_BYTES, &text, &cause);
  if (!is_read && (ends_with(path, ".xlsx") || ends_with(path, ".ods")))
    text_append(&cause, "; save it as CSV");
  is_read = is_read && roster_parse(roster, text_string(&text), columns ? columns : "", &cause);
  if (!is_read) text_append(error, "cannot use the roster %s: %s", path, text_string(&cause));
  text_free(&cause);
  text_free(&text);
  return is_read;
}

void roster_free(Roster *roster) {
  json_decref(roster->people);
  free(roster->rows);
  free(roster->text);
  free(roster->columns);
  table_free(&roster->table);
  *roster = (Roster){0};
}
