/* Keeps MPI's own leaks from LeakSanitizer, and so leaves ours in view. Suppressing them at exit
 * fails, since MPI_Finalize unloads the plug-ins that made them. */
#pragma once

#ifdef WARPLOOM_SANITIZE
#include <sanitizer/lsan_interface.h>
#define IGNORING_LEAKS(call) (__lsan_disable(), (call), __lsan_enable())
/* Takes the place of the check at exit. */
#define CHECK_LEAKS_NOW() __lsan_do_leak_check()
#else
#define IGNORING_LEAKS(call) (call)
#define CHECK_LEAKS_NOW() ((void)0)
#endif
