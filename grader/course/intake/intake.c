#include "grader/course/intake/intake.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/course/intake/file_names.h"
#include "grader/course/intake/layout.h"
#include "grader/course/intake/sender.h"
#include "grader/lab/submission.h"
#include "grader/os/files.h"
#include "grader/os/user_text.h"
#include "grader/result/result.h"

enum { MAX_PROBLEMS = 6 };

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
  file->code = hash_of_code(text_string(text));
  file->offset = ftello(intake->spool);
  file->bytes = text->length;
  if (fwrite(text_string(text), 1, text->length, intake->spool) != text->length)
    intake->spool_error = errno;
}

static void take_source(Position *at, const WalkEntry *entry, const char *path, Candidate *file) {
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
  at->hand_in->has_legacy_encoding |= !is_unicode(text_string(&raw), raw.length);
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
  if (entry->modified > hand_in->modified) hand_in->modified = entry->modified;
  char *path = at->archive ? path_join(at->archive, name) : copy_string(name);
  if (entry->kind == ENTRY_UNREADABLE)
    add_problem(hand_in, path, "the grader has no access to it");
  else if (has_lab_extension(at->intake->kit, name))
    take_source(at, entry, path, APPEND(hand_in->files, hand_in->count));
  else if (entry->kind == ENTRY_FILE && archive_extension_length(name))
    take_archive(at, entry, path);
  else
    list_add_format(&hand_in->others, "%s%s", path,
                    entry->kind == ENTRY_LINK ? " (a link, which is not followed)" : "");
  if (entry->kind == ENTRY_FILE && is_header(name) && !has_lab_extension(at->intake->kit, name))
    take_source(at, entry, path, APPEND(hand_in->headers, hand_in->header_count));
  free(path);
  return true;
}

static bool take_nested(const WalkEntry *entry, void *position) {
  return take(position, entry, entry->path);
}

static void free_candidates(Candidate *files, size_t count) {
  for (size_t i = 0; i < count; i++) {
    free(files[i].path);
    free(files[i].problem);
  }
  free(files);
}

static void forget_files(HandIn *hand_in) {
  free_candidates(hand_in->files, hand_in->count);
  free_candidates(hand_in->headers, hand_in->header_count);
  free(hand_in->attempt);
  list_free(&hand_in->others);
  list_free(&hand_in->problems);
  *hand_in = (HandIn){.sender = hand_in->sender, .order = hand_in->order, .time = hand_in->time};
}

typedef struct {
  Intake *intake;
  DownloadLayout layout;
  json_t *numbers; // of the hand-ins, by their sender's key
} Sorter;

static HandIn *hand_in_of(Sorter *sorter, json_t *sender) {
  Intake *intake = sorter->intake;
  char *key = sender_key(sender);
  if (!json_object_get(sorter->numbers, key)) {
    json_object_set_new(sorter->numbers, key, json_integer((json_int_t)intake->count));
    APPEND(intake->hand_ins, intake->count)->sender = json_incref(sender);
  }
  HandIn *hand_in = &intake->hand_ins[json_integer_value(json_object_get(sorter->numbers, key))];
  free(key);
  return hand_in;
}

// Only a student's last attempt counts.
static bool is_last_attempt(HandIn *hand_in, const char *attempt) {
  int order = strcmp(attempt, hand_in->attempt ? hand_in->attempt : "");
  if (order > 0) {
    forget_files(hand_in);
    hand_in->attempt = copy_string(attempt);
  }
  return order >= 0;
}

static bool sort_entry(const WalkEntry *entry, void *context) {
  Sorter *sorter = context;
  if (entry->kind == ENTRY_CLUTTER) return true;
  const char *file = "";
  const json_t *owner = layout_owner(&sorter->layout, entry->path, &file);
  if (!owner) {
    if (entry->kind != ENTRY_FOLDER) list_add(&sorter->intake->unowned, entry->path);
    return true;
  }
  HandIn *hand_in = hand_in_of(sorter, json_object_get(owner, "sender"));
  if (is_last_attempt(hand_in, text_at(owner, "attempt")))
    take(&(Position){.intake = sorter->intake, .hand_in = hand_in}, entry, file);
  if (strcmp(text_at(owner, "order"), hand_in->order ? hand_in->order : "") > 0) {
    free(hand_in->order);
    free(hand_in->time);
    hand_in->order = copy_string(text_at(owner, "order"));
    hand_in->time = copy_string(text_at(owner, "time"));
  }
  hand_in->is_late |= is_set_at(owner, "late");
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

bool intake_class(Intake *intake, const Expectations *expected, const char *download, Text *error) {
  Sorter sorter = {.intake = intake, .numbers = json_object()};
  Text cause = {0};
  bool has_layout =
      begin(intake, expected->kit) && layout_read(&sorter.layout, expected, download, error);
  if (has_layout) walk_path(download, sort_entry, &sorter, &cause);
  layout_free(&sorter.layout);
  json_decref(sorter.numbers);
  return end(intake, download, &cause, error) && has_layout;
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

void intake_forget_hand_ins(Intake *intake) {
  for (size_t i = 0; i < intake->count; i++) {
    forget_files(&intake->hand_ins[i]);
    json_decref(intake->hand_ins[i].sender);
    free(intake->hand_ins[i].order);
    free(intake->hand_ins[i].time);
  }
  free(intake->hand_ins);
  if (intake->spool) fclose(intake->spool);
  *intake = (Intake){.kit = intake->kit, .unowned = intake->unowned};
}

void intake_free(Intake *intake) {
  intake_forget_hand_ins(intake);
  list_free(&intake->unowned);
}
