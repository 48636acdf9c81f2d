// What the tests of class grading share.
#pragma once

#include "grader/tests/support.h"

#define CLASS "GPULAB_KIT=$PWD/kit gpulab class"

// Writes a twice.c with `body` in its function.
void put_twice(const char *path, const char *body);

// Loads what `gpulab export out --format json` prints, for the two functions below.
void export_json(void);
const json_t *student_called(const char *id);

// The student's entry for the first lab, which must have this verdict.
const json_t *expect_verdict(const char *id, const char *verdict);

// Fails unless the JSON, as text, has `part` in it.
void expect_in_json(const json_t *value, const char *part);

// A socket that listens on a free port of the loopback address.
int listen_on_loopback(int *port);

// The tests of what surrounds the sandbox run where there is none too.
#define GRADE_CLASS CLASS " --no-sandbox --out out"

// The untimed small kit, an empty folder in/, and the files right.c, wrong.c and starter.c.
void begin_class(void);

// Adds 02-again to that kit. It is the first lab over again, but its file is again.c.
void add_second_lab(void);

// Copies files into place: `pairs` is "FILE=PATH", with | between them.
void put_copies(const char *pairs);

// Each student's grade for the lab, as "NAME=4/4" or "NAME=missing" with | between them, must be
// `expected`.
void expect_grades(const char *lab, const char *expected);

// Writes sheet.csv, a Canvas export with Ann Alder, Bo Birch and Cy Cedar. `cells` has each one's.
void put_canvas_sheet(const char *headings, const char *possible, const char *const cells[3]);
#define BLANK_CELLS ((const char *[]){"", "", ""})

// Writes sheet.csv, a Moodle worksheet. Each row gets a blank grade out of 10 and a blank comment.
void put_worksheet(const char *headings, const char *rows);

// Exports into sheet.csv. The rows, as "FIRST CELL=GRADE" with | between them, must be `expected`.
void expect_upload(const char *format_and_options, const char *expected);
