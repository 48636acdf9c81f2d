// gpulab new-lab
#include <stdlib.h>

#include "common/base/exit_status.h"
#include "grader/cli/labs.h"
#include "grader/tools/workspace/new_lab.h"

// By default, the first lab that has all four parts.
static const Lab *choose_model(const Catalog *catalog, const char *like) {
  for (size_t i = 0; i < catalog->count; i++) {
    const Lab *lab = &catalog->labs[i];
    if (like ? lab_answers_to(lab->name, like)
             : lab->points[PART_EFFICIENT] > 0 && lab->points[PART_FAST] > 0)
      return lab;
  }
  return like ? NULL : &catalog->labs[0];
}

static int add_lab(const Paths *paths, const Catalog *catalog, const char *word, const char *like) {
  long last_number = 0;
  for (size_t i = 0; i < catalog->count; i++) {
    const char *existing = catalog->labs[i].name;
    if (lab_answers_to(existing, word)) return usage_error("there is a lab %s already", existing);
    if (strtol(existing, NULL, 10) > last_number) last_number = strtol(existing, NULL, 10);
  }
  const Lab *model = choose_model(catalog, like);
  if (!model) return usage_error("--like %s: there is no such lab", like);
  char *name = format_string("%02ld-%s", last_number + 1, word);
  Text error = {0};
  int status = EXIT_PASSED;
  if (copy_lab(paths->kit, model, name, &error))
    printf("Made labs/%s and solutions/%s, as a copy of %s.\n"
           "docs/writing-a-lab.md says what to edit; `gpulab verify %s` checks it.\n",
           name, name, model->name, word);
  else
    status = fault_error("%s", text_string(&error));
  text_free(&error);
  free(name);
  return status;
}

static int new_lab(const Paths *paths, int argc, char **argv) {
  const char *like;
  if (!parse_only_value(argc, argv, "like", &like)) return EXIT_USAGE;
  if (argc - optind != 1 || !is_lab_word(argv[optind]))
    return usage_error("new-lab takes one name of up to 30 lower-case letters, digits and hyphens, "
                       "starting with a letter, as in `gpulab new-lab stencil`");
  Catalog catalog;
  int status = load_all_labs(&catalog, paths);
  if (status == EXIT_PASSED) status = add_lab(paths, &catalog, argv[optind], like);
  catalog_free(&catalog);
  return status;
}

const Command NEW_LAB_COMMAND = {
    "new-lab", "start a new lab (for authors)",
    "usage: gpulab new-lab NAME [--like LAB]\n\n"
    "Adds labs/NN-NAME and solutions/NN-NAME to the kit, as a renamed copy of a lab that works.\n\n"
    "  --like LAB     the lab to copy (default: the first that has all four parts)\n\n"
    "Example:\n"
    "  gpulab new-lab stencil\n",
    new_lab};
