// Code that is right but needs a real GPU must not look like the student's mistake, so its compiler
// and linker errors are recognised and reworded.
#include "grader/backend/emulator/unsupported.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/diag/source_view.h"
#include "grader/backend/emulator/host_lines.h"

typedef struct {
  const char *pattern; // for fnmatch, with its extended syntax
  const char *feature;
} Sign;

// Functions that the cudart shim lacks, or headers that a small toolkit does. The first match
// counts.
static const Sign NAMES[] = {
    {"cublas[A-Z_.]*", "cuBLAS"},
    {"cusparse[A-Z_.]*", "cuSPARSE"},
    {"cusolver[A-Z_.]*", "cuSOLVER"},
    {"cufft[A-Z.]*", "cuFFT"},
    {"curand[A-Z_.]*", "the cuRAND library"},
    {"cudnn[A-Z.]*", "cuDNN"},
    {"nccl[A-Z.]*", "NCCL"},
    {"npp@(.h|[is][A-Z.]*|Get*)", "NPP"},
    {"nvjpeg[A-Z.]*", "nvJPEG"},
    {"nvrtc[A-Z.]*", "compiling at run time"},
    {"nvml[A-Z.]*", "NVML"},
    {"cuda@(Graphics|GL|EGL)*([A-Za-z0-9_])", "sharing memory with graphics libraries"},
    {"cuda@(Graph*|*Capture*|UserObject*)", "CUDA graphs"},
    {"cuda*Surface*", "surfaces"},
    {"cuda@(*Texture*|*ChannelDesc)", "textures"},
    {"cuda@(Malloc*|Free*|Memcpy*|Get*|)Array*", "CUDA arrays, which textures use"},
    {"cudaIpc*", "sharing memory between processes"},
    {"cuda@(GetDriverEntryPoint*|Library*)", "the driver API"},
    {"cu@(Init|Get@(Error|Proc)*|@(Ctx|Device|Driver|Event|Func|Graph|Launch|Library|Link|Mem|"
     "Module|Occupancy|Pointer|Stream|TensorMap)?(cpy|set)[A-Z23_]*|Memcpy)",
     "the driver API"},
    {"cuda@(Choose|Create|Ctx|Destroy|Device|Event|Func|Get|Host|Import|Kernel|Launch|Logs|Mem|"
     "Occupancy|Set|Signal|Stream|Wait)*([A-Za-z0-9_])",
     "this call of the CUDA runtime"},
};

static const Sign COMPILER_ERRORS[] = {
    {"*kernel launch from __device__ or __global__ functions*", "dynamic parallelism"},
    {"*Unresolved extern function '?(__)cuda*", "dynamic parallelism"},
};

char *unsupported_message(Place place, const char *feature) {
  Text message = {0};
  if (place.file && place.line) {
    source_append_place(&message, place.file, place.line, NULL);
    text_append(&message, ": ");
  }
  text_append(&message, "the emulator does not support ");
  source_append_clean(&message, feature);
  return text_release(&message);
}

static const char *match(const Sign *signs, size_t count, const char *text) {
  for (size_t i = 0; i < count; i++)
    if (fnmatch(signs[i].pattern, text, FNM_EXTMATCH) == 0) return signs[i].feature;
  return NULL;
}

// The function or header that a line of the log misses, or NULL. The caller frees it.
static char *missing_name(const char *line) {
  static const char UNDEFINED[] = "undefined reference to ", FATAL[] = "fatal error: ";
  const char *name = strstr(line, UNDEFINED);
  if (name && name[strlen(UNDEFINED)])
    name += strlen(UNDEFINED) + 1; // past the opening quote
  else if ((name = strstr(line, FATAL)) && strstr(line, "No such file"))
    name += strlen(FATAL);
  else
    return NULL;
  size_t length = strcspn(name, "':(");
  // A C++ function, which the linker shows with its parameters, is the student's own.
  return name[length] == '(' ? NULL : format_string("%.*s", (int)length, name);
}

static char *feature_in_line(const char *line) {
  const char *feature = match(COMPILER_ERRORS, COUNT_OF(COMPILER_ERRORS), line);
  if (feature) return copy_string(feature);
  char *name = missing_name(line);
  feature = name ? match(NAMES, COUNT_OF(NAMES), name) : NULL;
  char *description = feature ? format_string("%s (%s)", feature, name) : NULL;
  free(name);
  return description;
}

// The linker and gcc write FILE:LINE, perhaps after the linker's own name; nvcc writes FILE(LINE).
static bool place_in_line(char *line, Place *place) {
  char *after_linker = strstr(line, "ld: "), *bracket = strstr(line, "): error");
  while (bracket && bracket > line && *bracket != '(') bracket--;
  if (bracket) *bracket = ':';
  return parse_student_place(after_linker && !bracket ? after_linker + strlen("ld: ") : line,
                             place);
}

char *emulation_unsupported_in_log(const char *log) {
  char *lines = copy_string(log), *rest = lines, *feature = NULL;
  Place place = {0};
  for (char *line; !place.file && (line = strsep(&rest, "\n"));) {
    char *found = feature_in_line(line);
    if (found && (place_in_line(line, &place) || !feature)) {
      free(feature);
      feature = found;
    } else {
      free(found);
    }
  }
  char *message = feature ? unsupported_message(place, feature) : NULL;
  free(place.file);
  free(feature);
  free(lines);
  return message;
}
