// cudaHostRegister. The device process cannot reach the program's own memory, so it works on a
// mirror in the shared file. That is brought up to date before each request that may use it, and
// what the device changed is copied back after.
#include <stdlib.h>
#include <sys/mman.h>

#include "common/emulator/cudart/shim.h"

typedef struct {
  uint64_t address, bytes;
  uint8_t *mirror; // of the byte at `address`
  uint8_t *before; // the mirror as the device last got it
  void *mapping;
  size_t mapping_bytes;
  int device;
  bool is_exposed; // kernels may have its address
} Registration;

static Registration *registrations;
static size_t registration_count;

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags) {
  (void)flags;
  DeviceRequest request = shim_request(OP_ALLOCATE, __func__);
  request.memory = (MemoryArguments){(uint64_t)ptr, size, .kind = MEMORY_REGISTERED};
  DeviceReply reply;
  shim_lock();
  cudaError_t error = shim_send(&request, &reply);
  if (!error) {
    uint8_t *mapping = shim_map(&reply.memory, 0);
    registrations = shim_resize(registrations, registration_count + 1, sizeof *registrations);
    registrations[registration_count++] =
        (Registration){.address = (uint64_t)ptr,
                       .bytes = size,
                       .mirror = mapping + (uint64_t)ptr % MIRROR_ALIGNMENT,
                       .before = memset(shim_resize(NULL, size, 1), 0, size),
                       .mapping = mapping,
                       .mapping_bytes = reply.memory.bytes,
                       .device = request.device};
  }
  shim_unlock();
  return error;
}

static void forget(size_t index) {
  free(registrations[index].before);
  munmap(registrations[index].mapping, registrations[index].mapping_bytes);
  registrations[index] = registrations[--registration_count];
}

cudaError_t cudaHostUnregister(void *ptr) {
  DeviceRequest request = shim_request(OP_FREE, __func__);
  request.memory = (MemoryArguments){(uint64_t)ptr, .kind = MEMORY_REGISTERED};
  shim_lock();
  cudaError_t error = shim_send(&request, NULL);
  for (size_t i = registration_count; i-- > 0;)
    if (!error && registrations[i].address == (uint64_t)ptr) forget(i);
  shim_unlock();
  return error;
}

void shim_forget_registered(int device) {
  for (size_t i = registration_count; i-- > 0;)
    if (registrations[i].device == device) forget(i);
}

void shim_expose_registered(uint64_t address) {
  shim_lock();
  for (size_t i = 0; i < registration_count; i++)
    if (address - registrations[i].address < registrations[i].bytes)
      registrations[i].is_exposed = true;
  shim_unlock();
}

// Another thread may be writing data and then a flag. Copying until nothing has changed keeps the
// flag from arriving alone.
static void mirror_in(const uint8_t *own, uint8_t *mirror, uint8_t *before, uint64_t bytes) {
  enum { MAX_COPIES = 4 };
  int copies = 0;
  for (; copies < MAX_COPIES && memcmp(mirror, own, bytes) != 0; copies++)
    memcpy(mirror, own, bytes);
  if (copies) memcpy(before, mirror, bytes);
}

// Only changed bytes: the others may be read-only, or newer in the program.
static void mirror_out(uint8_t *own, const uint8_t *mirror, uint8_t *before, uint64_t bytes) {
  enum { CHUNK_BYTES = 4096 };
  for (uint64_t start = 0; start < bytes; start += CHUNK_BYTES) {
    uint64_t end = bytes - start < CHUNK_BYTES ? bytes : start + CHUNK_BYTES;
    if (memcmp(mirror + start, before + start, end - start) == 0) continue;
    for (uint64_t i = start; i < end; i++)
      if (mirror[i] != before[i]) own[i] = before[i] = mirror[i];
  }
}

static void mirror(const Registration *registration, uint64_t offset, uint64_t bytes,
                   MirrorDirection direction) {
  uint8_t *own = (uint8_t *)registration->address + offset, *before = registration->before + offset;
  if (direction == INTO_MIRROR)
    mirror_in(own, registration->mirror + offset, before, bytes);
  else
    mirror_out(own, registration->mirror + offset, before, bytes);
}

void shim_mirror_range(uint64_t address, uint64_t bytes, MirrorDirection direction) {
  for (size_t i = 0; i < registration_count; i++) {
    uint64_t offset = address - registrations[i].address;
    if (offset < registrations[i].bytes && bytes <= registrations[i].bytes - offset)
      mirror(&registrations[i], offset, bytes, direction);
  }
}

// A queued command may run during any request, but for those in the midst of a copy.
void shim_mirror_for_request(const DeviceRequest *request, bool has_commands,
                             MirrorDirection direction) {
  if (request->operation == OP_TRANSFER || request->operation == OP_HOST_FAULT) return;
  for (size_t i = 0; i < registration_count; i++)
    if (has_commands || (request->operation == OP_LAUNCH && registrations[i].is_exposed))
      mirror(&registrations[i], 0, registrations[i].bytes, direction);
  if (request->operation != OP_COPY && request->operation != OP_MEMSET) return;
  const CopyArguments *copy = &request->copy;
  shim_mirror_range(copy->source, rows_span(copy->source_pitch, copy->width, copy->height),
                    direction);
  shim_mirror_range(copy->destination,
                    rows_span(copy->destination_pitch, copy->width, copy->height), direction);
}
