/* What rendering finds in a page, and which requests its scripts may make. */
#include "tests/support/cluster.h"
#include "tests/support/namespace.h"
#include "tests/support/scripted.h"

TEST(finds_what_scripts_make_and_clicks_nothing)
{
    namespace_enter_network();
    struct site *site = SITE(
        {"/",
         .body = APP(
             "add(['timers', 'frames', 'shadow', 'lazy', 'storage', 'gone', 'worker'].map(link).join(''));"
             "add('<img src=/made.png><button onclick=\"get(`/clicked`)\">Delete</button>');"
             "document.fonts.add(new FontFace('f', 'url(/made.woff2)')); open('/popup');"
             "localStorage.left = sessionStorage.left = window.name = 'over'")},
        {"/timers",
         .body = APP("let ticks = 0; setInterval(() => ++ticks == 2 && add('Ticked.'), 1000);"
                     "setTimeout(() => get('/late').then(say => setTimeout(add, 4000, say)), 4000);"
                     "setTimeout(() => add('Never.'), 60000)")},
        {"/late", .type = "text/plain", .body = "Late."},
        {"/frames", .body = APP("add('Before.<iframe src=/in/frame></iframe><iframe id=own></iframe>');"
                                "own.contentDocument.body.innerHTML = 'Written.'")},
        {"/in/frame", .body = APP("setTimeout(add, 1000, 'Framed. <a href=beside>x</a>')")},
        {"/shadow", .body = APP("add('<x-a>Slotted.</x-a>'); document.querySelector('x-a')"
                                ".attachShadow({mode: 'closed'}).innerHTML = 'First. <slot></slot> Last.'")},
        {"/lazy",
         .body =
             APP("add('<div id=pane style=\"height:200px;overflow:auto\"><hr style=margin-top:900px></div>"
                 "<hr id=middle style=margin:3000px>');"
                 "pane.addEventListener('scroll', () => add('Scrolled.'), {once: true});"
                 "new IntersectionObserver(([seen], self) => seen.isIntersecting && (self.disconnect(),"
                 "import('/chunk' + '.js'))).observe(middle)")},
        {"/chunk.js", .body = "add('Seen.')"},
        {"/storage", .body = APP("indexedDB.open('db').onsuccess = () =>"
                                 "add(`Fresh: ${localStorage.length + sessionStorage.length}${name}.`)")},
        {"/gone", .body = APP("location.href = '/tar' + 'get'")},
        {"/worker", .body = APP("new Worker('/work' + '.js').onmessage = event => add(event.data)")},
        {"/work.js", .body = "fetch('/late').then(reply => reply.text()).then(postMessage)"});
    struct test_crawl *crawl = RENDER(site_url(site, "/"));
    ASSERT_STR(site_paths(site),
               "/ /chunk.js /frames /gone /in/beside /in/frame /late /lazy /made.png /made.woff2 "
               "/popup /shadow /storage /target /timers /work.js /worker");
    ASSERT_STR(scripted_text(crawl, site_url(site, "/timers")), "Ticked.\n\nLate.\n");
    ASSERT_STR(scripted_text(crawl, site_url(site, "/frames")), "Before.\n\nFramed. x\n\nWritten.\n");
    ASSERT_STR(scripted_text(crawl, site_url(site, "/shadow")), "First. Slotted. Last.\n");
    ASSERT_CONTAINS(scripted_text(crawl, site_url(site, "/lazy")), "Seen.");
    ASSERT_CONTAINS(scripted_text(crawl, site_url(site, "/lazy")), "Scrolled.");
    ASSERT_STR(scripted_text(crawl, site_url(site, "/storage")), "Fresh: 0.\n");
    ASSERT_STR(scripted_text(crawl, site_url(site, "/worker")), "Late.\n");
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(a_list_that_watches_its_end_is_read_to_its_last_batch)
{
    namespace_enter_network();
    struct site *site =
        SITE({"/", .body = APP("let batches = 0;"
                               "new IntersectionObserver(([end]) => end.isIntersecting && batches < 12 &&"
                               "get('/more').then(() => add(`<hr style=height:2000px>Batch ${++batches}.`)))"
                               ".observe(document.body.appendChild(document.createElement('hr')))")},
             {"/more", .body = ""});
    ASSERT_CONTAINS(scripted_text(RENDER(site_url(site, "/")), site_url(site, "/")), "Batch 12.");
}

/* Each takes seconds, and only then calls done(). */
#define FADE(clock, next)                                                           \
    "const start = " clock ", step = time => (box.style.opacity = Math.min((" clock \
    " - start) / 3000, 1)) < 1 ? " next " : done();" next
#define ANIMATED(script)                                                   \
    "<style>@keyframes fade { to { opacity: 0 } }</style><hr id=box>" APP( \
        "add('Loading, please wait.');"                                    \
        "const done = () => document.querySelector('main').innerHTML = 'Done.';" script)

static const char *const animations[] = {
    ANIMATED(FADE("Date.now()", "requestAnimationFrame(step)")),
    ANIMATED(FADE("new Date", "setTimeout(step, 13)")),
    ANIMATED("let start; requestAnimationFrame(function step(time) {"
             "time - (start ?\?= time) < 3000 ? requestAnimationFrame(step) : done() })"),
    ANIMATED("setTimeout(() => {" FADE("performance.now()", "requestAnimationFrame(step)") "}, 5000)"),
    ANIMATED("box.style.animation = 'fade 2s 2s'; box.onanimationend = done"),
    ANIMATED("box.offsetTop; box.style = 'transition: 4s; opacity: 0'; box.ontransitionend = done"),
    ANIMATED("box.animate([], 4000).onfinish = () => box.animate({opacity: 0}, 4000).finished.then(done)"),
    ANIMATED("document.body.appendChild(document.createElement('div')).attachShadow({mode: 'closed'})"
             ".appendChild(box).animate({opacity: 0}, 4000).onfinish = done"),
    /* Endless ones hold up neither the page nor its other timers. */
    ANIMATED("box.style.animation = 'fade 1s infinite';"
             "(function slide() { box.animate({width: 0}, 500).onfinish = slide })();"
             "(function spin() { box.style.rotate = Date.now() + 'deg'; requestAnimationFrame(spin) })();"
             "let ticks = 0; setInterval(() => ++ticks == 3 && done(), 1000)"),
    ANIMATED("done(); cancelAnimationFrame(requestAnimationFrame(() => add('Cancelled.')))"),
};

TEST(animations_are_run_to_their_end)
{
    namespace_enter_network();
    struct site_route routes[COUNT_OF(animations) + 2] = {{.path = "/"}};
    struct buf front = {0};
    for (size_t i = 0; i < COUNT_OF(animations); i++) {
        routes[i + 1] = (struct site_route){scratch_printf("/%zu", i), .body = animations[i]};
        buf_printf(&front, "<a href=%zu></a>", i);
    }
    routes[0].body = scratch_take(&front).ptr;
    struct site *site = site_start((struct site_plan){.routes = routes});
    struct test_crawl *crawl = RENDER(site_url(site, "/"));
    for (size_t i = 0; i < COUNT_OF(animations); i++) {
        const char *url = site_url(site, scratch_printf("/%zu", i));
        ck_assert_msg(str_equal(scripted_text(crawl, url), STR("Done.\n")), "animation %zu has not ended", i);
        ASSERT_CONTAINS(scripted_why(crawl, url), "yes, since");
    }
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "cat", "--rendered", site_url(site, "/0"))->out, "opacity: 1;");
}

