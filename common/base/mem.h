/* mem - allocation that cannot return NULL, and the small macros that every file wants. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED false
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

enum { KIB = 1024, MIB = 1024 * 1024 };

/* These end the process through log_fatal() when there is no memory. Release with free(). */
void *mem_alloc(size_t size) __attribute__((malloc, returns_nonnull));
void *mem_zalloc(size_t size) __attribute__((malloc, returns_nonnull));
void *mem_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));

/* For a library's constructor: returns `pointer`, or reports that there is no memory if it is NULL. */
void *mem_check(void *pointer) __attribute__((returns_nonnull));

/* Calls `handler` when memory runs out, before the exit. A worker uses it to record which page did that. */
void mem_on_exhaustion(void (*handler)(void));

/* Returns `array`, moved if need be, with room for one more element than `count`. */
void *mem_grow(void *array, size_t count, size_t *capacity, size_t size) __attribute__((returns_nonnull));
