#include "cluster/nats.h"

#include <stdio.h>

enum { CONNECT_MS = 2000, REQUEST_MS = 3000, REDELIVERY_MS = 20000, MOST_UNACKNOWLEDGED = 256 };

static const char *const stream_words[JET_STREAMS] = {"log", "board"};

struct name {
    char text[128];
};

static struct name stream_name(const struct jet *jet, enum jet_stream stream)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "ringcrawl-%s-%s", jet->name, stream_words[stream]);
    return name;
}

static struct name subject(const struct jet *jet, struct topic topic)
{
    struct name name;
    snprintf(name.text, sizeof name.text, topic.node ? "ringcrawl.%s.%s.%s.%u" : "ringcrawl.%s.%s.%s",
             jet->name, stream_words[topic.stream], topic.word, topic.node);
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

static bool check(struct jet *jet, natsStatus status, jsErrCode code)
{
    if (status == NATS_OK)
        return true;
    if (code)
        return error_set(&jet->error, "JetStream says: %s", detail(status));
    if (status == NATS_NO_RESPONDERS)
        return error_set(&jet->error, "JetStream does not answer; nats-server needs -js");
    if (status == NATS_TIMEOUT)
        return error_set(&jet->error, "NATS does not answer");
    return error_set(&jet->error, "NATS is out of reach: %s", natsStatus_GetText(status));
}

static bool check_connection(struct jet *jet, natsStatus status)
{
    jet->is_hopeless = true;
    switch (status) {
    case NATS_CONNECTION_AUTH_FAILED:
    case NATS_NOT_PERMITTED:
        return error_set(&jet->error, "NATS refuses this login; give USER:PASSWORD@ or TOKEN@ in --cluster, "
                                      "or --cluster-credentials");
    case NATS_SSL_ERROR:
        return error_set(&jet->error,
                         "TLS to NATS failed (%s); see --cluster-ca-certificate and --cluster-certificate",
                         detail(status));
    case NATS_SECURE_CONNECTION_WANTED:
        return error_set(&jet->error, "the NATS server has no TLS; give it a certificate, or use nats://");
    default:
        jet->is_hopeless = false;
        return check(jet, status, 0);
    }
}

static bool wants_tls(const struct options *options)
{
    bool wanted = options->cluster_ca_certificate || options->cluster_certificate;
    for (size_t i = 0; i < options->cluster.servers.count; i++)
        wanted |= str_starts(str_of(options->cluster.servers.items[i]), STR("tls:"));
    return wanted;
}

/* The next call on the jet fails, and says why. */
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

bool jet_open(struct jet *jet, const struct options *options)
{
    *jet = (struct jet){0};
    str_copy_to(jet->name, sizeof jet->name, str_of(options->cluster.name));
    natsOptions *nats = NULL;
    natsStatus status = natsOptions_Create(&nats);
    if (!status)
        status = configure(nats, options);
    if (!status)
        status = natsConnection_Connect(&jet->connection, nats);
    if (!status)
        status = natsConnection_JetStream(&jet->jetstream, jet->connection, &(jsOptions){.Wait = REQUEST_MS});
    natsOptions_Destroy(nats);
    return check_connection(jet, status);
}

void jet_close(struct jet *jet)
{
    natsMsg_Destroy(jet->message);
    natsConnection_Close(jet->connection); /* first, so that nothing below waits for the server */
    natsSubscription_Destroy(jet->inbox);
    jsCtx_Destroy(jet->jetstream);
    natsConnection_Destroy(jet->connection);
    *jet = (struct jet){jet->error, .is_hopeless = jet->is_hopeless};
}

void jet_end(void)
{
    nats_CloseAndWait(CONNECT_MS);
}

static bool find_stream(struct jet *jet, enum jet_stream stream, bool may_make, int64_t replicas)
{
    struct name name = stream_name(jet, stream), subjects = subject(jet, (struct topic){stream, ">", 0});
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name.text;
    config.Subjects = (const char *[]){subjects.text};
    config.SubjectsLen = 1;
    config.Replicas = replicas;
    config.MaxMsgsPerSubject = stream == JET_BOARD ? 1 : -1;
    config.Discard = stream == JET_BOARD ? js_DiscardOld : js_DiscardNew; /* a full log holds senders up */

    jsStreamInfo *info = NULL;
    jsErrCode code = 0;
    natsStatus status = js_GetStreamInfo(&info, jet->jetstream, name.text, NULL, &code);
    if (status == NATS_NOT_FOUND && !may_make)
        return error_set(&jet->error, "NATS has no stream %s; start it on the storage that it had",
                         name.text);
    if (status == NATS_NOT_FOUND) {
        status = js_AddStream(NULL, jet->jetstream, &config, NULL, &code);
    } else if (status == NATS_OK && replicas > 1 && !(info->Cluster && info->Cluster->Name)) {
        code = JSStreamReplicasNotSupportedErr; /* it would accept the update, and keep one copy */
    } else if (status == NATS_OK && info->Config->Replicas < replicas) {
        info->Config->Replicas = replicas;
        status = js_UpdateStream(NULL, jet->jetstream, info->Config, NULL, &code);
    }
    jsStreamInfo_Destroy(info);
    jet->is_hopeless = code == JSStreamReplicasNotSupportedErr;
    if (jet->is_hopeless)
        return error_set(&jet->error, "this NATS server stands alone; use --cluster-replicas 1");
    return check(jet, status, code);
}

bool jet_find_streams(struct jet *jet, bool may_make, int64_t replicas)
{
    return find_stream(jet, JET_LOG, may_make, replicas) && find_stream(jet, JET_BOARD, may_make, replicas);
}

static bool publish(struct jet *jet, struct topic topic, struct str bytes, jsPubOptions *terms,
                    uint64_t *sequence)
{
    jsPubAck *receipt = NULL;
    jsErrCode code = 0;
    natsStatus status = js_Publish(&receipt, jet->jetstream, subject(jet, topic).text, bytes.ptr,
                                   (int)bytes.len, terms, &code);
    if (status == NATS_OK)
        *sequence = receipt->Sequence;
    jsPubAck_Destroy(receipt);
    return check(jet, status, code);
}

bool jet_publish(struct jet *jet, struct topic topic, struct str bytes, uint64_t *sequence)
{
    return publish(jet, topic, bytes, NULL, sequence);
}

bool jet_replace(struct jet *jet, struct topic topic, struct str bytes, uint64_t *sequence)
{
    jsPubOptions terms = {.ExpectLastSubjectSeq = *sequence, .ExpectNoMessage = !*sequence};
    return publish(jet, topic, bytes, &terms, sequence);
}

static struct str bytes_of(const natsMsg *message)
{
    return (struct str){natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message)};
}

