ALTER TABLE accounts ADD COLUMN banned_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN ban_reason VARCHAR(500) NOT NULL DEFAULT '';
ALTER TABLE characters ADD COLUMN muted_until BIGINT NOT NULL DEFAULT 0;

CREATE TABLE admin_actions (
    action_id INTEGER PRIMARY KEY AUTOINCREMENT,
    created_at BIGINT NOT NULL,
    -- The operator's address, "SIGHUP" or "--watch".
    source VARCHAR(64) NOT NULL,
    action VARCHAR(32) NOT NULL,
    -- A JSON object.
    arguments TEXT NOT NULL,
    succeeded INTEGER NOT NULL,
    message TEXT NOT NULL
);
