#include "output/html/passages.h"

#include "output/comparison/view.h"

static void put_answer(struct tare_document *document, const struct tare_profile *profile)
{
    if (profile->details.view == TARE_VIEW_LAYOUT)
        tare_section_layout(document, profile);
    else if (profile->details.view == TARE_VIEW_OBSERVER)
        tare_section_observer(document, profile);
    else
        tare_section_answer(document, profile);
}

/* The page says beside each table what its counters cover. */
static void put_caveats(struct tare_document *document, const struct tare_profile *profile)
{
    bool compares = profile->comparison_count && profile->details.view != TARE_VIEW_OBSERVER;
    if (compares || tare_profile_has_benchmarks(profile))
        tare_section_caveats(document, profile);
}

static void put_growth(struct tare_document *document, const struct tare_profile *profile)
{
    struct tare_view view = tare_view_of(document, profile);
    if (!view.is_diff)
        tare_view_growth(&view);
}

static void put_paths(struct tare_document *document, const struct tare_profile *profile)
{
    struct tare_view view = tare_view_of(document, profile);
    TARE_FOR_EACH_SPAN(span, &view)
    {
        const struct tare_comparison *headline = tare_view_headline(&view, span);
        if (headline && tare_is_top_command(headline->scope))
            tare_view_paths(&view, headline);
    }
}

int tare_write_passages(const struct tare_profile *profile, FILE *stream)
{
    static const struct {
        const char *name;
        void (*put)(struct tare_document *, const struct tare_profile *);
    } passages[] = {{"answer", put_answer},
                    {"caveats", put_caveats},
                    {"growth", put_growth},
                    {"paths", put_paths}};
    const struct tare_write_options options = {.format = TARE_FORMAT_HTML};
    int result = 0;
    for (size_t i = 0; i < TARE_COUNT_OF(passages) && result == 0; i++) {
        fprintf(stream, "<div class=\"passage %s\">", passages[i].name);
        struct tare_document document = tare_document_start(stream, &options);
        passages[i].put(&document, profile);
        result = tare_document_finish(&document);
        fputs("</div>\n", stream);
    }
    return result;
}
