// Seeded random terms of imports, regrades, adjustments, exports and kills, against a simple model.
// The arguments are the first seed and how many to play.
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/result/result.h"
#include "grader/tests/class_support.h"

enum { STUDENTS = 3, LABS = 2, STEPS = 50, NONE = -1, EXCUSED = -2, SHEET_POINTS = 10 };

// A file multiplies by 2 or by 4, and a lab wants one of the two. An ambiguous hand-in has both.
typedef enum { WORK_NONE, WORK_AMBIGUOUS, WORK_DOUBLES, WORK_QUADRUPLES } ModelWork;

typedef struct {
  ModelWork latest, graded; // the last hand-in, and the last that could be graded
  double share, adjusted;   // of the maximum, or NONE
  double cell;              // on the platform, or NONE
  bool is_cell_ours, is_excused;
} ModelEntry;

typedef struct {
  ModelEntry entries[LABS][STUDENTS];
  int factors[LABS], points[LABS], stored_points[LABS];
  bool is_closed[LABS];
} TermModel;

static const char *const LOGINS[STUDENTS] = {"alder", "birch", "cedar"};
static const char *const LAB_FILES[LABS] = {"twice", "again"};

static unsigned first_seed = 1, seed_count = 1, random_state, step;
static TermModel model;

static int below(int limit) { return rand_r(&random_state) % limit; }

static double share_of(const ModelEntry *entry) {
  if (entry->is_excused) return NONE;
  return entry->adjusted != NONE ? entry->adjusted : entry->share;
}

static bool fits(const TermModel *term, int lab, int student, const json_t *found) {
  const ModelEntry *entry = &term->entries[lab][student];
  if (!is_set_at(found, "points")) return share_of(entry) == NONE;
  return number_at(found, "points") == share_of(entry) * number_at(found, "max_points");
}

// Each grade is the model's; or after a kill, perhaps still that of `before`.
static void expect_model(const TermModel *before) {
  export_json();
  for (int lab = 0; lab < LABS; lab++)
    for (int student = 0; student < STUDENTS; student++) {
      const json_t *found =
          json_array_get(json_object_get(student_called(LOGINS[student]), "labs"), lab);
      bool is_scaled = before || model.entries[lab][student].adjusted != NONE ||
                       !is_set_at(found, "points") ||
                       number_at(found, "max_points") == model.stored_points[lab];
      if (!is_scaled ||
          (!fits(&model, lab, student, found) && !(before && fits(before, lab, student, found))))
        fail_msg("step %u: %s should have %g of lab %d:\n%s", step, LOGINS[student],
                 share_of(&model.entries[lab][student]), lab + 1, json_to_text(found, true));
    }
}

static void hand_in(int lab, int student, ModelWork work, bool regrades) {
  run_shell(0, "mkdir in/%s; cd in/%s; cp ../../%s.c %s.c; %s cp ../../right.c %s-1.c",
            LOGINS[student], LOGINS[student], work == WORK_DOUBLES ? "right" : "wrong",
            LAB_FILES[lab], work == WORK_AMBIGUOUS ? "" : "true ||", LAB_FILES[lab]);
  ModelEntry *entry = &model.entries[lab][student];
  bool is_new = work != entry->latest && work != WORK_AMBIGUOUS;
  if (work != WORK_AMBIGUOUS) entry->graded = work;
  entry->latest = work;
  if (is_new || (regrades && entry->graded != WORK_NONE))
    entry->share = (entry->graded == WORK_DOUBLES) == (model.factors[lab] == 2);
}

static void import(int lab) {
  TermModel before = model;
  bool regrades = below(4) == 0, is_dry = below(6) == 0;
  run_shell(0, "rm -r in; mkdir in");
  for (int student = 0, certain = below(STUDENTS); student < STUDENTS; student++)
    if (student == certain || below(2))
      hand_in(lab, student, below(6) ? WORK_DOUBLES + below(2) : WORK_AMBIGUOUS, regrades);
  model.stored_points[lab] = model.points[lab];
  if (is_dry || model.is_closed[lab]) model = before;
  char *command = format_string("gpulab class in --no-sandbox --out out --lab %d %s %s", lab + 1,
                                regrades ? "--regrade" : "", is_dry ? "--dry-run" : "");
  if (below(3) == 0) {
    run_shell(0, "GPULAB_KIT=$PWD/kit timeout -s KILL 0.%03d %s; true",
              1 + below(below(2) ? 60 : 600), command);
    expect_model(&before);
  }
  run_shell(0, "GPULAB_KIT=$PWD/kit %s; test $? %s", command,
            model.is_closed[lab] ? "= 2" : "-le 1");
  free(command);
}

