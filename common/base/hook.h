/* hook - places where a test can make a process die, crash, slow down or hurry. A normal build omits them.
 *
 * With -DRINGCRAWL_TEST_HOOKS the environment drives them:
 *
 *     RINGCRAWL_CRASH=writerd:after-commit:3:FILE   create FILE and SIGKILL the third time, unless it exists
 *     RINGCRAWL_POISON=parserd:TEXT                 SIGSEGV on each page whose URL has TEXT
 *     RINGCRAWL_SPIN=parserd:TEXT                   use CPU without end on those, with its timer sped up
 *     RINGCRAWL_HOARD=parserd:TEXT                  ask for 4 GiB on those
 *     RINGCRAWL_SLEEP=parserd:MILLISECONDS          sleep on each page
 *     RINGCRAWL_NO_DELAY=ringcrawl:progress         do not wait before the first drawing of progress
 *     RINGCRAWL_TRACE=FILE                          append "program pid point" for each point passed
 */
#pragma once

#include "base/str.h"

void hook_crash(const char *point);
void hook_page(struct str url);
int64_t hook_delay(const char *name, int64_t usual);

#ifdef RINGCRAWL_TEST_HOOKS
#define HOOK_CRASH(point) hook_crash(point)
#define HOOK_PAGE(url) hook_page(url)
#define HOOK_DELAY(name, usual) hook_delay(name, usual)
#else
#define HOOK_CRASH(point) ((void)0)
#define HOOK_PAGE(url) ((void)0)
#define HOOK_DELAY(name, usual) (usual)
#endif
