#include "grader/course/roster/match.h"

#include <stdlib.h>
#include <string.h>

#include "grader/course/intake/names.h"
#include "grader/course/intake/sender.h"
#include "grader/result/result.h"

// A word that more people share says nothing about any of them.
enum { MAX_CANDIDATES = 8 };

static bool goes_by(const json_t *person, const char *name) {
  return names_agree(text_at(person, "name"), name);
}

// One person is a match, and several are candidates.
static void take_if_alone(Match *match, const json_t *found) {
  add_people(json_array_size(found) == 1 ? match->owners : match->candidates, found);
  match->is_uncertain |= json_array_size(found) > 1;
}

json_t *people_called(const People *people, const char *text) {
  json_t *found = json_array();
  add_people(found, people_find(people, BY_KEY, text));
  add_people(found, people_find(people, BY_NAME, text));
  if (starts_with(text, PARTICIPANT_PREFIX))
    add_people(found, people_find(people, BY_PARTICIPANT, text + strlen(PARTICIPANT_PREFIX)));
  return found;
}

static void match_folder(Match *match, const People *people, const json_t *sender) {
  const json_t *reading;
  for (size_t i = 0; (reading = sender_reading(sender, i)); i++) {
    const char *id = text_at(reading, "id");
    json_t *found = people_called(people, id);
    take_if_alone(match, found);
    if (json_array_size(found) == 0 && !is_all_digits(id))
      add_people(match->owners, people_find(people, BY_GROUP, id));
    json_decref(found);
    if (json_array_size(match->owners) > 0 || match->is_uncertain) return;
  }
}

// The name stands beside the number because a team's number can equal a participant's, and so can
// that of someone in another assignment. Under blind marking only the assignment itself can tell.
static bool is_participant(const json_t *person, const json_t *sender, const char *lab) {
  if (!is_blind_sender(sender))
    return *text_at(person, "name") && goes_by(person, text_at(sender, "name"));
  const json_t *known = participant_in(person, lab);
  const char *scope = text_at(known, "scope");
  return strcmp(text_at(known, "number"), text_at(sender, "id") + strlen(PARTICIPANT_PREFIX)) ==
             0 &&
         (!*scope || !*text_at(sender, "scope") || strcmp(scope, text_at(sender, "scope")) == 0);
}

static bool is_from_moodle(const json_t *person) { return *text_at(person, "participant"); }

static void match_moodle(Match *match, const People *people, const json_t *sender,
                         const char *lab) {
  const char *id = text_at(sender, "id"), *name = text_at(sender, "name");
  size_t index;
  json_t *person, *found = json_array();
  json_array_foreach (people_find(people, BY_GROUP, name), index, person)
    if (!is_from_moodle(person) || participant_in(person, lab)) add_person(match->owners, person);
  if (json_array_size(match->owners) == 0 && starts_with(id, PARTICIPANT_PREFIX)) {
    json_array_foreach (people_find(people, BY_PARTICIPANT, id + strlen(PARTICIPANT_PREFIX)), index,
                        person)
      if (is_participant(person, sender, lab)) add_person(found, person);
    // Where the roster has Moodle's numbers too, a namesake with another number is someone else.
    bool has_number = json_array_size(found) > 0;
    json_array_foreach (people_find(people, BY_NAME, name), index, person)
      if (!has_number) add_person(is_from_moodle(person) ? match->candidates : found, person);
  }
  take_if_alone(match, found);
  json_decref(found);
}

static bool match_canvas_reading(Match *match, const People *people, const json_t *reading) {
  const char *name = text_at(reading, "name");
  const json_t *members = people_find(people, BY_GROUP, name);
  json_t *person, *found = json_array();
  size_t index;
  json_array_foreach (
      people_find(people, people->has_canvas_ids ? BY_CANVAS_ID : BY_KEY, text_at(reading, "id")),
      index, person) {
    if (has_person(members, person))
      add_people(match->owners, members);
    else if (goes_by(person, name))
      add_person(found, person);
  }
  take_if_alone(match, found);
  json_decref(found);
  return json_array_size(match->owners) > 0 || match->is_uncertain;
}

