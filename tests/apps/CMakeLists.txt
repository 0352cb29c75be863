# The programs that the tests trace. They find CUDA by LD_LIBRARY_PATH alone, so the same files run
# on the simulator and on a GPU.
set(CMAKE_SKIP_BUILD_RPATH ON)
set(CMAKE_SHARED_MODULE_PREFIX "")
add_compile_options(-g)
include_directories(.)
link_libraries(sim_headers Threads::Threads ${CMAKE_DL_LIBS})

# app(NAME SOURCE [MODULE] [LINK library...] [OPTIONS flag...] [LINK_OPTIONS flag...])
function(app name source)
  cmake_parse_arguments(PARSE_ARGV 2 APP MODULE "" "LINK;OPTIONS;LINK_OPTIONS")
  if(APP_MODULE)
    add_library(${name} MODULE ${source})
  else()
    add_executable(${name} ${source})
  endif()
  target_link_libraries(${name} ${APP_LINK})
  target_compile_options(${name} PRIVATE ${APP_OPTIONS})
  target_link_options(${name} PRIVATE ${APP_LINK_OPTIONS})
endfunction()

# relink(NAME ORIGINAL library...) links another program's objects with other libraries.
function(relink name original)
  app(${name} $<TARGET_OBJECTS:${original}> LINK ${ARGN})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
endfunction()

# The program of tracing/graph_edits is called graph-edits.
function(name_of variable source)
  cmake_path(GET source STEM stem)
  string(REPLACE _ - name ${stem})
  set(${variable} ${name} PARENT_SCOPE)
endfunction()

app(lookups linking/lookups.c LINK_OPTIONS LINKER:--enable-new-dtags)
set_target_properties(lookups PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/private)
app(lookups-library linking/lookups.c MODULE OPTIONS -DLIBRARY)
set_target_properties(lookups-library PROPERTIES LIBRARY_OUTPUT_DIRECTORY private)
app(callbacks tracing/callbacks.c LINK sim_cuda sim_cudart)
app(forbidden findings/forbidden.c LINK sim_cuda sim_cudart LINK_OPTIONS LINKER:-z,lazy)
app(guard-forwards "linking/guard_forwards.c;${PROJECT_SOURCE_DIR}/src/preload/cuda/guard.S"
    OPTIONS -fno-sanitize=all)
if(CBTRACE_PRELOAD_ONLY)
  return()
endif()

app(watched commands/watched.c LINK sim_cuda OPTIONS -O0)
app(callbacks-O0 tracing/callbacks.c LINK sim_cuda sim_cudart OPTIONS -O0 -fno-pie
    LINK_OPTIONS -no-pie)
relink(callbacks-static callbacks sim_cuda sim_cudart_static)
app(callbacks-per-thread tracing/callbacks.c LINK sim_cuda sim_cudart
    OPTIONS -DCUDA_API_PER_THREAD_DEFAULT_STREAM)

set(graph_sources tracing/graphs tracing/graph_edits findings/user_objects)
foreach(source IN LISTS graph_sources)
  name_of(name ${source})
  app(${name} ${source}.c LINK sim_cuda sim_cudart)
  relink(${name}-static ${name} sim_cuda sim_cudart_static)
  app(${name}-driver ${source}.c LINK sim_cuda sim_cudart OPTIONS -DBY_DRIVER)
endforeach()
app(graphs-per-thread tracing/graphs.c LINK sim_cuda sim_cudart
    OPTIONS -DCUDA_API_PER_THREAD_DEFAULT_STREAM)

# The compiler must leave their allocations alone, and keep the like sites of `fates` apart.
set(context_sources leaks/leaks findings/misuse leaks/innocents leaks/fates)
set_source_files_properties(leaks/leaks.c findings/misuse.c leaks/innocents.c
                            leaks/owners.cpp
                            PROPERTIES COMPILE_OPTIONS "-fno-builtin;-fno-optimize-sibling-calls")
