#include "grader/course/gradebook/links.h"

#include <stdlib.h>
#include <string.h>

#include "grader/course/gradebook/course_file.h"
#include "grader/course/gradebook/hand_ins.h"
#include "grader/course/intake/sender.h"
#include "grader/course/roster/match.h"
#include "grader/course/roster/settlements.h"
#include "grader/result/result.h"

// A link is {"students", "roster", "details"}, which is one row of the table for each student.
static json_t *link_make(json_t *students, const char *roster, json_t *details) {
  return json_pack("{so ss? so}", "students", students, "roster", roster, "details", details);
}

static bool is_matched(const json_t *link) { return !strcmp(text_at(link, "roster"), "matched"); }

static bool has_detail(const json_t *link, const char *key) {
  return is_set_at(json_object_get(link, "details"), key);
}

static json_t *numbers_of(const json_t *people) {
  json_t *numbers = json_array();
  for (size_t i = 0; i < json_array_size(people); i++)
    json_array_append(numbers, json_object_get(json_array_get(people, i), "student"));
  return numbers;
}

static json_t *stored_link(Gradebook *book, json_int_t hand_in) {
  json_t *link = gradebook_row(book,
                               "SELECT json_group_array(student) AS students, roster, details"
                               " FROM owners WHERE hand_in = ? GROUP BY hand_in",
                               "[I]", hand_in);
  gradebook_json(book, link, "students");
  gradebook_json(book, link, "details");
  return link;
}

// A grade that has been shown is never hidden by a roster that comes later.
static json_t *open_link(const json_t *hand_in, const char *roster, json_t *candidates,
                         const char *problem, bool is_uncertain) {
  const json_t *before = json_object_get(hand_in, "link");
  bool is_withheld = is_uncertain && (!before || has_detail(before, "is_withheld"));
  return link_make(json_pack("[I]", integer_at(hand_in, "sender")), roster,
                   json_pack("{so ss? sb sb}", "candidates", candidates, "problem", problem,
                             "is_uncertain", is_uncertain, "is_withheld", is_withheld));
}

// For a lab that is done in groups, what one member hands in is all theirs.
static void add_team_mates(const Gradebook *book, const People *people, const char *lab,
                           json_t *owners) {
  if (json_array_size(owners) == 1 && is_set_at(lab_rules(book->course, lab), "in_groups"))
    add_people(owners, people_find(people, BY_GROUP, text_at(json_array_get(owners, 0), "group")));
}

// Moodle has the time in its worksheet. The first that was seen stays, as a later sheet may have a
// later attempt's.
static void keep_time(json_t *link, const json_t *hand_in, const json_t *sender,
                      const json_t *owners) {
  const char *time = text_at(json_object_get(json_object_get(hand_in, "link"), "details"), "time");
  for (size_t i = 0; i < json_array_size(owners) && !*time && is_from_platform(sender, "moodle");
       i++)
    time = text_at(json_array_get(owners, i), "time");
  if (*time) json_object_set_new(json_object_get(link, "details"), "time", json_string(time));
}

static json_t *link_by_roster(const Gradebook *book, const People *people, const json_t *hand_in,
                              const json_t *sender) {
  const char *doubt = is_set_at(sender, "doubt") ? text_at(sender, "doubt") : NULL;
  if (json_array_size(people->all) == 0)
    return open_link(hand_in, NULL, json_array(), doubt, doubt);
  Match match = match_sender(people, sender, text_at(hand_in, "lab"));
  size_t named = json_array_size(match.owners);
  add_team_mates(book, people, text_at(hand_in, "lab"), match.owners);
  match.lacks_members &= json_array_size(match.owners) == named;
  json_t *link;
  if (json_array_size(match.owners) > 0) {
    bool is_own_id = !people_find(people, BY_GROUP, text_at(sender, "name")) &&
                     json_array_size(match.owners) == 1 && !sender_reading(sender, 1);
    is_own_id |= json_array_size(match.owners) == 1 && is_from_platform(sender, "folder");
    link = link_make(numbers_of(match.owners), "matched",
                     json_pack("{ss* sb}", "id", is_own_id ? text_at(sender, "id") : NULL,
                               "lacks_members", match.lacks_members));
    keep_time(link, hand_in, sender, match.owners);
  } else {
    const char *problem = json_array_size(match.candidates) > 0
                              ? "the roster does not settle whose it is"
                              : "no one on the roster has this id, login or name";
    link = open_link(hand_in, match.is_uncertain ? "ambiguous" : "unmatched",
                     numbers_of(match.candidates), doubt ? doubt : problem, match.is_uncertain);
  }
  match_free(&match);
  return link;
}

