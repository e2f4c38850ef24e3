#include "export/package.h"

#include <endian.h>
#include <stdlib.h>
#include <unistd.h>
#include <zip.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/spill.h"
#include "export/output.h"

/* A member, as libzip reads it. */
struct feed {
    struct package_member *member;
    void *context;
    struct digest *digest; /* NULL after its end */
    struct spill made;
    struct str unread;
};

static void refill(struct feed *feed)
{
    spill_reset(&feed->made);
    bool more = feed->member->make(feed->context, spill_sink(&feed->made));
    feed->unread = spill_view(&feed->made);
    feed->member->size += feed->unread.len;
    digest_add(feed->digest, feed->unread);
    if (!more) {
        feed->member->hash = digest_end(feed->digest);
        feed->digest = NULL;
    }
}

static size_t read_feed(struct feed *feed, void *to, size_t room)
{
    while (!feed->unread.len && feed->digest)
        refill(feed);
    struct str bytes = str_head(feed->unread, room);
    if (bytes.len)
        memcpy(to, bytes.ptr, bytes.len);
    feed->unread = str_skip(feed->unread, bytes.len);
    return bytes.len;
}

/* libzip's commands that members and the file answer alike. No error is ever reported: trouble is fatal. */
static zip_int64_t serve_any(void *data, zip_uint64_t len, zip_source_cmd_t command)
{
    if (command == ZIP_SOURCE_STAT)
        return sizeof(zip_stat_t);
    if (command != ZIP_SOURCE_ERROR)
        return 0;
    memset(data, 0, len);
    return (zip_int64_t)len;
}

static zip_int64_t serve_member(void *context, void *data, zip_uint64_t len, zip_source_cmd_t command)
{
    struct feed *feed = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_OPEN:
        feed->digest = digest_begin(DIGEST_SHA256);
        return 0;
    case ZIP_SOURCE_READ:
        return (zip_int64_t)read_feed(feed, data, len);
    case ZIP_SOURCE_CLOSE:
        spill_free(&feed->made);
        return 0;
    default:
        return serve_any(data, len, command);
    }
}

static off_t seek(struct output *output, off_t offset, int whence)
{
    output_flush(output);
    off_t position = lseek(output->fd, offset, whence);
    if (position < 0)
        output_fail(output->path);
    return position;
}

static zip_int64_t serve_file(void *output, void *data, zip_uint64_t len, zip_source_cmd_t command)
{
    const zip_source_args_seek_t *place = data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_WRITE:
        output_write(output, (struct str){data, len});
        return (zip_int64_t)len;
    case ZIP_SOURCE_TELL_WRITE:
        return seek(output, 0, SEEK_CUR);
    case ZIP_SOURCE_SEEK_WRITE:
        seek(output, place->offset, place->whence);
        return 0;
    default:
        return serve_any(data, len, command);
    }
}

/* A member whose size is not known ahead has a ZIP64 field in its local header only. wabac.js does not look
 * there unless the central directory has some extra field too, so each member gets its time as one. */
static bool add_time(zip_t *zip, zip_uint64_t index)
{
    enum { EXTENDED_TIMESTAMP = 0x5455, HAS_MODIFIED = 1 };
    uint32_t now = htole32((uint32_t)(clock_wall() / SECOND));
    zip_uint8_t field[1 + sizeof now] = {HAS_MODIFIED};
    memcpy(field + 1, &now, sizeof now);
    return zip_file_extra_field_set(zip, index, EXTENDED_TIMESTAMP, ZIP_EXTRA_FIELD_NEW, field, sizeof field,
                                    ZIP_FL_LOCAL | ZIP_FL_CENTRAL) == 0;
}

static bool add_member(zip_t *zip, struct feed *feed)
{
    zip_source_t *source = mem_check(zip_source_function(zip, serve_member, feed));
    zip_int64_t index = zip_file_add(zip, feed->member->path, source, ZIP_FL_ENC_UTF_8);
    return index >= 0 && add_time(zip, index) && zip_set_file_compression(zip, index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_external_attributes(zip, index, 0, ZIP_OPSYS_UNIX, 0100644U << 16) == 0;
}

void package_write(const char *path, struct package_member *members, size_t count, void *context)
{
    struct output output;
    output_open(&output, path);
    if (lseek(output.fd, 0, SEEK_CUR) != 0)
        log_fatal("cannot write a ZIP file to %s, which is a stream; give --out the path of a file", path);
    zip_source_t *file = mem_check(zip_source_function_create(serve_file, &output, NULL));
    zip_t *zip = mem_check(zip_open_from_source(file, ZIP_CREATE | ZIP_TRUNCATE, NULL));
    struct feed *feeds = mem_resize(NULL, count, sizeof *feeds);
    bool added = true;
    for (size_t i = 0; i < count && added; i++) {
        feeds[i] = (struct feed){.member = &members[i], .context = context};
        added = add_member(zip, &feeds[i]);
    }
    if (!added || zip_close(zip) != 0)
        log_fatal("cannot write %s: %s", path, zip_strerror(zip));
    free(feeds);
    output_close(&output);
}
