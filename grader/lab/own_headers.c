#include "grader/lab/own_headers.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/os/includes.h"
#include "grader/os/user_text.h"

// From a lab's folder, in the kit and in a workspace alike.
#define SHARED_HEADERS "../../common/include"

typedef struct {
  HandedInCode *code;
  const Lab *lab;
  CodeReader *read;
  const void *context;
} HeaderSearch;

// Returns whether the kit has `given`, which is a path from the lab's folder.
static bool compare_with_given(const HeaderSearch *search, const char *name, const char *given) {
  char *path = path_join(search->lab->folder, given), *own = NULL;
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
  char *shared = path_join(SHARED_HEADERS, name), *text = NULL;
  if (!list_contains(&code->names, name) && !compare_with_given(search, name, name) &&
      !compare_with_given(search, name, shared) &&
      code->names.count < search->lab->files.count + MAX_OWN_HEADERS)
    text = search->read(name, search->context);
  if (text) {
    list_add(&code->names, name);
    list_add(&code->texts, text);
  }
  free(text);
  free(shared);
}

void add_own_headers(HandedInCode *code, const Lab *lab, CodeReader *read, const void *context) {
  HeaderSearch search = {code, lab, read, context};
  for (size_t i = 0; i < code->names.count; i++) {
    CodeReferences references = references_in_source(code->texts.items[i]);
    for (size_t j = 0; j < references.includes.count; j++) {
      char *name = name_within(code->names.items[i], references.includes.items[j]);
      if (name) follow_include(&search, name);
      free(name);
    }
    code_references_free(&references);
  }
  compare_with_given(&search, SHARED_HEADERS "/gpulab.h", SHARED_HEADERS "/gpulab.h");
}

void handed_in_code_free(HandedInCode *code) {
  list_free(&code->names);
  list_free(&code->texts);
  list_free(&code->notes);
}
