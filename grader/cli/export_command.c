// gpulab export
#include <string.h>

#include "common/base/exit_status.h"
#include "grader/cli/labs.h"
#include "grader/course/export/export.h"
#include "grader/course/gradebook/gradebook.h"
#include "grader/result/result.h"

typedef struct {
  const char *folder, *format, *roster, *lab;
  SheetOptions sheet;
} ExportOptions;

static bool is_format(const ExportOptions *options, const char *name) {
  return options->format && strcmp(options->format, name) == 0;
}

static int parse_options(int argc, char **argv, ExportOptions *options) {
  const struct option known[] = {
      {"format", required_argument, NULL, 'f'}, {"roster", required_argument, NULL, 'r'},
      {"lab", required_argument, NULL, 'l'},    {"column", required_argument, NULL, 'c'},
      {"zero-missing", no_argument, NULL, 'z'}, {0}};
  for (int option; (option = next_option(argc, argv, "", known)) != OPTIONS_END;) {
    switch (option) {
    case 'f': options->format = optarg; break;
    case 'r': options->roster = optarg; break;
    case 'l': options->lab = optarg; break;
    case 'c': options->sheet.column = optarg; break;
    case 'z': options->sheet.zeroes_missing = true; break;
    default: return EXIT_USAGE;
    }
  }
  if (argc - optind != 1)
    return usage_error("export takes one folder: the --out of `gpulab class`");
  options->folder = argv[optind];
  if (is_format(options, "canvas") || is_format(options, "moodle")) return EXIT_PASSED;
  if (!is_format(options, "csv") && !is_format(options, "json") && !is_format(options, "junit"))
    return usage_error("--format is csv, json, canvas, moodle or junit, not \"%s\"",
                       options->format);
  if (options->roster || options->sheet.column || options->sheet.zeroes_missing)
    return usage_error("--roster, --column and --zero-missing are for canvas and moodle only");
  return EXIT_PASSED;
}

static size_t keep_only_lab(json_t *entries, const char *lab) {
  for (size_t i = json_array_size(entries); i-- > 0;)
    if (!lab_answers_to(text_at(json_array_get(entries, i), "lab"), lab))
      json_array_remove(entries, i);
  return json_array_size(entries);
}

static int narrow_to_lab(json_t *book, const char *lab) {
  if (keep_only_lab(json_object_get(book, "labs"), lab) == 0)
    return usage_error("the gradebook has no lab \"%s\"", lab);
  const json_t *students = json_object_get(book, "students");
  for (size_t i = 0; i < json_array_size(students); i++)
    keep_only_lab(json_object_get(json_array_get(students, i), "labs"), lab);
  return EXIT_PASSED;
}

static bool load_sheet(Roster *sheet, const ExportOptions *options, Text *error) {
  if (options->roster) return roster_read(sheet, options->roster, error);
  if (!gradebook_roster(options->folder, sheet, error)) return false;
  if (sheet->count == 0)
    text_append(error, "%s is filled in from your own export; give that with --roster",
                options->format);
  return sheet->count > 0;
}

static int write_sheet(const json_t *book, ExportOptions *options) {
  Roster sheet = {0};
  Text text = {0}, error = {0};
  int status = EXIT_PASSED;
  if (load_sheet(&sheet, options, &error) &&
      (is_format(options, "canvas") ? export_canvas : export_moodle)(&text, book, &sheet,
                                                                     &options->sheet, &error)) {
    print_text(&text, stdout);
    print_text(&options->sheet.remarks, stderr);
  } else {
    status = usage_error("%s", text_string(&error));
  }
  text_free(&options->sheet.remarks);
  text_free(&error);
  text_free(&text);
  roster_free(&sheet);
  return status;
}

static int write_book(const json_t *book, ExportOptions *options) {
  Text text = {0};
  if (is_format(options, "json"))
    print_json(book);
  else if (is_format(options, "csv"))
    export_csv(&text, book);
  else if (is_format(options, "junit"))
    export_junit(&text, book);
  else
    return write_sheet(book, options);
  print_text(&text, stdout);
  return EXIT_PASSED;
}

static int export(const Paths *paths, int argc, char **argv) {
  (void)paths;
  ExportOptions options = {.format = "csv"};
  int status = parse_options(argc, argv, &options);
  if (status != EXIT_PASSED) return status;
  Text error = {0};
  json_t *book = gradebook_read(options.folder, &error);
  if (!book)
    status =
        (gradebook_exists(options.folder) ? fault_error : usage_error)("%s", text_string(&error));
  if (status == EXIT_PASSED && options.lab) status = narrow_to_lab(book, options.lab);
  if (status == EXIT_PASSED) status = write_book(book, &options);
  json_decref(book);
  text_free(&error);
  return status;
}

const Command EXPORT_COMMAND = {
    "export", "write a class's grades for a spreadsheet or a course platform",
    "usage: gpulab export DIR [--format csv|json|canvas|moodle|junit] [--lab LAB]\n"
    "                     [--roster FILE] [--column HEADING] [--zero-missing]\n\n"
    "Prints the grades that `gpulab class --out DIR` gave. The canvas and moodle formats fill in\n"
    "your own export, scaled to its points. A cell for which there is no grade stays as it is.\n\n"
    "  --lab LAB         only this lab\n"
    "  --roster FILE     the export to fill in (default: the roster given to `gpulab class`)\n"
    "  --column HEADING  put the total of the labs there\n"
    "  --zero-missing    give 0 to those who handed in nothing\n\n"
    "Examples:\n"
    "  gpulab export grades --format csv > grades.csv\n"
    "  gpulab export grades --format canvas --column 'Lab 3' > upload.csv\n",
    export};
