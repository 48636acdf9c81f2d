#include "common/diag/finding.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

static const char *const KIND_NAMES[FINDING_KIND_COUNT] = {
    [FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
    [FINDING_MISALIGNED] = "misaligned",
    [FINDING_USE_AFTER_FREE] = "use-after-free",
    [FINDING_UNINITIALIZED] = "uninitialized",
    [FINDING_RACE] = "race",
    [FINDING_BARRIER] = "barrier",
    [FINDING_HOST_POINTER] = "host-pointer",
    [FINDING_DEVICE_POINTER] = "device-pointer",
    [FINDING_API_ERROR] = "api-error",
    [FINDING_HANG] = "hang",
    [FINDING_UNDEFINED_BEHAVIOR] = "undefined-behavior",
    [FINDING_LEAK] = "leak",
    [FINDING_TIMING] = "timing",
    [FINDING_PITFALL] = "pitfall",
};

const char *finding_kind_name(FindingKind kind) { return KIND_NAMES[kind]; }

static char *copy_or_null(const char *string) { return string ? copy_string(string) : NULL; }

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format,
                                                               va_list arguments) {
  Text text = {0};
  text_append_list(&text, format, arguments);
  return text_release(&text);
}

Place place_copy(Place place) {
  place.file = copy_or_null(place.file);
  return place;
}

bool place_equals(Place a, Place b) {
  if (a.file && b.file) return a.line == b.line && strcmp(a.file, b.file) == 0;
  return !a.file && !b.file && a.host_site == b.host_site;
}

Finding finding_make(FindingKind kind, Place place, const char *format, ...) {
  Finding finding = {.kind = kind, .place = place_copy(place), .count = 1};
  finding.is_warning = kind == FINDING_LEAK || kind == FINDING_TIMING || kind == FINDING_PITFALL;
  va_list arguments;
  va_start(arguments, format);
  finding.message = format_list(format, arguments);
  va_end(arguments);
  return finding;
}

void finding_set_other(Finding *finding, Place other) {
  free(finding->other.file);
  finding->other = place_copy(other);
}

void finding_set_remedy(Finding *finding, const char *format, ...) {
  free(finding->remedy);
  va_list arguments;
  va_start(arguments, format);
  finding->remedy = format_list(format, arguments);
  va_end(arguments);
}

void finding_add_note(Finding *finding, Place place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Note note = {.place = place_copy(place), .text = format_list(format, arguments)};
  va_end(arguments);
  *APPEND(finding->notes, finding->note_count) = note;
}

Finding finding_copy(const Finding *finding) {
  Finding copy = finding_make(finding->kind, finding->place, "%s", finding->message);
  copy.is_warning = finding->is_warning;
  copy.other = place_copy(finding->other);
  copy.remedy = copy_or_null(finding->remedy);
  copy.kernel = copy_or_null(finding->kernel);
  copy.count = finding->count;
  copy.element = finding->element;
  for (size_t i = 0; i < finding->note_count; i++)
    finding_add_note(&copy, finding->notes[i].place, "%s", finding->notes[i].text);
  return copy;
}

void finding_free(Finding *finding) {
  for (size_t i = 0; i < finding->note_count; i++) {
    free(finding->notes[i].place.file);
    free(finding->notes[i].text);
  }
  free(finding->notes);
  free(finding->place.file);
  free(finding->other.file);
  free(finding->message);
  free(finding->remedy);
  free(finding->kernel);
  *finding = (Finding){0};
}

static bool have_same_cause(const Finding *a, const Finding *b) {
  if (a->kind != b->kind || a->is_warning != b->is_warning) return false;
  // With no place to tell two causes apart, their wording has to.
  if (!a->place.file && !a->place.host_site && strcmp(a->message, b->message) != 0) return false;
  return (place_equals(a->place, b->place) && place_equals(a->other, b->other)) ||
         (place_equals(a->place, b->other) && place_equals(a->other, b->place));
}

void findings_add(Findings *findings, Finding finding) {
  Finding *last_warning = NULL;
  for (size_t i = 0; i < findings->count; i++) {
    Finding *listed = &findings->items[i];
    if (have_same_cause(listed, &finding)) {
      listed->count += finding.count;
      finding_free(&finding);
      return;
    }
    if (listed->is_warning) last_warning = listed;
  }
  if (findings->count < MAX_FINDINGS) {
    *APPEND(findings->items, findings->count) = finding;
  } else if (last_warning && !finding.is_warning) {
    finding_free(last_warning);
    *last_warning = finding;
  } else {
    finding_free(&finding);
  }
}

void findings_merge(Findings *findings, const Findings *more) {
  for (size_t i = 0; i < more->count; i++) findings_add(findings, finding_copy(&more->items[i]));
}

size_t findings_error_count(const Findings *findings) {
  size_t errors = 0;
  for (size_t i = 0; i < findings->count; i++) errors += !findings->items[i].is_warning;
  return errors;
}

void findings_free(Findings *findings) {
  for (size_t i = 0; i < findings->count; i++) finding_free(&findings->items[i]);
  free(findings->items);
  *findings = (Findings){0};
}

void findings_visit_places(Findings *findings, void (*visit)(Place *place, void *context),
                           void *context) {
  for (size_t i = 0; i < findings->count; i++) {
    Finding *finding = &findings->items[i];
    visit(&finding->place, context);
    visit(&finding->other, context);
    for (size_t n = 0; n < finding->note_count; n++) visit(&finding->notes[n].place, context);
  }
}
