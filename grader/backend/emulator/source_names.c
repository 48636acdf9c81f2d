#include "grader/backend/emulator/source_names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/backend/emulator/debug_build.h"
#include "grader/backend/emulator/debug_types.h"

enum { MAX_SOURCE_BYTES = 4 << 20, MAX_PARTS = 16 };

// What an element's words are being made of.
typedef struct {
  const DebugInfo *info;
  Text words, shape;
  int64_t offset; // within `type`
  const DebugEntry *type;
  unsigned parts; // subscripts and members so far
} ElementPath;

// The first index takes up whatever lies outside the array.
static bool add_subscript(ElementPath *path, uint64_t stride, uint64_t count) {
  if (!stride || stride > INT32_MAX) return false;
  int64_t index = path->offset / (int64_t)stride - (path->offset % (int64_t)stride < 0);
  text_append(&path->words, "[%" PRId64 "]", index);
  if (path->shape.length || !path->parts)
    text_append(&path->shape, "%s%" PRIu64, path->parts ? " by " : "", count);
  path->offset -= index * (int64_t)stride;
  path->parts++;
  return true;
}

static bool enter_array(ElementPath *path, uint64_t array_bytes) {
  const DebugEntry *array = path->type;
  path->type = type_of(path->info, array);
  for (const DebugEntry *range = NULL; (range = next_child(path->info, array, range));) {
    uint64_t stride = size_of_type(path->info, path->type);
    for (const DebugEntry *later = range; (later = next_child(path->info, array, later));)
      stride *= later->count;
    if (!stride || !add_subscript(path, stride, range->count ? range->count : array_bytes / stride))
      return false;
  }
  return true;
}

static bool enter_member(ElementPath *path) {
  for (const DebugEntry *member = NULL; (member = next_child(path->info, path->type, member));) {
    const DebugEntry *type = type_of(path->info, member);
    bool is_base = entry_is(member, "inheritance");
    if ((!is_base && !entry_is(member, "member")) || member->is_bit_field ||
        (uint64_t)path->offset - member->offset >= size_of_type(path->info, type))
      continue;
    if (member->name && !is_base) text_append(&path->words, ".%s", member->name);
    path->offset -= (int64_t)member->offset;
    path->type = type;
    path->parts++;
    return true;
  }
  return false;
}

static void replace(Finding *finding, const char *old, const char *new) {
  const char *at = strstr(finding->message, old);
  if (!at) return;
  char *message = format_string("%.*s%s%s", (int)(at - finding->message), finding->message, new,
                                at + strlen(old));
  free(finding->message);
  finding->message = message;
}

static void reword(const DebugInfo *info, const DebugEntry *variable, Finding *finding) {
  const ElementReference *element = &finding->element;
  ElementPath path = {.info = info, .offset = element->offset, .type = type_of(info, variable)};
  text_append(&path.words, "%s", variable->name);
  bool is_sound = true;
  if (element->argument) {
    is_sound = entry_is(path.type, "pointer_type");
    path.type = type_of(info, path.type);
    uint64_t stride = size_of_type(info, path.type);
    is_sound = is_sound && stride && add_subscript(&path, stride, element->array_bytes / stride);
  }
  for (int i = 0; is_sound && entry_is(path.type, "array_type") && i < MAX_PARTS; i++)
    is_sound = enter_array(&path, element->array_bytes);
  unsigned subscripts = path.parts;
  char *size = format_string(
      ", but %s has %s element%s of %" PRIu64 " bytes", variable->name, text_string(&path.shape),
      strcmp(text_string(&path.shape), "1") ? "s" : "", size_of_type(info, path.type));
  for (int i = 0;
       is_sound && i < MAX_PARTS && size_of_type(info, path.type) > element->access_bytes; i++)
    if (entry_is(path.type, "array_type") ? !enter_array(&path, 0) : !enter_member(&path)) break;

  // A plain array's words were right already, and an overrun of one struct has no subscript.
  bool is_local = !element->name[0],
       is_better = path.parts > subscripts || subscripts > 1 || is_local;
  if (is_sound && is_better && (subscripts || !element->overrun[0])) {
    if (element->overrun[0]) replace(finding, element->overrun, size);
    replace(finding, element->words, text_string(&path.words));
  }
  free(size);
  text_free(&path.words);
  text_free(&path.shape);
}

