// gpulab export
#include <unistd.h>

#include "common/base/exit_status.h"
#include "grader/cli/gradebooks.h"
#include "grader/cli/labs.h"
#include "grader/course/export/canvas.h"
#include "grader/course/export/feedback_zip.h"
#include "grader/course/export/moodle.h"
#include "grader/course/export/tables.h"
#include "grader/course/export/uploads.h"
#include "grader/course/gradebook/course.h"
#include "grader/course/gradebook/enrolment.h"
#include "grader/course/intake/names.h"
#include "grader/result/result.h"

typedef struct {
  const char *folder, *format, *roster, *roster_columns;
  StringList labs;
  SheetOptions sheet;
} ExportOptions;

static bool is_format(const ExportOptions *options, const char *name) {
  return is_one_of(options->format, name);
}

static bool fills_sheet(const ExportOptions *options) {
  return is_format(options, "canvas") || is_format(options, "moodle");
}

static int parse_options(int argc, char **argv, ExportOptions *options) {
  const struct option known[] = {{"format", required_argument, NULL, 'f'},
                                 {"roster", required_argument, NULL, 'r'},
                                 {"lab", required_argument, NULL, 'l'},
                                 {"column", required_argument, NULL, 'c'},
                                 {"zero-missing", no_argument, NULL, 'z'},
                                 {"out-of", required_argument, NULL, 'm'},
                                 {"overwrite", no_argument, NULL, 'w'},
                                 {"total", no_argument, NULL, 't'},
                                 {"roster-columns", required_argument, NULL, 'C'},
                                 {"encoding", required_argument, NULL, 'e'},
                                 {0}};
  bool has_sheet_option = false;
  for (int option; (option = next_option(argc, argv, "", known)) != OPTIONS_END;) {
    has_sheet_option |= option != 'f' && option != 'l';
    switch (option) {
    case 'f': options->format = optarg; break;
    case 'r': options->roster = optarg; break;
    case 'l': list_add_words(&options->labs, optarg); break;
    case 'c': options->sheet.column = optarg; break;
    case 'z': options->sheet.zeroes_missing = true; break;
    case 'w': options->sheet.overwrites = true; break;
    case 't': options->sheet.is_total = true; break;
    case 'C': options->roster_columns = optarg; break;
    case 'e':
      if (parse_encoding(optarg)) break;
      return EXIT_USAGE;
    case 'm':
      options->sheet.out_of = cell_number(optarg);
      if (options->sheet.out_of > 0) break;
      return usage_error("--out-of is a number above 0, not \"%s\"", optarg);
    default: return EXIT_USAGE;
    }
  }
  if (argc - optind != 1)
    return usage_error("export takes one folder: the --out of `gpulab class`");
  options->folder = argv[optind];
  options->sheet.has_named_labs = options->labs.count > 0;
  if (options->sheet.is_total && options->labs.count > 0)
    return usage_error("--total is of the whole course, so it takes no --lab");
  if (fills_sheet(options)) return EXIT_PASSED;
  if (!is_one_of(options->format, "csv totals json junit feedback"))
    return usage_error(
        "--format is csv, totals, json, canvas, moodle, feedback or junit, not \"%s\"",
        options->format);
  if (has_sheet_option) return usage_error("all options but --lab are for canvas and moodle only");
  if (is_format(options, "feedback") && isatty(STDOUT_FILENO))
    return usage_error("that is a zip; send it to a file, with > feedback.zip");
  return EXIT_PASSED;
}

static bool load_sheet(Roster *sheet, Gradebook *book, const json_t *labs,
                       const ExportOptions *options, Text *error) {
  if (options->roster) return roster_read(sheet, options->roster, options->roster_columns, error);
  stored_roster(book, sheet);
  if (!sheet->people)
    text_append(error, "%s is filled in from your own export; give that with --roster",
                options->format);
  for (size_t i = 0; i < json_array_size(labs) && error->length == 0; i++)
    if (is_stored_sheet_outdated(book, text_at(json_array_get(labs, i), "lab")))
      text_append(error,
                  "the stored roster is from before your last upload, so it cannot show what "
                  "was entered since. Download the sheet again, and give it with --roster");
  return error->length == 0;
}

