#include "grader/lab/submission.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/os/user_text.h"

// The marker's comment, which may go on over the following comment lines.
static char *describe_todo(const char *path, const char *source) {
  const char *marker = strstr(source, "// TODO");
  if (!marker) return NULL;
  int line = 1;
  for (const char *at = source; at < marker; at++) line += *at == '\n';
  Text todo = {0}, clean = {0};
  text_append(&todo, "%s:%d:", path, line);
  enum { MAX_LINES = 4, MAX_LINE_BYTES = 200 };
  const char *comment = marker;
  for (int i = 0; i < MAX_LINES && starts_with(comment, "// "); i++) {
    if (i > 0 && starts_with(comment, "// TODO")) break;
    size_t length = strcspn(comment, "\n");
    text_append(&todo, "%.*s", (int)(length < MAX_LINE_BYTES ? length : MAX_LINE_BYTES) - 2,
                comment + 2);
    comment += length + (comment[length] == '\n');
    comment += strspn(comment, " \t");
  }
  source_append_clean(&clean, text_string(&todo));
  text_free(&todo);
  return text_release(&clean);
}

static bool read_originals(Submission *submission, const Lab *lab, const char *first_file,
                           StringList *sources, Text *error) {
  for (size_t i = 0; i < lab->files.count && error->length == 0; i++) {
    char *path = i == 0 && first_file ? copy_string(first_file)
                                      : path_join(submission->folder, lab->files.items[i]);
    Text source = {0}, cause = {0};
    if (read_user_text(path, MAX_SOURCE_BYTES, &source, &cause)) {
      list_add(sources, text_string(&source));
      if (!submission->first_todo)
        submission->first_todo = describe_todo(path, text_string(&source));
    } else {
      text_append(error, "Cannot read %s: %s.", path, text_string(&cause));
    }
    text_free(&cause);
    text_free(&source);
    free(path);
  }
  return error->length == 0;
}

static bool write_copies(const Submission *submission, const Lab *lab, const StringList *sources) {
  if (is_file(submission->snapshot)) unlink(submission->snapshot); // a damaged cache
  // Touching the folder keeps the cache from pruning it.
  bool written =
      make_folders(submission->snapshot) && utimensat(AT_FDCWD, submission->snapshot, NULL, 0) == 0;
  for (size_t i = 0; i < sources->count && written; i++) {
    char *path = path_join(submission->snapshot, lab->files.items[i]);
    written = replace_file(path, sources->items[i], strlen(sources->items[i]));
    free(path);
  }
  return written;
}

SubmissionStatus submission_take(Submission *submission, const Paths *paths, const Lab *lab,
                                 const char *folder, const char *first_file, Text *error) {
  *submission = (Submission){.folder = copy_string(folder)};
  StringList sources = {0};
  SubmissionStatus status = SUBMISSION_UNREADABLE;
  if (read_originals(submission, lab, first_file, &sources, error)) {
    Hasher hasher = hash_begin();
    for (size_t i = 0; i < sources.count; i++) {
      hash_string(&hasher, lab->files.items[i]);
      hash_string(&hasher, sources.items[i]);
    }
    submission->hash = hash_end(&hasher);
    submission->snapshot = path_join(paths->cache, submission->hash.hex);
    status = write_copies(submission, lab, &sources) ? SUBMISSION_TAKEN : SUBMISSION_FAULT;
    if (status == SUBMISSION_FAULT)
      text_append(error, "Cannot write to %s: %s.", paths->cache, strerror(errno));
  }
  list_free(&sources);
  return status;
}

void submission_free(Submission *submission) {
  free(submission->folder);
  free(submission->snapshot);
  free(submission->first_todo);
  *submission = (Submission){0};
}

SourceView submission_view(const Submission *submission) {
  return (SourceView){.directory = submission->snapshot, .shown_as = submission->folder};
}

static void quote_line(const Submission *submission, const char *start, size_t length,
                       Text *quoted) {
  enum { MAX_LINE_BYTES = 600 };
  char *line =
      format_string("%.*s", (int)(length < MAX_LINE_BYTES ? length : MAX_LINE_BYTES), start);
  char *rest = line;
  for (char *copy; (copy = strstr(rest, submission->snapshot));) {
    *copy = '\0';
    source_append_clean(quoted, rest);
    source_append_clean(quoted, submission->folder);
    rest = copy + strlen(submission->snapshot);
  }
  source_append_clean(quoted, rest);
  text_append(quoted, "\n");
  free(line);
}

void submission_quote_output(const Submission *submission, const char *output, Text *quoted) {
  enum { FIRST_LINES = 30, LAST_LINES = 8 };
  size_t line_count = 0;
  for (const char *at = output; *at; at++) line_count += *at == '\n' || !at[1];
  for (size_t line = 0; *output; line++) {
    size_t length = strcspn(output, "\n");
    if (line < FIRST_LINES || line + LAST_LINES >= line_count)
      quote_line(submission, output, length, quoted);
    else if (line == FIRST_LINES)
      text_append(quoted, "[%zu lines left out]\n", line_count - FIRST_LINES - LAST_LINES);
    output += length + (output[length] == '\n');
  }
}
