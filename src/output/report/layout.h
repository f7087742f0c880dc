#pragma once

#include "output/document.h"

/* In place of all the scope tables, for a profile whose "view" detail is "layout". */
void tare_section_layout(struct tare_document *document, const struct tare_profile *profile);
