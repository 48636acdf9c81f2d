#include "grader/tests/class_support.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/gradebook/entry.h"
#include "grader/course/roster/table.h"
#include "grader/result/result.h"

void put_twice(const char *path, const char *body) {
  put_file(path,
           "#define _GNU_SOURCE\n#include <arpa/inet.h>\n#include <fcntl.h>\n#include <glob.h>\n"
           "#include <pthread.h>\n#include <signal.h>\n#include <string.h>\n#include <sys/stat.h>\n"
           "#include <sys/syscall.h>\n#include <time.h>\n#include <unistd.h>\n"
           "#include \"twice.h\"\nvoid twice(float *x, float *y, size_t n) {\n%s\n}\n",
           body);
}

void export_json(void) { run_shell(0, "gpulab export out --format json"); }

const json_t *student_called(const char *id) {
  const json_t *students = json_object_get(last_json(), "students");
  for (size_t i = 0; i < json_array_size(students); i++)
    if (strcmp(text_at(json_array_get(students, i), "id"), id) == 0)
      return json_array_get(students, i);
  fail_msg("no student %s in:\n%s", id, last_output());
  return NULL;
}

const json_t *expect_verdict(const char *id, const char *verdict) {
  const json_t *entry = json_array_get(json_object_get(student_called(id), "labs"), 0);
  if (strcmp(text_at(entry, "verdict"), verdict) != 0)
    fail_msg("%s should have the verdict %s:\n%s", id, verdict, json_to_text(entry, true));
  return entry;
}

void expect_in_json(const json_t *value, const char *part) {
  char *text = json_to_text(value, false);
  expect_within(text, part);
  free(text);
}

int listen_on_loopback(int *port) {
  int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  assert_true(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 64) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &size) == 0);
  *port = ntohs(address.sin_port);
  return listener;
}

void begin_class(void) {
  copy_small_kit(false);
  put_twice("right.c", "// 这是我们的第一个作业，对每一个数都要算出它的两倍\n" TWICE_LOOP);
  put_twice("wrong.c", "for (size_t i = 0; i < n; i++) y[i] = 4 * x[i];");
  put_twice("starter.c", "// TODO");
  run_shell(0, "mkdir in && cp starter.c kit/labs/01-twice/twice.c");
}

void add_second_lab(void) {
  run_shell(0, "cd kit/labs && cp -r 01-twice 02-again && cd 02-again && mv twice.c again.c && "
               "sed -i 's/twice.c/again.c/; s/= Twice/= Again/' lab.ini");
}

void put_copies(const char *pairs) {
  run_shell(0,
            "set -e; IFS='|'; pairs='%s'; for pair in $pairs; do\n"
            "mkdir -p \"$(dirname \"${pair#*=}\")\"; cp \"${pair%%%%=*}\" \"${pair#*=}\"; done",
            pairs);
}

void expect_grades(const char *lab, const char *expected) {
  run_shell(0, "gpulab export out --format json --lab %s", lab);
  Text found = {0};
  size_t index;
  const json_t *student;
  json_array_foreach (json_object_get(last_json(), "students"), index, student)
    text_append(&found, "%s%s=%s", index ? "|" : "", text_at(student, "name"),
                grade_label(json_array_get(json_object_get(student, "labs"), 0)).text);
  assert_string_equal(text_string(&found), expected);
  text_free(&found);
}

void put_canvas_sheet(const char *headings, const char *possible, const char *const cells[3]) {
  put_file(
      "sheet.csv",
      "Student,ID,SIS Login ID,Section,%s\n    Points Possible,,,,%s\nAnn Alder,101,alder,A,%s\n"
      "Bo Birch,102,birch,A,%s\nCy Cedar,103,cedar,A,%s\n",
      headings, possible, cells[0], cells[1], cells[2]);
}

void put_worksheet(const char *headings, const char *rows) {
  put_file("rows", "%s", rows);
  run_shell(
      0,
      "{ echo '%s,Grade,Maximum Grade,Feedback comments'; sed 's/$/,,10.00,/' rows; } > sheet.csv",
      headings);
}

void expect_upload(const char *format_and_options, const char *expected) {
  run_shell(0, "gpulab export out --roster sheet.csv --format %s", format_and_options);
  Table table = table_parse(last_output(), ',');
  size_t grade = find_column(&table.rows[0], "grade");
  Text found = {0};
  for (size_t i = 1; i < table.count; i++) {
    const StringList *row = &table.rows[i];
    if (find_column(row, "pointspossible") == NO_COLUMN)
      text_append(&found, "%s%s=%s", found.length ? "|" : "", cell_at(row, 0),
                  cell_at(row, grade == NO_COLUMN ? row->count - 1 : grade));
  }
  if (strcmp(text_string(&found), expected) != 0)
    fail_msg("the upload has %s, not %s:\n%s", text_string(&found), expected, last_errors());
  text_free(&found);
  table_free(&table);
}
