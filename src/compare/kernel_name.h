/* Spells a kernel's name so that GNU's demangler and Nsight Compute's agree on it. */
#pragma once

/* Takes a demangled name. Keeps the function's own name and its template arguments, and drops the
 * return type, parameters, namespaces, casts and qualifiers: both `void ns::f<(int)4, (bool)1>(T1)`
 * and `void f<4u, true>(int)` give `f<4,1>`. The caller frees it. */
char *kernel_name_key(const char *name);
