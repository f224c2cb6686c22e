/* Reads the scores and phases of benchmarks from what a command printed. */
#pragma once

#include "model/subject.h"
#include "model/transcript.h"

/*
 * Adds them to the subject, as those of its first run, which began at `begin`. `pattern` is that of
 * --score, or NULL for the harnesses that are built in. `harness` gets the name of the one that
 * gave a score, or NULL. With a pattern it gets a name even if no line matches.
 */
HA_CHECKED ha_error *ha_read_scores(const struct ha_transcript *transcript, const char *pattern,
                                    uint64_t begin, ha_subject *subject, const char **harness);
