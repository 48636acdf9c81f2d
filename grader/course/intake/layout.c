#include "grader/course/intake/layout.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/intake/file_names.h"
#include "grader/course/intake/folder_names.h"
#include "grader/course/intake/gradescope_names.h"
#include "grader/course/intake/names.h"
#include "grader/course/intake/platform_names.h"
#include "grader/course/intake/sender.h"
#include "grader/os/files.h"
#include "grader/result/result.h"

// A shorter number after a title is more likely a group's or a question's than a student's.
enum { LEAST_ID_DIGITS = 5 };
enum { MAX_METADATA_MIB = 256 };

// A file is its kind; but Gradescope's list, at the top or in the one folder there, is what it
// says.
static json_t *leaf_of(const WalkEntry *entry) {
  if (entry->kind != ENTRY_FILE || strcmp(path_name(entry->path), GRADESCOPE_METADATA) != 0 ||
      strchr(entry->path, '/') != strrchr(entry->path, '/'))
    return json_integer(entry->kind);
  Text yaml = {0}, ignored = {0};
  if (!entry_read(entry, (size_t)MAX_METADATA_MIB << 20, &yaml, &ignored)) text_free(&yaml);
  json_t *submissions = read_gradescope_metadata(&yaml);
  text_free(&ignored);
  text_free(&yaml);
  return submissions;
}

static bool add_to_tree(const WalkEntry *entry, void *tree) {
  if (entry->kind == ENTRY_CLUTTER) return true;
  json_t *folder = tree;
  char *path = copy_string(entry->path), *rest = path;
  while (rest) {
    const char *name = strsep(&rest, "/");
    bool is_folder_name = rest || entry->kind == ENTRY_FOLDER;
    if (!json_is_object(json_object_get(folder, name)))
      json_object_set_new(folder, name, is_folder_name ? json_object() : leaf_of(entry));
    folder = json_object_get(folder, name);
  }
  free(path);
  return true;
}

static bool holds_work(const Catalog *kit, const char *name, json_t *item) {
  if (!json_is_object(item)) return has_lab_extension(kit, name) || archive_extension_length(name);
  json_t *inner;
  json_object_foreach (item, name, inner)
    if (holds_work(kit, name, inner)) return true;
  return false;
}

// One folder of the download, with what its names say.
typedef struct {
  json_t *items;
  json_t *owners;      // of the items that have a platform's name
  StringList others;   // the other folders and archives that hold work
  size_t shared_title; // the length of what they all start with
  size_t enrolled;     // how many of them the roster has
  bool has_source;     // directly in it, under no platform's name
} Listing;

// The name without an archive's or a file's extension.
static char *stem_of(const char *name, const json_t *item) {
  const char *dot = strrchr(name, '.');
  size_t extension = json_is_object(item) ? 0 : archive_extension_length(name);
  if (!extension && dot && json_is_integer(item) && json_integer_value(item) == ENTRY_FILE)
    extension = strlen(dot);
  return format_string("%.*s", (int)(strlen(name) - extension), name);
}

// A checkout is often TITLE-LOGIN, and an archive LOGIN-DATE. No other part of a name is an id.
static json_t *plain_sender(const Catalog *kit, const Listing *listing, const char *name) {
  char *stem = stem_of(name, json_object_get(listing->items, name));
  json_t *sender = sender_make("folder", stem, stem);
  size_t end = undated_length(stem), title = title_length(kit, stem);
  bool shares = listing->shared_title > 0 && (title == 0 || listing->others.count > 2) &&
                strncmp(name, listing->others.items[0], listing->shared_title) == 0;
  const size_t starts[] = {title, shares ? listing->shared_title : title};
  for (size_t i = 0; i < COUNT_OF(starts) && starts[i] < end; i++) {
    char *id = format_string("%.*s", (int)(end - starts[i]), stem + starts[i]);
    if (strcmp(id, stem) != 0 && (!is_all_digits(id) || strlen(id) >= LEAST_ID_DIGITS))
      sender_add_reading(sender, id, id);
    free(id);
  }
  free(stem);
  return sender;
}

