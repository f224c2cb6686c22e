/*
 * What HotSpot knows of its generated code, and a perf map says late or not at all. Whatever looks
 * at a structure gives false or 0 if it is not one; what was written to `out` then means nothing.
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "model/code.h"
#include "model/facts.h"
#include "model/frame_rule.h"
#include "model/image.h"
#include "model/lines.h"
#include "runtime/java/layout.h"

/* blobs.c */

/* Of the code through which Java calls a native method. */
#define HA_JVM_NATIVE_TIER "native wrapper"

/* A compiled method, a stub or the interpreter. */
struct ha_hotspot_blob {
    uint64_t header, start, end;
    uint64_t identity; /* differs once other code has taken its place */
};

/* False unless `address` is in the code of a blob that is in use. The process must still run. */
bool ha_hotspot_find_blob(struct ha_jvm jvm, uint64_t address, struct ha_hotspot_blob *blob);
/* Whether the name of its kind starts so, as "nmethod" and "Interpreter" do. */
bool ha_hotspot_blob_is(struct ha_jvm jvm, const struct ha_hotspot_blob *blob, const char *start);
/* Writes its name as the perf map would have it. */
bool ha_hotspot_put_name(struct ha_buffer *out, struct ha_jvm jvm,
                         const struct ha_hotspot_blob *blob);
/* Such as "C2" or "C1 profiling OSR"; NULL unless it is a compiled method. */
const char *ha_hotspot_tier_of(struct ha_jvm jvm, const struct ha_hotspot_blob *blob);
/* The same, if a header is found that owns just this code. Copies of memory will do. */
const char *ha_hotspot_find_tier(struct ha_jvm jvm, uint64_t address, uint64_t size);

/* Addresses in the process. */
struct ha_hotspot_range {
    uint64_t start, end;
};

/* The tables of a compiled method. */
struct ha_hotspot_tables {
    uint64_t code, content; /* what positions and relocations count from */
    struct ha_hotspot_range relocations, positions, metadata;
    uint64_t scopes;
};

bool ha_hotspot_find_tables(struct ha_jvm jvm, const struct ha_hotspot_blob *blob,
                            struct ha_hotspot_tables *tables);

/* metadata.c */

enum { HA_JVM_MAX_TEXT = 2048 };

/* The text of a Symbol, in `room`; empty if it is not one. */
ha_str ha_jvm_symbol(struct ha_jvm jvm, uint64_t symbol, char room[HA_JVM_MAX_TEXT]);
/* What a ConstantPool has at this index. */
uint64_t ha_jvm_pool_entry(struct ha_jvm jvm, uint64_t pool, uint64_t index);
uint64_t ha_jvm_pool_of_method(struct ha_jvm jvm, uint64_t method);
/* "long shop.Ledger.post(int, java.lang.String)" */
bool ha_jvm_put_signature(struct ha_buffer *out, struct ha_jvm jvm, uint64_t method);
/* "shop.Ledger.post(int, String)", as its compiled code is called. */
bool ha_jvm_put_method(struct ha_buffer *out, struct ha_jvm jvm, uint64_t method);
/* Shortens the one to the other. False if the text is no signature. */
bool ha_jvm_shorten(struct ha_buffer *out, ha_str signature);
/* "shop.Ledger" or "int[]" */
bool ha_jvm_put_class(struct ha_buffer *out, struct ha_jvm jvm, uint64_t class);
/* Reads a number of one of HotSpot's compressed streams, and steps over it. */
uint32_t ha_jvm_read_number(struct ha_jvm jvm, uint64_t *address);

/* objects.c */

uint64_t ha_jvm_widen_class(struct ha_jvm jvm, uint32_t narrow);
uint64_t ha_jvm_widen_object(struct ha_jvm jvm, uint32_t narrow);
/* The class that an object of java.lang.Class stands for, whose static fields it holds; else 0. */
uint64_t ha_jvm_mirrored_class(struct ha_jvm jvm, uint64_t object);
/* "shop.Ledger.total" */
bool ha_jvm_put_static(struct ha_buffer *out, struct ha_jvm jvm, uint64_t class, uint64_t offset);
/* A string is spelled out only if it is a literal of one of these methods: it may be a secret. */
enum ha_referent_kind ha_jvm_put_object(struct ha_buffer *out, struct ha_jvm jvm, uint64_t object,
                                        struct ha_hotspot_range methods);

/* lines.c */
HA_CHECKED ha_error *ha_hotspot_read_lines(struct ha_jvm jvm, const struct ha_hotspot_blob *blob,
                                           const struct ha_hotspot_tables *tables,
                                           struct ha_arena *arena, struct ha_line_table *table);

/* sites.c */

#define HA_JVM_BARRIER_NOTE "GC barrier"

/* An instruction that HotSpot has marked. */
struct ha_hotspot_site {
    uint64_t address;
    uint8_t type;
};

/* An object of java.lang.Class that the code refers to. */
struct ha_hotspot_mirror {
    uint64_t object, class;
};

/* What is known of the compiled method that is being asked about. */
struct ha_hotspot_sites {
    struct ha_hotspot_range metadata;
    HA_VEC(struct ha_hotspot_site) all; /* in order of address */
    HA_VEC(struct ha_hotspot_mirror) mirrors;
};

HA_CHECKED ha_error *ha_hotspot_read_sites(struct ha_jvm jvm,
                                           const struct ha_hotspot_tables *tables,
                                           struct ha_hotspot_sites *sites);
/* Writes the name of the static field at this address, if the code has its class's object. */
bool ha_hotspot_put_static_at(struct ha_buffer *out, struct ha_jvm jvm,
                              const struct ha_hotspot_sites *sites, uint64_t address);
/* As a runtime's name_rows. `live` is the process as it is now, without a cache. */
HA_CHECKED ha_error *ha_hotspot_name_rows(struct ha_jvm jvm, const struct ha_memory *live,
                                          const struct ha_hotspot_sites *sites,
                                          const struct ha_code *code, struct ha_facts *facts);

/*
 * patches.c: a superseded method's first instruction is mostly overwritten by a jump. This puts it
 * back, if what is left of it agrees.
 */
void ha_hotspot_restore_entry(struct ha_symbol *symbol, uint32_t shadow_bytes);

/* frames.c, as a runtime's frame_at. */
void ha_hotspot_frame_at(struct ha_jvm jvm, uint64_t pc, bool is_innermost,
                         struct ha_frame_rule *rule);

/* dispatch.c: sets the regions of "vtable chunks" on x86-64. */
HA_CHECKED ha_error *ha_hotspot_divide_chunk(struct ha_arena *arena, struct ha_symbol *symbol);

/* interpreter.c: sets the symbol's regions. `alignment` is that of the entries of code. */
HA_CHECKED ha_error *ha_hotspot_divide_interpreter(struct ha_jvm jvm, uint64_t alignment,
                                                   struct ha_arena *arena,
                                                   struct ha_symbol *symbol);
