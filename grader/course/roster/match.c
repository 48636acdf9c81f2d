// From what a download calls a student to a person on the roster.
#include <stdlib.h>
#include <string.h>

#include "grader/course/intake/names.h"
#include "grader/course/roster/roster.h"

enum { SEVERAL = -1, MAX_NAME_WORDS = 12 };

static void add_key(Roster *roster, KeyKind kind, const char *folded, size_t person) {
  if (!*folded) return;
  char *key = format_string("%d %s", kind, folded);
  const json_t *earlier = json_object_get(roster->index, key);
  bool is_shared = earlier && json_integer_value(earlier) != (json_int_t)person;
  json_object_set_new_nocheck(roster->index, key,
                              json_integer(is_shared ? SEVERAL : (json_int_t)person));
  free(key);
}

void roster_index(Roster *roster, KeyKind kind, const char *key, size_t person) {
  if (kind == KEY_NAME) {
    // Every rotation, so that "Roe, Jane Q" and "Jane Q Roe" meet.
    StringList words = name_words(key);
    for (size_t first = 0; first < words.count && first < MAX_NAME_WORDS; first++) {
      char *joined = name_joined(&words, first);
      add_key(roster, kind, joined, person);
      free(joined);
    }
    list_free(&words);
    return;
  }
  char *folded = id_folded(key), *at_sign = strchr(folded, '@');
  add_key(roster, kind, folded, person);
  if (at_sign) *at_sign = '\0';
  if (at_sign) add_key(roster, KEY_LOGIN, folded, person);
  free(folded);
}

Match roster_find(const Roster *roster, KeyKind kind, const char *key, size_t *person) {
  char *folded = kind == KEY_NAME ? name_folded(key) : id_folded(key);
  char *whole = format_string("%d %s", kind, folded);
  const json_t *found = json_object_get(roster->index, whole);
  free(whole);
  free(folded);
  if (!found) return MATCH_NONE;
  if (json_integer_value(found) == SEVERAL) return MATCH_SEVERAL;
  *person = (size_t)json_integer_value(found);
  return MATCH_ONE;
}

static Match find_id(const Roster *roster, const char *id, size_t *person) {
  Match match = roster_find(roster, KEY_ID, id, person);
  return match == MATCH_NONE ? roster_find(roster, KEY_LOGIN, id, person) : match;
}

bool roster_has_id(const Roster *roster, const char *id) {
  size_t person;
  return find_id(roster, id, &person) != MATCH_NONE;
}

// A Moodle team's number can equal some participant's; the name tells them apart.
static bool is_named_in(const Enrolled *person, const char *name) {
  StringList words = name_words(person->name);
  char *folded = name_folded(name);
  bool is_named = !*folded || words.count == 0 || strcmp(folded, "participant") == 0;
  for (size_t i = 0; i < words.count; i++) is_named |= strstr(folded, words.items[i]) != NULL;
  free(folded);
  list_free(&words);
  return is_named;
}

// A checkout is often named ASSIGNMENT-LOGIN. A number there says too little: "lab-3".
static Match find_login_at_end(const Roster *roster, const char *id, size_t *person) {
  Match match = MATCH_NONE;
  for (const char *at = id; match == MATCH_NONE && (at = strpbrk(at, "-_"));)
    if (!is_all_digits(++at)) match = find_id(roster, at, person);
  return match;
}

Match roster_match(const Roster *roster, const char *id, const char *name, size_t *person) {
  // Where the download and the roster share a platform's numbers, a namesake is someone else.
  bool is_participant = starts_with(id, PARTICIPANT_PREFIX);
  if (is_participant && roster->is_moodle) {
    Match match = roster_find(roster, KEY_ID, id, person);
    return match == MATCH_ONE && is_named_in(&roster->people[*person], name) ? match : MATCH_NONE;
  }
  if (roster->is_canvas && is_all_digits(id) && strcmp(id, name) != 0)
    return roster_find(roster, KEY_ID, id, person);
  Match match = find_id(roster, id, person);
  if (match == MATCH_NONE) match = roster_find(roster, KEY_NAME, name, person);
  return match == MATCH_NONE ? find_login_at_end(roster, id, person) : match;
}
