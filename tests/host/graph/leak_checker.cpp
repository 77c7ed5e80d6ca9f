// Keeps what NVIDIA's libraries leak out of LeakSanitizer's report.

#ifdef __SANITIZE_ADDRESS__

// With no CUDA driver, each attempt to create a cuBLASLt handle leaks inside that library.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" const char* __lsan_default_suppressions() { return "leak:libcublasLt.so"; }

// Planning loads libraries and unloads them, after which their static memory would look lost.
extern "C" int dlclose(void* /*library*/) { return 0; }

#endif
