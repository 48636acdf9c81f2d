#include "common/emulator/device/kernel_names.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"
#include "common/diag/student_code.h"
#include "common/emulator/ptx/demangle.h"

typedef struct DeclaredKernel {
  char *symbol;
  char *names[NAME_FORM_COUNT]; // each is made when it is first needed
} DeclaredKernel;

void kernel_names_declare(KernelNames *names, const char *symbols, size_t bytes) {
  if (names->symbol_bytes + bytes > MAX_DECLARED_SYMBOL_BYTES) return;
  names->symbol_bytes += bytes;
  for (size_t at = 0, length; at < bytes && names->count < MAX_DECLARED_KERNELS; at += length + 1) {
    length = strnlen(symbols + at, bytes - at);
    APPEND(names->items, names->count)->symbol = format_string("%.*s", (int)length, symbols + at);
  }
}

static const char *name_in_form(DeclaredKernel *kernel, NameForm form) {
  if (!kernel->names[form]) kernel->names[form] = demangle(kernel->symbol, form);
  return kernel->names[form];
}

static void free_names(DeclaredKernel *kernel) {
  for (NameForm form = 0; form < NAME_FORM_COUNT; form++) free(kernel->names[form]);
}

// Forms are compared from the shortest, so that most long names are never made.
static size_t count_namesakes(KernelNames *names, DeclaredKernel *kernel, NameForm last_form) {
  size_t count = 0;
  for (size_t i = 0; i < names->count; i++) {
    NameForm form = 0;
    while (form <= last_form &&
           strcmp(name_in_form(&names->items[i], form), name_in_form(kernel, form)) == 0)
      form++;
    count += form > last_form;
  }
  return count;
}

// NULL if it is not known.
static const char *file_name_of(const Kernel *kernel) {
  const char *path = kernel->site_count ? student_place(kernel->sites[0].location).file : NULL;
  return path ? basename(path) : NULL;
}

char *kernel_names_choose(KernelNames *names, const Kernel *kernel) {
  DeclaredKernel own = {.symbol = (char *)kernel->name};
  size_t identical = count_namesakes(names, &own, NAME_WITH_PARAMETERS);
  NameForm form = NAME_SHORT;
  while (count_namesakes(names, &own, form) > identical) form++;

  // Each file that uses an instance of a template has its own copy, but they are one kernel.
  const char *name = name_in_form(&own, form), *file = file_name_of(kernel);
  bool needs_file = identical > 1 && file && !strchr(name_in_form(&own, NAME_SHORT), '<');
  char *chosen = needs_file ? format_string("%s in %s", name, file) : copy_string(name);
  free_names(&own);
  return chosen;
}

void kernel_names_free(KernelNames *names) {
  for (size_t i = 0; i < names->count; i++) {
    free(names->items[i].symbol);
    free_names(&names->items[i]);
  }
  free(names->items);
}
