// gpulab close
#include <stdio.h>

#include "common/base/exit_status.h"
#include "grader/cli/command.h"
#include "grader/cli/gradebooks.h"
#include "grader/course/gradebook/labs.h"
#include "grader/result/result.h"

static int close_lab(Gradebook *book, const char *query, bool reopens) {
  Text error = {0};
  gradebook_begin(book, "close");
  json_t *labs = gradebook_labs(book), *lab = lab_meant(labs, query, &error);
  if (lab) record_closing(book, text_at(lab, "lab"), !reopens);
  if (lab && gradebook_commit(book))
    printf("%s is %s.\n", text_at(lab, "lab"), reopens ? "open" : "closed");
  json_decref(labs);
  return status_after(book, &error);
}

static int run_close(const Paths *paths, int argc, char **argv) {
  bool reopens;
  if (!parse_only_flag(argc, argv, "reopen", &reopens)) return EXIT_USAGE;
  if (argc - optind != 2) return usage_error("close takes a class's folder and a lab");
  Gradebook book;
  int status = open_class_folder(&book, paths, argv[optind], FOR_WRITING);
  if (status == EXIT_PASSED) status = close_lab(&book, argv[optind + 1], reopens);
  gradebook_close(&book);
  return status;
}

const Command CLOSE_COMMAND = {"close", "stop a lab's grades from changing",
                               "usage: gpulab close DIR LAB [--reopen]\n\n"
                               "`gpulab class --out DIR` then takes no hand-ins for the lab, and "
                               "neither regrades nor rescales\n"
                               "it. `gpulab adjust` and `gpulab export` still work.\n\n"
                               "  --reopen   undo that\n\n"
                               "Examples:\n"
                               "  gpulab close grades saxpy\n",
                               run_close};
