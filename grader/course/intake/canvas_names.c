#include "grader/course/intake/canvas_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "grader/course/intake/folder_names.h"
#include "grader/course/intake/sender.h"
#include "grader/result/result.h"

static const char DIGITS[] = "0123456789";

// What follows "_NUMBER" at `at`, if another underscore does; else NULL.
static const char *after_number(const char *at) {
  size_t digits = at && at[0] == '_' && at[1] != '0' ? strspn(at + 1, DIGITS) : 0;
  return digits > 0 && at[1 + digits] == '_' ? at + 1 + digits : NULL;
}

// One way to read a name. `file_id` points at the underscore before that number, if there is one.
static json_t *reading_of(const char *name, size_t name_length, const char *id, size_t id_length,
                          const char *file_id) {
  const size_t late_length = strlen("_LATE");
  bool is_late = name_length > late_length &&
                 strncasecmp(name + name_length - late_length, "_LATE", late_length) == 0;
  const char *end = after_number(file_id);
  json_t *order = end ? json_sprintf("%020llu", strtoull(file_id + 1, NULL, 10)) : json_string("");
  return json_pack("{ss% ss% ss so sb}", "name", name, name_length - (is_late ? late_length : 0),
                   "id", id, id_length, "file", (end ? end : file_id) + 1, "order", order, "late",
                   is_late);
}

// [LATE_]anon_ID_FILEID_FILE, where the id is not the gradebook's.
static bool read_anonymous(const char *item, json_t *readings) {
  const char *start = starts_with(item, "LATE_") ? item + strlen("LATE_") : item;
  const char *end = starts_with(start, "anon_") ? strchr(start + strlen("anon_"), '_') : NULL;
  if (!after_number(end)) return false;
  json_t *reading = reading_of(start, (size_t)(end - start), start, (size_t)(end - start), end);
  json_object_set_new(reading, "late", json_boolean(start > item));
  return json_array_append_new(readings, reading) == 0;
}

// A quiz has NAMEID_question_QUESTION_FILEID_FILE, and the name may end in digits of its own.
static bool read_quiz(const char *item, json_t *readings) {
  const char *mark = strstr(item, "_question_"), *id = mark;
  const char *file_id = mark ? after_number(mark + strlen("_question")) : NULL;
  if (!mark) return false;
  while (id > item && isdigit((unsigned char)id[-1])) id--;
  for (; id < mark && after_number(file_id); id++)
    if (*id != '0')
      json_array_append_new(
          readings, reading_of(item, (size_t)(id - item), id, (size_t)(mark - id), file_id));
  return true;
}

// NAME[_LATE]_ID_FILEID_FILE, or NAME_ID_text.html for what was typed in.
static json_t *readings_of(const char *item) {
  json_t *readings = json_array();
  if (read_anonymous(item, readings) || read_quiz(item, readings)) return readings;
  for (const char *at = item + 1; (at = strchr(at, '_')); at++) {
    const char *end = after_number(at);
    if (end && (after_number(end) || !strcmp(end, "_text.html") || !strcmp(end, "_link.html")))
      json_array_append_new(
          readings, reading_of(item, (size_t)(at - item), at + 1, (size_t)(end - at - 1), end));
  }
  return readings;
}

static json_t *sender_of(const json_t *reading) {
  return sender_make("canvas", text_at(reading, "id"), text_at(reading, "name"));
}

// Canvas writes names in lower case, with no spaces or punctuation.
static bool is_plausible(const Catalog *kit, const char *item, const json_t *reading) {
  const char *name = text_at(reading, "name");
  if (strcmp(name, text_at(reading, "id")) == 0) return true; // anonymous
  for (const char *at = name; *at; at++)
    if (isascii(*at) && !islower(*at) && !isdigit(*at) && *at != '_') return false;
  bool has_date = false;
  for (const char *at = item; (at = strchr(at, '_')) && at <= item + strlen(name); at++)
    has_date |= starts_with_date(at + 1);
  // A group may be called "monday", but "lab_3_1_" and "part_2_1_" only count.
  char *numbered = format_string("%s_1", name);
  bool is_counter = title_length(kit, numbered) == strlen(numbered) ||
                    (is_generic_name(kit, name) && strlen(text_at(reading, "id")) < 3);
  free(numbered);
  return !has_date && !is_counter;
}

// Keeps the one reading that the roster confirms, or else the plausible ones.
static void narrow_readings(const Expectations *expected, const char *item, json_t *readings) {
  json_t *kept = json_array(), *reading;
  size_t index;
  json_array_foreach (readings, index, reading) {
    json_t *sender = sender_of(reading);
    bool is_confirmed = is_expected(expected, sender);
    json_decref(sender);
    json_object_set_new(reading, "confirmed", json_boolean(is_confirmed));
    if (is_confirmed) json_array_clear(kept);
    if (is_confirmed || is_plausible(expected->kit, item, reading))
      json_array_append(kept, reading);
    if (is_confirmed) break;
  }
  json_array_clear(readings);
  json_array_extend(readings, kept);
  json_decref(kept);
}

// A user has one name, so a number that comes first with several names is no user's id.
static void drop_shared_ids(json_t *by_item) {
  json_t *names = json_object(), *readings;
  const char *item;
  json_object_foreach (by_item, item, readings) {
    const json_t *first = json_array_get(readings, 0);
    const json_t *known = json_object_get(names, text_at(first, "id"));
    json_t *name = json_object_get(first, "name");
    json_object_set(names, text_at(first, "id"),
                    !known || json_equal(known, name) ? name : json_null());
  }
  json_object_foreach (by_item, item, readings) {
    const json_t *first = json_array_get(readings, 0);
    if (!is_set_at(first, "confirmed") && !is_set_at(names, text_at(first, "id")))
      json_array_remove(readings, 0);
  }
  json_decref(names);
}

static json_t *owner_of(const json_t *readings) {
  json_t *first = json_array_get(readings, 0), *owner = json_copy(first),
         *sender = sender_of(first);
  for (size_t i = 1; i < json_array_size(readings); i++) {
    const json_t *other = json_array_get(readings, i);
    sender_add_reading(sender, text_at(other, "id"), text_at(other, "name"));
    if (!json_equal(json_object_get(other, "order"), json_object_get(first, "order")))
      json_object_del(owner, "order");
  }
  json_object_set_new(owner, "sender", sender);
  return owner;
}

void read_canvas_names(const Expectations *expected, const StringList *files, size_t work_count,
                       json_t *owners) {
  json_t *by_item = json_object(), *readings;
  for (size_t i = 0; i < files->count; i++) {
    readings = readings_of(files->items[i]);
    narrow_readings(expected, files->items[i], readings);
    json_object_set_new(by_item, files->items[i], readings);
  }
  drop_shared_ids(by_item);
  size_t fitting = 0;
  const char *item;
  json_object_foreach (by_item, item, readings) fitting += json_array_size(readings) > 0;
  json_object_foreach (by_item, item, readings) {
    const json_t *first = json_array_get(readings, 0);
    if (first && (2 * fitting > work_count || is_set_at(first, "confirmed")))
      json_object_set_new(owners, item, owner_of(readings));
  }
  json_decref(by_item);
}
