// Works out what confined code needs to see on this machine, and which isolation works here.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/os/files.h"
#include "grader/os/sandbox/folder.h"

const char *const ISOLATION_NAMES[ISOLATION_COUNT] = {"auto", "bubblewrap", "landlock", "user",
                                                      "none"};

static void show(Sandbox *sandbox, const char *path) {
  if (access(path, F_OK) == 0 && !list_contains(&sandbox->visible, path))
    list_add(&sandbox->visible, path);
}

// Not the whole prefix: people keep projects in such places as /usr/src and /usr/local/share.
static void show_installation(Sandbox *sandbox, const char *prefix) {
  const char *parts[] = {"bin",
                         "lib",
                         "lib64",
                         "libexec",
                         "include",
                         "nvvm",
                         "targets",
                         "compute-sanitizer",
                         "x86_64-conda-linux-gnu",
                         "aarch64-conda-linux-gnu"};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    char *path = path_join(prefix, parts[i]);
    show(sandbox, path);
    free(path);
  }
}

// A cluster's gcc is often a module, outside /usr.
static void show_host_compiler(Sandbox *sandbox) {
  char *found = find_program("gcc"), *gcc = found ? realpath(found, NULL) : NULL;
  // A wrapper such as ccache would want its own files; the system's gcc then serves.
  bool is_gcc = gcc && strstr(path_name(gcc), "gcc");
  char *bin = is_gcc ? path_folder(gcc) : copy_string("/usr/bin"), *prefix = path_folder(bin);
  show_installation(sandbox, prefix);
  list_add_format(&sandbox->environment, "PATH=%s:/usr/bin:/bin", bin);
  sandbox->tools_keep_user |= !others_can_reach(bin);
  free(prefix);
  free(bin);
  free(gcc);
  free(found);
}

// Of the library path, only the folders with the GPU's driver, the compiler's runtime or the
// emulated device's libraries are kept.
static void show_libraries(Sandbox *sandbox) {
  const char *needed[] = {"libcuda.so.1", "libgomp.so.1", "libjansson.so.4"};
  Text kept = {0};
  for (const char *rest = getenv("LD_LIBRARY_PATH"); rest && *rest;) {
    int length = (int)strcspn(rest, ":");
    char *folder = format_string("%.*s", length, rest);
    bool is_needed = false;
    for (size_t i = 0; i < COUNT_OF(needed) && folder[0] == '/'; i++) {
      char *library = path_join(folder, needed[i]);
      is_needed |= is_file(library) && !ends_with(folder, "/stubs");
      free(library);
    }
    if (is_needed) show(sandbox, folder);
    if (is_needed) text_append(&kept, "%s%s", kept.length ? ":" : "", folder);
    free(folder);
    rest += length + (rest[length] == ':');
  }
  if (kept.length) list_add_format(&sandbox->environment, "LD_LIBRARY_PATH=%s", kept.bytes);
  text_free(&kept);
}

