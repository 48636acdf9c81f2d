// gpulab run: builds any CUDA program and runs it, on a GPU or on the emulator.
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/exit_status.h"
#include "common/base/memory.h"
#include "common/diag/finding_text.h"
#include "common/emulator/abi/protocol.h"
#include "grader/backend/build/build.h"
#include "grader/backend/emulator.h"
#include "grader/backend/emulator/debug_build.h"
#include "grader/backend/emulator/disassembly.h"
#include "grader/backend/emulator/source_names.h"
#include "grader/backend/emulator/unsupported.h"
#include "grader/backend/gpu.h"
#include "grader/backend/host_checks.h"
#include "grader/cli/command.h"
#include "grader/os/child.h"
#include "grader/os/files.h"
#include "grader/os/gpu.h"
#include "grader/os/output_file.h"
#include "grader/result/findings/counters_text.h"
#include "grader/result/findings/estimate_text.h"

static const char HELP[] =
    "usage: gpulab run FILE... [OPTIONS] [-- ARGUMENTS]\n"
    "\n"
    "Builds .cu, .c and .cpp files into one program and runs it. On the emulator, each mistake is\n"
    "reported at its source line.\n"
    "\n"
    "  --backend WHICH   gpu, emulator, or auto: the GPU if there is one, unless an option below\n"
    "                    asks for the emulator\n"
    "  -I DIR, -D NAME   as for the compiler\n"
    "  -l NAME           links a library; CUDA's own libraries work only on a GPU\n"
    "\n"
    "On the emulator:\n"
    "  --device NAME     h100 (the default), h200, a100, t4, rtx3060, rtx4060, rtx4090, 9600gso "
    "or\n"
    "                    an .ini file; repeat it for several devices, or say none\n"
    "  --profile[=FILE]  counts what each line of each kernel costs; FILE gets it as JSON\n"
    "  --no-checks       runs faster, and reports only what stops the program\n"
    "  --patience N      lets a kernel go on for N seconds, not 12, without any block ending\n"
    "\n"
    "The exit status is the program's own; 1 after an error is found; 3 if it needs a real GPU.\n"
    "\n"
    "  gpulab run saxpy.cu -- 1000000\n"
    "  gpulab run main.cpp kernels.cu --device 9600gso --profile\n";

enum { SIGNAL_STATUS_BASE = 128 };

typedef struct {
  Build build;
  StringList arguments;
  BackendChoice backend;
  StringList devices;
  bool names_devices, skips_checks, profiles;
  const char *profile_file;
  double patience_seconds;
  Toolchain toolchain;
} RunRequest;

static bool take_source(RunRequest *request, const char *path) {
  static const char *const endings[] = {".cu", ".c", ".cpp", ".cc", ".cxx"};
  bool is_source = false;
  for (size_t i = 0; i < COUNT_OF(endings); i++) is_source |= ends_with(path, endings[i]);
  if (!is_source)
    usage_error("\"%s\" is not a .cu, .c or .cpp file; the program's arguments go after --", path);
  else if (!is_file(path))
    usage_error("there is no file \"%s\"", path);
  else
    list_add(&request->build.sources, path);
  return is_source && is_file(path);
}

static bool take_patience(RunRequest *request, const char *text) {
  char *end;
  request->patience_seconds = strtod(text, &end);
  bool is_valid = !*end && request->patience_seconds > 0;
  if (!is_valid) usage_error("--patience needs a number of seconds, not \"%s\"", text);
  return is_valid;
}

static bool take_option(RunRequest *request, int option) {
  switch (option) {
  case 'b': return parse_backend(optarg, &request->backend);
  case 'd':
    request->names_devices = true;
    if (strcmp(optarg, "none") != 0) list_add(&request->devices, optarg);
    return true;
  case 'p':
    request->profiles = true;
    request->profile_file = optarg;
    return true;
  case 'n': request->skips_checks = true; return true;
  case 't': return take_patience(request, optarg);
  case 'I':
  case 'D': list_add_format(&request->build.flags, "-%c%s", option, optarg); return true;
  case 'l': list_add_format(&request->build.link_flags, "-l%s", optarg); return true;
  default: return false;
  }
}

static bool wants_emulator(const RunRequest *request) {
  return request->names_devices || request->profiles || request->skips_checks;
}

