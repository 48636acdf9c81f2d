#include "grader/course/gradebook/hand_ins.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "grader/course/gradebook/grades.h"
#include "grader/course/intake/sender.h"
#include "grader/result/result.h"

json_int_t sender_number(Gradebook *book, const json_t *sender) {
  char *key = sender_key(sender);
  json_t *row = gradebook_row(book, "SELECT student FROM students WHERE key = ?", "[s]", key);
  json_int_t number =
      row ? integer_at(row, "student")
          : gradebook_run(book, "INSERT INTO students VALUES (NULL, ?, ?)", "[sO]", key, sender);
  json_decref(row);
  free(key);
  return number;
}

static Hash hash_of_files(const json_t *files) {
  char *text = json_to_text(files, false);
  Hasher hasher = hash_begin();
  hash_string(&hasher, text);
  free(text);
  return hash_end(&hasher);
}

// The sender's hand-ins for the lab, the latest first. Those of people whom this download cannot be
// from are left out: another section may have a folder of the same name.
static json_t *earlier_hand_ins(Gradebook *book, const Delivery *delivery, json_int_t sender,
                                const char *lab) {
  json_t *rows = gradebook_query(
      book,
      "SELECT hand_in, state, source, notes, hand_ins.details, student, roster FROM hand_ins"
      " JOIN owners USING (hand_in) WHERE sender = ? AND lab = ? ORDER BY hand_in DESC",
      "[Is]", sender, lab);
  for (size_t i = json_array_size(rows); i-- > 0;) {
    json_t *row = json_array_get(rows, i);
    gradebook_json(book, row, "notes");
    gradebook_json(book, row, "details");
    if (strcmp(text_at(row, "roster"), "matched") == 0 &&
        !json_object_get(delivery->people, row_key(integer_at(row, "student")).text))
      json_array_remove(rows, i);
  }
  return rows;
}

static bool is_same(const json_t *row, const json_t *fresh) {
  const char *key = is_set_at(fresh, "source") ? "source" : "notes";
  if (!is_set_at(fresh, "source") &&
      strcmp(text_at(json_object_get(row, "details"), "files"),
             text_at(json_object_get(fresh, "details"), "files")) != 0)
    return false;
  return strcmp(text_at(row, "state"), text_at(fresh, "state")) == 0 &&
         json_equal(json_object_get(row, key), json_object_get(fresh, key));
}

// Each word that is not ASCII becomes a question mark. The caller frees it.
static char *ascii_of_files(const json_t *files) {
  char *text = json_to_text(files, false), *out = text;
  for (const char *at = text; *at;) {
    bool is_ascii = isascii(*at);
    char first = *at++;
    while (!is_ascii && (!isascii(*at) || isalpha(*at))) at++;
    *out++ = (char)(is_ascii ? first : '?');
  }
  *out = '\0';
  return text;
}

// An upgrade may change the guess at an encoding, which must not pass for a new hand-in.
static bool is_other_decoding(Gradebook *book, const json_t *row, const json_t *files) {
  if (!files || !is_set_at(row, "source")) return false;
  json_t *stored = source_files(book, text_at(row, "source"));
  char *before = ascii_of_files(stored), *now = ascii_of_files(files);
  bool is_equal = strcmp(before, now) == 0;
  free(now);
  free(before);
  json_decref(stored);
  return is_equal;
}

// Reading an old download again must not undo a later hand-in. The platform's own order tells which
// is older; failing that, a file that was seen before is new again only if it has been saved since.
static bool is_older(const json_t *fresh, const json_t *latest, const json_t *same) {
  const json_t *details = json_object_get(fresh, "details");
  const json_t *latests = json_object_get(latest, "details");
  int order = strcmp(text_at(details, "order"), text_at(latests, "order"));
  if (*text_at(details, "order") && *text_at(latests, "order") && order != 0) return order < 0;
  json_int_t modified = integer_at(details, "modified");
  return same && (modified <= integer_at(latests, "modified") ||
                  modified == integer_at(json_object_get(same, "details"), "modified"));
}