static bool is_on_roster(const Expectations *expected, const Listing *listing, const char *name) {
  json_t *sender = plain_sender(expected->kit, listing, name);
  bool is_enrolled = is_expected(expected, sender);
  json_decref(sender);
  return is_enrolled;
}

static Listing list_items(const Expectations *expected, json_t *folder) {
  Listing listing = {.items = folder};
  StringList files = {0}, folders = {0}, work = {0};
  const char *name;
  json_t *item;
  json_object_foreach (folder, name, item) {
    list_add(json_is_object(item) ? &folders : &files, name);
    if (holds_work(expected->kit, name, item)) list_add(&work, name);
  }
  listing.owners = read_platform_names(expected, &files, &folders, work.count);
  size_t index;
  json_array_foreach (json_object_get(folder, GRADESCOPE_METADATA), index, item)
    if (json_is_object(json_object_get(folder, text_at(item, "folder"))))
      json_object_set(listing.owners, text_at(item, "folder"), json_object_get(item, "owner"));
  for (size_t i = 0; i < work.count; i++) {
    name = work.items[i];
    if (json_object_get(listing.owners, name)) continue;
    if (json_is_object(json_object_get(folder, name)) || archive_extension_length(name))
      list_add(&listing.others, name);
    else
      listing.has_source = true;
  }
  listing.shared_title = shared_title_length(&listing.others);
  for (size_t i = 0; i < listing.others.count; i++)
    listing.enrolled += is_on_roster(expected, &listing, listing.others.items[i]);
  list_free(&work);
  list_free(&folders);
  list_free(&files);
  return listing;
}

static void listing_free(Listing *listing) {
  json_decref(listing->owners);
  list_free(&listing->others);
}

// Adds the names inside a folder that could be people's, looking through the generic ones.
static void find_inner_names(const Expectations *expected, json_t *folder, StringList *names) {
  if (!json_is_object(folder) || json_object_get(folder, "labs")) return; // a copy of the kit
  Listing listing = list_items(expected, folder);
  for (size_t i = 0; i < listing.others.count && !listing.has_source; i++) {
    json_t *item = json_object_get(folder, listing.others.items[i]);
    char *stem = stem_of(listing.others.items[i], item);
    if (is_generic_name(expected->kit, stem))
      find_inner_names(expected, item, names);
    else
      list_add(names, stem);
    free(stem);
  }
  listing_free(&listing);
}

typedef enum { HOLDS_ONE_STUDENT, HOLDS_STUDENTS, HOLDS_EITHER } FolderRole;

// Whether most of what is in the folder has a platform's name or is on the roster.
static bool holds_known_students(const Expectations *expected, json_t *folder) {
  Listing inner = list_items(expected, folder);
  size_t known = json_object_size(inner.owners) + inner.enrolled;
  bool holds = 2 * known > json_object_size(inner.owners) + inner.others.count &&
               (known > 1 || !inner.has_source);
  listing_free(&inner);
  return holds;
}

// One such folder among students' own is not enough: a student could make theirs look like one, and
// so hand in under other names.
static bool are_sections(const Expectations *expected, const Listing *listing) {
  size_t sections = 0;
  for (size_t i = 0; i < listing->others.count && listing->enrolled == 0; i++)
    sections +=
        holds_known_students(expected, json_object_get(listing->items, listing->others.items[i]));
  return 2 * sections > listing->others.count + json_object_size(listing->owners);
}

