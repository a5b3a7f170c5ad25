BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('272003f9-7049-45f9-9a05-807e4e9340df','1',1798367591000,1798367591000,'kala');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
INSERT INTO "operation_outputs" VALUES('tg123456789-1001-1798367592',1,'act','"{\"seconds\":0.05596588899993549,\"value\":\"{\\\"text\\\":\\\"Set, and the user has been shown its time: id 1, Sun 2026-12-27T18:33 Asia/Jakarta: water the orchid\\\",\\\"failed\\\":false,\\\"untrusted\\\":false,\\\"found\\\":null,\\\"private\\\":false,\\\"facts\\\":[],\\\"handoff\\\":\\\"\\\"}\",\"halt\":null}"',NULL,NULL,1798367592695,1798367592766,'portable_json','kala',1798367592000);
INSERT INTO "operation_outputs" VALUES('tg123456789-1001-1798367592',2,'think','"{\"seconds\":0.019578977000037412,\"value\":\"{\\\"heard\\\":[],\\\"reply\\\":{\\\"message\\\":{\\\"role\\\":\\\"assistant\\\",\\\"text\\\":\\\"It is set.\\\",\\\"calls\\\":[],\\\"call_id\\\":\\\"\\\",\\\"images\\\":[],\\\"reasoning\\\":\\\"\\\",\\\"thinking_blocks\\\":[]},\\\"usage\\\":{\\\"prompt\\\":1067,\\\"completion\\\":3,\\\"usd\\\":null},\\\"model\\\":\\\"openai/fake-model\\\",\\\"cut_off\\\":false},\\\"shrinks\\\":0}\",\"halt\":null}"',NULL,NULL,1798367592783,1798367592810,'portable_json','kala',1798367592000);
INSERT INTO "operation_outputs" VALUES('tg123456789-1002-1798367592',1,'act','"{\"seconds\":0.0937306550000585,\"value\":\"{\\\"text\\\":\\\"Saved Draft.md\\\",\\\"failed\\\":false,\\\"untrusted\\\":false,\\\"found\\\":null,\\\"private\\\":false,\\\"facts\\\":[{\\\"kind\\\":\\\"wrote\\\",\\\"subject\\\":\\\"Draft.md\\\",\\\"status\\\":0}],\\\"handoff\\\":\\\"\\\"}\",\"halt\":null}"',NULL,NULL,1798367592904,1798367593008,'portable_json','kala',1798367593000);
INSERT INTO "operation_outputs" VALUES('tg123456789-1002-1798367592',2,'think','"{\"seconds\":0.018018197999936092,\"value\":\"{\\\"heard\\\":[],\\\"reply\\\":{\\\"message\\\":{\\\"role\\\":\\\"assistant\\\",\\\"text\\\":\\\"It is rewritten.\\\",\\\"calls\\\":[],\\\"call_id\\\":\\\"\\\",\\\"images\\\":[],\\\"reasoning\\\":\\\"\\\",\\\"thinking_blocks\\\":[]},\\\"usage\\\":{\\\"prompt\\\":1172,\\\"completion\\\":5,\\\"usd\\\":null},\\\"model\\\":\\\"openai/fake-model\\\",\\\"cut_off\\\":false},\\\"shrinks\\\":0}\",\"halt\":null}"',NULL,NULL,1798367593018,1798367593043,'portable_json','kala',1798367593000);
INSERT INTO "operation_outputs" VALUES('tg123456789-1003-1798367593',1,'act','"{\"seconds\":0.019533396999918295,\"value\":\"{\\\"text\\\":\\\"path: Shop.md\\\\nversion: 14e7055fb576\\\\n\\\\nA kopi susu costs Rp 22,000.\\\\n\\\",\\\"failed\\\":false,\\\"untrusted\\\":false,\\\"found\\\":null,\\\"private\\\":true,\\\"facts\\\":[{\\\"kind\\\":\\\"read\\\",\\\"subject\\\":\\\"Shop.md\\\",\\\"status\\\":0}],\\\"handoff\\\":\\\"\\\"}\",\"halt\":null}"',NULL,NULL,1798367593152,1798367593178,'portable_json','kala',1798367593000);
INSERT INTO "operation_outputs" VALUES('tg123456789-1003-1798367593',2,'think','"{\"seconds\":0.014190197999937482,\"value\":\"{\\\"heard\\\":[],\\\"reply\\\":{\\\"message\\\":{\\\"role\\\":\\\"assistant\\\",\\\"text\\\":\\\"\\\",\\\"calls\\\":[{\\\"id\\\":\\\"call_311a11a57ccd4cb3\\\",\\\"name\\\":\\\"write_note\\\",\\\"arguments\\\":\\\"{\\\\\\\"path\\\\\\\": \\\\\\\"Price.md\\\\\\\", \\\\\\\"content\\\\\\\": \\\\\\\"Rp 22,000\\\\\\\", \\\\\\\"mode\\\\\\\": \\\\\\\"append\\\\\\\"}\\\"}],\\\"call_id\\\":\\\"\\\",\\\"images\\\":[],\\\"reasoning\\\":\\\"\\\",\\\"thinking_blocks\\\":[]},\\\"usage\\\":{\\\"prompt\\\":995,\\\"completion\\\":45,\\\"usd\\\":null},\\\"model\\\":\\\"openai/fake-model\\\",\\\"cut_off\\\":false},\\\"shrinks\\\":0}\",\"halt\":null}"',NULL,NULL,1798367593186,1798367593217,'portable_json','kala',1798367593000);
INSERT INTO "operation_outputs" VALUES('tg123456789-1005-1798367593',1,'act','"{\"seconds\":0.0584294799999725,\"value\":\"{\\\"text\\\":\\\"{\\\\\\\"status\\\\\\\": \\\\\\\"started\\\\\\\", \\\\\\\"tasks\\\\\\\": [{\\\\\\\"id\\\\\\\": \\\\\\\"agent:kala:subagent:8be60655-ed3f-546a-9edf-14864bf52cc4\\\\\\\", \\\\\\\"toolsets\\\\\\\": [\\\\\\\"notes\\\\\\\", \\\\\\\"web\\\\\\\"]}, {\\\\\\\"id\\\\\\\": \\\\\\\"agent:kala:subagent:67767fb2-f52b-5a84-8881-325e8112c5ba\\\\\\\", \\\\\\\"toolsets\\\\\\\": [\\\\\\\"notes\\\\\\\", \\\\\\\"web\\\\\\\"]}], \\\\\\\"note\\\\\\\": \\\\\\\"Their results will arrive in a later message. Don''t wait or poll: tell the user in one line.\\\\\\\"}\\\",\\\"failed\\\":false,\\\"untrusted\\\":false,\\\"found\\\":null,\\\"private\\\":false,\\\"facts\\\":[],\\\"handoff\\\":\\\"\\\"}\",\"halt\":null}"',NULL,NULL,1798367593881,1798367593953,'portable_json','kala',1798367593000);
INSERT INTO "operation_outputs" VALUES('tg123456789-1005-1798367593',2,'think','"{\"seconds\":0.16437680000001365,\"value\":\"{\\\"heard\\\":[],\\\"reply\\\":{\\\"message\\\":{\\\"role\\\":\\\"assistant\\\",\\\"text\\\":\\\"On it.\\\",\\\"calls\\\":[],\\\"call_id\\\":\\\"\\\",\\\"images\\\":[],\\\"reasoning\\\":\\\"\\\",\\\"thinking_blocks\\\":[]},\\\"usage\\\":{\\\"prompt\\\":1463,\\\"completion\\\":2,\\\"usd\\\":null},\\\"model\\\":\\\"openai/fake-model\\\",\\\"cut_off\\\":false},\\\"shrinks\\\":0}\",\"halt\":null}"',NULL,NULL,1798367593978,1798367594185,'portable_json','kala',1798367594000);
INSERT INTO "operation_outputs" VALUES('agent:kala:subagent:67767fb2-f52b-5a84-8881-325e8112c5ba',1,'act','"{\"seconds\":0.08036987799994222,\"value\":\"{\\\"text\\\":\\\"Saved Log.md\\\\nversion: ad06e72726f6\\\",\\\"failed\\\":false,\\\"untrusted\\\":false,\\\"found\\\":null,\\\"private\\\":false,\\\"facts\\\":[{\\\"kind\\\":\\\"wrote\\\",\\\"subject\\\":\\\"Log.md\\\",\\\"status\\\":0}],\\\"handoff\\\":\\\"\\\"}\",\"halt\":null}"',NULL,NULL,1798367594367,1798367594462,'portable_json','kala',1798367594000);
INSERT INTO "operation_outputs" VALUES('agent:kala:subagent:67767fb2-f52b-5a84-8881-325e8112c5ba',2,'think','"{\"seconds\":0.027441105000093557,\"value\":\"{\\\"heard\\\":[],\\\"reply\\\":{\\\"message\\\":{\\\"role\\\":\\\"assistant\\\",\\\"text\\\":\\\"\\\",\\\"calls\\\":[{\\\"id\\\":\\\"call_455f6023a5634b5f\\\",\\\"name\\\":\\\"read_note\\\",\\\"arguments\\\":\\\"{\\\\\\\"path\\\\\\\": \\\\\\\"Shop.md\\\\\\\"}\\\"}],\\\"call_id\\\":\\\"\\\",\\\"images\\\":[],\\\"reasoning\\\":\\\"\\\",\\\"thinking_blocks\\\":[]},\\\"usage\\\":{\\\"prompt\\\":494,\\\"completion\\\":32,\\\"usd\\\":null},\\\"model\\\":\\\"openai/fake-model\\\",\\\"cut_off\\\":false},\\\"shrinks\\\":0}\",\"halt\":null}"',NULL,NULL,1798367594470,1798367594521,'portable_json','kala',1798367594000);
INSERT INTO "operation_outputs" VALUES('agent:kala:subagent:67767fb2-f52b-5a84-8881-325e8112c5ba',3,'act','"{\"seconds\":0.029734576999999263,\"value\":\"{\\\"text\\\":\\\"path: Shop.md\\\\nversion: 14e7055fb576\\\\n\\\\nA kopi susu costs Rp 22,000.\\\\n\\\",\\\"failed\\\":false,\\\"untrusted\\\":false,\\\"found\\\":null,\\\"private\\\":true,\\\"facts\\\":[{\\\"kind\\\":\\\"read\\\",\\\"subject\\\":\\\"Shop.md\\\",\\\"status\\\":0}],\\\"handoff\\\":\\\"\\\"}\",\"halt\":null}"',NULL,NULL,1798367594526,1798367594570,'portable_json','kala',1798367594000);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('tg123456789-1000-1798367591','{"namedArgs":{},"positionalArgs":["tg123456789-1000-1798367591"]}',1798367591000);
INSERT INTO "workflow_input" VALUES('tg123456789-1001-1798367592','{"namedArgs":{},"positionalArgs":["tg123456789-1001-1798367592"]}',1798367592000);
INSERT INTO "workflow_input" VALUES('tg123456789-1002-1798367592','{"namedArgs":{},"positionalArgs":["tg123456789-1002-1798367592"]}',1798367592000);
INSERT INTO "workflow_input" VALUES('tg123456789-1003-1798367593','{"namedArgs":{},"positionalArgs":["tg123456789-1003-1798367593"]}',1798367593000);
INSERT INTO "workflow_input" VALUES('tg123456789-1004-1798367593','{"namedArgs":{},"positionalArgs":["tg123456789-1004-1798367593"]}',1798367593000);
INSERT INTO "workflow_input" VALUES('roundtable:tg123456789-1004-1798367593#1','{"namedArgs":{},"positionalArgs":["roundtable:tg123456789-1004-1798367593#1"]}',1798367593000);
INSERT INTO "workflow_input" VALUES('tg123456789-1005-1798367593','{"namedArgs":{},"positionalArgs":["tg123456789-1005-1798367593"]}',1798367593000);
INSERT INTO "workflow_input" VALUES('batch:tg123456789-1005-1798367593#3','{"namedArgs":{},"positionalArgs":["batch:tg123456789-1005-1798367593#3"]}',1798367593000);
INSERT INTO "workflow_input" VALUES('agent:kala:subagent:8be60655-ed3f-546a-9edf-14864bf52cc4','{"namedArgs":{},"positionalArgs":["agent:kala:subagent:8be60655-ed3f-546a-9edf-14864bf52cc4"]}',1798367594000);
INSERT INTO "workflow_input" VALUES('agent:kala:subagent:67767fb2-f52b-5a84-8881-325e8112c5ba','{"namedArgs":{},"positionalArgs":["agent:kala:subagent:67767fb2-f52b-5a84-8881-325e8112c5ba"]}',1798367594000);
INSERT INTO "workflow_input" VALUES('tg123456789-1006-1798367595','{"namedArgs":{},"positionalArgs":["tg123456789-1006-1798367595"]}',1798367595000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('tg123456789-1000-1798367591','null',NULL,1798367592000);
INSERT INTO "workflow_output" VALUES('tg123456789-1001-1798367592','null',NULL,1798367592000);
INSERT INTO "workflow_output" VALUES('tg123456789-1002-1798367592','null',NULL,1798367593000);
INSERT INTO "workflow_output" VALUES('tg123456789-1004-1798367593','null',NULL,1798367593000);
INSERT INTO "workflow_output" VALUES('agent:kala:subagent:8be60655-ed3f-546a-9edf-14864bf52cc4','null',NULL,1798367594000);
INSERT INTO "workflow_output" VALUES('tg123456789-1005-1798367593','null',NULL,1798367594000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('tg123456789-1000-1798367591','SUCCESS','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798367591000,1798367592000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798367592000,'null',NULL,NULL,0,'kala','5d1793bb-2628-4975-819b-eb9b6fa469c3',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('tg123456789-1001-1798367592','SUCCESS','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798367592000,1798367592000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798367592000,'null',NULL,NULL,0,'kala','f4299b75-c6a6-4171-9aab-4032d4aca6f0',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('tg123456789-1002-1798367592','SUCCESS','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798367592000,1798367593000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798367593000,'null',NULL,NULL,0,'kala','7788b655-c035-414e-b41c-280f7e94e524',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('tg123456789-1003-1798367593','PENDING','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798367593000,1798367593000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'932a81ac-ddfe-4068-940c-9cd275c9697e',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'kala','932a81ac-ddfe-4068-940c-9cd275c9697e',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('tg123456789-1004-1798367593','SUCCESS','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798367593000,1798367593000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798367593000,'null',NULL,NULL,0,'kala','4933bb6b-b076-4d3a-af92-a946c8e78591',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('roundtable:tg123456789-1004-1798367593#1','PENDING','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798367593000,1798367593000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'5fb4dd3b-323c-43cb-bf46-d804b4695ec5',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'kala','5fb4dd3b-323c-43cb-bf46-d804b4695ec5',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('tg123456789-1005-1798367593','SUCCESS','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798367593000,1798367594000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798367594000,'null',NULL,NULL,0,'kala','3af81d16-35a0-4b46-96ac-55c363bc0e6d',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('batch:tg123456789-1005-1798367593#3','PENDING','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798367593000,1798367593000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'581a874d-c045-4350-98a6-ac093b45faac',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'kala','581a874d-c045-4350-98a6-ac093b45faac',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('agent:kala:subagent:8be60655-ed3f-546a-9edf-14864bf52cc4','SUCCESS','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798367594000,1798367594000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798367594000,'null',NULL,NULL,0,'kala','717e684e-5b7e-46f2-b778-d9e615e08caa',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('agent:kala:subagent:67767fb2-f52b-5a84-8881-325e8112c5ba','PENDING','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798367594000,1798367594000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'13a3a043-4a07-49ec-a04f-6efdcfcf9d5c',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'kala','13a3a043-4a07-49ec-a04f-6efdcfcf9d5c',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('tg123456789-1006-1798367595','PENDING','run',NULL,NULL,NULL,NULL,NULL,NULL,'local',1798367595000,1798367595000,'1','',NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,'c2c647b6-95af-4cc8-8476-21e3e9733a36',NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'kala','c2c647b6-95af-4cc8-8476-21e3e9733a36',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
COMMIT;
