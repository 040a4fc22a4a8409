/* Results as text. */
#include "base/error.h"
#include "cli/app.h"
#include "cli/console.h"

#include <sodium/utils.h>
#include <stdlib.h>
#include <string.h>

hr_status print_json(json_t *document, hr_error *err)
{
    char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(document);
    const hr_status status =
        text ? console_print(err, "%s\n", text) : FAIL_NO_MEMORY(err, "the output");
    free(text);
    return status;
}

size_t outputs_text_size(const hr_shape *shape)
{
    return 2 * hr_outputs_size(shape) + HR_MAX_OUTPUTS * sizeof JSON_SEPARATOR;
}

char *format_outputs(const hr_shape *shape, const uint8_t *outputs, const char *separator,
                     char *text)
{
    for (size_t i = 0; i < HR_MAX_OUTPUTS && shape->output_sizes[i]; i++) {
        const size_t size = shape->output_sizes[i];
        text = sodium_bin2hex(stpcpy(text, i ? separator : ""), 2 * size + 1, outputs, size) +
               2 * size;
        outputs += size;
    }
    return text;
}