static void match_canvas(Match *match, const People *people, const json_t *sender) {
  const json_t *reading;
  for (size_t i = 0; (reading = sender_reading(sender, i)); i++)
    if (match_canvas_reading(match, people, reading)) return;
  const json_t *named = people_find(people, BY_NAME, text_at(sender, "name"));
  if (!people->has_canvas_ids) {
    take_if_alone(match, named);
    return;
  }
  // The id under some other name: Canvas files a group's work under one member's id.
  for (size_t i = 0; (reading = sender_reading(sender, i)); i++)
    if (i == 0 || !ends_with(text_at(sender, "id"), text_at(reading, "id")))
      add_people(match->candidates, people_find(people, BY_CANVAS_ID, text_at(reading, "id")));
  size_t with_id = json_array_size(match->candidates);
  match->lacks_members = with_id == 1 && !named;
  match->is_uncertain = with_id > 0 && !match->lacks_members;
  add_people(match->lacks_members ? match->owners : match->candidates,
             match->lacks_members ? match->candidates : named);
}

// Brightspace's number for a user is in none of its exports, so the name is all there is.
static void match_brightspace(Match *match, const People *people, const json_t *sender) {
  const json_t *named = people_find(people, BY_NAME, text_at(sender, "name"));
  take_if_alone(match, named);
  if (!named) add_people(match->owners, people_find(people, BY_GROUP, text_at(sender, "name")));
}

// Students type their own ids into Gradescope, so an id counts only with the name.
static void match_gradescope(Match *match, const People *people, const json_t *sender) {
  size_t index, id_index;
  json_t *member, *person;
  json_array_foreach (json_object_get(sender, "members"), index, member) {
    json_t *found = json_array();
    add_people(found, people_find(people, BY_KEY, text_at(member, "email")));
    json_array_foreach (people_find(people, BY_KEY, text_at(member, "sid")), id_index, person)
      if (goes_by(person, text_at(member, "name"))) add_person(found, person);
    take_if_alone(match, found);
    match->lacks_members |= json_array_size(found) != 1;
    add_people(match->candidates, people_find(people, BY_NAME, text_at(member, "name")));
    json_decref(found);
  }
  match->is_uncertain =
      json_array_size(match->owners) == 0 && json_array_size(match->candidates) > 0;
}

// Those with whom the name has the most words in common.
static void find_candidates(Match *match, const People *people, const char *name) {
  StringList words = name_words(name);
  list_add(&words, name); // run together, in case its spaces differ
  json_t *hits = json_array();
  for (size_t i = 0; i < words.count; i++) {
    char *word = name_folded(words.items[i]);
    json_t *found = people_called(people, word);
    const json_t *sharers = people_find(people, BY_WORD, word);
    if (json_array_size(sharers) <= MAX_CANDIDATES) add_people(found, sharers);
    if (strlen(word) > 2) json_array_extend(hits, found);
    json_decref(found);
    free(word);
  }
  size_t most = 0, index;
  json_t *person;
  json_array_foreach (hits, index, person) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(hits); i++) count += json_array_get(hits, i) == person;
    if (count > most) json_array_clear(match->candidates);
    if (count > most) most = count;
    if (count == most) add_person(match->candidates, person);
  }
  json_decref(hits);
  list_free(&words);
}

Match match_sender(const People *people, const json_t *sender, const char *lab) {
  Match match = {json_array(), json_array(), false, false};
  if (is_from_platform(sender, "moodle"))
    match_moodle(&match, people, sender, lab);
  else if (is_from_platform(sender, "canvas"))
    match_canvas(&match, people, sender);
  else if (is_from_platform(sender, "brightspace"))
    match_brightspace(&match, people, sender);
  else if (is_from_platform(sender, "gradescope"))
    match_gradescope(&match, people, sender);
  else
    match_folder(&match, people, sender);
  if (json_array_size(match.owners) > 0) {
    json_array_clear(match.candidates);
  } else if (is_from_platform(sender, "folder") && !match.is_uncertain) {
    find_candidates(&match, people, text_at(sender, "id"));
    match.is_uncertain = json_array_size(match.candidates) > 0 || is_set_at(sender, "doubt");
  }
  return match;
}

void match_free(Match *match) {
  json_decref(match->owners);
  json_decref(match->candidates);
}

bool is_enrolled(const json_t *sender, const void *people) {
  Match match = {json_array(), json_array(), false, false};
  if (is_from_platform(sender, "canvas"))
    match_canvas_reading(&match, people, sender);
  else
    match_folder(&match, people, sender);
  bool is_known = json_array_size(match.owners) > 0 || match.is_uncertain;
  match_free(&match);
  return is_known;
}