set_source_files_properties(leaks/fates.c PROPERTIES COMPILE_OPTIONS -O0)
foreach(source IN LISTS context_sources)
  name_of(name ${source})
  app(${name} ${source}.c LINK sim_cuda sim_cudart)
  relink(${name}-static ${name} sim_cuda sim_cudart_static)
endforeach()

app(allocating-clock harmless/allocating_clock.c MODULE)
app(private-pool leaks/private_pool.c LINK sim_cuda sim_cudart
    OPTIONS -fno-builtin -fno-optimize-sibling-calls)
app(paused-library leaks/paused_library.c MODULE)
app(paused leaks/paused.c LINK sim_cuda sim_cudart
    OPTIONS -fno-builtin -fno-optimize-sibling-calls)
app(paused-no-pie leaks/paused.c LINK sim_cuda sim_cudart OPTIONS -fno-builtin -fno-pie
    LINK_OPTIONS -no-pie)
app(delays findings/delays.c LINK sim_cuda sim_cudart)
app(markers tracing/markers.c LINK sim_cuda sim_cudart)
app(markers-per-thread tracing/markers.c LINK sim_cuda sim_cudart
    OPTIONS -DCUDA_API_PER_THREAD_DEFAULT_STREAM)
app(known-waits accuracy/known_waits.c LINK sim_cuda)
app(green findings/green.c LINK sim_cuda)
app(crowded findings/crowded.c LINK sim_cuda)
app(refusals "findings/refusals.c;findings/refusals_wake.c" LINK sim_cuda sim_cudart
    OPTIONS -O2 -fno-sanitize=all)
app(hangs findings/hangs.c LINK sim_cuda sim_cudart)
relink(hangs-static hangs sim_cuda sim_cudart_static)
relink(forbidden-static forbidden sim_cuda sim_cudart_static)
app(forbidden-now findings/forbidden.c LINK sim_cuda sim_cudart OPTIONS -fno-plt
    LINK_OPTIONS LINKER:-z,now,-z,relro)
app(forbidden-plugin findings/forbidden_plugin.c MODULE LINK sim_cuda)

app(faults commands/faults.c LINK sim_cuda)
app(alarming commands/alarming.c LINK sim_cuda sim_cudart)
app(service commands/service.c LINK sim_cuda sim_cudart OPTIONS -fno-builtin)
app(between commands/between.c LINK sim_cuda sim_cudart
    OPTIONS -fno-builtin -fno-optimize-sibling-calls)
app(pipeline pipeline.c LINK sim_cuda)
app(revision-1 commands/revisions.c LINK sim_cuda OPTIONS -O0 -DREVISION=1)
app(revision-2 commands/revisions.c LINK sim_cuda OPTIONS -O0 -DREVISION=2)

app(replays tracing/replays.c LINK sim_cuda)
app(sampled tracing/sampled.c LINK sim_cuda sim_cudart OPTIONS -fno-builtin)
app(hazards linking/hazards.c)
app(inconvenient harmless/inconvenient.c LINK sim_cuda)
app(hazards-stub linking/hazards.c MODULE OPTIONS -DSTUB -fno-inline)
app(plugin-host linking/plugin_host.c)
app(plugin-13 linking/plugin.c MODULE LINK sim_cudart OPTIONS -DPLUGIN=from_13)
app(plugin-12 linking/plugin.c MODULE LINK sim_cudart12 OPTIONS -DPLUGIN=from_12)
app(plugin-static linking/plugin.c MODULE LINK sim_cudart_static OPTIONS -DPLUGIN=from_static)
app(plugin-again linking/plugin.c MODULE LINK sim_cudart OPTIONS -DPLUGIN=from_again)
app(plugin-at-load linking/plugin.c MODULE LINK sim_cudart OPTIONS -DPLUGIN=from_load -DAT_LOAD)
app(swapped linking/swapped.c LINK sim_cuda)
app(swapped-malloc linking/swapped.c MODULE OPTIONS "-DIMPORT=malloc(1)" -fno-builtin
    LINK_OPTIONS LINKER:-z,now)
