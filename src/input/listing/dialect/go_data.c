/* The read-only data in the output of Go's compiler. */
#include "input/listing/dialect/readers.h"

enum { BYTES_PER_LINE = 16, POINTER_BYTES = 8 };

/* "NAME SRODATA static size=24". What is marked "dupok" has a name that tells its contents. */
static bool begin_datum(struct ha_labels *labels, ha_str line, uint64_t *size)
{
    ha_str rest = ha_after(line, " SRODATA ");
    return ha_number_after(rest, "size=", size) && !ha_str_has(rest, "dupok") &&
           ha_define_datum(labels, ha_before(line, " SRODATA "));
}

/* Zeros at the end are not printed. */
static void fill_up(struct ha_labels *labels, uint64_t size)
{
    ha_datum_add_zeros(labels, size - HA_MIN(size, ha_vec_last(&labels->data).size));
}

/* "0x0010 2a 00 ff    *..": the same bytes follow as text. */
static void add_bytes(struct ha_labels *labels, ha_str line)
{
    ha_str bytes = ha_before(ha_after(line, " "), "  ");
    uint64_t value;
    for (unsigned i = 0; i < BYTES_PER_LINE; i++) {
        ha_str word = ha_str_word(&bytes);
        if (word.size != 2 || !ha_str_number(&word, 16, &value))
            return;
        ha_datum_add_number(labels, value, 1);
    }
}

/* "8+8 t=1 main.pick+45" */
static void add_link(struct ha_labels *labels, ha_str line)
{
    struct ha_label_link link = {0};
    uint64_t size;
    if (!ha_str_number(&line, 10, &link.offset) || !ha_number_after(line, "+", &size) || !size ||
        size > POINTER_BYTES)
        return;
    link.size = (unsigned)size;
    link.label = ha_split_offset(ha_after(ha_after(line, " t="), " "), &link.addend);
    ha_datum_put_link(labels, link);
}

void ha_gather_go_data(struct ha_builder *builder)
{
    struct ha_labels *labels = &builder->labels;
    bool is_in_datum = false;
    uint64_t size = 0;
    ha_vec_each (whole, builder->lines) {
        ha_str line = ha_skip_space(*whole);
        if (is_in_datum && ha_str_starts(line, "0x")) {
            add_bytes(labels, line);
        } else if (is_in_datum && ha_cut_phrase(&line, "rel ")) {
            fill_up(labels, size);
            add_link(labels, line);
        } else if (line.size) {
            if (is_in_datum)
                fill_up(labels, size);
            is_in_datum = begin_datum(labels, line, &size);
        }
    }
    if (is_in_datum)
        fill_up(labels, size);
}
