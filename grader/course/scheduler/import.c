#include "grader/course/scheduler/import.h"

#include <errno.h>
#include <string.h>

#include "grader/course/gradebook/course.h"
#include "grader/course/gradebook/enrolment.h"
#include "grader/course/gradebook/grades.h"
#include "grader/course/gradebook/hand_ins.h"
#include "grader/course/gradebook/labs.h"
#include "grader/course/gradebook/links.h"
#include "grader/course/intake/layout.h"
#include "grader/course/intake/names.h"
#include "grader/course/scheduler/fingerprint.h"
#include "grader/result/result.h"

// Whether anyone has a file named for the lab that is not its starter.
static bool is_worked_on(const Intake *intake, const Lab *lab) {
  bool is_found = false;
  for (size_t i = 0; i < intake->count && !is_found; i++) {
    Choice choice;
    choose_files(&choice, intake, &intake->hand_ins[i], lab, false, NULL);
    is_found = choice.is_worked_on;
    choice_free(&choice);
  }
  return is_found;
}

bool import_choose_labs(Import *import, Gradebook *book, Text *error) {
  const Catalog *kit = import->intake->kit;
  json_t *known = gradebook_labs(book);
  for (size_t i = 0; i < kit->count; i++) {
    const char *lab = kit->labs[i].name;
    bool is_named = list_contains(import->named, lab);
    if (!is_named && (import->named->count > 0 || !is_worked_on(import->intake, &kit->labs[i])))
      continue;
    import->lab_count++;
    if (!integer_at(lab_called(known, lab), "is_closed"))
      list_add(&import->labs, lab);
    else if (!is_named)
      list_add_format(&import->passed_over, "%s: the lab is closed.", lab);
    else if (error->length == 0)
      text_append(error, "%s is closed; `gpulab close --reopen` lets its grades change again", lab);
  }
  json_decref(known);
  if (error->length == 0 && import->labs.count == 0)
    text_append(error,
                "no file in %s is an open lab's with work done on it; name the lab with --lab",
                import->download);
  return error->length == 0;
}

// Students leave copies of earlier labs in later hand-ins. So a lab that was not named, and that
// the gradebook has already, takes new work only if the download is plainly for that lab alone.
static const char *why_not_added(const Import *import, bool is_known, const HandIn *hand_in,
                                 const Choice *choice) {
  bool is_one_of_several = import->lab_count > 1;
  if (import->named->count > 0) return NULL;
  if (choice->is_starter && (is_known || is_one_of_several)) return "it is the untouched starter";
  if (is_known && (is_one_of_several || has_unnamed_work(import->intake->kit, hand_in)))
    return "it may be a stale copy beside other work; name the lab with --lab to take it";
  return NULL;
}

static void import_lab(Import *import, Gradebook *book, Delivery *delivery, const Lab *lab,
                       bool is_known) {
  record_lab(book, lab, lab_version(import->paths, lab).hex);
  const Intake *intake = import->intake;
  for (size_t i = 0; i < intake->count && gradebook_is_good(book); i++) {
    Choice choice;
    if (choose_files(&choice, intake, &intake->hand_ins[i], lab, import->lab_count == 1,
                     chosen_files(book, &intake->hand_ins[i], lab->name)))
      record_hand_in(book, delivery, &intake->hand_ins[i], lab->name, &choice,
                     why_not_added(import, is_known, &intake->hand_ins[i], &choice));
    else
      text_append(&book->error, "cannot read a temporary file: %s", strerror(errno));
    choice_free(&choice);
  }
  Hash fingerprint = lab_fingerprint(import->paths, lab, import->plan->seed, import->plan->backend);
  want_grades(book, lab->name, fingerprint.hex, delivery->given, import->regrades);
}

// Those of this run's roster, or else everyone: the download may be any section's.
static json_t *possible_owners(const Import *import, Gradebook *book, const json_t *known_labs) {
  if (!import->roster) {
    enrol_stored_roster(book);
    return stored_people(book);
  }
  StringList labs = {0}; // that a Moodle worksheet's numbers are for
  for (size_t i = 0; i < import->labs.count; i++)
    if (import->named->count > 0 || import->lab_count == 1 ||
        !lab_called(known_labs, import->labs.items[i]))
      list_add(&labs, import->labs.items[i]);
  json_t *scope = download_scope(import->download);
  json_t *people = enrol_roster(book, import->roster, &labs, json_string_value(scope));
  json_decref(scope);
  list_free(&labs);
  return people;
}

bool import_download(Import *import, Gradebook *book, Text *error) {
  json_t *known_labs = gradebook_labs(book), *owners = possible_owners(import, book, known_labs);
  json_t *by_number = people_by_number(owners);
  char *real = realpath(import->download, NULL), *path = clean_name(real ? real : import->download);
  Delivery delivery = {path, import->time ? import->time : "", by_number, json_object(),
                       &import->passed_over};
  const Catalog *kit = import->intake->kit;
  for (size_t i = 0; i < kit->count; i++)
    if (list_contains(&import->labs, kit->labs[i].name))
      import_lab(import, book, &delivery, &kit->labs[i], lab_called(known_labs, kit->labs[i].name));
  bool has_course = course_find_students(book, error);
  course_form_groups(book, owners);
  People people = people_index(owners);
  bool is_linked =
      has_course &&
      link_hand_ins(book, &(Linking){&people, import->roster, delivery.given, import->settlements},
                    error);
  people_free(&people);
  json_decref(delivery.given);
  free(path);
  free(real);
  json_decref(by_number);
  json_decref(owners);
  json_decref(known_labs);
  return is_linked && course_find_students(book, error); // some have only now handed in
}

void import_free(Import *import) {
  list_free(&import->labs);
  list_free(&import->passed_over);
}
