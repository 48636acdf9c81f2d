// A cubin is an ELF file with a section .text.KERNEL for each kernel. That section's sh_info
// holds the kernel's symbol and, before capability 9.0, its number of registers. Other facts are
// attributes: in .nv.info by symbol, or in .nv.info.KERNEL.
#include "common/emulator/ptx/cubin.h"

#include <elf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

enum { REGISTERS_SHIFT = 24 };
enum { INFO_FRAME_SIZE = 0x11, INFO_REGISTERS = 0x2f, INFO_BARRIERS = 0x4c };

// Only the last format has a payload, whose length is then the value.
enum { FORMAT_WITH_PAYLOAD = 4 };
typedef struct {
  uint8_t format, attribute;
  uint16_t value;
} InfoHeader;

typedef struct {
  const char *bytes;
  size_t count;
  Elf64_Ehdr header;
} Cubin;

// NULL unless all of the range lies in the file.
static const char *range_at(const Cubin *cubin, uint64_t start, uint64_t skip, size_t length) {
  bool fits = start <= cubin->count && skip + length <= cubin->count - start;
  return fits ? cubin->bytes + start + skip : NULL;
}

static bool read_section(const Cubin *cubin, size_t index, Elf64_Shdr *section) {
  const char *at = range_at(cubin, cubin->header.e_shoff, index * sizeof *section, sizeof *section);
  if (at) memcpy(section, at, sizeof *section);
  return at != NULL;
}

static bool find_section(const Cubin *cubin, const char *name, Elf64_Shdr *section) {
  Elf64_Shdr names;
  if (!read_section(cubin, cubin->header.e_shstrndx, &names)) return false;
  size_t name_bytes = strlen(name) + 1;
  for (size_t i = 0; i < cubin->header.e_shnum && read_section(cubin, i, section); i++) {
    const char *its_name = range_at(cubin, names.sh_offset, section->sh_name, name_bytes);
    if (its_name && memcmp(its_name, name, name_bytes) == 0) return true;
  }
  return false;
}

static bool find_kernel_section(const Cubin *cubin, const char *prefix, const char *kernel,
                                Elf64_Shdr *section) {
  char *name = format_string("%s.%s", prefix, kernel);
  bool found = find_section(cubin, name, section);
  free(name);
  return found;
}

// 0 if it is absent. An attribute with a payload must be that of `symbol`.
static uint32_t read_attribute(const Cubin *cubin, const Elf64_Shdr *info, uint8_t attribute,
                               uint32_t symbol) {
  InfoHeader header;
  uint32_t payload[2];
  for (uint64_t skip = 0; skip < info->sh_size; skip += sizeof header) {
    const char *at = range_at(cubin, info->sh_offset, skip, sizeof header);
    if (!at) break;
    memcpy(&header, at, sizeof header);
    if (header.format != FORMAT_WITH_PAYLOAD) {
      if (header.attribute == attribute) return header.value;
      continue;
    }
    at = range_at(cubin, info->sh_offset, skip + sizeof header, sizeof payload);
    if (at) memcpy(payload, at, sizeof payload);
    if (at && header.attribute == attribute && payload[0] == symbol) return payload[1];
    skip += header.value;
  }
  return 0;
}

static bool open_cubin(Cubin *cubin, const void *bytes, size_t count) {
  *cubin = (Cubin){.bytes = bytes, .count = count};
  if (count < sizeof cubin->header || memcmp(bytes, ELFMAG, SELFMAG) != 0) return false;
  memcpy(&cubin->header, bytes, sizeof cubin->header);
  return true;
}

CubinKernel cubin_kernel(const void *cubin, size_t count, const char *name) {
  Cubin file;
  CubinKernel kernel = {0};
  Elf64_Shdr code, info;
  if (!open_cubin(&file, cubin, count) || !find_kernel_section(&file, ".text", name, &code))
    return kernel;
  uint32_t symbol = code.sh_info % (1u << REGISTERS_SHIFT);
  kernel.registers = code.sh_info >> REGISTERS_SHIFT;
  if (find_section(&file, ".nv.info", &info)) {
    if (!kernel.registers) kernel.registers = read_attribute(&file, &info, INFO_REGISTERS, symbol);
    kernel.frame_bytes = read_attribute(&file, &info, INFO_FRAME_SIZE, symbol);
  }
  if (find_kernel_section(&file, ".nv.info", name, &info))
    kernel.barriers = read_attribute(&file, &info, INFO_BARRIERS, symbol);
  return kernel;
}

static bool find_symbol(const Cubin *cubin, const char *name, Elf64_Sym *symbol) {
  Elf64_Shdr table, names;
  if (!find_section(cubin, ".symtab", &table) || !read_section(cubin, table.sh_link, &names))
    return false;
  size_t name_bytes = strlen(name) + 1;
  for (uint64_t skip = 0; skip < table.sh_size; skip += sizeof *symbol) {
    const char *at = range_at(cubin, table.sh_offset, skip, sizeof *symbol);
    if (!at) break;
    memcpy(symbol, at, sizeof *symbol);
    const char *its_name = range_at(cubin, names.sh_offset, symbol->st_name, name_bytes);
    if (its_name && memcmp(its_name, name, name_bytes) == 0) return true;
  }
  return false;
}

// No attribute holds it. But the function starts by lowering the stack pointer, R1, and from
// capability 7.0 to 9.0 that is one of two instructions, with the amount in its second word.
uint32_t cubin_frame_bytes(const void *cubin, size_t count, const char *kernel,
                           const char *function) {
  enum { IADD3_R1 = 0x01017810, VIADD_R1 = 0x01017836, INSTRUCTION_WORDS = 4 };
  Cubin file;
  Elf64_Sym symbol;
  Elf64_Shdr code;
  char *name = format_string("$%s$%s", kernel, function);
  bool is_found = open_cubin(&file, cubin, count) && find_symbol(&file, name, &symbol) &&
                  read_section(&file, symbol.st_shndx, &code) && symbol.st_value < code.sh_size;
  free(name);
  int32_t words[INSTRUCTION_WORDS];
  for (uint64_t skip = 0; is_found && skip < symbol.st_size; skip += sizeof words) {
    const char *at = range_at(&file, code.sh_offset + symbol.st_value, skip, sizeof words);
    if (!at) break;
    memcpy(words, at, sizeof words);
    if ((words[0] == IADD3_R1 || words[0] == VIADD_R1) && words[1] < 0) return -(uint32_t)words[1];
  }
  return 0;
}