TEST(a_page_that_waits_for_images_goes_on)
{
    namespace_enter_network();
    struct site *site = SITE(
        {"/", .body = APP(
                  "const loaded = listen => new Promise(done => {"
                  "  const image = new Image; listen(image, done); image.src = '/pre' + 'load.png' });"
                  "loaded((image, done) => image.onload = done)"
                  ".then(() => loaded((image, done) => image.addEventListener('load', done)))"
                  ".then(() => loaded((image, done) => image.decode().then(done)))"
                  ".then(() => add(`<img src=/shown.png onload=\"add('Loaded.')\">`));"
                  "const camera = new Image; (camera.onload = () => camera.src = '/' + Math.random())()")});
    struct test_crawl *crawl = RENDER(site_url(site, "/"));
    ASSERT_STR(scripted_text(crawl, site_url(site, "/")), "Loaded.\n");
    ASSERT_CONTAINS(scripted_why(crawl, site_url(site, "/")), "yes, since");
    ASSERT_STR(site_paths(site), "/ /shown.png");
}

/* The request begins in a frame, and so in the middle of a step. */
TEST(a_time_out_does_not_expire_while_its_request_is_open)
{
    namespace_enter_network();
    struct site *site =
        SITE({"/", .body = APP("const limit = setTimeout(() => add('Gave up.'), 4000), load = () => "
                               "import('/slow' + '.js').then(() => { clearTimeout(limit); add('Built.') });"
                               "setTimeout(() => requestAnimationFrame(load), 1000)")},
             {"/slow.js", .body = "export {}", .delay = SECOND / 2});
    ASSERT_STR(scripted_text(RENDER(site_url(site, "/")), site_url(site, "/")), "Built.\n");
}

