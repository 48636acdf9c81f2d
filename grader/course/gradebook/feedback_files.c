#include "grader/course/gradebook/feedback_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/course/gradebook/entry.h"
#include "grader/course/gradebook/labs.h"
#include "grader/course/gradebook/standing.h"
#include "grader/os/files.h"
#include "grader/os/hash.h"
#include "grader/result/result.h"

enum { MAX_FEEDBACK_BYTES = 16 << 20 };

typedef struct {
  Gradebook *book;
  char *folder;
  StringList *remarks;
  json_t *current; // the names of this run's files
} FeedbackFolder;

void render_feedback(Text *text, const json_t *student) {
  text_append(text, "%s\n", student_label(student).text);
  const json_t *entries = json_object_get(student, "labs");
  for (size_t i = 0; i < json_array_size(entries); i++) {
    text_append(text, "\n");
    render_entry(text, json_array_get(entries, i));
  }
}

static Hash hash_of_text(const char *text) {
  Hasher hasher = hash_begin();
  hash_string(&hasher, text);
  return hash_end(&hasher);
}

// Any id gives a harmless name, and two ids never give the same.
static char *file_stem(const char *id) {
  enum { MAX_BYTES = 100, HASH_DIGITS = 8 };
  char *safe = copy_string(id);
  size_t length = strlen(safe) < MAX_BYTES ? strlen(safe) : MAX_BYTES;
  while ((safe[length] & 0xc0) == 0x80) length--; // not in the middle of a character
  safe[length] = '\0';
  for (char *at = safe; *at; at++)
    if (strchr("/\\:*?\"<>|$`'&;!", *at) || (at == safe && strchr(".-~", *at))) *at = '_';
  if (strcmp(safe, id) == 0) return safe;
  char *stem = format_string("%s-%.*s", safe, HASH_DIGITS, hash_of_text(id).hex);
  free(safe);
  return stem;
}

typedef enum {
  FILE_IS_ABSENT,
  FILE_IS_OURS,
  FILE_IS_UNRECORDED, // format 1 kept no hashes, so it may have been edited
  FILE_IS_THEIRS,
} Authorship;

static Authorship author_of(const FeedbackFolder *feedback, const char *path, Text *contents) {
  if (!path_exists(path)) return FILE_IS_ABSENT;
  if (!read_file(path, MAX_FEEDBACK_BYTES, contents)) return FILE_IS_THEIRS;
  json_t *row =
      gradebook_row(feedback->book,
                    "SELECT count(*) AS known, count(hash) AS hashed, max(hash = ?) AS fits"
                    " FROM feedback WHERE name = ?",
                    "[ss]", hash_of_text(text_string(contents)).hex, path_name(path));
  Authorship author = integer_at(row, "fits")                                  ? FILE_IS_OURS
                      : integer_at(row, "known") && !integer_at(row, "hashed") ? FILE_IS_UNRECORDED
                                                                               : FILE_IS_THEIRS;
  json_decref(row);
  return author;
}

static bool fail(FeedbackFolder *feedback) {
  if (gradebook_is_good(feedback->book))
    text_append(&feedback->book->error, "cannot write to %s: %s", feedback->folder,
                strerror(errno));
  return false;
}

// Returns false if the name is someone else's file.
static bool write_as(FeedbackFolder *feedback, const char *name, const Text *text) {
  char *path = path_join(feedback->folder, name), *spare = format_string("%s.earlier", path);
  Text before = {0};
  Authorship author = author_of(feedback, path, &before);
  bool is_current =
      author != FILE_IS_ABSENT && strcmp(text_string(&before), text_string(text)) == 0;
  if (author == FILE_IS_UNRECORDED && !is_current &&
      !create_file(spare, text_string(&before), before.length, S_IRUSR | S_IWUSR))
    author = FILE_IS_THEIRS;
  bool is_free = is_current || author != FILE_IS_THEIRS;
  if (is_free && (!is_current || author != FILE_IS_OURS))
    gradebook_run(feedback->book, "INSERT INTO feedback VALUES (?, ?)", "[ss]", name,
                  hash_of_text(text_string(text)).hex);
  if (is_free && !is_current && gradebook_is_good(feedback->book) &&
      !replace_file_with_mode(path, text_string(text), text->length, S_IRUSR | S_IWUSR))
    fail(feedback);
  json_object_set_new(feedback->current, name, json_true());
  text_free(&before);
  free(spare);
  free(path);
  return is_free;
}

static bool write_students_file(json_t *student, void *context) {
  FeedbackFolder *feedback = context;
  Text text = {0};
  render_feedback(&text, student);
  char *stem = file_stem(text_at(student, "id")), *name = format_string("%s.txt", stem);
  int tries = 1;
  for (; !write_as(feedback, name, &text) && gradebook_is_good(feedback->book); tries++) {
    free(name);
    name = format_string("%s.txt.%d", stem, tries);
  }
  if (tries > 1)
    list_add_format(feedback->remarks, "%s.txt is not as gpulab wrote it, so it stays; see %s.",
                    stem, name);
  free(name);
  free(stem);
  text_free(&text);
  return gradebook_is_good(feedback->book);
}

// A file outlives its name when its work turns out to be someone else's.
static void remove_outdated(FeedbackFolder *feedback) {
  StringList paths = {0};
  list_folder(feedback->folder, "", &paths);
  for (size_t i = 0; i < paths.count; i++) {
    Text contents = {0};
    if (!json_object_get(feedback->current, path_name(paths.items[i])) &&
        ends_with(paths.items[i], ".txt") &&
        author_of(feedback, paths.items[i], &contents) == FILE_IS_OURS)
      unlink(paths.items[i]);
    text_free(&contents);
  }
  list_free(&paths);
}

bool write_feedback_files(Gradebook *book, const char *out, StringList *remarks) {
  FeedbackFolder feedback = {book, path_join(out, "feedback"), remarks, json_object()};
  if (!make_private_folder(feedback.folder)) fail(&feedback);
  // Each hash is committed before its file is written, so that a kill cannot disown a file. Losing
  // one to a power cut would only leave a file alone, which is not worth a wait for the disk.
  gradebook_run(book, "PRAGMA synchronous = OFF", "[]");
  json_t *labs = gradebook_labs(book);
  if (gradebook_visit(book, labs, write_students_file, &feedback)) remove_outdated(&feedback);
  gradebook_run(book, "PRAGMA synchronous = FULL", "[]");
  json_decref(labs);
  json_decref(feedback.current);
  free(feedback.folder);
  return gradebook_is_good(book);
}