static int parse_request(int argc, char **argv, RunRequest *request) {
  static const struct option options[] = {
      {"backend", required_argument, NULL, 'b'},  {"device", required_argument, NULL, 'd'},
      {"profile", optional_argument, NULL, 'p'},  {"no-checks", no_argument, NULL, 'n'},
      {"patience", required_argument, NULL, 't'}, {0}};
  int own_count = 1;
  while (own_count < argc && strcmp(argv[own_count], "--") != 0) own_count++;
  for (int i = own_count + 1; i < argc; i++) list_add(&request->arguments, argv[i]);
  for (int option; (option = next_option(own_count, argv, "I:D:l:", options)) != OPTIONS_END;)
    if (!take_option(request, option)) return EXIT_USAGE;
  for (int i = optind; i < own_count; i++)
    if (!take_source(request, argv[i])) return EXIT_USAGE;

  if (request->build.sources.count == 0)
    return usage_error("run needs a source file, as in `gpulab run saxpy.cu`");
  if (request->backend == BACKEND_GPU && (request->names_devices || request->profiles))
    return usage_error("--device and --profile work on the emulator, not with --backend gpu");
  if (request->profiles && request->skips_checks)
    return usage_error("--profile needs the checks, which do the counting; drop --no-checks");
  if (request->devices.count > MAX_DEVICES)
    return usage_error("the emulator has at most %d devices", MAX_DEVICES);
  if (!request->names_devices) list_add(&request->devices, DEFAULT_PROFILE);
  return EXIT_PASSED;
}

// One program serves all the devices, so it is built for the oldest.
static int choose_capability(const Paths *paths, RunRequest *request) {
  int status = EXIT_PASSED;
  Text error = {0};
  Profile oldest = {0}, profile = {0};
  for (size_t i = 0; i < request->devices.count && status == EXIT_PASSED; i++) {
    if (!emulation_load_profile(paths, request->devices.items[i], &profile, &error))
      status = usage_error("%s", text_string(&error));
    else if (i == 0 || profile_capability(&profile) < profile_capability(&oldest))
      oldest = profile;
  }
  text_free(&error);
  if (status != EXIT_PASSED || !request->devices.count) return status;
  int own = (int)profile_capability(&oldest),
      built = emulation_capability(&request->toolchain, &oldest);
  request->build.capability = built;
  if (built != own && request->toolchain.nvcc)
    fprintf(stderr,
            "gpulab: note: this nvcc cannot build for the %s's compute capability %d.%d, so the "
            "code is built for %d.%d.\n",
            oldest.short_name, own / 10, own % 10, built / 10, built % 10);
  return EXIT_PASSED;
}

// CUDA's own libraries are left out, so that using one is explained rather than half working.
static void drop_cuda_libraries(StringList *link_flags) {
  static const char *const prefixes[] = {"-lcuda",  "-lcublas", "-lcusparse", "-lcusolver",
                                         "-lcufft", "-lcurand", "-lcudnn",    "-lnccl",
                                         "-lnpp",   "-lnvjpeg", "-lnvrtc",    "-lnvidia"};
  StringList kept = {0};
  for (size_t i = 0; i < link_flags->count; i++) {
    bool is_cudas = false;
    for (size_t p = 0; p < COUNT_OF(prefixes); p++)
      is_cudas |= starts_with(link_flags->items[i], prefixes[p]);
    if (!is_cudas) list_add(&kept, link_flags->items[i]);
  }
  list_free(link_flags);
  *link_flags = kept;
}

static int choose_target(const Paths *paths, RunRequest *request) {
  bool seeks_gpu = request->backend == BACKEND_GPU ||
                   (request->backend == BACKEND_AUTO && !wants_emulator(request));
  Gpu gpu = seeks_gpu ? gpu_find() : (Gpu){0};
  if (request->backend == BACKEND_GPU && !gpu.found)
    return fault_error("there is no usable GPU: %s", gpu.why_not);
  request->build.target = gpu.found ? &TARGET_GPU : &TARGET_EMULATOR;
  request->build.capability = gpu.found ? gpu.capability : EMULATED_CAPABILITY;
  if (gpu.found) return EXIT_PASSED;
  drop_cuda_libraries(&request->build.link_flags);
  const char *note = request->skips_checks ? NULL : host_checks_plan(paths, &request->build);
  if (note) fprintf(stderr, "gpulab: note: %s.\n", note);
  return choose_capability(paths, request);
}

static int refuse_unsupported(const char *message) {
  fprintf(stderr, "%s\n", message);
  return fault_error(
      "this program needs a real GPU; docs/emulator.md lists what the emulator runs");
}

