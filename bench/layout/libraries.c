/* Runs one of four libraries, named by the argument, over standard input. */
#include <bzlib.h>
#include <expat.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { ROOM = 1 << 20 };

static char text[ROOM], packed[ROOM], unpacked[ROOM];

static bool run_zlib(size_t size)
{
    uLongf packed_size = ROOM, unpacked_size = ROOM;
    return compress((Bytef *)packed, &packed_size, (Bytef *)text, size) == Z_OK &&
           uncompress((Bytef *)unpacked, &unpacked_size, (Bytef *)packed, packed_size) == Z_OK;
}

static bool run_bzip2(size_t size)
{
    unsigned packed_size = ROOM, unpacked_size = ROOM;
    return BZ2_bzBuffToBuffCompress(packed, &packed_size, text, (unsigned)size, 1, 0, 0) == BZ_OK &&
           BZ2_bzBuffToBuffDecompress(unpacked, &unpacked_size, packed, packed_size, 0, 0) == BZ_OK;
}

static bool run_jansson(size_t size)
{
    json_object_seed(1);
    json_t *all = json_loadb(text, size, 0, NULL);
    bool worked = all && json_dumpb(all, unpacked, ROOM, 0);
    json_decref(all);
    return worked;
}

static bool run_expat(size_t size)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    bool worked = parser && XML_SetHashSalt(parser, 1) && XML_Parse(parser, text, (int)size, 1);
    XML_ParserFree(parser);
    return worked;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*run)(size_t size);
    } libraries[] = {
        {"zlib", run_zlib}, {"bzip2", run_bzip2}, {"jansson", run_jansson}, {"expat", run_expat}};
    for (size_t i = 0; argc == 2 && i < sizeof libraries / sizeof *libraries; i++)
        if (strcmp(argv[1], libraries[i].name) == 0)
            return !libraries[i].run(fread(text, 1, ROOM / 2, stdin));
    return 2;
}
