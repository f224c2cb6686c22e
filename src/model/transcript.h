/* What a command printed, and when. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

enum { HA_STREAMS = 2 }; /* standard output and standard error */

/* Bytes that came at once. Those of all pieces follow each other in the transcript's text. */
struct ha_output_piece {
    uint64_t time;
    uint32_t size;
    uint8_t stream;
};

/* Zero is empty. */
struct ha_transcript {
    struct ha_buffer text;
    HA_VEC(struct ha_output_piece) pieces;
    uint64_t dropped; /* bytes from the start, for which there was no room */
};

static inline void ha_transcript_deinit(struct ha_transcript *transcript)
{
    ha_buffer_deinit(&transcript->text);
    ha_vec_free(&transcript->pieces);
}