static int build_program(const Paths *paths, const Toolchain *toolchain, Build *build) {
  list_add_format(&build->flags, "-I%s/common/include", paths->kit); // so that a lab's file builds
  list_add(&build->flags, "--extended-lambda"); // programs that use Thrust often need it
  build_all(paths, toolchain, &build, 1);
  const char *log = text_string(&build->log);
  bool may_be_ours = build->status != BUILD_DONE && build->target == &TARGET_EMULATOR;
  char *unsupported = may_be_ours ? emulation_unsupported_in_log(log) : NULL;
  if (unsupported) {
    int status = refuse_unsupported(unsupported);
    free(unsupported);
    return status;
  }
  if (build->status == BUILD_LINK_ERROR && strstr(log, "undefined reference to `main'")) {
    fputs(
        "gpulab: this program has no main(), so there is nothing to run. Add one, or name the file "
        "that has it too. A lab's file needs none: check that with `gpulab grade`.\n",
        stderr);
    return EXIT_WORK_FAILED;
  }
  fputs(log, stderr);
  if (build->status == BUILD_FAULT) return fault_error("the program could not be built");
  return build->status == BUILD_DONE ? EXIT_PASSED : EXIT_WORK_FAILED;
}

static void keep_going(int signal_number) { (void)signal_number; }

// Takes over the options. Returns false with the cause in errno. `emulation` may be NULL.
static bool run_program(const RunRequest *request, const Emulation *emulation, ChildOptions options,
                        Child *child) {
  options.attached = true;
  list_add(&options.arguments, request->build.program);
  list_add_all(&options.arguments, &request->arguments);
  if (emulation) {
    for (int i = 0; i < EMULATION_DESCRIPTOR_COUNT; i++)
      options.descriptors[options.descriptor_count++] = emulation_descriptors(emulation)[i];
    char *variable = emulation_variable(CHILD_FIRST_DESCRIPTOR, CHILD_FIRST_DESCRIPTOR + 1);
    list_add(&options.environment, variable);
    free(variable);
  }
  // Ctrl-C ends the program alone, so that what was found until then can still be shown.
  struct sigaction before;
  sigaction(SIGINT, NULL, &before);
  if (before.sa_handler != SIG_IGN)
    sigaction(SIGINT, &(struct sigaction){.sa_handler = keep_going}, NULL);
  bool ran = child_run(child, &options, INFINITY);
  sigaction(SIGINT, &before, NULL);
  child_options_free(&options);
  return ran;
}

static int status_of(const Child *program) {
  if (program->state == CHILD_EXITED) return program->code;
  if (program->code != SIGINT && program->code != SIGPIPE)
    fprintf(stderr, "gpulab: the program was ended by a signal: %s\n", strsignal(program->code));
  return SIGNAL_STATUS_BASE + program->code;
}

static bool is_profile(const char *text) {
  json_t *kernels = json_loads(text, 0, NULL), *first = json_array_get(kernels, 0);
  bool is_ours = json_is_array(kernels) &&
                 (!first || (json_object_get(first, "kernel") && json_object_get(first, "totals")));
  json_decref(kernels);
  return is_ours;
}

// With no `counters` yet, this only checks that the file may be written. Returns an exit status.
static int write_profile(const RunRequest *request, const Counters *counters) {
  if (!request->profile_file) return EXIT_PASSED;
  StringList inputs = {0};
  list_add_all(&inputs, &request->build.included);
  list_add_all(&inputs, &request->devices);
  list_add_all(&inputs, &request->arguments);
  OutputFile output = {request->profile_file, "a profile", is_profile, .inputs = &inputs};
  Text text = {0}, error = {0};
  int status = output_is_allowed(&output, &error) ? EXIT_PASSED : usage_error("%s", error.bytes);
  if (status == EXIT_PASSED && counters) {
    json_t *json = counters_to_json(counters);
    char *dump = json_dumps(json, JSON_INDENT(1));
    text_append(&text, "%s\n", dump);
    if (!output_write(&output, &text, &error)) status = fault_error("%s", error.bytes);
    free(dump);
    json_decref(json);
  }
  text_free(&error);
  text_free(&text);
  list_free(&inputs);
  return status;
}

static bool was_cut_short(const Findings *findings) {
  for (size_t i = 0; i < findings->count; i++)
    if (findings->items[i].kind == FINDING_HANG &&
        strstr(findings->items[i].message, "a long time"))
      return true;
  return false;
}

static void render_profile(Text *text, const Paths *paths, const RunRequest *request,
                           const EmulationReport *report) {
  counters_render_profile(text, &report->counters, NULL);
  Profile card;
  if (report->estimates.count > 0 &&
      emulation_load_profile(paths, request->devices.items[0], &card, text))
    estimates_render_profile(text, &report->estimates, &card);
}

