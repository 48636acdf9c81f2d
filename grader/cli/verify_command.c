// gpulab verify
#include "common/base/exit_status.h"
#include "grader/cli/labs.h"
#include "grader/judge/machine.h"
#include "grader/render/terminal/summary.h"
#include "grader/tools/verify/mutation.h"

static bool parse_options(int argc, char **argv, VerifyOptions *options, BackendChoice *backend,
                          uint64_t *seed) {
  const struct option known[] = {{"backend", required_argument, NULL, 'b'},
                                 {"seed", required_argument, NULL, 's'},
                                 {"only", required_argument, NULL, 'o'},
                                 {"timed", no_argument, NULL, 't'},
                                 {"verbose", no_argument, NULL, 'v'},
                                 {"quick", no_argument, NULL, 'q'},
                                 {"mutate", no_argument, NULL, 'm'},
                                 {"on-hardware", no_argument, NULL, 'H'},
                                 {0}};
  bool is_good = true;
  for (int option; is_good && (option = next_option(argc, argv, "", known)) != OPTIONS_END;) {
    switch (option) {
    case 'b': is_good = parse_backend(optarg, backend); break;
    case 's': is_good = parse_whole_number("--seed", optarg, INT64_MAX, seed); break;
    case 'o': options->only = optarg; break;
    case 't': options->is_timed = true; break;
    case 'v': options->is_verbose = true; break;
    case 'm': options->mutates = true; break;
    case 'H': options->compares_hardware = true; break;
    case 'q': options->is_quick = true; break;
    default: is_good = false;
    }
  }
  return is_good;
}

static int verify_labs(const Catalog *catalog, Session *session, const VerifyOptions *options) {
  json_t *run = run_describe(session);
  Text heading = {0};
  render_machine(&heading, run);
  print_text(&heading, stdout);
  json_decref(run);
  VerifyTally tally = {0};
  for (size_t i = 0; i < catalog->count; i++)
    (options->mutates ? verify_mutants : verify_lab)(&catalog->labs[i], session, options, &tally);
  if (options->compares_hardware)
    printf("verify: the hardware leaves %zu of %zu verdicts as they are; only the checkers catch "
           "%zu\n",
           tally.agreed, tally.compared, tally.caught_by_checkers_alone);
  if (tally.passed + tally.failed == 0 && options->only)
    return usage_error("--only %s matches nothing", options->only);
  printf("verify: %zu passed, %zu failed\n", tally.passed, tally.failed);
  return tally.failed > 0 ? EXIT_WORK_FAILED : EXIT_PASSED;
}

static int verify(const Paths *paths, int argc, char **argv) {
  VerifyOptions options = {0};
  BackendChoice backend = BACKEND_AUTO;
  Session session = {.paths = paths, .seed = fresh_seed()};
  if (!parse_options(argc, argv, &options, &backend, &session.seed)) return EXIT_USAGE;
  Catalog catalog;
  int status = load_named_labs(&catalog, paths, argc, argv);
  if (status == EXIT_PASSED) status = prepare_machine(&session, &catalog, backend);
  if (status == EXIT_PASSED) status = verify_labs(&catalog, &session, &options);
  session_free(&session);
  catalog_free(&catalog);
  return status;
}

const Command VERIFY_COMMAND = {
    "verify", "test the labs' own checks (for authors)",
    "usage: gpulab verify [LAB...] [--backend auto|gpu|emulator] [--seed N] [--only TEXT]\n"
    "                     [--mutate] [--quick] [--on-hardware] [--timed] [--verbose]\n\n"
    "Proves that each starter fails, each solution passes, spoiled outputs are noticed, and each\n"
    "file of solutions/NN-name/mistakes/ and others/ gets the grade that it states.\n\n"
    "  --only TEXT    just the versions whose names contain TEXT\n"
    "  --mutate       instead, change the solution mechanically, and list the mutants that pass\n"
    "  --quick        leave out the large cases of the versions that should pass, and of mutants\n"
    "  --on-hardware  run the wrong versions on the hardware too, and compare the verdicts\n"
    "  --timed        also time the versions that pass, to set the Fast thresholds by\n"
    "  --verbose      show the feedback that each version gets\n\n"
    "Examples:\n"
    "  gpulab verify saxpy --only guard --verbose\n"
    "  gpulab verify saxpy --mutate\n",
    verify};
