#include "web/session/action.h"

#include "web/session/words.h"

enum {
    MOST_COMMAND_WORDS = 3, /* "remove-from-cart"; a longer name is the title of a page */
    SHORTEST_OBJECT = 4,    /* "post"; anything shorter is an ending, as in "deleted" or "destroyers" */
    SHORTEST_TOKEN = 8,
    JOOMLA_TOKEN = 32, /* hexadecimal digits that are a parameter's name, with the value 1 */
};

static const char logouts[] = " logout logoff signout signoff userlogout dologout endsession "
                              "abmelden ausloggen deconnexion uitloggen ";

/* These name a command wherever they stand. */
static const char commands[] =
    " delete del remove destroy purge erase wipe truncate revoke untrash unspam undelete unsubscribe "
    "deactivate "
    "disable enable approve unapprove disapprove reject unban revert rollback toggle unpublish uninstall "
    "unfollow unwatch unlike unstar unblock unmute unpin upvote downvote flush reboot shutdown impersonate "
    "markread markallread addtocart ";

/* These do so even when they run into their object, as in "deletepost". */
static const char *const prefixes[] = {"delete", "remove", "destroy", "purge"};

/* These are also nouns or the names of views, as in /trash or /install. They name a command only when the URL
 * says what to apply them to. */
static const char verbs[] = " trash spam ban activate publish install upgrade subscribe follow vote like "
                            "star pin lock unlock block mute "
                            "hide unhide close reopen cancel accept decline confirm dismiss reset restore "
                            "clear empty drop kill restart "
                            "stop suspend duplicate clone mark join leave send resend refund ";

/* As the value of a parameter such as `action`, these are commands too. */
static const char parameter_verbs[] = " watch archive save update execute run switch apply ";

/* A name with one of these is a phrase, as in "delete-your-account". */
static const char prose[] =
    " a an the your you we our of on in is and or how why what when about vs without ";

/* The pages below these folders explain things. */
static const char manuals[] =
    " help docs documentation manual faq guide guides kb reference tutorial tutorials glossary ";

/* What follows one of these at the end of a path is a subject, as in /wiki/Logout. */
static const char indexes[] = " wiki blog tag tags tagged category topic topics search ";

static const char files[] =
    " html htm xhtml md txt rst pdf css js mjs map png jpg jpeg gif svg webp avif ico ";

static const char command_parameters[] =
    " action subaction act do op operation cmd command task mode method fn func function event submit ";

/* As in "_task", "bulkAction" and "shop[action]". */
static const char command_endings[] = " action task cmd command method ";

/* These choose what a front controller runs, as in index.php?route=account/logout. */
static const char route_parameters[] = " route r page module view controller ";

/* These do so only with a namespace or a path. Otherwise they hold a search or the name of a page. */
static const char title_parameters[] = " q title ";

/* These hold a subject, which may be logging out. */
static const char subject_parameters[] =
    " s search query term terms keyword keywords text highlight id name slug tag topic category article ";

static const char *const token_parts[] = {"nonce",   "csrf",     "xsrf",        "token",
                                          "sectok",  "sesskey",  "formhash",    "form_key",
                                          "formkey", "post_key", "transientkey"};

/* A token with one of these words only says where a list goes on. */
static const char paging[] = " page next prev previous continuation pagination cursor resumption skip ";

static bool is_made_of(struct str text, const char *bytes)
{
    for (size_t i = 0; i < text.len; i++)
        if (!text.ptr[i] || !strchr(bytes, text.ptr[i]))
            return false;
    return text.len > 0;
}

static bool is_number(struct str text)
{
    return is_made_of(text, "0123456789");
}

static bool is_hex(struct str text)
{
    return is_made_of(text, "0123456789abcdefABCDEF-");
}

/* A number, a UUID or a hash. */
static bool is_id(struct str text)
{
    return is_number(text) || (text.len >= 16 && is_hex(text));
}

/* A command begins or ends with its verb: "delete-user", "user_delete". */
static bool has_verb(const struct words *words, const char *list)
{
    return words->count && words->count <= MOST_COMMAND_WORDS && !words_any_in(words, prose) &&
           (words_is_in(words->list[0], list) || words_is_in(words->list[words->count - 1], list));
}

static bool is_phrase(const struct words *words, const char *first, const char *last)
{
    return words->count > 1 && words->count <= MOST_COMMAND_WORDS && words_is_in(words->list[0], first) &&
           words_is_in(words->list[words->count - 1], last);
}

static bool runs_into_object(const struct words *words)
{
    for (size_t i = 0; words->count == 1 && i < COUNT_OF(prefixes); i++)
        if (str_starts(str_of(words->list[0]), str_of(prefixes[i])) &&
            strlen(words->list[0]) >= strlen(prefixes[i]) + SHORTEST_OBJECT)
            return true;
    return false;
}

static enum action_sign sign_of_name(struct str name, bool has_object)
{
    struct words words = words_split(name);
    if (has_verb(&words, logouts) || is_phrase(&words, " end close kill ", " session sessions "))
        return ACTION_LOGOUT;
    bool changes = has_verb(&words, commands) || runs_into_object(&words) ||
                   (has_object && has_verb(&words, verbs)) ||
                   is_phrase(&words, " add ", " cart basket wishlist favorites favourites ") ||
                   is_phrase(&words, " mark ", " read unread seen done spam ") ||
                   is_phrase(&words, " clear empty reset ", " cache cart trash log logs all ");
    return changes ? ACTION_CHANGE : ACTION_NONE;
}

