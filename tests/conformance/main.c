#include "conformance.h"

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
#define SCENARIO(name) {#name, name},
#include "scenarios.def"
        {NULL, NULL}};
    return rig_main(argc, argv, scenarios);
}
