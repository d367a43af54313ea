-- Each worker adds to this every few seconds, to learn whether the database takes writes.
INSERT INTO counters (name, value) VALUES ('heartbeat', 0);

-- In a cluster: the runs of nodes that have lost their lease, or cannot renew it.
CREATE TABLE absent_nodes (
    node VARCHAR(100) PRIMARY KEY,
    -- 0: it plays on without NATS; 1: the others have told it to stop; 2: it has no zones.
    stage INTEGER NOT NULL,
    noted_at BIGINT NOT NULL
);
