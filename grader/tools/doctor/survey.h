// What the system's files and tools say about its CUDA set-up. Looking changes nothing.
#pragma once

#include "grader/backend/build/toolchain.h"

// Strings are never NULL: what is unknown is "".
typedef struct {
  char *distribution;
  bool is_wsl;
  char *gcc_version;

  size_t card_count; // NVIDIA's, on the PCI bus
  char *card_driver; // the kernel module that holds the first

  char *module_version;  // of the loaded kernel module
  char *library_version; // of a Linux libcuda
  bool has_runfile_log;  // NVIDIA's own installer has been run here

  bool has_smi, smi_works;
  char *smi_output; // its first line, if it failed
  char *card_name, *driver_version;
  int capability; // 86 is 8.6
  bool drives_display;

  char *gpu_codes; // what nvcc can build for
  int newest_gcc;  // that nvcc accepts; 0 if unknown
  bool nvcc_is_on_path;
  char *cudart_folder; // if it is one that the loader does not search

  char *temporary_folder;
  double temporary_bytes; // that are free; -1 if it cannot be written
} Survey;

// System files are read below `root`, which is "" but for tests.
Survey survey_system(const char *root, const Toolchain *toolchain);
void survey_free(Survey *survey);
