// SHA-256, for naming sources and cached builds by their content.
#pragma once

#include <sha2.h>
#include <stddef.h>

typedef SHA2_CTX Hasher;

typedef struct {
  char hex[SHA256_DIGEST_STRING_LENGTH];
} Hash;

Hasher hash_begin(void);

// Each piece is hashed with its length, so ("ab", "c") and ("a", "bc") differ.
void hash_bytes(Hasher *hasher, const void *bytes, size_t count);
void hash_string(Hasher *hasher, const char *string);

// A file that cannot be read counts as empty.
void hash_file(Hasher *hasher, const char *path);

// Only the size and the time, in the whole seconds that survive in a container's image.
void hash_stamp(Hasher *hasher, const char *path);

Hash hash_end(Hasher *hasher);