app(swapped-other linking/swapped.c MODULE OPTIONS "-DIMPORT=alarm(0)" LINK_OPTIONS LINKER:-z,now)
app(interposer linking/interposer.c MODULE)
app(endless-sleep commands/endless_sleep.c MODULE)
app(python-library python/python_library.c MODULE LINK sim_cuda sim_cudart OPTIONS -fno-builtin)

# Lazy binding would use more of their small stacks than cbtrace does.
foreach(source odd_stacks stack_use cancels sandbox early_blocks mixture)
  string(REPLACE _ - name ${source})
  app(${name} harmless/${source}.c LINK sim_cuda OPTIONS -fno-builtin LINK_OPTIONS LINKER:-z,now)
endforeach()
app(odd-tls harmless/odd_tls.c LINK sim_cuda sim_cudart OPTIONS -fno-builtin)
app(submitter harmless/submitter.c MODULE LINK sim_cuda)
app(locks-memory harmless/locks_memory.c OPTIONS -fno-builtin)
if(NOT CBTRACE_SANITIZE)
  app(parks harmless/parks.c LINK sim_cuda LINK_OPTIONS -rdynamic)
endif()
pkg_check_modules(OWN_LTTNG REQUIRED IMPORTED_TARGET lttng-ust)
app(own-lttng harmless/own_lttng.c LINK sim_cuda PkgConfig::OWN_LTTNG)
app(own-lttng-host harmless/own_lttng.c LINK sim_cuda OPTIONS -DHOST)
app(own-lttng-plugin harmless/own_lttng.c MODULE LINK PkgConfig::OWN_LTTNG OPTIONS -DPLUGIN)

if(NOT CBTRACE_SANITIZE)
  app(mixed-loads accuracy/mixed_loads.c LINK sim_cuda)
  app(stops accuracy/stops.c LINK sim_cuda)
  app(frames leaks/frames.c LINK sim_cuda sim_cudart)
  app(frames-O0 leaks/frames.c LINK sim_cuda sim_cudart OPTIONS -O0)
  relink(frames-static frames sim_cuda sim_cudart_static)
endif()

