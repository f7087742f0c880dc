#include "cli/doctor/doctor.h"

#include <stdarg.h>

const char *const tare_health_names[] = {"ok", "note", "warning", "failed"};

void tare_doctor_add(json_t *rows, const char *check, enum tare_health health, const char *advice,
                     const char *result, ...)
{
    va_list arguments;
    va_start(arguments, result);
    json_t *text = json_vsprintf(result, arguments);
    va_end(arguments);
    json_array_append_new(rows,
                          json_pack("{ss ss so* ss*}", "check", check, "status",
                                    tare_health_names[health], "result", text, "advice", advice));
}
