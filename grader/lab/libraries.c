#include "grader/lab/libraries.h"

#include <string.h>

#include "common/base/memory.h"

// Each is known by a part of its headers' paths. Thrust and CUB include each other.
static const struct {
  const char *key, *name, *header, *comes_with;
} LIBRARIES[] = {
    {"thrust", "Thrust", "/thrust/", "cub"},
    {"cub", "CUB", "/cub/", "thrust"},
    {"cublas", "cuBLAS", "/cublas", ""},
    {"cusparse", "cuSPARSE", "/cusparse", ""},
    {"cudnn", "cuDNN", "/cudnn", ""},
    {"cufft", "cuFFT", "/cufft", ""},
    {"npp", "NPP", "/npp", ""},
};

bool is_library_key(const char *key) {
  for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++)
    if (strcmp(LIBRARIES[i].key, key) == 0) return true;
  return false;
}

const char *forbidden_library_of(const char *path, const StringList *allowed) {
  const char *in_toolkit = NULL;
  for (const char *at = path; (at = strstr(at, "/include/")); at++) in_toolkit = at;
  for (size_t i = 0; in_toolkit && i < COUNT_OF(LIBRARIES); i++)
    if (strstr(in_toolkit, LIBRARIES[i].header) && !list_contains(allowed, LIBRARIES[i].key) &&
        !list_contains(allowed, LIBRARIES[i].comes_with))
      return LIBRARIES[i].name;
  return NULL;
}