/* The last segment may be a file. Its name counts if a program may answer for it, as for delete.php. */
static enum action_sign sign_of_segment(struct str segment, bool has_object, bool has_query)
{
    segment = str_cut(&segment, ';');
    size_t dot = str_find_last_char(segment, '.');
    struct str name = str_head(segment, dot), extension = str_skip(str_skip(segment, dot), 1);
    if (!words_has(files, extension))
        return MAX(sign_of_name(name, has_object), sign_of_name(extension, has_object));
    if (!words_has(" html htm xhtml ", extension))
        return ACTION_NONE;
    /* Programs also answer for /logout.html and /delete.html?id=7, but /sql-delete.html is a document. */
    enum action_sign sign = sign_of_name(name, has_object);
    return has_query || (sign == ACTION_LOGOUT && words_split(name).count == 1) ? sign : ACTION_NONE;
}

static enum action_sign sign_of_path(struct str path, bool has_query, bool query_has_id)
{
    enum action_sign sign = ACTION_NONE;
    bool in_manual = false, is_dated = false;
    struct str previous = {0};
    for (struct str rest = str_skip(path, 1); rest.len;) {
        struct str segment = str_cut(&rest, '/'), after = rest, next = str_cut(&after, '/');
        bool has_object = query_has_id || is_id(previous) || is_id(next);
        bool is_subject = (in_manual && !has_object) ||
                          (!rest.len && !has_query && (is_dated || words_has(indexes, previous)));
        if (!is_subject) {
            enum action_sign own = sign_of_segment(segment, has_object, has_query);
            sign = MAX(sign, own);
        }
        in_manual |= words_has(manuals, segment);
        /* A blog's posts come after a year and a month, and perhaps a day. */
        is_dated = is_number(segment) && segment.len == 2 &&
                   (is_dated || (is_number(previous) && previous.len == 4));
        previous = segment;
    }
    return sign;
}

static bool is_token(struct str name, struct str value)
{
    if (name.len == JOOMLA_TOKEN && is_hex(name) && str_equal(value, STR("1")))
        return true;
    struct words words = words_split(name);
    if (value.len < SHORTEST_TOKEN || words_any_in(&words, paging))
        return false;
    for (size_t i = 0; i < COUNT_OF(token_parts); i++)
        if (str_find_nocase(name, str_of(token_parts[i])) != STR_NONE)
            return true;
    return false;
}

static bool ends_with_any(struct str name, const char *list)
{
    struct words words = words_split(name);
    return words.count && words.count <= WORDS_MOST && words_is_in(words.list[words.count - 1], list);
}

static enum action_sign sign_of_parameter(struct str name, struct str value)
{
    enum action_sign sign = ACTION_NONE;
    if (words_has(command_parameters, name) || ends_with_any(name, command_endings)) {
        struct words words = words_split(value);
        sign = words_any_in(&words, logouts) ? ACTION_LOGOUT : sign_of_name(value, true);
        if (!sign && (words_any_in(&words, commands) || has_verb(&words, parameter_verbs)))
            sign = ACTION_CHANGE;
    } else if (words_has(route_parameters, name)) {
        sign = sign_of_name(value, false);
    } else if (words_has(title_parameters, name)) {
        bool is_route = str_find_char(value, '/') != STR_NONE || str_find_char(value, ':') != STR_NONE ||
                        str_find_nocase(value, STR("%3A")) != STR_NONE;
        sign = is_route && sign_of_name(value, false) == ACTION_LOGOUT ? ACTION_LOGOUT : ACTION_NONE;
    } else if (words_has(logouts, value) && !ends_with_any(name, subject_parameters)) {
        sign = ACTION_LOGOUT;
    } else if (!words_has(" 0 false no ", value)) {
        /* ?logout and ?delete=7. A login page that is told to ask again ends the session first. */
        sign = words_has(" reauth force_login ", name) ? ACTION_CHANGE : sign_of_name(name, false);
    }
    return sign || !is_token(name, value) ? sign : ACTION_TOKEN;
}

enum action_sign action_in_url(const struct url *url)
{
    enum action_sign sign = ACTION_NONE;
    bool has_id = false;
    for (struct str rest = str_skip(url_query(url), 1); rest.len;) {
        struct str value = str_cut(&rest, '&'), name = str_cut(&value, '=');
        enum action_sign own = sign_of_parameter(name, value);
        sign = MAX(sign, own);
        has_id |= value.len && name.len >= 2 && str_equal_nocase(str_skip(name, name.len - 2), STR("id"));
    }
    enum action_sign own = sign_of_path(url_path(url), url_query(url).len > 1, has_id);
    return MAX(sign, own);
}

static bool holds(struct str text, const char *word)
{
    return str_find_nocase(text, str_of(word)) != STR_NONE;
}

bool action_in_attribute(const struct html_attribute *attribute)
{
    struct str name = attribute->name, value = attribute->value;
    if (name.len < ACTION_SHORTEST_ATTRIBUTE)
        return false;
    if (str_starts_nocase(name, STR("on")) || holds(name, "click"))
        return holds(value, "confirm") && holds(value, "(");
    size_t htmx = str_find_nocase(name, STR("hx-"));
    struct str method =
        holds(name, "method") ? str_trim(value) : str_skip(str_skip(name, htmx), strlen("hx-"));
    return holds(name, "-confirm") || (method.len && words_has(" post put patch delete ", method));
}