bool jet_latest(struct jet *jet, struct topic topic, struct buf *bytes, uint64_t *sequence)
{
    natsMsg *message = NULL;
    jsErrCode code = 0;
    natsStatus status = js_GetLastMsg(&message, jet->jetstream, stream_name(jet, topic.stream).text,
                                      subject(jet, topic).text, NULL, &code);
    *sequence = natsMsg_GetSequence(message);
    if (bytes) {
        bytes->len = 0;
        buf_add(bytes, bytes_of(message));
    }
    natsMsg_Destroy(message);
    return code == JSNoMessageFoundErr || check(jet, status, code);
}

bool jet_log_end(struct jet *jet, uint64_t *sequence)
{
    jsStreamInfo *info = NULL;
    jsErrCode code = 0;
    natsStatus status = js_GetStreamInfo(&info, jet->jetstream, stream_name(jet, JET_LOG).text, NULL, &code);
    *sequence = info ? info->State.LastSeq : 0;
    jsStreamInfo_Destroy(info);
    return check(jet, status, code);
}

/* The consumer is not durable. The store knows better what it has: after a kill there is no redelivery to
 * wait for, and an empty or restored directory gets just what it lacks. */
bool jet_listen(struct jet *jet, struct topic topic, uint64_t sequence)
{
    struct name stream = stream_name(jet, topic.stream);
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
        js_SubscribeSync(&jet->inbox, jet->jetstream, subject(jet, topic).text, NULL, &terms, &code);
    return check(jet, status, code);
}

bool jet_receive(struct jet *jet, int64_t patience, struct str *bytes, uint64_t *sequence)
{
    natsMsg *message = NULL;
    jsMsgMetaData *about = NULL;
    *sequence = 0;
    natsStatus status = natsSubscription_NextMsg(&message, jet->inbox, patience / MILLISECOND);
    if (status != NATS_OK)
        return status == NATS_TIMEOUT || check(jet, status, 0);
    natsMsg_Destroy(jet->message);
    jet->message = message;
    if (!check(jet, natsMsg_GetMetaData(&about, message), 0))
        return false;
    bool is_next = about->Sequence.Consumer == ++jet->delivered;
    *sequence = about->Sequence.Stream;
    *bytes = bytes_of(message);
    jsMsgMetaData_Destroy(about);
    return is_next || error_set(&jet->error, "a message from NATS went astray");
}

bool jet_acknowledge(struct jet *jet)
{
    return check(jet, natsMsg_Ack(jet->message, NULL), 0);
}

bool jet_check_inbox(struct jet *jet)
{
    jsConsumerInfo *info = NULL;
    jsErrCode code = 0;
    natsStatus status = natsSubscription_GetConsumerInfo(&info, jet->inbox, NULL, &code);
    jsConsumerInfo_Destroy(info);
    return check(jet, status, code);
}
