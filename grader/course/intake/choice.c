#include "grader/course/intake/choice.h"

#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/file_names.h"
#include "grader/course/intake/headers.h"
#include "grader/lab/submission.h"
#include "grader/os/files.h"
#include "grader/os/user_text.h"
#include "grader/result/result.h"

// What speaks for a candidate. Each reason outweighs all those before it together.
enum {
  IS_OF_THE_KIND = 1,
  IS_IN_LABS_FOLDER = 2,
  HAS_THE_NAME = 4,
  IS_NOT_THE_STARTER = 8,
  MENTIONS_THE_NAME = 16,
  IS_NOT_THE_KITS_OWN = 32,
};

static bool has_file_of(const Lab *lab, const char *path, NameLikeness least) {
  for (size_t i = 0; i < lab->files.count; i++)
    if (has_same_extension(path, lab->files.items[i]) &&
        name_likeness(path, lab->files.items[i]) >= least)
      return true;
  return false;
}

static bool is_other_labs(const Catalog *kit, const Lab *lab, const char *path, bool has_name) {
  for (size_t i = 0; i < kit->count; i++) {
    const Lab *other = &kit->labs[i];
    if (strcmp(other->name, lab->name) != 0 && is_below(path, other->name)) return true;
    if (!has_name && has_file_of(other, path, NAME_IS_IT)) return true;
  }
  return false;
}

// What comes with a copy of the whole kit. A student may call a folder "solutions" too.
static bool is_kits_own(const Catalog *kit, const HandIn *hand_in, const char *path) {
  bool is_own = is_below(path, "build") || is_below(path, "CMakeFiles");
  for (size_t i = 0; i < kit->count; i++)
    is_own |= is_below(path, kit->labs[i].name) &&
              (is_below(path, "solutions") || strcmp(path_name(path), "check.c") == 0);
  if (is_own || (!is_below(path, "common") && !is_below(path, "grader"))) return is_own;
  for (size_t i = 0; i < hand_in->count; i++)
    if (is_below(hand_in->files[i].path, "labs")) return true;
  return false;
}

bool has_unnamed_work(const Catalog *kit, const HandIn *hand_in) {
  for (size_t i = 0; i < hand_in->count; i++) {
    const char *path = hand_in->files[i].path;
    bool is_known = is_kits_own(kit, hand_in, path);
    for (size_t j = 0; j < kit->count && !is_known; j++)
      is_known = has_file_of(&kit->labs[j], path, NAME_MENTIONS_IT);
    if (!is_known) return true;
  }
  return false;
}

static Hash starter_code(const Lab *lab, const char *file) {
  char *path = path_join(lab->folder, file);
  Text text = {0}, ignored = {0};
  read_user_text(path, MAX_SOURCE_BYTES, &text, &ignored);
  Hash code = hash_of_code(text_string(&text));
  text_free(&ignored);
  text_free(&text);
  free(path);
  return code;
}

// The search for one of a lab's files.
typedef struct {
  const Catalog *kit;
  const Lab *lab;
  const HandIn *hand_in;
  const char *wanted;
  bool takes_any_name;
  Hash starter;
  const json_t *chosen; // by the instructor
} Search;

static bool is_given_source(const Lab *lab, const char *path) {
  for (size_t i = 0; i < lab->sources.count; i++)
    if (strcasecmp(path_name(path), path_name(lab->sources.items[i])) == 0) return true;
  return false;
}

// Of two files with one name, as cpu/step.c and gpu/step.c, each goes by its folder.
static bool is_another_of_the_labs(const Search *search, const char *path) {
  if (ends_with(path, search->wanted) && name_likeness(path, search->wanted) == NAME_IS_IT)
    return false;
  bool has_the_name = name_likeness(path, search->wanted) == NAME_IS_IT;
  for (size_t i = 0; i < search->lab->files.count; i++)
    if (has_the_name && strchr(search->lab->files.items[i], '/') &&
        ends_with(path, search->lab->files.items[i]))
      return true;
  return !has_the_name &&
         (has_file_of(search->lab, path, NAME_IS_IT) || is_given_source(search->lab, path));
}

// 0 if the file cannot be the one.
static int reasons_for(const Search *search, const Candidate *file) {
  if (!has_same_extension(file->path, search->wanted) || is_another_of_the_labs(search, file->path))
    return 0;
  NameLikeness likeness = name_likeness(file->path, search->wanted);
  bool is_kits = is_kits_own(search->kit, search->hand_in, file->path);
  if ((is_kits && likeness == NAME_IS_UNRELATED) ||
      is_other_labs(search->kit, search->lab, file->path, likeness == NAME_IS_IT))
    return 0;
  return IS_OF_THE_KIND | (is_below(file->path, search->lab->name) ? IS_IN_LABS_FOLDER : 0) |
         (likeness == NAME_IS_IT ? HAS_THE_NAME : 0) |
         (strcmp(file->code.hex, search->starter.hex) != 0 ? IS_NOT_THE_STARTER : 0) |
         (likeness != NAME_IS_UNRELATED ? MENTIONS_THE_NAME : 0) |
         (is_kits ? 0 : IS_NOT_THE_KITS_OWN);
}

