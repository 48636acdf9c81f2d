#include "grader/tools/workspace/new_lab.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/lab/contents.h"
#include "grader/os/files.h"

static const char HANDOUT[] =
    "What the student will learn, which file they edit, and how it is graded.\n";

bool is_lab_word(const char *word) {
  enum { MAX_LETTERS = 30 };
  return islower((unsigned char)word[0]) && strlen(word) <= MAX_LETTERS &&
         !word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

// Pairs of old and new text; the first that fits at a place is used.
static char *renamed(const char *text, const StringList *pairs) {
  Text result = {0};
  while (*text) {
    size_t pair = 0;
    while (pair < pairs->count && !starts_with(text, pairs->items[pair])) pair += 2;
    if (pair < pairs->count) {
      text_append(&result, "%s", pairs->items[pair + 1]);
      text += strlen(pairs->items[pair]);
    } else {
      text_append_bytes(&result, text++, 1);
    }
  }
  return text_release(&result);
}

static bool copy_file(const char *from, const char *to, const StringList *pairs) {
  Text contents = {0};
  bool copied = read_file(from, SIZE_MAX, &contents);
  char *text = renamed(text_string(&contents), pairs);
  bool is_text = strlen(text_string(&contents)) == contents.length; // unlike a figure
  copied = copied && create_file(to, is_text ? text : contents.bytes,
                                 is_text ? strlen(text) : contents.length, 0666);
  free(text);
  text_free(&contents);
  return copied;
}

// A benchmark's yardstick belongs to the model's own problem, so it stays behind.
static bool copy_entries(const char *from, const char *to, const StringList *pairs) {
  StringList entries = {0};
  list_folder(from, "", &entries);
  bool copied = true;
  for (size_t i = 0; i < entries.count && copied; i++) {
    const char *entry = entries.items[i];
    char *name = renamed(path_name(entry), pairs), *target = path_join(to, name);
    if (is_folder(entry))
      copied = make_folders(target) && copy_entries(entry, target, pairs);
    else if (!starts_with(name, "bench.") && !is_by_product(entry))
      copied = copy_file(entry, target, pairs);
    free(target);
    free(name);
  }
  list_free(&entries);
  return copied;
}

static StringList renaming(const Lab *model, const char *name) {
  int digits = (int)strcspn(name, "-"), model_digits = (int)strcspn(model->name, "-");
  const char *word = name + digits + 1;
  char *identifier = copy_string(word);
  for (char *hyphen; (hyphen = strchr(identifier, '-'));) *hyphen = '_';
  StringList pairs = {0};
  list_add(&pairs, model->title);
  list_add(&pairs, word);
  list_add_format(&pairs, "Lab %.*s", model_digits, model->name);
  list_add_format(&pairs, "Lab %.*s", digits, name);
  list_add_format(&pairs, "gpulab grade %ld", strtol(model->name, NULL, 10));
  list_add_format(&pairs, "gpulab grade %s", word);
  if (model->header) {
    list_add_format(&pairs, "%.*s", (int)strcspn(model->header, "."), model->header);
    list_add(&pairs, identifier);
  }
  free(identifier);
  return pairs;
}

static bool make_new_folder(const char *path) {
  char *parent = path_folder(path);
  bool is_made = make_folders(parent) && mkdir(path, 0777) == 0;
  free(parent);
  return is_made;
}

bool copy_lab(const char *root, const Lab *model, const char *name, Text *error) {
  char *lab = format_string("%s/labs/%s", root, name), *handout_path = path_join(lab, "README.md");
  char *solution = format_string("%s/solutions/%s", root, name);
  char *handout = format_string("# Lab %s\n\n%s", name, HANDOUT);
  StringList pairs = renaming(model, name);
  bool made_lab = is_folder(model->solution) && make_new_folder(lab);
  bool made_solution = made_lab && make_new_folder(solution);
  bool copied = made_solution && copy_entries(model->folder, lab, &pairs) &&
                copy_entries(model->solution, solution, &pairs) &&
                write_file(handout_path, handout, strlen(handout));
  if (!copied) {
    text_append(error, "cannot copy %s and its solution to %s: %s", model->name, name,
                strerror(errno));
    if (made_lab) remove_tree(lab);
    if (made_solution) remove_tree(solution);
  }
  list_free(&pairs);
  free(handout);
  free(solution);
  free(handout_path);
  free(lab);
  return copied;
}
