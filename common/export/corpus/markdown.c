/* markdown - a corpus as a folder: a .md file for each document, with its metadata as YAML front matter. */
#include "base/json.h"
#include "export/corpus/corpus.h"
#include "export/corpus/row.h"
#include "export/folder.h"
#include "export/mirror_name.h"

struct markdown {
    struct folder folder;
    struct mirror_names names;
    struct buf value;
};

static bool is_metadata(const struct row_member *member)
{
    static const char *const bulky[] = {"text", "markdown", "links", "json_ld"};
    for (size_t i = 0; i < COUNT_OF(bulky); i++)
        if (strcmp(member->name, bulky[i]) == 0)
            return false;
    return member->kind == ROW_TEXT || !str_equal(member->value, STR("null"));
}

/* JSON is valid YAML, and a string in it is one line, so no page can break out of the front matter. */
static struct str quoted(struct markdown *markdown, struct str text)
{
    markdown->value.len = 0;
    json_add_text(&markdown->value, NULL, text);
    return buf_str(&markdown->value);
}

static void add_front_matter(struct markdown *markdown, struct str row, struct buf *out)
{
    buf_add(out, STR("---\n"));
    for (struct row_member member; row_next(&row, &member);) {
        if (!is_metadata(&member))
            continue;
        struct str name = str_of(member.name);
        bool is_plain = name.len && strspn(member.name, "abcdefghijklmnopqrstuvwxyz_") == name.len;
        buf_add(out, is_plain ? name : quoted(markdown, name));
        buf_add(out, STR(": "));
        buf_add(out, member.kind == ROW_TEXT ? quoted(markdown, member.value) : member.value);
        buf_add_char(out, '\n');
    }
    buf_add(out, STR("---\n\n"));
}

static void write_row(void *context, struct str row)
{
    struct markdown *markdown = context;
    struct output output;
    struct url url;
    url_split(row_get(row, "url"), &url);
    folder_open_file(
        &markdown->folder, &output,
        mirror_name_take(&markdown->names, &url, (struct mirror_type){.media = STR("text/markdown")}));
    add_front_matter(markdown, row, &output.pending);
    output_write(&output, row_get(row, "markdown"));
    output_close(&output);
}

void export_markdown(struct export_job *job)
{
    struct markdown markdown = {0};
    folder_open(&markdown.folder, job->path);
    corpus_run(job, (struct corpus_writer){write_row, .context = &markdown});
    folder_close(&markdown.folder);
    mirror_names_free(&markdown.names);
    buf_free(&markdown.value);
}
