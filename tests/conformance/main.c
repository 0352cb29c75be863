#include "conformance.h"

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
#define SCENARIO(name) {#name, name},
#include "scenarios.def"
        {NULL, NULL}};
    /* A claim that does not hold often shows as an endless wait. */
    alarm(20);
    return rig_main(argc, argv, scenarios);
}
