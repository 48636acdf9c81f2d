#include "common/emulator/observers/observers.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/emulator/observers/names.h"
#include "common/emulator/observers/watch.h"

Checks *checks_create(Findings *findings, Counters *counters) {
  Checks *checks = allocate(1, sizeof *checks);
  checks->findings = findings;
  checks->counters = counters;
  return checks;
}

void checks_destroy(Checks *checks) {
  if (!checks) return;
  buffers_free(&checks->buffers);
  pool_free(&checks->pool);
  for (size_t i = 0; i < checks->kernel_count; i++) analysis_free(checks->kernels[i]);
  free(checks->kernels);
  free(checks);
}

void checks_allocated(Checks *checks, uint64_t base, uint64_t bytes, BufferKind kind,
                      uint32_t host_site) {
  buffers_add(&checks->buffers, base, bytes, kind)->allocated_at = host_site;
}

// The live buffer that holds all of a range, or NULL.
static Buffer *buffer_holding(const Checks *checks, uint64_t address, uint64_t bytes) {
  Buffer *buffer = buffers_find(&checks->buffers, address);
  bool holds = buffer && !buffer->is_freed && bytes <= buffer->size - (address - buffer->base);
  return holds ? buffer : NULL;
}

void checks_freed(Checks *checks, uint64_t base, uint32_t host_site) {
  Buffer *buffer = buffer_holding(checks, base, 0);
  if (!buffer) return;
  buffer_mark_freed(buffer);
  buffer->freed_at = host_site;
}

void checks_name_buffer(Checks *checks, uint64_t base, const char *name, const char *element_type,
                        size_t element_bytes) {
  Buffer *buffer = buffer_holding(checks, base, 0);
  if (!buffer) return;
  free(buffer->name);
  free(buffer->element_type);
  buffer->name = name_of_variable(name);
  buffer->element_type = element_type && element_type[0] ? copy_string(element_type) : NULL;
  buffer->element_bytes = element_bytes <= buffer->size ? element_bytes : 0;
}

void checks_mark_uninitialized(Checks *checks, uint64_t address, uint64_t bytes) {
  Buffer *buffer = buffer_holding(checks, address, bytes);
  if (buffer && bytes) buffer_forget(buffer, address - buffer->base, bytes);
}

void checks_host_wrote(Checks *checks, uint64_t address, uint64_t bytes) {
  Buffer *buffer = buffer_holding(checks, address, bytes);
  if (buffer && bytes) buffer_host_wrote(buffer, address - buffer->base, bytes);
}

void checks_copied(Checks *checks, uint64_t to, uint64_t from, uint64_t bytes) {
  Buffer *target = buffer_holding(checks, to, bytes);
  const Buffer *source = buffer_holding(checks, from, bytes);
  if (!target || !bytes) return;
  if (source)
    buffer_copy(target, to - target->base, source, from - source->base, bytes);
  else
    buffer_host_wrote(target, to - target->base, bytes);
}

Provenance checks_provenance(Checks *checks, uint64_t address, uint64_t bytes) {
  const Buffer *buffer = buffer_holding(checks, address, bytes);
  return buffer ? buffer_provenance(buffer, address - buffer->base, bytes) : (Provenance){0};
}

Traffic checks_traffic(const Checks *checks) { return checks->traffic; }
