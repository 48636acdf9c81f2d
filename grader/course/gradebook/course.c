#include "grader/course/gradebook/course.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/gradebook/course_file.h"
#include "grader/course/gradebook/labs.h"
#include "grader/course/gradebook/students.h"
#include "grader/course/intake/names.h"
#include "grader/lab/catalog.h"
#include "grader/os/files.h"
#include "grader/os/user_text.h"
#include "grader/result/result.h"

enum { MAX_COURSE_BYTES = 1 << 20 };

static bool use_text(Gradebook *book, const char *text, const char *kit, Text *cause) {
  StringList folders = lab_folders(kit), graded = {0}, in_kit = {0};
  json_t *stored = gradebook_labs(book);
  for (size_t i = 0; i < json_array_size(stored); i++)
    list_add(&graded, text_at(json_array_get(stored, i), "lab"));
  for (size_t i = 0; i < folders.count; i++) list_add(&in_kit, path_name(folders.items[i]));
  json_decref(book->course);
  book->course = course_parse(text, &graded, &in_kit, cause);
  json_object_set_new(book->course, "text", json_string(text));
  json_decref(stored);
  list_free(&in_kit);
  list_free(&graded);
  list_free(&folders);
  return book->course != NULL;
}

bool course_add_own_labs(const char *folder, Text *error) {
  char *path = path_join(folder, COURSE_FILE_NAME);
  Text text = {0}, ignored = {0}, cause = {0};
  read_user_names(path, MAX_COURSE_BYTES, &text, &ignored); // course_load says what is wrong
  char *named = course_labs_folder(text_string(&text));
  char *root = named && named[0] != '/' ? path_join(folder, named) : NULL;
  if (named && !search_path_add(root ? root : named, &cause))
    text_append(error, "%s: labs: %s", path, text_string(&cause));
  free(root);
  free(named);
  text_free(&cause);
  text_free(&ignored);
  text_free(&text);
  free(path);
  return error->length == 0;
}

bool course_load(Gradebook *book, const char *folder, const char *kit, Text *error) {
  char *path = path_join(folder, COURSE_FILE_NAME), *recorded = gradebook_setting(book, "course");
  Text text = {0}, cause = {0};
  // Without it every penalty and extension would silently lapse.
  if (!path_exists(path) && *recorded)
    text_append(error, "%s is gone; put it back, or leave an empty file to do without", path);
  else if (path_exists(path) && !read_user_names(path, MAX_COURSE_BYTES, &text, &cause))
    text_append(error, "cannot use %s: %s", path, text_string(&cause));
  else if (!use_text(book, text_string(&text), kit, &cause))
    text_append(error, "%s:%s", path, text_string(&cause));
  text_free(&cause);
  text_free(&text);
  free(recorded);
  free(path);
  return error->length == 0;
}

void course_load_recorded(Gradebook *book, const char *kit) {
  char *recorded = gradebook_setting(book, "course");
  Text ignored = {0};
  if (use_text(book, recorded, kit, &ignored)) course_find_students(book, &ignored);
  text_free(&ignored);
  free(recorded);
}

// With no roster, someone who has not handed in yet is no mistake.
static void assign(const StudentFinder *finder, json_t *by_number, const char *who, json_t *value,
                   Text *error) {
  Text cause = {0};
  char *query = trimmed_copy(who);
  const json_t *student = *query ? student_meant(finder, query, &cause) : NULL;
  RowKey key = row_key(integer_at(student, "student"));
  if (student && json_object_get(by_number, key.text))
    text_append(&cause, "%s is there twice", query);
  if (student) json_object_set(by_number, key.text, value);
  if (cause.length > 0 && error->length == 0 &&
      (student || json_array_size(finder->people.all) > 0))
    text_append(error, "in " COURSE_FILE_NAME ": %s", cause.bytes);
  free(query);
  text_free(&cause);
}

bool course_find_students(Gradebook *book, Text *error) {
  json_t *students = json_object_get(book->course, "student"),
         *groups = json_object_get(book->course, "group");
  if (!students && !groups) return true;
  StudentFinder finder = finder_begin(book);
  json_t *by_student = json_object(), *group_of = json_object(), *section;
  const char *name;
  json_object_foreach (students, name, section) assign(&finder, by_student, name, section, error);
  json_object_foreach (groups, name, section) {
    char *members = copy_string(text_at(section, "members")), *rest = members;
    json_t *group = json_string(name);
    while (rest) assign(&finder, group_of, strsep(&rest, ","), group, error);
    json_decref(group);
    free(members);
  }
  json_object_set_new(book->course, "by_student", by_student);
  json_object_set_new(book->course, "group_of", group_of);
  finder_end(&finder);
  return error->length == 0;
}

void course_record(Gradebook *book) {
  gradebook_set(book, "course", text_at(book->course, "text"));
}

void course_form_groups(const Gradebook *book, json_t *people) {
  size_t index;
  json_t *person;
  json_array_foreach (people, index, person)
    json_object_set(person, "group",
                    json_object_get(json_object_get(book->course, "group_of"),
                                    row_key(integer_at(person, "student")).text));
}
