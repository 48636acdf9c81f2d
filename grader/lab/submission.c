#include "grader/lab/submission.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/lab/own_headers.h"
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

static char *read_beside(const char *name, const void *folder) {
  char *path = path_join(folder, name);
  Text text = {0}, ignored = {0};
  bool is_read = read_user_text(path, MAX_SOURCE_BYTES, &text, &ignored);
  char *source = is_read ? copy_string(text_string(&text)) : NULL;
  text_free(&ignored);
  text_free(&text);
  free(path);
  return source;
}

static bool read_originals(Submission *submission, const Lab *lab, const char *first_file,
                           HandedInCode *code, Text *error) {
  for (size_t i = 0; i < lab->files.count && error->length == 0; i++) {
    char *path = i == 0 && first_file ? copy_string(first_file)
                                      : path_join(submission->folder, lab->files.items[i]);
    Text source = {0}, cause = {0};
    if (read_user_text(path, MAX_SOURCE_BYTES, &source, &cause)) {
      list_add(&code->names, lab->files.items[i]);
      list_add(&code->texts, text_string(&source));
      if (!submission->first_todo)
        submission->first_todo = describe_todo(path, text_string(&source));
    } else {
      text_append(error, "Cannot read %s: %s.", path, text_string(&cause));
    }
    text_free(&cause);
    text_free(&source);
    free(path);
  }
  if (error->length == 0) add_own_headers(code, lab, read_beside, submission->folder);
  return error->length == 0;
}

static Hash hash_of_files(const HandedInCode *code) {
  Hasher hasher = hash_begin();
  for (size_t i = 0; i < code->names.count; i++) {
    hash_string(&hasher, code->names.items[i]);
    hash_string(&hasher, code->texts.items[i]);
  }
  return hash_end(&hasher);
}

static bool write_copies(const Submission *submission, const HandedInCode *code) {
  if (is_file(submission->snapshot)) unlink(submission->snapshot); // a damaged cache
  // Touching the folder keeps the cache from pruning it.
  bool written =
      make_folders(submission->snapshot) && utimensat(AT_FDCWD, submission->snapshot, NULL, 0) == 0;
  for (size_t i = 0; i < code->names.count && written; i++) {
    char *path = path_join(submission->snapshot, code->names.items[i]), *parent = path_folder(path);
    written = make_folders(parent) &&
              replace_file(path, code->texts.items[i], strlen(code->texts.items[i]));
    free(parent);
    free(path);
  }
  return written;
}

SubmissionStatus submission_take(Submission *submission, const Paths *paths, const Lab *lab,
                                 const char *folder, const char *first_file, Text *error) {
  *submission = (Submission){.folder = copy_string(folder)};
  HandedInCode code = {0};
  SubmissionStatus status = SUBMISSION_UNREADABLE;
  if (read_originals(submission, lab, first_file, &code, error)) {
    submission->hash = hash_of_files(&code);
    submission->snapshot = path_join(paths->cache, submission->hash.hex);
    list_add_all(&submission->notes, &code.notes);
    status = write_copies(submission, &code) ? SUBMISSION_TAKEN : SUBMISSION_FAULT;
    if (status == SUBMISSION_FAULT)
      text_append(error, "Cannot write to %s: %s.", paths->cache, strerror(errno));
  }
  handed_in_code_free(&code);
  return status;
}

Hash submission_hash(const Lab *lab, const char *folder) {
  Submission submission = {.folder = copy_string(folder)};
  HandedInCode code = {0};
  Text ignored = {0};
  read_originals(&submission, lab, NULL, &code, &ignored);
  Hash hash = hash_of_files(&code);
  text_free(&ignored);
  handed_in_code_free(&code);
  submission_free(&submission);
  return hash;
}

void submission_free(Submission *submission) {
  free(submission->folder);
  free(submission->snapshot);
  free(submission->first_todo);
  list_free(&submission->notes);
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
