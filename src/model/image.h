/* Code without costs: an ELF file, the JIT code of a process, the kernel, or a text listing. */
#pragma once

#include "base/blob.h"
#include "model/code.h"
#include "model/data.h"
#include "model/facts.h"
#include "model/lines.h"

/* From `offset` to the next region, a function holds this instruction set, or data. */
struct ha_region {
    uint32_t offset;
    enum ha_arch arch; /* HA_ARCH_UNKNOWN for data */
};

/* Figures that a listing states about a function. */
struct ha_metrics {
    bool has_prolog_size, has_instruction_count, has_perf_score;
    uint32_t prolog_size, instruction_count;
    double perf_score;
};

struct ha_runtime;

/* One function's code. Pointers are NULL for what is not known, and live as long as the image. */
struct ha_symbol {
    const char *name;      /* may be mangled; without the tier */
    const char *signature; /* the runtime's whole name, where `name` shortens it */
    const char *tier;      /* the runtime's word for how it was compiled */
    /* Only among others of its name and tier: a static function's file, or a JIT's "#2". */
    const char *variant;
    const struct ha_runtime *runtime; /* that made it; NULL for native code */
    const char *job;                  /* of a benchmark report */
    const char *object; /* its assembly, script or archive member, if not the image's name */
    const char *const *aliases; /* other names of the same code, ending with NULL */
    const char *problem;        /* why it has no code, and the remedy */
    uint64_t address;           /* link-time for ELF, run-time for JIT code */
    uint64_t size;
    /* From `part_offset` on, unless that is 0, its bytes are those of its cold part, which is here.
     */
    uint64_t part_address;
    uint32_t part_offset;
    uint64_t born;    /* JIT code: when it was loaded, by the samples' clock; else 0 */
    uint32_t section; /* for the image's own use: an object file's sections all start at 0 */
    enum ha_arch arch;
    bool has_address : 1;
    bool has_size : 1;
    bool positional : 1;  /* it has no name of its own: "sub_1a40" */
    bool filler : 1;      /* not a function, but padding or a nameless table between two */
    bool placeholder : 1; /* stands for all samples of the image that are in no known function */
    bool is_stub : 1; /* a block of a runtime's stubs: patched later, and its name tells no caller's
                         target */
    bool varies : 1;  /* the runtime makes different code of this name in each run */
    bool precompiled : 1; /* the runtime loaded it from a file */

    const uint8_t *bytes;            /* `size` of them */
    const struct ha_region *regions; /* in order of offset; without them, all is `arch` */
    uint32_t region_count;
    const struct ha_code *listed; /* rows read from text; used unless `bytes` is set too and
                                     another syntax is asked for */
    const struct ha_metrics *metrics;
    const struct ha_line_table *lines; /* of JIT code */
    struct ha_facts *facts;            /* asked before the image's view; see ha_image_facts() */
};

#define HA_NO_CODE_PROBLEM "the input holds no code for it"

/* Whether its regions say so. */
bool ha_symbol_holds_data_at(const struct ha_symbol *symbol, uint64_t offset);

/* The offset of an address in the symbol. It is not below the size for an address outside. */
static inline uint64_t ha_symbol_offset(const struct ha_symbol *symbol, uint64_t address)
{
    uint64_t offset = address - symbol->address, in_part = address - symbol->part_address;
    if (!symbol->part_offset || offset < symbol->part_offset)
        return offset;
    return in_part < symbol->size - symbol->part_offset ? symbol->part_offset + in_part
                                                        : UINT64_MAX;
}

static inline uint64_t ha_symbol_address(const struct ha_symbol *symbol, uint64_t offset)
{
    bool is_in_part = symbol->part_offset && offset >= symbol->part_offset;
    return is_in_part ? symbol->part_address + (offset - symbol->part_offset)
                      : symbol->address + offset;
}

/* The numbers are stored in captures. */
enum ha_image_kind {
    HA_IMAGE_ELF = 0,
    HA_IMAGE_JIT = 1,
    HA_IMAGE_KERNEL = 2,
    HA_IMAGE_LISTING = 3,
    HA_IMAGE_MISSING = 4, /* sampled, but not found; it has only a placeholder */
};

/* A loaded part of a file. */
struct ha_segment {
    uint64_t file_offset, address, size;
    bool executable;
};

/* A symbol's place in the address index. */
struct ha_extent {
    uint64_t start, end;
    uint64_t reach; /* the highest end of this and all earlier extents */
    uint32_t symbol;
};

struct ha_image {
    enum ha_image_kind kind;
    enum ha_arch arch;
    const char *name;     /* short, for the Object column: "libc.so.6" */
    const char *path;     /* where it was read or looked for, or NULL */
    const char *build_id; /* in lower-case hex, or NULL */
    const char *features; /* instruction set extensions as LLVM spells them; NULL for all */
    uint32_t pid;         /* JIT code: whose it is; 0 if unknown */
    bool big_endian;
    bool position_independent; /* no immediate operand is an address */
    bool relocatable;          /* an object file: only relocations name things */
    bool is_of_jit;            /* a listing of code whose addresses differ in each run */
    bool has_global_pointer;
    uint64_t global_pointer; /* RISC-V's gp; the GOT of 32-bit x86 */

