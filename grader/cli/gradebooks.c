#include "grader/cli/gradebooks.h"

#include "common/base/exit_status.h"
#include "grader/course/gradebook/course.h"
#include "grader/course/gradebook/labs.h"
#include "grader/os/errors.h"
#include "grader/os/user_text.h"
#include "grader/result/result.h"

int open_class_folder(Gradebook *book, const Paths *paths, const char *folder, GradebookUse use) {
  *book = (Gradebook){0};
  if (!gradebook_exists(folder))
    return usage_error("%s holds no gradebook; give the --out folder of `gpulab class`", folder);
  Text error = {0};
  if ((use == FOR_WRITING ? gradebook_open : gradebook_open_copy)(book, folder) &&
      course_add_own_labs(folder, &error) && course_load(book, folder, paths->kit, &error))
    course_find_students(book, &error);
  return status_after(book, &error);
}

int status_after(const Gradebook *book, Text *error) {
  int status = !gradebook_is_good(book) ? fault_error("%s", text_string(&book->error))
               : error->length > 0      ? usage_error("%s", text_string(error))
                                        : EXIT_PASSED;
  text_free(error);
  return status;
}

json_t *chosen_labs(Gradebook *book, const StringList *queries, Text *error) {
  json_t *labs = gradebook_labs(book), *meant = json_array();
  for (size_t i = 0; i < queries->count && error->length == 0; i++)
    json_array_append(meant, lab_meant(labs, queries->items[i], error));
  for (size_t i = json_array_size(labs); queries->count > 0 && i-- > 0;)
    if (!lab_called(meant, text_at(json_array_get(labs, i), "lab"))) json_array_remove(labs, i);
  json_decref(meant);
  return labs;
}

bool parse_encoding(const char *name) {
  if (set_encoding_of_names(name)) return true;
  usage_error("--encoding is a name such as CP1250 or GBK, not \"%s\"; `iconv -l` lists them",
              name);
  return false;
}