static FolderRole role_of(const DownloadLayout *layout, const Listing *outer, bool has_sections,
                          const char *name) {
  const Expectations *expected = layout->expected;
  json_t *folder = json_object_get(outer->items, name);
  if (!json_is_object(folder) || !holds_work(expected->kit, name, folder) ||
      is_on_roster(expected, outer, name))
    return HOLDS_ONE_STUDENT;
  if (has_sections && holds_known_students(expected, folder)) return HOLDS_STUDENTS;
  Listing inner = list_items(expected, folder);
  bool is_alone = outer->others.count == 1 && json_object_size(outer->owners) == 0;
  FolderRole role = HOLDS_ONE_STUDENT;
  if (is_generic_name(expected->kit, name)) {
    if (!inner.has_source) role = HOLDS_STUDENTS;
  } else if (is_alone && !is_folder(layout->download)) {
    // Zipping a folder puts everything into one, and so does zipping one student.
    StringList names = {0};
    find_inner_names(expected, folder, &names);
    if (names.count > 0) role = names.count > 1 ? HOLDS_STUDENTS : HOLDS_EITHER;
    list_free(&names);
  }
  listing_free(&inner);
  return role;
}

// With no roster to tell, folders that hold only further folders, each named differently, may be
// sections as well as students.
static bool refuse_sections(const Expectations *expected, const Listing *listing,
                            const StringList *students, Text *error) {
  json_t *seen = json_object();
  size_t nested = 0, total = 0;
  Text example = {0};
  for (size_t i = 0; i < students->count && listing->enrolled == 0; i++) {
    StringList names = {0};
    find_inner_names(expected, json_object_get(listing->items, students->items[i]), &names);
    nested += names.count > 0;
    total += names.count;
    for (size_t j = 0; j < names.count; j++) json_object_set_new(seen, names.items[j], json_true());
    if (names.count > 1 && example.length == 0)
      text_append(&example, "%s holds %s and %s", students->items[i], names.items[0],
                  names.items[1]);
    list_free(&names);
  }
  bool is_refused =
      example.length > 0 && nested == students->count && 2 * json_object_size(seen) > total;
  if (is_refused)
    text_append(error,
                "its folders may be students or sections: %s. Give a --roster, or grade each "
                "section's folder by itself",
                text_string(&example));
  text_free(&example);
  json_decref(seen);
  return is_refused;
}

static const char *doubt_about(const Catalog *kit, const json_t *sender, bool is_loose_file,
                               FolderRole role) {
  if (is_loose_file) return "it is a file in no student's folder";
  if (is_generic_name(kit, text_at(sender, "id"))) return "that is no one's name";
  return role == HOLDS_EITHER ? "the student may be that folder or the one inside it" : NULL;
}

// Returns NULL for a file that is no one's and nothing to grade.
static json_t *plain_owner(const DownloadLayout *layout, const Listing *listing, const char *name,
                           FolderRole role) {
  const Catalog *kit = layout->expected->kit;
  const json_t *item = json_object_get(listing->items, name);
  bool is_loose_file = json_is_integer(item) && json_integer_value(item) == ENTRY_FILE &&
                       !archive_extension_length(name);
  if (json_is_array(item)) return NULL;
  if (is_loose_file && !has_lab_extension(kit, name) &&
      !is_on_roster(layout->expected, listing, name))
    return NULL;
  json_t *sender = plain_sender(kit, listing, name);
  const char *doubt = doubt_about(kit, sender, is_loose_file, role);
  if (doubt) json_object_set_new(sender, "doubt", json_string(doubt));
  return json_pack("{so ss}", "sender", sender, "file", json_is_object(item) ? "" : name);
}

