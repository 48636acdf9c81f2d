// Makes a copy of the kit to hand out or to install.
#pragma once

#include "grader/lab/catalog.h"
#include "grader/os/paths.h"
#include "grader/tools/pack/kit_files.h"

// Fills the empty `folder`, and adds to `left_out` the files in the labs' folders that it did not
// take. Fails with the cause in `error`, as when a starter is solved.
bool pack_kit(const Paths *paths, const Catalog *labs, KitKind kind, const char *folder,
              StringList *left_out, Text *error);
