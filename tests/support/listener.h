/* listener - a port on loopback, for a protocol that a site does not speak. */
#pragma once

/* Returns the port. A thread calls `serve` with one connection at a time and closes it, until the test ends.
 */
int listener_start(void (*serve)(int client, void *context), void *context);
