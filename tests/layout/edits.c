/* Every way that code names an address. PAD moves all code and data, and EDIT changes a constant,
 * an offset and a callee. */
#ifndef PAD
#define PAD 16
#endif
#ifndef EDIT
#define EDIT 0
#endif
#define QUOTE(text) #text
#define FILL(section, bytes) \
    __asm__(".pushsection " section "\n.fill " QUOTE(bytes) "\n.popsection")
#define FUNCTION __attribute__((noipa, used)) static

FILL(".text", PAD);
FILL(".data", PAD);
FILL(".rodata", PAD);

static volatile int small = 1, table[300] = {2};
static const char *volatile text;
static int (*volatile hook)(int);

FUNCTION int first(int value)
{
    return value + small;
}

FUNCTION int second(int value)
{
    text = "second";
    return table[value] + table[200];
}

FILL(".text", PAD);

FUNCTION int constant(int value)
{
    return value + (EDIT ? 77 : 78);
}

FUNCTION int field(const int *fields)
{
    return fields[EDIT ? 3 : 4];
}

FUNCTION int callee(int value)
{
    return (EDIT ? first : second)(value) + 1;
}

FUNCTION int choose(int value)
{
    for (int i = 0; i < value; i++) {
        switch (table[i]) {
        case 0:
            hook = first;
            break;
        case 1:
            small = second(i);
            break;
        case 2:
            text = "two";
            break;
        case 3:
            table[7] = hook(i);
            break;
        case 4:
            small = 9;
            break;
        case 5:
            return first(i);
        default:
            break;
        }
    }
    return second(value);
}

int main(void)
{
    return choose(small);
}
