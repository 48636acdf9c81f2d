#include "grader/course/intake/choice.h"

#include <ctype.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/names.h"
#include "grader/lab/submission.h"
#include "grader/os/files.h"
#include "grader/os/user_text.h"

// What speaks for a candidate. Each reason outweighs all those before it together.
enum {
  IS_OF_THE_KIND = 1,
  IS_IN_LABS_FOLDER = 2,
  HAS_THE_NAME = 4,
  IS_NOT_THE_STARTER = 8,
  MENTIONS_THE_NAME = 16,
  IS_NOT_THE_KITS_OWN = 32,
};

// The last name of the path in lower case, without the ".txt" that some editors add.
static char *plain_name(const char *path) {
  char *name = copy_string(path_name(path));
  for (char *at = name; *at; at++) *at = (char)tolower((unsigned char)*at);
  if (ends_with(name, ".txt")) *strrchr(name, '.') = '\0';
  return name;
}

static const char *extension_of(const char *name) {
  const char *dot = strrchr(name, '.');
  return dot ? dot : "";
}

static bool has_same_extension(const char *path, const char *wanted) {
  char *name = plain_name(path);
  bool is_same = strcasecmp(extension_of(name), extension_of(wanted)) == 0;
  free(name);
  return is_same;
}

bool has_lab_extension(const Catalog *kit, const char *path) {
  for (size_t i = 0; i < kit->count; i++)
    for (size_t j = 0; j < kit->labs[i].files.count; j++)
      if (has_same_extension(path, kit->labs[i].files.items[j])) return true;
  return false;
}

// What browsers and Canvas add to a name that is taken: "-1", " (2)", or a UUID.
static bool is_copy_mark(const char *mark, size_t length) {
  enum { UUID_MARK_LENGTH = 37 };
  if (length == UUID_MARK_LENGTH) return strspn(mark, "-0123456789abcdef") == length;
  return length == 0 || (strchr("- (", mark[0]) && strspn(mark, "- ()0123456789") == length);
}

static int name_reasons(const char *path, const char *wanted_file) {
  if (!has_same_extension(path, wanted_file)) return 0;
  char *name = plain_name(path), *wanted = plain_name(wanted_file);
  name[strlen(name) - strlen(extension_of(name))] = '\0';
  wanted[strlen(wanted) - strlen(extension_of(wanted))] = '\0';
  char *folded = name_folded(name), *wanted_folded = name_folded(wanted);
  int reasons = IS_OF_THE_KIND;
  if (strstr(folded, wanted_folded)) reasons |= MENTIONS_THE_NAME;
  if (starts_with(name, wanted) &&
      is_copy_mark(name + strlen(wanted), strlen(name) - strlen(wanted)))
    reasons |= HAS_THE_NAME;
  free(wanted_folded);
  free(folded);
  free(wanted);
  free(name);
  return reasons;
}

static bool is_below(const char *path, const char *folder) {
  for (const char *at = path; (at = strcasestr(at, folder)); at++)
    if ((at == path || at[-1] == '/') && at[strlen(folder)] == '/') return true;
  return false;
}

static bool is_other_labs(const Catalog *kit, const Lab *lab, const char *path, int reasons) {
  for (size_t i = 0; i < kit->count; i++) {
    const Lab *other = &kit->labs[i];
    if (strcmp(other->name, lab->name) == 0) continue;
    if (is_below(path, other->name)) return true;
    for (size_t j = 0; j < other->files.count && !(reasons & HAS_THE_NAME); j++)
      if (name_reasons(path, other->files.items[j]) & HAS_THE_NAME) return true;
  }
  return false;
}

static Hash starter_hash(const Lab *lab, const char *file) {
  char *path = path_join(lab->folder, file);
  Text text = {0}, ignored = {0};
  read_user_text(path, MAX_SOURCE_BYTES, &text, &ignored);
  Hasher hasher = hash_begin();
  hash_string(&hasher, text_string(&text));
  text_free(&ignored);
  text_free(&text);
  free(path);
  return hash_end(&hasher);
}

// The search for one of a lab's files.
typedef struct {
  const Catalog *kit;
  const Lab *lab;
  const char *wanted;
  bool takes_any_name;
  Hash starter;
} Search;

