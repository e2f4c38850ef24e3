#include "cluster/nats.h"

#include <stdio.h>

enum { CONNECT_MS = 2000, REQUEST_MS = 3000, REDELIVERY_MS = 20000, MOST_UNACKNOWLEDGED = 256 };

static const char *const stream_words[NATS_STREAMS] = {"log", "board"};

struct name {
    char text[128];
};

static struct name stream_name(const struct nats *nats, enum nats_stream stream)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "ringcrawl-%s-%s", nats->name, stream_words[stream]);
    return name;
}

static struct name subject(const struct nats *nats, struct topic topic)
{
    struct name name;
    snprintf(name.text, sizeof name.text, topic.node ? "ringcrawl.%s.%s.%s.%u" : "ringcrawl.%s.%s.%s",
             nats->name, stream_words[topic.stream], topic.word, topic.node);
    return name;
}

/* libnats' own text, without the "(file.c:12): " before it. Some of its texts quote the server's URL, so
 * this is only for those of JetStream and of TLS. */
static const char *detail(natsStatus status)
{
    const char *text = nats_GetLastError(NULL);
    const char *after_place = text ? strstr(text, "): ") : NULL;
    return after_place ? after_place + 3 : natsStatus_GetText(status);
}

static bool check(struct nats *nats, natsStatus status, jsErrCode code)
{
    if (status == NATS_OK)
        return true;
    if (code)
        return error_set(&nats->error, "JetStream says: %s", detail(status));
    if (status == NATS_NO_RESPONDERS)
        return error_set(&nats->error, "JetStream does not answer; nats-server needs -js");
    if (status == NATS_TIMEOUT)
        return error_set(&nats->error, "NATS does not answer");
    return error_set(&nats->error, "NATS is out of reach: %s", natsStatus_GetText(status));
}

static bool check_connection(struct nats *nats, natsStatus status)
{
    nats->is_hopeless = true;
    switch (status) {
    case NATS_CONNECTION_AUTH_FAILED:
    case NATS_NOT_PERMITTED:
        return error_set(&nats->error, "NATS refuses this login; give USER:PASSWORD@ or TOKEN@ in --cluster, "
                                       "or --cluster-credentials");
    case NATS_SSL_ERROR:
        return error_set(&nats->error,
                         "TLS to NATS failed (%s); see --cluster-ca-certificate and --cluster-certificate",
                         detail(status));
    case NATS_SECURE_CONNECTION_WANTED:
        return error_set(&nats->error, "the NATS server has no TLS; give it a certificate, or use nats://");
    default:
        nats->is_hopeless = false;
        return check(nats, status, 0);
    }
}

static bool wants_tls(const struct options *options)
{
    bool wanted = options->cluster_ca_certificate || options->cluster_certificate;
    for (size_t i = 0; i < options->cluster.servers.count; i++)
        wanted |= str_starts(str_of(options->cluster.servers.items[i]), STR("tls:"));
    return wanted;
}

/* The next call on the connection fails, and says why. */
static void ignore_error(natsConnection *connection, natsSubscription *inbox, natsStatus status,
                         void *context)
{
    (void)connection, (void)inbox, (void)status, (void)context;
}

static natsStatus configure(natsOptions *nats, const struct options *options)
{
    const struct texts *servers = &options->cluster.servers;
    natsOptions_SetName(nats, "ringcrawl");
    natsOptions_SetAllowReconnect(nats, false);
    natsOptions_SetSendAsap(nats, true);
    natsOptions_SetTimeout(nats, CONNECT_MS);
    natsOptions_SetWriteDeadline(nats, REQUEST_MS);
    natsOptions_SetErrorHandler(nats, ignore_error, NULL);
    natsStatus status = natsOptions_SetServers(nats, servers->items, (int)servers->count);
    if (!status && wants_tls(options))
        status = natsOptions_SetSecure(nats, true);
    if (!status && options->cluster_ca_certificate)
        status = natsOptions_LoadCATrustedCertificates(nats, options->cluster_ca_certificate);
    if (!status && options->cluster_certificate)
        status = natsOptions_LoadCertificatesChain(nats, options->cluster_certificate, options->cluster_key);
    if (!status && options->cluster_credentials)
        status = natsOptions_SetUserCredentialsFromFiles(nats, options->cluster_credentials, NULL);
    return status;
}