// With no roster, the student is whoever would hand in a folder of that name.
static json_int_t settled_student(Gradebook *book, const People *people, const json_t *row,
                                  Text *error) {
  const char *text = text_at(row, "student");
  json_t *found = people_called(people, text), *sender = sender_make("folder", text, text);
  json_int_t student = json_array_size(people->all) == 0 ? sender_number(book, sender)
                       : json_array_size(found) == 1
                           ? integer_at(json_array_get(found, 0), "student")
                           : 0;
  if (!student && error->length == 0)
    text_append(error, "line %d of the names: %s on the roster %s \"%s\"",
                (int)integer_at(row, "line"), json_array_size(found) ? "several people" : "no one",
                json_array_size(found) ? "go by" : "goes by", text);
  json_decref(sender);
  json_decref(found);
  return student;
}

static json_t *link_by_settlement(Gradebook *book, const People *people, const json_t *hand_in,
                                  const json_t *rows, Text *error) {
  json_t *students = json_array();
  for (size_t i = 0; i < json_array_size(rows); i++) {
    const json_t *row = json_array_get(rows, i);
    if (strcmp(text_at(row, "student"), NO_STUDENT) != 0)
      json_array_append_new(students, json_integer(settled_student(book, people, row, error)));
  }
  bool is_dismissed = json_array_size(students) == 0;
  if (is_dismissed) json_array_append(students, json_object_get(hand_in, "sender"));
  return link_make(students, !is_dismissed && json_array_size(people->all) ? "matched" : NULL,
                   json_pack("{sb sb}", "is_settled", true, "is_dismissed", is_dismissed));
}

// What was settled for a sender holds for their next attempt too, if the name is anyone's own.
static json_t *inherited_link(Gradebook *book, const json_t *hand_in, const json_t *sender) {
  json_t *row = gradebook_row(
      book,
      "SELECT max(hand_in) AS number FROM hand_ins WHERE sender = ? AND lab = ? AND hand_in < ?",
      "[IsI]", integer_at(hand_in, "sender"), text_at(hand_in, "lab"),
      integer_at(hand_in, "hand_in"));
  json_t *link = stored_link(book, integer_at(row, "number"));
  json_decref(row);
  if (has_detail(link, "is_settled") && !has_detail(link, "is_dismissed") &&
      !is_set_at(sender, "doubt"))
    return link;
  json_decref(link);
  return NULL;
}

// A hand-in that was settled while there was no roster follows its students onto one.
static json_t *link_settled_senders(Gradebook *book, const People *people, const json_t *hand_in) {
  const json_t *before = json_object_get(hand_in, "link");
  json_t *students = json_array(), *number;
  size_t index;
  json_array_foreach (json_object_get(before, "students"), index, number) {
    json_t *row =
        gradebook_row(book, "SELECT sender FROM students WHERE student = ?", "[O]", number);
    json_t *found = people_called(people, text_at(gradebook_json(book, row, "sender"), "id"));
    if (json_array_size(found) == 1)
      json_array_append(students, json_object_get(json_array_get(found, 0), "student"));
    json_decref(found);
    json_decref(row);
  }
  if (json_array_size(students) == index)
    return link_make(students, "matched", json_copy(json_object_get(before, "details")));
  json_decref(students);
  return NULL;
}

