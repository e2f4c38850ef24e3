#include "conf/input/config_file.h"

#include "tests/support/test.h"

/* The settings, or the message without the file's name. */
static struct str read_config(const char *contents)
{
    struct settings settings = {0};
    struct error error;
    struct buf out = {0};
    const char *path = scratch_write("conf", str_of(contents));
    if (config_file_read(path, &settings, &error))
        settings_describe(&settings, &out);
    else
        buf_add(&out, str_of(error.text + strlen(path)));
    settings_free(&settings);
    return scratch_take(&out);
}

static const char *const files[][2] = {
    {"Option,Value\ndelay,1,,\n,,\ninsecure,on\n[host a.test],\nexclude,\"a{1,2} #\"\"\"",
     "delay=1 insecure=on [a.test]exclude=a{1,2} #\""},
    {"sep=;\n\"# mine\";\n\"delay\";\"1\"\ninsecure;off", "delay=1 insecure=off"},
    {"delay\t1 # slow\nretries\t=\t2\ninsecure\t# why", "delay=1 retries=2 insecure=on"},
    {"\"delay\" = \"1\"\n\"exclude = a,b\"\ninclude = [a],\ninsecure ;why",
     "delay=1 exclude=a,b include=[a], insecure=on"},
    {"insecure;no check\ndelay = 1.125", "insecure=on delay=1.125"},
    {"delay = 0.250\ntimeout = 1.25\nmax-time = 1000.500", "delay=0.250 timeout=1.25 max-time=1000.500"},
};

TEST_ROWS(reads_settings_as_people_save_them, COUNT_OF(files))
{
    ASSERT_STR(read_config(files[_i][0]), files[_i][1]);
}

static const char *const doubts[][2] = {
    {"max-page-size = 2.000", ":1: max-page-size: \"2.000\" is ambiguous"},
    {"max-bytes = 1.500 MB", "is ambiguous"},
    {"delay,1\ninsecure,", ":2: insecure: the cell after the name is empty"},
    {"max-bytes = 1.5", "is not a size"},
    {"delay,0,5", "put the value in quotes"},
    {"password,s3cret,s3cret", "put the value in quotes"},
    {"user-agent ; none yet", "expected user-agent = VALUE"},
    {"\"delay = 1", "expected NAME = VALUE"},
};

TEST_ROWS(refuses_what_could_be_read_in_two_routes, COUNT_OF(doubts))
{
    struct str message = read_config(doubts[_i][0]);
    ASSERT_CONTAINS(message, doubts[_i][1]);
    ASSERT_LACKS(message, "s3cret");
}
