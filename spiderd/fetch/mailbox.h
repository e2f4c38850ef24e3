/* mailbox - passes list nodes, in order, from any thread to the thread of one event loop. */
#pragma once

#include <event2/event.h>

#include "base/list.h"

/* `receive` gets all the mail that has come, and must empty that list. */
struct mailbox *mailbox_new(struct event_base *events, void (*receive)(void *context, struct list *mail),
                            void *context);

/* Moves all of `mail` in, and wakes the receiver. */
void mailbox_post(struct mailbox *mailbox, struct list *mail);

/* For the receiving thread, outside its event loop: sleeps until there is mail, and receives it. */
void mailbox_await(struct mailbox *mailbox);

void mailbox_free(struct mailbox *mailbox);