bool nats_open(struct nats *nats, const struct options *options)
{
    *nats = (struct nats){0};
    str_copy_to(nats->name, sizeof nats->name, str_of(options->cluster.name));
    natsOptions *settings = NULL;
    natsStatus status = natsOptions_Create(&settings);
    if (!status)
        status = configure(settings, options);
    if (!status)
        status = natsConnection_Connect(&nats->connection, settings);
    if (!status)
        status =
            natsConnection_JetStream(&nats->jetstream, nats->connection, &(jsOptions){.Wait = REQUEST_MS});
    natsOptions_Destroy(settings);
    return check_connection(nats, status);
}

void nats_close(struct nats *nats)
{
    natsMsg_Destroy(nats->message);
    natsConnection_Close(nats->connection); /* first, so that nothing below waits for the server */
    natsSubscription_Destroy(nats->inbox);
    jsCtx_Destroy(nats->jetstream);
    natsConnection_Destroy(nats->connection);
    *nats = (struct nats){nats->error, .is_hopeless = nats->is_hopeless};
}

void nats_end(void)
{
    nats_CloseAndWait(CONNECT_MS);
}

static bool find_stream(struct nats *nats, enum nats_stream stream, bool may_make, int64_t replicas)
{
    struct name name = stream_name(nats, stream), subjects = subject(nats, (struct topic){stream, ">", 0});
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name.text;
    config.Subjects = (const char *[]){subjects.text};
    config.SubjectsLen = 1;
    config.Replicas = replicas;
    config.MaxMsgsPerSubject = stream == NATS_BOARD ? 1 : -1;
    config.Discard = stream == NATS_BOARD ? js_DiscardOld : js_DiscardNew; /* a full log holds senders up */

    jsStreamInfo *info = NULL;
    jsErrCode code = 0;
    natsStatus status = js_GetStreamInfo(&info, nats->jetstream, name.text, NULL, &code);
    if (status == NATS_NOT_FOUND && !may_make)
        return error_set(&nats->error, "NATS has no stream %s; start it on the storage that it had",
                         name.text);
    if (status == NATS_NOT_FOUND) {
        status = js_AddStream(&info, nats->jetstream, &config, NULL, &code);
    } else if (status == NATS_OK && replicas > 1 && !(info->Cluster && info->Cluster->Name)) {
        code = JSStreamReplicasNotSupportedErr; /* it would accept the update, and keep one copy */
    } else if (status == NATS_OK && info->Config->Replicas < replicas) {
        info->Config->Replicas = replicas;
        status = js_UpdateStream(NULL, nats->jetstream, info->Config, NULL, &code);
    }
    /* nats-server 2.9 shows a stream before it has made its storage, and crashes if a message is then asked
     * for. Until the storage is there, the stream has no time of creation. */
    bool is_half_made = info && !info->Created;
    jsStreamInfo_Destroy(info);
    nats->is_hopeless = code == JSStreamReplicasNotSupportedErr;
    if (nats->is_hopeless)
        return error_set(&nats->error, "this NATS server stands alone; use --cluster-replicas 1");
    if (is_half_made)
        return error_set(&nats->error, "NATS is still making the stream %s", name.text);
    return check(nats, status, code);
}

bool nats_find_streams(struct nats *nats, bool may_make, int64_t replicas)
{
    return find_stream(nats, NATS_LOG, may_make, replicas) &&
           find_stream(nats, NATS_BOARD, may_make, replicas);
}

static bool publish(struct nats *nats, struct topic topic, struct str bytes, jsPubOptions *terms,
                    uint64_t *sequence)
{
    jsPubAck *receipt = NULL;
    jsErrCode code = 0;
    natsStatus status = js_Publish(&receipt, nats->jetstream, subject(nats, topic).text, bytes.ptr,
                                   (int)bytes.len, terms, &code);
    if (status == NATS_OK)
        *sequence = receipt->Sequence;
    jsPubAck_Destroy(receipt);
    return check(nats, status, code);
}

bool nats_publish(struct nats *nats, struct topic topic, struct str bytes, uint64_t *sequence)
{
    return publish(nats, topic, bytes, NULL, sequence);
}

