#include "common/diag/finding_json.h"

#include <string.h>

#include "common/base/memory.h"
#include "common/diag/finding_text.h"
#include "common/diag/json_values.h"

static json_t *place_to_json(Place place) {
  return json_pack("{s:o, s:I, s:I}", "file", report_json_string(place.file), "line",
                   (json_int_t)place.line, "host_site", (json_int_t)place.host_site);
}

static json_t *common_members(const Finding *finding, const char *file, const char *message,
                              const char *remedy) {
  return json_pack("{s:s, s:s, s:o, s:I, s:o, s:o, s:I}", "kind", finding_kind_name(finding->kind),
                   "severity", finding_severity(finding), "file", report_json_string(file), "line",
                   (json_int_t)finding->place.line, "message", report_json_string(message),
                   "remedy", report_json_string(remedy), "count", (json_int_t)finding->count);
}

static const char *or_null(const Text *text) { return text->length ? text->bytes : NULL; }

static json_t *render_json(const Finding *finding, const SourceView *view) {
  Text file = {0}, message = {0}, remedy = {0}, whole = {0};
  if (place_is_known(finding->place)) source_append_name(&file, finding->place.file, view);
  finding_message(&message, finding, view);
  if (finding->remedy) source_append_clean(&remedy, finding->remedy);
  finding_render(&whole, finding, view);
  json_t *object = common_members(finding, or_null(&file), or_null(&message), or_null(&remedy));
  json_object_set_new(object, "text", report_json_string(whole.bytes));
  text_free(&file);
  text_free(&message);
  text_free(&remedy);
  text_free(&whole);
  return object;
}

json_t *findings_render_json(const Findings *findings, const SourceView *view) {
  json_t *array = json_array();
  for (size_t i = 0; i < findings->count; i++)
    json_array_append_new(array, render_json(&findings->items[i], view));
  return array;
}

static json_t *finding_to_json(const Finding *finding) {
  json_t *notes = json_array();
  for (size_t i = 0; i < finding->note_count; i++)
    json_array_append_new(notes,
                          json_pack("{s:o, s:o}", "place", place_to_json(finding->notes[i].place),
                                    "text", report_json_string(finding->notes[i].text)));
  json_t *object = common_members(finding, finding->place.file, finding->message, finding->remedy);
  json_object_set_new(object, "host_site", json_integer(finding->place.host_site));
  json_object_set_new(object, "other", place_to_json(finding->other));
  json_object_set_new(object, "kernel", report_json_string(finding->kernel));
  json_object_set_new(object, "notes", notes);
  return object;
}

json_t *findings_to_json(const Findings *findings) {
  json_t *array = json_array();
  for (size_t i = 0; i < findings->count; i++)
    json_array_append_new(array, finding_to_json(&findings->items[i]));
  return array;
}

static char *copy_member(const json_t *object, const char *key) {
  const char *string = json_string_value(json_object_get(object, key));
  return string ? copy_string(string) : NULL;
}

static bool read_place(const json_t *object, Place *place) {
  uint64_t line, host_site;
  if (!report_read_count(json_object_get(object, "line"), UINT32_MAX, &line) ||
      !report_read_count(json_object_get(object, "host_site"), UINT32_MAX, &host_site))
    return false;
  *place = (Place){copy_member(object, "file"), (uint32_t)line, (uint32_t)host_site};
  return true;
}

static bool read_kind(const char *name, FindingKind *kind) {
  for (*kind = 0; name && *kind < FINDING_KIND_COUNT; (*kind)++)
    if (strcmp(name, finding_kind_name(*kind)) == 0) return true;
  return false;
}

static bool read_notes(const json_t *array, Finding *finding) {
  for (size_t i = 0; i < json_array_size(array); i++) {
    const json_t *object = json_array_get(array, i);
    Note *note = APPEND(finding->notes, finding->note_count);
    note->text = copy_member(object, "text");
    if (!note->text || !read_place(json_object_get(object, "place"), &note->place)) return false;
  }
  return json_is_array(array);
}

static bool read_finding(const json_t *object, Finding *finding) {
  const char *severity = json_string_value(json_object_get(object, "severity"));
  finding->is_warning = severity && strcmp(severity, "warning") == 0;
  finding->message = copy_member(object, "message");
  finding->remedy = copy_member(object, "remedy");
  finding->kernel = copy_member(object, "kernel");
  return severity && finding->message &&
         read_kind(json_string_value(json_object_get(object, "kind")), &finding->kind) &&
         read_place(object, &finding->place) &&
         read_place(json_object_get(object, "other"), &finding->other) &&
         read_notes(json_object_get(object, "notes"), finding) &&
         report_read_count(json_object_get(object, "count"), INT64_MAX, &finding->count);
}

bool findings_from_json(const json_t *array, Findings *findings) {
  for (size_t i = 0; i < json_array_size(array); i++) {
    Finding finding = {0};
    if (!read_finding(json_array_get(array, i), &finding)) {
      finding_free(&finding);
      return false;
    }
    findings_add(findings, finding);
  }
  return json_is_array(array);
}
