// Where labs are looked for: in the kit, and in each folder of GPULAB_LABS. Every one of these
// roots has labs/NN-name/, and for the instructor solutions/NN-name/ too.
#pragma once

#include "grader/os/string_list.h"

#define LABS_VARIABLE "GPULAB_LABS"

// Makes the variable's folders absolute. Call it before anything else here. Both return false with
// the cause in `error`.
bool search_path_settle(Text *error);

// Adds to the variable, so that the processes which we start find the folder too.
bool search_path_add(const char *folder, Text *error);

// The variable's folders, without the kit.
StringList own_lab_roots(const char *kit);

// The paths of all labs' folders, in the order of their names.
StringList lab_folders(const char *kit);

// The root that has the lab of this whole name; the kit if none has. The caller frees it.
char *root_of_lab(const char *kit, const char *name);

// Where the file belongs in a kit that is handed out: "labs/50-blur/blur.h". It points into `path`,
// and is NULL for a file outside every root.
const char *path_in_kit(const char *kit, const char *path);

// Whether it starts as NN-name does.
bool is_lab_folder_name(const char *name);

// The paths of the NN-name folders in `labs`.
StringList lab_folders_in(const char *labs);
