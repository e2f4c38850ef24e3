#include "web/http/coding.h"

#define ZLIB_CONST
#include <brotli/encode.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "tests/support/test.h"

enum format { GZIP, ZLIB, RAW, BROTLI, ZSTD, FORMATS };

static const char *const names[] = {"gzip", "deflate", "deflate", "br", "zstd"};

static void deflate_to(struct buf *out, size_t room, int window_bits, struct str text)
{
    z_stream stream = {.next_in = (const Bytef *)text.ptr,
                       .avail_in = (uInt)text.len,
                       .next_out = (Bytef *)out->ptr + out->len,
                       .avail_out = (uInt)room};
    deflateInit2(&stream, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
    ck_assert_int_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    out->len += stream.total_out;
    deflateEnd(&stream);
}

static void encode(struct buf *out, enum format format, struct str text)
{
    static const int window_bits[] = {[GZIP] = 31, [ZLIB] = 15, [RAW] = -15};
    size_t room = text.len + text.len / 8 + KIB;
    char *end = buf_reserve(out, room);
    if (format == BROTLI) {
        ck_assert(BrotliEncoderCompress(2, 22, BROTLI_MODE_GENERIC, text.len, (const uint8_t *)text.ptr,
                                        &room, (uint8_t *)end));
        out->len += room;
    } else if (format == ZSTD) {
        out->len += ZSTD_compress(end, room, text.ptr, text.len, 1);
    } else {
        deflate_to(out, room, window_bits[format], text);
    }
}

/* A body before, in and after its coding. */
struct trip {
    struct coding *coding;
    struct buf text, coded, decoded;
};

static struct trip start_trip(size_t size)
{
    struct trip trip = {.coding = coding_new()};
    for (unsigned seed = 1; trip.text.len < size;)
        buf_printf(&trip.text, "<a href=\"/%d\">link</a>\n", rand_r(&seed));
    trip.text.len = size;
    return trip;
}

static void end_trip(struct trip *trip)
{
    coding_free(trip->coding);
    buf_free(&trip->text);
    buf_free(&trip->coded);
    buf_free(&trip->decoded);
}

static void encode_again(struct trip *trip, enum format format)
{
    struct buf outer = {0};
    encode(&outer, format, buf_str(&trip->coded));
    buf_free(&trip->coded);
    trip->coded = outer;
}

static enum coding_result decode(struct trip *trip, const char *codings, uint64_t limit)
{
    struct buf head = {0};
    buf_printf(&head, "HTTP/1.1 200 OK\r\nContent-Encoding: %s\r\n\r\n", codings);
    trip->decoded.len = 0;
    enum coding_result result = coding_decode(trip->coding, buf_str(&head), buf_str(&trip->coded), limit,
                                              sink_to_buf(&trip->decoded));
    buf_free(&head);
    return result;
}

static void expect_whole(struct trip *trip, const char *codings)
{
    ck_assert_int_eq(decode(trip, codings, UINT64_MAX), CODING_WHOLE);
    ck_assert(str_equal(buf_str(&trip->decoded), buf_str(&trip->text)));
}

static const size_t sizes[] = {0, 1, 10, 600, 30000, 128 * KIB, 5 * MIB};

TEST_ROWS(decodes_every_format_at_every_size, FORMATS *COUNT_OF(sizes))
{
    struct trip trip = start_trip(sizes[_i / FORMATS]);
    encode(&trip.coded, _i % FORMATS, buf_str(&trip.text));
    expect_whole(&trip, names[_i % FORMATS]);
    expect_whole(&trip, names[_i % FORMATS]);
    end_trip(&trip);
}

TEST_ROWS(ignores_junk_after_the_end, FORMATS)
{
    struct trip trip = start_trip(5000);
    encode(&trip.coded, _i, buf_str(&trip.text));
    buf_add(&trip.coded, STR("\r\n<!-- cached -->\0\1\0\0"));
    expect_whole(&trip, names[_i]);
    end_trip(&trip);
}

/* The outer coding makes the members straddle windows. */
TEST_ROWS(where_members_and_frames_are_split_changes_nothing, 8)
{
    enum format format = _i % 2 ? GZIP : ZSTD;
    struct trip trip = start_trip(400 * KIB);
    unsigned seed = _i;
    for (struct str rest = buf_str(&trip.text); rest.len;) {
        size_t len = rand_r(&seed) % (100 << _i);
        encode(&trip.coded, format, str_head(rest, len));
        buf_add(&trip.coded, format == ZSTD ? STR("\x53\x2a\x4d\x18\2\0\0\0ab") : STR(""));
        rest = str_skip(rest, len);
    }
    expect_whole(&trip, names[format]);
    encode_again(&trip, BROTLI);
    expect_whole(&trip, format == GZIP ? "X-GZIP, br" : "zstd,br");
    end_trip(&trip);
}

TEST(removes_stacked_codings_up_to_the_limit)
{
    struct trip trip = start_trip(300 * KIB);
    encode(&trip.coded, GZIP, buf_str(&trip.text));
    for (enum format format = ZLIB; format < FORMATS; format++)
        encode_again(&trip, format);
    expect_whole(&trip, "gzip, identity, deflate\r\ncontent-encoding: deflate,br, utf-8,zstd");
    encode_again(&trip, GZIP);
    ck_assert_int_eq(decode(&trip, "gzip,deflate,deflate,br,zstd,gzip", UINT64_MAX), CODING_CUT);
    end_trip(&trip);
}

TEST(forgives_a_wrong_or_repeated_name)
{
    struct trip trip = start_trip(5000);
    encode(&trip.coded, GZIP, buf_str(&trip.text));
    expect_whole(&trip, "deflate");
    expect_whole(&trip, "gzip, gzip");
    end_trip(&trip);
}

TEST_ROWS(passes_what_is_not_coded, FORMATS)
{
    struct trip trip = start_trip(2000);
    for (int first = ' '; first <= '~'; first++) {
        trip.text.ptr[0] = (char)first;
        trip.coded.len = 0;
        buf_add(&trip.coded, buf_str(&trip.text));
        expect_whole(&trip, names[_i]);
    }
    trip.text.len = trip.coded.len = 0;
    expect_whole(&trip, names[_i]);
    end_trip(&trip);
}

TEST_ROWS(gives_the_start_of_a_cut_stream, FORMATS)
{
    struct trip trip = start_trip(MIB);
    encode(&trip.coded, _i, buf_str(&trip.text));
    trip.coded.len /= 2;
    ck_assert_int_eq(decode(&trip, names[_i], UINT64_MAX), CODING_CUT);
    ck_assert_uint_gt(trip.decoded.len, MIB / 3);
    ck_assert(str_starts(buf_str(&trip.text), buf_str(&trip.decoded)));
    end_trip(&trip);
}

TEST_ROWS(gives_the_start_of_a_corrupt_stream, FORMATS)
{
    struct trip trip = start_trip(MIB);
    encode(&trip.coded, _i, buf_str(&trip.text));
    memset(trip.coded.ptr + trip.coded.len / 2, 0xff, trip.coded.len - trip.coded.len / 2);
    ck_assert_int_ne(decode(&trip, names[_i], 8 * MIB), CODING_STOPPED);
    ck_assert(str_starts(buf_str(&trip.decoded), str_head(buf_str(&trip.text), MIB / 3)));
    end_trip(&trip);
}

TEST_ROWS(a_stream_is_whole_without_its_trailer_but_not_without_more, 10)
{
    struct trip trip = start_trip(MIB);
    encode(&trip.coded, GZIP, buf_str(&trip.text));
    trip.coded.len -= (size_t)_i;
    ck_assert_int_eq(decode(&trip, "gzip", UINT64_MAX), _i <= 8 ? CODING_WHOLE : CODING_CUT);
    ck_assert(_i > 8 || str_equal(buf_str(&trip.decoded), buf_str(&trip.text)));
    end_trip(&trip);
}

TEST(a_wrong_checksum_loses_nothing)
{
    struct trip trip = start_trip(5000);
    encode(&trip.coded, GZIP, buf_str(&trip.text));
    trip.coded.ptr[trip.coded.len - 8] ^= 1;
    ck_assert_int_eq(decode(&trip, "gzip", UINT64_MAX), CODING_WHOLE);
    ck_assert(str_equal(buf_str(&trip.decoded), buf_str(&trip.text)));
    end_trip(&trip);
}

TEST_ROWS(stops_exactly_at_the_limit, FORMATS)
{
    struct trip trip = start_trip(200000);
    encode(&trip.coded, _i, buf_str(&trip.text));
    ck_assert_int_eq(decode(&trip, names[_i], 200000), CODING_WHOLE);
    ck_assert_int_eq(decode(&trip, names[_i], 199999), CODING_OVER_LIMIT);
    ck_assert_uint_eq(trip.decoded.len, 199999);
    end_trip(&trip);
}

TEST(a_bomb_of_empty_members_stops_too)
{
    struct trip trip = start_trip(0);
    encode(&trip.text, GZIP, STR(""));
    while (trip.coded.len < 4 * MIB)
        buf_add(&trip.coded, buf_str(&trip.text));
    encode_again(&trip, ZSTD);
    ck_assert_int_eq(decode(&trip, "gzip, zstd", KIB), CODING_OVER_LIMIT);
    end_trip(&trip);
}

TEST(refuses_a_huge_window)
{
    struct trip trip = start_trip(0);
    buf_add(&trip.coded, STR("\x28\xb5\x2f\xfd\x00\x88\x09\x00\x00x")); /* 128 MiB for one byte */
    ck_assert_int_eq(decode(&trip, "zstd", UINT64_MAX), CODING_CUT);
    trip.coded.ptr[5] = 0x68; /* 8 MiB */
    ck_assert_int_eq(decode(&trip, "zstd", UINT64_MAX), CODING_WHOLE);
    end_trip(&trip);
}

static bool refuse(void *calls, struct str bytes)
{
    ++*(int *)calls;
    return bytes.len == 0;
}

TEST(gunzips_by_magic_until_the_sink_refuses)
{
    struct trip trip = start_trip(5 * MIB);
    encode(&trip.coded, GZIP, buf_str(&trip.text));
    ck_assert(coding_is_gzip(buf_str(&trip.coded)) && !coding_is_gzip(buf_str(&trip.text)));
    int calls = 0;
    ck_assert_int_eq(
        coding_gunzip(trip.coding, buf_str(&trip.coded), UINT64_MAX, (struct sink){refuse, &calls}),
        CODING_STOPPED);
    ck_assert_int_eq(calls, 1);
    expect_whole(&trip, "gzip");
    end_trip(&trip);
}

TEST(tells_whether_a_body_is_coded)
{
    ck_assert(coding_is_coded(STR("content-encoding: gzip"), STR("\x1f\x8b\x08")));
    ck_assert(!coding_is_coded(STR("Content-Type: application/gzip"), STR("\x1f\x8b\x08")));
    ck_assert(!coding_is_coded(STR("Content-Encoding: gzip, zstd, UTF-8"), STR("<html>")));
    ck_assert(!coding_is_coded(STR("Content-Encoding: br"), STR("")));
}
