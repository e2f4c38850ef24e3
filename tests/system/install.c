/* make install, uninstall, dist and deb. They reuse the build that this test is from. */
#include <stdlib.h>

#include "tests/support/crawl.h"

#define MAKE(...)                                              \
    RUN(0, "env", "MAKEFLAGS=", "make", "-C", run_source("."), \
        scratch_printf("BUILD=%s", run_program("..")), __VA_ARGS__)

static struct str shell(const char *script)
{
    return RUN(0, "bash", "-euo", "pipefail", "-c", script)->out;
}

static const char *setting(const char *name, const char *folder)
{
    return scratch_printf("%s=%s", name, scratch_path(folder));
}

/* With the installed programs, example config and example module. */
static void crawl_from(const char *prefix)
{
    struct site *site = SITE({"/", .body = "<a href=a>"}, {"/a", .body = "<b>42</b>"});
    const char *ringcrawl = scratch_printf("%s/bin/ringcrawl", prefix);
    RUN(0, ringcrawl, "crawl", scratch_printf("--config=%s/share/ringcrawl/ringcrawl.conf", prefix),
        scratch_printf("--module=%s/lib/ringcrawl/fields.so", prefix), "--module-option=field.answer=\\d+",
        site_url(site, "/"));
    ASSERT_CONTAINS(RUN(0, ringcrawl, "export", "--format=jsonl")->out, "\"answer\":\"42\"");
}

TEST(installs_crawls_and_uninstalls)
{
    MAKE("install", setting("DESTDIR", "a root"), "PREFIX=/opt/web");
    crawl_from(scratch_path("a root/opt/web"));
    ASSERT_CONTAINS(scratch_read(scratch_path("a root/opt/web/lib/systemd/system/ringcrawl-spider@.service")),
                    "ExecStart=/opt/web/bin/spiderd ");
    ASSERT_STR(shell("find 'a root' ! -perm -o+r -o -perm -o+w"), "");
    MAKE("uninstall", setting("DESTDIR", "a root"), "PREFIX=/opt/web");
    ASSERT_STR(shell("find 'a root' ! -type d -o -name '*ringcrawl*'"), "");
}

TEST(a_module_builds_with_the_installed_header_alone)
{
    MAKE("install", setting("PREFIX", "usr"));
    shell("cc -std=c99 -pedantic -Wall -Wextra -Werror -shared -fPIC -Iusr/include "
          "usr/share/ringcrawl/token.c -o token.so");
    ASSERT_CONTAINS(RUN(EXIT_USAGE, "usr/bin/ringcrawl", "init", "--module=token.so")->err,
                    "give it --module-option token.file");
}

TEST(the_package_crawls)
{
    MAKE("deb-as-built", setting("OUT", "."));
    struct str depends = shell("dpkg-deb --field ringcrawl_*.deb Depends");
    for (const char *const *name =
             ARGS("libc6 (>= ", "libcurl4", "liblmdb0", "libpcre2-8-0", "ca-certificates");
         *name; name++)
        ASSERT_CONTAINS(depends, *name);
    shell("dpkg-deb --raw-extract ringcrawl_*.deb root; cd root; md5sum --check --quiet DEBIAN/md5sums");
    crawl_from(scratch_path("root/usr"));
}

TEST(the_archive_is_whole_and_needs_no_git)
{
    MAKE("dist", setting("OUT", "."));
    struct str plan =
        shell("tar -xf ringcrawl-*.tar.gz; cd ringcrawl-*/; test ! -e .git; test ! -e build; unset MAKEFLAGS;"
              "make dist >/dev/null; cmp build/*.tar.gz ../*.tar.gz;"
              "make --dry-run install CC=my-cc CPPFLAGS=-Dmine CFLAGS=-Omine LDFLAGS=-Lmine >../plan; cd ..;"
              "grep -e ' -o ' plan | grep -v -e '^my-cc .*-Dmine .*-Omine .* -c ' -e '^my-cc .*-Omine "
              ".*-Lmine ' || wc -l <plan");
    ck_assert_msg(strtol(plan.ptr, NULL, 10) > 100, "%.1000s", plan.ptr);
}

TEST(man_pages_have_no_warning_and_every_flag)
{
    MAKE("install", setting("PREFIX", "usr"));
    ASSERT_STR(
        shell("export LC_ALL=C.UTF-8 MANWIDTH=80;"
              "for page in usr/share/man/*/*; do man --warnings=w -l $page 2>&1 >${page##*/}.text; done"),
        "");
    ASSERT_STR(
        shell("PATH=$PWD/usr/bin:$PATH;"
              "lacks() { \"$@\" --help | grep -oE '^  --[a-z-]+' | while read -r flag; do"
              "  grep -qe \"^ *$flag\" $1.1.text || echo \"$* $flag\"; done; };"
              "for program in spiderd writerd parserd renderd shmdump; do lacks $program; done;"
              "for command in $(ringcrawl --help | sed -n '/^Commands/,/^$/s/^  \\([a-z]*\\).*/\\1/p'); do"
              "  grep -q \"^   ringcrawl $command\" ringcrawl.1.text; lacks ringcrawl $command; done; echo "
              "$command | wc -w"),
        "1\n");
    ASSERT_CONTAINS(scratch_read(scratch_path("ringcrawl.conf.5.text")), "per-host = N");
}

static const char *const completions[][2] = {
    {"ringcrawl exp\t--form\tjs\t", "export --format jsonl"},
    {"ringcrawl --dir us\t craw\t--scope=dom\t--max-dep\t1", "--dir usr crawl --scope domain --max-depth 1"},
    {"ringcrawl init --config a.c\t", "init --config a.conf"},
    {"ringcrawl set per-h\t4", "set per-host 4"},
    {"shmdump --wa\t", "--watch"},
};

/* The keys are typed on a terminal, to a program that shows its arguments with a space for each =. */
TEST_ROWS(the_shells_complete, 2 * COUNT_OF(completions))
{
    static const char typist[] =
        "zmodload zsh/zpty; zpty shell $1;"
        "zpty -w shell $2'; ringcrawl() { echo \"<\"\"<$*>\"\">\"; }; shmdump() { ringcrawl \"$@\"; }; "
        "PS1=rea\\dy';"
        "zpty -r shell seen '*ready*'; zpty -w shell $3; zpty -r shell seen '*<<*>>*';"
        "seen=${${seen##*<<}%%>>*}; print -rn -- ${${seen//=/ }//usr\\//usr}";
    bool is_zsh = _i % 2;
    MAKE("install", setting("PREFIX", "usr"));
    scratch_write("a.conf", STR(""));
    struct run *run =
        RUN(0, "env", "TERM=xterm", "HISTFILE=/dev/null", "zsh", "-fc", typist, "typist",
            is_zsh ? "zsh -f" : "bash --norc",
            is_zsh ? "fpath=($PWD/usr/share/zsh/site-functions $fpath); autoload compinit; compinit -u -D"
                   : ". usr/share/bash-completion/completions/ringcrawl",
            completions[_i / 2][0]);
    ASSERT_STR(run->out, completions[_i / 2][1]);
}