// `section` is the path without the folders that are named for a lab.
static bool read_folder(DownloadLayout *layout, json_t *folder, const char *path,
                        const char *section, Text *error) {
  Listing listing = list_items(layout->expected, folder);
  StringList students = {0};
  bool is_good = true, has_sections = are_sections(layout->expected, &listing);
  const char *name;
  json_t *item;
  json_object_foreach (folder, name, item) {
    char *inner = format_string("%s%s/", path, name);
    json_t *owner = json_incref(json_object_get(listing.owners, name));
    FolderRole role = owner ? HOLDS_ONE_STUDENT : role_of(layout, &listing, has_sections, name);
    if (role == HOLDS_STUDENTS) {
      bool is_labs = title_length(layout->expected->kit, name) == strlen(name);
      char *subsection = is_labs ? copy_string(section) : format_string("%s%s/", section, name);
      is_good = is_good && read_folder(layout, item, inner, subsection, error);
      free(subsection);
    } else if (!owner && (owner = plain_owner(layout, &listing, name, role))) {
      json_object_set_new(owner, "section", json_string(section));
      if (holds_work(layout->expected->kit, name, item)) list_add(&students, name);
    }
    if (owner) json_object_set_new(layout->owners, inner, owner);
    free(inner);
  }
  is_good = is_good && !refuse_sections(layout->expected, &listing, &students, error);
  list_free(&students);
  listing_free(&listing);
  return is_good;
}

// Folders of one name in two sections may be two people's, so each keeps its section in its id.
static void separate_namesakes(json_t *owners) {
  json_t *sections = json_object(), *owner;
  const char *path;
  json_object_foreach (owners, path, owner) {
    const char *id = text_at(json_object_get(owner, "sender"), "id");
    json_t *section = json_object_get(owner, "section"), *known = json_object_get(sections, id);
    if (section)
      json_object_set(sections, id, !known || json_equal(known, section) ? section : json_null());
  }
  json_object_foreach (owners, path, owner) {
    json_t *sender = json_object_get(owner, "sender");
    const char *id = text_at(sender, "id");
    if (!*text_at(owner, "section") || is_set_at(sections, id)) continue;
    sender_add_reading(sender, id, id);
    json_object_set_new(sender, "id", json_sprintf("%s%s", text_at(owner, "section"), id));
    json_object_set(sender, "name", json_object_get(sender, "id"));
  }
  json_decref(sections);
}

json_t *download_scope(const char *download) {
  char *real = realpath(download, NULL), *name = clean_name(path_name(real ? real : download));
  name[strlen(name) - archive_extension_length(name)] = '\0';
  char *copy_mark = strrchr(name, '(');
  if (copy_mark && copy_mark > name && ends_with(name, ")")) copy_mark[-1] = '\0';
  json_t *scope = json_string(name);
  free(name);
  free(real);
  return scope;
}

bool layout_read(DownloadLayout *layout, const Expectations *expected, const char *download,
                 Text *error) {
  *layout = (DownloadLayout){expected, download, json_object(), json_object()};
  Text cause = {0};
  if (!walk_path(download, add_to_tree, layout->tree, &cause))
    text_append(error, "cannot read %s as a folder, a zip or a tar file: %s", download,
                cause.bytes);
  else if (!read_folder(layout, layout->tree, "", "", &cause))
    text_append(error, "cannot tell who is who in %s, as %s", download, cause.bytes);
  bool is_read = cause.length == 0;
  separate_namesakes(layout->owners);
  const char *path;
  json_t *owner;
  json_object_foreach (layout->owners, path, owner) {
    json_t *sender = json_object_get(owner, "sender");
    if (is_blind_sender(sender) || is_set_at(sender, "doubt"))
      json_object_set_new(sender, "scope", download_scope(download));
  }
  text_free(&cause);
  return is_read;
}

const json_t *layout_owner(const DownloadLayout *layout, const char *path, const char **file) {
  const json_t *owner = NULL;
  for (const char *end = path; !owner && *end;) {
    end = strchrnul(end + 1, '/');
    char *prefix = format_string("%.*s/", (int)(end - path), path);
    owner = json_object_get(layout->owners, prefix);
    *file = *end ? end + 1 : text_at(owner, "file");
    free(prefix);
  }
  return owner;
}

void layout_free(DownloadLayout *layout) {
  json_decref(layout->tree);
  json_decref(layout->owners);
}
