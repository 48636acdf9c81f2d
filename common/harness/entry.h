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

void harness_register(const char *name, void (*function)(void), double (*call)(void));

size_t requested_version(void);
int64_t integer_of_argument(size_t position);
double real_of_argument(size_t position);
void *pointer_of_argument(size_t position);

#define INT(position) ((int)integer_of_argument(position))
#define SIZE(position) ((size_t)integer_of_argument(position))
#define FLOAT(position) ((float)real_of_argument(position))
#define DOUBLE(position) real_of_argument(position)
#define POINTER(position) pointer_of_argument(position)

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
