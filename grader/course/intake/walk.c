#include "grader/course/intake/walk.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/io.h"
#include "common/base/memory.h"
#include "grader/course/intake/names.h"
#include "grader/os/files.h"

enum { MAX_PATH_BYTES = 1024 };

// Those that libarchive is not asked to open are listed too, so that they are called unreadable
// rather than overlooked.
size_t archive_extension_length(const char *name) {
  const char *dot = strrchr(name, '.');
  if (!dot || dot == name || !is_one_of(dot, "zip tar tgz gz bz2 xz zst rar 7z")) return 0;
  const char *inner = memrchr(name, '.', (size_t)(dot - name));
  // Canvas numbers a second lab.tar.gz as lab.tar-1.gz.
  return strlen(inner && inner > name && strncasecmp(inner, ".tar", 4) == 0 ? inner : dot);
}

static bool is_clutter(const char *name, size_t length) {
  return name[0] == '.' || (length == strlen("__MACOSX") && starts_with(name, "__MACOSX"));
}

// Drops "." and "..", and returns "" for a path through anything hidden.
static char *tidy_path(const char *raw) {
  char *decoded = clean_name(raw);
  Text tidy = {0};
  for (const char *at = decoded; *at && tidy.length < MAX_PATH_BYTES;) {
    size_t length = strcspn(at, "/\\");
    bool is_dots = strspn(at, ".") == length;
    if (!is_dots && is_clutter(at, length)) {
      text_free(&tidy);
      break;
    }
    if (!is_dots) text_append(&tidy, "%s%.*s", tidy.length ? "/" : "", (int)length, at);
    at += length + (at[length] != '\0');
  }
  free(decoded);
  return text_release(&tidy);
}

static bool visit_tidily(WalkEntry entry, EntryVisitor *visit, void *context) {
  char *path = tidy_path(entry.path);
  entry.path = path;
  if (!*path) entry.kind = ENTRY_CLUTTER;
  bool goes_on = visit(&entry, context);
  free(path);
  return goes_on;
}

static void append_archive_error(struct archive *archive, Text *error) {
  const char *cause = archive_error_string(archive);
  char *clean = clean_name(cause ? cause : "it is damaged");
  text_append(error, "%.*s", (int)strcspn(clean, "?"), clean);
  free(clean);
}

static EntryKind kind_in_archive(struct archive_entry *header) {
  if (archive_entry_filetype(header) == AE_IFDIR) return ENTRY_FOLDER;
  bool is_plain = archive_entry_filetype(header) == AE_IFREG && !archive_entry_hardlink(header);
  return is_plain ? ENTRY_FILE : ENTRY_LINK;
}

static struct archive *new_reader(void) {
  struct archive *archive = archive_read_new();
  archive_read_support_format_zip(archive);
  archive_read_support_format_tar(archive);
  archive_read_support_filter_gzip(archive);
  archive_read_support_filter_bzip2(archive);
  archive_read_support_filter_xz(archive);
  return archive;
}

// Frees the archive. `status` is what opening it gave.
static bool walk_archive(struct archive *archive, int status, EntryVisitor *visit, void *context,
                         Text *error) {
  locale_t before = use_utf8_locale(); // libarchive gives names in the locale's encoding
  for (struct archive_entry *header; status == ARCHIVE_OK || status == ARCHIVE_WARN;) {
    status = archive_read_next_header(archive, &header);
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) break;
    const char *path = archive_entry_pathname(header);
    WalkEntry entry = {.path = path ? path : "(a name that cannot be read)",
                       .kind = kind_in_archive(header),
                       .bytes = (uint64_t)archive_entry_size(header),
                       .modified = (double)archive_entry_mtime(header),
                       .archive = archive};
    if (!visit_tidily(entry, visit, context)) status = ARCHIVE_EOF;
  }
  if (status != ARCHIVE_EOF) append_archive_error(archive, error);
  archive_read_free(archive);
  uselocale(before);
  return status == ARCHIVE_EOF;
}

bool walk_archive_bytes(const Text *bytes, EntryVisitor *visit, void *context, Text *error) {
  struct archive *archive = new_reader();
  int status = archive_read_open_memory(archive, text_string(bytes), bytes->length);
  return walk_archive(archive, status, visit, context, error);
}

static int by_name(const FTSENT **left, const FTSENT **right) {
  return strcmp((*left)->fts_name, (*right)->fts_name);
}

static EntryKind kind_on_disk(const FTSENT *found) {
  switch (found->fts_info) {
  case FTS_F: return ENTRY_FILE;
  case FTS_D: return ENTRY_FOLDER;
  case FTS_DNR:
  case FTS_NS:
  case FTS_ERR: return ENTRY_UNREADABLE;
  default: return ENTRY_LINK;
  }
}

static bool walk_folder(char *top, EntryVisitor *visit, void *context, Text *error) {
  FTS *walk = fts_open((char *[]){top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
  int cause = walk ? 0 : errno;
  for (FTSENT *found; walk && (found = fts_read(walk));) {
    if (found->fts_level == 0 && found->fts_info == FTS_DNR) cause = found->fts_errno;
    if (found->fts_level == 0 || found->fts_info == FTS_DP) continue;
    if (is_clutter(found->fts_name, found->fts_namelen)) fts_set(walk, found, FTS_SKIP);
    WalkEntry entry = {.path = found->fts_path + strlen(top),
                       .kind = kind_on_disk(found),
                       .bytes = found->fts_info == FTS_F ? (uint64_t)found->fts_statp->st_size : 0,
                       .on_disk = found->fts_path};
    if (found->fts_info == FTS_F)
      entry.modified = (double)found->fts_statp->st_mtim.tv_sec +
                       1e-9 * (double)found->fts_statp->st_mtim.tv_nsec;
    if (!visit_tidily(entry, visit, context)) break;
  }
  if (walk) fts_close(walk);
  if (cause) text_append(error, "%s", strerror(cause));
  return cause == 0;
}

bool walk_path(const char *path, EntryVisitor *visit, void *context, Text *error) {
  enum { BLOCK_BYTES = 1 << 16 };
  char *real = realpath(path, NULL);
  bool walked = false;
  if (!real) {
    text_append(error, "%s", strerror(errno));
  } else if (is_folder(real)) {
    walked = walk_folder(real, visit, context, error);
  } else {
    struct archive *archive = new_reader();
    int status = archive_read_open_filename(archive, real, BLOCK_BYTES);
    walked = walk_archive(archive, status, visit, context, error);
  }
  free(real);
  return walked;
}

bool entry_read(const WalkEntry *entry, size_t max_bytes, Text *contents, Text *error) {
  char chunk[1 << 14];
  la_ssize_t got = 0;
  bool is_too_large = entry->bytes > max_bytes;
  if (!is_too_large && entry->on_disk && !read_file(entry->on_disk, max_bytes, contents)) {
    text_append(error, "%s", strerror(errno));
    return false;
  }
  while (!is_too_large && entry->archive &&
         (got = archive_read_data(entry->archive, chunk, sizeof chunk)) > 0) {
    text_append_bytes(contents, chunk, (size_t)got);
    is_too_large = contents->length > max_bytes;
  }
  if (is_too_large) text_append(error, "it is larger than the limit of %zu MiB", max_bytes >> 20);
  if (got < 0) append_archive_error(entry->archive, error);
  return !is_too_large && got >= 0;
}