enable_language(CXX)
add_subdirectory(callers)
add_subdirectory(faults fault-apps) # a program is called faults too
add_subdirectory(hangs hang-apps)
app(escapes harmless/escapes.cpp LINK sim_cuda OPTIONS -U_FORTIFY_SOURCE)
app(escapes-fortified harmless/escapes.cpp LINK sim_cuda
    OPTIONS -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
app(names-cpp tracing/names.cpp LINK sim_cuda sim_cudart)
app(habits leaks/habits.cpp LINK sim_cuda OPTIONS -fno-builtin -fno-pie LINK_OPTIONS -no-pie)
app(hideouts leaks/hideouts.cpp LINK sim_cuda sim_cudart OPTIONS -fno-builtin)
app(holdings leaks/holdings.cpp LINK sim_cuda sim_cudart OPTIONS -fno-builtin)
app(owners leaks/owners.cpp LINK sim_cuda sim_cudart)
add_library(allocators-library SHARED leaks/allocators.cpp)
target_compile_definitions(allocators-library PRIVATE LIBRARY)
app(allocators leaks/allocators.cpp LINK allocators-library sim_cuda sim_cudart
    OPTIONS -O0 -fno-builtin)
set_target_properties(allocators PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
app(owners-library leaks/owners.cpp MODULE OPTIONS -DLIBRARY)

# Each compiler and C++ library lays out its closures, and calls them, in a way of its own.
find_path(ABSEIL_HEADERS absl/functional/any_invocable.h)
set(abseil $<$<BOOL:${ABSEIL_HEADERS}>:-DWITH_ABSEIL>)
app(callables tracing/callables.cpp LINK sim_cuda OPTIONS -O2 -std=c++2b ${abseil}
    -Wno-maybe-uninitialized -Wno-uninitialized) # GCC 16 has a false alarm in Abseil
find_program(CLANGXX clang++)
find_library(LIBCXX c++)
function(clang_app name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/tracing/callables.cpp)
  add_custom_command(OUTPUT ${name} DEPENDS ${source} rig.h sim_cuda
    COMMAND ${CLANGXX} -std=c++17 -g -pthread ${ARGN} ${source} -o ${name}
            -I${CMAKE_CURRENT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/tests/sim/include
            -L${PROJECT_BINARY_DIR}/sim -lcuda
    COMMAND_EXPAND_LISTS)
  add_custom_target(build-${name} ALL DEPENDS ${name})
endfunction()
if(NOT CBTRACE_SANITIZE)
  app(callables-O0 tracing/callables.cpp LINK sim_cuda OPTIONS -O0 -std=c++2b ${abseil})
  if(CLANGXX)
    clang_app(callables-clang -O2 ${abseil})
  endif()
  if(CLANGXX AND LIBCXX)
    clang_app(callables-libcxx -O0 -stdlib=libc++)
  endif()
endif()

find_library(ALLOCATOR_jemalloc libjemalloc.so.2)
find_library(ALLOCATOR_jemalloc-static libjemalloc_pic.a)
find_library(ALLOCATOR_tcmalloc libtcmalloc_minimal.so.4)
find_library(ALLOCATOR_mimalloc NAMES libmimalloc.so.2 libmimalloc.so.3)
foreach(name jemalloc jemalloc-static tcmalloc mimalloc)
  if(ALLOCATOR_${name} AND NOT CBTRACE_SANITIZE)
    relink(owners-${name} owners ${ALLOCATOR_${name}} sim_cuda sim_cudart)
    set_target_properties(owners-${name} PROPERTIES LINKER_LANGUAGE CXX)
  endif()
endforeach()

add_library(rig_for_rust STATIC rust/rig_for_rust.c)
target_compile_options(rig_for_rust PRIVATE -fno-sanitize=all)

find_program(RUSTC rustc)
function(rust_app name source)
  if(RUSTC AND NOT CBTRACE_SANITIZE)
    add_custom_command(OUTPUT ${name}
      DEPENDS ${source} rust/rig.rs rust/opaque.rs rig_for_rust sim_cuda sim_cudart
      COMMAND ${RUSTC} --edition 2021 -g -C opt-level=1 $<$<BOOL:${CBTRACE_WERROR}>:-Dwarnings>
              -L ${CMAKE_CURRENT_BINARY_DIR} -l static=rig_for_rust
              -L ${PROJECT_BINARY_DIR}/sim -l cuda -l cudart
              -C link-arg=-Wl,--allow-shlib-undefined
              ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${name}
      COMMAND_EXPAND_LISTS)
    add_custom_target(build-${name} ALL DEPENDS ${name})
  endif()
endfunction()
rust_app(names-rust rust/names.rs)
rust_app(closure-rust rust/closure.rs)
rust_app(sender-rust rust/sender.rs)
rust_app(boxed-rust rust/boxed.rs)

find_package(CUDAToolkit 13 QUIET)
if(CUDAToolkit_FOUND AND NOT CBTRACE_SANITIZE)
  # For a GPU only: NVIDIA's static runtime cannot run on the simulated driver.
  relink(callbacks-toolkit-static callbacks sim_cuda CUDA::cudart_static stdc++)
  foreach(source IN LISTS graph_sources context_sources)
    name_of(name ${source})
    relink(${name}-toolkit-static ${name} sim_cuda CUDA::cudart_static stdc++)
  endforeach()
  relink(frames-toolkit-static frames sim_cuda CUDA::cudart_static stdc++)
  relink(hangs-toolkit-static hangs sim_cuda CUDA::cudart_static stdc++)
  relink(forbidden-toolkit-static forbidden sim_cuda CUDA::cudart_static stdc++)
  app(plugin-toolkit-static linking/plugin.c MODULE LINK CUDA::cudart_static stdc++
      OPTIONS -DPLUGIN=from_static)

  add_library(abi_check OBJECT abi_check.c)
  set_target_properties(abi_check PROPERTIES LINK_LIBRARIES CUDA::toolkit)
elseif(NOT CUDAToolkit_FOUND)
  message(STATUS "No CUDA 13 toolkit: our declarations are not checked against its headers")
endif()
