# The programs that scripts/bench times. They find CUDA by LD_LIBRARY_PATH.
set(CMAKE_SKIP_BUILD_RPATH ON)

# For scripts/stress, whose brief form runs under the sanitizers too.
add_executable(churn programs/churn.c)
target_compile_options(churn PRIVATE -g -fno-builtin)
target_link_libraries(churn sim_cuda Threads::Threads)
if(CBTRACE_SANITIZE)
  return()
endif()

add_executable(malloc-pairs programs/malloc_pairs.c)
target_compile_options(malloc-pairs PRIVATE -fno-builtin)
target_link_libraries(malloc-pairs sim_cuda)

add_executable(late-callback programs/late_callback.c)
target_link_libraries(late-callback sim_cuda)

add_executable(kernel-launches programs/kernel_launches.c)
target_link_libraries(kernel-launches sim_cuda ${CMAKE_DL_LIBS})

add_library(registrations MODULE programs/registrations.c)
set_target_properties(registrations PROPERTIES PREFIX "")
target_link_libraries(registrations sim_cuda Threads::Threads)

add_executable(callback-cost programs/callback_cost.c)
target_compile_options(callback-cost PRIVATE -fno-builtin)
target_link_libraries(callback-cost sim_cuda sim_cudart Threads::Threads)

add_executable(cold-registration programs/cold_registration.c)
target_link_libraries(cold-registration sim_cuda sim_cudart)

add_executable(graph-replay programs/graph_replay.c)
target_link_libraries(graph-replay sim_cuda Threads::Threads)

set(inproc ${PROJECT_SOURCE_DIR}/src/inproc)
add_library(switches MODULE programs/switches.c
  ${inproc}/elf_module.c ${inproc}/fork_lock.c ${inproc}/got_patch.c ${inproc}/wait.c)
set_target_properties(switches PROPERTIES PREFIX "")
target_compile_definitions(switches PRIVATE ${interface_version})

add_executable(paced programs/paced.c)
target_compile_options(paced PRIVATE -fno-builtin)
target_link_libraries(paced sim_cuda sim_cudart)

enable_language(CXX)
add_executable(leak-cases programs/leak_cases.cpp)
target_compile_options(leak-cases PRIVATE -g)
target_link_libraries(leak-cases sim_cuda)

pkg_check_modules(LTTNG_UST REQUIRED IMPORTED_TARGET lttng-ust)
add_executable(bare-events programs/bare_events.c ${PROJECT_SOURCE_DIR}/tracepoints/provider.c)
target_link_libraries(bare-events PkgConfig::LTTNG_UST)

find_package(CUDAToolkit 13 QUIET)
if(TARGET CUDA::cupti)
  add_library(cupti-peer MODULE programs/cupti_peer.c)
  set_target_properties(cupti-peer PROPERTIES PREFIX "")
  target_link_libraries(cupti-peer CUDA::cupti)
endif()
