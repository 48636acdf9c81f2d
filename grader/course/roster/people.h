// People (roster.h), indexed by all that a download may call them.
#pragma once

#include <jansson.h>
#include <stdbool.h>

typedef struct {
  json_t *all;
  json_t *index;
  bool has_canvas_ids;
} People;

People people_index(json_t *all);
void people_free(People *people);

typedef enum {
  BY_KEY, // any id, login or address, and an address without its domain
  BY_CANVAS_ID,
  BY_PARTICIPANT,
  BY_NAME, // the whole of it, in any order; or run together, as Canvas writes it
  BY_WORD, // of the name
  BY_GROUP,
} Lookup;

// Those who fit, as an array that belongs to the index; or NULL.
json_t *people_find(const People *people, Lookup lookup, const char *text);

// Adds a person to an array, unless they are in it.
void add_person(json_t *array, json_t *person);
void add_people(json_t *array, const json_t *more);
bool has_person(const json_t *array, const json_t *person);

// A stored person has "participants" too: [{"lab", "number", "scope"}], from Moodle's worksheets.
// Returns the one for this lab, or NULL.
const json_t *participant_in(const json_t *person, const char *lab);
