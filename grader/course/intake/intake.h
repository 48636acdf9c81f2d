// Takes in what students handed in, and keeps the files that could be a lab's.
#pragma once

#include <stdio.h>

#include "grader/course/intake/expectations.h"
#include "grader/os/includes.h"

// For each student.
enum {
  INTAKE_MAX_ARCHIVE_MIB = 64,
  INTAKE_MAX_UNPACKED_MIB = 256,
  INTAKE_MAX_ENTRIES = 20000,
  INTAKE_MAX_NESTING = 3,
};

typedef struct {
  char *path;
  char *problem; // why it cannot be used, or NULL
  Hash hash;     // of the text
  Hash code;     // of the text without its comments and white space
  off_t offset;  // in the spool
  size_t bytes;
} Candidate;

typedef struct {
  json_t *sender;
  char *attempt, *order, *time; // see platform_names.h; each may be NULL
  bool is_late;
  bool has_legacy_encoding; // of a source, which may then have been misread
  double modified;          // when the last of its files was saved
  Candidate *files;
  size_t count;
  Candidate *headers; // they are among the others too
  size_t header_count;
  StringList others;   // the files that are of no lab's kind
  StringList problems; // with archives and limits, as sentences
  size_t entries;
  uint64_t unpacked_bytes;
} HandIn;

// The texts wait in a temporary file, so that memory does not grow with them.
typedef struct {
  const Catalog *kit; // every lab
  HandIn *hand_ins;
  size_t count;
  StringList unowned; // files that are no one's
  FILE *spool;
  int spool_error; // an errno value
} Intake;

// Both return false with the cause in `error`; it is the machine's fault if `spool_error` is set.
// Call intake_free either way.
bool intake_class(Intake *intake, const Expectations *expected, const char *download, Text *error);
bool intake_one(Intake *intake, const Catalog *kit, const char *path, Text *error);
void intake_free(Intake *intake);

// Frees all but `unowned`.
void intake_forget_hand_ins(Intake *intake);

// The caller frees it. Returns NULL with the cause in errno.
char *intake_text(const Intake *intake, const Candidate *file);
