/*
 * What the files of the .NET reader share. Whatever looks at a structure checks that it is one, and
 * gives false or 0 if it is not; what was written to `out` by then means nothing.
 */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "runtime/dotnet/dotnet.h"
#include "runtime/dotnet/layout.h"
#include "runtime/dotnet/pdb.h"
#include "runtime/dotnet/spelling.h"

enum { HA_CLR_OPEN_MODULES = 32 };

struct ha_clr_static {
    uint64_t address, size;
    uint64_t table, field;
    bool in_box; /* this is the contents of the box, and not the field itself */
};

struct ha_clr_statics {
    HA_VEC(struct ha_clr_static) known; /* in order of address */
    HA_VEC(uint64_t) per_thread;        /* classes that have thread statics */
    HA_VEC(uint64_t) waiting;           /* classes whose statics are not all allocated yet */
    struct ha_map seen;                 /* classes, fields, and tables of instances and entries */
    bool fresh;
};

/* The JIT compiler's names for the runtime's helpers, and the runtime's tables of them. */
struct ha_clr_helpers {
    bool sought;
    uint32_t attempts, count;
    uint64_t names, fixed, chosen;
};

struct ha_clr_image {
    uint64_t module, base, size;
};

/* The ReadyToRun images whose generic methods are listed. Such an image is never unloaded. */
struct ha_clr_precompiled {
    HA_VEC(struct ha_clr_image) images;
    struct ha_map signature_of_code;
};

struct ha_dotnet {
    struct ha_memory_cache cache;
    struct ha_memory memory; /* through the cache */
    struct ha_warnings *warnings;
    struct ha_clr_layout layout;
    bool identified;
    bool confirmed;  /* a method was found to have the expected structure */
    uint32_t doubts; /* methods that did not */
    uint32_t domain_searches;
    uint64_t domain;   /* 0 until it is found */
    uint64_t type_ids; /* the domain's map from numbers to interfaces; 0 until it is found */
    struct {
        uint64_t module; /* 0 for a free place */
        struct ha_metadata metadata;
    } open[HA_CLR_OPEN_MODULES];
    struct ha_clr_statics statics;
    struct ha_clr_helpers helpers;
    struct ha_clr_precompiled precompiled;
    HA_VEC(struct ha_pdb *) pdbs;
    struct ha_map pdb_of_base;
};

static inline uint64_t ha_clr_word(const struct ha_dotnet *clr, uint64_t structure,
                                   enum ha_clr_offset part)
{
    return ha_peek_word(&clr->memory, structure + clr->layout.at[part]);
}

static inline uint32_t ha_clr_uint(const struct ha_dotnet *clr, uint64_t structure,
                                   enum ha_clr_offset part, size_t size)
{
    return (uint32_t)ha_peek(&clr->memory, structure + clr->layout.at[part], size);
}

/* modules.c */

/* Where its PE image is. */
uint64_t ha_clr_module_base(const struct ha_dotnet *clr, uint64_t module);
/* Valid until the next call. NULL for a module that was made at run time. */
const struct ha_metadata *ha_clr_metadata(struct ha_dotnet *clr, uint64_t module);
/* The method table of a TypeDef row, if it is loaded. */
uint64_t ha_clr_defined_type(const struct ha_dotnet *clr, uint64_t module, uint32_t row);

/* Sets `domain`, if the runtime has made it by now. */
void ha_clr_find_domain(struct ha_dotnet *clr);

/* Zero is before the first. */
struct ha_clr_module_walk {
    uint64_t module, block;
    uint32_t index, total;
};

bool ha_clr_next_module(const struct ha_dotnet *clr, struct ha_clr_module_walk *walk);

/* types.c */

struct ha_clr_type {
    uint64_t table;     /* its MethodTable, which is its handle */
    uint64_t canonical; /* the one whose methods and fields it shares */
    uint64_t class;     /* its EEClass */
    uint64_t module;    /* with `row`, where it is defined; 0 for an array */
    uint32_t row, flags;
};

