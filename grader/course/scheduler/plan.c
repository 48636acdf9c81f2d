#include "grader/course/scheduler/plan.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/course/intake/choice.h"
#include "grader/os/files.h"
#include "grader/result/result.h"

enum { PLAN_FORMAT = 1, HASH_LENGTH = sizeof(Hash) - 1 };

static void hash_folder(Hasher *hasher, const char *folder, const StringList *left_out) {
  StringList entries = {0};
  list_folder(folder, "", &entries);
  for (size_t i = 0; i < entries.count; i++) {
    const char *name = path_name(entries.items[i]);
    if (ends_with(name, ".md") || ends_with(name, "~") || list_contains(left_out, name)) continue;
    hash_string(hasher, name);
    hash_file(hasher, entries.items[i]);
  }
  list_free(&entries);
}

Hash lab_fingerprint(const Plan *plan, const Paths *paths, const Lab *lab) {
  Hasher hasher = hash_begin();
  char *settings = format_string("%s %llu %d", lab->name, (unsigned long long)plan->seed,
                                 lab->is_cuda ? (int)plan->backend : 0);
  hash_string(&hasher, settings);
  free(settings);
  hash_folder(&hasher, lab->folder, &lab->files);
  const char *shared[] = {"common/check", "common/include", "common/harness"};
  for (size_t i = 0; i < COUNT_OF(shared); i++) {
    char *folder = path_join(paths->kit, shared[i]);
    hash_folder(&hasher, folder, &(StringList){0});
    free(folder);
  }
  return hash_end(&hasher);
}

char *task_folder(const Plan *plan, const char *task) {
  return format_string("%s/tasks/%s", plan->work, task);
}

char *task_result_path(const Plan *plan, const char *task) {
  return format_string("%s/results/%s.json", plan->work, task);
}

static bool write_task(const Plan *plan, sqlite3 *gradebook, const char *task, const char *lab,
                       Text *error) {
  json_t *rows = database_query(gradebook, "SELECT files FROM sources WHERE source = ?",
                                json_pack("[s]", task + HASH_LENGTH + 1), error);
  if (!rows) return false;
  json_t *files = json_loads(text_at(json_array_get(rows, 0), "files"), 0, NULL);
  char *top = task_folder(plan, task), *folder = path_join(top, lab);
  bool written = write_chosen_files(files, folder);
  if (!written) text_append(error, "cannot write to %s: %s", plan->work, strerror(errno));
  free(folder);
  free(top);
  json_decref(files);
  json_decref(rows);
  return written;
}

bool plan_add_tasks(Plan *plan, sqlite3 *gradebook, const char *lab, bool is_first_round,
                    Text *error) {
  json_t *rows = database_query(
      gradebook,
      "SELECT DISTINCT labs.edition || '-' || submissions.source AS task FROM labs"
      " JOIN submissions ON submissions.lab = labs.lab"
      " LEFT JOIN results ON results.edition = labs.edition AND results.source = submissions.source"
      " WHERE labs.lab = ? AND submissions.source IS NOT NULL"
      " AND (verdict IS NULL OR verdict = 'fault' OR (verdict = 'unsupported' AND ?))",
      json_pack("[sb]", lab, is_first_round), error);
  bool is_good = rows != NULL;
  for (size_t i = 0; i < json_array_size(rows) && is_good; i++) {
    const char *task = text_at(json_array_get(rows, i), "task");
    list_add(&plan->tasks, task);
    list_add(&plan->labs, lab);
    is_good = write_task(plan, gradebook, task, lab, error);
  }
  json_decref(rows);
  return is_good;
}

void plan_clear_tasks(Plan *plan) {
  list_free(&plan->tasks);
  list_free(&plan->labs);
}

void plan_free(Plan *plan) {
  plan_clear_tasks(plan);
  free(plan->work);
}

