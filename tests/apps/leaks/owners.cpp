// Contexts that C++ owns: every form of new and delete, and static objects. With LIBRARY it is a
// library that has only such an object.
#include "context_rig.h"
#include <dlfcn.h>
#include <memory>
#include <new>
#include <vector>

// It takes from malloc, since a sanitizer's operator new cannot be watched.
static void *static_context() {
    static std::vector<std::unique_ptr<void, void (*)(void *)>> owned;
    owned.emplace_back(malloc(64), free);
    return owned.back().get();
}

#ifdef LIBRARY
extern "C" void *library_context() {
    return static_context();
}
#else
#define TWINS(allocation, release) TIMES(20) SUBMIT(turn % 2 ? release : on_ignore, allocation)

struct Plain {
    char bytes[40];
};

struct alignas(128) Wide {
    char bytes[128];
};

// Its arrays start with their length, so the pointer is not the block's start.
struct Counted {
    ~Counted() {
        listed(this);
    }
    char bytes[16];
};

template <class T> static void one(void *context) {
    delete static_cast<T *>(context);
}

template <class T> static void many(void *context) {
    delete[] static_cast<T *>(context);
}

static void unsized(void *context) {
    ::operator delete(context);
}

static void no_throw(void *context) {
    ::operator delete(context, std::nothrow);
}

static void forms() {
    TWINS(new Plain, one<Plain>);                    // @new
    TWINS(new Plain[3], many<Plain>);                // @array
    TWINS(new Counted[3], many<Counted>);            // @counted-array
    TWINS(new Wide, one<Wide>);                      // @aligned
    TWINS(new Wide[2], many<Wide>);                  // @aligned-array
    TWINS(new (std::nothrow) Plain, no_throw);       // @nothrow
    TWINS(new (std::nothrow) Plain[2], many<Plain>); // @nothrow-array
    TWINS(new (std::nothrow) Wide, one<Wide>);       // @nothrow-aligned
    TWINS(new (std::nothrow) Wide[3], many<Wide>);   // @nothrow-aligned-array
    TWINS(::operator new(72), unsized);              // @operator
    rig_drain();
}

static const char *library_path;

static void statics() {
    SUBMIT(on_ignore, malloc(8)); // @control
    TIMES(10) SUBMIT(on_ignore, static_context());
    void *library = dlopen(library_path, RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    auto library_context = reinterpret_cast<void *(*)()>(dlsym(library, "library_context"));
    TIMES(10) SUBMIT(on_ignore, library_context());
    rig_drain();
}

// Blocks from both families, all freed.
static void tidy() {
    TIMES(20) {
        SUBMIT(one<Plain>, new Plain);
        SUBMIT(many<Wide>, new Wide[2]);
        SUBMIT(free, malloc(40));
        SUBMIT(on_ignore, static_context());
    }
    rig_drain();
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {
        {"forms", forms}, {"statics", statics}, {"tidy", tidy}, {nullptr, nullptr}};
    library_path = argc > 2 ? argv[2] : nullptr;
    return rig_main(argc, argv, scenarios);
}
#endif
