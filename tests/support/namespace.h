/* namespace - give a test Linux namespaces of its own, in which it is root. They have to be entered before
 * any thread or server starts. The test is skipped on a machine that forbids them. */
#pragma once

/* A network with nothing but loopback. */
void namespace_enter_network(void);

/* Mounts that only this test and its children see. */
void namespace_enter_mounts(void);
