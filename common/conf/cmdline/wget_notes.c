#include "conf/cmdline/wget_notes.h"

/* Of the rows for one flag, only the first that applies is told. */
static const struct note {
    const char *flag;
    const char *with;   /* another flag that must be there too, or NULL */
    const char *unless; /* flags or options, any of which settles the matter */
    const char *text;
} notes[] = {
    {"recursive", NULL, "mirror max-depth scope",
     "-r: wget stops at depth 5 and takes the whole host, but we have no depth limit and stay in the seed's "
     "folder; --max-depth 5 --scope host gives wget's meaning"},
    {"recursive", NULL, "mirror max-depth",
     "-r: wget stops at depth 5, but we have no depth limit; --max-depth 5 gives wget's meaning"},
    {"recursive", NULL, "mirror scope",
     "-r: wget takes the whole host, but we stay in the seed's folder; --scope host gives wget's meaning"},
    {"page-requisites", NULL, "recursive mirror max-depth",
     "-p: alone, wget takes one page with its embeds, but we follow its links too; --max-depth 0 gives "
     "wget's "
     "meaning"},
    {"mirror", NULL, "scope",
     "-m: wget takes the whole host, but we stay in the seed's folder; --scope host gives wget's meaning"},
    {"span-hosts", "no-parent", "",
     "--span-hosts and -np: wget applies both, but we take only the last; --scope any --exclude "
     "'^https?://HOST/(?!FOLDER/)' gives wget's meaning"},
    {"waitretry", NULL, "",
     "--waitretry: in wget it caps a wait that grows from 1 s, but here it is the first wait, which then "
     "doubles; --retry-delay 1 comes closest to wget's meaning"},
};

static bool is_given(struct str name, struct str typed, const struct settings *settings)
{
    const struct option_row *option = options_find(name);
    if (option)
        return settings_next(settings, options_id(option), &(size_t){0}) != NULL;
    while (typed.len)
        if (str_equal(str_cut(&typed, ' '), name))
            return true;
    return false;
}

static bool applies(const struct note *note, struct str typed, const struct settings *settings)
{
    for (struct str rest = str_of(note->unless); rest.len;)
        if (is_given(str_cut(&rest, ' '), typed, settings))
            return false;
    return is_given(str_of(note->flag), typed, settings) &&
           (!note->with || is_given(str_of(note->with), typed, settings));
}

void wget_notes_add(struct buf *out, struct str typed, const struct settings *settings)
{
    const char *told = "";
    for (const struct note *note = notes; note < notes + COUNT_OF(notes); note++) {
        if (strcmp(note->flag, told) != 0 && applies(note, typed, settings)) {
            buf_printf(out, "%s\n", note->text);
            told = note->flag;
        }
    }
}
