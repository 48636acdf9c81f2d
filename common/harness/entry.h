// How a lab's header tells the harness to call its functions:
//
//   #ifdef GPULAB_HARNESS
//   ENTRY(scale, SIZE(0), FLOAT(1), POINTER(2))
//   #endif
//
// The numbers are positions in check.c's CALL. The compiler checks the call against the prototype.
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC diagnostic error "-Wint-conversion"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"

void harness_register(const char *name, void (*function)(void), double (*call)(void));

size_t requested_version(void);
int int_of_argument(size_t position);
int64_t integer_of_argument(size_t position);
double real_of_argument(size_t position);
void *pointer_of_argument(size_t position);

typedef enum { HOLDS_REALS, HOLDS_INTEGERS, HOLDS_OTHERS } ArrayContents;
void *array_of_argument(size_t position, size_t element_bytes, ArrayContents contents);

#define INT(position) int_of_argument(position)
#define SIZE(position) ((size_t)integer_of_argument(position))
#define FLOAT(position) ((float)real_of_argument(position))
#define DOUBLE(position) real_of_argument(position)
#define POINTER(position) pointer_of_argument(position)

// As POINTER, but the prototype and the check's buffer must both have this type of element.
#define ARRAY(type, position) ((type *)array_of_argument(position, sizeof(type), CONTENTS_OF(type)))
// clang-format off
#define CONTENTS_OF(type)                                                                          \
  _Generic((type){0}, float: HOLDS_REALS, double: HOLDS_REALS, int: HOLDS_INTEGERS,                \
           unsigned: HOLDS_INTEGERS, long: HOLDS_INTEGERS, unsigned long: HOLDS_INTEGERS,          \
           long long: HOLDS_INTEGERS, unsigned long long: HOLDS_INTEGERS, short: HOLDS_INTEGERS,   \
           unsigned short: HOLDS_INTEGERS, default: HOLDS_OTHERS)
// clang-format on

// `gpulab verify --mutate` builds many versions of a function into one program, as a table.
#define VERSION_OF(name) (name##_versions ? name##_versions[requested_version()] : (name))

// The function is weak, so that a missing one fails its own task and not the whole link.
#define REGISTER_ENTRY(name, result)                                                               \
  extern __typeof__(name)(name) __attribute__((weak));                                             \
  extern __typeof__(name) *name##_versions[] __attribute__((weak));                                \
  static double call_##name(void) { return (double)(result); }                                     \
  __attribute__((constructor)) static void register_##name(void) {                                 \
    harness_register(#name, (void (*)(void))VERSION_OF(name), call_##name);                        \
  }

#define ENTRY(name, ...) REGISTER_ENTRY(name, (VERSION_OF(name)(__VA_ARGS__), 0))

// For a function that returns a number, which check.c gets from case_result.
#define ENTRY_WITH_RESULT(name, ...) REGISTER_ENTRY(name, VERSION_OF(name)(__VA_ARGS__))