static int present(const Paths *paths, const RunRequest *request, const EmulationReport *report,
                   const Child *program) {
  Text text = {0};
  findings_render(&text, &report->findings, NULL);
  if (request->profiles && !request->profile_file) render_profile(&text, paths, request, report);
  if (was_cut_short(&report->findings))
    text_append(&text,
                "gpulab: note: if that kernel is only slow, give it longer with --patience.\n");
  if (report->modelled_times)
    text_append(&text, "gpulab: note: times from CUDA events are estimates, not measurements.\n");
  if (report->has_unseen_text && !report->unsupported)
    text_append(&text, "gpulab: note: what a kernel printed was lost, as the program ended without "
                       "waiting for it. Call cudaDeviceSynchronize.\n");
  fputs(text_string(&text), stderr);
  text_free(&text);

  if (report->unsupported) return refuse_unsupported(report->unsupported);
  int status = write_profile(request, &report->counters);
  if (status != EXIT_PASSED) return status;
  return findings_error_count(&report->findings) ? EXIT_WORK_FAILED : status_of(program);
}

// nvdisasm is slow to start, so only a program whose times somebody will read waits for it.
static char *sass_if_needed(const Paths *paths, const RunRequest *request) {
  if (!request->profiles && !reads_event_clock(&request->build.objects)) return NULL;
  Text error = {0};
  char *sass = disassemble(paths, &request->toolchain, request->build.program, &error);
  if (!sass)
    fprintf(stderr,
            "gpulab: warning: kernels' times cannot be estimated, and the event clock will only "
            "count their instructions: %s\n",
            text_string(&error));
  text_free(&error);
  return sass;
}

static int run_on_emulator(const Paths *paths, const RunRequest *request) {
  enum { PATIENCE_AFTER_SIGNAL_SECONDS = 2 };
  char *sass = sass_if_needed(paths, request);
  Text unoptimized = {0};
  if (!request->skips_checks)
    unoptimized = unoptimized_ptx(paths, &request->toolchain, &request->build);
  EmulationOptions options = {.program = request->build.program,
                              .sass = sass,
                              .unoptimized = &unoptimized,
                              .profiles = (const char *const *)request->devices.items,
                              .device_count = request->devices.count,
                              .skip_checks = request->skips_checks,
                              .hang_seconds = request->patience_seconds,
                              .progress_descriptor = STDERR_FILENO};
  Text error = {0};
  Child program = {0};
  EmulationReport report = {0};
  Emulation *emulation = emulation_start(paths, &options, &error);
  ChildOptions start = {0};
  char *logs = emulation ? host_checks_begin(paths, &request->build, &start) : NULL;
  bool ran = emulation && (logs || !request->build.sanitize) &&
             run_program(request, emulation, start, &program);
  if (emulation && !ran) text_append(&error, "cannot start the program: %s", strerror(errno));

  // A program that gives up early is not blamed for leaks. One that was killed may have left a
  // kernel running, which is not worth waiting for.
  bool was_killed = program.state == CHILD_SIGNALLED && program.code != SIGSEGV;
  bool has_report = ran && emulation_collect(emulation, child_succeeded(&program),
                                             was_killed ? PATIENCE_AFTER_SIGNAL_SECONDS : INFINITY,
                                             &report, &error);
  host_checks_end(logs, &report.findings);
  name_elements(paths, &request->toolchain, &request->build, &report.findings);
  int status;
  if (has_report)
    status = present(paths, request, &report, &program);
  else
    status = was_killed ? status_of(&program) : fault_error("%s", text_string(&error));
  emulation_report_free(&report);
  child_free(&program);
  emulation_stop(emulation);
  text_free(&unoptimized);
  free(sass);
  text_free(&error);
  return status;
}

static int run_on_gpu(const RunRequest *request) {
  if (request->backend == BACKEND_AUTO)
    fputs("gpulab: running on the GPU, unchecked; --backend emulator looks for mistakes\n", stderr);
  Child program = {0};
  int status = run_program(request, NULL, (ChildOptions){0}, &program)
                   ? status_of(&program)
                   : fault_error("cannot start the program: %s", strerror(errno));
  child_free(&program);
  return status;
}

static int run(const Paths *paths, int argc, char **argv) {
  RunRequest request = {0};
  int status = parse_request(argc, argv, &request);
  if (status == EXIT_PASSED) request.toolchain = toolchain_find(paths);
  if (status == EXIT_PASSED) status = choose_target(paths, &request);
  if (status == EXIT_PASSED) status = build_program(paths, &request.toolchain, &request.build);
  if (status == EXIT_PASSED) status = write_profile(&request, NULL);
  if (status == EXIT_PASSED)
    status = request.build.target == &TARGET_GPU ? run_on_gpu(&request)
                                                 : run_on_emulator(paths, &request);
  build_free(&request.build);
  toolchain_free(&request.toolchain);
  list_free(&request.arguments);
  list_free(&request.devices);
  return status;
}

const Command RUN_COMMAND = {"run", "build and run any CUDA program, and say what is wrong with it",
                             HELP, run};
