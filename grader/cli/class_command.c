// gpulab class
#include <math.h>

#include "common/base/exit_status.h"
#include "grader/backend/isolation.h"
#include "grader/cli/command.h"
#include "grader/cli/gradebooks.h"
#include "grader/course/intake/times.h"
#include "grader/course/scheduler/class.h"
#include "grader/course/scheduler/scheduler.h"

enum { MOST_JOBS = 512, MOST_COMPILE_SECONDS = 180 };

static const struct option KNOWN[] = {{"out", required_argument, NULL, 'o'},
                                      {"lab", required_argument, NULL, 'l'},
                                      {"roster", required_argument, NULL, 'r'},
                                      {"names", required_argument, NULL, 'N'},
                                      {"roster-columns", required_argument, NULL, 'C'},
                                      {"encoding", required_argument, NULL, 'e'},
                                      {"handed-in", required_argument, NULL, 't'},
                                      {"jobs", required_argument, NULL, 'j'},
                                      {"backend", required_argument, NULL, 'b'},
                                      {"seed", required_argument, NULL, 's'},
                                      {"regrade", no_argument, NULL, 'R'},
                                      {"dry-run", no_argument, NULL, 'n'},
                                      {"sandbox", required_argument, NULL, 'x'},
                                      {"no-sandbox", no_argument, NULL, 'X'},
                                      {"compile-seconds", required_argument, NULL, 'c'},
                                      {"slurm", no_argument, NULL, 'S'},
                                      {"partition", required_argument, NULL, 'p'},
                                      {"gres", required_argument, NULL, 'g'},
                                      {"sbatch", required_argument, NULL, 'O'},
                                      {"plan", required_argument, NULL, 'P'},
                                      {"share", required_argument, NULL, 'H'},
                                      {0}};

typedef struct {
  ClassOptions class;
  const char *plan; // with `share`, what a Slurm job is to do
  uint64_t share;
} Arguments;

static bool parse_count(const char *option, uint64_t most, unsigned *count) {
  uint64_t number = 0;
  if (!parse_whole_number(option, optarg, most, &number)) return false;
  if (number == 0) usage_error("%s must be at least 1", option);
  *count = (unsigned)number;
  return number > 0;
}

static bool take_option(int option, Arguments *arguments) {
  ClassOptions *class = &arguments->class;
  Plan *plan = &class->plan;
  class->has_seed |= option == 's';
  switch (option) {
  case 'o': class->out = optarg; break;
  case 'l': list_add_words(&class->labs, optarg); break;
  case 'r': class->roster = optarg; break;
  case 'N': class->names = optarg; break;
  case 'C': class->roster_columns = optarg; break;
  case 'e': return parse_encoding(optarg);
  case 't': class->handed_in = optarg; break;
  case 'j': return parse_count("--jobs", MOST_JOBS, &plan->jobs);
  case 'b': return parse_backend(optarg, &plan->backend);
  case 's': return parse_whole_number("--seed", optarg, INT64_MAX, &plan->seed);
  case 'R': class->regrades = true; break;
  case 'n': class->is_dry = true; break;
  case 'x': return parse_isolation(optarg, &plan->isolation);
  case 'X': plan->isolation = ISOLATION_NONE; break;
  case 'c': return parse_count("--compile-seconds", MOST_COMPILE_SECONDS, &plan->compile_seconds);
  case 'S': class->uses_slurm = true; break;
  case 'p': list_add_format(&class->slurm_options, "--partition=%s", optarg); break;
  case 'g': list_add_format(&class->slurm_options, "--gres=%s", optarg); break;
  case 'O': list_add(&class->slurm_options, optarg); break;
  case 'P': arguments->plan = optarg; break;
  case 'H': return parse_whole_number("--share", optarg, UINT32_MAX, &arguments->share);
  default: return false;
  }
  return true;
}

