#include "grader/course/intake/intake.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/course/intake/choice.h"
#include "grader/course/intake/layout.h"
#include "grader/lab/submission.h"
#include "grader/os/files.h"
#include "grader/os/user_text.h"

enum { MAX_OTHERS = 6, MAX_PROBLEMS = 6 };

// A place in one student's hand-in.
typedef struct {
  Intake *intake;
  HandIn *hand_in;
  const char *archive; // the path of the one that we are inside, or NULL
  int nesting;
} Position;

static void add_problem(HandIn *hand_in, const char *path, const char *cause) {
  if (hand_in->problems.count < MAX_PROBLEMS)
    list_add_format(&hand_in->problems, "Cannot read %s: %s.", path, cause);
}

static void keep_text(Intake *intake, const Text *text, Candidate *file) {
  Hasher hasher = hash_begin();
  hash_string(&hasher, text_string(text));
  file->hash = hash_end(&hasher);
  file->offset = ftello(intake->spool);
  file->bytes = text->length;
  if (fwrite(text_string(text), 1, text->length, intake->spool) != text->length)
    intake->spool_error = errno;
}

static void take_source(Position *at, const WalkEntry *entry, const char *path) {
  Candidate *file = APPEND(at->hand_in->files, at->hand_in->count);
  file->path = copy_string(path);
  Text raw = {0}, text = {0}, cause = {0};
  if (entry->kind != ENTRY_FILE)
    text_append(&cause, "it is a link or a special file, and those are never followed");
  else if (entry_read(entry, MAX_SOURCE_BYTES, &raw, &cause) &&
           (!decode_user_text(text_string(&raw), raw.length, &text) ||
            text.length > MAX_SOURCE_BYTES))
    text_append(&cause, "it is not a text file of at most %d MiB", MAX_SOURCE_BYTES >> 20);
  if (cause.length > 0)
    file->problem = text_release(&cause);
  else
    keep_text(at->intake, &text, file);
  if (raw.length > entry->bytes || !at->archive) at->hand_in->unpacked_bytes += raw.length;
  text_free(&text);
  text_free(&raw);
}

static bool take_nested(const WalkEntry *entry, void *position);

static void take_archive(Position *at, const WalkEntry *entry, const char *path) {
  Position inside = {at->intake, at->hand_in, path, at->nesting + 1};
  Text bytes = {0}, cause = {0};
  if (inside.nesting > INTAKE_MAX_NESTING)
    text_append(&cause, "archives may be nested only %d deep", INTAKE_MAX_NESTING);
  else if (entry_read(entry, (size_t)INTAKE_MAX_ARCHIVE_MIB << 20, &bytes, &cause))
    walk_archive_bytes(&bytes, take_nested, &inside, &cause);
  if (bytes.length > entry->bytes) at->hand_in->unpacked_bytes += bytes.length;
  if (cause.length > 0) add_problem(at->hand_in, path, cause.bytes);
  text_free(&cause);
  text_free(&bytes);
}

static bool is_within_limits(const HandIn *hand_in) {
  return hand_in->entries <= INTAKE_MAX_ENTRIES &&
         hand_in->unpacked_bytes <= (uint64_t)INTAKE_MAX_UNPACKED_MIB << 20;
}

// Inside an archive even a file that is passed over must be unpacked, so it counts.
static bool admit(Position *at, const WalkEntry *entry) {
  HandIn *hand_in = at->hand_in;
  if (!is_within_limits(hand_in)) return false;
  hand_in->entries++;
  if (at->archive) hand_in->unpacked_bytes += entry->bytes < UINT32_MAX ? entry->bytes : UINT32_MAX;
  return is_within_limits(hand_in);
}

static bool take(Position *at, const WalkEntry *entry, const char *name) {
  HandIn *hand_in = at->hand_in;
  if (!admit(at, entry)) return false;
  if (entry->kind == ENTRY_FOLDER || !*name || starts_with(name, "._")) return true;
  char *path = at->archive ? path_join(at->archive, name) : copy_string(name);
  if (entry->kind == ENTRY_UNREADABLE)
    add_problem(hand_in, path, "the grader has no access to it");
  else if (has_lab_extension(at->intake->kit, name))
    take_source(at, entry, path);
  else if (entry->kind == ENTRY_FILE && archive_extension_length(name))
    take_archive(at, entry, path);
  else if (hand_in->others.count < MAX_OTHERS)
    list_add_format(&hand_in->others, "%s%s", path,
                    entry->kind == ENTRY_LINK ? " (a link, which is not followed)" : "");
  free(path);
  return true;
}

static bool take_nested(const WalkEntry *entry, void *position) {
  return take(position, entry, entry->path);
}

