#include "grader/backend/build/step.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/base/io.h"
#include "grader/os/files.h"
#include "grader/os/sandbox/sandbox.h"

enum { MAX_SECONDS = 180, MAX_MEMORY_GIB = 4, MAX_LOG_BYTES = 1 << 20, MAX_RULE_BYTES = 1 << 22 };

static bool has_relative_path(const StringList *command) {
  for (size_t i = 0; i < command->count; i++)
    if (starts_with(command->items[i], "-I") && command->items[i][2] != '/') return true;
  return command->items[command->count - 1][0] != '/';
}

Step step_make(const Toolchain *toolchain, StringList command, bool compiles, bool is_users) {
  Hasher hasher = hash_begin();
  hash_string(&hasher, toolchain->identity);
  for (size_t i = 0; i < command.count; i++) hash_string(&hasher, command.items[i]);
  if (compiles) hash_file(&hasher, command.items[command.count - 1]);
  if (compiles && has_relative_path(&command)) {
    char *folder = getcwd(NULL, 0);
    hash_string(&hasher, folder ? folder : "");
    free(folder);
  }
  return (Step){
      .command = command, .compiles = compiles, .is_users = is_users, .key = hash_end(&hasher)};
}

void parse_make_rule(const char *rule, StringList *files) {
  const char *colon = strstr(rule, ": ");
  if (!colon) return;
  Text name = {0};
  for (const char *at = colon + 1;; at++) {
    bool escaped = (at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || starts_with(at, "$$");
    if (escaped) at++;
    if (escaped || (*at && !isspace((unsigned char)*at) && !starts_with(at, "\\\n"))) {
      text_append_bytes(&name, at, 1);
      continue;
    }
    if (name.length > 0) list_add(files, text_string(&name));
    text_free(&name);
    if (!*at) return;
  }
}

// The compilers' versions stand for the contents of their own headers.
static bool is_system_header(const char *path, const Toolchain *toolchain) {
  if (starts_with(path, "/usr/include/") || starts_with(path, "/usr/lib/gcc/")) return true;
  return toolchain->nvcc && starts_with(path, toolchain->toolkit_folder) &&
         starts_with(path + strlen(toolchain->toolkit_folder), "/bin/../");
}

static void name_result(Step *step, const Paths *paths, const Toolchain *toolchain,
                        const Text *rule) {
  list_free(&step->files_read);
  parse_make_rule(text_string(rule), &step->files_read);
  Hasher hasher = hash_begin();
  hash_string(&hasher, step->key.hex);
  for (size_t i = 0; i < step->files_read.count; i++)
    if (!is_system_header(step->files_read.items[i], toolchain))
      hash_file(&hasher, step->files_read.items[i]);
  free(step->result);
  step->result =
      format_string("%s/%s%s", paths->cache, hash_end(&hasher).hex, step->compiles ? ".o" : "");
}

static bool mark_used(const char *path) { return utimensat(AT_FDCWD, path, NULL, 0) == 0; }

static bool fetch(Step *step, const Paths *paths, const Toolchain *toolchain,
                  const char *rule_path) {
  Text rule = {0};
  bool found =
      !step->compiles || (mark_used(rule_path) && read_file(rule_path, MAX_RULE_BYTES, &rule));
  if (found) {
    name_result(step, paths, toolchain, &rule);
    found = mark_used(step->result);
  }
  if (found) {
    char *log_path = format_string("%s.log", step->result);
    if (mark_used(log_path)) read_file(log_path, MAX_LOG_BYTES, &step->log);
    free(log_path);
  }
  text_free(&rule);
  return found;
}

// A compiler reports the fate of its stages only in words, and gcc and nvcc have their own.
static bool log_says(const Step *step, const char *words, const char *other_words) {
  return strstr(text_string(&step->log), words) || strstr(text_string(&step->log), other_words);
}

static StepStatus explain_refusal(Step *step, const Sandbox *sandbox, const Child *tool) {
  if (tool->state == CHILD_OVER_TIME)
    text_append(&step->log, "the compiler was stopped after %d seconds\n", MAX_SECONDS);
  else if (tool->state == CHILD_OVER_MEMORY)
    text_append(&step->log, "the compiler was stopped at %d GiB of memory\n", MAX_MEMORY_GIB);
  else if (tool->state == CHILD_OVER_FILES)
    text_append(&step->log, "the compiler was stopped at %d MiB of files\n", SANDBOX_TOOL_FILE_MIB);
  else if (sandbox && log_says(step, "CPU time limit exceeded", "due to signal 24"))
    text_append(&step->log, "the compiler was stopped after %u seconds\n",
                sandbox->compile_seconds);
  else if (tool->state == CHILD_SIGNALLED ||
           log_says(step, "Killed signal terminated", "due to signal 9") ||
           log_says(step, "Terminated signal terminated", "due to signal 15") ||
           log_says(step, strerror(ENOSPC), strerror(EDQUOT)))
    return STEP_FAULT;
  return STEP_REFUSED;
}

static StepStatus run_tool(Step *step, const Sandbox *sandbox, const char *scratch,
                           const char *output, const char *rule) {
  ChildOptions options = {.max_memory_bytes = (size_t)MAX_MEMORY_GIB << 30,
                          .max_output_bytes = MAX_LOG_BYTES};
  list_add_all(&options.arguments, &step->command);
  list_add(&options.arguments, "-o");
  list_add(&options.arguments, output);
  if (step->compiles) {
    list_add_words(&options.arguments, "-MD -MT result -MF");
    list_add(&options.arguments, rule);
  }
  list_add_format(&options.environment, "TMPDIR=%s", scratch);
  list_add(&options.environment, "LC_ALL=C"); // the linker's messages are read by us too
  Child tool;
  StepStatus status = STEP_FAULT;
  if (sandbox_start(sandbox, CONFINED_TOOL, false, scratch, &tool, &options)) {
    child_wait(&tool, -1, MAX_SECONDS);
    text_append(&step->log, "%s", text_string(&tool.output));
    status = child_succeeded(&tool) ? STEP_DONE : explain_refusal(step, sandbox, &tool);
  } else {
    text_append(&step->log, "cannot run %s: %s\n", step->command.items[0], strerror(errno));
  }
  child_free(&tool);
  child_options_free(&options);
  return status;
}

// A confined tool may not change modes, and its user must not be able to change the result later.
static bool take_over(const char *output) {
  int file = open(output, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  bool taken = file >= 0 && fchown(file, geteuid(), getegid()) == 0 && fchmod(file, 0755) == 0;
  if (file >= 0) close(file);
  return taken;
}

static bool store(Step *step, const Paths *paths, const Toolchain *toolchain, const char *output,
                  const char *new_rule_path, const char *rule_path) {
  Text rule = {0};
  bool stored = !step->compiles || (read_file(new_rule_path, MAX_RULE_BYTES, &rule) &&
                                    rename(new_rule_path, rule_path) == 0);
  name_result(step, paths, toolchain, &rule);
  char *log_path = format_string("%s.log", step->result);
  if (stored && step->log.length > 0)
    stored = replace_file(log_path, step->log.bytes, step->log.length);
  stored = stored && (!paths->sandbox || take_over(output)) && rename(output, step->result) == 0;
  free(log_path);
  text_free(&rule);
  return stored;
}

static void make_result(Step *step, const Paths *paths, const Toolchain *toolchain,
                        const char *rule_path) {
  char *scratch = make_scratch_folder(paths->cache);
  bool cache_works = scratch != NULL;
  if (scratch) {
    char *output = path_join(scratch, "result"), *new_rule_path = path_join(scratch, "rule");
    step->status = run_tool(step, paths->sandbox, scratch, output, new_rule_path);
    if (step->status == STEP_DONE)
      cache_works = store(step, paths, toolchain, output, new_rule_path, rule_path);
    free(new_rule_path);
    free(output);
  }
  if (!cache_works) {
    step->status = STEP_FAULT;
    text_append(&step->log, "cannot write to %s: %s\n", paths->cache, strerror(errno));
  }
  if (scratch) remove_tree(scratch);
  free(scratch);
}

void step_run(Step *step, const Paths *shared, const Toolchain *toolchain) {
  Paths own = step->is_users ? paths_for_student(shared) : *shared;
  if (!step->is_users) own.sandbox = NULL;
  const Paths *paths = &own;
  char *rule_path = format_string("%s/%s.rule", paths->cache, step->key.hex);
  if (fetch(step, paths, toolchain, rule_path))
    step->status = STEP_DONE;
  else
    make_result(step, paths, toolchain, rule_path);
  free(rule_path);
}

void step_free(Step *step) {
  list_free(&step->command);
  list_free(&step->files_read);
  free(step->result);
  text_free(&step->log);
}

// The cache may be a folder of the user's choosing, so only names of our own making are removed.
static bool is_cache_entry(const char *name) {
  size_t hash_length = sizeof(Hash) - 1;
  return strspn(name, "0123456789abcdef") == hash_length ||
         (starts_with(name, "scratch-") && strlen(name) == strlen("scratch-XXXXXX"));
}

void cache_prune(const Paths *paths) {
  enum { MAX_IDLE_SECONDS = 14 * 24 * 3600 };
  StringList entries = {0};
  list_folder(paths->cache, "", &entries);
  for (size_t i = 0; i < entries.count; i++) {
    struct stat status;
    if (is_cache_entry(path_name(entries.items[i])) && lstat(entries.items[i], &status) == 0 &&
        time(NULL) - status.st_mtime > MAX_IDLE_SECONDS)
      remove_tree(entries.items[i]);
  }
  list_free(&entries);
}