static void change_lab(int lab) {
  if (below(2))
    model.factors[lab] = 2 << below(2);
  else
    model.points[lab] = 4 << below(3);
  run_shell(0,
            "cd kit/labs/0%d-*; sed -i 's/[24].0 \\*/%d.0 */' check.c;"
            "sed -i 's/^correct = .*/correct = %d/' lab.ini",
            lab + 1, model.factors[lab], model.points[lab] - 1);
}

static void adjust(int lab) {
  int student = below(STUDENTS), kind = below(3);
  const char *options[] = {"--excuse", "--undo", "--points 2"};
  run_shell(0, "gpulab adjust out %s %d %s --why 'by eye'", LOGINS[student], lab + 1,
            options[kind]);
  model.entries[lab][student].is_excused = kind == 0;
  model.entries[lab][student].adjusted = NONE;
  if (kind < 2) return;
  export_json();
  const json_t *found =
      json_array_get(json_object_get(student_called(LOGINS[student]), "labs"), lab);
  model.entries[lab][student].adjusted = 2 / number_at(found, "max_points");
  assert_true(number_at(found, "points") == 2);
}

// Downloads the platform's sheet, fills it in, and uploads it.
static void upload(int lab) {
  ModelEntry *entries = model.entries[lab];
  if (below(4) == 0) entries[below(STUDENTS)].is_cell_ours = false;
  Text cells[STUDENTS] = {0}, expected = {0};
  const char *names[STUDENTS] = {"Ann Alder", "Bo Birch", "Cy Cedar"};
  for (int i = 0; i < STUDENTS; i++) {
    if (!entries[i].is_cell_ours) entries[i].cell = 7.77; // which no grade is
    if (entries[i].cell == EXCUSED) text_append(&cells[i], "EX");
    if (entries[i].cell >= 0) text_append(&cells[i], "%.2f", entries[i].cell);
    text_append(&cells[i], ",%u", step);
    if (entries[i].is_cell_ours && entries[i].is_excused)
      text_append(&expected, "%s%s=EX", expected.length ? "|" : "", names[i]);
    if (entries[i].is_excused) entries[i].cell = EXCUSED;
    if (!entries[i].is_cell_ours || share_of(&entries[i]) == NONE) continue;
    entries[i].cell = SHEET_POINTS * share_of(&entries[i]);
    text_append(&expected, "%s%s=%.2f", expected.length ? "|" : "", names[i], entries[i].cell);
  }
  put_canvas_sheet(lab == 0 ? "Lab 1 (1),Quiz (9)" : "Lab 2 (2),Quiz (9)", "10,99",
                   (const char *[]){cells[0].bytes, cells[1].bytes, cells[2].bytes});
  expect_upload(lab == 0 ? "canvas --lab 1" : "canvas --lab 2", text_string(&expected));
  for (int i = 0; i < STUDENTS; i++) text_free(&cells[i]);
  text_free(&expected);
}

static void begin_term(void) {
  run_shell(0, "rm -rf kit in out");
  begin_class();
  add_second_lab();
  put_canvas_sheet("Quiz (9)", "1", BLANK_CELLS);
  run_shell(1, "mkdir in/alder in/birch in/cedar; " GRADE_CLASS " in --lab 1,2 --roster sheet.csv");
  model = (TermModel){.factors = {2, 2}, .points = {4, 4}, .stored_points = {4, 4}};
  for (int lab = 0; lab < LABS; lab++)
    for (int student = 0; student < STUDENTS; student++)
      model.entries[lab][student] =
          (ModelEntry){WORK_NONE, WORK_NONE, NONE, NONE, NONE, true, false};
}

static void test_random_terms(void **state) {
  (void)state;
  for (unsigned seed = first_seed; seed < first_seed + seed_count; seed++) {
    print_message("seed %u\n", seed);
    random_state = seed;
    begin_term();
    for (step = 0; step < STEPS; step++) {
      int lab = below(LABS), action = below(20);
      if (action < 10) import(lab);
      if (action >= 10 && action < 14) change_lab(lab);
      if (action >= 14 && action < 17) upload(lab);
      if (action >= 17 && action < 19) adjust(lab);
      if (action == 19 || model.is_closed[lab]) {
        model.is_closed[lab] = !model.is_closed[lab];
        run_shell(0, "gpulab close out %d %s", lab + 1, model.is_closed[lab] ? "" : "--reopen");
      }
      expect_model(NULL);
    }
  }
}

int main(int argc, char **argv) {
  if (argc > 1) first_seed = (unsigned)strtoul(argv[1], NULL, 10);
  if (argc > 2) seed_count = (unsigned)strtoul(argv[2], NULL, 10);
  const struct CMUnitTest tests[] = {SCRATCH_TEST(test_random_terms)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
