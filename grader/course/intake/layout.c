#include "grader/course/intake/layout.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/names.h"

static const char MOODLE_MARK[] = "_assignsubmission_", BLACKBOARD_MARK[] = "_attempt_";
static const char BLACKBOARD_TIME[] = "0000-00-00-00-00-00", DIGITS[] = "0123456789";

static char *copy_span(const char *start, const char *end) {
  return format_string("%.*s", (int)(end - start), start);
}

static const char *find_in_first_name(const char *path, const char *mark) {
  const char *found = strstr(path, mark);
  return found && found < path + strcspn(path, "/") ? found : NULL;
}

// NAME_ID_assignsubmission_file/PATH, or the same with an underscore for the slash.
static bool read_moodle(const char *path, Owner *owner) {
  const char *mark = find_in_first_name(path, MOODLE_MARK);
  if (!mark) return false;
  const char *number = mark;
  while (number > path && isdigit((unsigned char)number[-1])) number--;
  bool has_number = number < mark && number > path && number[-1] == '_';
  owner->name = copy_span(path, has_number ? number - 1 : mark);
  owner->id = has_number ? format_string(PARTICIPANT_PREFIX "%.*s", (int)(mark - number), number)
                         : copy_string(owner->name);
  const char *rest = mark + strlen(MOODLE_MARK);
  rest += strcspn(rest, "_/");
  rest += *rest == '_';
  owner->file = rest + (*rest == '/');
  return true;
}

// The end of ASSIGNMENT_USERNAME in ASSIGNMENT_USERNAME_attempt_TIME_FILE, or NULL.
static const char *find_attempt(const char *path) {
  const char *mark = find_in_first_name(path, BLACKBOARD_MARK);
  for (size_t i = 0; mark && BLACKBOARD_TIME[i]; i++) {
    char found = mark[strlen(BLACKBOARD_MARK) + i];
    if (BLACKBOARD_TIME[i] == '0' ? !isdigit((unsigned char)found) : found != '-') return NULL;
  }
  return mark;
}

// Both the title and the username may have underscores. The roster knows best; failing that, the
// title is what all the names share.
static char *blackboard_username(const DownloadLayout *layout, const char *path, const char *end) {
  for (const char *at = path; layout->roster && at < end; at++) {
    if (*at != '_') continue;
    char *username = copy_span(at + 1, end);
    if (roster_has_id(layout->roster, username)) return username;
    free(username);
  }
  size_t title = layout->assignment ? strlen(layout->assignment) : 0;
  return copy_span(path + title < end ? path + title : path, end);
}

static bool read_blackboard(const DownloadLayout *layout, const char *path, Owner *owner) {
  const char *mark = find_attempt(path);
  if (!mark) return false;
  const char *time = mark + strlen(BLACKBOARD_MARK), *rest = time + strlen(BLACKBOARD_TIME);
  owner->id = blackboard_username(layout, path, mark);
  owner->name = copy_string(owner->id);
  owner->attempt = copy_span(time, rest);
  owner->file = strcmp(rest, ".txt") == 0 ? "" : rest + (*rest == '_');
  return true;
}

// What follows "_DIGITS_" at `at`, or NULL.
static const char *after_number(const char *at) {
  size_t digits = at[0] == '_' ? strspn(at + 1, DIGITS) : 0;
  return digits > 0 && at[1 + digits] == '_' ? at + 1 + digits : NULL;
}

// The underscore before the user's id in NAME_ID_FILEID_FILE, or in NAME_ID_text.html.
static const char *find_canvas_id(const char *path, const Roster *roster) {
  for (const char *at = path; (at = strchr(at, '_')); at++) {
    const char *end = after_number(at);
    if (!end || !(after_number(end) || !strcmp(end, "_text.html") || !strcmp(end, "_link.html")))
      continue;
    char *id = copy_span(at + 1, end);
    bool is_known = !roster || roster_has_id(roster, id);
    free(id);
    if (is_known) return at;
  }
  return NULL;
}

// [LATE_]anon_ID_FILEID_FILE, where the id is not the gradebook's.
static bool read_anonymous_canvas(const char *path, Owner *owner) {
  const char *start = starts_with(path, "LATE_") ? path + strlen("LATE_") : path;
  const char *end = starts_with(start, "anon_") ? strchr(start + strlen("anon_"), '_') : NULL;
  const char *file = end ? after_number(end) : NULL;
  if (file)
    *owner = (Owner){copy_span(start, end), copy_span(start, end), NULL, file + 1, start > path};
  return file != NULL;
}

