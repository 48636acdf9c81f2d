// cudaHostRegister. The device process cannot reach the program's own memory, so it works on a
// mirror in the shared file, which is brought up to date before each operation and copied back
// after.
#include <sys/mman.h>

#include "common/emulator/cudart/shim.h"

typedef struct {
  uint64_t address, bytes;
  uint8_t *mirror; // of the byte at `address`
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
                       .mapping = mapping,
                       .mapping_bytes = reply.memory.bytes,
                       .device = request.device};
  }
  shim_unlock();
  return error;
}

static void forget(size_t index) {
  munmap(registrations[index].mapping, registrations[index].mapping_bytes);
  registrations[index] = registrations[--registration_count];
}

cudaError_t cudaHostUnregister(void *ptr) {
  DeviceRequest request = shim_request(OP_FREE, __func__);
  request.memory = (MemoryArguments){(uint64_t)ptr, .kind = MEMORY_REGISTERED};
  shim_lock();
  cudaError_t error = shim_send(&request, NULL);
  for (size_t i = registration_count; i-- > 0;)
    if (registrations[i].address == (uint64_t)ptr) forget(i);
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

static void mirror(const Registration *registration, uint64_t offset, uint64_t bytes,
                   MirrorDirection direction) {
  uint8_t *own = (uint8_t *)registration->address + offset, *copy = registration->mirror + offset;
  if (direction == INTO_MIRROR)
    memcpy(copy, own, bytes);
  else if (memcmp(own, copy, bytes) != 0) // unchanged memory may be read-only
    memcpy(own, copy, bytes);
}

void shim_mirror_range(uint64_t address, uint64_t bytes, MirrorDirection direction) {
  for (size_t i = 0; i < registration_count; i++) {
    uint64_t offset = address - registrations[i].address;
    if (offset < registrations[i].bytes && bytes <= registrations[i].bytes - offset)
      mirror(&registrations[i], offset, bytes, direction);
  }
}

void shim_mirror_for_kernel(MirrorDirection direction) {
  for (size_t i = 0; i < registration_count; i++)
    if (registrations[i].is_exposed)
      mirror(&registrations[i], 0, registrations[i].bytes, direction);
}