static void report_missing(Choice *choice, const Search *search) {
  enum { MAX_NAMED = 6 };
  const HandIn *hand_in = search->hand_in;
  Text note = {0};
  text_append(&note, "There is no %s.", search->wanted);
  size_t total = hand_in->count + hand_in->others.count;
  for (size_t i = 0; i < total && i < MAX_NAMED; i++)
    text_append(&note, "%s%s", i == 0 ? " Handed in: " : ", ",
                i < hand_in->count ? hand_in->files[i].path
                                   : hand_in->others.items[i - hand_in->count]);
  if (total > 0) text_append(&note, total > MAX_NAMED ? " and more." : ".");
  if (hand_in->problems.count == 0) list_add(&choice->notes, note.bytes);
  choice->state = hand_in->problems.count > 0 ? "unreadable" : "missing";
  choice->is_empty = hand_in->others.count + hand_in->problems.count == 0 &&
                     (total == 0 || !search->takes_any_name) &&
                     !has_unnamed_work(search->kit, hand_in) && !choice->is_worked_on;
  text_free(&note);
}

// A file that differs from the best, and has all the `needed` reasons.
static const Candidate *find_rival(const Search *search, const Candidate *best, int needed) {
  for (size_t i = 0; i < search->hand_in->count; i++) {
    const Candidate *file = &search->hand_in->files[i];
    if (strcmp(file->hash.hex, best->hash.hex) != 0 &&
        (reasons_for(search, file) & needed) == needed)
      return file;
  }
  return NULL;
}

static const char *find_possible_work(const Search *search) {
  const HandIn *hand_in = search->hand_in;
  const char *other = NULL;
  for (size_t i = 0; i < hand_in->count && !other; i++)
    if (reasons_for(search, &hand_in->files[i]) & IS_NOT_THE_STARTER)
      other = hand_in->files[i].path;
  for (size_t i = 0; i < hand_in->count + hand_in->others.count && !other; i++) {
    const char *path =
        i < hand_in->count ? hand_in->files[i].path : hand_in->others.items[i - hand_in->count];
    if (may_hold_code(path) && !has_same_extension(path, search->wanted) &&
        !is_other_labs(search->kit, search->lab, path, false) &&
        !is_another_of_the_labs(search, path) && !is_kits_own(search->kit, hand_in, path) &&
        (name_likeness(path, search->wanted) != NAME_IS_UNRELATED ||
         has_same_extension(path, ".cpp")))
      other = path;
  }
  return other;
}

// A starter is no answer while anything beside it may be the student's work.
static bool doubt_starter(Choice *choice, const Search *search, const Candidate *starter) {
  const HandIn *hand_in = search->hand_in;
  const char *other = find_possible_work(search);
  if (other)
    list_add_format(&choice->notes,
                    "%s is the untouched starter, and %s may be the work. Keep "
                    "only the work, as %s.",
                    starter->path, other, search->wanted);
  if (other || hand_in->problems.count > 0) choice->state = other ? "ambiguous" : "unreadable";
  return other || hand_in->problems.count > 0;
}

static const Candidate *chosen_file(const Search *search) {
  const char *hash = text_at(search->chosen, search->wanted);
  for (size_t i = 0; i < search->hand_in->count && *hash; i++)
    if (strcmp(search->hand_in->files[i].hash.hex, hash) == 0) return &search->hand_in->files[i];
  return NULL;
}

// Where any name will do, changed work under another name beats the starter under the right one.
static int rank_of(const Search *search, int reasons) {
  bool is_eligible = search->takes_any_name || (reasons & (MENTIONS_THE_NAME | IS_IN_LABS_FOLDER));
  if (!is_eligible) return 0;
  return reasons & IS_NOT_THE_STARTER ? reasons : reasons & ~MENTIONS_THE_NAME;
}

