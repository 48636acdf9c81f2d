#include "grader/course/intake/unpack.h"

#include <errno.h>
#include <string.h>

#include "grader/course/intake/choice.h"
#include "grader/os/files.h"

static bool unpack_lab(const Intake *intake, const Lab *lab, bool is_only_lab, const char *folder,
                       json_t *notes) {
  Choice choice;
  char *lab_folder = path_join(folder, lab->name);
  bool is_good = choose_files(&choice, intake, &intake->hand_ins[0], lab, is_only_lab, NULL) &&
                 (!choice.files || write_chosen_files(choice.files, lab_folder));
  json_object_set_new(notes, lab->name, choice_notes(&choice));
  choice_free(&choice);
  free(lab_folder);
  return is_good;
}

json_t *unpack_hand_in(const char *path, const char *kit, const Catalog *labs, const char *folder,
                       Text *error) {
  Catalog all;
  Intake intake = {0};
  json_t *notes = json_object();
  bool is_good = catalog_load(&all, kit, NULL, 0, error) == CATALOG_LOADED &&
                 intake_one(&intake, &all, path, error);
  for (size_t i = 0; i < labs->count && is_good; i++) {
    is_good = unpack_lab(&intake, &labs->labs[i], labs->count == 1, folder, notes);
    if (!is_good) text_append(error, "cannot write to %s: %s", folder, strerror(errno));
  }
  intake_free(&intake);
  catalog_free(&all);
  if (!is_good) json_decref(notes);
  return is_good ? notes : NULL;
}
