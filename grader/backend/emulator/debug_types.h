// The variables and types of GPU code, from what `readelf --debug-dump=info` prints of a cubin.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// One debugging information entry. Its strings point into the listing.
typedef struct {
  uint64_t id, type; // the type's id, or 0
  unsigned depth, line;
  const char *tag, *name, *symbol; // the tag has no "DW_TAG_"; the others may be NULL
  uint64_t bytes, count, offset;   // of a type, a dimension and a member
  bool is_local, is_bit_field;
} DebugEntry;

typedef struct {
  DebugEntry *entries; // in the order of their ids; children follow their parent
  size_t count;
} DebugInfo;

// Cuts the listing into strings. The caller frees `entries`.
DebugInfo debug_info_parse(char *listing);

bool entry_is(const DebugEntry *entry, const char *tag);

// The next child of `parent` after `child`, or the first for NULL. NULL after the last.
const DebugEntry *next_child(const DebugInfo *info, const DebugEntry *parent,
                             const DebugEntry *child);

// The entry's type, without typedefs and qualifiers; or NULL.
const DebugEntry *type_of(const DebugInfo *info, const DebugEntry *entry);

// 0 if it is not known.
uint64_t size_of_type(const DebugInfo *info, const DebugEntry *type);