static void forget_files(HandIn *hand_in) {
  for (size_t i = 0; i < hand_in->count; i++) {
    free(hand_in->files[i].path);
    free(hand_in->files[i].problem);
  }
  free(hand_in->files);
  free(hand_in->attempt);
  list_free(&hand_in->others);
  list_free(&hand_in->problems);
  *hand_in = (HandIn){.id = hand_in->id, .name = hand_in->name};
}

typedef struct {
  Intake *intake;
  DownloadLayout layout;
  json_t *numbers; // of the hand-ins, by id
} Sorter;

static HandIn *hand_in_of(Sorter *sorter, const Owner *owner) {
  Intake *intake = sorter->intake;
  const json_t *number = json_object_get(sorter->numbers, owner->id);
  if (number) return &intake->hand_ins[json_integer_value(number)];
  json_object_set_new(sorter->numbers, owner->id, json_integer((json_int_t)intake->count));
  HandIn *added = APPEND(intake->hand_ins, intake->count);
  *added = (HandIn){.id = copy_string(owner->id), .name = copy_string(owner->name)};
  return added;
}

// Only a student's last attempt counts.
static bool is_last_attempt(HandIn *hand_in, const char *attempt) {
  int order = strcmp(attempt ? attempt : "", hand_in->attempt ? hand_in->attempt : "");
  if (order > 0 && attempt) {
    forget_files(hand_in);
    hand_in->attempt = copy_string(attempt);
  }
  return order >= 0;
}

static bool sort_entry(const WalkEntry *entry, void *context) {
  Sorter *sorter = context;
  if (entry->kind == ENTRY_CLUTTER) return true;
  Owner owner;
  if (layout_owner(&sorter->layout, entry, &owner)) {
    Position at = {.intake = sorter->intake, .hand_in = hand_in_of(sorter, &owner)};
    if (is_last_attempt(at.hand_in, owner.attempt)) take(&at, entry, owner.file);
    at.hand_in->is_late |= owner.is_late;
  } else if (entry->kind != ENTRY_FOLDER) {
    list_add(&sorter->intake->strays, entry->path);
  }
  owner_free(&owner);
  return sorter->intake->spool_error == 0;
}

static bool begin(Intake *intake, const Catalog *kit) {
  *intake = (Intake){.kit = kit, .spool = tmpfile()};
  if (!intake->spool) intake->spool_error = errno;
  return intake->spool != NULL;
}

static bool end(Intake *intake, const char *path, Text *cause, Text *error) {
  if (intake->spool && fflush(intake->spool) != 0) intake->spool_error = errno;
  // What was read before a limit may be an old copy, so none of it is graded.
  for (size_t i = 0; i < intake->count; i++) {
    if (is_within_limits(&intake->hand_ins[i])) continue;
    forget_files(&intake->hand_ins[i]);
    list_add_format(&intake->hand_ins[i].problems,
                    "The hand-in is past the limit of %d files or %d MiB unpacked.",
                    INTAKE_MAX_ENTRIES, INTAKE_MAX_UNPACKED_MIB);
  }
  bool is_good = !intake->spool_error && cause->length == 0;
  if (intake->spool_error)
    text_append(error, "cannot write a temporary file: %s", strerror(intake->spool_error));
  else if (!is_good)
    text_append(error, "cannot read %s as a folder, a zip or a tar file: %s", path, cause->bytes);
  text_free(cause);
  return is_good;
}

bool intake_class(Intake *intake, const Catalog *kit, const char *download, const Roster *roster,
                  Text *error) {
  Sorter sorter = {intake, {.roster = roster}, json_object()};
  Text cause = {0};
  if (begin(intake, kit) && walk_path(download, layout_learn, &sorter.layout, &cause))
    walk_path(download, sort_entry, &sorter, &cause);
  layout_free(&sorter.layout);
  json_decref(sorter.numbers);
  return end(intake, download, &cause, error);
}

bool intake_one(Intake *intake, const Catalog *kit, const char *path, Text *error) {
  Text cause = {0};
  if (begin(intake, kit)) {
    Position at = {.intake = intake, .hand_in = APPEND(intake->hand_ins, intake->count)};
    if (is_file(path))
      take(&at, &(WalkEntry){.kind = ENTRY_FILE, .on_disk = path}, path_name(path));
    else
      walk_path(path, take_nested, &at, &cause);
  }
  return end(intake, path, &cause, error);
}

char *intake_text(const Intake *intake, const Candidate *file) {
  char *text = allocate(file->bytes + 1, 1);
  if (pread(fileno(intake->spool), text, file->bytes, file->offset) == (ssize_t)file->bytes)
    return text;
  free(text);
  return NULL;
}

void intake_free(Intake *intake) {
  for (size_t i = 0; i < intake->count; i++) {
    forget_files(&intake->hand_ins[i]);
    free(intake->hand_ins[i].id);
    free(intake->hand_ins[i].name);
  }
  free(intake->hand_ins);
  list_free(&intake->strays);
  if (intake->spool) fclose(intake->spool);
  *intake = (Intake){0};
}