    /* In input order. Once functions point at them, none may be added. */
    HA_VEC(struct ha_symbol) symbols;
    HA_VEC(struct ha_segment) segments;
    struct ha_view view; /* its `next` may be set to what surrounds the image in its process */

    /* Its data is in its file, or else what was kept of it is in `data`, or it is not known. */
    const struct ha_data_ops *data_ops;
    bool has_data;
    ha_data_list data; /* in order of address */

    /* What the image owns. `release(view.self)` is called first, if it is set. */
    void (*release)(void *self);
    struct ha_arena arena;
    struct ha_blob blob;
    _Atomic uint64_t digest; /* of the file: 0 until it is needed, or as a capture has it */
    HA_VEC(struct ha_facts *) facts;
    HA_VEC(struct ha_extent) extents; /* made by ha_image_index() */
};

typedef HA_VEC(struct ha_image *) ha_image_list;

#define HA_AUTO_IMAGE HA_SCOPED(ha_image_destroy_at)

/* `path` is copied, and its last part becomes the name. NULL without memory. */
HA_CHECKED struct ha_image *ha_image_create(enum ha_image_kind kind, const char *path);
void ha_image_destroy(struct ha_image *image);
void ha_image_destroy_at(struct ha_image **image);
void ha_image_list_deinit(ha_image_list *images);

/* Adds the symbol that stands for the image's samples in no known function. */
HA_CHECKED ha_error *ha_image_add_placeholder(struct ha_image *image, const char *problem);

/* Whether both were read from files with the same bytes. Several threads may ask at a time. */
bool ha_images_are_copies(const struct ha_image *a, const struct ha_image *b);
/* Equal for one build of a binary, by its id or else its contents; 0 if neither is known. */
uint64_t ha_image_build_key(const struct ha_image *image);

/* Prepares ha_image_symbol_at(). Call it after symbols were added. */
HA_CHECKED ha_error *ha_image_index(struct ha_image *image);
/* The same, where the symbols before `first` are indexed and have not moved since. */
HA_CHECKED ha_error *ha_image_index_from(struct ha_image *image, size_t first);
/* For an indexed symbol, which may grow up to where the next one starts. */
void ha_image_grow_symbol(struct ha_image *image, struct ha_symbol *symbol, uint64_t size);

#define HA_LATEST UINT64_MAX

/*
 * The symbol that held `address` at `time`: the last one born by then, else the first born after.
 * Among equals the innermost wins, and then the one added last. NULL if there is none.
 */
const struct ha_symbol *ha_image_symbol_at(const struct ha_image *image, uint64_t address,
                                           uint64_t time);
/* The link-time address of a position in the file. */
bool ha_image_address_of(const struct ha_image *image, uint64_t file_offset, uint64_t *address);
/* The symbol's facts, made empty on first use and owned by the image. NULL without memory. */
HA_CHECKED struct ha_facts *ha_image_facts(struct ha_image *image, struct ha_symbol *symbol);
/* All that is known around the symbol: its facts, then its image, then the image's process. */
struct ha_view ha_image_view(const struct ha_image *image, const struct ha_symbol *symbol);

/* Whether a runtime made the code, and so chose its addresses anew. */
static inline bool ha_is_generated(const struct ha_image *image, const struct ha_symbol *symbol)
{
    return image->kind == HA_IMAGE_JIT || image->is_of_jit || symbol->runtime;
}

/* For a view's `read`: copies the first `size` bytes, if there are that many. */
static inline bool ha_copy_bytes(struct ha_cursor from, void *to, size_t size)
{
    const uint8_t *bytes = ha_read_bytes(&from, size);
    if (bytes && size)
        memcpy(to, bytes, size);
    return !from.failed;
}

/* Whether it came with the system, and not from the user's build. */
static inline bool ha_path_is_of_system(ha_str path)
{
    return ha_str_starts(path, "/usr/") || ha_str_starts(path, "/lib");
}

/* Where its names are not known, a placeholder stands for it. */
static inline bool ha_image_is_kernel(const struct ha_image *image)
{
    return image->kind == HA_IMAGE_KERNEL ||
           (image->kind == HA_IMAGE_MISSING && strcmp(image->name, "kernel") == 0);
}

/* A shared object, as far as its name tells, or the vDSO or the kernel. */
static inline bool ha_image_is_library(const struct ha_image *image)
{
    ha_str name = ha_str_of(image->name);
    if (ha_image_is_kernel(image) || (image->kind == HA_IMAGE_ELF && ha_str_starts(name, "[")))
        return true;
    return image->kind != HA_IMAGE_JIT && (ha_str_ends(name, ".so") || ha_str_has(name, ".so."));
}

static inline bool ha_image_is_of_system(const struct ha_image *image)
{
    return ha_path_is_of_system(ha_str_of(image->path ? image->path : ""));
}
