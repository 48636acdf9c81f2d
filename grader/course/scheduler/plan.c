#include "grader/course/scheduler/plan.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/course/gradebook/grades.h"
#include "grader/course/intake/choice.h"
#include "grader/os/files.h"
#include "grader/result/result.h"

enum { PLAN_FORMAT = 1, HASH_LENGTH = sizeof(Hash) - 1 };

char *task_folder(const Plan *plan, const char *task) {
  return format_string("%s/tasks/%s", plan->work, task);
}

char *task_result_path(const Plan *plan, const char *task) {
  return format_string("%s/results/%s.json", plan->work, task);
}

static void add_task(Plan *plan, Gradebook *book, const json_t *wanted) {
  list_add_format(&plan->tasks, "%s-%s", text_at(wanted, "fingerprint"), text_at(wanted, "source"));
  list_add(&plan->labs, text_at(wanted, "lab"));
  json_t *files = source_files(book, text_at(wanted, "source"));
  char *top = task_folder(plan, plan->tasks.items[plan->tasks.count - 1]);
  char *folder = path_join(top, text_at(wanted, "lab"));
  if (gradebook_is_good(book) && !write_chosen_files(files, folder))
    text_append(&book->error, "cannot write to %s: %s", plan->work, strerror(errno));
  free(folder);
  free(top);
  json_decref(files);
}

bool plan_add_tasks(Plan *plan, Gradebook *book) {
  json_t *rows = wanted_results(book), *wanted;
  size_t index;
  json_array_foreach (rows, index, wanted)
    if (verdict_at(wanted) != VERDICT_UNSUPPORTED) add_task(plan, book, wanted);
  json_decref(rows);
  return gradebook_is_good(book);
}

void plan_clear_tasks(Plan *plan) {
  list_free(&plan->tasks);
  list_free(&plan->labs);
}

void plan_free(Plan *plan) {
  plan_clear_tasks(plan);
  free(plan->work);
}

// A file that a crash of the machine has damaged is dropped, and its task is done again.
static void collect_file(const Plan *plan, Gradebook *book, const char *path, size_t *done) {
  char *task = copy_string(path_name(path));
  task[strlen(task) - strlen(".json")] = '\0';
  json_t *result = json_load_file(path, 0, NULL);
  bool is_ours = strlen(task) == 2 * HASH_LENGTH + 1, is_grade = false;
  if (is_ours && is_set_at(result, "verdict")) {
    char *fingerprint = format_string("%.*s", (int)HASH_LENGTH, task);
    gradebook_begin(book, NULL);
    is_grade = record_result(book, fingerprint, task + HASH_LENGTH + 1, result);
    is_grade &= gradebook_commit(book);
    free(fingerprint);
  }
  if (is_grade) {
    char *folder = task_folder(plan, task);
    remove_tree(folder);
    free(folder);
    ++*done;
  }
  if (is_ours && gradebook_is_good(book)) unlink(path);
  json_decref(result);
  free(task);
}

bool plan_collect(const Plan *plan, Gradebook *book, size_t *done) {
  char *folder = path_join(plan->work, "results");
  StringList paths = {0};
  list_folder(folder, ".json", &paths);
  for (size_t i = 0; i < paths.count; i++) collect_file(plan, book, paths.items[i], done);
  list_free(&paths);
  free(folder);
  return gradebook_is_good(book);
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
