#include "grader/os/hash.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/io.h"

Hasher hash_begin(void) {
  Hasher hasher;
  SHA256Init(&hasher);
  return hasher;
}

void hash_bytes(Hasher *hasher, const void *bytes, size_t count) {
  uint64_t length = count;
  SHA256Update(hasher, (const uint8_t *)&length, sizeof length);
  SHA256Update(hasher, bytes, count);
}

void hash_string(Hasher *hasher, const char *string) { hash_bytes(hasher, string, strlen(string)); }

void hash_file(Hasher *hasher, const char *path) {
  Text contents = {0};
  read_file(path, SIZE_MAX, &contents);
  hash_bytes(hasher, text_string(&contents), contents.length);
  text_free(&contents);
}

void hash_stamp(Hasher *hasher, const char *path) {
  struct stat status = {0};
  stat(path, &status);
  int64_t stamp[] = {S_ISREG(status.st_mode) ? status.st_size : -1, status.st_mtime};
  hash_bytes(hasher, stamp, sizeof stamp);
}

Hash hash_end(Hasher *hasher) {
  Hash hash;
  SHA256End(hasher, hash.hex);
  return hash;
}
