#include "grader/cli/gradebooks.h"

#include "common/base/exit_status.h"
#include "grader/os/errors.h"

int open_class_folder(Gradebook *book, const char *folder, GradebookUse use) {
  *book = (Gradebook){0};
  if (!gradebook_exists(folder))
    return usage_error("%s holds no gradebook; give the --out folder of `gpulab class`", folder);
  (use == FOR_WRITING ? gradebook_open : gradebook_open_copy)(book, folder);
  return status_after(book, &(Text){0});
}

int status_after(const Gradebook *book, Text *error) {
  int status = !gradebook_is_good(book) ? fault_error("%s", text_string(&book->error))
               : error->length > 0      ? usage_error("%s", text_string(error))
                                        : EXIT_PASSED;
  text_free(error);
  return status;
}
