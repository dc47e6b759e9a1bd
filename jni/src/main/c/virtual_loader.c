#include "virtual_loader.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE = 4096, SEGMENTS_MAX = 16 };

#define DAMAGED "the enclave's file is damaged"

/* All that trusted code may take from outside. The last three serve the platform layer alone. */
static const char *const IMPORTS[] = {
    "memchr",         "memcmp",           "memcpy", "memmove",   "memset",
    "strcmp",         "strlen",           "strchr", "malloc",    "free",
    "explicit_bzero", "__stack_chk_fail", "abort",  "getrandom", "__errno_location",
};

static size_t page_down(size_t address) { return address / PAGE * PAGE; }
static size_t page_up(size_t address) { return page_down(address + PAGE - 1); }

static void *import(const char *name) {
  for (size_t i = 0; i < sizeof IMPORTS / sizeof *IMPORTS; i++) {
    if (strcmp(name, IMPORTS[i]) == 0) {
      return dlsym(RTLD_DEFAULT, name);
    }
  }
  return NULL;
}

static bool map_segment(int file, const Elf64_Phdr *segment, uint8_t *base) {
  int protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                   (segment->p_flags & PF_X ? PROT_EXEC : 0);
  size_t start = page_down(segment->p_vaddr);
  size_t file_end = segment->p_vaddr + segment->p_filesz;
  if (mprotect(base + start, page_up(segment->p_vaddr + segment->p_memsz) - start, protection) ||
      mmap(base + start, file_end - start, protection, MAP_PRIVATE | MAP_FIXED, file,
           (off_t)page_down(segment->p_offset)) == MAP_FAILED) {
    return false;
  }
  if (segment->p_memsz > segment->p_filesz) {
    memset(base + file_end, 0, page_up(file_end) - file_end);
  }
  return true;
}

static const char *relocate_table(uint8_t *base, const size_t *dynamic, int table, int size) {
  const Elf64_Rela *entries = (const Elf64_Rela *)(base + dynamic[table]);
  const Elf64_Sym *symbols = (const Elf64_Sym *)(base + dynamic[DT_SYMTAB]);
  for (size_t i = 0; i < dynamic[size] / sizeof *entries; i++) {
    uint8_t *value = base;
    if (ELF64_R_TYPE(entries[i].r_info) != R_X86_64_RELATIVE) {
      const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(entries[i].r_info)];
      value = import((const char *)base + dynamic[DT_STRTAB] + symbol->st_name);
    }
    if (!value) {
      return "the enclave calls a function that trusted code may not use";
    }
    value += entries[i].r_addend;
    memcpy(base + entries[i].r_offset, (const void *)&value, sizeof value);
  }
  return NULL;
}

static const char *relocate(uint8_t *base, const Elf64_Phdr *segment) {
  size_t dynamic[DT_NUM] = {0};
  for (const Elf64_Dyn *entry = (const Elf64_Dyn *)(base + segment->p_vaddr); entry->d_tag;
       entry++) {
    if (entry->d_tag > 0 && entry->d_tag < DT_NUM) {
      dynamic[entry->d_tag] = entry->d_un.d_val;
    }
  }
  const char *error = relocate_table(base, dynamic, DT_RELA, DT_RELASZ);
  return error ? error : relocate_table(base, dynamic, DT_JMPREL, DT_PLTRELSZ);
}

/* The linker lists loadable segments first, then the dynamic one, then what becomes read-only. */
static const char *place(int file, const Elf64_Phdr *segment, uint8_t *base) {
  size_t start = page_down(segment->p_vaddr);
  switch (segment->p_type) {
    case PT_LOAD:
      return map_segment(file, segment, base) ? NULL : "cannot map the enclave's file";
    case PT_DYNAMIC:
      return relocate(base, segment);
    case PT_GNU_RELRO:
      return mprotect(base + start, page_down(segment->p_vaddr + segment->p_memsz) - start,
                      PROT_READ)
                 ? DAMAGED
                 : NULL;
    default:
      return NULL;
  }
}

static const char *load(int file, sk_image *image) {
  Elf64_Ehdr header;
  Elf64_Phdr segments[SEGMENTS_MAX];
  struct stat status;
  if (fstat(file, &status) || pread(file, &header, sizeof header, 0) != sizeof header ||
      memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > SEGMENTS_MAX ||
      header.e_shoff >= (size_t)status.st_size ||
      pread(file, segments, sizeof segments, (off_t)header.e_phoff) != sizeof segments) {
    return DAMAGED;
  }
  for (int i = 0; i < header.e_phnum; i++) {
    if (segments[i].p_type == PT_LOAD) {
      image->size = page_up(segments[i].p_vaddr + segments[i].p_memsz);
    }
  }
  if (image->size == 0) {
    return DAMAGED;
  }
  void *base = mmap(NULL, image->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (base == MAP_FAILED) {
    return "no address space for another enclave";
  }
  image->base = base;
  image->entry = image->base + header.e_entry;
  const char *error = NULL;
  for (int i = 0; i < header.e_phnum && !error; i++) {
    error = place(file, &segments[i], image->base);
  }
  if (error) {
    sk_image_unload(image);
  }
  return error;
}

const char *sk_image_load(const char *path, sk_image *image) {
  *image = (sk_image){0};
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return "cannot open the enclave's file";
  }
  const char *error = load(file, image);
  close(file);
  return error;
}

void sk_image_unload(const sk_image *image) { munmap(image->base, image->size); }
