/* libLLVM's disassembler, opened on first need. Zero is a library that was not looked for yet. */
#pragma once

#include "isa/descriptor.h"

enum { HA_LLVM_TEXT = 256 };

struct ha_llvm_context {
    void *handle;
    bool was_tried;
    char *features; /* of the file that it was made for, or NULL */
};

struct ha_llvm {
    bool was_tried;
    void *library;
    unsigned version;
    void *(*create)(const char *triple, const char *cpu, const char *features, void *info,
                    int tag_type, void *get_operand, void *get_symbol);
    int (*set_options)(void *context, uint64_t options);
    size_t (*disassemble)(void *context, const uint8_t *bytes, uint64_t size, uint64_t pc,
                          char *text, size_t text_size);
    void (*dispose)(void *context);
    struct ha_llvm_context contexts[HA_ARCH_COUNT][HA_LLVM_TARGETS];
    uint64_t next_address; /* Thumb's IT block goes on only if decoding goes on there */
};

void ha_llvm_deinit(struct ha_llvm *llvm);
/* Fails, naming the package to install, unless a library with this instruction set is there. */
HA_CHECKED ha_error *ha_llvm_check(struct ha_llvm *llvm, enum ha_arch arch);
/* Returns the instruction's size, or 0 if it is unknown or there is no library. */
size_t ha_llvm_disassemble(struct ha_llvm *llvm, const struct ha_site *site,
                           char text[HA_LLVM_TEXT]);