// 0 if the file is not to be considered.
static int reasons_for(const Search *search, const Candidate *file) {
  int reasons = name_reasons(file->path, search->wanted);
  if (!reasons || is_other_labs(search->kit, search->lab, file->path, reasons)) return 0;
  bool is_kits_own = false;
  const char *kit_folders[] = {"solutions", "build", "common", "grader"};
  for (size_t i = 0; i < COUNT_OF(kit_folders); i++)
    is_kits_own |= is_below(file->path, kit_folders[i]);
  bool is_in_folder = is_below(file->path, search->lab->name);
  bool can_do_without_name = search->takes_any_name || is_in_folder;
  if (!(reasons & MENTIONS_THE_NAME) && (is_kits_own || !can_do_without_name)) return 0;
  if (is_in_folder) reasons |= IS_IN_LABS_FOLDER;
  if (!is_kits_own) reasons |= IS_NOT_THE_KITS_OWN;
  if (strcmp(file->hash.hex, search->starter.hex) != 0) reasons |= IS_NOT_THE_STARTER;
  return reasons;
}

static void report_missing(Choice *choice, const HandIn *hand_in, const char *wanted) {
  enum { MAX_NAMED = 6 };
  Text note = {0};
  text_append(&note, "There is no %s.", wanted);
  size_t total = hand_in->count + hand_in->others.count;
  for (size_t i = 0; i < total && i < MAX_NAMED; i++)
    text_append(&note, "%s%s", i == 0 ? " Handed in: " : ", ",
                i < hand_in->count ? hand_in->files[i].path
                                   : hand_in->others.items[i - hand_in->count]);
  if (total > 0) text_append(&note, total > MAX_NAMED ? " and more." : ".");
  if (hand_in->problems.count == 0) list_add(&choice->notes, note.bytes);
  choice->state = hand_in->problems.count > 0 ? "unreadable" : "missing";
  text_free(&note);
}

// A file that differs from the best, and is either as likely or at least worth a mention.
static const Candidate *find_rival(const Search *search, const HandIn *hand_in,
                                   const Candidate *best, int needed) {
  for (size_t i = 0; i < hand_in->count; i++) {
    const Candidate *file = &hand_in->files[i];
    if (strcmp(file->hash.hex, best->hash.hex) != 0 &&
        (reasons_for(search, file) & needed) == needed)
      return file;
  }
  return NULL;
}

// Returns NULL, with the state set, if there is no one file to take.
static const Candidate *choose_file(Choice *choice, const Search *search, const HandIn *hand_in) {
  const int likely = IS_NOT_THE_KITS_OWN | MENTIONS_THE_NAME | IS_NOT_THE_STARTER;
  const Candidate *best = NULL;
  int most = 0;
  for (size_t i = 0; i < hand_in->count; i++) {
    int reasons = reasons_for(search, &hand_in->files[i]);
    if (reasons > most) best = &hand_in->files[i];
    if (reasons > most) most = reasons;
  }
  if (!best) {
    report_missing(choice, hand_in, search->wanted);
    return NULL;
  }
  choice->is_worked_on |= (most & MENTIONS_THE_NAME) && (most & IS_NOT_THE_STARTER);
  const Candidate *rival = find_rival(search, hand_in, best, most);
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
  if ((rival = find_rival(search, hand_in, best, likely)))
    list_add_format(&choice->notes, "%s was graded, not %s.", best->path, rival->path);
  else if (!(most & HAS_THE_NAME))
    list_add_format(&choice->notes, "%s was graded as %s.", best->path, search->wanted);
  return best;
}

bool choose_files(Choice *choice, const Intake *intake, const HandIn *hand_in, const Lab *lab,
                  bool is_only_lab) {
  *choice = (Choice){.state = "found", .files = json_object()};
  if (hand_in->is_late) list_add(&choice->notes, "The download marks this as late.");
  list_add_all(&choice->notes, &hand_in->problems);
  for (size_t i = 0; i < lab->files.count; i++) {
    const char *wanted = lab->files.items[i];
    Search search = {intake->kit, lab, wanted, is_only_lab && lab->files.count == 1,
                     starter_hash(lab, wanted)};
    const Candidate *file = choose_file(choice, &search, hand_in);
    if (!file) {
      json_decref(choice->files);
      choice->files = NULL;
      return true;
    }
    char *text = intake_text(intake, file);
    if (!text) return false;
    json_object_set_new(choice->files, wanted, json_string_nocheck(text));
    free(text);
  }
  return true;
}

void choice_free(Choice *choice) {
  json_decref(choice->files);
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
    char *path = path_join(folder, name);
    written = written && replace_file(path, json_string_value(text), json_string_length(text));
    free(path);
  }
  return written;
}