// A task may have run twice. Its first real grade stands.
static bool record_result(sqlite3 *gradebook, const char *task, json_t *result, Text *error) {
  return database_run(gradebook,
                      "INSERT INTO results VALUES (?1, ?2, ?3, ?4) ON CONFLICT (edition, source) DO"
                      " UPDATE SET verdict = ?3, result = ?4"
                      " WHERE verdict IN ('fault', 'unsupported')",
                      json_pack("[s# s s O]", task, (int)HASH_LENGTH, task + HASH_LENGTH + 1,
                                verdict_name(verdict_at(result)), result),
                      error);
}

// A file that a crash of the machine has damaged is dropped, and its task is done again.
static bool collect_file(const Plan *plan, sqlite3 *gradebook, const char *path, size_t *done,
                         Text *error) {
  char *task = copy_string(path_name(path));
  task[strlen(task) - strlen(".json")] = '\0';
  json_t *result = json_load_file(path, 0, NULL);
  bool is_whole = is_set_at(result, "verdict") && strlen(task) == 2 * HASH_LENGTH + 1;
  bool is_good = !is_whole || record_result(gradebook, task, result, error);
  if (is_good && is_whole && verdict_at(result) != VERDICT_FAULT) {
    char *folder = task_folder(plan, task);
    remove_tree(folder);
    free(folder);
    ++*done;
  }
  if (is_good) unlink(path);
  json_decref(result);
  free(task);
  return is_good;
}

bool plan_collect(const Plan *plan, sqlite3 *gradebook, size_t *done, Text *error) {
  char *folder = path_join(plan->work, "results");
  StringList entries = {0};
  list_folder(folder, ".json", &entries);
  Text cause = {0};
  bool is_good = true;
  for (size_t i = 0; i < entries.count && is_good; i++)
    is_good = collect_file(plan, gradebook, entries.items[i], done, &cause);
  if (!is_good) text_append(error, "cannot write to the gradebook: %s", text_string(&cause));
  text_free(&cause);
  list_free(&entries);
  free(folder);
  return is_good;
}

bool plan_save(const Plan *plan, size_t share_size, const char *path) {
  json_t *tasks = json_array();
  for (size_t i = 0; i < plan->tasks.count; i++)
    json_array_append_new(
        tasks, json_pack("{ss ss}", "task", plan->tasks.items[i], "lab", plan->labs.items[i]));
  json_t *whole =
      json_pack("{si sI si si si sI so}", "format", PLAN_FORMAT, "seed", (json_int_t)plan->seed,
                "backend", plan->backend, "isolation", plan->isolation, "compile_seconds",
                plan->compile_seconds, "share_size", (json_int_t)share_size, "tasks", tasks);
  char *text = json_to_text(whole, false);
  bool saved = replace_file(path, text, strlen(text));
  free(text);
  json_decref(whole);
  return saved;
}

bool plan_load(Plan *plan, const char *path, size_t share, Text *error) {
  json_t *whole = json_load_file(path, 0, NULL);
  char *folder = path_folder(path);
  *plan = (Plan){.work = realpath(folder, NULL),
                 .seed = (uint64_t)json_integer_value(json_object_get(whole, "seed")),
                 .backend = (BackendChoice)number_at(whole, "backend"),
                 .isolation = (Isolation)number_at(whole, "isolation"),
                 .compile_seconds = (unsigned)number_at(whole, "compile_seconds"),
                 .jobs = 1};
  free(folder);
  bool is_good = plan->work && number_at(whole, "format") == PLAN_FORMAT;
  if (!is_good) text_append(error, "cannot read %s; every node must see it at that path", path);
  const json_t *tasks = json_object_get(whole, "tasks");
  size_t size = (size_t)number_at(whole, "share_size");
  for (size_t i = share * size; i < (share + 1) * size && i < json_array_size(tasks); i++) {
    list_add(&plan->tasks, text_at(json_array_get(tasks, i), "task"));
    list_add(&plan->labs, text_at(json_array_get(tasks, i), "lab"));
  }
  json_decref(whole);
  return is_good;
}