// Returns NULL, with the state set, if there is no one file to take.
static const Candidate *choose_file(Choice *choice, const Search *search) {
  const int likely = IS_NOT_THE_KITS_OWN | MENTIONS_THE_NAME | IS_NOT_THE_STARTER;
  const Candidate *best = chosen_file(search);
  if (best) {
    list_add_format(&choice->notes, "The instructor chose %s as %s.", best->path, search->wanted);
    choice->is_starter = false;
    return best;
  }
  int most = 0;
  for (size_t i = 0; i < search->hand_in->count; i++) {
    int reasons = reasons_for(search, &search->hand_in->files[i]);
    if (rank_of(search, reasons) <= rank_of(search, most)) continue;
    best = &search->hand_in->files[i];
    most = reasons;
  }
  if (!best) {
    report_missing(choice, search);
    return NULL;
  }
  bool is_changed = most & IS_NOT_THE_STARTER;
  choice->is_worked_on |= (most & MENTIONS_THE_NAME) && is_changed;
  choice->is_starter &= !is_changed;
  if (!is_changed) return doubt_starter(choice, search, best) ? NULL : best;
  const Candidate *rival = find_rival(search, best, most);
  if (rival) {
    choice->state = "ambiguous";
    list_add_format(&choice->notes, "%s and %s differ, and either could be %s. Keep only one.",
                    best->path, rival->path, search->wanted);
    return NULL;
  }
  if (best->problem) {
    choice->state = "unreadable";
    list_add_format(&choice->notes, "Cannot read %s: %s.", best->path, best->problem);
    return NULL;
  }
  if ((rival = find_rival(search, best, likely)))
    list_add_format(&choice->notes, "%s was graded, not %s.", best->path, rival->path);
  else if (!(most & HAS_THE_NAME))
    list_add_format(&choice->notes, "%s was graded as %s.", best->path, search->wanted);
  return best;
}

// The grader then takes its starter, provided that another of the lab's files was handed in.
static bool is_left_out(const Search *search) {
  const HandIn *hand_in = search->hand_in;
  bool has_another = false;
  for (size_t i = 0; i < hand_in->count; i++) {
    if (rank_of(search, reasons_for(search, &hand_in->files[i])) > 0) return false;
    has_another |= has_file_of(search->lab, hand_in->files[i].path, NAME_IS_IT) &&
                   !is_other_labs(search->kit, search->lab, hand_in->files[i].path, true) &&
                   !is_kits_own(search->kit, hand_in, hand_in->files[i].path);
  }
  return has_another && !chosen_file(search) && hand_in->problems.count == 0 &&
         !find_possible_work(search);
}

static json_t *undecided_file(const HandIn *hand_in, const char *wanted) {
  json_t *candidates = json_object();
  for (size_t i = 0; i < hand_in->count; i++)
    if (!hand_in->files[i].problem)
      json_object_set_new(candidates, hand_in->files[i].path,
                          json_string(hand_in->files[i].hash.hex));
  return json_pack("{ss so}", "wanted", wanted, "candidates", candidates);
}

bool choose_files(Choice *choice, const Intake *intake, const HandIn *hand_in, const Lab *lab,
                  bool is_only_lab, json_t *chosen) {
  *choice =
      (Choice){.state = "found", .files = json_object(), .chosen = chosen, .is_starter = true};
  if (hand_in->is_late) list_add(&choice->notes, "The download marks this as late.");
  list_add_all(&choice->notes, &hand_in->problems);
  const Candidate *main_file = NULL;
  for (size_t i = 0; i < lab->files.count; i++) {
    const char *wanted = lab->files.items[i];
    Search search = {intake->kit,
                     lab,
                     hand_in,
                     wanted,
                     is_only_lab && lab->files.count == 1,
                     starter_code(lab, wanted),
                     chosen};
    if (is_left_out(&search)) continue;
    const Candidate *file = choose_file(choice, &search);
    if (!file) {
      json_decref(choice->files);
      choice->files = NULL;
      choice->is_starter = false;
      choice->undecided = undecided_file(hand_in, wanted);
      return true;
    }
    char *text = intake_text(intake, file);
    if (!text) return false;
    json_object_set_new(choice->files, wanted, json_string_nocheck(text));
    free(text);
    if (!main_file) main_file = file;
  }
  if (!main_file) return true;
  HeadersStatus headers =
      add_headers(choice->files, &choice->notes, intake, hand_in, lab, main_file);
  if (headers == HEADERS_AMBIGUOUS) choice->state = "ambiguous";
  if (strcmp(choice->state, "found") != 0) {
    json_decref(choice->files);
    choice->files = NULL;
  }
  return headers != HEADERS_SPOOL_UNREADABLE;
}

void choice_free(Choice *choice) {
  json_decref(choice->files);
  json_decref(choice->undecided);
  json_decref(choice->chosen);
  list_free(&choice->notes);
}

json_t *choice_notes(const Choice *choice) {
  json_t *notes = json_array();
  for (size_t i = 0; i < choice->notes.count; i++)
    json_array_append_new(notes, json_string(choice->notes.items[i]));
  return notes;
}

bool write_chosen_files(const json_t *files, const char *folder) {
  bool written = make_folders(folder);
  const char *name;
  json_t *text;
  json_object_foreach ((json_t *)files, name, text) {
    char *path = path_join(folder, name), *parent = path_folder(path);
    written = written && make_folders(parent) &&
              replace_file(path, json_string_value(text), json_string_length(text));
    free(parent);
    free(path);
  }
  return written;
}
