/*
 * libhotasm from a program: records a command and prints its two hottest functions.
 *   cc embed.c $(pkg-config --cflags --libs hotasm) -o embed && ./embed ./app
 */
#include <errno.h>
#include <hotasm.h>
#include <stdio.h>

static int write_to(void *file, const void *data, size_t size)
{
    return fwrite(data, 1, size, file) == size ? 0 : errno;
}

int main(int count, char **arguments)
{
    if (count < 2) {
        fprintf(stderr, "usage: embed COMMAND...\n");
        return 2;
    }
    hotasm_options *options = NULL;
    hotasm_subject *subject = NULL;
    hotasm_report *report = NULL;
    int status = 0;

    hotasm_error *error = hotasm_options_create(&options);
    if (!error)
        error = hotasm_options_set(options, "top", "2");
    if (!error)
        error = hotasm_record(options, (const char *const *)arguments + 1, &subject, &status);
    if (!error)
        error = hotasm_show(options, subject, &report);
    if (!error)
        error = hotasm_report_write(report, write_to, stdout);
    if (error) {
        char message[1024];
        hotasm_printable(hotasm_error_message(error), message, sizeof message);
        fprintf(stderr, "%s\n", message);
        status = 2;
    }

    hotasm_error_destroy(error);
    hotasm_report_destroy(report);
    hotasm_subject_destroy(subject);
    hotasm_options_destroy(options);
    return status;
}
