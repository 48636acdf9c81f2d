#include "grader/course/intake/sender.h"

#include <string.h>

#include "grader/course/intake/names.h"
#include "grader/result/result.h"

json_t *sender_make(const char *platform, const char *id, const char *name) {
  return json_pack("{ss ss ss ss s[]}", "platform", platform, "id", id, "name", name, "scope", "",
                   "readings");
}

void sender_add_reading(json_t *sender, const char *id, const char *name) {
  json_array_append_new(json_object_get(sender, "readings"),
                        json_pack("{ss ss}", "id", id, "name", name));
}

const json_t *sender_reading(const json_t *sender, size_t index) {
  return index == 0 ? sender : json_array_get(json_object_get(sender, "readings"), index - 1);
}

bool is_from_platform(const json_t *sender, const char *platform) {
  return strcmp(text_at(sender, "platform"), platform) == 0;
}

bool is_blind_sender(const json_t *sender) {
  return is_from_platform(sender, "moodle") &&
         is_one_of(text_at(sender, "name"), PARTICIPANT_WORDS);
}

char *sender_key(const json_t *sender) {
  return format_string("%s\n%s\n%s\n%s", text_at(sender, "platform"), text_at(sender, "id"),
                       text_at(sender, "name"), text_at(sender, "scope"));
}
