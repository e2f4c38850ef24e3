/* A network holds its own address, which reads back as it is written, and is refused if it is denied. */
#include "web/url/address.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cidr cidr;
    if (!cidr_parse((struct str){(const char *)data, size}, &cidr))
        return 0;
    char text[ADDRESS_TEXT_SIZE];
    struct address address;
    bool valid = address_parse(str_of(address_format(cidr.network, text)), &address);
    assert(valid && address_equal(address, cidr.network));
    assert(address_allowed(address, &(struct address_guard){.allow = &cidr, .allow_count = 1}));
    assert(!address_allowed(address, &(struct address_guard){.deny = &cidr, .deny_count = 1}));
    return 0;
}
