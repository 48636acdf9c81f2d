// Paths and folders. The caller frees each string that is returned.
#pragma once

#include <sys/types.h>

#include "common/base/text.h"
#include "grader/os/string_list.h"

char *path_join(const char *folder, const char *name);
char *path_folder(const char *path);

// Points into `path`.
const char *path_name(const char *path);

// Whether `path` lies in `folder` or is the folder itself, going by the names alone.
bool is_within(const char *path, const char *folder);

// Even as a link that leads nowhere.
bool path_exists(const char *path);

bool is_same_file(const char *path, const char *other_path);
bool is_folder(const char *path);
bool is_writable_folder(const char *path); // false with the cause in errno
bool is_file(const char *path);

// The first of PATH.1.SUFFIX, PATH.2.SUFFIX and so on that does not exist.
char *free_path_beside(const char *path, const char *suffix);

// Makes the folder and its parents. Returns false with the cause in errno.
bool make_folders(const char *path);

// Makes the folder, or closes one that all users can enter. Returns false with the cause in errno.
bool make_private_folder(const char *path);

#define SCRATCH_PREFIX "gpulab-scratch-"

// Makes a new private folder inside `parent`, which Ctrl-C removes. Returns NULL with the cause in
// errno.
char *make_scratch_folder(const char *parent);

// Removes a file, or a folder and all in it. Links are not followed.
void remove_tree(const char *path);

// Adds the sorted paths of the entries of `folder` that end in `suffix`, but for hidden ones.
void list_folder(const char *folder, const char *suffix, StringList *paths);

// Adds the sorted paths of all but the folders below `folder`. Links in it are not followed.
void list_tree(const char *folder, StringList *paths);

// Whether the name fits one of the shell patterns, in any letter case.
bool matches_any(const char *name, const char *const *patterns, size_t count);

// Fails with EEXIST if anything has that name. The umask applies to each `mode`.
bool create_file(const char *path, const void *bytes, size_t count, mode_t mode);

// The same for a copy, whose folders are made too. A program stays one.
bool copy_to_new_file(const char *from, const char *to);

// Other processes see either the old file or the whole new one. These are for gpulab's own files;
// output_file.h is for a path that the user chose.
bool replace_file_with_mode(const char *path, const void *bytes, size_t count, mode_t mode);
bool replace_file(const char *path, const void *bytes, size_t count);

// Returns NULL if no folder of PATH has the program.
char *find_program(const char *name);
