#include "grader/course/intake/headers.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "grader/course/intake/file_names.h"
#include "grader/lab/own_headers.h"
#include "grader/os/files.h"

typedef struct {
  StringList *notes;
  const Intake *intake;
  const HandIn *hand_in;
  const char *main_path, *main_name; // in the hand-in, and in the lab
  HeadersStatus *status;
} HeaderFinder;

// Windows ignores letter case, and Canvas renames a file that is handed in again.
static bool is_copy_of(const char *path, const char *wanted) {
  size_t folder_length = (size_t)(path_name(wanted) - wanted);
  return (size_t)(path_name(path) - path) == folder_length &&
         strncasecmp(path, wanted, folder_length) == 0 && has_same_extension(path, wanted) &&
         name_likeness(path, path_name(wanted)) == NAME_IS_IT;
}

static const Candidate *find_header(const HeaderFinder *finder, const char *wanted) {
  const HandIn *hand_in = finder->hand_in;
  const Candidate *found = NULL, *rival = NULL;
  for (size_t i = 0; i < hand_in->count + hand_in->header_count; i++) {
    const Candidate *file =
        i < hand_in->count ? &hand_in->files[i] : &hand_in->headers[i - hand_in->count];
    if (file->problem || !is_copy_of(file->path, wanted)) continue;
    if (strcmp(file->path, wanted) == 0) return file;
    if (found && strcmp(found->hash.hex, file->hash.hex) != 0) rival = file;
    if (!found) found = file;
  }
  if (!rival) return found;
  if (*finder->status == HEADERS_ADDED) *finder->status = HEADERS_AMBIGUOUS;
  list_add_format(finder->notes, "%s and %s differ, and either could be %s. Keep only one.",
                  found->path, rival->path, path_name(wanted));
  return NULL;
}

static const Candidate *find_beside_main(const HeaderFinder *finder, const char *relative) {
  char *from = path_join("/", finder->main_path), *wanted = path_beside(from, relative);
  const Candidate *file = find_header(finder, wanted + 1);
  free(wanted);
  free(from);
  return file;
}

static char *read_header(const char *name, const void *context) {
  const HeaderFinder *finder = context;
  Text relative = {0};
  for (const char *at = finder->main_name; (at = strchr(at, '/')); at++)
    text_append(&relative, "../");
  text_append(&relative, "%s", name);
  const Candidate *file = find_beside_main(finder, relative.bytes);
  // Files that are uploaded one by one lose their folders.
  if (!file && strchr(finder->main_name, '/')) file = find_beside_main(finder, path_name(name));
  char *text = file ? intake_text(finder->intake, file) : NULL;
  if (file && !text) *finder->status = HEADERS_SPOOL_UNREADABLE;
  text_free(&relative);
  return text;
}

HeadersStatus add_headers(json_t *files, StringList *notes, const Intake *intake,
                          const HandIn *hand_in, const Lab *lab, const Candidate *main_file) {
  HandedInCode code = {0};
  const char *name;
  json_t *text;
  json_object_foreach (files, name, text) {
    list_add(&code.names, name);
    list_add(&code.texts, json_string_value(text));
  }
  HeadersStatus status = HEADERS_ADDED;
  add_own_headers(&code, lab, read_header,
                  &(HeaderFinder){notes, intake, hand_in, main_file->path,
                                  json_object_iter_key(json_object_iter(files)), &status});
  for (size_t i = 0; i < code.names.count; i++)
    json_object_set_new(files, code.names.items[i], json_string_nocheck(code.texts.items[i]));
  list_add_all(notes, &code.notes);
  handed_in_code_free(&code);
  return status;
}
