#include "grader/backend/emulator/debug_types.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"

// The listing is of a student's file, so nothing in it is trusted to end.
enum { MAX_TYPE_DEPTH = 32 };

static uint64_t number_after(const char *text, const char *mark) {
  const char *at = strstr(text, mark);
  return at ? strtoull(at + strlen(mark), NULL, 0) : 0;
}

static void read_attribute(DebugEntry *entry, const char *name, const char *value) {
  enum { LOCAL_ADDRESS_CLASS = 6 };
  uint64_t number = strtoull(value, NULL, 0);
  const char *last_word = strrchr(value, ' ') ? strrchr(value, ' ') + 1 : value;
  if (starts_with(name, "name")) entry->name = last_word;
  if (starts_with(name, "MIPS_linkage_name") || starts_with(name, "linkage_name"))
    entry->symbol = last_word;
  if (starts_with(name, "type")) entry->type = number_after(value, "<");
  if (starts_with(name, "decl_line")) entry->line = (unsigned)number;
  if (starts_with(name, "byte_size")) entry->bytes = number;
  if (starts_with(name, "count")) entry->count = number;
  if (starts_with(name, "upper_bound")) entry->count = number + 1;
  if (starts_with(name, "address_class")) entry->is_local = number == LOCAL_ADDRESS_CLASS;
  if (starts_with(name, "bit_size")) entry->is_bit_field = true;
  if (starts_with(name, "data_member_location"))
    entry->offset = strstr(value, "block") ? number_after(value, "plus_uconst: ") : number;
}

// An entry starts with " <DEPTH><ID>: Abbrev Number: 3 (DW_TAG_array_type)".
DebugInfo debug_info_parse(char *listing) {
  DebugInfo info = {0};
  for (char *line; (line = strsep(&listing, "\n"));) {
    char *tag = strstr(line, "(DW_TAG_"), *attribute = strstr(line, "DW_AT_"), *end;
    if (tag && starts_with(line, " <")) {
      DebugEntry *entry = APPEND(info.entries, info.count);
      entry->depth = (unsigned)strtoul(line + strlen(" <"), &end, 10);
      entry->id = starts_with(end, "><") ? strtoull(end + strlen("><"), NULL, 16) : 0;
      entry->tag = tag + strlen("(DW_TAG_");
      tag[strcspn(tag, ")")] = '\0';
    } else if (attribute && info.count && (end = strstr(attribute, ": "))) {
      read_attribute(&info.entries[info.count - 1], attribute + strlen("DW_AT_"),
                     end + strlen(": "));
    }
  }
  return info;
}

bool entry_is(const DebugEntry *entry, const char *tag) {
  return entry && strcmp(entry->tag, tag) == 0;
}

const DebugEntry *next_child(const DebugInfo *info, const DebugEntry *parent,
                             const DebugEntry *child) {
  for (child = (child ? child : parent) + 1;
       child < info->entries + info->count && child->depth > parent->depth; child++)
    if (child->depth == parent->depth + 1) return child;
  return NULL;
}

static int by_id(const void *id, const void *entry) {
  uint64_t a = *(const uint64_t *)id, b = ((const DebugEntry *)entry)->id;
  return (a > b) - (a < b);
}

const DebugEntry *type_of(const DebugInfo *info, const DebugEntry *entry) {
  for (int depth = 0; entry && depth < MAX_TYPE_DEPTH; depth++) {
    entry = bsearch(&entry->type, info->entries, info->count, sizeof *entry, by_id);
    if (!entry_is(entry, "typedef") && !entry_is(entry, "const_type") &&
        !entry_is(entry, "volatile_type") && !entry_is(entry, "restrict_type"))
      return entry;
  }
  return NULL;
}

uint64_t size_of_type(const DebugInfo *info, const DebugEntry *type) {
  uint64_t count = 1;
  for (int depth = 0; entry_is(type, "array_type") && depth < MAX_TYPE_DEPTH; depth++) {
    for (const DebugEntry *range = NULL; (range = next_child(info, type, range));)
      count *= range->count;
    type = type_of(info, type);
  }
  return !type ? 0 : count * (entry_is(type, "pointer_type") ? sizeof(uint64_t) : type->bytes);
}
