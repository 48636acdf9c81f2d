// What the device calls so that kernels are checked and counted. Not thread-safe.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/diag/counters.h"
#include "common/diag/finding.h"
#include "common/emulator/exec/launch.h"

typedef struct Checks Checks;

// Findings and counters are added to the two lists, which the caller may empty between launches.
Checks *checks_create(Findings *findings, Counters *counters);
void checks_destroy(Checks *checks);

typedef enum {
  BUFFER_DEVICE, // starts uninitialised
  BUFFER_PINNED, // the host writes these two unseen, so they always count as initialised
  BUFFER_MANAGED,
  BUFFER_VARIABLE, // __device__ or __constant__: starts initialised
} BufferKind;

// Addresses are the ones that kernels use. Ranges that lie in no buffer are ignored.
void checks_allocated(Checks *checks, uint64_t base, uint64_t bytes, BufferKind kind,
                      uint32_t host_site);
void checks_freed(Checks *checks, uint64_t base, uint32_t host_site);

// `element_type` is singular, or NULL if unknown.
void checks_name_buffer(Checks *checks, uint64_t base, const char *name, const char *element_type,
                        size_t element_bytes);
void checks_mark_uninitialized(Checks *checks, uint64_t address, uint64_t bytes);

// A memset, or a copy from pageable host memory.
void checks_host_wrote(Checks *checks, uint64_t address, uint64_t bytes);
// A copy between buffers: being initialised, and having been computed by a kernel, go along.
void checks_copied(Checks *checks, uint64_t to, uint64_t from, uint64_t bytes);

typedef struct {
  uint64_t from_kernels, from_host; // bytes, by who wrote them last; the rest were never written
} Provenance;

Provenance checks_provenance(Checks *checks, uint64_t address, uint64_t bytes);

// Bytes of global memory that kernels have read and written since checks_create.
typedef struct {
  uint64_t read, written;
  uint64_t written_for_host; // those in pinned or managed memory
} Traffic;

Traffic checks_traffic(const Checks *checks);

typedef enum { TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC, TOUCH_KIND_COUNT } TouchKind;

// Bytes that a launch touched, every one of them. Volatile accesses count as atomic.
typedef struct {
  uint64_t address, bytes;
  TouchKind kind;
  Place place; // a kernel line that touched them; its file lasts as long as the module
} Touch;

// Ranges beyond this many are left out of a footprint.
enum { MAX_FOOTPRINT_TOUCHES = 4096 };

// The caller frees `touches`.
typedef struct {
  Touch *touches;
  size_t count;
} Footprint;

// Runs a launch, as launch_run does, with every check watching. `footprint` may be NULL.
void checks_run_launch(Checks *checks, const Launch *launch, uint32_t host_site,
                       LaunchResult *result, Footprint *footprint);
