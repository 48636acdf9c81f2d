// A mistake that the emulated device found, and the list that keeps one finding per cause.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/text.h"

typedef enum {
  FINDING_OUT_OF_BOUNDS,
  FINDING_MISALIGNED,
  FINDING_USE_AFTER_FREE,
  FINDING_UNINITIALIZED,
  FINDING_RACE,
  FINDING_BARRIER,
  FINDING_HOST_POINTER,
  FINDING_DEVICE_POINTER,
  FINDING_API_ERROR,
  FINDING_HANG,
  FINDING_UNDEFINED_BEHAVIOR, // in host code
  FINDING_LEAK,
  FINDING_TIMING,
  FINDING_PITFALL, // legal, and most likely not what was meant
  FINDING_KIND_COUNT
} FindingKind;

// A source line. The device knows host code only as `host_site`, the number of a call stack; the
// grader turns that into a file and a line before printing. All zero: unknown.
typedef struct {
  char *file;
  uint32_t line;
  uint32_t host_site;
} Place;

// A second place that matters: "y was allocated here".
typedef struct {
  Place place;
  char *text;
} Note;

// In a message, this stands for the FILE:LINE of `other`.
#define OTHER_PLACE "{other}"

enum { MAX_PHRASE_BYTES = 128 };

// The array element that a message speaks of. PTX has no types, so the device can only count
// elements; the grader then finds the source's own words. It is no part of a finding's JSON.
typedef struct {
  char words[MAX_PHRASE_BYTES];   // as in the message: "tile[68]". Empty if there is no element
  char overrun[MAX_PHRASE_BYTES]; // what follows them if it is outside: ", but tile has ..."
  char name[MAX_PHRASE_BYTES]; // of the variable, or mangled of the kernel; empty for a local array
  uint32_t argument;           // of that kernel, from 1; 0 for a variable
  uint32_t access_bytes;
  int64_t offset;
  uint64_t array_bytes;
} ElementReference;

// A finding owns all its strings.
typedef struct {
  FindingKind kind;
  bool is_warning;
  Place place;
  Place other;   // the other party of a race, or the other barrier
  char *message; // what happened: lower case first, no full stop
  char *remedy;  // whole sentences, or NULL
  char *kernel;  // as the student spells it, or NULL
  Note *notes;
  size_t note_count;
  uint64_t count; // how often it happened
  ElementReference element;
} Finding;

// More causes than this help nobody. Errors displace warnings; the rest is dropped.
enum { MAX_FINDINGS = 100 };

// Start from `Findings findings = {0}`.
typedef struct {
  Finding *items;
  size_t count;
} Findings;

Place place_copy(Place place);
bool place_equals(Place a, Place b);
static inline bool place_is_known(Place place) { return place.file && place.file[0] && place.line; }
static inline Place place_on_host(uint32_t host_site) { return (Place){.host_site = host_site}; }

// As printed: "out-of-bounds".
const char *finding_kind_name(FindingKind kind);

// "error" or "warning".
static inline const char *finding_severity(const Finding *finding) {
  return finding->is_warning ? "warning" : "error";
}

// Counts one, and is a warning if it is a leak, a pitfall or about timing. Places are copied.
Finding finding_make(FindingKind kind, Place place, const char *format, ...) PRINTF_LIKE(3);
void finding_set_other(Finding *finding, Place other);
void finding_set_remedy(Finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_add_note(Finding *finding, Place place, const char *format, ...) PRINTF_LIKE(3);
Finding finding_copy(const Finding *finding);
void finding_free(Finding *finding);

// Takes over `finding`. One of a cause already listed (the same kind, severity and places) only
// adds to that one's count.
void findings_add(Findings *findings, Finding finding);
// Adds copies of all of `more`.
void findings_merge(Findings *findings, const Findings *more);
size_t findings_error_count(const Findings *findings);
void findings_free(Findings *findings);

// Calls `visit` on every place, so that the grader can fill in the lines of host sites.
void findings_visit_places(Findings *findings, void (*visit)(Place *place, void *context),
                           void *context);
