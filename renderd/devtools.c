#include "renderd/devtools.h"

#include <errno.h>
#include <openssl/evp.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"

enum { READ_SIZE = 64 * KIB };

static int append(const char *text, size_t len, void *out)
{
    buf_add(out, (struct str){text, len});
    return 0;
}

int64_t devtools_send(struct devtools *devtools, const char *session, const char *method, json_t *params)
{
    json_t *command = mem_check(json_pack("{sI ss ss* so*}", "id", (json_int_t)++devtools->last_id, "method",
                                          method, "sessionId", session, "params", params));
    json_dump_callback(command, append, &devtools->out, JSON_COMPACT);
    buf_add_char(&devtools->out, '\0');
    json_decref(command);
    return devtools->last_id;
}

static void write_some(struct devtools *devtools)
{
    struct str rest = str_skip(buf_str(&devtools->out), devtools->sent);
    ssize_t written = rest.len ? write(devtools->to, rest.ptr, rest.len) : 0;
    devtools->is_closed |= written < 0 && errno != EAGAIN;
    devtools->sent += (size_t)MAX(written, 0);
    if (devtools->sent == devtools->out.len)
        devtools->sent = devtools->out.len = 0;
}

static void read_some(struct devtools *devtools)
{
    struct buf *in = &devtools->in;
    if (devtools->taken) {
        memmove(in->ptr, in->ptr + devtools->taken, in->len - devtools->taken);
        in->len -= devtools->taken;
        devtools->searched -= devtools->taken;
        devtools->taken = 0;
    }
    ssize_t got = read(devtools->from, buf_reserve(in, READ_SIZE), READ_SIZE);
    in->len += (size_t)MAX(got, 0);
    devtools->is_closed |= got == 0 || (got < 0 && errno != EAGAIN) || in->len > DEVTOOLS_MOST_BYTES;
}

/* Parses the next whole message that has been read. One that is not valid JSON is dropped. */
static bool take_message(struct devtools *devtools)
{
    struct str in = buf_str(&devtools->in);
    while (!devtools->message) {
        size_t len = str_find_char(str_skip(in, devtools->searched), '\0');
        if (len == STR_NONE) {
            devtools->searched = in.len;
            return false;
        }
        size_t end = devtools->searched + len;
        devtools->message = json_loadb(in.ptr + devtools->taken, end - devtools->taken, JSON_ALLOW_NUL, NULL);
        devtools->taken = devtools->searched = end + 1;
    }
    return true;
}

json_t *devtools_next(struct devtools *devtools, int64_t until)
{
    json_decref(devtools->message);
    devtools->message = NULL;
    write_some(devtools);
    while (!take_message(devtools) && !devtools->is_closed) {
        struct pollfd pipes[] = {{devtools->from, POLLIN, 0},
                                 {devtools->out.len ? devtools->to : -1, POLLOUT, 0}};
        int64_t wait = until - clock_now();
        if (poll(pipes, COUNT_OF(pipes), wait > 0 ? (int)((wait - 1) / MILLISECOND) + 1 : 0) <= 0)
            break;
        if (pipes[0].revents)
            read_some(devtools);
        write_some(devtools);
    }
    return devtools->message;
}

json_t *devtools_call(struct devtools *devtools, const char *session, const char *method, json_t *params,
                      int64_t until)
{
    int64_t id = devtools_send(devtools, session, method, params);
    while (!devtools->is_closed && clock_now() < until) {
        json_t *message = devtools_next(devtools, until);
        if (json_integer_value(json_object_get(message, "id")) == id)
            return json_object_get(message, "result");
    }
    return NULL;
}

void devtools_close(struct devtools *devtools)
{
    close(devtools->from);
    close(devtools->to);
    buf_free(&devtools->in);
    buf_free(&devtools->out);
    json_decref(devtools->message);
    *devtools = (struct devtools){-1, -1, .is_closed = true};
}

json_t *devtools_get(const json_t *message, const char *path)
{
    json_t *member = NULL;
    for (struct str rest = str_of(path); rest.len; message = member) {
        struct str name = str_cut(&rest, '.');
        member = json_object_getn(message, name.ptr, name.len);
    }
    return member;
}

struct str devtools_text(const json_t *message, const char *path)
{
    const json_t *member = devtools_get(message, path);
    return (struct str){json_string_value(member), json_string_length(member)};
}

json_t *devtools_encode(struct str bytes)
{
    uint8_t *text = mem_alloc(bytes.len / 3 * 4 + 5);
    int len = EVP_EncodeBlock(text, (const uint8_t *)bytes.ptr, (int)bytes.len);
    json_t *string = mem_check(json_stringn_nocheck((const char *)text, (size_t)len));
    free(text);
    return string;
}

void devtools_decode(struct str base64, struct buf *out)
{
    int len = EVP_DecodeBlock((uint8_t *)buf_reserve(out, base64.len), (const uint8_t *)base64.ptr,
                              (int)base64.len);
    int padding = str_ends(base64, STR("=")) + str_ends(base64, STR("=="));
    out->len += (size_t)MAX(len - padding, 0);
}
