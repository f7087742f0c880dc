#include <tare.h>

void plugin_work(void);

void plugin_work(void)
{
    TARE_SCOPE("plugin");
}
