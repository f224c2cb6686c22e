/* The capture: one SQLite file that holds a subject. docs/capture-format.md describes it. */
#pragma once

#include "base/output.h"
#include "input/loader.h"
#include "model/subject.h"

/* Any SQLite file; reading it tells whether it is a capture. */
bool ha_capture_recognise(struct ha_cursor bytes);

/* Adds the capture's runs and functions to the subject. */
ha_input_reader ha_load_capture;

/* One function, with what its image and process told about its code. */
struct ha_kept_function {
    const struct ha_function *function;
    bool is_extra; /* not one of the subject's, but called by one */
    struct ha_facts facts;
    struct ha_warnings source_warnings;
};

struct ha_capture_writer;

/* Starts a capture in memory. The subject must outlive the writer. */
HA_CHECKED ha_error *ha_capture_writer_create(const ha_subject *subject, bool without_source,
                                              struct ha_capture_writer **writer);
void ha_capture_writer_destroy(struct ha_capture_writer *writer);
/*
 * Give the subject's functions in order (all, if it has costs), and then any extra ones. Source
 * facts are in order of address, and each holds until the next; one without a line ends the one
 * before it.
 */
HA_CHECKED ha_error *ha_capture_add(struct ha_capture_writer *writer,
                                    const struct ha_kept_function *kept);
HA_CHECKED ha_error *ha_capture_add_data(struct ha_capture_writer *writer,
                                         const struct ha_image *image, const struct ha_data *data);
HA_CHECKED ha_error *ha_capture_finish(struct ha_capture_writer *writer,
                                       const struct ha_sink *sink);