// NULL leaves the hand-in as it is.
static json_t *propose_link(Gradebook *book, const Linking *linking, json_t *hand_in, Text *error) {
  const json_t *before = json_object_get(hand_in, "link");
  const json_t *given =
      json_object_get(linking->given, row_key(integer_at(hand_in, "hand_in")).text);
  const json_t *rows = given ? settlements_for(linking->settlements, given) : NULL;
  if (rows) return link_by_settlement(book, linking->people, hand_in, rows, error);
  if (has_detail(before, "is_settled"))
    return is_matched(before) || has_detail(before, "is_dismissed")
               ? NULL
               : link_settled_senders(book, linking->people, hand_in);
  const json_t *sender = given ? given : gradebook_json(book, hand_in, "named");
  json_t *link = before ? NULL : inherited_link(book, hand_in, sender);
  if (!link) link = link_by_roster(book, linking->people, hand_in, sender);
  bool improves = is_matched(link) &&
                  ((given && linking->is_roster_given) ||
                   (has_detail(before, "lacks_members") && !has_detail(link, "lacks_members")));
  if (!is_matched(before) || improves) return link;
  json_decref(link);
  return NULL;
}

// Marks the hand-ins of one download that differ and would both be the same student's. One that
// the instructor has settled has no rival in one that the roster matched.
static void find_rivals(json_t *hand_ins) {
  json_t *firsts = json_object(), *hand_in, *student;
  size_t index, student_index;
  json_array_foreach (hand_ins, index, hand_in) {
    const json_t *link =
        json_object_get(hand_in, is_set_at(hand_in, "proposal") ? "proposal" : "link");
    if (!is_set_at(hand_in, "source") || integer_at(hand_in, "is_starter")) continue;
    json_array_foreach (json_object_get(link, "students"), student_index, student) {
      char *key =
          format_string("%lld %lld %s %d", json_integer_value(student), integer_at(hand_in, "run"),
                        text_at(hand_in, "lab"), has_detail(link, "is_settled"));
      json_t *first = json_object_get(firsts, key);
      if (!first) json_object_set(firsts, key, hand_in);
      if (first && strcmp(text_at(first, "source"), text_at(hand_in, "source")) != 0) {
        json_object_set(first, "has_rival", json_true());
        json_object_set(hand_in, "has_rival", json_true());
      }
      free(key);
    }
  }
  json_decref(firsts);
}

static void store_link(Gradebook *book, json_t *hand_in) {
  const json_t *before = json_object_get(hand_in, "link");
  json_t *link = json_object_get(hand_in, "proposal"), *student;
  if (link && is_set_at(hand_in, "has_rival") && !is_matched(before)) {
    link = open_link(hand_in, "ambiguous", json_incref(json_object_get(link, "students")),
                     "another hand-in, which differs, is the same student's", true);
    json_object_set_new(hand_in, "proposal", link);
  }
  if (!link || json_equal(link, before)) return;
  size_t index;
  json_array_foreach (json_object_get(link, "students"), index, student)
    gradebook_run(book, "INSERT INTO links VALUES (?, ?, ?, ?, ?)", "[IIOOO]", book->run,
                  integer_at(hand_in, "hand_in"), student, json_object_get(link, "roster"),
                  json_object_get(link, "details"));
}

bool link_hand_ins(Gradebook *book, const Linking *linking, Text *error) {
  json_t *hand_ins =
      gradebook_query(book,
                      "SELECT hand_in, run, hand_ins.sender, lab, source,"
                      " json_extract(details, '$.is_starter') AS is_starter,"
                      " coalesce(json_extract(details, '$.sender'), students.sender) AS named"
                      " FROM hand_ins JOIN students ON student = hand_ins.sender",
                      "[]");
  size_t index;
  json_t *hand_in;
  json_array_foreach (hand_ins, index, hand_in) {
    json_object_set_new(hand_in, "link", stored_link(book, integer_at(hand_in, "hand_in")));
    json_object_set_new(hand_in, "proposal", propose_link(book, linking, hand_in, error));
  }
  find_rivals(hand_ins);
  json_array_foreach (hand_ins, index, hand_in) store_link(book, hand_in);
  json_decref(hand_ins);
  return error->length == 0;
}
