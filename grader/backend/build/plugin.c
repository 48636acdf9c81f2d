#include "grader/backend/build/plugin.h"

static void add_compile_flags(StringList *command, const Build *build, const char *source) {
  (void)build, (void)source;
  // A reference must round the same way on every processor. The lines are for a crash.
  list_add_words(command, "-O2 -gdwarf-4 -g1 -fPIC -ffp-contract=off");
}

static bool add_link_flags(StringList *command, const Paths *paths, const Toolchain *toolchain,
                           Text *error) {
  (void)paths, (void)toolchain, (void)error;
  list_add(command, "-shared");
  return true;
}

const Target TARGET_PLUGIN = {.add_compile_flags = add_compile_flags,
                              .add_link_flags = add_link_flags};