static void survey(Sandbox *sandbox, BuildTools tools) {
  const char *prefixes[] = {"/usr", "/", "/usr/local", "/usr/local/nvidia"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) show_installation(sandbox, prefixes[i]);
  const char *files[] = {"/etc/ld.so.cache", "/etc/alternatives", "/etc/nvcc.profile",
                         "/sys/devices/system/cpu", "/sys/devices/system/node"};
  for (size_t i = 0; i < COUNT_OF(files); i++) show(sandbox, files[i]);
  show_host_compiler(sandbox);
  show_libraries(sandbox);
  if (tools.archer_folder) show(sandbox, tools.archer_folder);
  if (!tools.nvcc) return;
  // These may be what makes nvcc work here at all.
  const char *settings[] = {"NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};
  for (size_t i = 0; i < COUNT_OF(settings); i++)
    if (getenv(settings[i]))
      list_add_format(&sandbox->environment, "%s=%s", settings[i], getenv(settings[i]));
  show_installation(sandbox, tools.toolkit_folder);
  show(sandbox, tools.nvcc); // a wrapper script lies outside the toolkit
  sandbox->tools_keep_user |=
      !others_can_reach(tools.nvcc) || !others_can_reach(tools.toolkit_folder);
}

static bool try_to_run(const Sandbox *sandbox, ConfinedKind kind, const char *program,
                       Text *cause) {
  enum { MAX_SECONDS = 60 };
  ChildOptions options = {0};
  list_add(&options.arguments, program);
  list_add(&options.arguments, "--version");
  char *scratch = make_scratch_folder(sandbox->folder);
  Child child = {0};
  if (scratch && sandbox_start(sandbox, kind, false, scratch, &child, &options)) {
    child_wait(&child, -1, MAX_SECONDS);
    const char *output = text_string(&child.output);
    if (!child_succeeded(&child))
      text_append(cause, "%s failed (%.*s)", program, (int)strcspn(output, "\n"), output);
  } else {
    text_append(cause, "cannot start %s: %s", program, strerror(errno));
  }
  child_free(&child);
  child_options_free(&options);
  free(scratch);
  return cause->length == 0;
}

// A program is run from the submission's folder too, as /tmp may be mounted to forbid that.
static void try_programs(const Sandbox *sandbox, BuildTools tools, Text *cause) {
  char *copy = sandbox_import(sandbox, "/bin/true");
  if (!copy)
    text_append(cause, "cannot write to %s: %s", sandbox->folder, strerror(errno));
  else if (try_to_run(sandbox, CONFINED_PROGRAM, copy, cause))
    try_to_run(sandbox, CONFINED_TOOL, tools.nvcc ? tools.nvcc : "gcc", cause);
  free(copy);
}

static bool try_isolation(Sandbox *sandbox, Isolation isolation, BuildTools tools, Text *error) {
  sandbox->isolation = isolation;
  remove_abandoned_folders(changes_user(isolation));
  char *bwrap = find_program("bwrap");
  Text cause = {0};
  if (isolation == ISOLATION_BUBBLEWRAP && !bwrap)
    text_append(&cause, "bwrap is not installed");
  else if (isolation == ISOLATION_USER && (geteuid() != 0 || sandbox->tools_keep_user))
    text_append(&cause, "it takes root, and compilers that every user can reach");
  else if (!sandbox_open(sandbox))
    text_append(&cause, "cannot make a temporary folder for it: %s", strerror(errno));
  else
    try_programs(sandbox, tools, &cause);
  sandbox_close(sandbox);
  bool works = cause.length == 0;
  if (!works) text_append(error, "\n  %s: %s", ISOLATION_NAMES[isolation], cause.bytes);
  text_free(&cause);
  free(bwrap);
  return works;
}

bool sandbox_choose(Sandbox *sandbox, Isolation wanted, BuildTools tools, Text *error) {
  *sandbox = (Sandbox){.compile_seconds = SANDBOX_COMPILE_SECONDS};
  survey(sandbox, tools);
  Text causes = {0};
  bool works = wanted == ISOLATION_AUTO
                   ? try_isolation(sandbox, ISOLATION_BUBBLEWRAP, tools, &causes) ||
                         try_isolation(sandbox, ISOLATION_LANDLOCK, tools, &causes)
                   : try_isolation(sandbox, wanted, tools, &causes);
  if (!works) text_append(error, "there is no sandbox to be had here:%s", text_string(&causes));
  text_free(&causes);
  return works;
}

bool sandbox_exposes(const Sandbox *sandbox, const char *path) {
  char *real = realpath(path, NULL);
  bool is_exposed = false;
  for (size_t i = 0; real && i < sandbox->visible.count; i++) {
    char *shown = realpath(sandbox->visible.items[i], NULL);
    is_exposed |= shown && starts_with(real, shown) && strchr("/", real[strlen(shown)]);
    free(shown);
  }
  free(real);
  return is_exposed;
}

void sandbox_free(Sandbox *sandbox) {
  sandbox_close(sandbox);
  list_free(&sandbox->visible);
  list_free(&sandbox->environment);
}