TEST(a_pages_habits_do_not_get_in_the_way)
{
    namespace_enter_network();
    struct site *site = SITE(
        {"/", .body = "<a href=names></a><a href=strict></a><a href=japanese></a><a href=rewritten></a><a "
                      "href=greedy></a><a href=impatient></a>"},
        {"/names",
         .body = "<form><input name=attributes><input name=childNodes><input name=matches></form>" APP(
             "class Node {} var URL = 1; Array.from = Array.prototype.toJSON = Promise = null; "
             "add('Built.')")},
        {"/strict",
         .headers = "Content-Security-Policy: default-src 'self'; require-trusted-types-for 'script'\r\n",
         .body = "<p><script src=strict.js></script>"},
        {"/strict.js", .body = "setTimeout(() => document.querySelector('p').append('Built.'), 2000)"},
        {"/japanese", .type = "text/html; charset=shift_jis", .body = APP("add('\x93\xfa\x96\x7b')")},
        {"/rewritten",
         .body = APP("onload = () => setTimeout(() => { document.write('<p>Built.'); document.close() })")},
        {"/greedy",
         .body = APP("const kept = []; try { while (kept.length < 9) kept.push(new ArrayBuffer(2 ** 29)) }"
                     "catch { add('Built.') }")},
        {"/impatient", .body = APP("const stop = new AbortController; setTimeout(() => stop.abort(), 300);"
                                   "get('/slow', {signal: stop.signal}).then(add)")},
        {"/slow", .type = "text/plain", .body = "Built.", .delay = SECOND});
    struct test_crawl *crawl = RENDER(site_url(site, "/"));
    for (const char *const *path = ARGS("/names", "/strict", "/rewritten", "/greedy", "/impatient"); *path;
         path++)
        ck_assert_msg(str_equal(scripted_text(crawl, site_url(site, *path)), STR("Built.\n")), "%s: %.*s",
                      *path, STR_ARG(scripted_why(crawl, site_url(site, *path))));
    ASSERT_STR(scripted_text(crawl, site_url(site, "/japanese")), "日本\n");
}

static void echo(struct exchange *exchange, const struct visit *visit)
{
    exchange_reply(exchange, (struct site_route){.type = "text/plain",
                                                 .headers = "Access-Control-Allow-Origin: *\r\n",
                                                 .bytes = visit->body});
}

#define POSTS                                                                                                \
    APP("const post = (url, body, method = 'POST') =>"                                                       \
        "  get(url, {method, body, headers: {'Content-Type': 'application/json'}}).then(add, () => "         \
        "add('No.'));"                                                                                       \
        "const ask = query => JSON.stringify({query});"                                                      \
        "post('/api', ask('{a}')).then(() => post('/api', ask('{b}'))).then(() => post('/api', ask('{a}')))" \
        ".then(() => post('{2}/api', ask('{c}'))).then(() => post('/api', ask('mutation {d}')))"             \
        ".then(() => post('/api', '', 'DELETE'));"                                                           \
        "navigator.sendBeacon('/beacon', 'x'); add('<form method=post action=/form></form>'); "              \
        "document.forms[0].submit()")

static const struct {
    const char *option, *text;
    int requests;
} posting[] = {
    {"--render-post=none", "No.\n\nNo.\n\nNo.\n\nNo.\n\nNo.\n\nNo.\n", 0},
    {"--render-post=queries",
     "{\"query\":\"{a}\"}\n\n{\"query\":\"{b}\"}\n\n{\"query\":\"{a}\"}\n\n{\"query\":\"{c}\"}\n\nNo.\n\nNo."
     "\n",
     3},
    {"--render-post=all",
     "{\"query\":\"{a}\"}\n\n{\"query\":\"{b}\"}\n\n{\"query\":\"{a}\"}\n\n{\"query\":\"{c}\"}\n\n"
     "{\"query\":\"mutation {d}\"}\n\nNo.\n",
     4},
};

