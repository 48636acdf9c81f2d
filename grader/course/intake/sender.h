// Whoever a download says handed something in. Which student that is, roster/match.h decides.
//
// A sender is stored, so it is a JSON object:
//
//   platform   "canvas", "moodle", "brightspace", "gradescope", or "folder" for a login or a name
//   id, name   as the download gives them
//   readings   further [{"id", "name"}] that the same text can mean
//   members    from Gradescope, each submitter: [{"email", "sid", "name"}]
//   scope      the download, where the id means nothing outside it; else ""
//   doubt      why this is no person's name, if it is not
#pragma once

#include <jansson.h>
#include <stdbool.h>

// How Moodle's number for a student is written. It belongs to one assignment.
#define PARTICIPANT_PREFIX "participant-"
// And what Moodle calls one, folded, in English, French, Spanish and German.
#define PARTICIPANT_WORDS "participant participante teilnehmer teilnehmerin"

json_t *sender_make(const char *platform, const char *id, const char *name);
void sender_add_reading(json_t *sender, const char *id, const char *name);

// The sender itself is its first reading. NULL after the last.
const json_t *sender_reading(const json_t *sender, size_t index);

bool is_from_platform(const json_t *sender, const char *platform);

// Under blind marking, Moodle calls everyone "Participant".
bool is_blind_sender(const json_t *sender);

// Equal for the same sender, and only then. The caller frees it.
char *sender_key(const json_t *sender);
