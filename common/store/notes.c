#include "store/notes.h"

#include "store/table.h"

bool notes_next(struct txn *txn, uint64_t url, struct note *note)
{
    struct key key = key_of_pair(url, note->id + 1);
    struct value value;
    if (!table_seek(txn, TABLE_NOTES, &key, &value) || key_number(&key, 0, 8) != url)
        return false;
    note->id = key_number(&key, 8, 8);
    TABLE_ROW(value, &note->row);
    note->detail = value.text;
    return true;
}

bool notes_last(struct txn *txn, uint64_t url, struct note *note)
{
    *note = (struct note){0};
    while (notes_next(txn, url, note))
        continue;
    return note->id != 0;
}

void notes_put(struct txn *txn, uint64_t url, const struct note *note)
{
    TABLE_PUT(txn, TABLE_NOTES, key_of_pair(url, note->id), VALUE_OF(note->row), note->detail);
}