TEST_ROWS(scripts_post_only_what_is_allowed, COUNT_OF(posting))
{
    namespace_enter_network();
    struct site *site =
        site_start((struct site_plan){ROUTES({"/", .body = POSTS}, {"/api", .answer = echo}), .hosts = 2});
    struct test_crawl *crawl = RENDER(posting[_i].option, site_url(site, "/"));
    ASSERT_STR(scripted_text(crawl, site_url(site, "/")), posting[_i].text);
    ck_assert_int_eq(site_hits(site, "/api"), posting[_i].requests);
    for (int i = 0; i < posting[_i].requests; i++)
        ck_assert(str_starts(site_visit(site, "/api", i)->head, STR("POST ")));
    ck_assert_int_eq(site_hits(site, "/form") + site_hits(site, "/beacon"), 0);
    ASSERT_CONTAINS(scripted_why(crawl, site_url(site, "/")), " failed");
    COMMAND(crawl, EXIT_DONE, "check");
}

static void negotiate(struct exchange *exchange, const struct visit *visit)
{
    bool wants_data = str_starts(visit_header(visit, "Accept"), STR("application/json"));
    exchange_reply(exchange, (struct site_route){.type = wants_data ? "application/json" : "text/html",
                                                 .headers = "Vary: Accept\r\n",
                                                 .body = wants_data ? "[1]" : "<p>The page."});
}

TEST(one_url_has_an_answer_for_a_script_and_one_for_a_link)
{
    namespace_enter_network();
    struct site *site =
        SITE({"/", .body = "<a href=early></a>" APP(
                       "const data = url => get(url, {headers: {Accept: 'application/json'}}).then(add);"
                       "data('/early').then(() => data('/late')).then(() => add(link('late')))")},
             {"/early", .answer = negotiate}, {"/late", .answer = negotiate});
    struct test_crawl *crawl = RENDER(site_url(site, "/"));
    ASSERT_STR(scripted_text(crawl, site_url(site, "/")), "[1]\n\n[1]\n\nlink\n");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/early")), "<p>The page.");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/late")), "<p>The page.");
}

/* Sessions are numbered, and each serves two requests of the API. */
struct members {
    _Atomic int session, served;
};

static void log_in(struct exchange *exchange, const struct visit *visit)
{
    struct members *members = exchange_context(exchange);
    struct site_route reply = {
        .body = "<form method=post><input name=name><input type=password name=pass></form>"};
    if (str_equal(visit->body, STR("name=ada&pass=s3cret"))) {
        members->served = 0;
        reply = (struct site_route){.location = "/",
                                    .headers = scratch_printf("Set-Cookie: id=%d; HttpOnly; Secure\r\n"
                                                              "Set-Cookie: csrf=t0ken\r\n",
                                                              ++members->session)};
    }
    exchange_reply(exchange, reply);
}

static void serve_member(struct exchange *exchange, const struct visit *visit)
{
    struct members *members = exchange_context(exchange);
    bool is_member = str_find(visit_header(visit, "Cookie"),
                              str_of(scratch_printf("id=%d", members->session))) != STR_NONE &&
                     str_equal(visit_header(visit, "X-Token"), STR("csrf=t0ken")) && members->served++ < 2;
    exchange_reply(exchange, (struct site_route){.status = is_member ? 200 : 401,
                                                 .type = "text/plain",
                                                 .body = is_member ? "Private." : "Who?"});
}

TEST(a_login_holds_for_scripts_over_https)
{
    static struct members members;
    namespace_enter_network();
    struct site *site = site_start((struct site_plan){
        ROUTES({"/login", .answer = log_in, .context = &members},
               {"/api/*", .answer = serve_member, .context = &members},
               {"/",
                .body = APP("(async () => { for (const n of [1, 2, 3])"
                            "  add(await get('/api/' + n, {headers: {'X-Token': document.cookie}}));"
                            "await get('/logout').catch(() => add(`Stayed on ${location.protocol}`)) })()")}),
        .tls = true});
    struct test_crawl *crawl = RENDER("--login", site_url(site, "/login"), "--user=ada", "--password=s3cret",
                                      "--ca-certificate", site_certificate(), site_url(site, "/"));
    ASSERT_STR(scripted_text(crawl, site_url(site, "/")),
               "Private.\n\nPrivate.\n\nPrivate.\n\nStayed on https:\n");
    ck_assert_int_eq(members.session, 2);
    ck_assert_int_eq(site_hits(site, "/logout"), 0);
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/logout")), "skipped action");
    COMMAND(crawl, EXIT_DONE, "export", "--out=all.warc");
    ASSERT_CONTAINS(scratch_read(scratch_path("all.warc")), "Private.");
    ASSERT_LACKS(scratch_read(scratch_path("all.warc")), "t0ken");
}

