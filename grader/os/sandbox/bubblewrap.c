// A view made of new namespaces, in which nothing else exists.
#include <stdlib.h>
#include <string.h>

#include "grader/os/files.h"
#include "grader/os/sandbox/view.h"

static void add_mount(StringList *command, const char *option, const char *path) {
  list_add(command, option);
  list_add(command, path);
  list_add(command, path);
}

static bool is_below_shown(const View *view, const char *path) {
  for (size_t i = 0; i < view->readable.count; i++) {
    const char *shown = view->readable.items[i];
    if (starts_with(path, shown) && path[strlen(shown)] == '/') return true;
  }
  return false;
}

// A link to something that is shown anyway, as /lib often is, is cheaper than a mount.
static void add_readable(StringList *command, const View *view, const char *path) {
  char *real = realpath(path, NULL);
  if (real && strcmp(real, path) != 0 && list_contains(&view->readable, real)) {
    list_add(command, "--symlink");
    list_add(command, real);
    list_add(command, path);
  } else {
    add_mount(command, "--ro-bind", path);
  }
  free(real);
}

void bubblewrap_command(const View *view, int filter_descriptor, StringList *command) {
  char *bwrap = find_program("bwrap");
  list_add(command, bwrap ? bwrap : "bwrap");
  free(bwrap);
  list_add_words(command, "--unshare-all --die-with-parent --cap-drop ALL --proc /proc --dev /dev");
  for (size_t i = 0; i < view->readable.count; i++)
    if (!is_below_shown(view, view->readable.items[i]))
      add_readable(command, view, view->readable.items[i]);
  for (size_t i = 0; i < view->devices.count; i++)
    add_mount(command, "--dev-bind", view->devices.items[i]);
  add_mount(command, "--bind", view->scratch);
  // Both are in memory, and would otherwise take files without limit.
  list_add_words(command, "--remount-ro /dev --remount-ro / --chdir");
  list_add(command, view->scratch);
  list_add(command, "--seccomp");
  list_add_format(command, "%d", filter_descriptor);
  list_add(command, "--");
}
