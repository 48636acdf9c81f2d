// Which of the files that a student handed in are a lab's.
#pragma once

#include "grader/course/intake/intake.h"

typedef struct {
  // "found", "missing", "ambiguous" or "unreadable"
  const char *state;
  json_t *files;     // if found: each text, under the lab's name for the file
  json_t *undecided; // if not: {"wanted": that name, "candidates": each source's hash, by path}
  json_t *chosen;    // as given to choose_files
  StringList notes;  // what an instructor or the student should know, as sentences
  bool is_worked_on; // some file is named for the lab, and is not its starter
  bool is_starter;   // every file is
  bool is_empty;     // there is nothing that could be this lab's work, in any form
} Choice;

// If the lab is the only one being graded, a lone file of the right kind counts whatever its name.
// `chosen` may have the hash of the instructor's choice, under the lab's name for the file.
// Returns false with the cause in errno. Call choice_free either way; it frees `chosen`.
bool choose_files(Choice *choice, const Intake *intake, const HandIn *hand_in, const Lab *lab,
                  bool is_only_lab, json_t *chosen);
void choice_free(Choice *choice);

// The notes as a new array.
json_t *choice_notes(const Choice *choice);

// Writes the files of a Choice into a folder, which it makes. Returns false with the cause in
// errno.
bool write_chosen_files(const json_t *files, const char *folder);

// Whether there is a source file under a name that is no lab's.
bool has_unnamed_work(const Catalog *kit, const HandIn *hand_in);
