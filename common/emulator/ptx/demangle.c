#include "common/emulator/ptx/demangle.h"

#define HAVE_DECL_BASENAME 1 // or libiberty declares its own
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"

enum { MAX_SHORT_NAME_BYTES = 60 };

// The demangler works on the stack. Its own limit, 1024 bytes, is too low for CUB's kernels.
enum { MAX_MANGLED_BYTES = 8192, OPTIONS = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT };

typedef struct demangle_component NamePart;

// Leaves out the namespaces, classes and functions that a name lies in.
static NamePart *unqualified(NamePart *name) {
  while (name->type == DEMANGLE_COMPONENT_QUAL_NAME || name->type == DEMANGLE_COMPONENT_LOCAL_NAME)
    name = name->u.s_binary.right;
  return name;
}

static char *print(NamePart *name, int options) {
  size_t capacity;
  return cplus_demangle_print(options, name, MAX_SHORT_NAME_BYTES, &capacity);
}

static char *print_short(NamePart *whole) {
  NamePart name = *unqualified(whole);
  if (name.type != DEMANGLE_COMPONENT_TEMPLATE) return print(&name, OPTIONS);
  name.u.s_binary.left = unqualified(name.u.s_binary.left);
  char *text = print(&name, OPTIONS);
  if (!text || strlen(text) <= MAX_SHORT_NAME_BYTES) return text;
  char *shortened = format_string("%.*s<...>", (int)strcspn(text, "<"), text);
  free(text);
  return shortened;
}

char *demangle(const char *symbol, NameForm form) {
  if (strlen(symbol) > MAX_MANGLED_BYTES) return copy_string(symbol);
  int options = OPTIONS | (form == NAME_WITH_PARAMETERS ? DMGL_PARAMS | DMGL_RET_DROP : 0);
  void *parts = NULL;
  NamePart *name = cplus_demangle_v3_components(symbol, options, &parts);
  char *text = !name ? NULL : form == NAME_SHORT ? print_short(name) : print(name, options);
  free(parts);
  return text ? text : copy_string(symbol);
}