static const DebugEntry *find_parameter(const DebugInfo *info, const ElementReference *element) {
  for (const DebugEntry *kernel = info->entries; kernel < info->entries + info->count; kernel++) {
    if (!entry_is(kernel, "subprogram") || !kernel->symbol ||
        strcmp(kernel->symbol, element->name) != 0)
      continue;
    uint32_t number = 0;
    for (const DebugEntry *child = NULL; (child = next_child(info, kernel, child));)
      if (entry_is(child, "formal_parameter") && ++number == element->argument) return child;
  }
  return NULL;
}

// A local array has no name in the PTX, so it must be the only one of its size in the function.
static const DebugEntry *find_local_array(const DebugInfo *info, const Finding *finding) {
  const DebugEntry *function = NULL, *found = NULL, *end = info->entries + info->count;
  for (const DebugEntry *entry = info->entries; entry < end; entry++)
    if (entry_is(entry, "subprogram") && entry->line <= finding->place.line &&
        (!function || entry->line > function->line))
      function = entry;
  for (const DebugEntry *entry = function ? function + 1 : end;
       entry < end && entry->depth > function->depth; entry++) {
    if (!entry_is(entry, "variable") || !entry->is_local ||
        size_of_type(info, type_of(info, entry)) != finding->element.array_bytes)
      continue;
    if (found) return NULL;
    found = entry;
  }
  return found;
}

// Of several with that name and size, the last that is declared above the finding.
static const DebugEntry *find_variable(const DebugInfo *info, const Finding *finding) {
  const DebugEntry *found = NULL;
  for (const DebugEntry *entry = info->entries; entry < info->entries + info->count; entry++) {
    if (!entry_is(entry, "variable") || entry->is_local || !entry->name ||
        strcmp(entry->name, finding->element.name) != 0)
      continue;
    const DebugEntry *type = type_of(info, entry);
    uint64_t bytes = size_of_type(info, type);
    bool fits = bytes == finding->element.array_bytes || (!bytes && entry_is(type, "array_type"));
    bool is_nearer = !found || (entry->line <= finding->place.line &&
                                (entry->line > found->line || found->line > finding->place.line));
    if (fits && is_nearer) found = entry;
  }
  return found;
}

static bool can_gain(const char *path, const Finding *finding) {
  if (!finding->element.words[0]) return false;
  Text source = {0};
  read_file(path, MAX_SOURCE_BYTES, &source);
  const char *text = text_string(&source);
  bool can = !finding->element.name[0] || strstr(text, "][") || strstr(text, "].") ||
             strstr(text, "struct ") || strstr(text, "->");
  text_free(&source);
  return can;
}

static void name_in_source(const Paths *paths, const Toolchain *toolchain, const Build *build,
                           const char *source, Findings *findings) {
  char *listing = debug_listing(paths, toolchain, build, source);
  DebugInfo info = debug_info_parse(listing);
  for (size_t i = 0; i < findings->count && info.count; i++) {
    Finding *finding = &findings->items[i];
    const ElementReference *element = &finding->element;
    const DebugEntry *variable = !element->words[0]  ? NULL
                                 : element->argument ? find_parameter(&info, element)
                                 : element->name[0]  ? find_variable(&info, finding)
                                                     : find_local_array(&info, finding);
    if (!variable || !variable->name) continue;
    reword(&info, variable, finding);
    finding->element = (ElementReference){0};
  }
  free(info.entries);
  free(listing);
}

void name_elements(const Paths *paths, const Toolchain *toolchain, const Build *build,
                   Findings *findings) {
  for (size_t s = 0; s < build->sources.count; s++) {
    bool is_worth_it = false;
    for (size_t i = 0; i < findings->count && !is_worth_it; i++)
      is_worth_it = can_gain(build->sources.items[s], &findings->items[i]);
    if (is_worth_it && ends_with(build->sources.items[s], ".cu"))
      name_in_source(paths, toolchain, build, build->sources.items[s], findings);
  }
}