bool nats_replace(struct nats *nats, struct topic topic, struct str bytes, uint64_t *sequence)
{
    jsPubOptions terms = {.ExpectLastSubjectSeq = *sequence, .ExpectNoMessage = !*sequence};
    return publish(nats, topic, bytes, &terms, sequence);
}

static struct str bytes_of(const natsMsg *message)
{
    return (struct str){natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message)};
}

bool nats_latest(struct nats *nats, struct topic topic, struct buf *bytes, uint64_t *sequence)
{
    natsMsg *message = NULL;
    jsErrCode code = 0;
    natsStatus status = js_GetLastMsg(&message, nats->jetstream, stream_name(nats, topic.stream).text,
                                      subject(nats, topic).text, NULL, &code);
    *sequence = natsMsg_GetSequence(message);
    if (bytes) {
        bytes->len = 0;
        buf_add(bytes, bytes_of(message));
    }
    natsMsg_Destroy(message);
    return code == JSNoMessageFoundErr || check(nats, status, code);
}

bool nats_log_message(struct nats *nats, uint64_t sequence, struct buf *bytes)
{
    natsMsg *message = NULL;
    jsErrCode code = 0;
    natsStatus status =
        js_GetMsg(&message, nats->jetstream, stream_name(nats, NATS_LOG).text, sequence, NULL, &code);
    buf_add(bytes, bytes_of(message));
    natsMsg_Destroy(message);
    return code == JSNoMessageFoundErr || check(nats, status, code);
}

size_t nats_largest_message(const struct nats *nats)
{
    return (size_t)natsConnection_GetMaxPayload(nats->connection);
}

bool nats_log_end(struct nats *nats, uint64_t *sequence)
{
    jsStreamInfo *info = NULL;
    jsErrCode code = 0;
    natsStatus status =
        js_GetStreamInfo(&info, nats->jetstream, stream_name(nats, NATS_LOG).text, NULL, &code);
    *sequence = info ? info->State.LastSeq : 0;
    jsStreamInfo_Destroy(info);
    return check(nats, status, code);
}

/* The consumer is not durable. The store knows better what it has: after a kill there is no redelivery to
 * wait for, and an empty or restored directory gets just what it lacks. */
bool nats_listen(struct nats *nats, struct topic topic, uint64_t sequence)
{
    struct name stream = stream_name(nats, topic.stream);
    jsSubOptions terms;
    jsSubOptions_Init(&terms);
    terms.Stream = stream.text;
    terms.Config.DeliverPolicy = js_DeliverByStartSequence;
    terms.Config.OptStartSeq = sequence + 1;
    terms.Config.AckPolicy = js_AckAll;
    terms.Config.AckWait = REDELIVERY_MS * INT64_C(1000000);
    terms.Config.MaxAckPending = MOST_UNACKNOWLEDGED;
    jsErrCode code = 0;
    natsStatus status =
        js_SubscribeSync(&nats->inbox, nats->jetstream, subject(nats, topic).text, NULL, &terms, &code);
    return check(nats, status, code);
}

bool nats_receive(struct nats *nats, int64_t patience, struct str *bytes, uint64_t *sequence)
{
    natsMsg *message = NULL;
    jsMsgMetaData *about = NULL;
    *sequence = 0;
    natsStatus status = natsSubscription_NextMsg(&message, nats->inbox, patience / MILLISECOND);
    if (status != NATS_OK)
        return status == NATS_TIMEOUT || check(nats, status, 0);
    natsMsg_Destroy(nats->message);
    nats->message = message;
    if (!check(nats, natsMsg_GetMetaData(&about, message), 0))
        return false;
    bool is_next = about->Sequence.Consumer == ++nats->delivered;
    *sequence = about->Sequence.Stream;
    *bytes = bytes_of(message);
    jsMsgMetaData_Destroy(about);
    return is_next || error_set(&nats->error, "a message from NATS went astray");
}

bool nats_acknowledge(struct nats *nats)
{
    return check(nats, natsMsg_Ack(nats->message, NULL), 0);
}

bool nats_check_inbox(struct nats *nats)
{
    jsConsumerInfo *info = NULL;
    jsErrCode code = 0;
    natsStatus status = natsSubscription_GetConsumerInfo(&info, nats->inbox, NULL, &code);
    jsConsumerInfo_Destroy(info);
    return check(nats, status, code);
}
