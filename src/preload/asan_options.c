/* A program built with AddressSanitizer refuses to start when any library is loaded before the
 * sanitizer's, lest that one keep calls from it. This one passes every call on. */
#include "preload/linker.h"

EXPORTED const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
