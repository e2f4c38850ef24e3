#include "spiderd/fetch/mailbox.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/log.h"

struct mailbox {
    pthread_mutex_t lock;
    struct list mail;
    int bell; /* an eventfd, rung when `mail` stops being empty */
    struct event *event;
    void (*receive)(void *context, struct list *mail);
    void *context;
};

static void move_all(struct list *to, struct list *from)
{
    LIST_EACH(node, from)
        list_append(to, node);
}

static void on_bell(evutil_socket_t bell, short what, void *context)
{
    struct mailbox *mailbox = context;
    struct list mail;
    (void)what;
    list_init(&mail);
    eventfd_read(bell, &(eventfd_t){0});
    pthread_mutex_lock(&mailbox->lock);
    move_all(&mail, &mailbox->mail);
    pthread_mutex_unlock(&mailbox->lock);
    mailbox->receive(mailbox->context, &mail);
}

struct mailbox *mailbox_new(struct event_base *events, void (*receive)(void *context, struct list *mail),
                            void *context)
{
    struct mailbox *mailbox = mem_alloc(sizeof *mailbox);
    *mailbox = (struct mailbox){PTHREAD_MUTEX_INITIALIZER, .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                .receive = receive, .context = context};
    if (mailbox->bell < 0)
        log_fatal("cannot start the fetch threads: %s; lower fetch-threads", strerror(errno));
    list_init(&mailbox->mail);
    mailbox->event = mem_check(event_new(events, mailbox->bell, EV_READ | EV_PERSIST, on_bell, mailbox));
    event_add(mailbox->event, NULL);
    return mailbox;
}

void mailbox_post(struct mailbox *mailbox, struct list *mail)
{
    if (list_is_empty(mail))
        return;
    pthread_mutex_lock(&mailbox->lock);
    bool was_empty = list_is_empty(&mailbox->mail);
    move_all(&mailbox->mail, mail);
    pthread_mutex_unlock(&mailbox->lock);
    if (was_empty)
        eventfd_write(mailbox->bell, 1);
}

void mailbox_await(struct mailbox *mailbox)
{
    poll(&(struct pollfd){.fd = mailbox->bell, .events = POLLIN}, 1, -1);
    on_bell(mailbox->bell, EV_READ, mailbox);
}

void mailbox_free(struct mailbox *mailbox)
{
    event_free(mailbox->event);
    close(mailbox->bell);
    free(mailbox);
}
