// Stores what a download holds, so far as it is new.
#pragma once

#include "grader/course/gradebook/gradebook.h"
#include "grader/course/intake/choice.h"

typedef struct {
  const char *download;    // its path
  const char *time;        // for hand-ins whose platform gives none, or ""
  const json_t *people;    // the stored people whom it can be from, under their numbers
  json_t *given;           // grows: under each hand-in's number, its sender as this download has it
  StringList *passed_over; // grows: what was not taken, and why
} Delivery;

// If there is a `why_not_added`, only a hand-in that is stored already is given.
void record_hand_in(Gradebook *book, Delivery *delivery, const HandIn *hand_in, const char *lab,
                    const Choice *choice, const char *why_not_added);

// The sender's number among the students, who is added if new.
json_int_t sender_number(Gradebook *book, const json_t *sender);

// What the instructor has chosen among these very files, for choose_files; or NULL.
json_t *chosen_files(Gradebook *book, const HandIn *hand_in, const char *lab);