bool ha_clr_type_at(const struct ha_dotnet *clr, uint64_t table, struct ha_clr_type *type);
/* It is a string or an array, and the low half of its flags is the size of an element instead. */
bool ha_clr_has_components(const struct ha_clr_type *type);
bool ha_clr_is_generic(const struct ha_clr_type *type);
/* A generic definition, or the instance whose code others share. Neither has objects or statics. */
bool ha_clr_stands_for_instances(const struct ha_clr_type *type);
bool ha_clr_is_interface(const struct ha_clr_type *type);
bool ha_clr_put_type(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t table);
/* "<Int32,String>", from an array of handles. */
bool ha_clr_put_arguments(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t handles,
                          uint64_t count);
/* .NET 8: where the optional parts of a method table start. */
uint64_t ha_clr8_optional_parts(const struct ha_dotnet *clr, uint64_t table);

/* members.c */

struct ha_clr_field {
    uint32_t row, offset;
    uint8_t element;
    bool is_struct;
    bool is_reference; /* as a static, which for a struct points to a box */
    bool is_per_thread;
    bool is_plain_static; /* one for all threads, and not in the file */
};

enum { HA_CLR_FIELD_BYTES = 16 };

/* How many FieldDescs the class has, from `first` on. */
uint32_t ha_clr_fields(struct ha_dotnet *clr, const struct ha_clr_type *type, uint64_t *first);
bool ha_clr_field_at(struct ha_dotnet *clr, const struct ha_clr_type *type, uint64_t address,
                     struct ha_clr_field *field);
/* "Class:field". `table` is the class, which may be an instance of the field's own. */
bool ha_clr_put_field(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t table,
                      uint64_t address);
bool ha_clr_put_field_handle(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t address);
/* Where a method is defined. */
bool ha_clr_method_at(struct ha_dotnet *clr, uint64_t method, struct ha_clr_type *type,
                      uint32_t *row);
/* Whether it declares a function of a native library. */
bool ha_clr_method_is_native(const struct ha_dotnet *clr, uint64_t method);
/* How many type arguments it has of its own. */
uint32_t ha_clr_method_arguments(const struct ha_dotnet *clr, uint64_t method);
bool ha_clr_put_method(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t method);
/* The same without those arguments, as the runtime's dump has it. */
bool ha_clr_put_plain_method(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t method);
/* The MethodDesc that the header before compiled code points to, unchecked. */
uint64_t ha_clr_method_of_code(const struct ha_dotnet *clr, uint64_t code);
bool ha_clr_put_method_in_slot(struct ha_dotnet *clr, struct ha_buffer *out,
                               const struct ha_clr_type *type, uint32_t slot);

/* statics.c */

/* Sets the referent's kind and offset, and writes its name, if a listed static is there. */
bool ha_clr_name_static(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t address,
                        struct ha_referent *referent);

/* helpers.c */
bool ha_clr_put_helper(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t code);

/* lines.c */
HA_CHECKED ha_error *ha_clr_read_lines(struct ha_dotnet *clr, uint64_t method,
                                       struct ha_arena *arena, struct ha_symbol *symbol);

/* interfaces.c */

/* The class that has this number in one of the domain's pairs of maps; else 0. */
uint64_t ha_clr_numbered_type(const struct ha_dotnet *clr, uint64_t map, uint64_t number);
/* The method that a dispatch token stands for. */
bool ha_clr_put_interface_method(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t token);

/* calls.c: these write a name, or else leave in `code` where the stubs lead. */
bool ha_clr_put_callee(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t *code);
bool ha_clr_put_cell(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t cell, uint64_t *code);
/* Whether this is the stub that looks up a native function at its first call. */
bool ha_clr_is_unbound_import(const struct ha_dotnet *clr, uint64_t code);

/* precompiled.c */

/* The whole name of a generic method that has its ReadyToRun code there; else nothing. */
HA_CHECKED ha_error *ha_clr_name_precompiled(struct ha_dotnet *clr, struct ha_buffer *out,
                                             uint64_t code);
/* What a cell of ReadyToRun code stands for, whether or not it is filled in yet. */
enum ha_referent_kind ha_clr_put_import(struct ha_dotnet *clr, struct ha_buffer *out,
                                        uint64_t cell);
