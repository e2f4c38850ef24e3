/* reply - read a request's parameters, and send its reply with the headers that every reply has. */
#pragma once

#include "cli/serve/server.h"

enum { HTTP_UNAUTHORIZED = 401, HTTP_FORBIDDEN = 403, HTTP_CONFLICT = 409 };

/* A parameter of the query, or empty if it is absent. */
struct str reply_parameter(const struct call *call, const char *name);

/* Leaves `*value` alone if it is absent. If it is no number, this replies and returns false. */
bool reply_needs_number(const struct call *call, const char *name, uint64_t *value);

void reply_send(struct evhttp_request *http, int status, const char *type, struct str body);

/* Frees `json`. */
void reply_json(struct evhttp_request *http, struct buf *json);

/* As {"error": message}. */
void reply_error(struct evhttp_request *http, int status, const char *format, ...) PRINTF_LIKE(3, 4);

/* Replies with the job's JSON once it is done, or with its error. The plan needs no `done`. */
void reply_by_job(const struct call *call, struct job_plan plan);

/* Replies at once, with what report_get() has. */
void reply_by_report(const struct call *call, struct report_cache *cache, job_work *scan);

/* The same with a page of one of the report's lists, which the parameters list, from and count choose.
 * `names` ends with NULL, and its first is the default. */
void reply_by_listing(const struct call *call, struct report_cache *cache, job_work *scan,
                      const char *const *names);