// The values are recorded before they go out, so that none can come back unknown.
static int remember_uploads(const Paths *paths, const char *folder, const json_t *uploads) {
  Gradebook book;
  int status = open_class_folder(&book, paths, folder, FOR_WRITING);
  if (status == EXIT_PASSED) {
    gradebook_begin(&book, "export");
    course_record(&book);
    record_uploads(&book, uploads);
    gradebook_commit(&book);
    status = status_after(&book, &(Text){0});
  }
  gradebook_close(&book);
  return status;
}

static int write_sheet(const Paths *paths, Gradebook *book, const json_t *labs,
                       const ExportOptions *options) {
  Roster sheet = {0};
  SheetFilling filling = {.book = book, .sheet = &sheet, .options = &options->sheet, .labs = labs};
  Text text = {0}, error = {0};
  if (load_sheet(&sheet, book, labs, options, &error) && filling_begin(&filling, &error) &&
      gradebook_is_good(book))
    (is_format(options, "canvas") ? export_canvas : export_moodle)(&text, &filling, &error);
  int status = status_after(book, &error);
  if (status == EXIT_PASSED) status = remember_uploads(paths, options->folder, filling.uploads);
  if (status == EXIT_PASSED) {
    print_text(&text, stdout);
    print_text(&filling.remarks, stderr);
  }
  text_free(&text);
  filling_end(&filling);
  roster_free(&sheet);
  return status;
}

static int write_table(Gradebook *book, const json_t *labs, const ExportOptions *options) {
  json_t *whole = export_whole(book, labs);
  int status = status_after(book, &(Text){0});
  Text text = {0};
  if (status == EXIT_PASSED && is_format(options, "json"))
    print_json(whole);
  else if (status == EXIT_PASSED)
    (is_format(options, "csv")      ? export_csv
     : is_format(options, "totals") ? export_totals
                                    : export_junit)(&text, whole);
  print_text(&text, stdout);
  json_decref(whole);
  return status;
}

static int write_feedback(Gradebook *book, const json_t *labs) {
  Text zip = {0}, remarks = {0}, error = {0};
  export_feedback_zip(&zip, book, labs, &remarks, &error);
  print_text(&remarks, stderr);
  int status = status_after(book, &error);
  if (status == EXIT_PASSED) fwrite(zip.bytes, 1, zip.length, stdout);
  text_free(&zip);
  return status;
}

static int export_from(const Paths *paths, Gradebook *book, const ExportOptions *options) {
  Text error = {0};
  json_t *labs = chosen_labs(book, &options->labs, &error);
  int status = status_after(book, &error);
  if (status == EXIT_PASSED)
    status = fills_sheet(options)             ? write_sheet(paths, book, labs, options)
             : is_format(options, "feedback") ? write_feedback(book, labs)
                                              : write_table(book, labs, options);
  json_decref(labs);
  return status;
}

static int export(const Paths *paths, int argc, char **argv) {
  ExportOptions options = {.format = "csv"};
  Gradebook book = {0};
  int status = parse_options(argc, argv, &options);
  if (status == EXIT_PASSED) status = open_class_folder(&book, paths, options.folder, FOR_READING);
  if (status == EXIT_PASSED) status = export_from(paths, &book, &options);
  gradebook_close(&book);
  list_free(&options.labs);
  return status;
}

const Command EXPORT_COMMAND = {
    "export", "write a class's grades for a spreadsheet or a course platform",
    "usage: gpulab export DIR [--format csv|totals|json|canvas|moodle|feedback|junit] [--lab LAB]\n"
    "                     [--roster FILE] [--column HEADING] [--zero-missing]\n\n"
    "Prints the grades that `gpulab class --out DIR` gave. The canvas and moodle formats fill in\n"
    "your own export, scaled to its points. They leave out whoever has no grade, and whatever was\n"
    "entered on the platform, and say so on stderr. feedback is a zip that either takes back.\n\n"
    "  --lab LAB         only this lab; may be repeated\n"
    "  --roster FILE     the export to fill in (default: the roster given to `gpulab class`)\n"
    "  --column HEADING  put the lab there, or the sum of the labs named with --lab\n"
    "  --total           put the course's total there\n"
    "  --out-of N        scale to N, where the sheet gives no maximum\n"
    "  --zero-missing    give 0 to those who certainly handed in nothing\n"
    "  --overwrite       replace numbers that were entered on the platform too\n"
    "  --roster-columns LIST, --encoding NAME   as for `gpulab class`\n\n"
    "Examples:\n"
    "  gpulab export grades --format csv > grades.csv\n"
    "  gpulab export grades --format canvas --roster canvas.csv --lab 3 > upload.csv\n",
    export};
