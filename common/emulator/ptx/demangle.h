// C++ symbols as the student spelt them. A symbol that is not understood comes back unchanged.
#pragma once

typedef enum {
  NAME_SHORT,           // "reduce<256, float>", or "sort<...>" if the arguments are very long
  NAME_QUALIFIED,       // "lab::reduce<256, float>"
  NAME_WITH_PARAMETERS, // "lab::reduce<256, float>(float*)"
  NAME_FORM_COUNT
} NameForm;

// For kernels and variables. The caller frees the result.
char *demangle(const char *symbol, NameForm form);
