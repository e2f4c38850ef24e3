#include "store/render/script_requests.h"

#include "store/table.h"

struct script_request_row {
    uint32_t headers_len, cookies_len;
    uint8_t is_post, is_third_party;
    uint8_t spare[2];
};

struct script_request script_requests_get(struct txn *txn, uint64_t url)
{
    struct script_request_row row = {0};
    struct value value = {0};
    if (table_get(txn, TABLE_SCRIPT_REQUESTS, key_of_id(url), &value))
        TABLE_ROW(value, &row);
    struct str rest = str_skip(value.text, row.headers_len);
    return (struct script_request){row.is_post, row.is_third_party, str_head(value.text, row.headers_len),
                                   str_head(rest, row.cookies_len), str_skip(rest, row.cookies_len)};
}

void script_requests_put(struct txn *txn, uint64_t url, const struct script_request *request)
{
    struct script_request_row row = {(uint32_t)request->headers.len,
                                     (uint32_t)request->cookies.len,
                                     request->is_post,
                                     request->is_third_party,
                                     {0}};
    TABLE_PUT(txn, TABLE_SCRIPT_REQUESTS, key_of_id(url), VALUE_OF(row), request->headers, request->cookies,
              request->body);
}
