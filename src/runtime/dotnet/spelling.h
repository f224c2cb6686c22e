/*
 * Writes the names in metadata as the names of compiled methods are written, such as
 * "Shop.Shelf<Int32>::Put(List<int32>,Guid)". All of these give false if anything is malformed.
 */
#pragma once

#include "runtime/dotnet/metadata.h"

enum { HA_CLI_MAX_NESTING = 16, HA_CLI_MAX_ARGUMENTS = 256, HA_CLI_MAX_SPELLING = 4096 };

enum ha_cli_style {
    HA_CLI_QUALIFIED, /* System.Int32, for a type that stands alone */
    HA_CLI_ARGUMENT,  /* Int32, among the generic arguments of such a type */
    HA_CLI_PARAMETER, /* int32 */
};

bool ha_cli_put_string(struct ha_buffer *out, const struct ha_metadata *metadata, uint32_t index);
/* A row of the TypeDef, TypeRef or TypeSpec table. */
bool ha_cli_put_class(struct ha_buffer *out, const struct ha_metadata *metadata,
                      enum ha_cli_table table, uint32_t row, enum ha_cli_style style);
/* The type that comes next in a signature. */
bool ha_cli_put_type(struct ha_buffer *out, const struct ha_metadata *metadata,
                     struct ha_cli_stream *signature, enum ha_cli_style style);
/* "<Int32,__Canon>", from the count and the types that come next. */
bool ha_cli_put_arguments(struct ha_buffer *out, const struct ha_metadata *metadata,
                          struct ha_cli_stream *signature);
/* Moves past types without the cost of looking them up. */
bool ha_cli_skip_types(struct ha_cli_stream *signature, uint32_t count);
/* "::Name<arguments>(parameters)" of a MethodDef or MemberRef; a conversion adds ":result". */
bool ha_cli_put_member(struct ha_buffer *out, const struct ha_metadata *metadata,
                       enum ha_cli_table table, uint32_t row, const char *arguments);
/* Turns `length` UTF-16 units in the process into UTF-8; a long text is cut. */
bool ha_cli_put_utf16(struct ha_buffer *out, const struct ha_memory *memory, uint64_t address,
                      uint32_t length);
