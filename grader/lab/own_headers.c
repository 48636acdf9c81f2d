#include "grader/lab/own_headers.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/os/includes.h"
#include "grader/os/user_text.h"

// From a lab's folder in a workspace.
static const char COPY_OF_GPULAB_H[] = "../../common/include/gpulab.h";

typedef struct {
  HandedInCode *code;
  const Lab *lab;
  CodeReader *read;
  const void *context;
} HeaderSearch;

// Returns whether there is a file at `path`, which it frees.
static bool compare_with_given(const HeaderSearch *search, const char *name, char *path) {
  char *own = NULL;
  Text text = {0}, ignored = {0};
  bool is_given = read_user_text(path, MAX_SOURCE_BYTES, &text, &ignored);
  if (is_given) own = search->read(name, search->context);
  if (own && strcmp(hash_of_code(own).hex, hash_of_code(text_string(&text)).hex) != 0) {
    char *note =
        format_string("Your copy of %s differs from the kit's, and was not used. Keep your "
                      "own code in %s, or in a header of your own beside it.",
                      path_name(name), search->lab->files.items[0]);
    list_add_new(&search->code->notes, note);
    free(note);
  }
  text_free(&ignored);
  text_free(&text);
  free(own);
  free(path);
  return is_given;
}

static char *shared_header(const Lab *lab, const char *name) {
  return format_string("%s/common/include/%s", lab->kit, name);
}

// `included` as a path from the lab's folder, or NULL if it leads out of there.
static char *name_within(const char *includer, const char *included) {
  char *from = format_string("/kit/lab/%s", includer), *path = path_beside(from, included);
  const char *within = path_below(path, "/kit/lab");
  char *name = within ? copy_string(within) : NULL;
  free(path);
  free(from);
  return name;
}

static void follow_include(const HeaderSearch *search, const char *name) {
  HandedInCode *code = search->code;
  char *text = NULL;
  if (!list_contains(&code->names, name) &&
      !compare_with_given(search, name, path_join(search->lab->folder, name)) &&
      !compare_with_given(search, name, shared_header(search->lab, name)) &&
      code->names.count < search->lab->files.count + MAX_OWN_HEADERS)
    text = search->read(name, search->context);
  if (text) {
    list_add(&code->names, name);
    list_add(&code->texts, text);
  }
  free(text);
}

static void follow_from(const HeaderSearch *search, const char *includer, const char *included) {
  char *name = name_within(includer, included);
  if (name) follow_include(search, name);
  free(name);
}

static void follow_in_search_path(const HeaderSearch *search, const char *included) {
  const StringList *folders = &search->lab->flags.include_folders;
  follow_from(search, "any", included);
  for (size_t i = 0; i < folders->count; i++) {
    char *inside = format_string("%s/any", folders->items[i]);
    follow_from(search, inside, included);
    free(inside);
  }
}

void add_own_headers(HandedInCode *code, const Lab *lab, CodeReader *read, const void *context) {
  HeaderSearch search = {code, lab, read, context};
  for (size_t i = 0; i < code->names.count; i++) {
    CodeReferences references = references_in_source(code->texts.items[i]);
    for (size_t j = 0; j < references.includes.count; j++) {
      follow_from(&search, code->names.items[i], references.includes.items[j]);
      if (lab_is_project(lab)) follow_in_search_path(&search, references.includes.items[j]);
    }
    code_references_free(&references);
  }
  compare_with_given(&search, COPY_OF_GPULAB_H, shared_header(lab, "gpulab.h"));
}

void handed_in_code_free(HandedInCode *code) {
  list_free(&code->names);
  list_free(&code->texts);
  list_free(&code->notes);
}
