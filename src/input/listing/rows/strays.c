#include "input/listing/rows/strays.h"

void ha_strays_add(struct ha_strays *strays, const struct ha_draft_item *item)
{
    strays->first = strays->first ? strays->first : item;
    strays->last = item;
}

void ha_strays_add_source(struct ha_strays *strays, const struct ha_draft_item *item)
{
    strays->starts_with_source |= !strays->last_row || item->kind == HA_ITEM_SOURCE;
    strays->has_code_marks |= ha_str_has(item->text, "(") || ha_str_has(item->text, "=") ||
                              strchr(";{}", ha_last(item->text));
    strays->first_source = strays->source_count++ ? strays->first_source : item;
}

static void report(struct ha_builder *builder, const struct ha_draft_item *stray,
                   struct ha_instruction *row)
{
    enum { QUOTED_BYTES = 60 };
    ha_warn_about_line(builder, stray->line,
                       "\"%.*s\" is not understood, so its function may lack an instruction",
                       HA_STR_ARGS(ha_str_slice(stray->text, 0, QUOTED_BYTES)));
    row->after_unread = true;
}

/* Code without a name may be several fragments, with prose in paragraphs between them. */
void ha_strays_meet_row(struct ha_strays *strays, struct ha_builder *builder,
                        const struct ha_draft_item *item, struct ha_instruction *row)
{
    const struct ha_draft *draft = &builder->draft;
    const struct ha_draft_item *before = strays->last_row, *last = strays->last;
    if (last && before && (draft->symbol.name || before->paragraph == item->paragraph))
        report(builder, strays->first, row);
    else if (last && last->paragraph == item->paragraph && draft->symbol.name &&
             (draft->from_start || (item->indentation && last->indentation == item->indentation)))
        report(builder, last, row);
    if (strays->first_source && !strays->after_source)
        strays->after_source = row;
    strays->first = strays->last = NULL;
    strays->last_row = item;
}

void ha_strays_end(struct ha_strays *strays, struct ha_builder *builder,
                   struct ha_instruction *last_row)
{
    const struct ha_draft_item *before = strays->last_row, *first = strays->first;
    if (first && ((builder->draft.closed && builder->draft.symbol.name) ||
                  (first->paragraph == before->paragraph && first->indentation &&
                   first->indentation == before->indentation)))
        report(builder, first, last_row);
    /* A tool that shows source starts a function with some. */
    if (strays->after_source && !strays->starts_with_source &&
        (!strays->has_code_marks || (strays->source_count == 1 && builder->draft.from_start)))
        report(builder, strays->first_source, strays->after_source);
}
