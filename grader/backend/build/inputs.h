// All that a run of a compiler or linker depended on: the files that it read, and those that it
// would have read in their place had they been there.
#pragma once

#include <time.h>

#include "grader/backend/build/toolchain.h"
#include "grader/os/hash.h"
#include "grader/os/string_list.h"

typedef struct {
  StringList files;   // a linker's include those that it looked for in vain
  StringList folders; // the include path, with the parts of it that do not exist
} BuildInputs;

// Adds the files named by a compiler's make rule.
void parse_make_rule(const char *rule, StringList *files);

// Moves the include path that the preprocessor's -v prints out of `log`.
void take_include_path(Text *log, StringList *folders);

// Adds the files that the linker's --verbose names, but for those in `scratch`.
void parse_linker_trace(const char *trace, const char *scratch, StringList *files);

typedef struct {
  Hash hash;                   // differs whenever another run could give another result
  struct timespec last_change; // of a file outside the system and the cache
  bool is_unrepeatable;        // the code takes in the time or a binary file, or a source is gone
} InputState;

InputState inputs_inspect(const BuildInputs *inputs, const Toolchain *toolchain, const char *cache);
void inputs_free(BuildInputs *inputs);
