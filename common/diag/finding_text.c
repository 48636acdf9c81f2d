#include "common/diag/finding_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RENDERED_FINDINGS = 20, WRAP_COLUMNS = 96 };
#define INDENT "  "

static void append_place(Text *text, Place place, const SourceView *view, const char *unknown) {
  if (place_is_known(place))
    source_append_place(text, place.file, place.line, view);
  else
    text_append(text, "%s", unknown);
}

static void append_quote(Text *text, Place place, const SourceView *view) {
  if (place_is_known(place)) source_append_quote(text, place.file, place.line, view);
}

void finding_message(Text *text, const Finding *finding, const SourceView *view) {
  const char *mark = strstr(finding->message, OTHER_PLACE);
  if (!mark) {
    source_append_clean(text, finding->message);
    return;
  }
  char *before = format_string("%.*s", (int)(mark - finding->message), finding->message);
  source_append_clean(text, before);
  free(before);
  append_place(text, finding->other, view, "an unknown line");
  source_append_clean(text, mark + strlen(OTHER_PLACE));
}

void finding_headline(Text *text, const Finding *finding, const SourceView *view) {
  append_place(text, finding->place, view, "(unknown):0");
  text_append(text, ": %s: %s: ", finding_severity(finding), finding_kind_name(finding->kind));
  finding_message(text, finding, view);
}

static void append_note(Text *text, Place place, const char *words, const SourceView *view) {
  if (!place_is_known(place)) return;
  source_append_place(text, place.file, place.line, view);
  text_append(text, ": note: ");
  source_append_clean(text, words);
  text_append(text, "\n");
  append_quote(text, place, view);
}

static void append_paragraph(Text *text, const char *words) {
  Text clean = {0};
  source_append_clean(&clean, words);
  for (const char *rest = text_string(&clean); *rest; rest += strspn(rest, " ")) {
    size_t length = strlen(rest);
    if (length > WRAP_COLUMNS) {
      const char *space = memrchr(rest, ' ', WRAP_COLUMNS);
      length = space ? (size_t)(space - rest) : strcspn(rest, " ");
    }
    text_append(text, INDENT "%.*s\n", (int)length, rest);
    rest += length;
  }
  text_free(&clean);
}

static void append_circumstances(Text *text, const Finding *finding) {
  Text words = {0};
  if (finding->kernel) text_append(&words, "In kernel %s. ", finding->kernel);
  if (finding->count > 1)
    text_append(&words, "This happened %" PRIu64 " times; the first is shown. ", finding->count);
  if (words.length) words.bytes[--words.length] = '\0';
  append_paragraph(text, text_string(&words));
  text_free(&words);
}

static bool has_note_at(const Finding *finding, Place place) {
  for (size_t i = 0; i < finding->note_count; i++)
    if (place_equals(finding->notes[i].place, place)) return true;
  return false;
}

void finding_render(Text *text, const Finding *finding, const SourceView *view) {
  finding_headline(text, finding, view);
  text_append(text, "\n");
  append_quote(text, finding->place, view);
  if (!place_equals(finding->place, finding->other) && !has_note_at(finding, finding->other))
    append_note(text, finding->other,
                finding->kind == FINDING_RACE ? "the other access is here" : "the other line",
                view);
  for (size_t i = 0; i < finding->note_count; i++)
    append_note(text, finding->notes[i].place, finding->notes[i].text, view);
  append_circumstances(text, finding);
  if (finding->remedy) append_paragraph(text, finding->remedy);
}

static void append_count(Text *text, size_t count, const char *noun) {
  text_append(text, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

void findings_render(Text *text, const Findings *findings, const SourceView *view) {
  if (findings->count == 0) return;
  size_t shown = 0;
  for (int warnings = 0; warnings <= 1; warnings++) {
    for (size_t i = 0; i < findings->count && shown < MAX_RENDERED_FINDINGS; i++) {
      if (findings->items[i].is_warning != warnings) continue;
      finding_render(text, &findings->items[i], view);
      text_append(text, "\n");
      shown++;
    }
  }
  size_t errors = findings_error_count(findings), warnings = findings->count - errors;
  text_append(text, "Found ");
  if (errors) append_count(text, errors, "error");
  if (errors && warnings) text_append(text, " and ");
  if (warnings) append_count(text, warnings, "warning");
  if (shown < findings->count) text_append(text, "; the first %zu are shown", shown);
  text_append(text, ".\n");
}