static int work_on_share(const Paths *paths, Arguments *arguments) {
  Text error = {0};
  Plan *plan = &arguments->class.plan;
  int status = plan_load(plan, arguments->plan, arguments->share, &error)
                   ? scheduler_run(paths, plan, NULL, NULL)
                   : fault_error("%s", text_string(&error));
  text_free(&error);
  return status;
}

static int parse_and_run(const Paths *paths, int argc, char **argv, Arguments *arguments) {
  for (int option; (option = next_option(argc, argv, "", KNOWN)) != OPTIONS_END;)
    if (!take_option(option, arguments)) return EXIT_USAGE;
  if (arguments->plan) return work_on_share(paths, arguments);
  ClassOptions *class = &arguments->class;
  if (argc - optind != 1 || !class->out)
    return usage_error(
        "class takes one folder or download, and --out DIR; see `gpulab class --help`");
  if (class->slurm_options.count > 0 && !class->uses_slurm)
    return usage_error("--partition, --gres and --sbatch go with --slurm");
  if (class->handed_in && isnan(parse_time(class->handed_in, "UTC")))
    return usage_error("--handed-in is a time such as '2026-10-02 08:30', not \"%s\"",
                       class->handed_in);
  class->submissions = argv[optind];
  return class_grade(paths, class);
}

static int run_class(const Paths *paths, int argc, char **argv) {
  Arguments arguments = {.class.plan.compile_seconds = SANDBOX_COMPILE_SECONDS};
  int status = parse_and_run(paths, argc, argv, &arguments);
  list_free(&arguments.class.labs);
  list_free(&arguments.class.slurm_options);
  plan_free(&arguments.class.plan);
  return status;
}

const Command CLASS_COMMAND = {
    "class", "grade a whole class, in a sandbox",
    "usage: gpulab class SUBMISSIONS --out DIR [--lab LAB] [--roster FILE] [--jobs N] [--slurm]\n\n"
    "SUBMISSIONS is a folder with a folder or an archive for each student, or the bulk download\n"
    "of a course platform. Run it again to resume. A stored grade changes only\n"
    "through a new hand-in, a change of the lab's points, or --regrade, and the earlier is "
    "kept.\n\n"
    "  --out DIR            where the gradebook and each student's feedback go\n"
    "  --lab LAB            grade this lab; may be repeated (default: all that were handed in)\n"
    "  --roster FILE        a class list or gradebook export, to find who is missing\n"
    "  --roster-columns LIST\n"
    "                       its headings, if they are unknown: 'id=Numer,name=Nazwisko'\n"
    "  --encoding NAME      that of the roster and of names in a zip, where it cannot be told\n"
    "  --handed-in TIME     when the new hand-ins came, where the download does not say\n"
    "  --names FILE         a CSV file of Name and Student: whose the uncertain hand-ins are\n"
    "  --jobs N             submissions at once (default: one for each core)\n"
    "  --dry-run            match students and files, list the problems, and write nothing\n"
    "  --regrade            grade these students again, though they have grades\n"
    "  --backend B          auto, gpu or emulator, as for `gpulab grade`\n"
    "  --seed N             (default: a secret one, kept in the gradebook)\n"
    "  --compile-seconds N  processor time for each stage of a compiler (default: 60)\n"
    "  --sandbox WAY        auto, bubblewrap, landlock or user\n"
    "  --no-sandbox         run students' code with your own rights\n"
    "  --slurm              grade in Slurm job arrays; DIR and the kit must be on a shared disk\n"
    "  --partition P, --gres G, --sbatch OPTION\n"
    "                       passed on to sbatch; --sbatch may be repeated\n\n"
    "Exit status: 0 all passed, 1 some work failed or is missing, 2 wrong usage, 3 something has\n"
    "no grade yet, through a fault of the grader or the machine.\n\n"
    "Examples:\n"
    "  gpulab class submissions.zip --lab saxpy --roster canvas.csv --out grades\n"
    "  gpulab class repos --out grades --slurm --gres gpu:1 --sbatch --account=cs101\n",
    run_class};