static void answer_by_key(struct exchange *exchange, const struct visit *visit)
{
    exchange_reply(
        exchange,
        (struct site_route){.type = "text/javascript",
                            .body = visit_header(visit, "X-Key").len ? "add('Private.')" : "add('Public.')"});
}

TEST(another_sites_script_gets_none_of_the_users_secrets)
{
    namespace_enter_network();
    struct site *site = site_start((struct site_plan){
        ROUTES(
            {"/", .body = APP(
                      "get('{1}/api/' + location.hostname).then(add);"
                      "document.head.appendChild(document.createElement('script')).src = '{1}/js' + 'onp'")},
            {"/jsonp", .answer = answer_by_key}, {"/api/*", .answer = echo}),
        .hosts = 2});
    struct test_crawl *crawl = RENDER("--header=X-Key: k3y", site_url(site, "/"), site_url(site, "{2}/"));
    ASSERT_STR(scripted_text(crawl, site_url(site, "/")), "Private.\n");
    ASSERT_STR(scripted_text(crawl, site_url(site, "{2}/")), "Public.\n");
    ASSERT_STR(visit_header(site_visit(site, "/api/127.0.0.1", 0), "X-Key"), "k3y");
    ASSERT_STR(visit_header(site_visit(site, "/api/127.0.0.2", 0), "X-Key"), "");
}

TEST(a_post_that_the_rules_refused_does_not_become_a_get_when_they_change)
{
    namespace_enter_network();
    struct site *site =
        SITE({"/", .body = APP("get('/a' + 'pi', {method: 'POST', body: 'Sent.'}).then(add)")},
             {"/api", .answer = echo});
    struct test_crawl *crawl = RENDER("--render-post=all", "--exclude=/api", site_url(site, "/"));
    CRAWL_TO_END(crawl, EXIT_DONE, "--exclude=", "--render-timeout=1h");
    ASSERT_STR(scripted_text(crawl, site_url(site, "/")), "Sent.\n");
    ASSERT_STR(site_paths(site), "/ /api");
}

TEST(limits_and_patterns_leave_a_page_what_it_needs)
{
    namespace_enter_network();
    struct site *site = SITE({"/app/*", .body = "<script src=/lib.js></script>" APP(
                                            "get(api).then(say => add(say + link('app/' + say)))")},
                             {"/lib.js", .body = "api = '/api' + location.pathname"},
                             {"/api/app/", .type = "text/plain", .body = "second"},
                             {"/api/app/second", .type = "text/plain", .body = "third"});
    struct test_crawl *crawl =
        RENDER("--max-pages=1", "--include=/app/\\w*$", "--exclude=third", site_url(site, "/app/"));
    ASSERT_STR(site_paths(site), "/api/app/ /app/ /lib.js");
    ASSERT_CONTAINS(scripted_text(crawl, site_url(site, "/app/")), "second");
    CRAWL_TO_END(crawl, EXIT_DONE, "--max-pages=none");
    ASSERT_STR(site_paths(site), "/api/app/ /api/app/second /app/ /app/second /lib.js");
}

TEST(a_cluster_waits_for_its_renderers)
{
    namespace_enter_network();
    struct cluster *cluster = cluster_new(cluster_start_server(cluster_new_server("")), 2);
    struct site *site = site_start((struct site_plan){.hosts = CLUSTER_HOSTS});
    const char *first = cluster_host_of(cluster, 1), *second = cluster_host_of(cluster, 2);
    site_set_routes(
        site,
        ROUTES({"/", .body = scratch_printf("<main></main><script src=%s/lib.js></script>", second)},
               {"/lib.js", .body = scratch_printf("document.write(`<a href=%s/there>Here.</a>`)", second)},
               {"/there", .body = APP("add('There.')")}));
    const char *seed = site_url(site, scratch_printf("%s/", first));
    cluster_wait(CLUSTER_START(cluster, "--render=auto", "--renderers=1", "--scope=any", seed), EXIT_DONE);
    ASSERT_STR(scripted_text(cluster->node[1], seed), "Here.\n");
    ASSERT_STR(scripted_text(cluster->node[2], site_url(site, scratch_printf("%s/there", second))),
               "There.\n");
    COMMAND(cluster->node[1], EXIT_DONE, "check");
    COMMAND(cluster->node[2], EXIT_DONE, "check");
}