// Equal only for hand-ins with the same sources under the same paths.
static Hash hash_of_sources(const HandIn *hand_in) {
  Hasher hasher = hash_begin();
  for (size_t i = 0; i < hand_in->count; i++) {
    hash_string(&hasher, hand_in->files[i].path);
    hash_string(&hasher, hand_in->files[i].hash.hex);
  }
  return hash_end(&hasher);
}

json_t *chosen_files(Gradebook *book, const HandIn *hand_in, const char *lab) {
  json_t *row = gradebook_row(
      book,
      "SELECT json_extract(value, '$.chosen') AS chosen FROM adjustments WHERE lab = ?1 AND kind = "
      "'file'"
      " AND json_extract(value, '$.files') = ?2 AND student IN (SELECT student FROM links JOIN "
      "hand_ins"
      "  USING (hand_in) WHERE sender = ?3 AND lab = ?1) ORDER BY adjustment DESC",
      "[ssI]", lab, hash_of_sources(hand_in).hex, sender_number(book, hand_in->sender));
  json_t *chosen = json_incref(gradebook_json(book, row, "chosen"));
  json_decref(row);
  return chosen;
}

static json_t *describe(const Delivery *delivery, const HandIn *hand_in, const Choice *choice) {
  json_t *details = json_pack(
      "{sO ss ss sI sb sb sb}", "sender", hand_in->sender, "download", delivery->download, "order",
      hand_in->order ? hand_in->order : "", "modified", (json_int_t)(hand_in->modified * 1e3),
      "is_late", hand_in->is_late, "is_starter", choice->is_starter, "is_empty", choice->is_empty);
  json_object_set_new(
      details, "time",
      json_string(hand_in->time && *hand_in->time ? hand_in->time : delivery->time));
  json_object_set_new(details, "files", json_string(hash_of_sources(hand_in).hex));
  json_object_set(details, "undecided", choice->undecided);
  json_object_set(details, "chosen", choice->chosen);
  return json_pack("{ss ss? so so}", "state", choice->state, "source",
                   choice->files ? hash_of_files(choice->files).hex : NULL, "notes",
                   choice_notes(choice), "details", details);
}

static json_int_t insert(Gradebook *book, json_int_t sender, const char *lab, const json_t *fresh,
                         const json_t *files) {
  if (files)
    gradebook_run(book, "INSERT OR IGNORE INTO sources VALUES (?, ?)", "[sO]",
                  text_at(fresh, "source"), files);
  return gradebook_run(book, "INSERT INTO hand_ins VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", "[IIssOOO]",
                       book->run, sender, lab, text_at(fresh, "state"),
                       json_object_get(fresh, "source"), json_object_get(fresh, "notes"),
                       json_object_get(fresh, "details"));
}

void record_hand_in(Gradebook *book, Delivery *delivery, const HandIn *hand_in, const char *lab,
                    const Choice *choice, const char *why_not_added) {
  json_int_t sender = sender_number(book, hand_in->sender);
  json_t *earlier = earlier_hand_ins(book, delivery, sender, lab);
  json_t *fresh = describe(delivery, hand_in, choice);
  const json_t *latest = NULL, *same = NULL;
  for (size_t i = json_array_size(earlier); i-- > 0;) {
    const json_t *row = json_array_get(earlier, i);
    if (strcmp(text_at(row, "state"), "missing") != 0) latest = row;
    if (is_same(row, fresh) ||
        (hand_in->has_legacy_encoding && is_other_decoding(book, row, choice->files)))
      same = row;
  }
  bool is_missing = strcmp(choice->state, "missing") == 0;
  bool is_current =
      same && (is_missing || integer_at(same, "hand_in") == integer_at(latest, "hand_in"));
  if (latest && !is_current && is_older(fresh, latest, same))
    why_not_added = "it is older than a hand-in that is stored";
  json_int_t number = is_current || why_not_added ? integer_at(same, "hand_in")
                                                  : insert(book, sender, lab, fresh, choice->files);
  if (number) json_object_set(delivery->given, row_key(number).text, hand_in->sender);
  if (why_not_added && !is_current && !is_missing && !choice->is_starter)
    list_add_format(delivery->passed_over, "%s, %s: %s.", text_at(hand_in->sender, "name"), lab,
                    why_not_added);
  json_decref(fresh);
  json_decref(earlier);
}
