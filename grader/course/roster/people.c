#include "grader/course/roster/people.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/names.h"
#include "grader/result/result.h"

enum { MAX_NAME_WORDS = 12 };

bool has_person(const json_t *array, const json_t *person) {
  for (size_t i = json_array_size(array); i-- > 0;)
    if (json_array_get(array, i) == person) return true;
  return false;
}

void add_person(json_t *array, json_t *person) {
  if (!has_person(array, person)) json_array_append(array, person);
}

void add_people(json_t *array, const json_t *more) {
  for (size_t i = 0; i < json_array_size(more); i++) add_person(array, json_array_get(more, i));
}

// NULL if nothing is left to go by.
static char *index_key(Lookup lookup, const char *text) {
  char *folded = lookup == BY_NAME   ? name_sorted(text)
                 : lookup >= BY_WORD ? name_folded(text)
                                     : id_folded(text);
  char *key = *folded ? format_string("%d %s", lookup, folded) : NULL;
  free(folded);
  return key;
}

json_t *people_find(const People *people, Lookup lookup, const char *text) {
  char *key = index_key(lookup, text);
  json_t *found = key ? json_object_get(people->index, key) : NULL;
  free(key);
  return found;
}

static void add_key(People *people, Lookup lookup, const char *text, json_t *person) {
  char *key = index_key(lookup, text);
  if (!key) return;
  if (!json_object_get(people->index, key)) json_object_set_new(people->index, key, json_array());
  json_t *found = json_object_get(people->index, key);
  if (json_array_get(found, json_array_size(found) - 1) != person) json_array_append(found, person);
  free(key);
}

static void index_name(People *people, json_t *person) {
  add_key(people, BY_NAME, text_at(person, "name"), person);
  StringList words = name_words(text_at(person, "name"));
  for (size_t first = 0; first < words.count && first < MAX_NAME_WORDS; first++) {
    char *joined = name_joined(&words, first);
    add_key(people, BY_NAME, joined, person);
    add_key(people, BY_WORD, words.items[first], person);
    free(joined);
  }
  list_free(&words);
}

static void index_person(People *people, json_t *person) {
  const char *heading;
  json_t *value;
  json_object_foreach (json_object_get(person, "keys"), heading, value) {
    char *key = copy_string(json_string_value(value));
    add_key(people, BY_KEY, key, person);
    if (strcmp(heading, "canvas") == 0) add_key(people, BY_CANVAS_ID, key, person);
    people->has_canvas_ids |= strcmp(heading, "canvas") == 0;
    *strchrnul(key, '@') = '\0';
    add_key(people, BY_KEY, key, person);
    free(key);
  }
  size_t index;
  json_array_foreach (json_object_get(person, "participants"), index, value)
    add_key(people, BY_PARTICIPANT, text_at(value, "number"), person);
  add_key(people, BY_PARTICIPANT, text_at(person, "participant"), person);
  add_key(people, BY_GROUP, text_at(person, "group"), person);
  index_name(people, person);
}

People people_index(json_t *all) {
  People people = {json_incref(all), json_object(), false};
  for (size_t i = 0; i < json_array_size(all); i++) index_person(&people, json_array_get(all, i));
  return people;
}

void people_free(People *people) {
  json_decref(people->index);
  json_decref(people->all);
  *people = (People){0};
}

const json_t *participant_in(const json_t *person, const char *lab) {
  const json_t *participants = json_object_get(person, "participants");
  for (size_t i = json_array_size(participants); i-- > 0;)
    if (strcmp(text_at(json_array_get(participants, i), "lab"), lab) == 0)
      return json_array_get(participants, i);
  return NULL;
}
