// Contexts from the entry points of jemalloc, tcmalloc and mimalloc, whichever is loaded. With
// LIBRARY it is a library whose constructor, which runs before cbtrace's, copies two addresses.
#include "context_rig.h"
#include <algorithm>
#include <dlfcn.h>
#include <iostream>
#include <malloc.h>
#include <new>
#include <sstream>
#include <string>
#include <sys/mman.h>
#include <vector>

using deleter = void (*)(void *);
extern deleter copies[2], *heap_copy;
extern const deleter constant; // the linker gives the program its own copy
deleter protected_copy();

#ifdef LIBRARY
deleter copies[2], *heap_copy;
const deleter constant = operator delete;

alignas(65536) static deleter page[65536 / sizeof(deleter)] = {operator delete };

__attribute__((constructor)) static void copy_addresses() {
    copies[0] = free;
    copies[1] = operator delete;
    if (getenv("HEAP_COPY"))
        heap_copy = new deleter(operator delete);
    if (const char *rights = getenv("RIGHTS"))
        mprotect(page, sizeof page, std::stoi(rights));
}

deleter protected_copy() {
    mprotect(page, sizeof page, PROT_READ);
    return *static_cast<volatile deleter *>(page);
}
#else
extern "C" __attribute__((weak)) void *mallocx(size_t, int), *tc_malloc(size_t), *mi_malloc(size_t);

// Each line of the input is `submit`, or a call such as `p=realloc p 80`. The arguments are
// numbers, the variables p and h, or &p.
static void script() {
    uintptr_t p = 0, h = 0;
    for (std::string line, name, word; getline(std::cin, line);) {
        std::istringstream words(line);
        words >> name;
        if (name == "submit") {
            SUBMIT(on_ignore, reinterpret_cast<void *>(p)); // @script
            rig_drain();
            continue;
        }
        uintptr_t a[6] = {}, *next = a,
                  *result = name[1] != '='   ? nullptr
                            : name[0] == 'p' ? &p
                                             : &h;
        while (words >> word)
            *next++ = word == "p"    ? p
                      : word == "h"  ? h
                      : word == "&p" ? uintptr_t(&p)
                                     : stoul(word);
        void *function = dlsym(RTLD_DEFAULT, name.c_str() + (result ? 2 : 0));
        CHECK(function);
        uintptr_t value =
            reinterpret_cast<uintptr_t (*)(...)>(function)(a[0], a[1], a[2], a[3], a[4], a[5]);
        if (result)
            *result = value;
    }
}

static void (*release)(void *) = operator delete;

// Prints which allocators a weak symbol finds, and how often the new handler ran.
static void manners() {
    static int handled;
    printf("%s%s%s", mallocx ? "jemalloc " : "", tc_malloc ? "tcmalloc " : "",
           mi_malloc ? "mimalloc " : "");
    static int gate;
    close_gate(STREAM, &gate); // so that no address is used again, which would give a free away
    TIMES(10) {
        SUBMIT(release, operator new(40));
        SUBMIT(copies[0], malloc(40));
        SUBMIT(copies[1], operator new(40));
    }
    open_gate(STREAM, &gate);
    std::set_new_handler([] {
        if (++handled == 2)
            throw std::bad_alloc();
    });
    try {
        if (!mi_malloc) // built as C, it aborts instead
            release(operator new(size_t(1) << 62));
    } catch (const std::bad_alloc &) {
        printf("%d", handled);
    }
}

static void addresses() {
    CHECK(constant == release && copies[1] == release && protected_copy() == release);
    CHECK(dlsym(RTLD_DEFAULT, "_ZdlPv") == reinterpret_cast<void *>(release));
    TIMES(10) SUBMIT(constant, operator new(40));
    rig_drain();
}

// No address is used again, which would give the unseen frees away.
static void unseen_frees() {
    void *blocks[20];
    TIMES(20) SUBMIT(on_ignore, blocks[turn] = operator new(7000));
    SUBMIT(on_ignore, nullptr);
    rig_drain();
    std::for_each(blocks, blocks + 20, *heap_copy);
}

// What holds these contexts lies where freed blocks were, or past the size that was asked for.
static void holders() {
    static void **large, **roomy[20], **wide[20];
    std::vector<void *> freed(40000);
    for (void *&block : freed)
        block = malloc(1000);
    // At the far end, since a live block before the vector may seem to have been granted its start.
    TIMES(20) SUBMIT(on_ignore, freed.rbegin()[turn] = malloc(48)); // @lost
    void **stale = static_cast<void **>(malloc(3000));
    std::copy_n(freed.rbegin(), 20, stale + 8);
    std::for_each(freed.begin(), freed.end() - 20, free);
    TIMES(20) { // sizes that tcmalloc and mimalloc round up by more than a quarter
        wide[turn] = static_cast<void **>(malloc(turn % 4 ? 26625 : 131073));
        SUBMIT(on_ignore, wide[turn][malloc_usable_size(wide[turn]) / 8 - 8] = calloc(1, 48));
    }
    large = static_cast<void **>(malloc(32 << 20));
    TIMES(20) {
        SUBMIT(on_ignore, large[(31 << 17) + turn] = malloc(48));
        roomy[turn] = static_cast<void **>(malloc(260));
        SUBMIT(on_ignore, roomy[turn][malloc_usable_size(roomy[turn]) / 8 - 1] = malloc(48));
    }
    SUBMIT(on_ignore, nullptr);
    rig_drain();
    free(stale);
}

static void arena_reset() {
    auto control = reinterpret_cast<int (*)(const char *, void *, size_t *, void *, size_t)>(
        dlsym(RTLD_DEFAULT, "mallctl"));
    unsigned arena;
    size_t size = sizeof arena;
    CHECK(control("arenas.create", &arena, &size, nullptr, 0) == 0);
    int flags = int(arena + 1) << 20 | 1 << 8; // MALLOCX_ARENA(arena) | MALLOCX_TCACHE_NONE
    TIMES(20) SUBMIT(on_ignore, mallocx(40, flags));
    rig_drain();
    CHECK(control(("arena." + std::to_string(arena) + ".reset").c_str(), nullptr, nullptr, nullptr,
                  0) == 0);
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {{"script", script},       {"manners", manners},
                                         {"addresses", addresses}, {"unseen-frees", unseen_frees},
                                         {"holders", holders},     {"arena-reset", arena_reset},
                                         {nullptr, nullptr}};
    return rig_main(argc, argv, scenarios);
}
#endif
