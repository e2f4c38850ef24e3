/* store - the queue, the marks and the pages. They outlast every kill.
 * Page 0 is the seed. Page p links back to it, and on to 2p + 1 and 2p + 2. */

#define NO_ENTRY 0
#define FETCH 1
#define REPARSE 2

bool known[PAGES];
byte queue[PAGES], queued;
byte mark[IDS]; /* the halves that a fetch has, until it is settled */
byte last_settled[PAGES];
bool counted[PAGES];

/* The fetch whose body is stored, and the fetch whose links were taken. */
byte body_from[PAGES], links_from[PAGES];

inline store_enqueue(p)
{
    if
    :: p < PAGES && !known[(p) % PAGES] -> known[(p) % PAGES] = true; queue[(p) % PAGES] = FETCH; queued++
    :: else
    fi
}

inline set_entry(entry)
{
    queued = queued - (queue[page] != NO_ENTRY) + (entry != NO_ENTRY);
    queue[page] = entry
}

inline take_links(fetch)
{
    links_from[page] = fetch;
    store_enqueue(0);
    store_enqueue(2 * page + 1);
    store_enqueue(2 * page + 2)
}

inline settle(fetch, entry)
{
    NEVER(counted_twice, counted[page]);
    NEVER(page_lost, body_from[page] == 0);
    counted[page] = true;
    mark[fetch] = 0;
    last_settled[page] = fetch;
    set_entry(entry)
}

/* A consumer that dies between its commit and its return has its work done again. */
#ifdef COMMIT_IGNORES_MARK
#define HAS_HALF(fetch, half) false
#else
#define HAS_HALF(fetch, half) (mark[fetch] == half)
#endif
#ifdef COMMIT_IGNORES_LAST_SETTLED
#define IS_SETTLED(fetch) false
#else
#define IS_SETTLED(fetch) (last_settled[page] >= fetch)
#endif

inline add_half(fetch, half)
{
    if
    :: half == WRITTEN -> NEVER(page_overwritten, counted[page] && body_from[page] != fetch); body_from[page] = fetch
    :: else -> take_links(fetch)
    fi;
    if
    :: mark[fetch] != 0 -> settle(fetch, NO_ENTRY)
    :: else -> mark[fetch] = half
    fi
}

inline store_commit(fetch, half)
{
    page = PAGE_OF(fetch);
    if
    :: fetch >= IDS && half == PARSED -> take_links(body_from[page]); set_entry(NO_ENTRY)
    :: fetch > 0 && fetch < IDS && !HAS_HALF(fetch, half) && !IS_SETTLED(fetch) -> add_half(fetch, half)
    :: else
    fi
}

#ifdef SETTLE_WITHOUT_REPARSE
#define ENTRY_FOR_UNPARSED NO_ENTRY
#else
#define ENTRY_FOR_UNPARSED REPARSE
#endif

/* A starting spider's transaction, for the fetches whose other half went with the ring. */
inline store_recover()
{
    for (i : 1 .. IDS - 1) {
        page = PAGE_OF(i);
        if
        :: mark[i] == WRITTEN -> settle(i, ENTRY_FOR_UNPARSED)
#ifndef KEEP_PARSED_MARKS
        :: mark[i] == PARSED -> mark[i] = 0
#endif
        :: else
        fi
    }
}

/* What must be so once the crawl says that it has finished. */
inline store_verify()
{
    for (i : 0 .. PAGES - 1) {
        NEVER(page_lost, !counted[i] || body_from[i] == 0 || links_from[i] == 0);
        NEVER(halves_mixed, body_from[i] != links_from[i])
    };
#ifndef OVERLOOK_MARKS_LEFT /* not a rule: it lets the search go on to the harm that a stray mark does */
    for (i : 1 .. IDS - 1) {
        NEVER(mark_left, mark[i] != 0)
    }
#endif
}
