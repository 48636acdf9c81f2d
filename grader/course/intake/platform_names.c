#include "grader/course/intake/platform_names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/canvas_names.h"
#include "grader/course/intake/folder_names.h"
#include "grader/course/intake/names.h"
#include "grader/course/intake/sender.h"
#include "grader/course/intake/times.h"

static const char MOODLE_MARK[] = "_assignsubmission_", BLACKBOARD_MARK[] = "_attempt_";
static const char BLACKBOARD_TIME[] = "0000-00-00-00-00-00", DIGITS[] = "0123456789";

// NAME_NUMBER_assignsubmission_file, which without folders goes on with _FILE. The name and the
// number are a participant's or a team's; the default team has no number.
static void read_moodle(const char *item, json_t *owners) {
  const char *mark = strstr(item, MOODLE_MARK), *number = mark;
  if (!mark) return;
  while (number > item && isdigit((unsigned char)number[-1])) number--;
  bool has_number = number < mark && number > item && number[-1] == '_';
  char *name = format_string("%.*s", (int)((has_number ? number - 1 : mark) - item), item);
  char *id = format_string(PARTICIPANT_PREFIX "%.*s", (int)(mark - number), number);
  const char *file = strchrnul(mark + strlen(MOODLE_MARK), '_');
  json_object_set_new(owners, item,
                      json_pack("{so ss}", "sender",
                                sender_make("moodle", has_number ? id : name, name), "file",
                                file + (*file == '_')));
  free(id);
  free(name);
}

// The TITLE_USERNAME of TITLE_USERNAME_attempt_TIME_FILE, or NULL. The caller frees it.
static char *blackboard_stem(const char *item) {
  const char *mark = strstr(item, BLACKBOARD_MARK);
  for (size_t i = 0; mark && BLACKBOARD_TIME[i]; i++) {
    char found = mark[strlen(BLACKBOARD_MARK) + i];
    if (BLACKBOARD_TIME[i] == '0' ? !isdigit((unsigned char)found) : found != '-') return NULL;
  }
  return mark ? format_string("%.*s", (int)(mark - item), item) : NULL;
}

// Both the title and the username may have underscores, so the title must show in some other way.
// Where it does not, the whole stem stands for the sender.
static const char *blackboard_username(const Catalog *kit, const char *stem, size_t shared,
                                       size_t stem_count) {
  const char *underscore = strchr(stem, '_');
  if (underscore && underscore == strrchr(stem, '_')) return underscore + 1;
  size_t title = title_length(kit, stem);
  if (title == 0 || stem[title - 1] != '_' || (stem_count > 2 && shared > 0)) title = shared;
  return title > 0 && stem[title] && stem[title - 1] == '_' ? stem + title : stem;
}

static void read_blackboard(const Catalog *kit, const StringList *items, json_t *owners) {
  StringList stems = {0};
  json_t *seen = json_object();
  for (size_t i = 0; i < items->count; i++) {
    char *stem = blackboard_stem(items->items[i]);
    if (stem && !json_object_get(seen, stem)) list_add(&stems, stem);
    if (stem) json_object_set_new(seen, stem, json_true());
    free(stem);
  }
  size_t shared = shared_title_length(&stems);
  for (size_t i = 0; i < items->count; i++) {
    char *stem = blackboard_stem(items->items[i]);
    if (!stem) continue;
    const char *username = blackboard_username(kit, stem, shared, stems.count);
    const char *time = items->items[i] + strlen(stem) + strlen(BLACKBOARD_MARK);
    const char *rest = time + strlen(BLACKBOARD_TIME);
    json_object_set_new(owners, items->items[i],
                        json_pack("{so ss ss% ss% ss%}", "sender",
                                  sender_make("folder", username, username), "file",
                                  strcmp(rest, ".txt") == 0 ? "" : rest + (*rest == '_'), "time",
                                  time, strlen(BLACKBOARD_TIME), "attempt", time,
                                  strlen(BLACKBOARD_TIME), "order", time, strlen(BLACKBOARD_TIME)));
    free(stem);
  }
  json_decref(seen);
  list_free(&stems);
}

// USER-ASSIGNMENT - NAME - Oct 1, 2026 1159 PM, which without folders goes on with " - FILE". Each
// attempt has a name of its own.
static void read_brightspace(const char *item, json_t *owners) {
  size_t user = strspn(item, DIGITS),
         assignment = user && item[user] == '-' ? strspn(item + user + 1, DIGITS) : 0;
  if (assignment == 0 || !starts_with(item + user + 1 + assignment, " - ")) return;
  const char *name = item + user + 1 + assignment + strlen(" - ");
  for (const char *dash = name; (dash = strstr(dash, "- ")); dash++) {
    const char *start = dash + strlen("- "), *end = strstr(start, " - ");
    char *time = format_string("%.*s", (int)(end ? (size_t)(end - start) : strlen(start)), start);
    double seconds = parse_time(time, "UTC");
    if (!isnan(seconds)) {
      char *id = format_string("%.*s", (int)user, item);
      char *spaced = format_string("%.*s", (int)(dash - name), name),
           *trimmed = trimmed_copy(spaced);
      json_t *order = json_sprintf("%020.0f", seconds);
      json_object_set_new(owners, item,
                          json_pack("{so ss ss sO so}", "sender",
                                    sender_make("brightspace", id, trimmed), "file",
                                    end ? end + strlen(" - ") : "", "time", time, "attempt", order,
                                    "order", order));
      free(trimmed);
      free(spaced);
      free(id);
    }
    free(time);
  }
}

// ADDRESS_VERSION_FILE. A domain has no underscore.
static void read_autolab(const char *item, json_t *owners) {
  const char *at_sign = strchr(item, '@'), *end = at_sign ? strchr(at_sign, '_') : NULL;
  size_t digits = end ? strspn(end + 1, DIGITS) : 0;
  if (digits == 0 || end[1 + digits] != '_' || starts_with_date(end + 1)) return;
  char *address = format_string("%.*s", (int)(end - item), item);
  json_t *order = json_sprintf("%020llu", strtoull(end + 1, NULL, 10));
  json_object_set_new(owners, item,
                      json_pack("{so ss sO so}", "sender", sender_make("folder", address, address),
                                "file", end + digits + 2, "attempt", order, "order", order));
  free(address);
}

json_t *read_platform_names(const Expectations *expected, const StringList *files,
                            const StringList *folders, size_t work_count) {
  json_t *owners = json_object();
  StringList items = {0}, rest = {0};
  list_add_all(&items, files);
  list_add_all(&items, folders);
  for (size_t i = 0; i < items.count; i++) read_moodle(items.items[i], owners);
  if (json_object_size(owners) == 0) read_blackboard(expected->kit, &items, owners);
  for (size_t i = 0; i < items.count; i++)
    if (!json_object_get(owners, items.items[i])) read_brightspace(items.items[i], owners);
  for (size_t i = 0; i < files->count; i++)
    if (!json_object_get(owners, files->items[i])) read_autolab(files->items[i], owners);
  for (size_t i = 0; i < files->count; i++)
    if (!json_object_get(owners, files->items[i])) list_add(&rest, files->items[i]);
  read_canvas_names(expected, &rest, work_count, owners);
  list_free(&rest);
  list_free(&items);
  return owners;
}