static bool read_canvas(const DownloadLayout *layout, const char *path, Owner *owner) {
  if (read_anonymous_canvas(path, owner)) return true;
  const char *at = find_canvas_id(path, layout->roster);
  if (!at) at = find_canvas_id(path, NULL);
  if (!at) return false;
  const char *end = after_number(at), *file = after_number(end);
  owner->id = copy_span(at + 1, end);
  owner->name = copy_span(path, at);
  owner->is_late = ends_with(owner->name, "_LATE") || ends_with(owner->name, "_late");
  if (owner->is_late) owner->name[strlen(owner->name) - strlen("_LATE")] = '\0';
  owner->file = (file ? file : end) + 1;
  return true;
}

static bool read_platform(const DownloadLayout *layout, const char *path, EntryKind kind,
                          Owner *owner) {
  bool is_flat = !strchr(path, '/') && kind != ENTRY_FOLDER;
  return read_moodle(path, owner) || read_blackboard(layout, path, owner) ||
         (is_flat && read_canvas(layout, path, owner));
}

static void learn_assignment(DownloadLayout *layout, const char *path) {
  const char *slash = strchr(path, '/'), *end = find_attempt(path);
  if (!end && slash) end = find_attempt(path = slash + 1);
  if (!end) return;
  if (!layout->assignment) layout->assignment = copy_span(path, end);
  size_t shared = 0;
  while (path + shared < end && layout->assignment[shared] == path[shared]) shared++;
  while (shared > 0 && path[shared - 1] != '_') shared--;
  layout->assignment[shared] = '\0';
}

// What a lone student's folder would hold: a source file, a lab's folder, or the kit.
static bool looks_like_work(const DownloadLayout *layout, const char *path, EntryKind kind) {
  Owner owner = {0};
  bool is_platforms = read_platform(layout, path, kind, &owner);
  owner_free(&owner);
  bool is_source = !strchr(path, '/') && (strcasestr(path, ".cu") || ends_with(path, ".c"));
  bool is_lab = strspn(path, DIGITS) == 2 && path[2] == '-';
  return !is_platforms && (is_source || is_lab || starts_with(path, "labs/"));
}

bool layout_learn(const WalkEntry *entry, void *context) {
  DownloadLayout *layout = context;
  if (entry->kind == ENTRY_CLUTTER) return true;
  learn_assignment(layout, entry->path);
  const char *slash = strchrnul(entry->path, '/');
  char *first = copy_span(entry->path, slash);
  if (!layout->top_folder) layout->top_folder = copy_string(first);
  bool is_someones =
      strstr(first, MOODLE_MARK) || (layout->roster && roster_has_id(layout->roster, first));
  layout->has_no_top_folder |=
      strcmp(first, layout->top_folder) != 0 || is_someones ||
      (*slash ? looks_like_work(layout, slash + 1, entry->kind) : entry->kind != ENTRY_FOLDER);
  // A folder was named by the instructor, so only a platform's names show that it goes deeper.
  if (entry->on_disk && *slash && !strchr(slash + 1, '/')) {
    Owner owner = {0};
    layout->has_no_top_folder |= !read_platform(layout, slash + 1, entry->kind, &owner);
    owner_free(&owner);
  }
  free(first);
  return true;
}

bool layout_owner(const DownloadLayout *layout, const WalkEntry *entry, Owner *owner) {
  *owner = (Owner){0};
  const char *path = entry->path;
  if (layout->top_folder && !layout->has_no_top_folder) {
    path += strlen(layout->top_folder);
    path += *path == '/';
  }
  if (read_platform(layout, path, entry->kind, owner)) return true;
  const char *slash = strchrnul(path, '/');
  size_t extension = *slash || entry->kind == ENTRY_FOLDER ? 0 : archive_extension_length(path);
  if (!*path || (!*slash && entry->kind == ENTRY_FILE && !extension)) return false;
  owner->id = copy_span(path, slash - extension);
  owner->name = copy_string(owner->id);
  owner->file = *slash ? slash + 1 : entry->kind == ENTRY_FOLDER ? "" : path;
  return true;
}

void owner_free(Owner *owner) {
  free(owner->id);
  free(owner->name);
  free(owner->attempt);
}

void layout_free(DownloadLayout *layout) {
  free(layout->top_folder);
  free(layout->assignment);
}
