/* Filling in a caller's hr_error. */
#include "base/error.h"

#include "base/text.h"

#include <string.h>

__attribute__((format(printf, 2, 0))) static void append(hr_error *err, const char *format,
                                                         va_list arguments)
{
    const size_t used = strlen(err->message);
    vsnprintf(err->message + used, sizeof err->message - used, format, arguments);
    text_clean_line(err->message + used);
}

void error_set(hr_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    err->message[0] = '\0';
    append(err, format, arguments);
    va_end(arguments);
}

void error_append(hr_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(err, format, arguments);
    va_end(arguments);
}

void error_prefix(hr_error *err, const char *format, ...)
{
    const hr_error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    err->message[0] = '\0';
    append(err, format, arguments);
    va_end(arguments);
    const size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, ": %s", cause.message);
    text_clean_lines(err->message);
}
