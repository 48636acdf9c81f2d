#include "grader/course/export/feedback_zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "grader/course/gradebook/entry.h"
#include "grader/course/gradebook/standing.h"
#include "grader/course/intake/names.h"
#include "grader/course/intake/sender.h"
#include "grader/result/result.h"

// Canvas reads the first two numbers of a name as the user and one of their files, so the student's
// name, which may have numbers too, is left out. Moodle reads its own folder's name. NULL for a
// hand-in that came from neither. The caller frees it.
static char *name_in_zip(const json_t *hand_in) {
  const char *id = text_at(hand_in, "id"), *order = text_at(hand_in, "order");
  if (is_from_platform(hand_in, "canvas") && *order)
    return format_string("%s%s_%s_feedback.txt", is_all_digits(id) ? "feedback_" : "", id,
                         order + strspn(order, "0"));
  if (!is_from_platform(hand_in, "moodle") || !starts_with(id, PARTICIPANT_PREFIX)) return NULL;
  char *name = format_string("%s", text_at(hand_in, "name"));
  for (char *at = name; (at = strchr(at, '_'));) *at = ' ';
  char *path = format_string("%s_%s_assignsubmission_file_/feedback.txt", name,
                             id + strlen(PARTICIPANT_PREFIX));
  free(name);
  return path;
}

typedef struct {
  json_t *files; // each text under its name; null where a group's members must not see each other's
  Text *remarks;
} FeedbackZip;

static bool add_feedback(json_t *student, void *context) {
  FeedbackZip *feedback = context;
  const json_t *entry = json_array_get(json_object_get(student, "labs"), 0);
  const json_t *hand_in = json_object_get(entry, "hand_in");
  char *name = name_in_zip(hand_in);
  const char *problem = !name ? "their hand-in has no name that Canvas or Moodle takes back"
                        : is_set_at(entry, "unfinished") || is_set_at(entry, "awaits")
                            ? why_not_final(entry)
                            : NULL;
  if (!problem) {
    Text text = {0};
    render_entry(&text, entry);
    json_t *own = json_string_nocheck(text_string(&text)),
           *shared = json_object_get(feedback->files, name);
    if (shared && !json_equal(shared, own))
      problem = "their group shares one file, but not all that is said in it";
    json_object_set(feedback->files, name, problem ? json_null() : own);
    json_decref(own);
    text_free(&text);
  }
  if (problem && json_is_object(hand_in))
    text_append(feedback->remarks, "%s: left out, as %s\n", student_label(student).text, problem);
  free(name);
  return true;
}

static la_ssize_t append_bytes(struct archive *archive, void *zip, const void *bytes,
                               size_t count) {
  (void)archive;
  text_append_bytes(zip, bytes, count);
  return (la_ssize_t)count;
}

static bool add_file(struct archive *archive, const char *name, const json_t *text) {
  struct archive_entry *header = archive_entry_new();
  archive_entry_set_pathname(header, name);
  archive_entry_set_mode(header, AE_IFREG | S_IRUSR | S_IWUSR);
  archive_entry_set_size(header, (la_int64_t)json_string_length(text));
  archive_entry_set_mtime(header, time(NULL), 0);
  bool is_added =
      archive_write_header(archive, header) == ARCHIVE_OK &&
      archive_write_data(archive, json_string_value(text), json_string_length(text)) >= 0;
  archive_entry_free(header);
  return is_added;
}

static void write_zip(Text *zip, json_t *files, Text *error) {
  locale_t before = use_utf8_locale(); // libarchive takes names in the locale's encoding
  struct archive *archive = archive_write_new();
  archive_write_set_format_zip(archive);
  archive_write_set_bytes_in_last_block(archive, 1);
  bool is_good = archive_write_open(archive, zip, NULL, append_bytes, NULL) == ARCHIVE_OK;
  const char *name;
  json_t *text;
  json_object_foreach (files, name, text)
    is_good = is_good && (json_is_null(text) || add_file(archive, name, text));
  if (!is_good || archive_write_close(archive) != ARCHIVE_OK)
    text_append(error, "cannot make the zip: %s", archive_error_string(archive));
  archive_write_free(archive);
  uselocale(before);
}

bool export_feedback_zip(Text *zip, Gradebook *book, const json_t *labs, Text *remarks,
                         Text *error) {
  if (json_array_size(labs) != 1) {
    text_append(error, "a zip of feedback is for one assignment; name its lab with --lab");
    return false;
  }
  FeedbackZip feedback = {json_object(), remarks};
  gradebook_visit(book, labs, add_feedback, &feedback);
  if (json_object_size(feedback.files) > 0)
    write_zip(zip, feedback.files, error);
  else
    text_append(error, "no final grade is for a hand-in from Canvas or Moodle, so neither would "
                       "know whose a file is. "
                       "Each student's is in the folder feedback/");
  json_decref(feedback.files);
  return error->length == 0;
}
