// gpulab similar
#include "common/base/exit_status.h"
#include "grader/cli/gradebooks.h"
#include "grader/cli/labs.h"
#include "grader/course/similarity/pairs.h"
#include "grader/course/similarity/sim.h"
#include "grader/result/result.h"

enum { MAX_PRINTED = 50 };

static void print_pairs(const json_t *pairs) {
  for (size_t i = 0; i < json_array_size(pairs) && i < MAX_PRINTED; i++) {
    const json_t *pair = json_array_get(pairs, i), *names = json_object_get(pair, "names");
    printf("%3.0f%%  %s  %s and %s\n", 100 * number_at(pair, "score"), text_at(pair, "lab"),
           json_string_value(json_array_get(names, 0)),
           json_string_value(json_array_get(names, 1)));
  }
  printf("Pairs that are alike: %zu. Short programs often are, so read them side by side in "
         "`gpulab report`.\n",
         json_array_size(pairs));
}

static int compare_class(Gradebook *book, const Paths *paths, const StringList *queries,
                         bool is_json) {
  Text error = {0};
  json_t *labs = chosen_labs(book, queries, &error), *pairs = NULL;
  int status = status_after(book, &error);
  if (status == EXIT_PASSED && sim_prepare(paths->kit, &error))
    pairs = similar_pairs(book, labs, paths->kit, &error);
  if (status == EXIT_PASSED)
    status = pairs ? status_after(book, &error) : fault_error("%s", text_string(&error));
  for (size_t i = 0; i < json_array_size(pairs); i++)
    json_object_del(json_array_get(pairs, i), "texts");
  json_t *whole = json_pack("{si so?}", "format", RESULT_FORMAT, "pairs", pairs);
  if (status == EXIT_PASSED && is_json) print_json(whole);
  if (status == EXIT_PASSED && !is_json) print_pairs(pairs);
  json_decref(whole);
  json_decref(labs);
  text_free(&error);
  return status;
}

static int similar(const Paths *paths, int argc, char **argv) {
  const struct option known[] = {
      {"lab", required_argument, NULL, 'l'}, {"json", no_argument, NULL, 'j'}, {0}};
  StringList labs = {0};
  bool is_json = false;
  int option;
  while ((option = next_option(argc, argv, "", known)) != OPTIONS_END && option != OPTION_REFUSED) {
    if (option == 'l') list_add_words(&labs, optarg);
    is_json |= option == 'j';
  }
  Gradebook book = {0};
  int status = option == OPTION_REFUSED ? EXIT_USAGE
               : argc - optind != 1
                   ? usage_error("similar takes one folder: the --out of `gpulab class`")
                   : open_class_folder(&book, paths, argv[optind], FOR_READING);
  if (status == EXIT_PASSED) status = compare_class(&book, paths, &labs, is_json);
  gradebook_close(&book);
  list_free(&labs);
  return status;
}

const Command SIMILAR_COMMAND = {
    "similar", "list the hand-ins that resemble each other or a solution",
    "usage: gpulab similar DIR [--lab LAB] [--json]\n\n"
    "Compares the hand-ins that stand in `gpulab class --out DIR`, with each other and with the\n"
    "kit's solutions, leaving out the starter's code. New names, comments and layout make no\n"
    "difference. It changes no grade. Its checker, SIM, is installed at the first use.\n\n"
    "  --lab LAB   only this lab; may be repeated\n"
    "  --json      all pairs, and not just the closest 50\n\n"
    "Examples:\n"
    "  gpulab similar grades --lab reduction\n",
    similar};
