// gpulab new-lab
#include <stdlib.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "grader/cli/labs.h"
#include "grader/lab/lab_ini.h"
#include "grader/os/files.h"
#include "grader/tools/workspace/new_lab.h"

enum { FIRST_OWN_NUMBER = 50 }; // those below are the kit's

// The first folder of GPULAB_LABS, or else a kit that is the user's own. NULL if there is neither.
static char *choose_root(const Paths *paths) {
  StringList roots = own_lab_roots(paths->kit);
  char *kits_labs = path_join(paths->kit, "labs");
  Text ignored = {0};
  char *root = roots.count > 0                    ? copy_string(roots.items[0])
               : can_work_in(kits_labs, &ignored) ? copy_string(paths->kit)
                                                  : NULL;
  text_free(&ignored);
  free(kits_labs);
  list_free(&roots);
  return root;
}

static int add_copy(const Paths *paths, const Lab *model, const char *name) {
  char *root = choose_root(paths);
  if (!root)
    return usage_error("this kit is not yours to add to. Make a folder for your own labs, and name "
                       "it, as in `export " LABS_VARIABLE "=~/my-labs`");
  Text error = {0};
  int status = EXIT_PASSED;
  if (copy_lab(root, model, name, &error))
    printf("Made labs/%s and solutions/%s in %s.\n"
           "docs/writing-a-lab.md says what to edit; `gpulab verify %s` checks it.\n",
           name, name, root, name);
  else
    status = fault_error("%s", text_string(&error));
  text_free(&error);
  free(root);
  return status;
}

static int add_from_model(const Paths *paths, const char *like, const char *name) {
  Text error = {0};
  Catalog model = {0};
  char *minimal = path_join(paths->kit, "common/new-lab/lab");
  bool is_loaded =
      like ? catalog_load(&model, paths->kit, (char *[]){(char *)like}, 1, &error) == CATALOG_LOADED
           : lab_load(APPEND(model.labs, model.count), paths->kit, minimal, &error);
  if (!like) {
    free(model.labs->solution);
    model.labs->solution = path_join(paths->kit, "common/new-lab/working");
  }
  int status = is_loaded ? add_copy(paths, model.labs, name)
               : like    ? usage_error("--like: %s", text_string(&error))
                         : fault_error("%s", text_string(&error));
  free(minimal);
  catalog_free(&model);
  text_free(&error);
  return status;
}

static int add_lab(const Paths *paths, const char *word, const char *like) {
  StringList folders = lab_folders(paths->kit);
  long number = FIRST_OWN_NUMBER;
  int status = EXIT_PASSED;
  for (size_t i = 0; i < folders.count && status == EXIT_PASSED; i++) {
    const char *existing = path_name(folders.items[i]);
    if (lab_answers_to(existing, word)) status = usage_error("there is a lab %s already", existing);
    if (strtol(existing, NULL, 10) >= number) number = strtol(existing, NULL, 10) + 1;
  }
  char *name = format_string("%ld-%s", number, word);
  if (status == EXIT_PASSED) status = add_from_model(paths, like, name);
  free(name);
  list_free(&folders);
  return status;
}

static int new_lab(const Paths *paths, int argc, char **argv) {
  const char *like;
  if (!parse_only_value(argc, argv, "like", &like)) return EXIT_USAGE;
  if (argc - optind != 1 || !is_lab_word(argv[optind]))
    return usage_error("new-lab takes one name of up to 30 lower-case letters, digits and hyphens, "
                       "starting with a letter, as in `gpulab new-lab stencil`");
  return add_lab(paths, argv[optind], like);
}

const Command NEW_LAB_COMMAND = {
    "new-lab", "start a new lab (for authors)",
    "usage: gpulab new-lab NAME [--like LAB]\n\n"
    "Makes labs/NN-NAME and solutions/NN-NAME, as a minimal lab that works. They go into the "
    "first\n"
    "folder of GPULAB_LABS, or else into a kit that is your own. Numbers start at 50.\n\n"
    "  --like LAB     start from a renamed copy of that lab\n\n"
    "Example:\n"
    "  export GPULAB_LABS=~/my-labs\n"
    "  gpulab new-lab stencil\n",
    new_lab};
