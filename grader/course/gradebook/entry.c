#include "grader/course/gradebook/entry.h"

#include <string.h>

#include "grader/render/terminal/feedback.h"
#include "grader/result/result.h"

Label student_label(const json_t *student) {
  const char *id = text_at(student, "id"), *name = text_at(student, "name");
  Label label;
  if (!*name || strcmp(id, name) == 0)
    snprintf(label.text, sizeof label.text, "%s", id);
  else
    snprintf(label.text, sizeof label.text, "%s (%s)", name, id);
  return label;
}

bool is_in_state(const json_t *entry, const char *state) {
  return strcmp(is_set_at(entry, "state") ? text_at(entry, "state") : "graded", state) == 0;
}

void add_note(json_t *entry, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  json_array_append_new(json_object_get(entry, "intake"), json_vsprintf(format, arguments));
  va_end(arguments);
}

Label grade_label(const json_t *entry) {
  Label label;
  if (is_set_at(entry, "points"))
    snprintf(label.text, sizeof label.text, "%g/%g", number_at(entry, "points"),
             number_at(entry, "max_points"));
  else
    snprintf(label.text, sizeof label.text, "%s",
             is_set_at(entry, "excused") ? "excused" : text_at(entry, "verdict"));
  return label;
}

const char *why_not_final(const json_t *entry) {
  if (is_set_at(entry, "excused")) return NULL;
  if (is_set_at(entry, "unfinished")) return "there is no grade yet";
  if (is_set_at(entry, "awaits")) return text_at(entry, "awaits");
  if (!is_set_at(entry, "points"))
    return is_set_at(entry, "handed_in") ? "what was handed in has no grade" : NULL;
  bool could_gain = number_at(entry, "points") < number_at(entry, "max_points");
  return could_gain && is_set_at(entry, "contested") ? "another hand-in may be theirs" : NULL;
}

char *join_sentences(const json_t *entry, const char *key) {
  const json_t *sentences = json_object_get(entry, key);
  Text joined = {0};
  for (size_t i = 0; i < json_array_size(sentences); i++) {
    const char *sentence = json_string_value(json_array_get(sentences, i));
    text_append(&joined, "%s%s", i > 0 ? " " : "", sentence ? sentence : "");
  }
  return text_release(&joined);
}

void render_entry(Text *text, const json_t *entry) {
  render_heading(text, entry, &PLAIN_PALETTE);
  char *notes = join_sentences(entry, "intake");
  append_wrapped(text, 2, notes);
  if (is_set_at(entry, "comment")) text_append(text, "  From the instructor:\n");
  append_wrapped(text, 4, text_at(entry, "comment"));
  if (is_in_state(entry, "graded")) {
    render_diagnostics(text, entry);
    render_details(text, entry, &PLAIN_PALETTE);
  } else if (is_in_state(entry, "pending")) {
    append_wrapped(text, 2, "This has not been graded yet.");
  } else if (!*notes) {
    append_wrapped(text, 2, "Nothing was handed in.");
  }
  free(notes);
}
