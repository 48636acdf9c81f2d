// Dates and times, as instructors and course platforms write them.
#pragma once

#include <stdbool.h>

// A zone is a name from the IANA database: "Europe/Berlin".
bool is_time_zone(const char *zone);

// Seconds since 1970, or NAN. `zone` applies unless the text has an offset. A date alone means its
// last second. Day and month in digits alone are refused, since either may come first.
double parse_time(const char *text, const char *zone);

// How many calendar days in that zone have begun between the two; 0 if `time` is not after `due`.
int days_late(double due, double time, const char *zone);
